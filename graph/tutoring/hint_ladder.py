"""The hints and steps that coaching gives when there is no model to write them."""

import re
from fractions import Fraction

from graph import maths
from graph.context.turn import Turn
from graph.maths.answers import read_answer
from graph.maths.attempts import readings, steps_of
from graph.maths.notation import RELATION, Tree, plain, read
from graph.maths.values import value
from graph.tutoring import progress, specialist
from graph.tutoring.state import TutoringState
from memory.learner.coached_problems import Problem, take_working

MAX_RUNGS = 12
_FORMULA = re.compile(r"\$([^$]+)\$")


async def build(turn: Turn, state: TutoringState) -> Problem:
    problem = await progress.begin(turn, state)
    if specialist.is_needed(problem) and turn.models.has("main"):
        take_working(problem, await specialist.work_out(turn, problem))
    await fill(turn, problem)
    return problem


async def fill(turn: Turn, problem: Problem) -> None:
    """Give the current part its hints and steps, unless it has them."""
    if problem.pop("unworked", None) is None:
        return
    text, part = problem["text"], progress.current_part(problem)

    async def is_safe(line: str) -> bool:
        return not await maths.leaks(line, part["answer"], text)

    kind = maths.kind(text)
    first = [turn.texts(f"hint_{kind or 'general'}")]
    if problem["source"] and await is_safe(problem["source"]):
        first.append(turn.texts("hint_source", source=problem["source"]))
    hints, steps = ["\n".join(first)], []
    if part["basis"] == "computed":
        worked = await maths.worked_steps(text, turn.language)
        hints += [step.hint for step in worked]
        steps = [step.text for step in worked[:-1]]
    elif problem.get("working") == "done" and part["basis"] != "failed":
        # The model has gone down since its specialist worked the problem out.
        for step in part["solution"][:-1][:MAX_RUNGS]:
            if not await is_safe(step):
                break
            steps.append(step)
    problem["hints"], problem["steps"], problem["steps_given"] = hints, steps, 0


def take_step(problem: Problem) -> str:
    step = problem["steps"].pop(0)
    problem["steps_given"] += 1
    if progress.current_part(problem)["basis"] == "computed":
        # The hints that are left are those of the steps that are left, and of the last one.
        problem["hints"] = problem["hints"][-len(problem["steps"]) - 1 :]
    return step


def catch_up(problem: Problem, work: str) -> None:
    """Pass over the steps as far as a line that the student has reached by themselves."""
    theirs = [_sides(run) for step in steps_of(readings(work)[0]) for run in step.maths]
    lines = [_FORMULA.findall(step)[-1:] for step in problem["steps"]]
    reached = [at for at, line in enumerate(lines, 1) if line and _sides(line[0]) in theirs]
    for _ in range(max(reached, default=0)):
        take_step(problem)


def _sides(formula: str) -> list[Tree | str]:
    return [read(side) or side for side in RELATION.split(plain(formula))]


def is_on_the_way(problem: Problem, work: str) -> bool:
    """Whether bare numbers are what the last hint asked for, or one that the working passes."""
    part, given = progress.current_part(problem), read_answer(work)
    if part["basis"] != "computed" or not given or RELATION.search(work):
        return False
    theirs = {value(tree) for _, tree in given.values}
    lines = [" ".join(_FORMULA.findall(step)) for step in part["solution"]]
    ahead = len(problem["steps"]) - len(problem["hints"])
    hinted = lines[problem["steps_given"] + ahead :][:1] if ahead >= 0 else []
    passed = _numbers(*lines[:-1]) - _numbers(problem["text"]) if len(theirs) == 1 else set()
    # The answer with the wrong sign is a miss.
    key = read_answer(part["answer"])
    answers = {abs(value(tree) or 0) for _, tree in key.values} if key else set()
    is_near = len(theirs) == 1 and any(abs(each or 0) in answers for each in theirs)
    return bool(theirs) and theirs <= passed | _numbers(*hinted) and not is_near


def _numbers(*texts: str) -> set[Fraction]:
    """Each number in the texts, and a negative one's size too."""
    found = [Fraction(each) for text in texts for each in re.findall(r"-?\d+(?:\.\d+)?", text)]
    return {*found, *map(abs, found)}
