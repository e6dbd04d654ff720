"""Takes a provider's markup out of a reply, and reads the tool calls that were written as text.

A server is meant to turn its model's own notation into `tool_calls`. When it fails to, the notation
arrives as the text of the reply.
"""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from graph.models.reading import end_of_value, read_value
from graph.models.reply import MAX_CALLS_READ, ToolCall

# The JSON schema of each tool's arguments, by the tool's name.
Schemas = Mapping[str, Mapping[str, Any]]

_MAX_TAGS = 200
_BAR = "[|｜‖]"
_DSML = rf"\s?{_BAR}+\s?DSML\s?{_BAR}*\s?"
_WRAPPER = r"(?:\w+:)?(?:tool_calls?|function_calls?|tool_use)"
# After a backtick, a tag is being talked about.
_BEGIN = re.compile(
    rf"(?<!`)(?:</?{_DSML}|<{_WRAPPER}>|<invoke name=|<function=|\[TOOL_CALLS\]|<\|python_tag\|>"
    rf"|<{_BAR}tool[_▁]call|(?:<\|start\|>assistant ?)?(?:<\|channel\|>\w+ )?\bto=functions\.)"
)
_END = re.compile(
    rf"</{_DSML}\w*calls>|</{_WRAPPER}>|<{_BAR}tool[_▁]calls[_▁](?:section_)?end{_BAR}>|<\|call\|>"
)
_SPECIAL = re.compile(
    r"(?<!`)(?:<\|(?:start|channel|constrain)\|>[a-z]*|<\|im_start\|>(?:assistant)?"
    rf"|<{_BAR}[A-Za-z][\w▁]{{2,}}{_BAR}>|</{_WRAPPER}>|<(?:start|end)_of_turn>|\A<answer>|</answer>\Z)"
)
_OPEN_FENCE = re.compile(r"```\w*\s*\Z")
_FENCED = re.compile(r"\A```\w*\s*|```\Z")
_LIKE_JSON = re.compile(r"""\A(?:`{1,3}(?:j|js|jso|json)?\s*+)?\[?\s*+(?:\{\s*(?:"|\Z)|\Z)""")

# Each notation gives a tool's name, and then its arguments as tags or as JSON.
_TAGGED = (
    # DeepSeek's DSML, MiniMax
    re.compile(r'<invoke name="([^"]+)"\s*>(.*?)(</invoke>|\Z)', re.S),
    # Qwen, Llama
    re.compile(r"<function=([\w.-]+)>(.*?)(</function>|\Z)", re.S),
    # GLM
    re.compile(r"<tool_call>\s*([\w.-]+)\s*(<arg_key>.*?|)(</tool_call>|\Z)", re.S),
)
_PARAMETER = re.compile(
    r'<parameter(?: name="|=)([^">]++)"?([^>]*+)>((?>(?:[^<]++|<(?!/parameter>))*))</parameter>'
    # Atomic groups, as Python before 3.11.5 mismatches a possessive repeat of a look-ahead.
    r"|<arg_key>([^<]*+)</arg_key>\s*<arg_value>((?>(?:[^<]++|<(?!/arg_value>))*))</arg_value>",
    re.S,
)
_NAME_BEFORE_JSON = re.compile(
    # Kimi, gpt-oss
    r"(?:<\|tool_call_begin\|>\s*(?:functions\.)?|to=functions\.)([\w-]+)[^{]{0,80}"
    # DeepSeek V3 and V3.1
    rf"|tool▁call▁begin{_BAR}>(?:function<{_BAR}tool▁sep{_BAR}>)?([\w-]+)[^{{]{{0,40}}"
    # Mistral
    r"|\[TOOL_CALLS\]\s*([\w-]+)[^{]{0,40}"
)


def split(text: str, schemas: Schemas) -> tuple[str, list[ToolCall]]:
    """The words of a whole reply, and its calls. A call that cannot be read has `cut_off` set."""
    if not (begin := _BEGIN.search(text)):
        bare = _FENCED.sub("", text)
        calls = _named_in(read_value(bare)) if schemas and _LIKE_JSON.match(bare) else []
        if calls and all(call.name in schemas for call in calls):
            return "", calls[:MAX_CALLS_READ]
        return _SPECIAL.sub("", text).strip(), []
    before, markup, after = text[: begin.start()], text[begin.start() :], ""
    # With no tools on offer, the text after the markup is the answer, so it is kept. With tools, it
    # is the model's guess at a result that it has not seen, so it is dropped.
    if not schemas and (ends := list(_END.finditer(markup))):
        after = _BEGIN.split(markup[ends[-1].end() :])[0].strip().removeprefix("```")
    words = _SPECIAL.sub("", f"{_without_open_fence(before).strip()}\n\n{after.strip()}").strip()
    calls = list(_calls(re.sub(rf"<(/?){_DSML}", r"<\1", markup), schemas))
    return words, calls[:MAX_CALLS_READ] or [ToolCall(cut_off=True)]


def shown_so_far(text: str) -> str:
    """The words of an unfinished reply, up to where markup begins or may be beginning."""
    before = _BEGIN.split(text, maxsplit=1)[0]
    before = re.sub(r"<\|(?:start|channel)\|>(?:(?!<\|message\|>).){0,200}\Z", "", before)
    return "" if _LIKE_JSON.match(before) else _SPECIAL.sub("", _without_open_fence(before)).strip()


def _without_open_fence(text: str) -> str:
    return _OPEN_FENCE.sub("", text) if text.count("```") % 2 else text


def _calls(markup: str, schemas: Schemas) -> Iterator[ToolCall]:
    for notation in _TAGGED:
        if found := notation.findall(markup):
            for name, inside, closed in found:
                arguments = _tagged(inside, schemas.get(name, {}).get("properties", {}))
                yield ToolCall("", name, arguments if closed else "", cut_off=not closed)
            return
    if names := list(islice(_NAME_BEFORE_JSON.finditer(markup), MAX_CALLS_READ)):
        for name in names:
            end = end_of_value(markup, name.end())
            arguments = markup[name.end() : end] if end else ""
            yield ToolCall("", name[1] or name[2] or name[3], arguments, cut_off=not end)
        return
    at = 0
    for _ in range(MAX_CALLS_READ):
        if not (start := re.compile(r"\{").search(markup, at)):
            return
        if not (end := end_of_value(markup, start.start())):
            yield ToolCall(cut_off=True)
            return
        yield from _named_in(read_value(markup[start.start() : end]))
        at = end


def _tagged(inside: str, properties: Mapping[str, Any]) -> str:
    """Arguments as JSON. Tags do not tell the number 3 from the text "3", so the schema does."""
    # Each tag that is never closed costs a search to the end of the text.
    found = _PARAMETER.findall(inside) if inside.count("<") <= _MAX_TAGS else []
    if not found or _PARAMETER.sub("", inside).strip():
        return inside.strip()
    arguments: dict[str, Any] = {}
    for name, marks, value, key, keyed in found:
        name, value = name or key.strip(), (value or keyed).strip()
        is_text = 'string="true"' in marks or _takes_text(properties.get(name))
        arguments[name] = value if is_text else _typed(value)
    return json.dumps(arguments, ensure_ascii=False)


def _takes_text(schema: object) -> bool:
    if not isinstance(schema, dict):
        return False
    return "string" in schema.get("type", ()) or any(map(_takes_text, schema.get("anyOf", ())))


def _typed(value: str) -> object:
    found = read_value(value.lower() if value in ("True", "False") else value)
    return value if found is None and value != "null" else found


def _named_in(value: object) -> list[ToolCall]:
    """The calls in {"name": ..., "arguments": ...}, or in a list of those."""
    calls = []
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, dict) and isinstance(each.get("function"), dict):
            each = each["function"]
        if not isinstance(each, dict) or not isinstance(each.get("name"), str):
            return []
        rest = {key: item for key, item in each.items() if key not in ("name", "id", "type")}
        given = each.get("arguments", each.get("parameters", rest))
        arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        calls.append(ToolCall("", each["name"], arguments))
    return calls
