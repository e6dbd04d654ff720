"""Keeps a model's thinking out of the chat."""

import re

_OPEN = re.compile(r"<(?:think|thinking|thought)>", re.I)
# A reply can be cut in the middle of the tag.
_CLOSE = re.compile(r"</(?:think|thinking|thought)>|</th(?:i|in|ink|inki|inkin|inking)\Z", re.I)
_MUSING = re.compile(
    r"^\W*(?:okay|ok|alright|hmm|so|wait|let me|let's see|we need|i need|嗯|好的?，我)\b"
    r"|\bthe (?:user|student)\b|用户|学生(?:问|想|在问)",
    re.I,
)
_UNFINISHED = re.compile(r"</?[a-zA-Z]*$|\[S?\d*$")
_HELD_BACK = 160


def without_reasoning(text: str) -> str:
    """Drop a model's thinking, also when only its opening or its closing tag is there."""
    return _OPEN.split(_CLOSE.split(text)[-1])[0].strip()


def ends_thinking(text: str) -> bool:
    return bool(_CLOSE.search(text))


def thinks_aloud(text: str) -> bool:
    """Whether a reply began with thinking that had no opening tag."""
    return ends_thinking(text) and not _OPEN.search(text)


def safe_so_far(text: str, known_to_think_aloud: bool) -> str:
    """What may be shown of an unfinished reply.

    Untagged thinking is known only by its end, so a start that could be thinking is held back.
    """
    shown = without_reasoning(text)
    if len(shown) < _HELD_BACK:
        return ""
    if not ends_thinking(text) and (
        known_to_think_aloud or _MUSING.search(shown[: _HELD_BACK * 4])
    ):
        return ""
    return shown[:-16] + _UNFINISHED.sub("", shown[-16:])
