"""A tutor changes, pauses, resumes, re-times, exports or stops a class's plan, or a student's.

It asks for what is unclear. A change goes on a card, and the rest that reaches students is
confirmed first.
"""

import re
from typing import Literal

from langgraph.types import Command

from graph.actions.arguments import tagged
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.plans.managing import amend_export, carry_out, for_student, tutor_orders
from graph.plans.managing.pause_words import is_range, pause_end
from graph.plans.managing.tutor_orders import Order, OrderState
from graph.state import TYPED, Prompt
from graph.texts import shorten
from schedules.parsing.short_answers import read_time_of_day
from schedules.study_plans import class_plans
from schedules.study_plans.plan_store import SavedPlan

MAX_OFFERED = 12
ASKED_SECONDS = 600
_ALL = "all"
_BREAK = re.compile(r"\s*(?:[:：,，]|$)")

_Next = Command[Literal["await_order", "submit", "__end__"]]
_END: _Next = Command(goto="__end__")


async def tutor_order(state: OrderState, runtime: Run) -> _Next:
    turn, order = runtime.context, state["order"]
    if not turn.taught:
        turn.say(turn.texts("class_plan_not_yours"))
        return _END
    if order.get("student"):
        student_id, question = await for_student.find(turn, state, "tutor_order", order["student"])
        if not student_id:
            return _ask(question, "student", order) if question else _END
        order = {**order, "student": student_id}
    return await _choose(turn, order)


async def take_order(state: OrderState, runtime: Run) -> _Next:
    """Time has passed, so the sender's rights and the plans are read again."""
    turn, order, answer = runtime.context, state["order"], state["answer"]
    value, asked = answer["value"], state["missing"]
    if value == "cancel":
        turn.say(turn.texts("not_confirmed"))
        return _END
    if asked == "student":
        return await _choose(turn, {**order, "student": value})
    wanted = state["plan_ids"] if value in (_ALL, CONFIRM, TYPED) else [value]
    chosen = [saved for saved in await _candidates(turn, order) if saved.id in wanted]
    if not chosen:
        turn.say(turn.texts("order_too_late"))
    elif asked == "confirm":
        await carry_out.carry_out(turn, order, chosen)
    else:
        words = answer["text"] if value == TYPED else order["words"]
        return await _act(turn, {**order, "words": words}, chosen)
    return _END


async def _candidates(turn: Turn, order: Order) -> list[SavedPlan]:
    read = turn.services.database.read
    if "student" in order:
        return await read(tutor_orders.of_student, turn, order["student"])
    return await read(tutor_orders.of_classes, turn)


async def _choose(turn: Turn, order: Order) -> _Next:
    texts, found = turn.texts, await _candidates(turn, order)
    if not found:
        where = "" if turn.chat.private else "_here"
        turn.say(texts(f"order_no_plan{where}" if "student" in order else "order_no_class_plan"))
        return _END
    if which := order.get("which"):
        named, left = _named(turn, found, which, anywhere=True)
        found = (
            [saved for saved in found if tagged(which, saved.id)]
            or ([] if left else named)
            or found
        )
    found, words = _named(turn, found, order["words"], anywhere=order["do"] != "change")
    order = {**order, "words": words}
    if order["do"] == "pause" and is_range(words, turn.local_now.date()):
        order = {**order, "do": "change", "words": texts.plain("order_days_off", days=words)}
    if order["do"] in ("pause", "resume", "retime"):
        found = [saved for saved in found if _can(turn, order, saved)]
    if not found:
        turn.say(texts("order_not_paused" if order["do"] == "resume" else "plan_not_approved"))
        return _END
    if len(found) == 1:
        return await _act(turn, order, found)
    options = [(saved.id, _label(turn, saved)) for saved in found[:MAX_OFFERED]]
    if order["do"] != "change":
        options.append((_ALL, texts.plain("order_all")))
    question = texts("order_which", deed=texts.plain(f"deed_{order['do']}"))
    prompt = new_prompt(turn, question, [*options, texts.option("cancel")], lasts=ASKED_SECONDS)
    return _ask(prompt, "plan", order, found)


def _can(turn: Turn, order: Order, saved: SavedPlan) -> bool:
    if order["do"] != "resume":
        return saved.status != "waiting"
    today = str(turn.local_now.date())
    return saved.status == "paused" or bool(class_plans.paused_until(saved.plan, today))


def _named(
    turn: Turn, plans: list[SavedPlan], words: str, *, anywhere: bool
) -> tuple[list[SavedPlan], str]:
    """The plans whose class and subject the words name, and the words that are left.

    In a change, a name counts only at the start: "add physics" is not about the physics plan.
    """
    titles = {group.id: [group.title] for group in turn.taught}
    for names in (
        {saved.id: titles.get(saved.class_id or "", []) for saved in plans},
        {saved.id: saved.plan["subjects"] for saved in plans},
    ):
        among = {name for saved in plans for name in names[saved.id] if name}
        for name in sorted(among, key=len, reverse=True):
            alike = [s for s in plans if name.casefold() in map(str.casefold, names[s.id])]
            pattern = rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])(?:的?计划|\s+plan\b)?"
            rest, count = re.subn(
                r"^\s*" * (not anywhere) + pattern, " ", words, count=1, flags=re.I
            )
            if count:
                # In a plan of several subjects, "physics less" needs its subject.
                needed = any(len(names[s.id]) > 1 for s in alike) and not anywhere
                plans, words = alike, words if needed and not _BREAK.match(rest) else rest
                break
    return plans, words.strip(" :：,，的")


def _label(turn: Turn, saved: SavedPlan) -> str:
    title = next(group.title or group.id for group in turn.taught if group.id == saved.class_id)
    subjects, end = (
        shorten(turn.texts.series(saved.plan["subjects"]), 20),
        saved.plan["limits"]["end"],
    )
    return " · ".join([shorten(title, 20)] * (len(turn.taught) > 1) + [subjects, end])


async def _act(turn: Turn, order: Order, chosen: list[SavedPlan]) -> _Next:
    texts, words = turn.texts, order["words"]
    match order["do"]:
        case "export":
            await amend_export.export(turn, chosen, words)
            return _END
        case "change" if not words:
            prompt = new_prompt(turn, texts("amend_how"), [texts.option("cancel")], "text", 3600)
            return _ask(prompt, "words", order, chosen)
        case "change":
            return await _change(turn, chosen[0], words)
        case "pause":
            if (until := pause_end(words, turn.local_now.date())) is None:
                turn.say(texts("pause_when", text=shorten(words, 40)))
                return _END
            order = {**order, "words": until}
        case "retime":
            if (clock := read_time_of_day(words)) is None:
                turn.say(texts("no_such_time", text=shorten(words, 40)))
                return _END
            order = {**order, "words": clock}
    question = texts("confirm_these", changes=await carry_out.described(turn, order, chosen))
    options = [(CONFIRM, texts.plain("confirm_action")), texts.option("cancel")]
    return _ask(new_prompt(turn, question, options, lasts=ASKED_SECONDS), "confirm", order, chosen)


async def _change(turn: Turn, saved: SavedPlan, words: str) -> _Next:
    if (version := await amend_export.changed(turn, saved, words)) is None:
        return _END
    if not saved.is_class_plan:
        version["for_student"] = saved.person_id
    return Command(goto="submit", update=version)


def _ask(prompt: Prompt, asked: str, order: Order, plans: list[SavedPlan] | None = None) -> _Next:
    ids = [saved.id for saved in plans or []]
    update = OrderState(prompt=prompt, missing=asked, order=order, plan_ids=ids)
    return Command(goto="await_order", update=update)


FLOW = Flow(
    nodes={"tutor_order": tutor_order, "take_order": take_order},
    pauses={"await_order": "take_order"},
    state=OrderState,
)
