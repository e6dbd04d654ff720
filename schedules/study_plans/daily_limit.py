"""The most that a student studies in a day, across all their plans."""

from collections.abc import Iterable

from sqlalchemy import Connection

from memory.people import roster
from memory.people.roster import PersonOptions
from schedules.study_plans import plan_store
from schedules.study_plans.types import DAILY_LIMIT, Limits


def daily_limit(options: PersonOptions, limits: Limits, others: Iterable[Limits] = ()) -> int:
    """The student's own setting or, until they choose one, enough for any one of their plans."""
    longest = max(each["minutes"] for each in (limits, *others))
    return options.get("daily_limit") or max(DAILY_LIMIT, longest)


def beside_other_plans(
    sql: Connection, person_id: str, limits: Limits, plan_id: str = ""
) -> Limits:
    """The limits, with the student's daily limit and what their other approved plans take of it."""
    live = plan_store.live(sql, person_id)
    others = [each for each in live if each.status != "waiting" and each.id != plan_id]
    options = roster.options_of(sql, [person_id]).get(person_id, {})
    return {
        **limits,
        "busy": plan_store.minutes_by_date(others),
        "daily_limit": daily_limit(options, limits, (each.plan["limits"] for each in others)),
    }
