"""Reads what a tutor types under a student's work: "8", "8/10 Mind the units" or "Q3=2 Q5=0"."""

import re
from collections.abc import Mapping

from schedules.assignments.marks import Change

_SCORE = r"-?\d{1,4}(?:[.．]\d{1,2})?(?![\d.．]\d)"
_END = r" ?(?:分(?![钟数式母子])|marks?\b|points?\b)?"
_GAP = r"[\s,，;；:：、.。]"
_WHOLE = re.compile(
    rf"({_SCORE})(?: ?(?:[/／]|out of) ?({_SCORE}))?{_END}(?:{_GAP}+|$|(?<=分))", re.I
)
_QUESTION = re.compile(
    rf"(?:第|q)?(\d{{1,3}}(?:\(\w\)|[a-z])?)(?:题 ?[=:：给得]?| ?[=＝:：]) ?({_SCORE}){_END}"
    rf"(?:{_GAP}+|$|(?<=分))",
    re.I,
)


def read(text: str, questions: Mapping[str, str]) -> Change:
    """`questions` has their ids by their numbers. Whatever follows the scores is a comment."""
    rest, scores = text.strip(), {}
    while found := _QUESTION.match(rest):
        scores[questions.get(found[1], found[1])] = _number(found[2])
        rest = rest[found.end() :]
    if not scores and (whole := _WHOLE.match(rest)):
        out_of = _number(whole[2]) if whole[2] else None
        return Change(score=_number(whole[1]), out_of=out_of, comment=rest[whole.end() :] or None)
    return Change(scores=scores, comment=rest or None)


def has_scores(text: str) -> bool:
    return bool(_QUESTION.match(text.strip()) or _WHOLE.match(text.strip()))


def _number(text: str) -> float:
    return float(text.replace("．", "."))
