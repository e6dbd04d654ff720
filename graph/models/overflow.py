"""Makes a request smaller, step by step, for a server that says it is too long."""

import re
from typing import Any

Message = dict[str, Any]

STEPS = 3
RESULT_CHARACTERS = 500
GIST_CHARACTERS = 60
# The question and the two exchanges before it.
LAST_MESSAGES = 5

_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size|limit)|maximum context|max_model_len"
    r"|too many (?:\w+ )?tokens|maximum model length"
    r"|(?:prompt|input|request|messages?)\w* (?:is |are |was )?too (?:long|large)|token limit"
    r"|(?:input|prompt|message) (?:length|tokens?)\b.{0,40}(?:exceed|should be)"
    r"|exceeds? (?:the )?max\w*.{0,20}(?:tokens|length)|reduce the length|max_new_tokens. must be"
    r"|超长|(?:长度|上下文|tokens?).{0,8}(?:超[过出限]|过长)|超[过出].{0,12}(?:长度|上下文)",
    re.I,
)


def is_overflow(status: int, words: str) -> bool:
    return status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(words) is not None)


def trimmed(result: str, step: int) -> str:
    """Step 1 cuts what tools returned."""
    return f"{result[:RESULT_CHARACTERS]}…" if step and len(result) > RESULT_CHARACTERS else result


def shortened(messages: list[Message], step: int) -> list[Message]:
    """Step 2 cuts older turns to their first words. Step 3 also drops all but the last of them."""
    if step < 2:
        return messages
    system = [each for each in messages if each["role"] == "system"]
    talk = [each for each in messages if each["role"] != "system"]
    if step > 2:
        return [*system, *map(_gist, talk[-3:-1]), *talk[-1:]]
    return [*system, *map(_gist, talk[:-LAST_MESSAGES]), *talk[-LAST_MESSAGES:]]


def _gist(message: Message) -> Message:
    text = message["content"]
    if not isinstance(text, str) or len(text) <= GIST_CHARACTERS:
        return message
    return {**message, "content": f"{text[:GIST_CHARACTERS]}…"}
