"""Asking for a plan, changing one and deciding on one, as actions."""

import re
from datetime import date
from typing import Literal

from pydantic import Field

from graph.actions.arguments import Arguments, Refusal, tagged
from graph.actions.declaration import Action, Step
from graph.care.comfort import ComfortState
from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.flow import Flow
from graph.interrupts import waiting
from graph.interrupts.actions import answering
from graph.interrupts.console_replies import FEEDBACK
from graph.plans.approving import batch, card_names, waiting_list
from graph.plans.approving.batch import MAX_AT_ONCE
from graph.plans.approving.triage import WaitingPlan
from graph.plans.arguments import PlanArguments, wishes_from
from graph.plans.managing import tutor_orders
from graph.plans.managing.tutor_orders import Order
from graph.plans.state import PlanState
from graph.plans.subcommands import FOR_CLASS, OF_CLASS, after_subcommand, node_for
from graph.roster.student_names import MAX_NAME
from schedules.parsing.plan_request import read_plan_request
from schedules.study_plans import lighter_week, plan_store
from schedules.study_plans.plan_store import SavedPlan
from schedules.study_plans.types import MAX_DAYS

MAX_WORDS = 2000
MAX_CHANGED = 50
_DAYS = re.compile(r"\d+\s*(?:days?|天)|(?:until\s|到)?\s*\d{4}-\d\d-\d\d", re.I)


class _TutorsPlan(PlanArguments):
    for_class: bool = Field(False, description="For every student")
    student: str = Field("", description="Or the name of the one it is for", max_length=MAX_NAME)


class _Change(Arguments):
    do: Literal["change", "pause", "resume", "lighten", "stop", "export"]
    id: str = ""
    words: str = Field("", description="All the changes", max_length=MAX_WORDS)
    until: date | None = Field(None, description="First day back")


class _TutorsChange(_Change):
    for_class: bool = Field(False, description="The class's plan")
    student: str = Field("", description="Or this student's, by name", max_length=MAX_NAME)
    id: str = Field("", description="Its tag or subject. Omit if unsure: they are asked")


class _Decision(Arguments):
    ids: list[str] = Field(
        min_length=1,
        max_length=MAX_AT_ONCE,
        description="#ids, or students' names (listed or not), or all, or routine",
    )
    but: list[str] = Field([], max_length=MAX_AT_ONCE, description="Except these")
    do: Literal["approve", "reject", "change"]
    words: str = Field("", description="change: all that they want", max_length=MAX_WORDS)


async def _request_plan(turn: Turn, given: PlanArguments) -> list[Step]:
    for_class = isinstance(given, _TutorsPlan) and given.for_class
    start = PlanState(flow="plan", text="", wishes=wishes_from(turn, given), for_class=for_class)
    name = given.student.strip() if isinstance(given, _TutorsPlan) else ""
    if name:
        start |= PlanState(flow="plan_for", student_name=name)
    shown = await turn.services.database.read(waiting.shown_here, turn)
    asked = [each for each in waiting.questions(shown) if each.prompt.get("action")]
    drops = [Step(PlanState(flow="drop_prompt", prompt_id=q.id), targets=[q.id]) for q in asked]
    # A new plan has no id yet, so its subjects identify it.
    targets = [f"{name}{subject}".casefold() for subject in start["wishes"]["subjects"]]
    return [*drops, Step(start, targets=targets)]


async def _change_plan(turn: Turn, given: _Change) -> list[Step]:
    texts, live = turn.texts, await turn.services.database.read(plan_store.live, turn.student.id)
    here = [saved for saved in live if may_show(turn.chat, saved.chat_key)]
    named = [saved for saved in here if not given.id or tagged(given.id, saved.id)]
    if isinstance(given, _TutorsChange) and (
        given.for_class
        or given.student.strip()
        or (not named and len(await turn.services.database.read(tutor_orders.of_classes, turn)))
    ):
        return [_for_others(turn, given)]
    if not named:
        raise Refusal(texts("plan_no_match" if here else "today_no_plan"))
    if given.do in ("change", "stop") and len(named) > 1:
        raise Refusal(texts("plan_several", subjects=_subjects(turn, named)))
    match given.do:
        case "export":
            return [Step(PlanState(flow="show_plan", text=_subjects(turn, named)))]
        case "stop":
            return [Step(PlanState(flow="stop_plan", plan_id=named[0].id), targets=[named[0].id])]
        case "change":
            words = given.words or turn.incoming.own_words
            change = texts("will_change_plan", subjects=_subjects(turn, named), words=words)
            return [
                Step(
                    PlanState(flow="amend", plan_id=named[0].id, text=words),
                    change,
                    targets=[named[0].id],
                )
            ]
    return [await _slow_down(turn, given, [each for each in named if each.status != "waiting"])]


def _for_others(turn: Turn, given: _TutorsChange) -> Step:
    """Its flow asks for what is unclear, and for confirmation."""
    if given.do == "lighten":
        raise Refusal(turn.texts("order_cannot_lighten"))
    said = given.words or turn.incoming.own_words
    words = {"change": said, "export": said, "pause": str(given.until or "")}.get(given.do, "")
    order = Order(do=given.do, words=words, which=given.id)
    if name := given.student.strip():
        order["student"] = name
    return Step(tutor_orders.start(order), targets=[f"order/{name}/{given.id}"])


async def _slow_down(turn: Turn, given: _Change, approved: list[SavedPlan]) -> Step:
    texts, today = turn.texts, turn.local_now.date()
    if not approved:
        raise Refusal(texts("plan_not_approved"))
    ids = [saved.id for saved in approved]
    change = texts(f"will_{given.do}_plan", subjects=_subjects(turn, approved))
    if given.do == "lighten":
        read = turn.services.database.read
        if not (
            ids := [each for each in ids if await read(lighter_week.preview, each, str(today))]
        ):
            raise Refusal(texts("cannot_lighten"))
        return Step(ComfortState(flow="take_lighter", care={"plans": ids}), change, targets=ids)
    until = given.until if given.do == "pause" else None
    if until and not 0 < (until - today).days <= MAX_DAYS:
        raise Refusal(texts("pause_when", text=until))
    return Step(PlanState(flow=given.do, text=str(until or ""), plan_ids=ids), change, targets=ids)


async def _decide(turn: Turn, given: _Decision) -> list[Step]:
    plans, texts = await card_names.waiting_for(turn), turn.texts

    def meant(names: list[str]) -> dict[str, WaitingPlan]:
        partly = given.do != "change"
        found = (card_names.meant(turn, name, plans, partly=partly) for name in names)
        return {each.card.id: each for several in found for each in several}

    spared = meant(given.but)
    chosen = [each for key, each in meant(given.ids).items() if key not in spared][:MAX_AT_ONCE]
    if not chosen:
        raise Refusal(texts("order_none"))
    if given.do != "change":
        start = batch.start(waiting_list.picks(chosen, given.do))
        change, ids = waiting_list.about_to(turn, chosen, given.do), [c.card.id for c in chosen]
        return [Step(start, change, reaches_others=True, targets=ids)]
    if len(chosen) > MAX_CHANGED:
        raise Refusal(texts("order_too_many", limit=MAX_CHANGED))
    words, steps = given.words or turn.incoming.own_words, []
    for card in (each.card for each in chosen):
        name = waiting_list.whose(texts, card)
        change = texts("will_change_card", name=name, tag=card.id[:4], words=words)
        steps.append(Step(answering(turn, card.id, FEEDBACK, words), change, targets=[card.id]))
    return steps


def _subjects(turn: Turn, named: list[SavedPlan]) -> str:
    return turn.texts.series(name for saved in named for name in saved.plan["subjects"])


def _reads_plan(turn: Turn, text: str) -> bool:
    """Whether /plan's text can skip the conversation model. A change calls its own if needed."""
    node = node_for(text)
    if node in ("amend", "show_plan"):
        return True
    if node in ("pause", "resume", "end_plan"):
        return _reads_pause(turn, after_subcommand(text))
    if turn.taught and re.match(r"for\s|[给为替帮](?!全班)", text, re.I):
        # Only a colon shows for certain where a name ends.
        _, colon, text = text.replace("：", ":").partition(":")
        if not colon:
            return False
    request = read_plan_request(FOR_CLASS.sub(" ", text), turn.local_now.date())
    # Which subject an exam or a length belongs to is better left to the model.
    return not (request.unread or request.exams or request.week)


def _reads_pause(_turn: Turn, text: str) -> bool:
    words = OF_CLASS.sub("", text).strip()
    return not words or _DAYS.fullmatch(words) is not None


FLOW = Flow(
    actions=(
        Action(
            name="request_plan",
            node="plan",
            description="Draft a daily study plan, or correct a waiting one. "
            "Omit what was not said: the app asks.",
            arguments=PlanArguments,
            tutor_arguments=_TutorsPlan,
            prepare=_request_plan,
            commands=("plan", "计划"),
            takes_text=True,
            reads=_reads_plan,
            counts=True,
            intent="planning",
        ),
        Action(
            name="change_plan",
            node="amend",
            description="Act on a running plan; pause stops its pushes. Their time is a setting.",
            arguments=_Change,
            tutor_arguments=_TutorsChange,
            prepare=_change_plan,
            confirm="after_reading",
            counts=True,
            intent="planning",
        ),
        Action(name="show_plan", node="show_plan", intent="planning"),
        Action(name="end_plan", node="end_plan", intent="planning"),
        Action(name="plan_class", node="plan_class", intent="planning"),
        Action(
            name="pause",
            node="pause",
            commands=("pause", "暂停"),
            takes_text=True,
            keywords=True,
            reads=_reads_pause,
            intent="planning",
        ),
        Action(
            name="resume",
            node="resume",
            commands=("resume", "恢复", "继续计划"),
            reads=lambda _turn, text: OF_CLASS.fullmatch(text) is not None,
            intent="planning",
        ),
        Action(
            name="decide_plan",
            node="take_decision",
            description="Approve, reject or change students' waiting plan cards.",
            arguments=_Decision,
            prepare=_decide,
            role="tutors",
            confirm="after_reading",
            intent="planning",
        ),
        Action(
            name="resend_waiting_cards",
            node="pending",
            description="a name or #id to open that card; none to list all",
            commands=("pending", "待审批", "待审"),
            takes_text=True,
            role="tutors",
            private=True,
            keeps_nothing=True,
            intent="planning",
        ),
    ),
)
