"""Turns what a tutor asked for into drafts, asks for what is lacking, and has them confirmed."""

from collections.abc import Sequence
from datetime import time, timedelta
from typing import Literal, cast

from langgraph.types import Command

from graph.actions.arguments import Refusal
from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.daily.work_due import deadline
from graph.flow import Flow
from graph.homework.setting import attached, drafts, drawing, preview
from graph.homework.setting.drafts import Contents, Draft, Order, SettingState
from graph.interrupts import waiting
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.interrupts.resume import supersede
from graph.practice.question_text import literal
from graph.roster import which
from graph.state import EXPIRED, TYPED, Prompt
from graph.texts import shorten
from memory.people.roster import Class
from schedules.assignments import assignment_store
from schedules.assignments.types import Question
from schedules.parsing.deadline import read_time
from schedules.timers.push_policy import HOUR
from schedules.timers.recurrence import on_wall_clock

NODE = "propose_work"
MORNING, EVENING = time(8), time(21)
_OTHER_DEADLINE, _AS_SHEETS, _AS_KEYS = "assign_other_due", "assign_as_sheets", "assign_as_keys"

Exit = Command[Literal["await_work_deadline", "await_work_confirmation", "__end__"]]
_END: Exit = Command(goto="__end__")


async def propose(state: SettingState, runtime: Run) -> Exit:
    turn = runtime.context
    # The model's several calls of one message get one confirmation.
    others = [cast(SettingState, each) for each in turn.later if each.get("flow") == NODE]
    turn.later = [each for each in turn.later if each.get("flow") != NODE]
    orders = [order for each in (state, *others) for order in each["work_orders"]]
    state = {**state, "work_orders": orders}
    turn.incoming.keeps_uploads |= any(order.get("files") for order in orders)
    secret = any(drafts.has_key(o) or o.get("questions") or o.get("students") for o in orders)
    if secret and which.moved_to_private(turn, state, NODE, "assign_in_private"):
        return _END
    try:
        audiences = []
        for order in orders:
            drafts.check(turn.texts, order, turn.now)
            audiences.append(await _audience(turn, state, order))
            if not audiences[-1]:
                return _END
        made = [
            d for each in zip(orders, audiences, strict=True) for d in await _drafts(turn, *each)
        ]
    except Refusal as refusal:
        turn.say(refusal.args[0])
        attached.discard(turn, orders)
        return _END
    await _drop_earlier(turn, made)
    return await _ask(turn, made, next((o["due"] for o in orders if len(o["due"]) > 1), []))


async def _audience(turn: Turn, state: SettingState, order: Order) -> list[tuple[Class, list[str]]]:
    """Each class, with its chosen students if any. Empty if the tutor is being asked."""
    names, words = order.get("students"), order.get("classes", "")
    if words or not names:
        groups = which.classes(turn, state, NODE, words, several=True)
    else:
        groups = which.taught(turn, state)
    if not (names and groups):
        return [(group, []) for group in groups]
    chosen: dict[str, list[str]] = {}
    for pupil in await which.students(turn, state, NODE, names, groups):
        if not pupil.student.person_id:
            raise Refusal(turn.texts("assign_no_account", name=pupil.label))
        chosen.setdefault(pupil.class_ids[0], []).append(pupil.student.person_id)
    return [(group, chosen[group.id]) for group in groups if group.id in chosen]


async def _drafts(turn: Turn, order: Order, audience: list[tuple[Class, list[str]]]) -> list[Draft]:
    groups, topic = [group for group, _ in audience], order.get("topic", "")
    contents = cast(Contents, {k: v for k, v in order.items() if k in Contents.__annotations__})
    drawn = [drawing.Drawn([], [])] * len(groups)
    if count := order.get("count"):
        drawn = await drawing.draw(turn, groups, topic, count)
        if not all(each.items for each in drawn):
            key = "quiz_none_on" if topic else "quiz_none"
            raise Refusal(turn.texts(key, topic=shorten(topic, 60)))
    made: list[Draft] = []
    for (group, person_ids), own in zip(audience, drawn, strict=True):
        questions = [*order.get("questions", ()), *(Question(item=i, points=1) for i in own.items)]
        draft = Draft(
            id=new_id(),
            class_id=group.id,
            title=order["title"],
            due_at=order["due"][0] if len(order["due"]) == 1 else 0,
            person_ids=person_ids,
            everyone=order.get("everyone", False),
            notes=list(map(str, own.notes)),
        )
        contents["questions"] = _scaled(questions, order.get("total"))
        made.append({**draft, **contents})
    return made


def _scaled(questions: list[Question], total: float | None) -> list[Question]:
    """Their marks, in proportion, add up to the total. The last takes what rounding leaves."""
    if not (total and questions):
        return questions
    share = total / sum(each["points"] for each in questions)
    points = [round(each["points"] * share, 2) for each in questions[:-1]]
    points.append(round(total - sum(points), 2))
    return [Question(item=q["item"], points=p) for q, p in zip(questions, points, strict=True)]


async def _drop_earlier(turn: Turn, made: list[Draft]) -> None:
    """Asking for the same work again corrects the earlier request."""
    titles = {turn.texts("assign_title", title=literal(each["title"])) for each in made}
    for stored in waiting.questions(await turn.services.database.read(waiting.shown_here, turn)):
        lines = stored.prompt["text"].split("\n")
        if stored.prompt["accepts"] == "when" and titles.intersection(lines):
            turn.write(supersede, turn, stored.id)


async def _ask(turn: Turn, made: list[Draft], offered: Sequence[float] = ()) -> Exit:
    texts = turn.texts
    if undated := dict.fromkeys(each["title"] for each in made if not each["due_at"]):
        lines = [texts("assign_title", title=literal(title)) for title in undated]
        times = offered or _likely_deadlines(turn)
        options = [(f"{at:.0f}", deadline(texts, at, turn.zone)) for at in times]
        text = "\n".join([*lines, texts("assign_when")])
        prompt = _prompt(turn, text, [*options, texts.option("cancel")])
        update = SettingState(prompt=prompt, work_drafts=made)
        return Command(goto="await_work_deadline", update=update)
    groups = {group.id: group for group in turn.student.classes}
    if any(each["class_id"] not in groups for each in made):
        turn.say(texts("assign_tutors_only"))
        return _END
    options = [(CONFIRM, texts.plain("confirm_action")), texts.option("cancel")]
    options.append(texts.option(_OTHER_DEADLINE))
    roles = {file["role"] for each in made for file in each.get("files", ())}
    options += [texts.option(_AS_KEYS)] * ("sheet" in roles)
    options += [texts.option(_AS_SHEETS)] * ("key" in roles)
    text = await preview.of_drafts(turn, made, groups) + await _if_set_already(turn, made)
    update = SettingState(prompt=_prompt(turn, text, options), work_drafts=made)
    return Command(goto="await_work_confirmation", update=update)


async def _if_set_already(turn: Turn, made: list[Draft]) -> str:
    wanted = {(each["class_id"], each["title"], each["due_at"]) for each in made}
    found = await turn.services.database.read(assignment_store.open_in, [w[0] for w in wanted])
    twice = any(w.for_everyone and (w.class_id, w.title, w.due_at) in wanted for w in found)
    return f"\n{turn.texts('assign_twice')}" * twice


def _prompt(turn: Turn, text: str, options: list[tuple[str, str]]) -> Prompt:
    prompt = new_prompt(turn, text, options, "when", HOUR)
    prompt["resumes_on_expiry"] = True
    return prompt


def tomorrow_night(turn: Turn) -> float:
    tomorrow = turn.local_now.date() + timedelta(1)
    return on_wall_clock(tomorrow, EVENING, turn.local_now.tzinfo).timestamp()


def _likely_deadlines(turn: Turn) -> list[float]:
    """Tonight, tomorrow morning and night, and Monday morning."""
    today, zone = turn.local_now.date(), turn.local_now.tzinfo
    moments = [(0, EVENING), (1, MORNING), (1, EVENING), (7 - today.weekday(), MORNING)]
    times = {on_wall_clock(today + timedelta(days), at, zone).timestamp() for days, at in moments}
    return sorted(at for at in times if at - turn.now >= HOUR)


async def take_answer(state: SettingState, runtime: Run) -> Exit:
    turn, made = runtime.context, state["work_drafts"]
    value, typed = state["answer"]["value"], state["answer"]["text"]
    if value == CONFIRM:
        turn.later.insert(0, SettingState(flow="set_work", work_drafts=made))
        return _END
    if value in ("cancel", EXPIRED):
        attached.discard(turn, made)
        turn.say(turn.texts("not_confirmed" if value == "cancel" else "assign_expired"))
        return _END
    if value in (_AS_KEYS, _AS_SHEETS):
        role: Literal["key", "sheet"] = "key" if value == _AS_KEYS else "sheet"
        for each in made:
            each["files"] = [{**file, "role": role} for file in each.get("files", ())]
        return await _ask(turn, made)
    times = [] if value in (TYPED, _OTHER_DEADLINE) else [float(value)]
    times += [at.timestamp() for at in read_time(typed, turn.local_now)] * (value == TYPED)
    try:
        for at in times:
            drafts.check_deadline(turn.texts, at, turn.now)
        if value == TYPED and not times:
            raise Refusal(turn.texts("assign_due_unread", words=shorten(typed, 40)))
    except Refusal as refusal:
        turn.replies.preface.append(refusal.args[0])
        times = []
    for each in [each for each in made if not each["due_at"]] or made:
        each["due_at"] = times[0] if len(times) == 1 else 0
    return await _ask(turn, made, times)


FLOW = Flow(
    nodes={NODE: propose, "take_work_answer": take_answer},
    pauses=dict.fromkeys(("await_work_deadline", "await_work_confirmation"), "take_work_answer"),
    state=SettingState,
)
