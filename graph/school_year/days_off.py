"""The sender's days off, as /today and the model's situation tell of them."""

from graph.context.turn import Turn
from graph.school_year import wording
from graph.texts import shorten
from schedules.school_year import excuses
from schedules.school_year.class_calendar import entries_of, shifted
from schedules.study_plans.plan_store import SavedPlan

MAX_ENTRIES, DAYS_AHEAD = 8, 200


def why_free(turn: Turn, plans: list[SavedPlan]) -> list[str]:
    """The holiday or the excuse that today falls in."""
    texts, today = turn.texts, str(turn.local_now.date())
    off = {each.class_id for each in plans if today in each.plan["limits"].get("holidays", ())}
    lines: list[str] = [
        texts("today_holiday", entry=wording.line(texts, entry))
        for group in turn.classes
        if group.id in off
        for entry in entries_of(group, today, today, turn.language)
        if entry["kind"] == "holiday"
    ]
    excused = excuses.excused_days(turn.student.options, *turn.classes.ids)
    if span := excuses.span_on(excused, today):
        lines.append(texts("today_excused", day=texts.day(span[1])))
    return lines


def for_situation(turn: Turn) -> list[str]:
    """Their next excuse, and for a tutor the coming calendar."""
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
