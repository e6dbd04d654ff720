"""Reads one day or a run of days: "1月1日到3日", "15-19 Feb", "3 days from tomorrow"."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from schedules.parsing.dates import FoundDate, take_dates
from schedules.parsing.durations import DAY, find_durations
from schedules.parsing.typed_text import SMALL, UnreadText, fold, rx

_TO = r"(?:开始|起)?(?:一直)?[到至]|[-~]{1,2}|\b(?:to|until|till|through|thru)\b"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = r"(?<![\d/:.-])\d{1,2}(?:st|nd|rd|th)?"
_LAST = r"(\d{1,2})(?:st|nd|rd|th)?"
# A run that names its month once, and the same with the month on both sides.
_SHORT = {
    rf"({SMALL}) 月 ({SMALL}) [日号]? (?:{_TO}) ({SMALL})(?![\d十]| 月) [日号]?": (
        r"\1月\2日到\1月\3日"
    ),
    rf"({_DAY}) (?:{_TO}) {_LAST} (?:of )?({_MONTH})\b": r"\1 \3 to \2 \3",
    rf"\b({_MONTH}) ({_DAY}) (?:{_TO}) {_LAST}\b(?! {_MONTH})": r"\1 \2 to \1 \3",
}
# A date with no year that would be further ahead than this is the one that has just gone.
_FURTHEST = timedelta(305)
# Far beyond any limit, and short of where dates overflow.
_LONGEST, _YEARS = 3660, range(1000, 9000)


@dataclass(frozen=True, slots=True)
class Span:
    # Both are None if the text names no day.
    first: date | None
    last: date | None
    # No first day was named, so it is taken to be today.
    from_today: bool = False


def spelt_out(text: str) -> UnreadText:
    """The text, with each date of a run written in full."""
    text = " ".join(text.split())
    for pattern, whole in _SHORT.items():
        if found := rx(pattern).search(fold(text)):
            text = f"{text[: found.start()]} {found.expand(whole)} {text[found.end() :]}"
    return UnreadText(text)


def take_span(sheet: UnreadText, today: date) -> Span | None:
    """None if the days can be read in two ways, do not exist, or are not one run."""
    found = take_dates(sheet, today)
    # A festival's name gives one day, and may mean the whole break.
    unsure = (e.toss_up or e.counted or e.festival or not e.options for e in found)
    if len(found) > 2 or any(unsure):
        return None
    if any(each.options[0].year not in _YEARS for each in found):
        return None
    for each in found:
        sheet.cross(each.start, each.end)
    lengths = find_durations(sheet)
    if len(lengths) > 1 or any(each.unit < DAY or each.seconds % DAY for each in lengths):
        return None
    more = None
    for length in lengths:
        sheet.cross(length.start, length.end)
        more = timedelta(min(length.seconds // DAY, _LONGEST) - 1)
    days = [_nearest(each, sheet, today) for each in found]
    until = sheet.before(found[0].start, _TO) if len(found) == 1 else None
    if len(found) == 2:
        first, last = _between(found, days, sheet) or (None, None)
    elif until:
        sheet.cross(*until.span())
        first, last = today, days[0]
    elif found or lengths:
        first = days[0] if found else today
        last = first + (more or timedelta())
    else:
        return Span(None, None)
    if first is None or last is None or last < first or more not in (None, last - first):
        return None
    sheet.take(r"\b(?:from|for|on|starting|inclusive)\b|从|自|起|开始|为止|共")
    return Span(first, last, from_today=not found or bool(until))


def _nearest(found: FoundDate, sheet: UnreadText, today: date) -> date:
    day = found.options[0]
    has_year = re.search(r"\d{4}|年", sheet.typed[found.start : found.end])
    return day if has_year or day - today <= _FURTHEST else _year_before(day)


def _between(
    found: list[FoundDate], days: list[date], sheet: UnreadText
) -> tuple[date, date] | None:
    (first, last), joint = days, sheet.text[found[0].end : found[1].start].strip()
    if not rx(_TO).fullmatch(joint):
        if not (rx(r"[和跟及、,&]?|and").fullmatch(joint) and last - first == timedelta(1)):
            return None
    elif last < first and found[1].weekly:
        last += timedelta(7)
    elif last < first and first.month == last.month:
        return None
    elif last < first and found[1].options[0] >= first:
        last = found[1].options[0]
    elif last < first and not found[0].weak:
        # A term that began in September, spoken of in December.
        first = _year_before(first)
    sheet.cross(found[0].end, found[1].start)
    return first, last


def _year_before(day: date) -> date:
    return date(day.year - 1, day.month, 1) + timedelta(day.day - 1)
