"""The `converse` node: one model call that answers a message and calls actions as tools."""

from dataclasses import replace
from typing import Literal

from langgraph.types import Command

from adapters.messages import MessageReceived
from graph import checks
from graph.actions.declaration import Action, Step
from graph.care import crisis, model_check, weak_signals
from graph.checks import without_forged_notes
from graph.context import photos
from graph.context.incoming import Signal
from graph.context.turn import Run, Turn
from graph.conversation import briefing, coaching, confirmation, drilling, history, quiz_talk, reply
from graph.conversation.briefing import Briefing
from graph.conversation.reply import Checked
from graph.conversation.tool_calls import Calls
from graph.flow import Flow
from graph.intent import compound, local, router, seeing
from graph.models import CONTENT_REFUSED, metering
from graph.practice import drill_moves
from graph.retrieval.lookup_tools import LookupTools
from graph.tutoring import answer, coach, hint_ladder
from graph.tutoring.lesson import Lesson
from graph.tutoring.state import TutoringState
from memory.learner.coached_problems import Problem, is_sure

# Look-up tools whose results hold no outsider's text, and so no instructions to the model.
_TRUSTED = frozenset(["materials", "calculator"])
# The intent of a tutor's turn that names a student. Such a turn is never remembered, and its reply
# is erased with that student's data.
REPORT = "report"

Exit = Command[
    Literal[
        "converse",
        "crisis",
        "coach_reply",
        "climb",
        "search",
        "await_rung",
        "await_feedback",
        "__end__",
    ]
]


async def converse(state: TutoringState, runtime: Run) -> Exit:
    turn, text = runtime.context, state["text"]
    models = turn.models
    brief = await briefing.gather(turn, state)
    quiz = quiz_talk.at_stake(turn, brief.situation.quiz, text)
    brief.exercise.may_stream &= not quiz
    toolbox = LookupTools(turn, list(brief.passages))
    calls = Calls(turn, compound=len(compound.split(text)) > 1)
    took_tools = models.takes_tools("main")
    unread = bool(turn.incoming.unread_photos)
    draft = await _ask(turn, state, brief, toolbox, calls)
    raised = turn.incoming.signal.level == "alert" or model_check.raised(draft)
    acts = any(action.node != coaching.NODE for action, _ in calls.settled(answered=bool(draft)))
    answered = draft is not None
    if await seeing.after_call(turn, unread=unread, answered=answered, needs_words=raised or acts):
        turn.replies.files = []
        return Command(goto="converse")
    if raised or turn.incoming.signal.level == "alert":
        turn.replies.files = []
        said = crisis.start(crisis.all_words(turn) or brief.question)["text"]
        return Command(goto="crisis", update=TutoringState(text=said, intent="emotional"))
    if draft or calls.made_any:
        # The model was told of any weak signal, and saw no danger in it.
        turn.incoming.signal = Signal()
    if unread:
        # The words in a photo are known only now.
        brief = await briefing.gather(turn, state)
    exercise = brief.exercise
    lost_tools = took_tools and not models.takes_tools("main")
    if lost_tools and not exercise.pressed and local.understands(turn):
        # This call showed that the model takes no tools. It cannot have acted, so the local rules
        # handle the message.
        return await _by_rules(turn)
    steps = calls.settled(answered=bool(draft))
    body = reply.tidied(calls.reply(draft), len(toolbox.sources))
    if not (body or steps or calls.not_done):
        turn.model_off = "model_refused" if turn.log.refused else "model_down"
        return Command(goto="climb") if exercise.pressed else await _by_rules(turn)
    if _is_overheard(turn, brief) and not steps:
        return Command(goto="__end__", update=TutoringState(intent="other"))
    actions = [each for each in steps if each[0].node not in (coaching.NODE, drilling.NODE)]
    move = drilling.follow(turn, brief, steps, body)
    drills = move is not None and not move.left
    busy = bool(actions or calls.not_done or drills) and not exercise.pressed
    lesson = await coaching.follow(turn, exercise, steps, body, busy=busy)
    await quiz_talk.withhold(turn, quiz, lesson, text, body)
    kind, objections = coaching.kind_of(exercise, lesson, busy=busy), state.get("objections", [])
    # A drill's move is written again once at most, as code can mend it.
    checked = Checked(lesson.fault or (move.fault(body) if move and not objections else ""))
    if not checked.fault:
        kind = "move" if drills and not lesson.touched else kind
        checked = await reply.check(turn, brief, toolbox, body, kind)
    if checked.fault and len(objections) < answer.MAX_RETRIES:
        turn.replies.files = []
        await turn.replies.show_draft(turn.texts("rechecking"), at_once=True)
        again = TutoringState(objections=[*objections, checked.fault], problems=lesson.unmarked)
        return Command(goto="converse", update=again)
    brief = replace(brief, passages=toolbox.sources)
    _queue(turn, text, brief, calls, actions)
    notes = calls.not_done
    if draft is None and not notes:
        # The model made its calls but gave no reply, so the rest of the message is unanswered.
        notes = [turn.texts("rest_unanswered")]
    reply.judge_afterwards(turn, brief, toolbox, body, checked)
    return await _send(
        turn, brief, body, checked, steps=actions, lesson=lesson, move=move, notes=notes
    )


async def _ask(
    turn: Turn, state: TutoringState, brief: Briefing, toolbox: LookupTools, calls: Calls
) -> str | None:
    async def preview(so_far: str) -> None:
        if not model_check.raised(so_far) and not history.MARK.search(so_far):
            await turn.replies.show_draft(checks.without_labels(without_forged_notes(so_far)))

    models = turn.models
    takes_tools = models.takes_tools("main")
    streams = turn.replies.streams and brief.exercise.may_stream and not _is_overheard(turn, brief)
    # A draft could show the next item's answer.
    streams &= not brief.situation.drill.on
    streams &= not turn.incoming.unread_photos
    role, messages = await photos.shown(
        turn,
        briefing.messages(turn, state, brief, tools=takes_tools),
        [problem["id"] for problem in brief.exercise.problems[:1]],
    )
    lookups = toolbox.offered(brief.specialist, plots=False)
    with metering() as made:
        draft = await models.text(
            role,
            messages,
            preview if streams else None,
            tools=calls.tools(lookups, draws=brief.specialist.allows("draw"))
            if takes_tools
            else (),
            is_last=calls.is_last,
        )
    turn.log.refused |= any(call.outcome == CONTENT_REFUSED for call in made)
    return draft


def _is_overheard(turn: Turn, brief: Briefing) -> bool:
    """Whether the message is not addressed to the bot, but might answer an open prompt."""
    event = turn.event
    return isinstance(event, MessageReceived) and not (event.addressed or brief.exercise.pressed)


async def _send(
    turn: Turn,
    brief: Briefing,
    body: str,
    checked: Checked,
    *,
    steps: list[tuple[Action, Step]],
    lesson: Lesson,
    move: drill_moves.Move | None,
    notes: list[str],
) -> Exit:
    """`notes` are code's lines on what was not done."""
    told = "\n".join([body, *(step.change for _, step in steps)])
    about_students = any(name in told for name in brief.situation.names)
    intent = REPORT if about_students else _intent(turn, checked, steps)
    if body and intent != "emotional" and not any(action.counts for action, _ in steps):
        turn.allowance.spent.requests += 1
    turn.replies.notes[:0] = notes
    asked = TutoringState(question=brief.question, sources=list(checked.used) or brief.passages)
    if checked.fault:
        return await _give_up(turn, brief, asked, lesson)
    if move and not (move.left or lesson.touched):
        await drilling.send(turn, move, body)
        return Command(goto="__end__", update=TutoringState(intent="other"))
    if move:
        turn.replies.close_with(await drill_moves.keep(turn, move))
    written, cited = checks.as_sent(body), reply.source_notes(turn, checked.used)
    if lesson.touched:
        if brief.exercise.key:
            cited += [
                turn.texts(f"answer_{part['basis']}") for part in lesson.shown if is_sure(part)
            ]
        text = "\n\n".join(filter(None, [written, lesson.postscript]))
        return _coach(lesson.touched, text or turn.texts("go_on"), cited)
    speak = turn.services.speech.speak
    if body and turn.incoming.voice_text and (voice := await speak(checks.without_labels(body))):
        turn.replies.files.append(voice)
    turn.log.detail["written"] = len(written)
    if body and intent == "academic":
        if not (steps or notes):
            return _academic(await answer.send(turn, asked, written, checked.outcome, cited))
        answer.note(turn, asked, checked.outcome)
    if written or notes:
        turn.replies.close_with(*cited)
        turn.say(written)
    return Command(goto="__end__", update=TutoringState(intent=intent))


def _queue(
    turn: Turn, text: str, brief: Briefing, calls: Calls, steps: list[tuple[Action, Step]]
) -> None:
    outside = bool(calls.looked_up - _TRUSTED)
    turn.log.detail["read"] = brief.has_read or outside
    if steps:
        has_read = outside or turn.incoming.saw_photo or briefing.may_hold_orders(turn, text, brief)
        confirmation.queue(turn, steps, has_read=has_read)


async def _give_up(turn: Turn, brief: Briefing, asked: TutoringState, lesson: Lesson) -> Exit:
    """No rewrite passed, so only what code is sure of is said and recorded."""
    turn.replies.files = []
    if lesson.shown and not lesson.fault and brief.exercise.key:
        # The calculation's own steps, or the paper's, stand in for the model's.
        done = await coach.give_solution(turn, lesson.unmarked[-1])
        return Command(goto=done.goto, update={**(done.update or {}), "intent": "coaching"})
    if lesson.touched:
        problems, text = lesson.unmarked if lesson.shown else lesson.touched, lesson.last_resort
        # A refusal is no answer to a student who has only brought a problem, or pressed Hint.
        if lesson.leaks and (brief.exercise.is_problem or brief.exercise.pressed):
            await hint_ladder.fill(turn, problems[-1])
            text = coach.next_hint(turn, problems[-1])
        return _coach(problems, text or turn.texts("unsure"), [])
    if lesson.fault:
        turn.say(lesson.last_resort)
        return Command(goto="__end__", update=TutoringState(intent="academic"))
    return _academic(await answer.give_up(turn, {**asked, "key": brief.exercise.key}))


def _coach(problems: list[Problem], text: str, notes: list[str]) -> Exit:
    update = TutoringState(problems=problems, draft=text, notes=notes, intent="coaching")
    return Command(goto="coach_reply", update=update)


def _academic(sent: answer.Reply) -> Exit:
    return Command(goto=sent.goto, update={**(sent.update or {}), "intent": "academic"})


async def _by_rules(turn: Turn) -> Exit:
    turn.replies.files = []
    await weak_signals.offer_help(turn)
    turn.later[:0] = starts = await local.starts(turn)
    return Command(
        goto="__end__", update=TutoringState(intent=starts[0]["intent"] if starts else "other")
    )


def _intent(turn: Turn, checked: Checked, steps: list[tuple[Action, Step]]) -> str:
    """The intent to log, for the tutors' figures and for memory. It does not affect the reply."""
    typed = turn.event.text if isinstance(turn.event, MessageReceived) else ""
    words = f"{typed} {turn.incoming.voice_text}".strip()
    guess = router.locally(words)[0].intent if words and not turn.incoming.file_text else "academic"
    if guess == "emotional":
        return guess
    if checked.used:
        return "academic"
    if steps:
        # A quiz or review is not logged as "academic", as it has no question to follow up or hand
        # to a tutor.
        return "planning" if steps[0][0].intent == "planning" else "other"
    return "other" if guess == "planning" else guess


FLOW = Flow(nodes={"converse": converse}, state=TutoringState)
