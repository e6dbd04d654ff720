"""A problem that code can solve, worked step by step as a teacher would write it."""

from typing import NamedTuple


class WorkedStep(NamedTuple):
    hint: str  # a question that points to the step, without its result
    text: str  # what is done, and the line that it gives, as Markdown


async def worked_steps(problem: str, language: str) -> list[WorkedStep]:
    """Only the last step states the final answer. Empty where there is no honest step."""
    return []
