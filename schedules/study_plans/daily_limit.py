"""The most that a student studies in a day, across all their plans."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from memory.people import roster
from memory.people.roster import PersonOptions
from schedules.school_year.class_calendar import dates, shifted
from schedules.study_plans import plan_store
from schedules.study_plans.types import DAILY_LIMIT, MIN_MINUTES, Limits, minutes_on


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


def study_days(limits: Limits, first: str = "") -> dict[str, int]:
    """By date from `first`, the plan's own minutes, before any daily limit."""
    days = dates(max(first, limits["start"]), shifted(limits["end"], -limits["exam"]))
    return {day: own for day in days if (own := minutes_on(limits, day))}


def fair_shares(several: Sequence[Limits], most: int, first: str) -> list[dict[str, int]]:
    """For each plan, its minutes on each date under the limit, whichever was approved first.

    A day that they overfill is shared in proportion to their minutes. Where a share would be too
    short to sit, the plans take turns.
    """
    shares = [study_days(limits, first) for limits in several]
    for number, day in enumerate(sorted({day for own in shares for day in own})):
        today = [own for own in shares if day in own]
        left, asked, turn = most, sum(own[day] for own in today), number % len(today)
        for own in today[turn:] + today[:turn] if asked > most else ():
            fair = max(round(left * own[day] / asked / 5) * 5, MIN_MINUTES)
            asked -= own[day]
            own[day] = min(fair if asked else left, own[day], left)
            left -= own[day]
    return shares
