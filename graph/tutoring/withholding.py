"""Stops a reply that gives an open part's answer, waiting for the specialist only if it must."""

import re

from graph.checks.leak_guard import given_away
from graph.context.turn import Turn
from graph.maths.options import listed
from graph.tutoring import message_kind, set_questions, specialist, which_problem
from graph.tutoring.exercise import Exercise
from graph.tutoring.lesson import Lesson
from memory.learner.coached_problems import Problem, open_parts, parts_of, take_working

_NUMBER = r"\d+(?:\.\d+)?"
_RESULT = re.compile(
    rf"(?:[=≈是为得]|\\approx|\b(?:is|are|be|gets?|gives|pays?)|\*\*|boxed\{{)[^\w\n]{{0,5}}"
    rf"(?:d?frac\{{)?({_NUMBER})"
)
# A student who has made an attempt hears its verdict, even when the reply cannot be sent.
_REMARKS = {"right": "answer_right", "so_far": "work_unfinished", "wrong": "work_wrong"}
_LETTER = re.compile(r"(?<![A-Za-z])[B-H](?![A-Za-z])|(?<![A-Za-z])A(?![A-Za-z]| [a-z])")


async def withhold(turn: Turn, exercise: Exercise, lesson: Lesson, reply: str) -> None:
    """Sets `lesson.fault` if the reply, or a figure that goes with it, may not be sent."""
    text = "\n".join([reply, *turn.replies.captions])
    await _keep_open_parts(turn, exercise, lesson, reply, text)
    # The model may know a question that code did not find in the message, and restate it.
    restated = [reply, *(problem["text"] for problem in lesson.touched)]
    items = exercise.assigned or [item for each in restated for item in exercise.kept.find(each)]
    if not items:
        return
    said = "\n\n".join([*(each.get("said", "") for each in lesson.problems[:1]), exercise.work])
    judges = lesson.verdict in ("right", "wrong") and any(item["options"] for item in items)
    if judges or lesson.shown or await set_questions.gives_away(items, text, said):
        lesson.fault, lesson.leaks = turn.instructions("set_work"), not judges
        # Neither the record nor the mistake book may tell what the reply did not.
        lesson.problems = [lesson.before.get(each["id"], each) for each in lesson.problems]
        lesson.shown = []
    if lesson.fault:
        lesson.last_resort = turn.texts("set_work_no_verdict" if judges else "set_work_no_solution")


async def _keep_open_parts(
    turn: Turn, exercise: Exercise, lesson: Lesson, reply: str, text: str
) -> None:
    if not lesson.problems or not (lesson.before or exercise.guarded):
        return
    current, policy = lesson.problems[0], exercise.policy(turn)
    for problem in lesson.touched or [current]:
        if not lesson.fault:
            await _learn_answers(turn, exercise, lesson, problem, text)
        await _mind_misconceptions(problem)
    if current["id"] in lesson.before:
        lesson.turn_to(current)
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
    for problem in lesson.touched if lesson.fault else []:
        # They will never see it, as the reply that sets it is not sent.
        if "working" not in problem and which_problem.is_set(turn, exercise, problem):
            lesson.drop(problem)


async def _learn_answers(
    turn: Turn, exercise: Exercise, lesson: Lesson, problem: Problem, text: str
) -> None:
    """Wait for the specialist, if the text could hold an answer that is not yet known."""
    policy, work = exercise.policy(turn), exercise.work
    said = "\n".join([*(each["text"] for each in lesson.touched), problem.get("said", ""), work])
    has_result = states_a_result(text, f"{problem['text']}\n{said}")
    strict = policy == "attempt"
    if problem.get("origin") == "bot" and problem.get("opened_by") == turn.event.key:
        # The reply that sets a problem is that problem's own words, with any options.
        has_result = strict = strict and _has_new_number(text, said)
    if specialist.is_needed(problem) and policy != "direct" and (strict or has_result):
        lesson.turn_to(problem)
        working = await specialist.work_out(turn, problem)
        for copy in (problem, lesson.before[problem["id"]]):
            take_working(copy, working)
    # A guard that could not run has not passed.
    if strict and has_result and _is_blind(problem):
        _refuse(turn, lesson, problem, "It works out a result that they have not reached")


async def _mind_misconceptions(problem: Problem) -> None:
    """The mistake book shows them while parts are open, so none may hold an answer."""
    known = all(part["answer"] for part in open_parts(problem).values())
    for miss in (part["miss"] for part in parts_of(problem) if "miss" in part):
        named, said = miss["misconception"], f"{problem['text']}\n{problem.get('said', '')}"
        if named and (
            await given_away(named, [problem]) or (not known and states_a_result(named, said))
        ):
            miss["misconception"] = ""


def states_a_result(reply: str, known: str) -> bool:
    """Whether a reply could hold an answer: it names an option, or arrives at a new number."""
    return bool(listed(known)[1] and _LETTER.search(reply)) or _has_new_number(reply, known)


def _has_new_number(reply: str, known: str) -> bool:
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
    if remark := _REMARKS.get(lesson.verdict or ""):
        lesson.last_resort = f"{turn.texts(remark)}\n{turn.texts('more_would_give_away')}"
