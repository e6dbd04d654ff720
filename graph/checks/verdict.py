"""`Verdict`, and helpers for the `[S1]` labels by which an answer cites passages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# `[S1]`, `【S1】`, `[S1, S2]` and `[S1-S3]`. Not `(S1)`, which is a sum or an area in maths.
LABELS = re.compile(r" ?[\[【［]\s*S\d+(?:\s*[,，、;；–-]\s*S?\d+)*\s*[\]】］]")
FORGED_NOTE = re.compile(r"^[ *_]*(?:📖|🌐|☑️|ℹ️|❔).*\n?", re.M)
# Pairs of "user" or "assistant" and their words, oldest first.
Conversation = Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Literal["passed", "failed", "doubt", "unchecked"]
    by: Literal["local", "judge", ""] = ""
    # English sentences that a model can act on in a retry.
    reasons: tuple[str, ...] = ()
    # Indexes, from 0, of the passages that support the answer, cited or not.
    sources: tuple[int, ...] = ()
    # A better search query, when the judge offers one.
    query: str = ""
    # The doubt is over a false sum that seems to be shown on purpose.
    shows_false_sum: bool = False


def without_labels(text: str) -> str:
    return LABELS.sub("", text)


def cited(text: str) -> list[int]:
    """The numbers in a text's labels, as written: from 1, and not always of a real passage."""
    numbers = (n for label in LABELS.findall(text) for n in re.findall(r"\d{1,9}", label))
    return list(dict.fromkeys(map(int, numbers)))


def without_forged_notes(written: str) -> str:
    """A model's text less any line that poses as a source or a check. Only code may write those."""
    return FORGED_NOTE.sub("", written)


def as_sent(answer: str) -> str:
    """A model's answer without its labels, and safe to put notes under."""
    body = without_labels(answer)
    # An open code fence would swallow the notes.
    return body + ("\n```" if len(re.findall(r"^[^\S\n]*```", body, re.M)) % 2 else "")
