"""Joins the model's reply to the coaching record: which moves it makes, and whether it may go."""

from typing import cast

from graph.actions.declaration import Action, Step
from graph.context.turn import Turn
from graph.conversation.reply import Kind
from graph.intent import router
from graph.tutoring import lesson, message_kind, withholding
from graph.tutoring.exercise import Exercise
from graph.tutoring.lesson import Lesson
from graph.tutoring.state import Move, TutoringState
from memory.learner.coached_problems import is_sure

NODE = "coach_reply"


async def follow(
    turn: Turn, exercise: Exercise, steps: list[tuple[Action, Step]], reply: str, *, busy: bool
) -> Lesson:
    """`busy` says that the model took the message for some other action."""
    called = [cast(TutoringState, step.state)["move"] for each, step in steps if each.node == NODE]
    if exercise.pressed:
        # Only the button says whether the solution is wanted.
        moves = [Move(**{**move, "solution": False}) for move in called]
        moves += [exercise.pressed] * (not called or exercise.pressed["solution"])
    else:
        moves = called or ([] if busy else _guessed(turn, exercise, reply))
    followed = await lesson.follow(turn, exercise, moves, reply)
    await withholding.withhold(turn, exercise, followed, reply)
    if followed.fault:
        turn.log.detail.setdefault("checks", []).append(["failed", "local", followed.fault])
    if keys := [part["answer"] for part in followed.shown if is_sure(part)]:
        exercise.key = keys[0]
    return followed


def _guessed(turn: Turn, exercise: Exercise, reply: str) -> list[Move]:
    """Code's own reading of the message, for a model that made no call."""
    if not (guess := exercise.guess):
        return []
    route = router.locally(exercise.work)[0]
    aside = route.intent == "emotional" or (route.intent == "other" and route.tier == "rule")
    if aside and guess.keys() == {"id"} and not message_kind.wants(exercise.work):
        return []
    by_wording = "problem" in guess and not exercise.known
    # A request's dates and minutes can look like a word problem, while the model asks about them.
    if by_wording and route.intent == "planning" and route.tier in ("rule", "command"):
        return []
    # A model that could have called, and answered instead, did not take it for an exercise.
    trusted = turn.models.takes_tools("main") and exercise.policy(turn) != "attempt"
    if by_wording and trusted and withholding.states_a_result(reply, guess["problem"]):
        return []
    return [guess]


def kind_of(exercise: Exercise, followed: Lesson, *, busy: bool) -> Kind:
    if followed.before:
        return "solution" if followed.shown else "move"
    return "solution" if exercise.is_problem and not busy else "answer"
