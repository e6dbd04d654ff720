"""A second request for the subjects of a waiting plan corrects that plan."""

from typing import TypeVar

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.documents import plan_summary
from graph.plans.drafting.exam_dates import exams_of
from graph.plans.drafting.goals import merged, tells_present_mark
from graph.plans.drafting.rest_day import with_study_on
from graph.plans.state import Wishes
from memory.messaging import interrupts
from schedules.study_plans import plan_store, versions
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.types import MockExam, week_of

_Value = TypeVar("_Value")


async def corrected_plan(
    turn: Turn, subjects: list[str], *, for_class: bool, student: str = ""
) -> SavedPlan | None:
    """The latest waiting plan for just these subjects: the sender's, or one set for `student`."""
    read, wanted = turn.services.database.read, {name.casefold() for name in subjects}
    for saved in reversed(await read(plan_store.live, student or turn.student.id)):
        here = may_show(turn.chat, saved.chat_key)
        same = wanted == {name.casefold() for name in saved.plan["subjects"]}
        waits = here and same and saved.status == "waiting"
        if waits and student:
            if saved.plan.get("set_by_tutor") and turn.services.teaches(
                turn.student, saved.class_id
            ):
                return saved
        elif waits and await read(is_for_class, saved.id) == for_class:
            return saved
    return None


def is_for_class(sql: Connection, plan_id: str) -> bool:
    """Whether approving the plan's latest card would give it to every student."""
    history = versions.of(sql, plan_id)
    card = interrupts.get(sql, history[-1].prompt_id or "") if history else None
    return card is not None and plan_summary.is_for_class(card.prompt)


def completed(wishes: Wishes, saved: SavedPlan) -> Wishes:
    """The wishes, with anything that they leave out filled in from the waiting plan."""
    plan: Plan = saved.plan
    limits, own = plan["limits"], {name.casefold(): name for name in plan["subjects"]}

    def renamed(values: dict[str, _Value]) -> dict[str, _Value]:
        return {own[name.casefold()]: value for name, value in values.items()}

    goals, exams = dict(plan.get("goals", {})), renamed(wishes.get("exams", {}))
    for name, goal in renamed(wishes.get("goals", {})).items():
        goals[name] = merged(goals.get(name, {}), goal)
    mocks: list[MockExam] = [
        {**mock, "subjects": [own[name.casefold()] for name in mock["subjects"]]}
        for mock in wishes.get("mock_exams", [])
    ]
    again = {name for mock in mocks for name in mock["subjects"]}
    for mock in limits.get("mock_exams", []):
        mocks.append({**mock, "subjects": [name for name in mock["subjects"] if name not in again]})
    whole: Wishes = {
        **wishes,
        "subjects": plan["subjects"],
        "class_id": saved.class_id or "",
        "aims": plan.get("aims", {}) | renamed(wishes.get("aims", {})),
        "goals": goals,
        "exams": exams,
        "mock_exams": mocks,
        "subject_minutes": renamed(wishes.get("subject_minutes", {}))
        or limits.get("subject_minutes", {}),
        "start": wishes.get("start") or limits["start"],
        "remind_at": wishes["remind_at"] or plan["remind_at"],
        "paper_days": wishes.get("paper_days", limits.get("paper_days", [])),
        "learn_by": wishes.get("learn_by", limits.get("learn_by", "")),
        "no_rest_on": wishes.get("no_rest_on", limits.get("no_rest_on", [])),
    }
    if exams or not wishes["end"]:
        whole["exams"] = exams_of(limits, plan["subjects"]) | exams
    if not wishes["end"] or (wishes["exam"] and not limits["exam"]):
        whole["end"], whole["exam"] = limits["end"], limits["exam"]
    if wishes["minutes"] is None:
        days = [*wishes.get("no_rest_on", []), *wishes.get("paper_days", [])]
        week = with_study_on(week_of(limits), days)
        whole["minutes"], whole["week"] = max(week), week
        whole["rest_days"] = [day for day in range(7) if not week[day]]
    if not wishes["blocked"] and not wishes.get("no_days_off"):
        whole["blocked"] = limits["blocked"]
    return whole


def without_present_marks(turn: Turn, wishes: Wishes) -> Wishes:
    """For wishes that were sent in private, about a plan that the group can see."""
    goals = {name: goal.copy() for name, goal in wishes.get("goals", {}).items()}
    aims = {
        name: aim for name, aim in wishes.get("aims", {}).items() if not tells_present_mark(aim)
    }
    marks = [goal.pop("present") for goal in goals.values() if "present" in goal]
    if not marks and aims == wishes.get("aims", {}):
        return wishes
    said = [*wishes.get("not_applied", []), turn.texts("mark_stays_private")]
    return {**wishes, "goals": goals, "aims": aims, "not_applied": said}
