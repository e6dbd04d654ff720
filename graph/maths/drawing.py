"""Draws functions, in the child process."""

import base64
import io

from matplotlib.figure import Figure

from graph.maths.curves import sample
from graph.maths.notation import Tree, letters


def draw(curves: list[tuple[str, Tree]], low: float, high: float) -> str:
    figure = Figure(figsize=(4.5, 4), dpi=200, layout="constrained")
    axes = figure.subplots()
    bounds = []
    for label, tree in curves:
        letter = min(letters(tree), default="x")
        xs, ys, bottom, top = sample(label, tree, low, high)
        bounds += [bottom, top]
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
