"""What a check concludes, and the labels by which an answer cites passages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# `[S1]`, `【S1】`, `[S1, S2]` and `[S1-S3]`. Not `(S1)`, which is a sum or an area in maths.
LABELS = re.compile(r" ?[\[【［]\s*S\d+(?:\s*[,，、;；–-]\s*S?\d+)*\s*[\]】］]")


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


def without_labels(text: str) -> str:
    return LABELS.sub("", text)


def cited(text: str) -> list[int]:
    """The numbers in a text's labels, as written: from 1, and not always of a real passage."""
    numbers = (n for label in LABELS.findall(text) for n in re.findall(r"\d{1,9}", label))
    return list(dict.fromkeys(map(int, numbers)))


def with_footer(answer: str, lines: Sequence[str]) -> str:
    """An answer as it is sent: without its labels, and with these lines under it."""
    body = without_labels(answer)
    # An open code fence would swallow the footer.
    unclosed = "\n```" if len(re.findall(r"^\s*```", body, re.M)) % 2 else ""
    return "\n\n".join(filter(None, [body + unclosed, "\n".join(lines)]))
