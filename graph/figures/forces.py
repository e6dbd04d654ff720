"""Draws a force diagram: one body, what it rests on or hangs from, and the forces on it."""

import cmath
import math
import re
from collections.abc import Sequence

from graph.figures.items import ANGLE_TOLERANCE, FigureError, Item, amount, check_scale, written
from graph.figures.sheet import BLUE, FAINT, INK, RED, SHADE, Sheet, around, heading

KINDS = ("body", "force", "floor", "slope", "wall", "rope", "arrow", "angle")
MAX_FORCES = 10
MAX_RATIO = 20
SLOPES = (5, 75)
_LONGEST, _SHORTEST, _DOWNHILL = 350, 50, 620
_HALF_WIDTH, _HALF_HEIGHT = 74, 52
_GROUND = "#f1f3f6"
_WEIGHT = re.compile(r"(?:mg|G|F_?\{?[gG]\}?|[Ww]eight|[Gg]ravity|重力 ?(?:G|mg)?)(?: ?=.*)?")
_NORMAL = re.compile(r"(?:N|F_?\{?[nN]\}?|[Nn]ormal(?: force)?|支持力 ?(?:N|F_?N)?)(?: ?=.*)?")


def draw(sheet: Sheet, items: Sequence[Item]) -> None:
    def of(*kinds: str) -> list[Item]:
        return [item for item in items if item.kind in kinds]

    bodies, surfaces, forces = of("body"), of("floor", "slope"), of("force")
    if len(bodies) > 1 or len(surfaces) > 1 or len(of("force", "arrow", "rope")) > MAX_FORCES:
        raise FigureError(
            f"A force diagram has 1 body, 1 floor or slope, and {MAX_FORCES} arrows and ropes at "
            "most. Draw each body in a figure of its own."
        )
    for item in of("body", "floor", "wall"):
        if item.words:
            raise item.fault("it takes only a label. Write `slope 30` or `rope` as its own item.")
    slope = _slope(surfaces[0]) if of("slope") else 0
    ball = any("ball" in body.styles for body in bodies)
    half = _HALF_HEIGHT + 10 * ball
    arrows = _arrows(forces, slope)
    _check_directions(arrows, slope if surfaces and not of("wall") else None)

    corner = _surface(sheet, slope, half) if surfaces else 0j
    left = -(half if ball else _HALF_WIDTH)
    if of("wall"):
        _hatched(sheet, left + 460j, left - (half if surfaces else 400) * 1j)
    ropes = [(item, _direction(item, (item.words or ["up"])[0], slope)) for item in of("rope")]
    for _, way in ropes:
        if of("wall") and way.real * 460 < left:
            sheet.line([0j, way * left / way.real], FAINT, 4)
            continue
        sheet.line([0j, way * 460], FAINT, 4)
        along = 1 if way.imag > 0.3 else way * -1j
        _hatched(sheet, way * 460 + along * 90, way * 460 - along * 90)
    _body(sheet, slope, half, ball=ball)
    tips = _draw_forces(sheet, arrows)
    marks = [_angle(sheet, item, slope, arrows) for item in of("angle")]
    motions = [_motion(sheet, item, slope, tips) for item in of("arrow")]
    sheet.dot(0j, INK, 8)

    for (item, way), tip in zip(arrows, tips, strict=False):
        sheet.label(item.label, around(tip, way / abs(way), (14, 26, 44, 70)), _colour(item))
    for item, way in zip(of("angle"), marks, strict=True):
        sheet.label(item.label, [(way * gap, way) for gap in range(140, 300, 10)])
    for item, at in zip(of("arrow"), motions, strict=True):
        sheet.label(item.label, around(at, 1j), "#047857")
    for item in of("slope"):
        way = heading(slope / 2)
        text = f"{written(slope)}°" if item.label is None else item.label
        sheet.label(text, [(corner + way * gap, way) for gap in range(105, 330, 10)])
    for item in bodies:
        sheet.label(item.label, around(0j, heading(160 + slope), (80, 100, 125)))
    for item, way in ropes:
        sheet.label(item.label, around(way * 410, way * 1j))
    for item in of("floor", "wall"):
        at, way = (300 - (half + 24) * 1j, -1j) if item.kind == "floor" else (-100 + 300j, -1)
        sheet.label(item.label, around(at, way))


def _slope(item: Item) -> float:
    degrees = item.number(item.words[0].removesuffix("°")) if len(item.words) == 1 else 0
    if not SLOPES[0] <= degrees <= SLOPES[1]:
        raise item.fault(f"give {SLOPES[0]} to {SLOPES[1]} degrees. It rises to the right.")
    stated = amount(item.label)
    if stated and stated[1] == "°" and abs(stated[0] - degrees) > ANGLE_TOLERANCE:
        raise item.fault(f"the label says {item.label}, but the slope is {written(degrees)}°.")
    return degrees


def _direction(item: Item, word: str, slope: float) -> complex:
    named = {"right": 0, "up": 90, "left": 180, "down": 270, "normal": slope + 90}
    named |= {"upslope": slope, "downslope": slope + 180, "into": slope + 270}
    if word in named:
        return heading(named[word])
    if word.isalpha():
        raise item.fault(f"a direction is {', '.join(named)}, or degrees anticlockwise from right.")
    return heading(item.number(word.removesuffix("°")))


def _arrows(forces: Sequence[Item], slope: float) -> list[tuple[Item, complex]]:
    """Each force as a vector on the sheet."""
    sizes = []
    for item in forces:
        if len(item.words) not in (1, 2):
            raise item.fault("write `force direction size: label`.")
        sizes.append(item.number(item.words[1]) if item.words[1:] else 1)
        if sizes[-1] <= 0:
            raise item.fault("its size must be above 0. Leave out a force of 0.")
    sized = list(zip(forces, sizes, strict=True))
    check_scale(sized, "Give sizes in proportion to the labels.")
    for item, size in sized:
        if size * MAX_RATIO < max(sizes):
            raise item.fault(f"it is too small to see: under 1/{MAX_RATIO} of the largest force.")
    longest: float = _LONGEST if len(set(sizes)) > 1 else 280
    # The weight is usually the longest, and must not end on the ground under a slope.
    ground = _HALF_HEIGHT + _DOWNHILL * heading(slope).imag
    longest = min(longest, ground - 100) if ground > _LONGEST else max(longest, ground + 70)
    return [
        (item, _direction(item, item.words[0], slope) * max(size / max(sizes) * longest, _SHORTEST))
        for item, size in sized
    ]


def _check_directions(arrows: Sequence[tuple[Item, complex]], surface: float | None) -> None:
    for item, way in arrows:
        if _WEIGHT.fullmatch(item.label or "") and not _is_along(way, -1j):
            raise item.fault("weight points straight down. Use the direction `down`.")
        normal = surface is not None and _NORMAL.fullmatch(item.label or "")
        if normal and not _is_along(way, heading((surface or 0) + 90)):
            raise item.fault(
                "it must be at right angles to the surface. Use the direction `normal`."
            )


def _is_along(a: complex, b: complex) -> bool:
    return abs(math.degrees(cmath.phase(a / b))) <= ANGLE_TOLERANCE


def _colour(force: Item) -> str:
    return BLUE if "dashed" in force.styles else RED


def _hatched(sheet: Sheet, a: complex, b: complex) -> None:
    """A fixed surface, whose solid side is on the right of the way from `a` to `b`."""
    way = (b - a) / abs(b - a)
    for step in range(20, int(abs(b - a)) + 1, 26):
        sheet.line([a + way * step, a + way * (step - 18 - 18j)], FAINT, 2.5)
    sheet.line([a, b])


def _surface(sheet: Sheet, slope: float, half: float) -> complex:
    """Draw the floor or slope under the body, and return the foot of the slope."""
    way = heading(slope)
    touch = -1j * way * half
    if not slope:
        _hatched(sheet, touch - 420, touch + 420)
        return touch
    foot, top = touch - way * _DOWNHILL, touch + way * 300
    corner = complex(top.real, foot.imag)
    sheet.fill([foot, top, corner], _GROUND)
    sheet.line([foot, top, corner])
    _hatched(sheet, foot - 30, corner + 30)
    sheet.line([foot + 95 * heading(slope * n / 20) for n in range(21)], INK, 3)
    return foot


def _body(sheet: Sheet, slope: float, half: float, *, ball: bool) -> None:
    corners = [complex(x * _HALF_WIDTH, y * half) for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1))]
    edge = [half * heading(n * 4) for n in range(90)] if ball else corners
    edge = [at * heading(slope) for at in edge]
    sheet.fill(edge, SHADE, solid=True)
    sheet.line([*edge, edge[0]])


def _draw_forces(sheet: Sheet, arrows: Sequence[tuple[Item, complex]]) -> list[complex]:
    """Forces act at the centre. Those in one direction lie side by side. Returns their tips."""
    tips = []
    for number, (item, way) in enumerate(arrows):
        alike = [at for at, (_, other) in enumerate(arrows) if _is_along(way, other)]
        start = way / abs(way) * 30j * (alike.index(number) - (len(alike) - 1) / 2)
        dashed = "dashed" in item.styles
        sheet.arrow([start, start + way], _colour(item), 5 if dashed else 7, dashed=dashed)
        tips.append(start + way)
    return tips


def _angle(
    sheet: Sheet, item: Item, slope: float, arrows: Sequence[tuple[Item, complex]]
) -> complex:
    """Mark the angle between two directions from the body, and return the direction between."""
    if len(item.words) != 2:
        raise item.fault("in a force diagram, give two directions, as in `angle right 30: θ`.")
    a, b = (_direction(item, word, slope) for word in item.words)
    sweep, stated = math.degrees(cmath.phase(b / a)), amount(item.label)
    if abs(sweep) < 1 or (
        stated and stated[1] == "°" and abs(stated[0] - abs(sweep)) > ANGLE_TOLERANCE
    ):
        raise item.fault(f"those directions are {abs(sweep):.1f}° apart.")
    for arm in (a, b):
        if not any(_is_along(arm, way) and abs(way) > 130 for _, way in arrows):
            sheet.line([arm * 80, arm * 260], FAINT, 3, dashed=True)
    sheet.line([a * 130 * heading(sweep * n / 30) for n in range(31)], INK, 3)
    return a * heading(sweep / 2)


def _motion(sheet: Sheet, item: Item, slope: float, tips: list[complex]) -> complex:
    """An arrow for a velocity or acceleration, which stands clear of the body and the others."""
    if len(item.words) not in (1, 2):
        raise item.fault("in a force diagram, write `arrow direction: label`.")
    way = _direction(item, item.words[0], slope)
    turns = (0, 180, 45, 135) if abs(way.real) < 0.01 else (45, 135, 65, 115, 30, 150)
    places = [330 * heading(slope + turn) for turn in turns]
    busy = [tip * share for tip in tips for share in (0.6, 1, 1.2)]
    at = max(places, key=lambda at: min([220, *(abs(at - each) for each in busy)]))
    sheet.arrow([at - way * 70, at + way * 70], "#047857", 5)
    tips.append(at)
    return at
