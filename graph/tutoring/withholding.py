"""Stops a reply that gives an open part's answer, waiting for the specialist only if it must."""

import re

from graph.checks.leak_guard import given_away
from graph.context.turn import Turn
from graph.maths.options import listed
from graph.tutoring import message_kind, specialist
from graph.tutoring.exercise import Exercise
from graph.tutoring.lesson import Lesson
from memory.learner.coached_problems import Problem, parts_of, take_working

_NUMBER = r"\d+(?:\.\d+)?"
_RESULT = re.compile(
    rf"(?:[=≈是为得]|\\approx|\b(?:is|are|be|gets?|gives|pays?)|\*\*|boxed\{{)[^\w\n]{{0,5}}"
    rf"(?:d?frac\{{)?({_NUMBER})"
)
_LETTER = re.compile(r"(?<![A-Za-z])[B-H](?![A-Za-z])|(?<![A-Za-z])A(?![A-Za-z]| [a-z])")


async def withhold(turn: Turn, exercise: Exercise, lesson: Lesson, reply: str) -> None:
    """Sets `lesson.fault` if the reply, or a figure that goes with it, may not be sent."""
    if lesson.fault or not lesson.problems or not (lesson.before or exercise.guarded):
        return
    current, policy = lesson.problems[0], turn.classes.policy
    text = "\n".join([reply, *turn.replies.captions])
    said = [current["text"], current.get("said", ""), exercise.work]
    # The reply that sets a problem is that problem's own words.
    sets_it = current.get("origin") == "bot" and current.get("opened_by") == turn.event.key
    has_result = not sets_it and states_a_result(text, "\n".join(said))
    strict = policy == "attempt" and not sets_it
    if specialist.is_needed(current) and policy != "direct" and (strict or has_result):
        lesson.turn_to(current)
        working = await specialist.work_out(turn, current)
        for copy in (current, lesson.before[current["id"]]):
            take_working(copy, working)
    # A guard that could not run has not passed.
    if strict and has_result and _is_blind(current):
        _refuse(turn, lesson, current, "It works out a result that they have not reached")
    asked = policy == "direct" or message_kind.wants(exercise.work) == "solution"
    while not lesson.fault and (found := await given_away(text, lesson.problems)):
        problem, number = found
        part = parts_of(problem)[number - 1]
        if policy == "direct" or (asked and problem is current):
            lesson.turn_to(problem)
            lesson.show(turn, problem, [part], reply)
        if part["state"] == "open":
            which = f"part {number} of " * (len(parts_of(problem)) > 1)
            why = f"It states or implies the final answer of {which}an open exercise"
            _refuse(turn, lesson, current, why)


def states_a_result(reply: str, known: str) -> bool:
    """Whether a reply could hold an answer: it names an option, or arrives at a new number."""
    if listed(known)[1] and _LETTER.search(reply):
        return True
    reply, known = (re.sub(r"(?<=\d),(?=\d{3})", "", each) for each in (reply, known))
    return bool({*_RESULT.findall(reply)} - {*re.findall(_NUMBER, known)})


def _is_blind(problem: Problem) -> bool:
    untried = (part for part in parts_of(problem) if not (part["attempted"] or part["answer"]))
    return problem.get("working") == "failed" and any(part["state"] == "open" for part in untried)


def _refuse(turn: Turn, lesson: Lesson, problem: Problem, why: str) -> None:
    if not problem["closed"]:
        lesson.turn_to(problem)
    lesson.fault = f"{why}. Stop one step short, and leave that step to them."
    lesson.last_resort, lesson.leaks = turn.texts("would_give_away"), True
