"""Turns the description of a figure into a picture, or raises `FigureError`."""

from collections.abc import Collection, Sequence

from graph.figures import forces, graphs, items, number_line, shapes, truth, view
from graph.figures.geometry import Geometry, outline
from graph.figures.items import Item
from graph.figures.sheet import Sheet

_GRAPH = ("axis", "y=", "x=")


def render(description: str) -> tuple[bytes, list[str]]:
    """The PNG, and whatever it says that could be an answer."""
    given, sheet = items.read(description), Sheet()
    kinds = {item.kind for item in given}
    if kinds & {"body", "force", "slope"}:
        _only(given, forces.KINDS, "a force diagram")
        forces.draw(sheet, given)
    elif _is_number_line(given):
        _only(given, number_line.KINDS, "a number line")
        number_line.draw(sheet, given)
    else:
        _only(given, [*shapes.USAGE, *_GRAPH], "geometry or a graph")
        found = shapes.read([item for item in given if item.kind not in _GRAPH])
        truth.check(found)
        if kinds.intersection(_GRAPH):
            graphs.draw(sheet, given, found)
        else:
            extent = [point for shape in found for point in outline(shape)]
            geometry = Geometry(sheet, view.fitted(found, extent), found)
            geometry.shade()
            geometry.draw()
            geometry.dots()
            geometry.label()
    return sheet.png(), list(dict.fromkeys(sheet.captions))


def _is_number_line(given: Sequence[Item]) -> bool:
    kinds = [item.kind for item in given]
    dots = [item.words[item.kind == "point" :] for item in given if item.kind in ("dot", "point")]
    single = any(len(words) == 1 and items.evaluate(words[0]) is not None for words in dots)
    return "interval" in kinds or "jump" in kinds or kinds == ["axis"] or single


def _only(given: Sequence[Item], kinds: Collection[str], figure: str) -> None:
    for item in given:
        if item.kind not in kinds:
            raise item.fault(f"each item of {figure} starts with one of: {', '.join(kinds)}.")
