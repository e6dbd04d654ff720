"""A plan that a tutor asks for on one student's behalf.

It is drafted like a class's plan, but from their exam marks. From its card on, it is the student's.
"""

import re
from typing import Literal

from langgraph.types import Command

from adapters.messages import Chat, MessageReceived
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.plans.drafting.differences import differences
from graph.plans.drafting.request import MAX_PLANS
from graph.plans.managing import tutor_orders
from graph.plans.state import PlanState
from graph.roster import pupils, which
from graph.roster.pupils import Pupil
from graph.roster.student_names import MAX_OFFERED
from graph.state import Prompt
from graph.texts import Texts, moment, shorten
from knowledge.threads import PLANNING
from memory.people import roster
from schedules.parsing.plan_limits import EXAM
from schedules.parsing.private_remarks import is_academic
from schedules.parsing.typed_text import fold, rx
from schedules.study_plans import plan_store
from schedules.study_plans.class_plans import day_after
from schedules.study_plans.daily_limit import beside_other_plans
from schedules.study_plans.manual_edits import laid_out
from schedules.study_plans.plan_store import Plan, SavedPlan

ASKED_SECONDS = 600
# How many of a request's characters are searched for a name.
MAX_SEARCHED = 300
_MYSELF = "myself"
_FOR = re.compile(r"\bfor\s|[给为替帮]", re.I)
_FOR_SOMEONE = re.compile(
    r"^(?:for\s+(?!(?:me|myself|my|the|an?|next|\d+)\b)|[给为替帮](?![我忙助了个一份出期]|自己))@?",
    re.I,
)
_FIRST_WORD = re.compile(r"\S+?(?=\s|[做制定排写安列]|$)")

_Next = Command[Literal["plan", "await_student", "__end__"]]


async def plan_for(state: PlanState, runtime: Run) -> _Next:
    """Starts from a model's "wishes" and "student_name", or from the "text" of a tutor's /plan."""
    turn, rest, unsure = runtime.context, state["text"], False
    if not (name := state.get("student_name", "")):
        known = await turn.services.database.read(tutor_orders.pupils, turn)
        name, rest = _known_name(state["text"], known)
        if unsure := not name:
            name, rest = _likely_name(state["text"])
    if not name and _by_command(turn):
        return Command(goto="plan", update=PlanState(for_student=""))
    if not name:
        # A tutor's sentence may say whose plan it is in words that no rule reads.
        options = [(_MYSELF, turn.texts.plain("student_myself")), turn.texts.option("cancel")]
        whose = new_prompt(turn, turn.texts("whose_plan"), options, lasts=ASKED_SECONDS)
        return Command(goto="await_student", update=PlanState(prompt=whose))
    student_id, question = await find(turn, state, "plan_for", name, or_myself=unsure)
    if student_id:
        return await _draft(turn, student_id, rest)
    if question is None:
        return Command(goto="__end__")
    return Command(goto="await_student", update=PlanState(prompt=question, problem=rest))


async def take_student(state: PlanState, runtime: Run) -> _Next:
    turn, value = runtime.context, state["answer"]["value"]
    if value == "cancel":
        turn.say(turn.texts("plan_cancelled"))
        return Command(goto="__end__")
    if value == _MYSELF:
        return Command(goto="plan", update=PlanState(for_student=""))
    return await _draft(turn, value, state["problem"])


async def find(
    turn: Turn, state: PlanState, node: str, name: str, *, or_myself: bool = False
) -> tuple[str, Prompt | None]:
    """The key of the student with this name, or else a question. With neither, it has said why.

    A question that lists students is put in private, where `node` starts again.
    """
    texts, services = turn.texts, turn.services
    groups = which.taught(turn, state)
    known = await services.database.read(pupils.of_classes, groups, services.tutors)
    maybe, sure = pupils.meant(known, name)
    if sure:
        return maybe[0].student.key, None
    if maybe and which.moved_to_private(turn, state, node):
        return "", None
    options = [(each.student.key, shorten(each.label, 60)) for each in maybe[:MAX_OFFERED]]
    text = texts("student_which" if options else "student_unknown", name=shorten(name, 40))
    options += [(_MYSELF, texts.plain("student_myself"))] * or_myself
    if not options:
        turn.say(text)
        return "", None
    return "", new_prompt(turn, text, [*options, texts.option("cancel")], lasts=ASKED_SECONDS)


def _by_command(turn: Turn) -> bool:
    return not isinstance(turn.event, MessageReceived) or turn.event.text.startswith(("/", "／"))


def _known_name(text: str, known: list[Pupil]) -> tuple[str, str]:
    """A student's name that opens the text or follows "for", and the text without it."""
    for at in (0, *(found.start() for found in _FOR.finditer(text[:MAX_SEARCHED]))):
        name, after = tutor_orders.leading_name(text[at:], known)
        if name:
            return name, ", ".join(filter(None, [text[:at].strip(" ,，"), after]))
    return "", text


def _likely_name(text: str) -> tuple[str, str]:
    """What stands where a name would, and the rest. No name if it is a subject, or the sender."""
    words, count = _FOR_SOMEONE.subn("", text)
    head = re.split(r"[:：,，;；\n]", words, maxsplit=1)[0].strip()
    if not (count and (first := _FIRST_WORD.match(head))):
        return "", text
    name = head if words[len(head) :].lstrip()[:1] in (":", "：") else first[0]
    if re.fullmatch("[A-Z]{3,}", name) or is_academic(fold(name)) or rx(EXAM).search(fold(name)):
        return "", text
    return name, words[len(name) :].lstrip(" :：,，")


async def _draft(turn: Turn, student_id: str, text: str) -> _Next:
    read = turn.services.database.read
    known = await read(tutor_orders.pupils, turn)
    pupil = next((each for each in known if each.student.key == student_id), None)
    if pupil is None:
        turn.say(turn.texts("order_too_late"))
    elif not pupil.student.person_id:
        turn.say(turn.texts("student_no_account", name=pupil.label))
    elif len(await read(plan_store.live, student_id)) >= MAX_PLANS:
        turn.say(turn.texts("student_has_too_many", name=pupil.label, limit=MAX_PLANS))
    else:
        update = PlanState(text=text, for_class=True, for_student=student_id)
        update["class_ids"] = pupil.class_ids
        return Command(goto="plan", update=update)
    return Command(goto="__end__")


def chat_for(turn: Turn, student_id: str) -> Chat:
    """What a tutor asks for in private stays out of the group."""
    return Chat.private_with(student_id) if turn.chat.private else turn.chat


async def handed_over(turn: Turn, state: PlanState) -> bool:
    """Whether this is a tutor's draft for a student. If so, it goes on as that student's flow."""
    student_id, read = state.get("for_student"), turn.services.database.read
    if not student_id or student_id == turn.student.id:
        return False
    student, plan = await read(roster.profile, student_id), state["plan"]
    start = PlanState(flow="submit", plan_id=state["plan_id"], changes=state["changes"])
    if state.get("for_class"):
        limits = await read(beside_other_plans, student_id, plan["limits"], state["plan_id"])
        plan = await PLANNING.run(laid_out, Plan({**plan, "limits": limits, "set_by_tutor": True}))
        if not plan["days"]:
            turn.say(turn.texts("student_has_no_room", name=student.name))
            return True
        start["wishes"] = state["wishes"]
    start |= PlanState(plan=plan, for_student=student_id, consented=True)
    start["remarks"] = state.get("remarks", [])
    turn.staged.handed_over.append((student, chat_for(turn, student_id), start))
    return True


async def tell_of_approval(turn: Turn, state: PlanState, saved: SavedPlan, first: float) -> None:
    """The student has not seen the card. If their private chat is closed, the news waits."""
    texts = Texts(turn.services.language_for(turn.student, turn.chat))
    new = saved.status == "waiting"
    news = texts(
        "student_plan_news" if new else "student_plan_changed",
        tutor=state["answer"]["by_name"],
        subjects=texts.series(state["plan"]["subjects"]),
        first=moment(first, turn.zone),
    )
    lines = (
        []
        if new
        else differences(texts, saved.plan, state["plan"], day_after(str(turn.local_now.date())))
    )
    turn.send(turn.to_student("\n- ".join([news, *lines])))
    if turn.event.chat.key != turn.chat.key:
        turn.send(turn.replies.to_sender(turn.texts("receipt_approved", name=turn.student.name)))


FLOW = Flow(
    nodes={"plan_for": plan_for, "take_student": take_student},
    pauses={"await_student": "take_student"},
    state=PlanState,
)
