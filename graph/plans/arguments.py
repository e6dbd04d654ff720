"""The arguments of a request for a plan, and the checks that turn them into `Wishes`."""

import re
from datetime import date, timedelta
from typing import Any

from pydantic import Field, field_validator

from graph.actions.arguments import Arguments, Refusal
from graph.context.turn import Turn
from graph.plans.drafting.checks import (
    Mark,
    Several,
    Weekdays,
    checked_date,
    checked_days,
    checked_minutes,
    checked_time,
    checked_week,
    checked_weekdays,
)
from graph.plans.drafting.exam_dates import MAX_MOCK_NAME
from graph.plans.drafting.goals import MAX_NAMED, new_goal
from graph.plans.drafting.topics import MAX_SUBJECT, MAX_SUBJECTS, one_line
from graph.plans.state import Wishes
from schedules.study_plans.types import MAX_AIM, MAX_DAYS, MAX_MOCK_EXAMS, MIN_MINUTES, MockExam

MAX_NOT_APPLIED = 10
MAX_WISH = 200


class Subject(Arguments):
    name: str
    exam_date: str = ""
    mocks: Several = Field([], description="Earlier exams: 'date name'")
    aim: str = Field("", description="Tutors see it")
    mark_now: Mark = ""
    mark_wanted: Mark = ""
    weak_topics: Several = Field([], max_length=MAX_NAMED)
    skip_topics: Several = Field([], max_length=MAX_NAMED)
    minutes: int | None = Field(None, description="Only if said per subject")


class PlanArguments(Arguments):
    subjects: list[Subject]
    minutes: list[int] | None = Field(
        None, description="7 numbers, Monday first. 0 for a day off, or one with a club or class"
    )
    days_off: Several | None = Field(None, description="Dates, or first/last")
    no_rest_on: Weekdays = Field("", description="If said: weekdays, or all")
    past_paper_on: Weekdays = Field("", description="Mon..Sun")
    first_round_by: str = ""
    until: str = Field("", description="If no exam")
    start: str = ""
    push_time: str = ""
    not_applied: Several = Field([], description="Their other wishes")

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
        blocked=sorted({day for each in days_off for day in checked_days(texts, each, today)}),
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
    _set_end(turn, wishes, args.until, subjects)
    _set_start(turn, wishes, args.start)
    _set_milestones(turn, wishes, args.first_round_by, subjects)
    goals = {
        name: new_goal(each.mark_now, each.mark_wanted, each.weak_topics, each.skip_topics)
        for name, each in subjects.items()
    }
    wishes["goals"] = {name: goal for name, goal in goals.items() if goal}
    if args.no_rest_on:
        wishes["no_rest_on"] = checked_weekdays(texts, args.no_rest_on)
    if args.past_paper_on:
        wishes["paper_days"] = checked_weekdays(texts, args.past_paper_on)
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


def _set_end(turn: Turn, wishes: Wishes, until: str, subjects: dict[str, Subject]) -> None:
    """The plan runs to its last exam, or on to `until` for a subject that has none."""
    texts, today = turn.texts, turn.local_now.date()
    exams = {n: checked_date(texts, s.exam_date, today) for n, s in subjects.items() if s.exam_date}
    until = checked_date(texts, until, today) if until else ""
    last = max(exams.values(), default="")
    end = last if len(exams) == len(subjects) else max(last, until)
    wishes["end"], wishes["exam"] = end or until or None, bool(last) and end == last
    wishes["exams"] = exams
    if until and end and abs((date.fromisoformat(end) - date.fromisoformat(until)).days) > 1:
        wishes["not_applied"].append(texts("wish_later_end", date=until, end=end))


def _set_start(turn: Turn, wishes: Wishes, start: str) -> None:
    texts, today = turn.texts, turn.local_now.date()
    first = today + timedelta(1)
    if start:
        wishes["start"] = checked_date(texts, start, today)
        first = max(first, date.fromisoformat(wishes["start"]))
        if wishes["start"] == str(today):
            wishes["not_applied"].append(texts("wish_today"))
    if end := min(wishes["exams"].values(), default=wishes["end"]):
        span = (date.fromisoformat(end) - first).days + (not wishes["exams"])
        days, blocked = (first + timedelta(n) for n in range(span)), set(wishes["blocked"])
        if all(day.weekday() in wishes["rest_days"] or str(day) in blocked for day in days):
            raise Refusal(texts("no_day_between", first=first, end=end))


def _set_milestones(
    turn: Turn, wishes: Wishes, learn_by: str, subjects: dict[str, Subject]
) -> None:
    texts, today = turn.texts, turn.local_now.date()
    mocks = [
        MockExam(
            date=checked_date(texts, given.strip()[:10], today),
            name=one_line(given.strip()[10:].lstrip(":："), MAX_MOCK_NAME) or texts.plain("a_mock"),
            subjects=[name],
        )
        for name, each in subjects.items()
        for given in each.mocks
    ]
    if len({(mock["date"], mock["name"]) for mock in mocks}) > MAX_MOCK_EXAMS:
        raise Refusal(texts("too_many_mocks", limit=MAX_MOCK_EXAMS))
    wishes["mock_exams"] = mocks
    if learn_by:
        wishes["learn_by"] = checked_date(texts, learn_by, today)
