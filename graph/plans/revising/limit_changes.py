"""Applies feedback to a plan's minutes, dates, exams, reminder time, aims and marks."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import fmean

from adapters.messages import clean
from graph.actions.arguments import Refusal
from graph.plans.drafting.checks import (
    checked_date,
    checked_days,
    checked_minutes,
    checked_time,
    checked_week,
    checked_weekdays,
)
from graph.plans.drafting.exam_dates import MAX_MOCK_NAME, exams_of, with_exams
from graph.plans.drafting.goals import merged, new_goal
from graph.plans.drafting.rest_day import rest_day_note, with_rest_day_kept, with_study_on
from graph.plans.drafting.topics import one_line
from graph.plans.revising.feedback import Feedback
from graph.texts import Texts, shorten
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import (
    MAX_AIM,
    MAX_DAYS,
    MAX_MINUTES,
    MAX_MOCK_EXAMS,
    MIN_MINUTES,
    MockExam,
    exam_of,
    week_of,
    with_week,
)


@dataclass(slots=True)
class Change:
    """Changes `plan` in place. Each value is checked alone, so a bad one spoils no other."""

    texts: Texts
    plan: Plan
    wanted: Feedback
    today: date
    # Markdown lines on each value that was ignored, and on what was added unasked.
    refused: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def apply(self) -> None:
        before = self.plan["limits"].copy()
        self._span()
        self._week()
        self._past_papers()
        self._subject_minutes(week_of(before))
        asked = self.plan["limits"]
        self.plan["limits"] = with_rest_day_kept(before, asked)
        self.notes += rest_day_note(self.texts, asked, self.plan["limits"])
        self._milestones()
        self._days_off()
        self._aims()
        if self.wanted.push_time:
            with self._alone():
                self.plan["remind_at"] = checked_time(self.texts, self.wanted.push_time)

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.refused.append(refusal.args[0])

    def _date(self, given: str) -> str:
        return checked_date(self.texts, given, self.today)

    def _subject(self, given: str) -> str:
        """The plan's subject that is meant: "maths" is "GCSE maths", if no other has that word."""
        subjects, word = self.plan["subjects"], given.casefold()
        same = [name for name in subjects if name.casefold() == word]
        near = [name for name in subjects if word in name.casefold() or name.casefold() in word]
        if len(found := same or near) != 1:
            raise Refusal(self.texts("change_unknown", name=one_line(given, 40)))
        return found[0]

    def _span(self) -> None:
        """The start, the end and each subject's exam. Exams at the end move with it."""
        limits, wanted, subjects = self.plan["limits"], self.wanted, self.plan["subjects"]
        if wanted.start not in ("", limits["start"]):
            with self._alone():
                limits["start"] = self._date(wanted.start)
                if limits["start"] == str(self.today):
                    raise Refusal(self.texts("wish_today"))
        limits["start"] = max(limits["start"], str(self.today + timedelta(1)))
        exams, end = exams_of(limits, subjects), limits["end"]
        moved = {name: day for name, day in wanted.exams.items() if day != exams.get(name)}
        with self._alone():
            # A subject's new exam date is often given as the end too, and must move no other.
            if wanted.end not in ("", end, *moved.values()):
                limits["end"] = self._date(wanted.end)
            if wanted.exam is not None and not moved:
                limits["exam"] = wanted.exam
        early = {name: day for name, day in exams.items() if day < min(end, limits["end"])}
        exams = exams_of({**limits, "exams": early}, subjects)
        for name, day in moved.items():
            with self._alone():
                if self._date(day) <= limits["start"]:
                    raise Refusal(self.texts("no_day_between", first=limits["start"], end=day))
                exams[self._subject(name)] = self._date(day)
        self.plan["limits"] = with_exams(limits, subjects, exams)

    def _week(self) -> None:
        week, before = list(self.wanted.minutes or []), week_of(self.plan["limits"])
        for day, own in enumerate(before if len(week) == 7 else []):
            asked, week[day] = week[day], own
            with self._alone():
                week[day] = asked and checked_minutes(self.texts, asked)
        if week and week != before:
            with self._alone():
                self._set_week(checked_week(self.texts, week))
        if self.wanted.no_rest_day:
            # Of several days off, only the minutes can say which ones are given up.
            if not week and before.count(0) == 1:
                self._set_week(with_study_on(before, range(7)))
            self.plan["limits"]["no_rest_on"] = list(range(7))

    def _set_week(self, week: list[int]) -> None:
        if week != week_of(self.plan["limits"]):
            self.plan["limits"] = with_week(self.plan["limits"], week)

    def _past_papers(self) -> None:
        """To ask for a paper on a rest day is to ask to study on it."""
        days = self.plan["limits"].get("paper_days", [])
        with self._alone():
            asked = checked_weekdays(self.texts, self.wanted.past_paper_on)
            if self.wanted.past_paper_on and asked != days:
                days = asked
                self._set_week(with_study_on(week_of(self.plan["limits"]), days))
        limits = self.plan["limits"]
        limits.pop("paper_days", None)
        if days := [day for day in days if day not in limits["rest_days"]]:
            limits["paper_days"] = days

    def _subject_minutes(self, before: list[int]) -> None:
        """The others keep their minutes and the days change, unless the days are set too."""
        limits, subjects, asked = self.plan["limits"], self.plan["subjects"], {}
        shares, week = limits.get("subject_minutes", {}), week_of(limits)
        for name, minutes in self.wanted.subject_minutes.items():
            with self._alone():
                asked[self._subject(name)] = checked_minutes(self.texts, minutes)
        if not asked:
            return
        day, usual = fmean(filter(None, week)), fmean(shares.values() or [1])
        total = sum(shares.get(name, usual) for name in subjects)
        own = {name: round(day * shares.get(name, usual) / total) for name in subjects} | asked
        others = [name for name in subjects if name not in asked]
        if set(week) - {0, *before}:
            spare = (day - sum(asked.values())) / (sum(own[name] for name in others) or 1)
            own |= {name: max(round(own[name] * spare), MIN_MINUTES) for name in others}
        elif abs(sum(own.values()) - day) >= len(subjects):
            scaled = (round(minutes * sum(own.values()) / day / 5) * 5 for minutes in week)
            self._set_week([n and min(max(n, MIN_MINUTES), MAX_MINUTES) for n in scaled])
        if len(subjects) > 1:
            self.plan["limits"]["subject_minutes"] = own

    def _milestones(self) -> None:
        limits, wanted, subjects = self.plan["limits"], self.wanted, self.plan["subjects"]
        if wanted.mocks is not None:
            mocks = [m for m in limits.get("mock_exams", []) if m["date"] <= str(self.today)]
            if len(wanted.mocks) > MAX_MOCK_EXAMS:
                self.refused.append(self.texts("too_many_mocks", limit=MAX_MOCK_EXAMS))
            for given in wanted.mocks[:MAX_MOCK_EXAMS]:
                with self._alone():
                    day = self._date(given.date)
                    name = one_line(given.name, MAX_MOCK_NAME) or self.texts.plain("a_mock")
                    sat = list(map(self._subject, given.subjects)) or subjects
                    if all(day > (exam_of(limits, each) or limits["end"]) for each in sat):
                        raise Refusal(self.texts("mock_too_late", name=name, date=day))
                    mocks.append(MockExam(date=day, name=name, subjects=sat))
            limits["mock_exams"] = mocks
        if wanted.first_round_by.casefold() == "none":
            limits.pop("learn_by", None)
        elif wanted.first_round_by not in ("", limits.get("learn_by")):
            with self._alone():
                if (
                    not limits["start"]
                    < (day := self._date(wanted.first_round_by))
                    <= limits["end"]
                ):
                    raise Refusal(self.texts("learn_by_outside", date=day))
                limits["learn_by"] = day
        self.plan["limits"] = with_exams(limits, subjects, limits.get("exams", {}))

    def _days_off(self) -> None:
        limits, wanted, texts = self.plan["limits"], self.wanted, self.texts
        blocked = set(limits["blocked"])
        if max(len(wanted.days_off), len(wanted.days_on)) > MAX_DAYS:
            self.refused.append(texts("too_many_days_off", limit=MAX_DAYS))
        for given in (each for each in wanted.days_off[:MAX_DAYS] if each not in blocked):
            with self._alone():
                days = checked_days(texts, given, self.today)
                if days[0] > limits["end"]:
                    raise Refusal(texts("days_after_end", days=given, end=limits["end"]))
                blocked.update(days)
        for given in wanted.days_on[:MAX_DAYS]:
            with self._alone():
                days = checked_days(texts, given, self.today)
                blocked -= set(days)
                if all(date.fromisoformat(day).weekday() in limits["rest_days"] for day in days):
                    raise Refusal(texts("change_rest_day_stays", day=texts.day(days[0])))
                self._study_in_holiday({day for day in days if day > str(self.today)})
        limits["blocked"] = sorted(blocked)

    def _study_in_holiday(self, days: set[str]) -> None:
        limits = self.plan["limits"]
        if freed := days.intersection(limits.get("holidays", ())):
            limits["days_on"] = sorted(freed.union(limits.get("days_on", ())))
            limits["holidays"] = [day for day in limits["holidays"] if day not in freed]

    def _aims(self) -> None:
        plan, wanted, subjects = self.plan, self.wanted, self.plan["subjects"]
        aims = {name: aim for name, aim in plan.pop("aims", {}).items() if name in subjects}
        goals = {name: goal for name, goal in plan.pop("goals", {}).items() if name in subjects}
        for given, aim in wanted.aims.items():
            with self._alone():
                only = len(subjects) == len(wanted.aims) == 1
                aims[subjects[0] if only else self._subject(given)] = shorten(clean(aim), MAX_AIM)
        for given, marks in wanted.marks.items():
            with self._alone():
                name = self._subject(given)
                goals[name] = merged(goals.get(name, {}), new_goal(marks.present, marks.target))
        if aims := {name: aim for name, aim in aims.items() if aim}:
            plan["aims"] = aims
        if goals := {name: goal for name, goal in goals.items() if goal}:
            plan["goals"] = goals
