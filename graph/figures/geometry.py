"""Draws points, lines, polygons, circles and angles, with their marks and labels."""

import cmath
import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from graph.figures.items import ANGLE_TOLERANCE
from graph.figures.shapes import STRAIGHT, Shape, Vector
from graph.figures.sheet import BLUE, FAINT, INK, RED, SHADE, Sheet, Spot, around, unit
from graph.figures.truth import stated_degrees
from graph.figures.view import View

# In pixels. Anything shorter cannot be told from a point on a phone.
MIN_LENGTH = 12
_ALONG = (0.5, 0.44, 0.56, 0.38, 0.62, 0.3, 0.7)


def outline(shape: Shape) -> list[Vector]:
    """The points that its line passes through. An arc runs anticlockwise."""
    if shape.kind not in ("circle", "arc"):
        return [*shape.points, shape.points[0]] if shape.kind == "polygon" else shape.points
    centre, start = shape.points[0], shape.points[1] - shape.points[0]
    end = shape.points[-1] - centre
    upright = abs(start[2]) + abs(end[2]) > 1e-9
    across = _across(start, end) if upright else np.cross([0, 0, 1], start)
    sweep = math.atan2(end @ across, end @ start) % math.tau if shape.kind == "arc" else math.tau
    return _turning(centre, start, across, sweep)


def _across(start: Vector, end: Vector) -> Vector:
    """`start`, turned a quarter of the way round towards `end`."""
    across = end - start * (end @ start) / (start @ start)
    if math.hypot(*across) < 1e-6 * math.hypot(*end):
        across = np.cross([0, 0, 1] if start[:2].any() else [0, 1, 0], start)
    return np.asarray(across * math.hypot(*start) / math.hypot(*across))


def _turning(centre: Vector, start: Vector, across: Vector, sweep: float) -> list[Vector]:
    return [centre + start * math.cos(t) + across * math.sin(t) for t in np.linspace(0, sweep, 121)]


class Geometry:
    """Its steps are separate, so that a graph can put its axes and curves between them."""

    def __init__(self, sheet: Sheet, view: View, shapes: Sequence[Shape]) -> None:
        self._sheet, self._view, self._shapes = sheet, view, shapes
        self._paths = {shape: [view(point) for point in outline(shape)] for shape in shapes}
        placed = {view(point) for shape in shapes for point in shape.points}
        self._middle = sum(placed) / max(len(placed), 1)
        self._spots: dict[Shape, list[Spot]] = {}

    def shade(self) -> None:
        for shape in self._of("polygon", "circle", "arc"):
            if "shaded" in shape.item.styles:
                centre = [self._view(shape.points[0])] if shape.kind == "arc" else []
                self._sheet.fill([*centre, *self._paths[shape]], SHADE)

    def draw(self) -> None:
        for shape in self._of(*STRAIGHT, "polygon", "circle", "arc", "angle", "right"):
            path = self._paths[shape]
            if max(abs(at - path[0]) for at in path) < MIN_LENGTH:
                raise shape.item.fault("it is too small to see beside the rest of the figure.")
        for shape in self._of("angle", "right"):
            self._angle(shape)
        for shape in self._of("polygon", "circle", "arc"):
            (self._polygon if shape.kind == "polygon" else self._round)(shape)
        for shape in self._of(*STRAIGHT):
            self._straight(shape)

    def dots(self, *, everywhere: bool = False) -> None:
        """A corner needs no dot."""
        ends = [at for shape in self._of("segment", "arrow") for at in self._paths[shape]]
        corners = {at for shape in self._of("polygon") for at in self._paths[shape]}
        corners |= {at for at in ends if ends.count(at) > 1}
        corners |= {self._paths[shape][1] for shape in self._of("arrow")}
        corners -= {self._view(shape.points[0]) for shape in self._of("circle", "arc")}
        for shape in self._of("point", "dot"):
            [at], hollow = self._paths[shape], "open" in shape.item.styles
            plain = shape.item.label != "" and (everywhere or at not in corners)
            if shape.kind == "dot" or hollow or plain:
                self._sheet.dot(at, INK, 12 if hollow or everywhere else 8, hollow=hollow)

    def label(self) -> None:
        sheet = self._sheet
        points = self._of("point", "dot")
        ways = [sheet.openest(at, at - self._middle) for at in (self._paths[p][0] for p in points)]
        for shape, way in zip(points, ways, strict=True):
            text, name = shape.item.label, shape.name if shape.kind == "point" else ""
            # A bare name is no answer, though "B" would be taken for a choice.
            own = text not in (None, name)
            text = name if text is None else name + text if text[:1] == "(" else text
            sheet.label(text, around(self._paths[shape][0], way, (16, 28, 42)), caption=own)
        for shape in self._of("angle", "right"):
            text = shape.item.label or ""
            bare = text.replace(".", "").isdigit() and stated_degrees(shape)
            sheet.label(text + "°" if bare else text, self._spots[shape], RED)
        for shape in self._of(*STRAIGHT):
            sheet.label(shape.item.label, self._spots[shape], BLUE)
        for shape in self._of("circle", "arc"):
            centre, path = self._view(shape.points[0]), self._paths[shape]
            best = 15 if shape.kind == "circle" else 60
            ring = [path[at] for at in sorted(range(121), key=lambda at: abs(at - best))]
            spots = [(at + 14 * unit(at - centre), unit(at - centre)) for at in ring]
            sheet.label(shape.item.label, spots, BLUE)
        for shape in self._of("polygon", "text"):
            at = complex(np.mean([self._view(point) for point in shape.points]))
            sheet.label(shape.item.label, [(at, 0j), *around(at, 1j, (0, 20, 50))], BLUE)

    def _of(self, *kinds: str) -> list[Shape]:
        return [shape for shape in self._shapes if shape.kind in kinds]

    def _round(self, shape: Shape) -> None:
        """The far half of a circle is hidden if a solid stands on it."""
        path, dashed, height = self._paths[shape], _is_dashed(shape), shape.points[0][2]
        covered = any(point[2] > height for each in self._shapes for point in each.points)
        if shape.kind == "circle" and covered and not dashed:
            right = max(range(120), key=lambda at: path[at].real)
            ring = [*path[right:120], *path[: right + 1]]
            path, far = sorted([ring[:61], ring[60:]], key=lambda half: half[30].imag)
            self._sheet.line(far, INK, 4, dashed=True)
        self._sheet.line(path, INK, 5 - dashed, dashed=dashed)

    def _polygon(self, shape: Shape) -> None:
        """A side that is also a segment is left to that segment, which may be dashed."""
        path, dashed = self._paths[shape], _is_dashed(shape)
        own = [set(self._paths[each]) for each in self._of("segment") if _is_dashed(each)]
        for side in pairwise(path):
            if set(side) not in own:
                self._sheet.line(side, INK, 5 - dashed, dashed=dashed)

    def _straight(self, shape: Shape) -> None:
        sheet, styles, dashed = self._sheet, shape.item.styles, _is_dashed(shape)
        a, b = path = self._paths[shape]
        if shape.kind in ("line", "ray"):
            beyond = 90 / abs(b - a) if self._view.steps[2] else math.inf
            path = self._view.clipped(a, b, -beyond if shape.kind == "line" else 0, 1 + beyond)
        (sheet.arrow if shape.kind == "arrow" else sheet.line)(path, INK, 5 - dashed, dashed=dashed)
        start, end = path
        way = unit(b - a)
        ticks, chevrons = styles.get("tick", 0), styles.get("parallel", 0)
        middle = self._clear_place(shape, start, end)
        for number in range(ticks):
            at = middle + way * 13 * (number - (ticks - 1) / 2)
            sheet.line([at + 15j * way, at - 15j * way], RED, 4)
        # Parallel marks all point the same way, whichever way their lines were given.
        forward = way if (way / (1 + 0.3j)).real > 0 else -way
        for number in range(chevrons):
            at = middle + forward * (18 * number + (55 if ticks else 0))
            sheet.line([at - forward * (18 + 13j), at, at - forward * (18 - 13j)], RED, 4)
        side = self._outside(a, b)
        if shape.kind in ("line", "ray"):
            self._spots[shape] = around(end, way)
            return
        if shape.item.label and self._is_divided(a, b) and not self._has_beyond(a, side):
            # Beside the line, the label would seem to be that of one part.
            a, b = a + 84 * side, b + 84 * side
            for stroke in ([a, b], [a - 12 * side, a + 12 * side], [b - 12 * side, b + 12 * side]):
                sheet.line(stroke, FAINT, 3)
        spots = [
            (a + (b - a) * along + normal * gap, normal)
            for alongs in (_ALONG[:5], _ALONG[5:])
            for normal in (side, -side)
            for along in alongs
            for gap in (14, 26)
        ]
        # A label that is as near to another line could be taken for that one's.
        others = [edge for edge in self._edges() if {*edge} != {*self._paths[shape]}]
        self._spots[shape] = sorted(
            spots, key=lambda spot: any(_gap(spot[0] + 34 * spot[1], *edge) < 72 for edge in others)
        )

    def _edges(self) -> list[tuple[complex, complex]]:
        return [
            edge for each in self._of(*STRAIGHT, "polygon") for edge in pairwise(self._paths[each])
        ]

    def _clear_place(self, shape: Shape, a: complex, b: complex) -> complex:
        """A place for marks, near the middle of a line but away from points and crossings."""
        busy = [at for each in self._of("point", "angle", "right") for at in self._paths[each]]
        for other in self._of(*STRAIGHT):
            c, d = ((at - a) / (b - a) for at in self._paths[other])
            if other is not shape and c.imag * d.imag < -1e-9:
                busy.append(a + (b - a) * (c + (d - c) * c.imag / (c.imag - d.imag)))
        alongs = (*_ALONG, 0.22, 0.78) if shape.kind == "segment" else (0.8, 0.2, 0.7, 0.3, 0.5)
        places = [a + (b - a) * along for along in alongs]
        room = min(70, abs(b - a) / 4)
        return max(places, key=lambda at: min([room, *(abs(at - each) for each in busy)]))

    def _outside(self, a: complex, b: complex) -> complex:
        """The direction from a line that leads out of its polygon, or else out of the figure."""
        normal = unit(b - a) * 1j
        paths = [self._paths[shape] for shape in self._of("polygon")]
        owners = [path[1:] for path in paths if a in path and b in path]
        middle = sum(owners[0]) / len(owners[0]) if len(owners) == 1 else self._middle
        return normal if (((a + b) / 2 - middle + 0.1 + 0.2j) / normal).real > 0 else -normal

    def _is_divided(self, a: complex, b: complex) -> bool:
        named = (self._paths[each][0] for each in self._of("point") if each.item.label != "")
        places = ((at - a) / (b - a) for at in named)
        return any(0.05 < at.real < 0.95 and abs(at.imag) < 0.005 for at in places)

    def _has_beyond(self, at: complex, side: complex) -> bool:
        return any(((each - at) / side).real > 5 for path in self._paths.values() for each in path)

    def _is_split(self, angle: Shape) -> bool:
        """Whether a line leaves the vertex between the arms. A small arc would then be unclear."""
        a, vertex, b = self._paths[angle]
        lines = [self._paths[each] for each in self._of(*STRAIGHT)]
        ends = [end for line in lines if vertex in line for end in line if end != vertex]
        whole = cmath.phase((b - vertex) / unit(a - vertex)) or 1
        return any(
            0.05 < cmath.phase((end - vertex) / unit(a - vertex)) / whole < 0.95 for end in ends
        )

    def _angle(self, shape: Shape) -> None:
        view, (a, vertex, b) = self._view, shape.points
        scale = max(map(abs, view.steps))
        first, second = ((end - vertex) / math.dist(end, vertex) / scale for end in (a, b))
        at, stated = view(vertex), stated_degrees(shape) or 0
        arm = min(abs(view(end) - at) for end in (a, b))
        sweep = math.radians(shape.degrees - 360 if stated > 180 else shape.degrees)
        across = _across(first, second)
        if shape.kind == "right" or (stated == 90 and abs(shape.degrees - 90) < ANGLE_TOLERANCE):
            side = min(34, arm * 0.4)
            square = [view(vertex + side * step) for step in (first, first + second, second)]
            self._sheet.line(square, RED, 4)
            radius = side * 1.3
        else:
            # Neighbouring angles get arcs of different sizes, or they would look like one.
            earlier = sum(self._paths[other][1] == at for other in self._spots)
            least = 130 if shape.item.label and self._is_split(shape) else 52
            radius = min(max(least, 2400 / max(shape.degrees, 9)), arm * 0.45) + 13 * (earlier % 3)
            for number in range(shape.item.styles.get("tick", 1)):
                radius += 10 * bool(number)
                arc = _turning(vertex, first * radius, across * radius, sweep)
                self._sheet.line([view(point) for point in arc], RED, 4)
        fan = [view(point) - at for point in _turning(vertex, first, across, sweep)]
        self._spots[shape] = [
            (at + fan[place] * radius + unit(fan[place]) * gap, unit(fan[place]))
            for gap in range(10, round(min(max(arm * 0.6 - radius, 40), 170)), 10)
            for place in (60, 50, 70, 34, 86)
        ]


def _is_dashed(shape: Shape) -> bool:
    return "dashed" in shape.item.styles


def _gap(at: complex, a: complex, b: complex) -> float:
    """The distance from a position to the segment from `a` to `b`."""
    along = min(max(((at - a) / unit(b - a)).real, 0), abs(b - a))
    return abs(at - a - unit(b - a) * along)
