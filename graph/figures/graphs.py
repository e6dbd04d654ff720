"""Draws axes and the graphs of functions, with any geometry that lies on them."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, pairwise

from graph.figures import scales, truth
from graph.figures.geometry import Geometry, outline
from graph.figures.items import MAX_FORMULA, MAX_LABEL, FigureError, Item, written
from graph.figures.lettering import lettered
from graph.figures.scales import Scale
from graph.figures.shapes import Shape
from graph.figures.sheet import COLOURS, FAINT, GRID, INK, Sheet, around, unit
from graph.figures.spelling import spelled
from graph.figures.view import HEIGHT, WIDTH, View
from graph.maths.curves import Curve, sample
from graph.maths.notation import MathsError, letters, parse, plain
from graph.maths.values import guard
from graph.texts import shorten

MAX_CURVES = 6
_NUMBER_SIZE = 40
# A figure with any of these would lie if its two axes had different scales.
_TRUE_SHAPE = ("circle", "arc", "angle", "right")


def draw(sheet: Sheet, items: Sequence[Item], shapes: Sequence[Shape]) -> None:
    axes = [item for item in items if item.kind == "axis"]
    functions = [item for item in items if item.kind == "y="]
    uprights = {item.number(item.words[0]): item for item in items if item.kind == "x="}
    points = [point for shape in shapes for point in outline(shape)]
    if len(axes) > 2 or len(functions) > MAX_CURVES or any(point[2] for point in points):
        raise FigureError(
            f"A graph is flat, with 2 axes (x, then y) and {MAX_CURVES} curves at most."
        )
    truth.check_coordinates(shapes)
    xs, ys = [*uprights, *(point[0] for point in points)], [point[1] for point in points]
    across = scales.given(axes[0]) if axes else _spanning([-5, 5, *xs], 0)
    curves = [_curve(item, across) for item in functions]
    heights = [height for curve in curves for height in (curve.bottom, curve.top)]
    up = scales.given(axes[1]) if axes[1:] else _spanning([0, *ys, *heights], 0.08)
    for scale, values, letter in ((across, xs, "x"), (up, ys, "y")):
        if beyond := [each for each in values if not scale.low - 1e-9 <= each <= scale.high + 1e-9]:
            raise FigureError(
                f"{letter} = {written(beyond[0])} is off the {letter} axis. Widen it."
            )
    # Under a curve, or on named axes that hold unlike quantities, a polygon is only an area.
    has_areas = bool(curves) or any(axis.label for axis in axes)
    true_shape = any(
        shape.kind in _TRUE_SHAPE
        or "tick" in shape.item.styles
        or (shape.kind == "polygon" and not has_areas)
        for shape in shapes
    )
    view = _view(across, up, true_shape)
    geometry = Geometry(sheet, view, shapes)
    geometry.shade()
    frame = _Frame(sheet, view, across, up)
    frame.draw()
    lines = [
        (item, _pieces(item, view, curve), colour)
        for item, curve, colour in zip(functions, curves, cycle(COLOURS))
    ]
    for x, item in uprights.items():
        foot = complex(frame.place(x, 0).real, -view.corner.imag)
        lines.append((item, [[foot + 2j * view.corner.imag * n / 40 for n in range(41)]], FAINT))
    for item, pieces, colour in lines:
        dashed = "dashed" in item.styles
        for piece in pieces:
            sheet.line(piece, colour, 4 if dashed else 6, dashed=dashed)
    geometry.draw()
    geometry.dots(everywhere=True)
    frame.name_axes([axis.label for axis in axes])
    geometry.label()
    frame.number(has_origin=any(s.kind == "point" and s.name == "O" for s in shapes))
    for item, pieces, colour in lines:
        _name_curve(sheet, item, pieces, colour)
    marked = (shape.points[0] for shape in shapes if shape.kind in ("point", "dot"))
    sheet.captions += [f"({written(x)}, {written(y)})" for x, y, _ in marked]


def _spanning(values: Sequence[float], margin: float) -> Scale:
    low, high = min(values), max(values)
    spare = (high - low) * margin if high - low > scales.MIN_RANGE else 1
    return scales.covering(low - spare, high + spare)


def _curve(item: Item, across: Scale) -> Curve:
    if len(item.words[0]) > MAX_FORMULA:
        raise item.fault(f"a formula may have {MAX_FORMULA} characters at most.")
    try:
        guard(tree := parse(plain(item.words[0]).strip()))
        if len(letters(tree)) > 1:
            raise item.fault("it has more than one variable. Give the others values.")
        return sample("It", tree, across.low, across.high)
    except MathsError as error:
        raise item.fault(str(error)) from None


def _view(across: Scale, up: Scale, true_shape: bool) -> View:
    width, height = across.high - across.low, up.high - up.low
    x, y = WIDTH / width, HEIGHT / height
    if true_shape or 0.6 < x / y < 1.6:
        x = y = min(x, y)
    else:
        y *= 0.85
    if min(width * x, height * y) < 100:
        raise FigureError("Shapes need one scale on both axes, so give the axes similar ranges.")
    middle = complex((across.low + across.high) * x, (up.low + up.high) * y) / 2
    return View((x, y * 1j, 0j), -middle, complex(width * x, height * y) / 2)


def _pieces(item: Item, view: View, curve: Curve) -> list[list[complex]]:
    """The unbroken parts of a curve that lie within the frame."""
    places = view.origin + curve.xs * view.steps[0] + curve.ys.clip(-1e200, 1e200) * view.steps[1]
    pieces: list[list[complex]] = []
    for a, b in pairwise(map(complex, places)):
        if not math.isnan(abs(a - b)) and (part := view.clipped(a, b, 0, 1)):
            if pieces and abs(pieces[-1][-1] - part[0]) < 0.01:
                pieces[-1].append(part[1])
            else:
                pieces.append(part)
    if not pieces:
        raise item.fault("none of it lies within the axes.")
    return pieces


def _name_curve(sheet: Sheet, item: Item, pieces: list[list[complex]], colour: str) -> None:
    formula = re.sub(r"(?<=\d)\*(?=[A-Za-z(])", "", spelled(item.words[0])).replace("*", "·")
    formula = re.sub(r"(?<=[\w)])([-+])(?![^(]*\))", r" \1 ", formula)
    side = item.source.partition("=")[0].strip()
    text = shorten(f"{side} = {formula}", MAX_LABEL + 10) if item.label is None else item.label
    steps = [step for piece in pieces for step in pairwise(piece)][::-1]
    spots = [
        (at + normal * gap, normal)
        for at, before in ((b, a) for a, b in steps[len(steps) // 20 :: len(steps) // 40 + 1])
        for normal in (unit(at - before) * 1j, unit(at - before) * -1j)
        for gap in (14, 30)
    ]
    inside = [spot for spot in spots if abs((spot[0] + spot[1] * 170).real) < WIDTH / 2 - 60]
    above = [(at + 16j, 1j) for at in [max((b for _, b in steps), key=lambda at: at.imag)]]
    if text and sheet.try_label(text, [*inside, *above], colour, 50):
        sheet.captions.append(text)
    else:
        sheet.label(text, spots, colour)


class _Frame:
    """The grid, the axes and their numbers. An axis runs along the edge if 0 is out of range."""

    def __init__(self, sheet: Sheet, view: View, across: Scale, up: Scale) -> None:
        self._sheet, self._view = sheet, view
        if view.steps[0] == view.steps[1].imag and not up.form and len(up.ticks) > 1:
            same = replace(up, step=across.step)
            up = same if 2 < len(same.ticks) <= 30 and not across.form else up
        self._across, self._up = across, up
        self._x, self._y = (min(max(0, scale.low), scale.high) for scale in (across, up))
        self._tips = self.place(across.high, self._y) + 50, self.place(self._x, up.high) + 50j

    def place(self, x: float, y: float) -> complex:
        return self._view.origin + x * self._view.steps[0] + y * self._view.steps[1]

    def draw(self) -> None:
        sheet, across, up, place = self._sheet, self._across, self._up, self.place
        for x in across.ticks:
            sheet.line([place(x, up.low), place(x, up.high)], GRID, 2)
        for y in up.ticks:
            sheet.line([place(across.low, y), place(across.high, y)], GRID, 2)
        sheet.arrow([place(across.low, self._y), self._tips[0]], INK, 3)
        sheet.arrow([place(self._x, up.low), self._tips[1]], INK, 3)
        for x in across.ticks:
            sheet.line([place(x, self._y), place(x, self._y) + 9j], INK, 3)
        for y in up.ticks:
            sheet.line([place(self._x, y), place(self._x, y) + 9], INK, 3)

    def name_axes(self, labels: Sequence[str | None]) -> None:
        names = [*labels, None, None]
        for tip, way, name, usual in zip(self._tips, (1, 1j), names, "xy", strict=False):
            self._sheet.label(name or usual, around(tip, way, (18, 30)), caption=bool(name))

    def number(self, *, has_origin: bool) -> None:
        """A number that a line would cross moves aside or over its axis, or is left out."""
        across, up, size = self._across, self._up, 2 * self._view.corner
        widest = max(
            (lettered(across.name(x), _NUMBER_SIZE).width for x in across.ticks), default=0
        )
        numbers: list[tuple[str, complex, complex]] = [
            *(
                (across.name(x), self.place(x, self._y), -1j)
                for x in across.named(size.real, widest + 26)
            ),
            *((up.name(y), self.place(self._x, y), -1) for y in up.named(size.imag, 60)),
        ]
        crossing = self.place(0, 0) if self._x == self._y == 0 else None
        if crossing is not None and not has_origin:
            corners = [(crossing + 12 * way, way) for way in map(unit, (-1 - 1j, 1 - 1j, -1 + 1j))]
            self._sheet.try_label("O", corners, FAINT, _NUMBER_SIZE)
        for text, at, way in numbers:
            if at != crossing:
                spots = [(at + way * (14 + aside * 1j), way) for aside in (0, 14, -14, 28, -28)]
                spots += [(at - way * gap, -way) for gap in (20, 34)]
                self._sheet.try_label(text, spots, FAINT, _NUMBER_SIZE)
