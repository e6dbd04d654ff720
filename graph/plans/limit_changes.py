"""Applies feedback to a plan's minutes, dates, reminder time and aims."""

import contextlib
from collections.abc import Iterator
from datetime import date, timedelta

from adapters.messages import clean
from graph.actions.arguments import Refusal
from graph.plans.checks import checked_date, checked_minutes, checked_time, checked_week
from graph.plans.feedback import Feedback
from graph.texts import Texts, shorten
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import MAX_AIM, MAX_DAYS, week_of, with_week


def change_limits(texts: Texts, plan: Plan, wanted: Feedback, today: date) -> list[str]:
    """Changes `plan` in place. Returns a line for each invalid value that was ignored."""
    refused: list[str] = []

    @contextlib.contextmanager
    def each_alone() -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            refused.append(refusal.args[0])

    week, before = list(wanted.minutes or []), week_of(plan["limits"])
    for day, own in enumerate(before if len(week) == 7 else []):
        asked, week[day] = week[day], own
        with each_alone():
            week[day] = asked and checked_minutes(texts, asked)
    if week and week != before:
        with each_alone():
            plan["limits"] = with_week(plan["limits"], checked_week(texts, week))
    limits = plan["limits"]
    if wanted.start not in ("", limits["start"]):
        with each_alone():
            limits["start"] = checked_date(texts, wanted.start, today)
            if limits["start"] == str(today):
                raise Refusal(texts("wish_today"))
    limits["start"] = max(limits["start"], str(today + timedelta(1)))
    with each_alone():
        if wanted.end not in ("", limits["end"]):
            limits["end"] = checked_date(texts, wanted.end, today)
        if wanted.exam is not None:
            limits["exam"] = wanted.exam
    blocked = set(limits["blocked"])
    if max(len(wanted.days_off), len(wanted.days_on)) > MAX_DAYS:
        refused.append(texts("too_many_days_off", limit=MAX_DAYS))
    for given in wanted.days_off[:MAX_DAYS]:
        with each_alone():
            blocked.add(given if given in blocked else checked_date(texts, given, today))
    for given in wanted.days_on[:MAX_DAYS]:
        with each_alone():
            freed = checked_date(texts, given, today)
            blocked.discard(freed)
            if date.fromisoformat(freed).weekday() in limits["rest_days"]:
                raise Refusal(texts("change_rest_day_stays", day=texts.day(freed)))
    limits["blocked"] = sorted(blocked)
    if wanted.push_time:
        with each_alone():
            plan["remind_at"] = checked_time(texts, wanted.push_time)
    return refused


def change_aims(texts: Texts, plan: Plan, wanted: Feedback) -> list[str]:
    """Changes `plan` in place. Returns a line for each aim whose subject is not in it."""
    aims = {name: aim for name, aim in plan.pop("aims", {}).items() if name in plan["subjects"]}
    refused: list[str] = []
    for given, aim in wanted.aims.items():
        named = [name for name in plan["subjects"] if name.casefold() == given.casefold()]
        if not named and len(plan["subjects"]) == len(wanted.aims) == 1:
            named = plan["subjects"]
        if named:
            aims[named[0]] = shorten(clean(aim), MAX_AIM)
        else:
            refused.append(texts("change_unknown", name=shorten(given, 40)))
    if aims := {name: aim for name, aim in aims.items() if aim}:
        plan["aims"] = aims
    return refused
