"""Reads the items of a geometry figure into shapes, each with its points in space."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from graph.figures.items import MAX_ITEMS, FigureError, Item, coordinates
from graph.figures.spelling import spelled

Vector = NDArray[np.float64]

STRAIGHT = ("segment", "line", "ray", "arrow")
# How each shape is written, and the least and most points that it takes.
USAGE = {
    **{kind: (f"{kind} A B", 2, 2) for kind in STRAIGHT},
    "point": ("point A x y", 1, 1),
    "dot": ("dot x y", 1, 1),
    "text": ("text x y: words", 1, 1),
    "polygon": ("polygon A B C", 3, 16),
    "circle": ("circle O radius", 2, 2),
    "arc": ("arc O A B", 3, 3),
    "angle": ("angle A B C", 3, 3),
    "right": ("right A B C", 3, 3),
}
_NAME = re.compile(r"[^\W\d_](?:[^\W_]|[_{}'′″]){0,7}")


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    item: Item
    # A circle has its centre and a point on it.
    points: list[Vector]

    @property
    def kind(self) -> str:
        return self.item.kind

    @property
    def length(self) -> float:
        return math.dist(*self.points[:2])

    @property
    def degrees(self) -> float:
        """The angle at its second point, up to 180."""
        a, vertex, b = self.points
        return between(a - vertex, b - vertex)

    @property
    def name(self) -> str:
        """A point's name, with any digits as a subscript."""
        return re.sub(r"(?<=[^\W\d_])(\d+)", r"_\1", spelled(self.item.words[0]))


def between(a: Vector, b: Vector) -> float:
    return math.degrees(math.atan2(math.hypot(*np.cross(a, b)), float(a @ b)))


def read(items: Sequence[Item]) -> list[Shape]:
    named: dict[str, Vector] = {}
    for item in items:
        if item.kind == "point":
            if len(item.words) < 2 or not _NAME.fullmatch(item.words[0]):
                raise item.fault("write `point A x y`, with a name of up to 8 characters.")
            at = _position(item, item.words[1:])
            if (named.setdefault(item.words[0], at) != at).any():
                raise item.fault("that name is already used for another point.")
    shapes: list[Shape] = []
    for item in items:
        points = _points(item, named)
        if item.kind == "segment" and len(points) > 2 and not item.label:
            shapes += [Shape(item, list(ends)) for ends in pairwise(points)]
        else:
            shapes.append(Shape(item, points))
    if len(shapes) > MAX_ITEMS:
        raise FigureError(f"A figure has {MAX_ITEMS} points and shapes at most.")
    for shape in shapes:
        usage, least, most = USAGE[shape.kind]
        if not least <= len(shape.points) <= most:
            raise shape.item.fault(f"write `{usage}`.")
    return shapes


def _position(item: Item, words: Sequence[str]) -> Vector:
    parts = [part for word in words for part in coordinates(word)]
    if len(parts) not in (2, 3):
        raise item.fault("a position is x y, or x y z, with no space inside a number.")
    return np.array([*map(item.number, parts), 0.0][:3])


def _points(item: Item, named: dict[str, Vector]) -> list[Vector]:
    words = item.words
    if item.kind == "point":
        return [named[words[0]]]
    if item.kind in ("dot", "text") and not (len(words) == 1 and words[0] in named):
        return [_position(item, words)]
    if item.kind == "circle" and len(words) == 2 and words[1] not in named:
        centre, radius = _named(item, words[0], named)[0], item.number(words[1])
        if radius <= 0:
            raise item.fault("the radius must be above 0.")
        return [centre, centre + np.array([radius, 0, 0])]
    return [at for word in words for at in _named(item, word, named)]


def _named(item: Item, word: str, named: dict[str, Vector]) -> list[Vector]:
    """The point `A` or `(1, 2)`, or the points `ABC`."""
    if len(coordinates(word)) > 1:
        return [_position(item, [word])]
    names = [word] if word in named else re.findall(r".[\d_'′₀-₉]*", word)
    if not named.keys() >= set(names):
        raise item.fault(
            f"no point is called {word[:20]}. Write `{USAGE[item.kind][0]}`, with points that "
            "`point A x y` names, or (x,y)."
        )
    return [named[name] for name in names]
