"""Works out each student's copy of a class plan: a new one, and one that follows a change."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, cast

from sqlalchemy import Connection

from memory.people import roster
from memory.people.roster import Class, Profile
from schedules.study_plans import carry_over, catch_up, class_plans, plan_store
from schedules.study_plans.class_plans import day_after
from schedules.study_plans.daily_limit import daily_limit
from schedules.study_plans.manual_edits import laid_out, with_edits_between
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.refit import fits, refit
from schedules.study_plans.types import Limits, Task, free_on, week_of, with_week
from schedules.timers.push_policy import local_day

# The keys of a class plan that its copies do not take.
_OF_THE_CLASS = ("pause", "retimed_at", "no_room")
_WEEK = ("minutes", "rest_days", "weekday_minutes")


@dataclass(frozen=True, slots=True)
class Student:
    profile: Profile
    zone: str
    today: str
    # Their approved plans, apart from `copy`.
    others: list[SavedPlan]
    # Their running copy, with its outcomes and the tasks that they named as done.
    copy: SavedPlan | None
    outcomes: dict[str, str]
    done: dict[str, list[Task]]

    def beside_others(self, limits: Limits) -> Limits:
        theirs = (each.plan["limits"] for each in self.others)
        most = daily_limit(self.profile.options, limits, theirs)
        return {**limits, "busy": plan_store.minutes_by_date(self.others), "daily_limit": most}


def load(
    sql: Connection, group: Class, plan_id: str, person_ids: Collection[str], now: float
) -> list[Student]:
    others: dict[str, list[SavedPlan]] = defaultdict(list)
    copies: dict[str, tuple[SavedPlan, dict[str, str]]] = {}
    for saved, outcomes in plan_store.live_with_outcomes(sql, person_ids):
        if saved.copy_of == plan_id:
            copies[saved.person_id] = saved, outcomes
        elif saved.status != "waiting":
            others[saved.person_id].append(saved)
    done = plan_store.tasks_done(sql, [saved.id for saved, _ in copies.values()])
    students = []
    for key, profile in roster.profiles(sql, person_ids).items():
        zone, (copy, outcomes) = profile.timezone or group.timezone, copies.get(key, (None, {}))
        named = done[copy.id] if copy else {}
        today = local_day(now, zone)
        students.append(Student(profile, zone, today, others[key], copy, outcomes, named))
    return students


def new_copies(plan: Plan, students: list[Student]) -> Iterator[tuple[Student, Plan | None]]:
    """Each student's copy from where the class is today, or None if they have no room for it.

    Students who have the same room share one layout.
    """
    ahead = {today: _from_day(plan, today) for today in {each.today for each in students}}
    layouts: dict[object, Plan | None] = {}
    for student in students:
        shared = ahead[student.today]
        limits = student.beside_others(shared["limits"])
        room = student.today, _room(limits, student.today)
        if room not in layouts:
            layouts[room] = _within(shared, limits, student.today)
        own = layouts[room]
        yield student, own and {**own, "limits": limits}


def changed_copies(
    old: Plan, new: Plan, students: list[Student]
) -> Iterator[tuple[Student, Plan | None]]:
    """Each copy after the class's plan went from `old` to `new`. None if it has no day left."""
    for student in students:
        assert student.copy is not None
        today, own = student.today, student.copy.plan
        busy = plan_store.minutes_by_date(student.others)
        running = catch_up.catch_up(own, student.outcomes, today, busy, student.done)
        version = merged(old, new, running)
        if (old["days"], old["limits"]) == (new["days"], new["limits"]):
            yield student, version
            continue
        version["limits"] = student.beside_others(version["limits"])
        if student.copy.version > 1:
            # A tutor has approved a layout of their own, which the class's days would undo.
            version = carry_over.continued(
                version, running, student.outcomes, today, busy, student.done
            )
            version["limits"]["start"] = max(version["limits"]["start"], day_after(today))
            version = with_edits_between(old, new, version, day_after(today))
            yield student, carry_over.joined(laid_out(version), running, today)
        else:
            yield student, _with_days_of(new, version, _behind(running, old, new, today), today)


def merged(old: Plan, new: Plan, own: Plan) -> Plan:
    """`own`, with what the class changed between `old` and `new`. Its days are as they were."""
    apart = ("limits", "days", "caught_up", "owed", "tutor_asked", *_OF_THE_CLASS)
    plan = cast(Plan, _following(old, new, own, apart))
    was, now, mine = old["limits"], new["limits"], own["limits"]
    limits = cast(Limits, _following(was, now, mine, ("learned", "start", *_WEEK)))
    limits["start"] = mine["start"] if now["start"] <= was["start"] else now["start"]
    limits["blocked"] = sorted({*now["blocked"], *({*mine["blocked"]} - {*was["blocked"]})})
    if days_on := {*now.get("days_on", ()), *mine.get("days_on", ())}:
        limits["days_on"] = sorted(days_on)
        limits["holidays"] = [day for day in limits.get("holidays", ()) if day not in days_on]
    if "caps" in mine:
        limits["caps"] = _caps(was.get("caps", {}), now.get("caps", {}), mine["caps"])
    weeks = zip(week_of(was), week_of(now), week_of(mine), strict=True)
    week = [
        kept if before == after or (before and not kept) else after for before, after, kept in weeks
    ]
    plan["limits"] = with_week(limits, week) if any(week) else limits
    if own.get("own_time"):
        plan["remind_at"] = own["remind_at"]
    return plan


def _caps(was: dict[str, int], now: dict[str, int], mine: dict[str, int]) -> dict[str, int]:
    """A student's lighter week, or a cut for them alone, holds beside the class's."""
    own = {day: most for day, most in mine.items() if most != was.get(day)}
    changed = {day for day in now if now[day] != was.get(day)}
    return now | {day: min(most, now[day]) if day in changed else most for day, most in own.items()}


def _following(
    old: Mapping[str, Any], new: Mapping[str, Any], own: Mapping[str, Any], apart: Collection[str]
) -> dict[str, Any]:
    changed = {key for key in {*old, *new} if old.get(key) != new.get(key)}.difference(apart)
    kept = {key: value for key, value in own.items() if key not in changed}
    return kept | {key: new[key] for key in changed if key in new}


def _from_day(plan: Plan, today: str) -> Plan:
    """The class's days from today. What it was taught before counts as learned."""
    plan = class_plans.as_of(plan, today)
    ahead = cast(Plan, {key: value for key, value in plan.items() if key not in _OF_THE_CLASS})
    if plan["limits"]["start"] < today:
        yesterday = str(date.fromisoformat(today) - timedelta(1))
        outcomes = class_plans.outcomes(plan, today)
        if outcomes.get(yesterday) == "paused":
            ahead["days"] = [day for day in plan["days"] if day["date"] != yesterday]
        ahead = carry_over.continued(ahead, ahead, outcomes, yesterday, {})
        ahead["limits"]["start"] = today
    ahead["days"] = [day for day in plan["days"] if day["date"] >= today]
    return ahead


def _room(limits: Limits, first: str) -> tuple[int, ...]:
    start, end = (date.fromisoformat(day).toordinal() for day in (first, limits["end"]))
    return tuple(free_on(limits, str(date.fromordinal(day))) for day in range(start, end + 1))


def _within(shared: Plan, limits: Limits, today: str) -> Plan | None:
    """The class's days if they fit, else its tasks moved, else its topics laid out afresh."""
    plan = shared
    if not fits(shared, limits, today):
        plan = refit(shared, limits, {}, today, limits["busy"])
    if len(plan.get("owed", [])) > len(shared.get("owed", [])):
        plan = laid_out({**shared, "limits": limits})
    return plan if plan["days"] and len(plan["left_out"]) <= len(shared["left_out"]) else None


def _behind(running: Plan, old: Plan, new: Plan, today: str) -> list[Task]:
    """The lessons that the class has had and the student has not, of topics that remain."""
    to_come = carry_over.to_come(running, today)
    short = catch_up.lesson_minutes(to_come)
    short.subtract(catch_up.lesson_minutes(carry_over.to_come(old, today)))
    remaining = {(topic["subject"], topic["title"]) for topic in new["topics"]}
    lessons: list[Task] = []
    for task in to_come:
        topic = task["subject"], task["title"]
        if task["kind"] == "learn" and short[topic] > 0 and topic in remaining:
            lessons.append({**task, "minutes": min(task["minutes"], short[topic])})
            short[topic] -= task["minutes"]
    return lessons


def _with_days_of(new: Plan, own: Plan, behind: list[Task], today: str) -> Plan | None:
    """The student's days up to today and then the class's, with their backlog worked in."""
    tomorrow = day_after(today)
    days = [day for day in own["days"] if day["date"] <= today]
    days += [day for day in new["days"] if day["date"] > today]
    caught_up = max(today, own.get("caught_up", ""))
    plan: Plan = {**own, "days": days, "caught_up": caught_up, "owed": new.get("owed", [])}
    busy = plan["limits"]["busy"]
    if not fits(plan, plan["limits"], tomorrow):
        plan = refit(plan, plan["limits"], {}, tomorrow, busy)
    if behind:
        plan = catch_up.lay_again(plan, behind, tomorrow, busy)
    return plan if plan["days"] else None
