"""The one call that understands a message and answers it. Its tool calls are actions."""

from dataclasses import replace
from typing import Literal

from langgraph.types import Command

from adapters.messages import MessageReceived
from graph import checks
from graph.actions.declaration import Action, Step
from graph.care import model_check as asking
from graph.conversation import briefing, confirmation, history, reply
from graph.conversation.briefing import Briefing
from graph.conversation.reply import Checked
from graph.conversation.tool_calls import Calls
from graph.intent import local
from graph.intent import router as routing
from graph.models import CONTENT_REFUSED, Models, metering
from graph.retrieval.lookup_tools import Toolbox
from graph.state import State
from graph.turn import FOOTERS, Run, Turn
from graph.tutoring import answer as answering
from graph.tutoring import message_kind as understanding

# These look only at the class's own materials, or at nothing that anyone else wrote.
_TRUSTED = frozenset(["materials", "calculator", "plot"])
# The intent of a tutor's turn that names a student. Such a turn is never remembered, and its reply
# is erased with that student's data.
REPORT = "report"

Exit = Command[Literal["converse", "crisis", "coach_reply", "await_feedback", "__end__"]]


async def converse(state: State, runtime: Run) -> Exit:
    turn, text = runtime.context, state["text"]
    models = turn.services.models
    brief = await briefing.gather(turn, text)
    toolbox = Toolbox(turn, list(brief.passages))
    calls = Calls(turn, compound=len(understanding.split(text)) > 1)
    took_tools = models.takes_tools("main")
    draft = await _ask(turn, state, brief, toolbox, calls)
    if asking.raised(draft):
        turn.files = []
        return Command(goto="crisis", update=State(text=text or brief.question, intent="emotional"))
    if took_tools and not models.takes_tools("main") and local.understands(turn):
        # It has only now been found to take no tools, so it cannot have acted.
        return await _by_rules(turn)
    steps = calls.settled(answered=bool(draft))
    body = reply.tidied(draft or calls.earlier_text, len(toolbox.sources))
    if not (body or steps or calls.not_done):
        turn.model_fault = "model_refused" if turn.refused else "model_down"
        turn.services = replace(turn.services, models=Models({}))
        return await _by_rules(turn)
    if _is_overheard(turn) and not steps:
        return Command(goto="__end__", update=State(intent="other"))
    moves = [step.state for action, step in steps if action.node == "coach_reply"]
    steps = [(action, step) for action, step in steps if action.node != "coach_reply"]
    if any(move["coaching"]["solution"] for move in moves):
        brief.exercise.guarded = None
    checked, objections = await reply.check(turn, brief, toolbox, body), state.get("objections", [])
    if checked.fault and len(objections) < answering.MAX_RETRIES:
        turn.files = []
        await turn.show(turn.texts("rechecking"), at_once=True)
        return Command(goto="converse", update=State(objections=[*objections, checked.fault]))
    brief = replace(brief, passages=toolbox.sources)
    _queue(turn, text, brief, calls, steps)
    notes = calls.not_done
    if draft is None and not notes:
        # Its calls were made, but whatever else was asked has no answer.
        notes = [turn.texts("rest_unanswered")]
    return await _send(turn, brief, body, checked, steps=steps, moves=moves, notes=notes)


async def _ask(
    turn: Turn, state: State, brief: Briefing, toolbox: Toolbox, calls: Calls
) -> str | None:
    async def preview(so_far: str) -> None:
        if not asking.raised(so_far) and not history.MARK.search(so_far):
            await turn.show(checks.without_labels(FOOTERS.sub("", so_far)))

    models = turn.services.models
    takes_tools = models.takes_tools("main")
    streams = turn.streams and brief.exercise.may_stream and not _is_overheard(turn)
    with metering() as made:
        draft = await models.text(
            "main",
            briefing.messages(turn, state, brief, tools=takes_tools),
            preview if streams else None,
            tools=calls.tools(toolbox.offered(brief.specialist)) if takes_tools else (),
            is_last=calls.is_last,
        )
    turn.refused |= any(call.outcome == CONTENT_REFUSED for call in made)
    return draft


def _is_overheard(turn: Turn) -> bool:
    """Group talk comes here only because it might answer an open prompt."""
    return isinstance(turn.event, MessageReceived) and not turn.event.addressed


async def _send(
    turn: Turn,
    brief: Briefing,
    body: str,
    checked: Checked,
    *,
    steps: list[tuple[Action, Step]],
    moves: list[State],
    notes: list[str],
) -> Exit:
    """`moves` are the calls of `coach`, and `notes` are code's lines on what was not done."""
    told = "\n".join([body, *(step.change for _, step in steps)])
    about_students = any(name in told for name in brief.situation.names)
    intent = REPORT if about_students else _intent(turn, checked, steps)
    if body and intent != "emotional" and not any(action.counts for action, _ in steps):
        turn.spent.requests += 1
    turn.postscript[:0] = notes
    asked = State(question=brief.question, sources=list(checked.used) or brief.passages)
    if checked.fault:
        return await _give_up(turn, brief, asked, checked)
    written = reply.with_sources(turn, body, checked.used)
    if move := brief.exercise.move(moves, busy=bool(steps or notes)):
        return Command(goto="coach_reply", update={**move, "draft": written, "intent": "coaching"})
    speak = turn.services.speech.speak
    if body and turn.heard and (voice := await speak(checks.without_labels(body))):
        turn.files.append(voice)
    turn.detail["written"] = len(written)
    if body and intent == "academic":
        if not (steps or notes):
            return await _with_feedback(turn, asked, written, checked.outcome)
        answering.note(turn, asked, checked.outcome)
    if written or notes:
        turn.say(written)
    return Command(goto="__end__", update=State(intent=intent))


def _queue(
    turn: Turn, text: str, brief: Briefing, calls: Calls, steps: list[tuple[Action, Step]]
) -> None:
    outside = bool(calls.looked_up - _TRUSTED)
    turn.detail["read"] = brief.has_read or outside
    if steps:
        has_read = outside or briefing.may_hold_orders(turn, text, brief)
        confirmation.queue(turn, steps, has_read=has_read)


async def _give_up(turn: Turn, brief: Briefing, asked: State, checked: Checked) -> Exit:
    turn.files = []
    if (problem := brief.exercise.guarded) and checked.gives_away:
        update = State(problem_id=problem["id"], draft=turn.texts.plain("would_give_away"))
        return Command(goto="coach_reply", update={**(brief.exercise.found or {}), **update})
    known = answering.known_answer(turn, {**asked, "key": brief.exercise.key})
    text = "\n\n".join(filter(None, [turn.texts("unsure"), known]))
    return await _with_feedback(turn, asked, text, "failed")


async def _with_feedback(turn: Turn, asked: State, text: str, outcome: str) -> Exit:
    sent = await answering.send(turn, asked, text, outcome)
    return Command(goto=sent.goto, update={**(sent.update or {}), "intent": "academic"})


async def _by_rules(turn: Turn) -> Exit:
    turn.files = []
    turn.later[:0] = starts = await local.starts(turn)
    return Command(goto="__end__", update=State(intent=starts[0]["intent"] if starts else "other"))


def _intent(turn: Turn, checked: Checked, steps: list[tuple[Action, Step]]) -> str:
    """How the turn is filed, for the tutors' figures and for memory. It decides no reply."""
    typed = turn.event.text if isinstance(turn.event, MessageReceived) else ""
    words = f"{typed} {turn.heard}".strip()
    guess = routing.locally(words)[0].intent if words and not turn.shown else "academic"
    if guess == "emotional":
        return guess
    if checked.used:
        return "academic"
    if steps:
        # A quiz or a review is no question that could be followed up or handed to a tutor.
        return "planning" if steps[0][0].intent == "planning" else "other"
    return "other" if guess == "planning" else guess


NODES = (converse,)
