"""Works out when a reminder fires from the dates, clock times and repeats that were read."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, TypeVar

from schedules.parsing.dates import FoundDate
from schedules.parsing.durations import DAY
from schedules.parsing.reminder_cues import Cue, Delay, Lead, Recurrence, Unsupported
from schedules.parsing.time_of_day import FoundClock, FoundPeriod, hh_mm
from schedules.study_plans.layout import MAX_DAYS
from schedules.timers.recurrence import Repeat, next_moment, on_wall_clock

Problem = Literal["", "past", "invalid", "too_far", "unsupported"]
_Kind = TypeVar("_Kind")
# A day with no hour is offered as a morning and an evening.
_OFFERED = (9 * 60, 19 * 60)


@dataclass(frozen=True, slots=True)
class When:
    at: datetime  # the first firing, in the student's zone
    repeat: Repeat | None


def of_kind(kind: type[_Kind], cues: list[Cue]) -> list[_Kind]:
    return [cue for cue in cues if isinstance(cue, kind)]


def clock_readings(clocks: list[FoundClock], periods: list[FoundPeriod]) -> tuple[int, ...]:
    if clocks:
        return clocks[0].readings(periods[-1].period if periods else None)
    return periods[-1].usual() if periods else ()


def firing_times(cues: list[Cue], now: datetime) -> tuple[list[When], Problem]:
    clocks, periods, dates = (
        of_kind(FoundClock, cues),
        of_kind(FoundPeriod, cues),
        of_kind(FoundDate, cues),
    )
    recurrences, delays = of_kind(Recurrence, cues), of_kind(Delay, cues)
    lead = round(sum(cue.seconds for cue in of_kind(Lead, cues)) / 60)
    if of_kind(Unsupported, cues) or len(clocks) > 1 or len(dates) > 1:
        return [], "unsupported"
    if delays and (clocks or dates or recurrences or delays[1:]):
        return [], "unsupported"
    if delays:
        if delays[0].seconds > MAX_DAYS * DAY:
            return [], "too_far"
        moment = now.astimezone(UTC) + timedelta(seconds=delays[0].seconds)
        return still_ahead([moment.astimezone(now.tzinfo)], now)

    readings = clock_readings(clocks, periods)
    if (clocks and not readings) or (dates and not dates[0].options):
        return [], "invalid"
    if not (readings or dates or recurrences):
        return [], ""
    if lead > MAX_DAYS * 24 * 60:
        return [], "past"
    if not readings:
        counted = dates and dates[0].counted
        readings = (now.hour * 60 + now.minute,) if counted else _OFFERED
    minutes = [reading - lead for reading in readings]
    if recurrences:
        return _repeating(recurrences, dates, minutes, now)
    if dates:
        return _on_date(dates[0], minutes, now)
    today = now.date()
    if periods and periods[-1].today:
        return still_ahead([_at(today, each, now) for each in minutes], now)
    upcoming = [
        still_ahead([_at(today + timedelta(days=days), each, now) for days in (-1, 0, 1)], now)[0][
            :1
        ]
        for each in minutes
    ]
    times = [when for found in upcoming for when in found]
    return times, "" if times else "past"


def _at(day: date, minutes: int, now: datetime) -> datetime:
    days, minutes = divmod(minutes, 24 * 60)
    return on_wall_clock(day + timedelta(days=days), time(*divmod(minutes, 60)), now.tzinfo)


def still_ahead(moments: list[datetime], now: datetime) -> tuple[list[When], Problem]:
    times = [When(moment, None) for moment in moments if moment.timestamp() > now.timestamp()]
    return times, "" if times else "past"


def _on_date(found: FoundDate, minutes: list[int], now: datetime) -> tuple[list[When], Problem]:
    days = list(found.options)
    distance = (days[0] - now.date()).days
    if not -1 <= distance <= MAX_DAYS:
        return [], "past" if distance < 0 else "too_far"
    if distance == 1 and found.spoken and now.hour < 4 and len(minutes) == 1:
        days.append(now.date())  # before bed, "tomorrow" often means after waking
    if len(minutes) > 1:
        days = days[:1]
    times, problem = still_ahead([_at(day, each, now) for day in days for each in minutes], now)
    if not times and found.weekly:
        return still_ahead([_at(days[0] + timedelta(days=7), each, now) for each in minutes], now)
    return times, problem


def _repeating(
    recurrences: list[Recurrence], dates: list[FoundDate], minutes: list[int], now: datetime
) -> tuple[list[When], Problem]:
    named = [set(each.weekdays) for each in recurrences if each.weekdays and not each.excluded]
    after = now.timestamp()
    if any(len(days) < 7 for days in named):
        weekdays = set().union(*(days for days in named if len(days) < 7))
    elif named or any(each.excluded for each in recurrences):
        weekdays = set(range(7))
    else:
        weekdays = {(dates[0].options[0] if dates else now).weekday()}
    weekdays -= {day for each in recurrences if each.excluded for day in each.weekdays}
    if not weekdays:
        return [], "invalid"
    if dates and dates[0].options[0] > now.date():
        if (dates[0].options[0] - now.date()).days > MAX_DAYS:
            return [], "too_far"
        after = _at(dates[0].options[0], 0, now).timestamp() - 1
    times = []
    for each in minutes:
        shifted = sorted((day + each // (24 * 60)) % 7 for day in weekdays)
        repeat = Repeat(time=hh_mm(each), weekdays=shifted)
        times.append(When(next_moment(repeat, now.tzinfo, after), repeat))
    return times, ""
