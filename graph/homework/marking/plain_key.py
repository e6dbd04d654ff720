"""Reads a key, or a student's answers, of the plain kind: "1.B 2.C 3.x=4" or "1-5 BCADB"."""

import re
import unicodedata
from collections.abc import Collection
from itertools import pairwise

from graph.homework.marking import answer_check
from graph.practice import grading
from knowledge.exams.choices import truth
from schedules.assignments.types import Assignment, Question
from schedules.progress.mistake_book import Item

MAX_TEXT = 4000
# What may stand before the first answer, such as a name or "Answers:".
MAX_HEADING = 24
MAX_KEY = 60
_LABEL = re.compile(
    r"(?:^|(?<=[\s,;、。:])|(?<=[A-H]))(?:第|[Qq]|\()?(\d{1,3})"
    r"(?:题[.:、]?|[.:、)]|(?= ?[A-Ha-h](?:[\s,;、\d]|$)))"
)
# A number after a sign, or inside brackets, is no question's.
_MID_ANSWER = re.compile(r"(?:[=+*/<>] *|[(\[{][^()\[\]{}\n]*)\Z")
_RUN = re.compile(r"(?<!\d)(\d{1,3}) ?[-~—–] ?(\d{1,3})[.:、 ]*((?:[A-Ha-h] ?){2,50})(?![A-Za-z])")
# In "2 C 3 92" a choice is complete, so the next number starts another answer.
_AFTER_CHOICE = re.compile(
    r"(?<!\d)(\d{1,3})[.:、) ]{0,3}[A-H]{1,4}[\s,;、]++(\d{1,3}) ++"
    r"(?![A-Ha-h](?:[\s,;、\d]|$))(?=[-\w])"
)
_POINTS = re.compile(r"[(\[](\d{1,3}(?:\.\d)?) ?(?:分|marks?|points?|pts?)[)\]]$")


def questions(assignment: Assignment) -> list[Question]:
    """The questions that its rubric lists, each with its number for an id, if it is a plain key."""
    found = []
    for number, text in _lines(assignment.rubric).items():
        worth = _POINTS.search(text)
        item = keyed(number, _POINTS.sub("", text).strip())
        found.append(Question(item=item, points=float(worth[1]) if worth else 0))
    items = [each["item"] for each in found]
    if not found or not all(0 < len(each["answer"]) <= MAX_KEY for each in items):
        return []
    # Otherwise it is a list of criteria.
    if 2 * sum(map(_is_an_answer, items)) < len(items):
        return []
    rest = [each for each in found if not each["points"]]
    left = (assignment.total or 0) - sum(each["points"] for each in found)
    for each in rest:
        each["points"] = left / len(rest) if left > 0 else 1
    return found


def with_answer(assignment: Assignment, number: str, answer: str) -> str:
    """Its plain key with one answer changed, or "" if it has no plain key."""
    lines = _lines(assignment.rubric) if questions(assignment) else {}
    if number in lines:
        worth = _POINTS.search(lines[number])
        lines[number] = f"{' '.join(answer.split())} {worth[0] if worth else ''}".strip()
    return "\n".join(f"{n}. " * (len(lines) > 1) + text for n, text in lines.items())


def _lines(rubric: str) -> dict[str, str]:
    """A key with no numbers, such as "x=4", is for one question."""
    return numbered(rubric) or ({"1": rubric.strip()} if len(rubric.split("\n")) == 1 else {})


def keyed(number: str, key: str) -> Item:
    return Item(id=number, stem="", options={}, answer=key, analysis="", topic="", source="")


def answers(text: str, asked: list[Question]) -> dict[str, str] | None:
    """A student's answers by number, or None unless all of the text can be read as such."""
    numbers = [each["item"]["id"] for each in asked]
    row = re.sub(r"[\s,、]", "", unicodedata.normalize("NFKC", text[:MAX_TEXT])).upper()
    single = all(re.fullmatch("[A-H]", each["item"]["answer"]) for each in asked)
    if single and re.fullmatch(f"[A-H]{{{len(numbers)}}}", row):
        return dict(zip(numbers, row, strict=True))
    if len(numbers) == 1 and text.strip() and not re.match(r"\s*1[.、:)]\D", text):
        return {numbers[0]: text}
    return numbered(text, numbers)


def numbered(text: str, known: Collection[str] = ()) -> dict[str, str] | None:
    if len(text) > MAX_TEXT:
        return None
    # Not NFKC, which would turn x² into x2.
    text = text.translate({0xFF01 + at: 0x21 + at for at in range(94)}).replace("\u3000", " ")
    text = _RUN.sub(_spelt_out, text.strip())
    text = _AFTER_CHOICE.sub(
        lambda at: f"{at[0].rstrip()}: " if int(at[2]) == int(at[1]) + 1 else at[0], text
    )
    every = [at for at in _LABEL.finditer(text) if not _MID_ANSWER.search(text[: at.start()][-80:])]
    # "2.5" may be a number, or the answer 5 to question 2.
    clear = [at for at in every if not text[at.end() : at.end() + 1].isdigit()]
    for labels in (every, clear):
        if _fits(text, labels, known):
            ends = [*(at.start() for at in labels[1:]), len(text)]
            return {
                str(int(at[1])): text[at.end() : end].strip(" \t\n,;、。")
                for at, end in zip(labels, ends, strict=True)
            }
    return None


def _fits(text: str, labels: list[re.Match[str]], known: Collection[str]) -> bool:
    numbers = [int(at[1]) for at in labels]
    if not labels or labels[0].start() > MAX_HEADING or any(a >= b for a, b in pairwise(numbers)):
        return False
    # In "1. 2.5", question 1 is not blank.
    if any(
        not text[a.end() : b.start()].strip() and text[b.end() :][:1].isdigit()
        for a, b in pairwise(labels)
    ):
        return False
    if known:
        if len(numbers) < len(known) and labels[0].start() > 0:
            # What stands before them may be the missing answer.
            return False
        # Somebody who numbers only one answer of several may have given the rest unnumbered.
        return set(map(str, numbers)) <= set(known) and 2 * len(numbers) >= len(known)
    return len(numbers) > 1 and labels[0].start() <= len("Answer key: ")


def _spelt_out(run: re.Match[str]) -> str:
    numbers, picked = range(int(run[1]), int(run[2]) + 1), run[3].replace(" ", "").upper()
    if len(numbers) != len(picked):
        return run[0]
    return "".join(f" {number}. {each} " for number, each in zip(numbers, picked, strict=True))


def _is_an_answer(item: Item) -> bool:
    key = item["answer"]
    word = key.isascii() and key.isalpha() and key.islower()
    return (
        answer_check.is_choice(item) or grading.wants_maths(item) or truth(key) is not None or word
    )
