"""Reads a short answer to a question: a date, a number of minutes or a time of day."""

from datetime import date

from schedules.parsing.dates import days_later, take_dates, take_gaokao
from schedules.parsing.durations import DAY, find_durations
from schedules.parsing.plan_limits import EXAM, take_lengths
from schedules.parsing.reminder_cues import Cue
from schedules.parsing.reminder_times import (
    clock_readings,
)
from schedules.parsing.time_of_day import find_clocks, find_periods, hh_mm
from schedules.parsing.typed_text import (
    NUMBER,
    UnreadText,
    number,
    rx,
)

_LONGEST = 200
_PADDING = (
    r"\b(?:it'?s|it|is|will|be|on|at|by|in|for|until|before|about|around|roughly|maybe|probably"
    r"|i|i'd|think|guess|can|could|do|have|study|say|let's|make|like|just|only|ok|okay|yes|um"
    r"|please|pls|thanks|the|my|exam|test|remind|me|or so|(?:a|per|each|every) day|daily|sharp"
    r"|works|fine|good|would|max|most|up to)\b|/ (?:day|天)"
    r"|大概|大约|左右|差不多|应该|可能|好像|可以|每天|一天|考试|提醒|之前|以前|最多|谢谢|那就|截止"
    r"|[我是在就吧的了啊呀啦呗嘛呢哦嗯好能学考到前约行有]"
)


def read_date(text: str, today: date) -> date | None:
    """The date that a short answer gives. None for other talk, and for the ambiguous "6/7"."""
    if len(text) > _LONGEST:
        return None
    sheet = UnreadText(text)
    if dates := take_dates(sheet, today):
        found = dates[0]
        # A holiday alone may mean the whole of it, as in "pause for Easter".
        if found.festival and not rx(r"\b(?:by|until|before)\b|[到前]").search(sheet.text):
            return None
        sheet.take(EXAM)
        sheet.cross(found.start, found.end)
        for clock in find_clocks(sheet)[:1]:
            if not clock.weak:
                sheet.cross(clock.start, clock.end)
        for period in find_periods(sheet)[:1]:
            sheet.cross(period.start, period.end)
        clear = len(dates) == 1 and found.options and not found.toss_up
        return found.options[0] if clear and is_only_padding(sheet) else None
    if (gaokao := take_gaokao(sheet, today)) and is_only_padding(sheet):
        return gaokao
    sheet.take("还有|还剩|以?内")
    for length in find_durations(sheet)[:1]:
        sheet.cross(length.start, length.end)
        if (
            length.unit >= DAY
            and not sheet.after(length.end, "[之以]?前")
            and is_only_padding(sheet)
        ):
            return days_later(today, length)
    return None


def read_minutes(text: str) -> int | None:
    """The minutes that a short answer gives. A bare number is minutes; a range, its low end."""
    if len(text) > _LONGEST:
        return None
    sheet = UnreadText(text)
    if lengths := take_lengths(sheet, study_days=7):
        return lengths[0][1] if len(lengths) == 1 and is_only_padding(sheet) else None
    numbers = [number(match[1]) for match in sheet.take(f"(?<!-)({NUMBER})分?")]
    if len(numbers) == 1 and numbers[0] == int(numbers[0]) and is_only_padding(sheet):
        return int(numbers[0])
    return None


def read_time_of_day(text: str) -> str | None:
    """The "HH:MM" that a short answer gives. A bare 6 to 11 is morning; 1 to 5 is afternoon."""
    if len(text) > _LONGEST:
        return None
    sheet = UnreadText(text)
    clocks, periods = find_clocks(sheet), find_periods(sheet)
    if len(clocks) > 1 or len(periods) > 1:
        return None
    cues: list[Cue] = [*clocks, *periods]
    for cue in cues:
        sheet.cross(cue.start, cue.end)
    sheet.take(r"每(?!天)|\b(?:every|each)\b(?! day)")
    readings = clock_readings(clocks, periods)
    return hh_mm(readings[0]) if readings and is_only_padding(sheet) else None


def is_only_padding(sheet: UnreadText) -> bool:
    return not any(char.isalnum() for char in rx(_PADDING).sub("", sheet.text))
