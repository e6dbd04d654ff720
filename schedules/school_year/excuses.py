"""The days for which a student is excused. No reason is kept.

The dates are kept with the student, so that a plan that begins later has them too. In each plan
they are paused days, which get no push, break no streak and have their work moved on.
"""

from collections.abc import Collection, Iterable
from datetime import date
from itertools import groupby

from sqlalchemy import Connection, delete, select

from memory.db.database import upsert
from memory.people import roster
from memory.people.roster import Class, PersonOptions
from memory.tables import members, people, plans, progress
from schedules.school_year.changes import Unfit
from schedules.school_year.class_calendar import dates, holidays_of, shifted

MAX_LENGTH = 60  # days
DAYS_BACK, DAYS_AHEAD = 30, 180
KEPT_DAYS = 365
# What a student's own excuse is kept under. It holds in all their classes; a tutor's, in theirs.
OWN = ""
_OF_PLANS = select(plans.c.id, plans.c.class_id, people.c.options).join(
    people, people.c.id == plans.c.person_id
)


def check(first: str, last: str, today: str) -> None:
    if last < first:
        raise Unfit("days_backwards", first=first, last=last)
    for day in (first, last):
        if not shifted(today, -DAYS_BACK) <= day <= shifted(today, DAYS_AHEAD):
            raise Unfit("days_too_far", day=day, back=DAYS_BACK, ahead=DAYS_AHEAD)
    if (length := (date.fromisoformat(last) - date.fromisoformat(first)).days + 1) > MAX_LENGTH:
        raise Unfit("days_too_many", count=length, limit=MAX_LENGTH)


def excused_days(options: PersonOptions, *class_ids: str | None) -> set[str]:
    """The dates that a student took off, and those that these classes' tutors gave them."""
    kept = options.get("excused", {})
    return _days(span for scope in kept if scope in (OWN, *class_ids) for span in kept[scope])


def days_away(options: PersonOptions, group: Class | None, first: str, last: str) -> set[str]:
    """The dates from `first` to `last` on which nothing is expected: excuses and holidays."""
    away = holidays_of(group, first, last) if group else set()
    excused = excused_days(options, group.id if group else None)
    return away | {day for day in excused if first <= day <= last}


def of_class(sql: Connection, class_id: str, today: str) -> list[tuple[str, list[str]]]:
    """The class's recent and coming excuses, each with its student's name, latest first."""
    query = select(people.c.name, people.c.options).join(
        members, members.c.person_id == people.c.id
    )
    found = [
        (name, span)
        for name, options in sql.execute(query.where(members.c.class_id == class_id))
        for span in spans(excused_days(options, class_id))
        if span[1] >= shifted(today, -DAYS_BACK)
    ]
    return sorted(found, key=lambda each: each[1][::-1], reverse=True)


def spans(days: Iterable[str]) -> list[list[str]]:
    """The first and last date of each run of days."""
    runs = groupby(enumerate(sorted(days)), lambda each: shifted(each[1], -each[0]))
    return [[run[0][1], run[-1][1]] for run in (list(run) for _, run in runs)]


def span_on(days: Collection[str], day: str) -> list[str] | None:
    return next((span for span in spans(days) if span[0] <= day <= span[1]), None)


def excuse(
    sql: Connection, person_id: str, scope: str, first: str, last: str, today: str, now: float
) -> None:
    """`scope` is `OWN`, or the id of the class whose tutor gives it."""
    kept = _locked(sql, person_id)
    recent = {day for day in _days(kept.get(scope, ())) if day > shifted(today, -KEPT_DAYS)}
    kept[scope] = spans(recent | set(dates(first, last)))
    roster.change_own_options(sql, person_id, {"excused": kept})
    apply(sql, [person_id], today, now)


def come_back(sql: Connection, person_id: str, scope: str, day: str) -> None:
    """End the excuse that covers `day`, or else the next, from that day.

    Later ones stay, and a tutor leaves those that another class's tutors gave.
    """
    kept = _locked(sql, person_id)
    over = ending({"excused": kept}, scope, day)
    for key in kept.keys() & {OWN, scope} if scope else list(kept):
        kept[key] = spans(_days(kept[key]) - over)
    roster.change_own_options(sql, person_id, {"excused": kept})
    active = select(plans.c.id, plans.c.class_id).filter_by(person_id=person_id, status="active")
    for plan_id, class_id in sql.execute(active).all():
        expect_again(sql, [plan_id], over - excused_days({"excused": kept}, class_id))


def ending(options: PersonOptions, scope: str, day: str) -> set[str]:
    """The dates that `come_back` gives up. A student can end an excuse that a tutor gave."""
    days = excused_days(options, *([scope] if scope else options.get("excused", {})))
    return _days(spans(each for each in days if each >= day)[:1])


def apply(sql: Connection, person_ids: Collection[str], today: str, now: float) -> None:
    """Mark the excused days in each of these students' plans. Call it when a plan starts."""
    running = plans.c.person_id.in_(person_ids) & plans.c.status.in_(("active", "paused"))
    since = shifted(today, -DAYS_BACK)
    days = {
        plan_id: [day for day in excused_days(options, class_id) if day >= since]
        for plan_id, class_id, options in sql.execute(_OF_PLANS.where(running))
    }
    expect_nothing(sql, days, today, now)


def of_plan(sql: Connection, plan_id: str) -> set[str]:
    row = sql.execute(_OF_PLANS.where(plans.c.id == plan_id)).first()
    return excused_days(row.options, row.class_id) if row else set()


def expect_nothing(sql: Connection, days: dict[str, list[str]], today: str, now: float) -> None:
    """Pause these dates, by plan. Work that was done keeps its credit."""
    rows = [
        {"plan_id": plan_id, "day": day, "outcome": "paused", "recorded_at": now}
        for plan_id, own in days.items()
        for day in own
    ]
    # What is left of a day that is partly done would still be nudged for.
    unfinished = (progress.c.outcome == "partly") & (progress.c.day >= today)
    statement = upsert(sql, progress).on_conflict_do_update(
        index_elements=["plan_id", "day"],
        set_={"outcome": "paused"},
        where=(progress.c.outcome == "skipped") | unfinished,
    )
    if rows:
        sql.execute(statement, rows)


def expect_again(sql: Connection, plan_ids: Collection[str], days: Collection[str]) -> None:
    theirs = progress.c.plan_id.in_(plan_ids) & progress.c.day.in_(days)
    theirs &= progress.c.outcome == "paused"
    sql.execute(delete(progress).where(theirs, progress.c.tasks_done.is_(None)))
    sql.execute(progress.update().where(theirs).values(outcome="partly"))


def _locked(sql: Connection, person_id: str) -> dict[str, list[list[str]]]:
    query = select(people.c.options).where(people.c.id == person_id).with_for_update()
    return dict(sql.execute(query).scalar_one().get("excused", {}))


def _days(several: Iterable[list[str]]) -> set[str]:
    return {day for first, last in several for day in dates(first, last)}
