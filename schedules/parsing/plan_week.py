"""Reads minutes that are given for some days of the week: "40 minutes on weekdays", "周末2小时"."""

from collections.abc import Sequence
from dataclasses import dataclass

from schedules.parsing.dates import WEEKDAYS, weekdays_in
from schedules.parsing.durations import DAY, find_durations
from schedules.parsing.plan_limits import DAILY, has_a_role
from schedules.parsing.typed_text import NUMBER, UnreadText, number, rx

# 平时 is "usually", and means Monday to Friday only when set against the weekend.
_DAYS = rf"(?P<days>{WEEKDAYS}|平时|平常|上学日)"
_DAYS_FIRST = (
    rf"(?:\b(?:on|at|every)\s(?:the\s)?|每个?)?{_DAYS}"
    rf"(?: (?:{DAILY}|的话|可以|[增延]?[加长改调减]少?[到成为]"
    rf"|[都各能学有是:]|(?:i|can|do|have|to)\b)){{0,4}}"
)
_DAYS_LAST = rf"(?:(?:{DAILY}) )?(?:(?:on|at|during|over|every|each) )?(?:the )?{_DAYS}"


@dataclass(frozen=True, slots=True)
class DayLength:
    start: int
    minutes: int
    weekdays: tuple[int, ...]
    # Alone it says that no other day is for study, as "an hour on weekdays" does.
    sufficient: bool


def take_day_lengths(sheet: UnreadText) -> list[DayLength]:
    """Each length of study that stands next to its weekdays. Of a range, the lower end counts."""
    found = []
    for length in find_durations(sheet):
        if length.unit >= DAY or sheet.after(length.end, r"(?:a|per|each|every|/) week\b"):
            continue
        start, minutes = length.start, length.minutes
        if low := sheet.before(start, rf"({NUMBER}) (?:to|or|[-~到至])"):
            start, minutes = low.start(), round(number(low[1]) * length.unit / 60)
        for match in (sheet.before(start, _DAYS_FIRST), sheet.after(length.end, _DAYS_LAST)):
            if not match or has_a_role(sheet, *match.span("days")):
                continue
            words = match["days"]
            once = words.isascii() and not rx(r"s\b|end|\bto\b|-|every|each").search(match[0])
            # In "周一到周五30分钟 周末2小时" the days that follow a length belong to the next one.
            if once or (match.start() >= length.end and not words.isascii()):
                continue
            days = weekdays_in(words)
            sufficient = len(days) > 2 or (len(days) > 1 and days[0] < 5)
            found.append(DayLength(start, minutes, tuple(days or range(5)), sufficient))
            sheet.cross(min(match.start(), start), max(match.end(), length.end))
            break
    return found


def minutes_by_day(lengths: Sequence[DayLength]) -> list[int | None] | None:
    """Each weekday's minutes, Monday first, where given. None if two lengths contradict each other.

    "Weekdays 40 minutes, Fridays 20" is no contradiction: the fewer days are an exception.
    """
    week: list[int | None] = []
    for day in range(7):
        named = [each for each in lengths if day in each.weekdays]
        fewest = min((len(each.weekdays) for each in named), default=0)
        minutes = {each.minutes for each in named if len(each.weekdays) == fewest}
        if len(minutes) > 1:
            return None
        week.append(next(iter(minutes), None))
    return week


def whole_week(
    lengths: Sequence[DayLength], usual: int | None, rest_days: Sequence[int]
) -> tuple[int, ...]:
    """The minutes of all seven days, with 0 for a rest day. Empty if they are not all known."""
    given = minutes_by_day(lengths)
    if given is None:
        return ()
    week = [
        0 if day in rest_days else usual if own is None else own for day, own in enumerate(given)
    ]
    if None in week and not any(each.sufficient for each in lengths):
        return ()
    return tuple(minutes or 0 for minutes in week)
