"""Draws functions, in the child process."""

import base64
import io
import math

import numpy as np
from matplotlib.figure import Figure

from graph.maths.notation import MathsError, Tree, letters
from graph.maths.values import value


def _height(tree: Tree, letter: str, x: float) -> float:
    y = value(tree, {letter: x})
    return math.nan if y is None or isinstance(y, complex) or abs(y) > 1e100 else float(y)


def draw(curves: list[tuple[str, Tree]], low: float, high: float) -> str:
    figure = Figure(figsize=(4.5, 4), dpi=200, layout="constrained")
    axes = figure.subplots()
    xs = np.linspace(low, high, 801)
    bounds = []
    for label, tree in curves:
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
        bounds += [max(least, bottom - room), min(most, top + room)] if pole else [least, most]
        axes.plot(xs, ys, label=label, linewidth=2)
    margin = (max(bounds) - min(bounds)) * 0.08 or 1
    axes.set(xlim=(low, high), ylim=(min(bounds) - margin, max(bounds) + margin), xlabel=letter)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=1 if len(curves) < 3 else 2, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return base64.b64encode(picture.getvalue()).decode()
