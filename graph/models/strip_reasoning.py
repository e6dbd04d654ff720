"""Keeps a model's thinking out of the chat."""

import re

_TAG = r"(?:\w+:)?(?:think|thinking|thought)"
_OPEN = re.compile(
    rf"<{_TAG}>|◁think▷|(?-i:\[THINK\])|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel>thought|<\|channel\|>analysis|\A(?-i:analysis(?=[A-Z]))",
    re.I,
)
_CLOSE = re.compile(
    rf"</{_TAG}>|◁/think▷|(?-i:\[/THINK\])|<\|(?:end_of_thought|end_thinking)\|>|<channel\|>"
    # The harmony format of gpt-oss has no closing tag: the next channel ends the thinking.
    r"|<\|channel\|>final(?:[^<]*<\|constrain\|>\w*)?\s*<\|message\|>|assistantfinal"
    r"|<\|end\|>(?=\s*<\|start\|>assistant(?: to=|<\|channel\|>commentary))"
    # A reply can be cut in the middle of the tag.
    r"|</th(?:i|in|ink|inki|inkin|inking)\Z",
    re.I,
)
_MUSING = re.compile(
    r"^\W*(?:(?:okay|ok|alright|hmm|so|wait|let me|let's see|we need|i need)\b|嗯|好的?，我)"
    r"|\bthe (?:user|student)\b|用户|学生(?:问|想|在问)",
    re.I,
)
# Ordinary answers begin with "So" or "Okay" too, but do not speak of "the user".
_PLAIN_MUSING = re.compile(r"\bthe user\b|用户(?:问|想|在问|说)", re.I)
_UNFINISHED = re.compile(
    r"<[^<>\s]*$|</? ?[|｜‖][^<>]*$|</? $|<invoke [^<>]*$|◁[^▷\s]*$|\[/?[A-Z_]*\d*$"
)
# In characters, of which a Chinese one counts as four, so that both take as long to write.
_HELD_BACK = 160
_HELD_BACK_IF_PLAIN = 24


def without_reasoning(text: str) -> str:
    """Drop a model's thinking, also when only its opening or its closing tag is there."""
    return _OPEN.split(_CLOSE.split(text)[-1])[0].strip()


def ends_thinking(text: str) -> bool:
    return bool(_CLOSE.search(text))


def thinks_aloud(text: str) -> bool:
    """Whether a reply began with thinking that had no opening tag."""
    return ends_thinking(text) and not _OPEN.search(text)


def has_thinking(text: str) -> bool:
    """Whether a reply holds thinking. A model that was told not to think may write empty tags."""
    return any(_OPEN.sub("", part).strip() for part in _CLOSE.split(text)[:-1])


def safe_so_far(
    text: str, known_to_think_aloud: bool, known_plain: bool = False, thought_apart: bool = False
) -> str:
    """What may be shown of an unfinished reply.

    Untagged thinking is known only by its end, so a start that could be thinking is held back.
    Less is held from a model that is `known_plain`, having answered without any before, and
    nothing once the thinking has ended or has come in a field of its own (`thought_apart`).
    """
    shown = without_reasoning(text)
    if not ends_thinking(text):
        start = shown[: _HELD_BACK * 4]
        width = sum(1 if character.isascii() else 4 for character in start[:_HELD_BACK])
        least, musing = (
            (_HELD_BACK_IF_PLAIN, _PLAIN_MUSING) if known_plain else (_HELD_BACK, _MUSING)
        )
        if known_to_think_aloud or (not thought_apart and (width < least or musing.search(start))):
            return ""
    return shown[:-40] + _UNFINISHED.sub("", shown[-40:])
