"""An action's arguments as a JSON schema, with nothing in it that a model does not need."""

from functools import cache
from typing import Any

from graph.actions.arguments import Arguments

# Limits and formats are checked by code. Several providers refuse a schema that names them.
_KEPT = ("type", "enum", "description", "required")


@cache
def schema_of(arguments: type[Arguments]) -> dict[str, Any]:
    whole = arguments.model_json_schema()
    return {"properties": {}, **_short({**whole, "description": ""}, whole.get("$defs", {}))}


def _short(schema: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    if "anyOf" in schema:
        rest = {key: value for key, value in schema.items() if key != "anyOf"}
        return _short({**schema["anyOf"][0], **rest}, shared)
    if "$ref" in schema:
        return _short({**shared[schema["$ref"].rpartition("/")[2]], "description": ""}, shared)
    short = {key: schema[key] for key in _KEPT if schema.get(key)}
    if "items" in schema:
        short["items"] = _short(schema["items"], shared)
    if "properties" in schema:
        fields = schema["properties"].items()
        short["properties"] = {name: _short(field, shared) for name, field in fields}
    return short
