"""`View`: where on the sheet a point of a geometry figure or graph goes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graph.figures.items import FigureError
from graph.figures.shapes import Shape, Vector

WIDTH, HEIGHT = 820, 760
FLAT = (1, 1j, 0j)
# How a step away from the reader looks in a drawing of a solid.
_DEPTH = 0.42 + 0.28j
# How x, y and z look, by the side of the solid on which its hidden corner lies.
_SOLID: dict[tuple[float, ...], tuple[complex, complex, complex]] = {
    (-1, 1, -1): (1, _DEPTH, 1j),
    (-1, -1, -1): (-_DEPTH, 1, 1j),
    (1, 1, -1): (_DEPTH, -1, 1j),
    (1, -1, -1): (-1, -_DEPTH, 1j),
    (-1, -1, 1): (1, 1j, _DEPTH),
}


@dataclass(frozen=True, slots=True)
class View:
    # What a step of 1 along x, y and z is on the sheet.
    steps: tuple[complex, ...]
    origin: complex
    # The top right corner of the frame, which is centred on the sheet.
    corner: complex

    def __call__(self, point: Vector) -> complex:
        return self.origin + complex(point @ self.steps)

    def clipped(self, a: complex, b: complex, low: float, high: float) -> list[complex]:
        """What the frame holds of the line through `a` (at 0) and `b` (at 1), between two marks."""
        way = b - a
        for at, step, edge in (
            (a.real, way.real, self.corner.real + 1),
            (a.imag, way.imag, self.corner.imag + 1),
        ):
            if abs(step) > 1e-9:
                enters, leaves = sorted([(-edge - at) / step, (edge - at) / step])
                low, high = max(low, enters), min(high, leaves)
            elif abs(at) > edge:
                return []
        return [a + way * low, a + way * high] if low < high else []


def fitted(shapes: Sequence[Shape], extent: Sequence[Vector]) -> View:
    """The view in which the points of `extent` fill the frame, on one scale for all directions."""
    steps = _solid(shapes) if any(point[2] for point in extent) else FLAT
    seen = np.array(extent) @ np.array(steps)
    low, high = complex(seen.real.min(), seen.imag.min()), complex(seen.real.max(), seen.imag.max())
    if abs(size := high - low) < 1e-6:
        raise FigureError("The figure needs two points or more, at least 0.000001 apart.")
    # Lines and rays run on beyond their points.
    spare = 90 * any(shape.kind in ("line", "ray") for shape in shapes)
    scale = 1 / max(size.real / (WIDTH - spare), size.imag / (HEIGHT - spare))
    corner = size * scale / 2 + spare * (1 + 1j)
    return View(tuple(step * scale for step in steps), -(low + high) / 2 * scale, corner)


def _solid(shapes: Sequence[Shape]) -> tuple[complex, complex, complex]:
    """Models lay out their axes in several ways, so look from where the dashed corner is hidden."""
    dashed: Counter[tuple[float, ...]] = Counter()
    shown: set[tuple[float, ...]] = set()
    for shape in shapes:
        if shape.kind in ("segment", "polygon"):
            ends = [tuple(point) for edge in pairwise(shape.points) for point in edge]
            (dashed if "dashed" in shape.item.styles else shown).update(ends)
    hidden = [point for point, _ in dashed.most_common() if point not in shown]
    usual = _SOLID[-1, 1, -1]
    if not (hidden and shown):
        return usual
    return _SOLID.get(tuple(np.sign(hidden[0] - np.mean(list(shown), axis=0))), usual)
