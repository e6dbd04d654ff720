"""Decides whether the model's reply may go. Coaching, drills, quizzes and checks have a say."""

from dataclasses import dataclass

from graph.actions.declaration import Action, Step
from graph.context.turn import Turn
from graph.conversation import coaching, drilling, quiz_talk, reply
from graph.conversation.briefing import Briefing
from graph.conversation.reply import Checked
from graph.conversation.tool_calls import Calls
from graph.practice.drill_moves import Move
from graph.retrieval.lookup_tools import LookupTools
from graph.tutoring import set_questions
from graph.tutoring.lesson import Lesson
from graph.tutoring.state import TutoringState


@dataclass(frozen=True, slots=True)
class Vetted:
    body: str
    checked: Checked
    # What it does for the open problems, and for a drill.
    lesson: Lesson
    drill_move: Move | None
    # The model's other accepted calls.
    actions: list[tuple[Action, Step]]


def must_come_first(turn: Turn, brief: Briefing, text: str) -> bool:
    """Whether the reply could give an answer away, so that no draft of it may be shown."""
    now = brief.situation
    at_stake = (
        now.drill.on or turn.incoming.unread_photos or quiz_talk.at_stake(turn, now.quiz, text)
    )
    return bool(at_stake) or not brief.exercise.may_stream


async def vet(
    turn: Turn,
    state: TutoringState,
    brief: Briefing,
    toolbox: LookupTools,
    calls: Calls,
    steps: list[tuple[Action, Step]],
    body: str,
) -> Vetted:
    exercise, text = brief.exercise, state["text"]
    actions = [each for each in steps if each[0].node not in (coaching.NODE, drilling.NODE)]
    said = f"{text}\n{turn.incoming.file_text}".strip()
    if await set_questions.asks_for_verdict(turn, exercise.assigned, said):
        # With an action, such as handing in, code words the outcome.
        turn.replies.files = []
        refusal = "" if actions else turn.texts("set_work_no_verdict")
        return Vetted(refusal, Checked(), Lesson([]), None, actions)
    move = drilling.follow(turn, brief, steps, body)
    drills = move is not None and not move.left
    busy = bool(actions or calls.not_done or drills) and not exercise.pressed
    lesson = await coaching.follow(turn, exercise, steps, body, busy=busy)
    drilled = [move.asks, *(asked for asked, _, _ in move.marks)] if move else []
    if any(exercise.kept.find(asked["ask"]) for asked in drilled if asked):
        lesson.fault = "That item is in an open assignment. Leave it unmarked, and ask another."
        lesson.last_resort = turn.texts("key_in_assignment")
    quiz = quiz_talk.at_stake(turn, brief.situation.quiz, text)
    await quiz_talk.withhold(turn, quiz, lesson, text, body)
    # A drill's move is written again once at most, as code can mend it.
    slip = move.fault(body) if move and not state.get("objections") else ""
    checked = Checked(lesson.fault or slip)
    if not checked.fault:
        kind = coaching.kind_of(exercise, lesson, busy=busy)
        kind = "move" if drills and not lesson.touched else kind
        checked = await reply.check(turn, brief, toolbox, body, kind)
    return Vetted(body, checked, lesson, move, actions)
