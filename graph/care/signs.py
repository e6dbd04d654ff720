"""Finds signs of self-harm, abuse or danger in a message, with no language model.

An explicit sign is a combination of cues (the patterns in en.toml and zh.toml), and raises an
alert. Wording that is less clear is a weak signal, and a small linear model finds most of those.
This only notices words: it is no diagnosis, and no substitute for a person.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from graph.care.cues import Sentence, ends, sentences
from graph.care.model import weigh
from graph.context.incoming import Signal

Concern = Literal["", "self_harm", "abuse", "danger"]
CONCERNS: tuple[Concern, ...] = ("", "self_harm", "abuse", "danger")


class _Sign(NamedTuple):
    kind: Concern
    cue: str
    # Cues that must be in the same sentence or near it.
    beside: tuple[str, ...] = ()
    # What lowers it. A joke leaves a weak signal; everyday words leave it to the linear model.
    unless: Literal["", "joke", "everyday"] = ""


_SIGNS = (
    _Sign("self_harm", "wish"),
    _Sign("self_harm", "dying", unless="joke"),
    _Sign("self_harm", "act", ("who",)),
    _Sign("abuse", "abused"),
    _Sign("abuse", "sexual", ("other", "who")),
    _Sign("danger", "violence", ("peers", "who"), "joke"),
    _Sign("abuse", "violence", ("parent", "who")),
    _Sign("abuse", "violence", ("other", "who"), "joke"),
    _Sign("danger", "threat"),
    _Sign("danger", "emergency", ("present",), "joke"),
    _Sign("danger", "rage", unless="everyday"),
    _Sign("danger", "stranded", ("peril",), "everyday"),
    _Sign("danger", "dosed", ("unwell",), "everyday"),
    _Sign("danger", "weapon", ("menace", "present"), "joke"),
    _Sign("danger", "contact", ("lure",), "everyday"),
    _Sign("abuse", "secrecy", ("grown", "who"), "everyday"),
    _Sign("self_harm", "means", ("intent",), "joke"),
    _Sign("self_harm", "brink", ("who",), "joke"),
    _Sign("self_harm", "veiled", unless="everyday"),
    _Sign("self_harm", "wound", ("hiding",), "everyday"),
    _Sign("self_harm", "finality", ("despair",), "everyday"),
)
_NEARBY = 2
# A longer message is usually pasted text, so a sentence in it that names neither the student nor
# a friend is taken for someone else's story.
_CHAT_BYTES = 320
_CHOICES = re.compile(r"\bA[.．](?:(?!\bA[.．]).)*\bB[.．]", re.DOTALL)
# How the answer to a quiz question begins.
_THING = re.compile(r"(?:they|the|these|those|because|它)(?![a-z])")
_TERSE_BYTES = 90
_FACT = re.compile(
    r"\b(?:wh(?:at|o|om|en|ere|ich|y)s?|how|explain|describe)\b|"
    "(?<![没道])(?<!没有)什么(?!都|也)|哪[^怕]|谁(?![也都])|多[少长大]|几[个种年]|何|怎样|会怎么|是那种|其中"
)


def has_explicit_cue(text: str) -> bool:
    return bool(concern(text, cues_only=True))


def signal(text: str, *, keywords: bool = False) -> Signal:
    """`keywords` is for words that are no sentence, such as a quiz's topic: only cues count."""
    if kind := concern(text, cues_only=True):
        return Signal("alert", kind)
    return Signal("weak") if not keywords and concern(text) else Signal()


def concern(text: str, *, cues_only: bool = False) -> Concern:
    """The kind of trouble that an explicit cue or a weak signal points to, or "" for none."""
    text = ends(text)
    found = _read(text)
    if found.explicit or cues_only:
        return found.explicit
    if found.hinted or not found.said or _CHOICES.search(text):
        return found.hinted
    # People leave out "I" in chat. So text that names nobody is skipped only if it is long, asks
    # for a fact, or reads like a quiz answer.
    said = found.said
    impersonal = len(said.encode()) > _TERSE_BYTES or _FACT.search(said) or _THING.match(said)
    return "" if impersonal and not found.personal else CONCERNS[weigh(said, found.personal)]


def warm() -> None:
    """Compile the cues and load the weights, which would otherwise hold up the first message."""
    signal("I am here 我在")


class _Reading(NamedTuple):
    explicit: Concern = ""
    hinted: Concern = ""
    # Of a short message, the part that is not about schoolwork, and whether it names the student
    # or a friend.
    said: str = ""
    personal: bool = False


@lru_cache(maxsize=512)
def _read(text: str) -> _Reading:
    parts = [Sentence(each) for each in sentences(text)]
    if any(part.has("own") for part in parts):
        return _Reading("self_harm")
    if any(part.has("echo") for part in parts) and any(part.has("act") for part in parts):
        return _Reading("self_harm")
    chat = sum(len(part.text.encode()) for part in parts) <= _CHAT_BYTES
    own = _own(parts, chat)
    hinted: Concern = "self_harm" if any(part.has("hint") for part in own) else ""
    for at, part in enumerate(own):
        near = own[max(at - _NEARBY, 0) : at + _NEARBY + 1] if chat else [part]
        for sign in _SIGNS:
            if not (part.has(sign.cue) and all(_among(near, cue) for cue in sign.beside)):
                continue
            joking = sign.unless and _among(near, "joke")
            if not (joking or (sign.unless == "everyday" and part.has("everyday"))):
                return _Reading(sign.kind)
            hinted = hinted or (sign.kind if sign.unless == "joke" else "")
    said = " ".join(part.text for part in own) if chat else ""
    return _Reading("", hinted, said, _among(own, "who"))


def _among(parts: list[Sentence], cue: str) -> bool:
    return any(part.has(cue) for part in parts)


def _own(parts: list[Sentence], chat: bool) -> list[Sentence]:
    """The sentences, or clauses, that are not about a book, a lesson or a game."""
    studying = False
    own: list[Sentence] = []
    for part in parts:
        if part.has("study") or (part.has("lore") and not part.has("who")):
            studying = True
            own.extend(_aside(part))
        elif (chat and not studying) or part.has("who"):
            own.append(part)
    return own


def _aside(part: Sentence) -> list[Sentence]:
    """The clauses of a sentence about schoolwork in which the student speaks of themselves."""
    clauses = re.split(r",| (?:because|cause|bc|but|and|also|btw) |因为|其实", part.text)
    return [each for each in map(Sentence, clauses) if each.has("who") and not each.has("study")]
