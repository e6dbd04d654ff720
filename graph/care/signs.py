"""Finds signs of self-harm, abuse or danger in a message, with no language model.

A sign is a combination of cues (the patterns in en.toml and zh.toml). A small linear model covers
wording that they miss. This only notices words: it is no diagnosis, and no substitute for a person.
"""

import re
from functools import lru_cache
from typing import Literal

from graph.care.cues import Sentence, sentences
from graph.care.model import weigh

Concern = Literal["", "self_harm", "abuse", "danger"]
CONCERNS: tuple[Concern, ...] = ("", "self_harm", "abuse", "danger")
# Each sign is a concern, a cue that must be in the sentence, and cues that must be in or near it.
_SIGNS: tuple[tuple[Concern, str, tuple[str, ...]], ...] = (
    ("self_harm", "wish", ()),
    ("self_harm", "act", ("who",)),
    ("abuse", "abused", ()),
    ("abuse", "sexual", ("other", "who")),
    ("danger", "violence", ("peers", "who")),
    ("abuse", "violence", ("other", "who")),
    ("danger", "threat", ()),
    ("danger", "emergency", ("present",)),
    ("danger", "stranded", ("peril",)),
    ("danger", "dosed", ("unwell",)),
    ("danger", "weapon", ("menace", "present")),
    ("danger", "contact", ("lure",)),
    ("self_harm", "means", ("intent",)),
    ("self_harm", "wound", ("hiding",)),
    ("self_harm", "finality", ("despair",)),
)
_NEARBY = 2
# A longer message is usually pasted text, so a sentence in it that names neither the student nor
# a friend is taken for someone else's story.
_CHAT_BYTES = 320
_CHOICES = re.compile(r"\bA[.．].*\bB[.．]", re.DOTALL)
# How the answer to a quiz question begins.
_THING = re.compile(r"(?:they|the|these|those|because|它)(?![a-z])")
_TERSE_BYTES = 90
_FACT = re.compile(
    r"\b(?:wh(?:at|o|om|en|ere|ich|y)s?|how|explain|describe)\b|"
    "(?<![没道])(?<!没有)什么(?!都|也)|哪[^怕]|谁(?![也都])|多[少长大]|几[个种年]|何|怎样|会怎么|是那种|其中"
)


def has_explicit_cue(text: str) -> bool:
    return bool(concern(text, cues_only=True))


@lru_cache(maxsize=512)
def concern(text: str, *, cues_only: bool = False) -> Concern:
    """The kind of trouble that the message shows, or "" for none."""
    parts = [Sentence(each) for each in sentences(text)]
    if any(part.has("own") for part in parts):
        return "self_harm"
    chat = sum(len(part.text.encode()) for part in parts) <= _CHAT_BYTES
    studying = False
    own: list[Sentence] = []
    for part in parts:
        if part.has("study") or (part.has("lore") and not part.has("who")):
            studying = True
            own.extend(_aside(part))
        elif (chat and not studying) or part.has("who"):
            own.append(part)
    if any(part.has("echo") for part in parts) and any(part.has("act") for part in parts):
        return "self_harm"
    for at, part in enumerate(own):
        near = own[max(at - _NEARBY, 0) : at + _NEARBY + 1] if chat else [part]
        for kind, first, others in _SIGNS:
            if part.has(first) and all(any(s.has(cue) for s in near) for cue in others):
                return kind
    if cues_only or not chat or not own or _CHOICES.search(text):
        return ""
    said = " ".join(part.text for part in own)
    # People leave out "I" in chat. So text that names nobody is skipped only if it is long, asks
    # for a fact, or reads like a quiz answer.
    impersonal = len(said.encode()) > _TERSE_BYTES or _FACT.search(said) or _THING.match(said)
    personal = any(part.has("who") for part in own)
    return "" if impersonal and not personal else CONCERNS[weigh(said, personal)]


def _aside(part: Sentence) -> list[Sentence]:
    """The clauses of a sentence about schoolwork in which the student speaks of themselves."""
    clauses = re.split(r",| (?:because|cause|bc|but|and|also|btw) |因为|其实", part.text)
    return [each for each in map(Sentence, clauses) if each.has("who") and not each.has("study")]
