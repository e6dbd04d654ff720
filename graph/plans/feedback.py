"""What feedback on a plan asks for, as the local reader or a model understands it."""

import json
from datetime import date
from functools import cache
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from graph.actions.arguments import Arguments
from graph.context.turn import Turn
from schedules.parsing.plan_request import Changes, read_changes
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import week_of

MAX_FEEDBACK = 2000


class Feedback(Arguments):
    """Changes to a study plan. What is left out stays as it is."""

    minutes: list[int] | None = None
    start: str = ""
    end: str = ""
    exam: bool | None = None
    days_off: list[str] = Field([])
    days_on: list[str] = Field([])
    push_time: str = ""
    aims: dict[str, str] = Field({})
    add: list[str] = Field([])
    drop: list[str] = Field([])
    more: list[str] = Field([])
    less: list[str] = Field([])
    rewrite: bool = False
    not_applied: list[str] = Field([])

    @field_validator(
        "days_off", "days_on", "add", "drop", "more", "less", "not_applied", mode="before"
    )
    @classmethod
    def _one_item(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        """Otherwise an empty object in a model's faulty reply would be read as "no change"."""
        if not self.model_fields_set:
            raise ValueError("No field is given.")
        return self


def read_locally(plan: Plan, words: str, today: date) -> tuple[Feedback, str]:
    """What the local reader understands, and the clauses that it does not."""
    limits = plan["limits"]

    @cache
    def read(minutes_now: int) -> Changes:
        return read_changes(words, today, minutes_now, date.fromisoformat(limits["end"]))

    week, changes = week_of(limits), read(limits["minutes"])
    shortest = min(filter(None, week), default=limits["minutes"])
    for day, own in enumerate(week):
        length = own or shortest
        if day not in changes.study_days and (not own or day in changes.rest_days):
            week[day] = 0
        elif changes.minutes is None:
            week[day] = length
        else:
            # "15 minutes less" counts from each day's own length, and never makes a rest day.
            week[day] = max(read(length).minutes or 1, 1)
    wanted = Feedback(
        minutes=week,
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


async def read_by_model(turn: Turn, plan: Plan, words: str) -> Feedback | None:
    limits, now = plan["limits"], turn.local_now
    settings = {
        "today": f"{now:%Y-%m-%d %A}",
        "minutes": week_of(limits),
        "start": limits["start"],
        "end": limits["end"],
        "exam": limits["exam"],
        "days_off": [day for day in limits["blocked"] if day >= str(now.date())],
        "push_time": plan["remind_at"],
        "aims": plan.get("aims", {}),
    }
    task = turn.instructions(
        "changes",
        topics="\n".join(f"- {topic['subject']}: {topic['title']}" for topic in plan["topics"]),
        settings=json.dumps(settings, ensure_ascii=False),
    )
    messages = [("system", task), ("user", words)]
    return await turn.models.structured("main", messages, Feedback)
