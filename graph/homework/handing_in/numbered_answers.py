"""Reads the answers to several of an assignment's questions from one message."""

import re
import unicodedata

from graph.homework.marking import plain_key
from knowledge.exams.choices import letters_in
from schedules.assignments.types import Question

_GAP = r"[\s,;、。.]*+"
# "1B", "2. ac", "第3题选A" and "1-5 BCADA".
_CHOICES = re.compile(
    rf"(?:第|q)?\(?(\d{{1,3}})(?:[-~到](\d{{1,3}}))?题?[\s.、:)=选是-]*+"
    rf"([a-h](?:[ ,、]?[a-h])*+){_GAP}",
    re.I,
)
# A point that a digit follows is a decimal point.
_NUMBER = re.compile(r"^ *(?:第|q)?(\d{1,3})(?:题:?|\.(?!\d)|[、:)]| (?=[A-H]$))", re.I | re.M)
_HALF_WIDTH = str.maketrans("．：）", ".:)")
_RUN = re.compile(r"[a-h](?:[\s,、]*+[a-h])++", re.I)


def read(text: str, questions: list[Question], *, letters_only: bool = False) -> dict[str, str]:
    """By question id. Empty unless all of the text is answers, and each fits its question."""
    folded = unicodedata.normalize("NFKC", text).strip()
    found = _letters(folded, questions)
    if not (found or letters_only):
        several = plain_key.numbered(text) if re.match(r"\W*(?:第|q)?\d", folded, re.I) else None
        found = [(int(n), answer) for n, answer in several.items()] if several else _lines(text)
    given = {}
    for number, answer in found:
        if not 1 <= number <= len(questions):
            return {}
        item = questions[number - 1]["item"]
        letters = letters_in(answer.upper())
        is_choice = bool(letters) and set(letters) <= item["options"].keys()
        if item["id"] in given or not answer or (letters_only and not is_choice):
            return {}
        if item["options"] and letters and not is_choice:
            return {}
        given[item["id"]] = letters if is_choice else answer
    return given


def _letters(text: str, questions: list[Question]) -> list[tuple[int, str]]:
    if _RUN.fullmatch(text) and all(each["item"]["options"] for each in questions):
        letters = re.findall("[A-H]", text.upper())
        return list(enumerate(letters, 1)) if len(letters) == len(questions) else []
    found, at = list[tuple[int, str]](), 0
    while each := _CHOICES.match(text, at):
        first, at, letters = int(each[1]), each.end(), re.findall("[A-H]", each[3].upper())
        if each[2] and int(each[2]) - first + 1 != len(letters):
            return []
        found += enumerate(letters, first) if each[2] else [(first, each[3])]
    return found if at == len(text) else []


def _lines(text: str) -> list[tuple[int, str]]:
    """Only the numbering is folded: an answer's own "x²" must not become "x2"."""
    before, *parts = _NUMBER.split(text.strip().translate(_HALF_WIDTH))
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [] if before else [(int(number), answer.strip()) for number, answer in pairs]
