"""`new_prompt`, which builds the question that a pause puts to the student."""

from collections.abc import Sequence

from graph.context.turn import Turn
from graph.state import DAY, Accepts, Prompt


def new_prompt(
    turn: Turn,
    text: str,
    options: Sequence[tuple[str, str]],
    accepts: Accepts = "",
    lasts: float = DAY,
) -> Prompt:
    """Each option is the value that the flow gets, and the label that the student sees."""
    return Prompt(
        text=text,
        options=[list(option) for option in options],
        accepts=accepts,
        answerer=turn.student.id,
        class_id=None,
        language=turn.language,
        lasts=lasts,
    )
