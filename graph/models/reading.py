"""Reads the JSON that a model wrote, which is often not quite JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel

from adapters.messages import clean
from graph.models.latex import with_backslashes_doubled

Shape = TypeVar("Shape", bound=BaseModel)

_MAX_OBJECTS = 20
# Repair can take quadratic time, so keep these readers off the event loop.
_MAX_REPAIRED = 20_000
_MAX_REPAIRED_BRACES = 500
_START = re.compile(r"""\{\s*(?:["'“}]|//|\w+\s*:)""")
# An apostrophe opens a string only where a key or a value can begin.
_STRING = r""""(?:[^"\\]|\\.)*+"?|(?:(?<=[{\[,:])|(?<=[{\[,:]\s)|(?<=\s\s))'(?:[^'\\]|\\.)*+'?"""
_STRINGS = re.compile(_STRING, re.S)
_TOKENS = re.compile(rf"{_STRING}|[{{}}\[\]]", re.S)


def read_shape(reply: str, shape: type[Shape], cut_off: bool = False) -> Shape | None:
    """The first object that fits, whatever fences or prose surround it.

    A reply that was `cut_off` is never repaired, as half a list would pass for the whole.
    """
    for found in _objects(reply, cut_off):
        try:
            return shape.model_validate(found)
        except (ValueError, RecursionError):
            continue
    return None


def read_value(text: str, cut_off: bool = False) -> Any:
    """One JSON object or list, or None. An incomplete one is never repaired."""
    text = text.strip()
    if (found := _strictly(text)) is not None:
        return found
    if not cut_off and text.startswith(("{", "[")) and end_of_value(text, 0) == len(text):
        return _repaired(text)
    return None


def end_of_value(text: str, start: int) -> int | None:
    """Where the bracket at `start` is closed, if it is."""
    depth = 0
    for token in _TOKENS.finditer(text, start):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 0:
            return token.end()
    return None


def _objects(reply: str, cut_off: bool) -> Iterator[object]:
    broken, at = [], 0
    for _ in range(_MAX_OBJECTS):
        if not (start := _START.search(reply, at)):
            break
        at = end_of_value(reply, start.start()) or len(reply)
        if (found := _strictly(text := reply[start.start() : at])) is not None:
            yield from _with_inner(found)
        elif not cut_off:
            broken.append(text)
    for text in broken:
        yield from _with_inner(_repaired(text))


def _with_inner(value: object, depth: int = 2) -> Iterator[object]:
    """Models sometimes wrap their reply, as in {"result": {...}}."""
    if isinstance(value, dict):
        yield value
    if depth and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _with_inner(inner, depth - 1)


def _strictly(text: str) -> object:
    try:
        return _cleaned(json.loads(_latex_mended(text), strict=False))
    except (ValueError, RecursionError):
        return None


def _repaired(text: str) -> object:
    import json_repair

    if len(text) > _MAX_REPAIRED or text.count("{") > _MAX_REPAIRED_BRACES:
        return None
    # The library reads doubled backslashes its own way, so they are hidden from it.
    hidden = _latex_mended(text).replace("\\\\", "\ue000")
    try:
        mended = json_repair.repair_json(hidden, ensure_ascii=False)
        return _cleaned(json.loads(mended.replace("\ue000", "\\\\"))) or None
    except (ValueError, RecursionError):
        return None


def _latex_mended(text: str) -> str:
    return _STRINGS.sub(lambda literal: with_backslashes_doubled(literal[0]), text)


def _cleaned(value: object) -> object:
    """The value with its strings cleaned: a JSON escape can give characters that no store takes."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict):
        return {clean(key): _cleaned(item) for key, item in value.items()}
    return list(map(_cleaned, value)) if isinstance(value, list) else value
