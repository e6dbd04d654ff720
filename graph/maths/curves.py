"""Works out the points of a function's graph, with a gap at each pole."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graph.maths.notation import MathsError, Tree, letters
from graph.maths.values import value


class Curve(NamedTuple):
    xs: NDArray[np.float64]
    # NaN where the curve breaks.
    ys: NDArray[np.float64]
    # The heights worth showing, which leave out the far ends of a pole.
    bottom: float
    top: float


def _height(tree: Tree, letter: str, x: float) -> float:
    y = value(tree, {letter: x})
    return math.nan if y is None or isinstance(y, complex) or abs(y) > 1e100 else float(y)


def sample(label: str, tree: Tree, low: float, high: float) -> Curve:
    xs = np.linspace(low, high, 801)
    letter = min(letters(tree), default="x")
    ys = np.array([_height(tree, letter, float(x)) for x in xs])
    if np.isnan(ys).all():
        raise MathsError(f"{label} has no real values between {low:g} and {high:g}.")
    pole = bool((np.isnan(ys[1:-1]) & ~np.isnan(ys[:-2] + ys[2:])).any())
    bottom, top = np.nanpercentile(ys, [5, 95])
    for i in np.flatnonzero(abs(np.diff(ys)) > (top - bottom) / 10):
        middle = _height(tree, letter, float(xs[i] + xs[i + 1]) / 2)
        if not min(ys[i : i + 2]) < middle < max(ys[i : i + 2]):
            ys[i], pole = math.nan, True
    least, most, room = np.nanmin(ys), np.nanmax(ys), (top - bottom) / 2
    if pole:
        least, most = max(least, bottom - room), min(most, top + room)
    return Curve(xs, ys, float(least), float(most))
