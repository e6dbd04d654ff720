"""A second request for the subjects of a waiting plan corrects that plan."""

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.documents import plan_summary
from graph.plans.state import Wishes
from memory.messaging import interrupts
from schedules.study_plans import plan_store, versions
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.types import week_of


async def corrected_plan(turn: Turn, subjects: list[str], *, for_class: bool) -> SavedPlan | None:
    """The sender's latest waiting plan for just these subjects, if it may be shown here."""
    read, wanted = turn.services.database.read, {name.casefold() for name in subjects}
    for saved in reversed(await read(plan_store.live, turn.student.id)):
        here = may_show(turn.chat, saved.chat_key)
        same = wanted == {name.casefold() for name in saved.plan["subjects"]}
        waits = here and same and saved.status == "waiting"
        if waits and await read(is_for_class, saved.id) == for_class:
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
    aims = {own[name.casefold()]: aim for name, aim in wishes.get("aims", {}).items()}
    shares = {own[name.casefold()]: n for name, n in wishes.get("subject_minutes", {}).items()}
    whole: Wishes = {
        **wishes,
        "subjects": plan["subjects"],
        "class_id": saved.class_id or "",
        "aims": plan.get("aims", {}) | aims,
        "subject_minutes": shares or limits.get("subject_minutes", {}),
        "start": wishes.get("start") or limits["start"],
        "remind_at": wishes["remind_at"] or plan["remind_at"],
    }
    if not wishes["end"]:
        whole["end"], whole["exam"] = limits["end"], limits["exam"]
    if wishes["minutes"] is None:
        whole["minutes"], whole["rest_days"] = limits["minutes"], limits["rest_days"]
        whole["week"] = week_of(limits)
    if not wishes["blocked"] and not wishes.get("no_days_off"):
        whole["blocked"] = limits["blocked"]
    return whole
