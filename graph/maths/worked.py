"""A problem that code can solve, worked step by step as a teacher would write it."""

from typing import TYPE_CHECKING, NamedTuple

import locales
from graph.maths.child import ask
from graph.maths.notation import MathsError, Tree, nodes, plain
from graph.maths.problems import solve, understand

if TYPE_CHECKING:
    from graph.maths.working.sheet import Move


class WorkedStep(NamedTuple):
    hint: str  # a question that points to the step, without its result
    text: str  # what is done, and the line that it gives, as Markdown


async def worked_steps(problem: str, language: str) -> list[WorkedStep]:
    """Only the last step states the final answer. Empty where there is no honest step."""
    if await solve(problem) is None:
        return []
    task = understand(problem)
    if (
        not task.names
        and "÷" in (text := plain(problem))
        and "/" not in text
        and "frac" not in text
    ):
        _keep_division_signs(task.trees[0])
    try:
        moves: list[Move] = await ask("work", task.verb, task.trees, task.names, task.bounds)
    except MathsError:
        return []
    steps = [_worded(move, language) for move in moves]
    # From the first line that shows any of the answer, the rest is one step.
    last = next((place for place, move in enumerate(moves) if move["tells"]), len(moves) - 1)
    ending = "\n".join(step.text for step in steps[last:])
    return [*steps[:last], WorkedStep(steps[last].hint, ending)] if steps else []


def _keep_division_signs(tree: Tree) -> None:
    for node in nodes(tree):
        if node[0] == "/":
            node[0] = "÷"


def _worded(move: "Move", language: str) -> WorkedStep:
    def say(key: str, **more: str) -> str:
        blanks = {name: f"${formula}$" for name, formula in move["blanks"].items()}
        return locales.text(language, f"move_{key}", **blanks, **more)

    options = (say("and").join(f"${formula}$" for formula in each) for each in move["line"])
    text = say(move["name"], line=say("or").join(options))
    if "leaves" in move["blanks"]:
        text = say("leaves", done=text)
    return WorkedStep(say(f"{move['name']}_hint"), text)
