"""Reads the days of an excuse, as in "/excuse 3 days" or "明天请假"."""

from dataclasses import dataclass
from datetime import date

from schedules.parsing.dates import DATE_WORD
from schedules.parsing.day_spans import spelt_out, take_span
from schedules.parsing.typed_text import fold, rx, trim

_LONGEST = 200
_ASKS = r"销假|请个?[病事]?假|请(?=.{1,3}[天周][病事]?假)|(?<=[天周])[病事]?假|\bexcused?(?: me)?\b"
# What else an excuse usually says. It is passed over, and never kept.
_PADDING = (
    r"生?病|感冒|发烧|不舒服|身体|老师|同学|[我想要得了啦给帮]"
    r"|\b(?:i'?m|i|am|is|was|please|ill|sick|unwell|off)\b"
)
_UNREAD = (
    rf"{DATE_WORD}|\d|[几半两天日周月号今昨不没别]|^\W*明|[上下]午|取消"
    r"|\b(?:not|cancel|back|few|morning|afternoon|tonight)\b"
)


@dataclass(frozen=True, slots=True)
class ExcuseRequest:
    first: date
    last: date
    # The words that are left: a reason, or in a tutor's request a name.
    rest: list[str]


def read_excuse(text: str, today: date) -> ExcuseRequest | None:
    """With no days, it is for today. None if a word that may be about the days is left unread."""
    if len(text) > _LONGEST:
        return None
    sheet = spelt_out(text)
    sheet.take(_ASKS)
    span = take_span(sheet, today)
    sheet.take(_PADDING)
    if span is None or rx(_UNREAD).search(sheet.text):
        return None
    rest = list(filter(None, map(trim, sheet.rest())))
    return ExcuseRequest(span.first or today, span.last or today, rest)


def asks_to_be_excused(text: str, today: date, *, by_tutor: bool) -> bool:
    """Whether a student's sentence is such a request and nothing else.

    A tutor's also holds a name, which is not known here. It leads only to a question.
    """
    words = fold(text)
    if len(text) > _LONGEST or not rx(r"请.{0,4}假|^excuse\s(?!me\b)").search(words):
        return False
    if rx(r"[?吗谁哪条写]|怎么|什么").search(words):
        return False
    return by_tutor or ((found := read_excuse(text, today)) is not None and not found.rest)
