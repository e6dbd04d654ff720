"""Joins the model's reply to the drill's record: whether it is a move, and how one is sent."""

from typing import cast

from graph import checks
from graph.actions.declaration import Action, Step
from graph.context.turn import Turn
from graph.conversation.briefing import Briefing
from graph.practice import drill_moves
from graph.practice.drill_moves import Move
from graph.practice.quiz import PRACTICE
from graph.practice.state import PracticeState

NODE = "drill"


def follow(
    turn: Turn, brief: Briefing, steps: list[tuple[Action, Step]], reply: str
) -> Move | None:
    calls = [cast(PracticeState, step.state)["drill_call"] for a, step in steps if a.node == NODE]
    busy = bool(steps or brief.exercise.guess or brief.exercise.is_problem)
    return drill_moves.settle(turn, brief.situation.drill, calls, reply, busy=busy)


async def send(turn: Turn, move: Move, body: str) -> None:
    """A move has no buttons and no sources under it."""
    written = checks.as_sent(checks.without_labels(move.mended(body)))
    turn.log.intent, turn.log.detail["written"] = PRACTICE, len(written)
    # Someone who practises speaking is answered aloud, unless the sound is the next item.
    is_dictated = move.asks and move.asks["kind"] == "listen"
    if turn.incoming.voice_text and not is_dictated:
        voice = await turn.services.speech.speak(written)
        turn.replies.files += [voice] if voice else []
    text = "\n\n".join(filter(None, [written, await drill_moves.keep(turn, move)]))
    turn.say(text or turn.texts("go_on"))
