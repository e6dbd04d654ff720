"""What feedback on a plan asks for, as the local reader or a model understands it."""

import json
from datetime import date, timedelta
from functools import cache
from typing import Self

from pydantic import Field, model_validator

from graph.actions.arguments import Arguments
from graph.context.turn import Turn
from graph.plans.drafting.checks import Mark, Several, Weekdays, weekday_names
from graph.plans.drafting.exam_dates import exams_of
from graph.plans.drafting.rest_day import with_study_on
from knowledge.threads import PLANNING
from locales import LANGUAGES
from memory.people.roster import Class
from schedules.parsing.festivals import coming_holidays
from schedules.parsing.plan_changes import Changes, read_changes
from schedules.parsing.plan_request import PlanRequest, read_plan_request
from schedules.school_year.class_calendar import entries_of
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import week_of

MAX_FEEDBACK = 2000


class Mock(Arguments):
    date: str
    name: str = ""
    subjects: Several = Field([])


class Marks(Arguments):
    present: Mark = ""
    target: Mark = ""


class Feedback(Arguments):
    """Changes to a study plan. What is left out stays as it is."""

    minutes: list[int] | None = None
    subject_minutes: dict[str, int] = Field({})
    no_rest_day: bool = False
    start: str = ""
    end: str = ""
    exam: bool | None = None
    exams: dict[str, str] = Field({})
    mocks: list[Mock] | None = None
    past_paper_on: Weekdays = ""
    first_round_by: str = ""
    days_off: Several = Field([])
    days_on: Several = Field([])
    push_time: str = ""
    aims: dict[str, str] = Field({})
    marks: dict[str, Marks] = Field({})
    add: Several = Field([])
    drop: Several = Field([])
    more: Several = Field([])
    less: Several = Field([])
    rewrite: bool = False
    not_applied: Several = Field([])

    @property
    def asks_nothing(self) -> bool:
        return not any(value for _, value in self) and self.exam is None and self.mocks is None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        """Otherwise an empty object in a model's faulty reply would be read as "no change"."""
        if not self.model_fields_set:
            raise ValueError("No field is given.")
        return self


def read_locally(plan: Plan, words: str, today: date) -> tuple[Feedback, str]:
    """What the local reader understands, and the clauses that it does not."""
    limits = plan["limits"]
    whole = read_plan_request(words, today)
    if len(whole.study_days) == 7 and whole == PlanRequest() and not whole.unread:
        return Feedback(minutes=with_study_on(week_of(limits), range(7)), no_rest_day=True), ""

    @cache
    def read(minutes_now: int) -> Changes:
        return read_changes(words, today, minutes_now, date.fromisoformat(limits["end"]))

    week, changes = week_of(limits), read(limits["minutes"])
    shortest = min(filter(None, week), default=limits["minutes"])
    for day, own in enumerate(week):
        length = own or shortest
        if changes.week and (named := changes.week[day]) is not None:
            week[day] = named
        elif day not in changes.study_days and (not own or day in changes.rest_days):
            week[day] = 0
        elif changes.minutes is None:
            week[day] = length
        else:
            # "15 minutes less" counts from each day's own length, and never makes a rest day.
            week[day] = max(read(length).minutes or 1, 1)
    wanted = Feedback(
        minutes=week,
        no_rest_day=len(changes.study_days) == 7,
        start=str(changes.start or ""),
        end=str(changes.end or ""),
        days_off=[str(day) for day in changes.blocked],
        push_time=changes.remind_at or "",
        add=list(changes.add),
        drop=list(changes.drop),
        more=list(changes.more),
        less=list(changes.less),
    )
    return wanted, changes.unread


async def read_by_model(
    turn: Turn, plan: Plan, words: str, group: Class | None = None
) -> Feedback | None:
    limits, now = plan["limits"], turn.local_now
    settings = {
        "today": f"{now:%Y-%m-%d %A}",
        "minutes": week_of(limits),
        "subject_minutes": limits.get("subject_minutes", {}),
        "start": limits["start"],
        "end": limits["end"],
        "exam": limits["exam"],
        "exams": exams_of(limits, plan["subjects"]),
        "mocks": [mock for mock in limits.get("mock_exams", []) if mock["date"] > str(now.date())],
        "past_paper_on": weekday_names(limits.get("paper_days", [])),
        "first_round_by": limits.get("learn_by", "none"),
        "days_off": [day for day in limits["blocked"] if day >= str(now.date())],
        "push_time": plan["remind_at"],
        "aims": plan.get("aims", {}),
        "goals": plan.get("goals", {}),
    }
    holidays = await PLANNING.run(_holidays, turn, group, limits["end"])
    task = turn.instructions(
        "changes",
        topics="\n".join(f"- {topic['subject']}: {topic['title']}" for topic in plan["topics"]),
        settings=json.dumps(settings, ensure_ascii=False),
        holidays=holidays,
    )
    messages = [("system", task), ("user", words)]
    return await turn.models.structured("main", messages, Feedback)


def _holidays(turn: Turn, group: Class | None, end: str) -> str:
    """The festivals and the class's calendar, for a year or to the plan's end if that is later."""
    today = turn.local_now.date()
    last = max(date.fromisoformat(end), today + timedelta(365))
    festivals = {k: v for each in LANGUAGES for k, v in coming_holidays(today, each, last).items()}
    lines = [f"{name} {day:%Y-%m-%d %a}" for name, day in festivals.items()]
    for entry in entries_of(group, str(today), end, turn.language) if group else ():
        if entry["kind"] in ("holiday", "vacation", "term"):
            lines.append(f"class {entry['kind']} {entry['name']} {entry['first']}/{entry['last']}")
    return "; ".join(lines)
