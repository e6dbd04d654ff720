"""`View`: where on the sheet a point of a geometry figure or graph goes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from graph.figures.items import FigureError
from graph.figures.shapes import Shape, Vector

WIDTH, HEIGHT = 820, 760
FLAT = (1, 1j, 0j)
# The ways in which a step away from the reader may look in a drawing of a solid, best first.
_DEPTHS = (0.35 + 0.35j, 0.42 + 0.27j, 0.28 + 0.4j, 0.46 + 0.19j, 0.2 + 0.42j)
# Where x, y and z point (right, away, up), by the side of the solid that its hidden corner is on.
_RIGHT, _AWAY, _UP = np.eye(3)
_LAYOUTS: dict[tuple[float, ...], tuple[Vector, Vector, Vector]] = {
    (-1, 1, -1): (_RIGHT, _AWAY, _UP),
    (-1, -1, -1): (-_AWAY, _RIGHT, _UP),
    (1, 1, -1): (_AWAY, -_RIGHT, _UP),
    (1, -1, -1): (-_RIGHT, -_AWAY, _UP),
    (-1, -1, 1): (_RIGHT, _UP, _AWAY),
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


def _solid(shapes: Sequence[Shape]) -> tuple[complex, ...]:
    """The oblique view in which no corner seems to lie on an edge that it is not on."""
    lines = [shape.points for shape in shapes if shape.kind == "segment"]
    lines += [[*shape.points, shape.points[0]] for shape in shapes if shape.kind == "polygon"]
    layout = np.array(_layout(shapes))
    # A cone or cylinder is seen from the front, so that its circles lie level.
    level = [0.3j] if any(shape.kind == "circle" for shape in shapes) else []
    views = [layout @ np.array([1, depth, 1j]) for depth in (*level, *_DEPTHS)]
    if not lines:
        return tuple(views[0])
    starts, ends = np.array([edge for line in lines for edge in pairwise(line)]).swapaxes(0, 1)
    ways, corners = ends - starts, np.unique([*starts, *ends], axis=0)[:, None] - starts
    apart = np.linalg.norm(np.cross(corners, ways), axis=2) > (ways**2).sum(axis=1) / 100

    def clearance(steps: NDArray[np.complex128]) -> float:
        edges, seen = ways @ steps + 1e-12, corners @ steps
        gaps = abs(seen - edges * (seen / edges).real.clip(0, 1)) / abs(edges).max()
        return float(gaps[apart].min(initial=0.07))

    return tuple(max(views, key=clearance))


def _layout(shapes: Sequence[Shape]) -> tuple[Vector, Vector, Vector]:
    """Models lay out their axes in several ways, so look from where the dashed corner is hidden."""
    dashed: Counter[tuple[float, ...]] = Counter()
    shown: set[tuple[float, ...]] = set()
    for shape in shapes:
        if shape.kind in ("segment", "polygon"):
            ends = [tuple(point) for edge in pairwise(shape.points) for point in edge]
            (dashed if "dashed" in shape.item.styles else shown).update(ends)
    hidden = [point for point, _ in dashed.most_common() if point not in shown]
    usual = _LAYOUTS[-1, 1, -1]
    if not (hidden and shown):
        return usual
    return _LAYOUTS.get(tuple(np.sign(hidden[0] - np.mean(list(shown), axis=0))), usual)
