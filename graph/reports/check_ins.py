"""Says who has not checked in during the last week, and on which days."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from graph.texts import Texts, shorten
from schedules.progress.plan_progress import CREDIT, Student
from schedules.school_year.class_calendar import shifted

# With today, so that a weekday's name means one date.
DAYS = 7


def lines(texts: Texts, students: Sequence[Student], today: str, most: int = 1000) -> list[str]:
    """Those who missed the same days share a line, the most days first. `most` names are given."""
    first = shifted(today, 1 - DAYS)
    missed: dict[tuple[str, ...], list[Student]] = defaultdict(list)
    for each in students:
        days = [d for d, went in each.days.items() if first <= d < today and went not in CREDIT]
        if days and each.verdict != "paused":
            missed[tuple(days)].append(each)
    awaited = [each for each in students if each.is_awaited]
    if not (missed or awaited):
        was_due = any(day >= first for each in students for day in each.days)
        return [texts("check_ins_all" if was_due else "check_ins_none_due")]
    count, room = sum(map(len, missed.values())), most
    told: list[str] = [texts("check_ins_missed", since=first[5:], count=count)] * bool(missed)
    for key in sorted(missed, key=lambda days: (-len(days), days)):
        if room > 0:
            weekdays = texts.series(texts.weekday(date.fromisoformat(d).weekday()) for d in key)
            names = _names(texts, missed[key][:room])
            told.append(texts("check_ins_line", days=weekdays, names=names))
        room -= len(missed[key])
    if room < 0:
        told.append(f"- {texts('check_ins_more', count=-room)}")
    if never := sum(not CREDIT.keys() & s.days.values() for own in missed.values() for s in own):
        told.append(f"- {texts('check_ins_never', count=never)}")
    if len(awaited) > most:
        told.append(texts("check_ins_many_today", count=len(awaited)))
    elif awaited:
        told.append(texts("check_ins_today", count=len(awaited), names=_names(texts, awaited)))
    return told


def _names(texts: Texts, students: Sequence[Student]) -> str:
    return texts.series(shorten(each.name, 30) for each in students)
