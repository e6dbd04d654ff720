"""Stores a change to a class's calendar, and moves the class's running plans around it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from memory.people import roster
from memory.people.roster import Class, Profile
from memory.tables import classes, plans
from schedules.school_year import changes, excuses
from schedules.school_year.changes import Change
from schedules.school_year.class_calendar import holidays_of, shifted, with_calendar
from schedules.study_plans import catch_up, class_plans, plan_store
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.refit import refit
from schedules.study_plans.types import minutes_on
from schedules.timers.push_policy import local_day


@dataclass(frozen=True, slots=True)
class Refitted:
    saved: SavedPlan
    # All else that the result depends on.
    basis: tuple[object, ...]
    plan: Plan
    # Its student, or None for a class plan itself; and their date.
    student: Profile | None
    today: str
    # The class's coming holidays.
    off: set[str]

    @property
    def moved(self) -> bool:
        return self.plan["days"] != self.saved.plan["days"]

    @property
    def in_holiday(self) -> bool:
        """Whether it has no day outside the holidays, and so goes on through them."""
        off = self.off.difference(self.plan["limits"].get("days_on", ()))
        return any(day["date"] in off for day in self.plan["days"] if day["date"] > self.today)

    @property
    def short(self) -> bool:
        """Whether lessons that had room have none."""
        before, after = (each.get("owed", []) for each in (self.saved.plan, self.plan))
        return catch_up.minutes_of(after) > catch_up.minutes_of(before)


@dataclass(frozen=True, slots=True)
class Outcome:
    old: Class
    new: Class
    change: Change
    today: str
    plans: dict[str, Refitted]

    @property
    def students_plans(self) -> list[Refitted]:
        return [each for each in self.plans.values() if each.student]


def work_out(
    sql: Connection, class_id: str, change: Change, now: float, known: Outcome | None = None
) -> Outcome:
    """What the change would do. It writes nothing, and raises `Unfit` if it cannot be made.

    Plans that are still as they were for `known` are not worked out again.
    """
    old = roster.get_class(sql, class_id)
    assert old is not None
    today = local_day(now, old.timezone)
    change = changes.dated(change, old, today)
    new = changes.changed(old, change, today)
    found = _refitted(sql, new, now, known.plans if known and known.new == new else {})
    return Outcome(old, new, change, today, {each.saved.id: each for each in found})


def save(sql: Connection, worked_out: Outcome, now: float) -> Outcome:
    """The slow part was done beforehand, so that other writes hardly wait for this one."""
    class_id = worked_out.old.id
    sql.execute(select(classes.c.id).filter_by(id=class_id).with_for_update())
    plan_store.lock_live(sql, plans.c.class_id == class_id)
    done = work_out(sql, class_id, worked_out.change, now, worked_out)
    roster.change_options(sql, class_id, {"calendar": done.new.options["calendar"]})
    changed = {key: each.plan for key, each in done.plans.items() if each.plan != each.saved.plan}
    plan_store.replace_all(sql, changed)
    _mend_streaks(sql, done, now)
    return done


def _refitted(
    sql: Connection, group: Class, now: float, known: dict[str, Refitted]
) -> Iterator[Refitted]:
    def one(
        saved: SavedPlan,
        outcomes: dict[str, str],
        busy: dict[str, int],
        student: Profile | None,
        today: str,
    ) -> Refitted:
        basis, earlier = (outcomes, busy, today), known.get(saved.id)
        same = earlier and (earlier.saved, earlier.basis) == (saved, basis)
        plan = earlier.plan if earlier and same else _around(saved.plan, group, *basis)
        return Refitted(saved, basis, plan, student, today, off)

    today = local_day(now, group.timezone)
    off = holidays_of(group, today, shifted(today, changes.DAYS_AHEAD))
    for saved in class_plans.running(sql, [group.id], today):
        yield one(saved, class_plans.outcomes(saved.plan, today), {}, None, today)
    running = (plans.c.class_id == group.id) & plans.c.status.in_(("active", "paused"))
    students = roster.profiles(sql, set(sql.scalars(select(plans.c.person_id).where(running))))
    own: dict[str, dict[str, SavedPlan]] = defaultdict(dict)
    live = plan_store.live_with_outcomes(sql, students)
    for saved, _ in live:
        own[saved.person_id][saved.id] = saved
    for saved, outcomes in live:
        if saved.class_id == group.id and saved.status != "waiting":
            student, theirs = students[saved.person_id], own[saved.person_id]
            busy = plan_store.minutes_by_date(list(theirs.values()), but=saved.id)
            found = one(
                saved, outcomes, busy, student, local_day(now, student.timezone or group.timezone)
            )
            # Two plans of one student must not take the same free minutes.
            theirs[saved.id] = replace(saved, plan=found.plan)
            yield found


def _around(
    plan: Plan, group: Class, outcomes: dict[str, str], busy: dict[str, int], today: str
) -> Plan:
    old = plan["limits"]
    new = with_calendar(old, group, since=today)
    touched = {
        day
        for limits in (old, new)
        for day in (*limits.get("holidays", ()), *limits.get("as_weekday", ()))
        if minutes_on(old, day) != minutes_on(new, day)
    }
    if not touched:
        return {**plan, "limits": new}
    # The days before the first that changes stay as students have seen them.
    moved = refit(plan, new, outcomes, max(today, min(touched)), busy)
    return moved if moved["days"] else plan


def _mend_streaks(sql: Connection, done: Outcome, now: float) -> None:
    """A holiday that is declared late pauses the days that have begun, and so their pushes."""
    span = shifted(done.today, -changes.DAYS_BACK), shifted(done.today, 1)
    before, after = (holidays_of(group, *span) for group in (done.old, done.new))
    named = {
        day
        for day in after
        for edit in done.change["edits"]
        if edit["kind"] == "holiday" and edit["first"] <= day <= edit["last"]
    }
    paused: dict[str, list[str]] = {}
    for each in done.students_plans:
        assert each.student is not None
        had, has = ({day["date"] for day in p["days"]} for p in (each.saved.plan, each.plan))
        off = {day for day in named | (after - before) if day < each.today}
        paused[each.saved.id] = list(had & (off | ({each.today} & after) - has))
        if each.today in before - after and each.saved.status == "active":
            excused = excuses.excused_days(each.student.options, done.new.id)
            excuses.expect_again(sql, [each.saved.id], {each.today} - excused)
    excuses.expect_nothing(sql, paused, done.today, now)
