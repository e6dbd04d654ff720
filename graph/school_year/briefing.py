"""What the model is told of days off: a student's excuse, and for a tutor the coming calendar."""

from graph.context.turn import Turn
from graph.texts import shorten
from schedules.school_year import excuses
from schedules.school_year.class_calendar import entries_of, shifted

MAX_ENTRIES, DAYS_AHEAD = 8, 200


def lines(turn: Turn) -> list[str]:
    today, found = str(turn.local_now.date()), []
    groups = turn.taught if len(turn.taught) == 1 else []
    for group in groups:
        entries = entries_of(group, today, shifted(today, DAYS_AHEAD), turn.language)
        listed = [
            f"{e['kind']} {_span(e['first'], e['last'])} {shorten(e['name'], 20)}".strip()
            for e in entries[:MAX_ENTRIES]
        ]
        found += [f"Class calendar: {'; '.join(listed)}."] * bool(listed)
    days = excuses.excused_days(turn.student.options, *turn.classes.ids)
    coming = [span for span in excuses.spans(days) if span[1] >= today]
    return found + [f"Excused {_span(*span)}." for span in coming[:1]]


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first}..{last.removeprefix(first[:5])}"
