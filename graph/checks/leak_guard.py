"""Keeps the final answer of each open part out of what a student is sent."""

from collections.abc import Sequence

from graph import maths
from graph.maths.options import listed
from memory.learner.coached_problems import Problem, open_parts, parts_of


async def given_away(text: str, problems: Sequence[Problem]) -> tuple[Problem, int] | None:
    """The problem and the number of the open part whose answer the text gives, if there is one.

    The text is taken to be about the first problem, which may be finished.
    """
    for problem in problems:
        for number, part in open_parts(problem).items():
            answer, said = part["answer"], problem.get("said", "")
            if (
                answer
                and await maths.leaks(text, answer, problem["text"], said)
                and not await _is_by_chance(answer, problem, problems[0])
            ):
                return problem, number
    return None


async def _is_by_chance(answer: str, problem: Problem, current: Problem) -> bool:
    """Whether the answer also belongs to what is being talked of, which may therefore state it."""
    parts = parts_of(current)
    theirs = [part["answer"] for part in parts if part["state"] != "open"]
    if problem is not current:
        if listed(problem["text"])[1] and listed(current["text"])[1]:
            return True
        theirs += [current["text"], current.get("said", "")]
        theirs += [step for part in parts for step in part["solution"]]
    return any(theirs) and await maths.reaches("\n".join(theirs), answer)
