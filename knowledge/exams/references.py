"""Finding the question that "2021 年第 17 题" means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.exams.questions import SUBJECT, YEAR, Question, integer, plain, subject_in, year_in

_COUNT = r"\d{1,3}|[零一二两三四五六七八九十百]{1,5}"
_NUMBER = re.compile(
    rf"第\s*({_COUNT})\s*+[道个]?\s*+(?:[大小]|选择|填空|解答)?题"
    r"|(?<![a-z])(?:question|problem|q)\s*+(?:no\.?|number|#)?\s*+(\d{1,3})(?!\d|\.\d|\s*[-+*/=^])"
    r"|(?<![a-z\d])(\d{1,3})(?:st|nd|rd|th) (?:question|problem)"
    r"|(?<![\d做了错对共有出刷来考练我])(?<![做了错对共有出刷来考练我] )(\d{1,3})\s*题(?!库)",
    re.IGNORECASE,
)
_SPOKEN_YEAR = re.compile(r"(?<!\d)(\d\d|[一二][零〇九][零〇一二三四五六七八九]{2})\s*年(?!级)")
_FILLER = re.compile(
    r"怎么[做解写]|请问|讲一?下|[年的]|\b(?:the|of|in|from|how|do|i|to|is|what|paper|please)\b"
)


@dataclass(frozen=True)
class Reference:
    """`words` is the rest of the query, which may name the paper."""

    number: str
    year: int | None
    subject: str
    words: str


def reference(query: str) -> Reference | None:
    text = plain(query)
    found = _NUMBER.search(text)
    if not found:
        return None
    rest = f"{text[: found.start()]} {text[found.end() :]}"
    year = year_in(rest)
    if year is None and (spoken := _SPOKEN_YEAR.search(rest)):
        year = integer(spoken[1])
        year += 0 if year > 99 else 1900 if year > 76 else 2000
    words = SUBJECT.sub(" ", _SPOKEN_YEAR.sub(" ", YEAR.sub(" ", rest)))
    number = integer(next(filter(None, found.groups())))
    return Reference(str(number), year, subject_in(rest), " ".join(words.split()))


def best(reference: Reference, candidates: Sequence[tuple[str, Question]]) -> list[int]:
    """The indexes of the best fits. One of another year or subject never fits."""
    wanted = _terms(reference.words)
    scores: dict[int, tuple[bool, bool, int]] = {}
    for index, (name, question) in enumerate(candidates):
        about = f"{question.paper} {name}"
        # A school year, as in "2020-2021 学年", answers to both of its years.
        years = {int(year) for year in YEAR.findall(plain(question.paper))}
        years = years | {question.year} if question.year else years
        years = years or {int(year) for year in YEAR.findall(plain(name))}
        subject = question.subject or subject_in(about)
        if reference.year and years and reference.year not in years:
            continue
        if reference.subject and subject in SUBJECT.groupindex and subject != reference.subject:
            continue
        shared = len(wanted & _terms(f"{about} {question.subject}"))
        scores[index] = (reference.year in years, subject == reference.subject != "", shared)
    top = max(scores.values(), default=None)
    return [index for index, score in scores.items() if score == top]


def _terms(text: str) -> set[str]:
    """Words, and pairs of Chinese characters. 二卷, 2卷 and Ⅱ卷 are one paper."""
    text = _FILLER.sub(" ", plain(text).lower())
    for roman, forms in (("i", "一1"), ("ii", "二2"), ("iii", "三3")):
        text = re.sub(rf"[{forms}](?=卷)|(?<=[卷标国])[{forms}](?!\d)", roman, text)
    return {*re.findall(r"[a-z]+|\d+", text), *re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)}
