"""The hints and steps that coaching gives when there is no model to write them."""

from graph import maths
from graph.context.turn import Turn
from graph.tutoring import progress, specialist
from graph.tutoring.state import TutoringState
from memory.learner.coached_problems import Problem, take_working

MAX_RUNGS = 12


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


def catch_up(problem: Problem, line: str) -> None:
    """Pass over the steps as far as a line that the student has reached by themselves."""
    line = "".join(line.split())
    ends = ["".join(step.split()).rstrip("$.。") for step in problem["steps"]]
    reached = [at for at, end in enumerate(ends, 1) if end.endswith(f"${line}")]
    for _ in range(max(reached, default=0)):
        take_step(problem)
