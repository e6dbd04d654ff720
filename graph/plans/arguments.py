"""The arguments of a request for a plan, and the checks that turn them into `Wishes`."""

import re
from datetime import date, timedelta
from typing import Any

from pydantic import Field, field_validator

from graph.actions.arguments import Arguments, Refusal
from graph.context.turn import Turn
from graph.plans.checks import checked_date, checked_minutes, checked_time, checked_week
from graph.plans.state import Wishes
from graph.plans.topics import MAX_SUBJECT, MAX_SUBJECTS, one_line
from schedules.study_plans.types import MAX_AIM, MAX_DAYS, MIN_MINUTES

MAX_NOT_APPLIED = 10
MAX_WISH = 200


class Subject(Arguments):
    name: str
    exam_date: str = ""
    aim: str = Field("", description="Tutors see it")
    minutes: int | None = Field(None, description="Only if said per subject")


class PlanArguments(Arguments):
    subjects: list[Subject]
    minutes: list[int] | None = Field(None, description="7 numbers, Monday first")
    days_off: list[str] | None = Field(None, description="Dates")
    until: str = Field("", description="If no exam")
    start: str = ""
    push_time: str = ""
    not_applied: list[str] = Field([], description="Their other wishes")

    @field_validator("subjects", mode="before")
    @classmethod
    def _bare_names(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        return [{"name": each} if isinstance(each, str) else each for each in given]

    @field_validator("minutes", mode="before")
    @classmethod
    def _same_every_day(cls, given: Any) -> Any:
        return [given] * 7 if isinstance(given, int) else given

    @field_validator("days_off", "not_applied", mode="before")
    @classmethod
    def _one_item(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given


def wishes_from(turn: Turn, args: PlanArguments) -> Wishes:
    """Raises `Refusal` for a value that no plan can have. What is missing is asked for later."""
    texts, today = turn.texts, turn.local_now.date()
    subjects = _subjects(turn, args.subjects)
    days_off = args.days_off or []
    if len(days_off) > MAX_DAYS:
        raise Refusal(texts("too_many_days_off", limit=MAX_DAYS))
    wishes = Wishes(
        subjects=list(subjects),
        end=None,
        exam=False,
        minutes=None,
        rest_days=[],
        blocked=sorted({checked_date(texts, day, today) for day in days_off}),
        remind_at=checked_time(texts, args.push_time) if args.push_time else None,
        class_id=None,
        aims={name: aim for name, each in subjects.items() if (aim := one_line(each.aim, MAX_AIM))},
        no_days_off=args.days_off == [],
        not_applied=[],
    )
    said = [wish for each in args.not_applied if (wish := one_line(each, MAX_WISH))]
    wishes["not_applied"] += [texts("wish_quoted", text=wish) for wish in said[:MAX_NOT_APPLIED]]
    if len(said) > MAX_NOT_APPLIED:
        wishes["not_applied"].append(texts("wishes_more", count=len(said) - MAX_NOT_APPLIED))
    _set_minutes(turn, wishes, args.minutes, subjects)
    _set_dates(turn, wishes, args, subjects)
    return wishes


def _subjects(turn: Turn, given: list[Subject]) -> dict[str, Subject]:
    if len(given) > MAX_SUBJECTS or any(len(each.name) > MAX_SUBJECT for each in given):
        raise Refusal(turn.texts("too_many_subjects", limit=MAX_SUBJECTS, length=MAX_SUBJECT))
    subjects: dict[str, Subject] = {}
    for each in given:
        name = one_line(each.name, MAX_SUBJECT)
        if not re.search(r"\w", name):
            raise Refusal(turn.texts("subject_unnamed"))
        if name.casefold() in map(str.casefold, subjects):
            raise Refusal(turn.texts("subject_twice", name=name))
        subjects[name] = each
    return subjects


def _set_minutes(
    turn: Turn, wishes: Wishes, week: list[int] | None, subjects: dict[str, Subject]
) -> None:
    texts = turn.texts
    own = {name: checked_minutes(texts, s.minutes) for name, s in subjects.items() if s.minutes}
    if not week and own and len(own) == len(subjects):
        week = [sum(own.values())] * 7
    if week:
        wishes["week"] = checked_week(texts, week)
        wishes["minutes"] = max(week)
        wishes["rest_days"] = [day for day in range(7) if not week[day]]
    if own and len(subjects) > 1:
        # The subjects with no minutes of their own share what is left of an average day.
        others = [name for name in subjects if name not in own]
        day = sum(week) // sum(map(bool, week)) if week else 0
        spare = (day - sum(own.values())) // (len(others) or 1)
        if others and spare < MIN_MINUTES:
            wishes["not_applied"].append(texts("wish_shares", subjects=texts.series(own)))
        else:
            wishes["subject_minutes"] = {name: own.get(name, spare) for name in subjects}
    elif own and week and (only := sum(own.values())) not in week:
        wishes["not_applied"].append(texts("wish_minutes", minutes=only))


def _set_dates(
    turn: Turn, wishes: Wishes, args: PlanArguments, subjects: dict[str, Subject]
) -> None:
    """A plan has one end date. If several are given, the earliest applies to every subject."""
    texts, today = turn.texts, turn.local_now.date()
    exams = {n: checked_date(texts, s.exam_date, today) for n, s in subjects.items() if s.exam_date}
    until = checked_date(texts, args.until, today) if args.until else ""
    end = min(filter(None, [*exams.values(), until]), default=None)
    wishes["end"], wishes["exam"] = end, end in exams.values()
    for name, day in exams.items():
        if day != end:
            wishes["not_applied"].append(texts("wish_later_exam", name=name, date=day, end=end))
    if until and until != end:
        wishes["not_applied"].append(texts("wish_later_end", date=until, end=end))
    first = today + timedelta(1)
    if args.start:
        wishes["start"] = checked_date(texts, args.start, today)
        first = max(first, date.fromisoformat(wishes["start"]))
        if wishes["start"] == str(today):
            wishes["not_applied"].append(texts("wish_today"))
    if end:
        span = (date.fromisoformat(end) - first).days + (not wishes["exam"])
        days, blocked = (first + timedelta(n) for n in range(span)), set(wishes["blocked"])
        if all(day.weekday() in wishes["rest_days"] or str(day) in blocked for day in days):
            raise Refusal(texts("no_day_between", first=first, end=end))
