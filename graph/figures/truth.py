"""Refuses a geometry figure whose marks or labels its own coordinates contradict."""

import math
import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from graph.figures.items import (
    ANGLE_TOLERANCE,
    SIZE_TOLERANCE,
    amount,
    check_scale,
    coordinates,
    evaluate,
    written,
)
from graph.figures.shapes import STRAIGHT, Shape, between

_MOVE = "Move the points so that it is true. The points of a solid need x y z."


def check(shapes: Sequence[Shape]) -> None:
    for shape in shapes:
        _check_form(shape)
    straight = [shape for shape in shapes if shape.kind in STRAIGHT]
    angles = [shape for shape in shapes if shape.kind in ("angle", "right")]
    for shape in angles:
        stated = 90 if shape.kind == "right" else stated_degrees(shape)
        if stated is not None and abs(min(stated, 360 - stated) - shape.degrees) > ANGLE_TOLERANCE:
            raise shape.item.fault(
                f"the angle at the middle point is {shape.degrees:.1f}°. {_MOVE}"
            )
    segments = [shape for shape in straight if shape.kind == "segment"]
    check_scale(((shape.item, shape.length) for shape in segments), _MOVE)
    for a, b in combinations(segments, 2):
        if _said_equal(a, b) and not math.isclose(a.length, b.length, rel_tol=SIZE_TOLERANCE):
            raise _unlike(a, b, f"equal, but are {a.length:.3g} and {b.length:.3g} long")
    for a, b in combinations(angles, 2):
        if _said_equal(a, b) and abs(a.degrees - b.degrees) > ANGLE_TOLERANCE:
            raise _unlike(a, b, f"equal, but are {a.degrees:.1f}° and {b.degrees:.1f}°")
    for a, b in combinations(straight, 2):
        apart = between(a.points[1] - a.points[0], b.points[1] - b.points[0])
        if _share(a, b, "parallel") and (apart := min(apart, 180 - apart)) > ANGLE_TOLERANCE:
            raise _unlike(a, b, f"parallel, but are {apart:.1f}° apart")


def check_coordinates(shapes: Sequence[Shape]) -> None:
    """For a figure with axes, where a label such as `A(1, 2)` can be read off them."""
    for shape in shapes:
        if shape.kind in ("point", "dot") and (
            pair := re.search(r"\(.*\)", shape.item.label or "")
        ):
            for part, true in zip(coordinates(pair[0]), shape.points[0], strict=False):
                stated = evaluate(part) if "," in pair[0] else None
                if stated is not None and not math.isclose(stated, true, rel_tol=SIZE_TOLERANCE):
                    raise shape.item.fault(f"the label says {part}, but it is at {written(true)}.")


def stated_degrees(shape: Shape) -> float | None:
    """A small number with no unit is an angle's name, as in ∠1, and not its size."""
    label = shape.item.label or ""
    number, unit = amount(label) or (0, "")
    if "π" in label and number and unit in ("", "rad"):
        return math.degrees(number)
    return number if unit in ("°", "度", "deg") or (not unit and number > 12) else None


def _check_form(shape: Shape) -> None:
    item, points = shape.item, shape.points
    if any(math.dist(a, b) < 1e-9 for a, b in combinations(points, 2)):
        raise item.fault("two of its points are in the same place.")
    if shape.kind == "polygon":
        sides = np.array(points) - points[0]
        if np.linalg.matrix_rank(sides, tol=abs(sides).max() / 500) < 2:
            raise item.fault("its points lie on one line.")
    if shape.kind == "angle" and shape.degrees < 1:
        raise item.fault("its arms lie on each other. The vertex is the middle point.")
    if shape.kind == "arc":
        other = math.dist(points[0], points[2])
        if not math.isclose(shape.length, other, rel_tol=SIZE_TOLERANCE):
            raise item.fault(
                f"its ends are {shape.length:.3g} and {other:.3g} from its centre, the first point."
            )
    if "tick" in item.styles and shape.kind not in ("segment", "angle"):
        raise item.fault("ticks go on a segment or an angle.")
    if "parallel" in item.styles and shape.kind not in STRAIGHT:
        raise item.fault("parallel marks go on a segment, line or ray.")


def _share(a: Shape, b: Shape, style: str) -> bool:
    return a.item.styles.get(style, 0) == b.item.styles.get(style)


def _said_equal(a: Shape, b: Shape) -> bool:
    label = a.item.label or ""
    return _share(a, b, "tick") or (len(label) == 1 and label.islower() and label == b.item.label)


def _unlike(a: Shape, b: Shape, why: str) -> Exception:
    return b.item.fault(f"it and `{a.item.source[:60]}` are marked {why}. {_MOVE}")
