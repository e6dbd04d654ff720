"""`draw`: the model's tool for a figure, which goes with the reply that it is writing."""

from typing import Any

from pydantic import field_validator

from adapters.messages import File
from graph.actions.arguments import Arguments, Refusal
from graph.actions.declaration import Action, Step
from graph.context.replies import Drawn
from graph.context.turn import Turn
from graph.figures.items import FigureError
from graph.flow import Flow
from knowledge.threads import FIGURES

MAX_FIGURES = 2
# Every request carries this, so it shows each item once. A refusal explains the rest.
_ABOUT = (
    "Add a figure to a reply that also reads alone. Split items by ; any may end ': label'. "
    "Geometry, to scale: point A x y [z if solid]; segment|line|ray A B [dashed ticks1 parallel1]; "
    "polygon A B C [shaded]; circle O r; arc O A B (ccw); angle|right A B C. (x,y) may replace A. "
    "Number line: axis from to step; dot x [open]; interval (3,inf); jump from to. "
    "Graph: axis from to; y=x^2; any geometry. "
    "Forces: body; floor|rope|slope 30; force down|left|normal|upslope|degrees size [dashed]"
)


class _Draw(Arguments):
    figure: str

    @field_validator("figure", mode="before")
    @classmethod
    def _joined(cls, given: Any) -> Any:
        """Some models send the items as a list."""
        return "\n".join(map(str, given)) if isinstance(given, list) else given


def _render(description: str) -> tuple[bytes, list[str]]:
    # Imported on first use, so that an idle bot holds no drawing code.
    from graph.figures.render import render

    return render(description)


async def _draw(turn: Turn, given: _Draw) -> list[Step]:
    replies = turn.replies
    try:
        png, captions = await FIGURES.run(_render, given.figure)
        earlier = [file for file in replies.files if file in replies.drawn]
        if any(file.data == png for file in earlier):
            return []
        if len(earlier) >= MAX_FIGURES:
            raise FigureError(f"A reply may have {MAX_FIGURES} figures, and this one has them.")
    except FigureError as error:
        raise Refusal(turn.texts("figure_not_drawn"), str(error)) from None
    file = File.of("photo", f"figure-{len(earlier) + 1}.png", png)
    replies.files.append(file)
    replies.drawn[file] = Drawn(tuple(captions), given.figure)
    return []


FLOW = Flow(
    actions=(
        Action(
            name="draw",
            node="",
            description=_ABOUT,
            arguments=_Draw,
            prepare=_draw,
            needs_text=True,
            keeps_nothing=True,
            intent="academic",
        ),
    ),
)
