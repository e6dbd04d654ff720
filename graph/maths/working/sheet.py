"""The lines of a piece of working. Nothing is written down until it has been checked."""

from typing import TypedDict

from graph.maths.notation import MathsError, Tree
from graph.maths.values import derives, equal
from graph.maths.working.terms import Expr, as_read, tex

MAX_MOVES = 30


class Move(TypedDict):
    name: str  # worded by the keys move_<name> and move_<name>_hint
    # LaTeX for the sentence. "leaves" is the whole expression, after a move on a part of it.
    blanks: dict[str, str]
    # Alternatives, each of formulas that hold together.
    line: list[list[str]]
    # Whether it shows the final answer, or a part of it.
    tells: bool


def require(holds: object) -> None:
    if not holds:
        raise MathsError("I have no steps for that.")


def chain(first: Tree | Expr, *rest: Tree | Expr) -> str:
    """ "a = b = c", checked."""
    require(all(equal(as_read(first), as_read(each)) for each in rest))
    return " = ".join(dict.fromkeys(map(tex, (first, *rest))))


def require_derivative(function: Tree | Expr, derivative: Tree | Expr, x: Expr) -> None:
    require(derives(as_read(function), as_read(derivative), x.name))


class Sheet:
    def __init__(self) -> None:
        self.moves: list[Move] = []

    def write(self, name: str, *line: str | list[str], **blanks: Tree | Expr) -> None:
        require(len(self.moves) < MAX_MOVES)
        self.moves.append(
            Move(
                name=name,
                blanks={key: tex(item) for key, item in blanks.items()},
                line=[[each] if isinstance(each, str) else each for each in line],
                tells=False,
            )
        )

    def rewrite(self, name: str, old: Tree, new: Tree, **blanks: Tree | Expr) -> Tree:
        """Write an expression in its next form, unless that looks the same."""
        if tex(old) != tex(new):
            chain(old, new)
            self.write(name, tex(new), **blanks)
        return new

    def tell(self) -> None:
        """Note that the last line shows the answer, or a part of it."""
        if self.moves:
            self.moves[-1]["tells"] = True
