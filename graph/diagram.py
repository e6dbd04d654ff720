"""Draws the compiled graph. `python -m graph.diagram FILE` redraws the diagrams in a page."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from langgraph.graph.state import CompiledStateGraph

from graph.build import FLOWS, build
from graph.traces.spans import Step

WIDTH, HEIGHT, MARGIN = 144, 28, 30
Exits = dict[str, list[str]]


@dataclass(frozen=True, slots=True)
class Drawing:
    # Each node's top left corner, and each edge as an SVG path.
    nodes: dict[str, tuple[int, int]]
    edges: dict[tuple[str, str], str]

    @property
    def size(self) -> tuple[int, int]:
        across, down = zip(*self.nodes.values(), strict=True)
        return max(across) + WIDTH + MARGIN, max(down) + HEIGHT + 4


def exits_of(graph: CompiledStateGraph[Any, Any]) -> Exits:
    nodes, fixed = graph.builder.nodes, graph.builder.edges
    return {
        name: sorted({*(node.ends or ()), *(b for a, b in fixed if a == name)} & nodes.keys())
        for name, node in nodes.items()
    }


def taken(exits: Exits, steps: Sequence[Step]) -> list[str]:
    """A turn's nodes in order, with the pauses that it woke from and stopped at."""
    path: list[str] = []
    if steps and steps[0].name.startswith("take_"):
        pauses = [name for name, after in exits.items() if after == [steps[0].name]]
        path = pauses if len(pauses) == 1 else []
    for step in steps:
        path += [step.name, step.goto] if step.goto.startswith("await_") else [step.name]
    return [name for name in path if name in exits]


def flow(exits: Exits, path: Sequence[str]) -> Drawing:
    """The path straight down, and beside it the rest of its flow. Other flows are left out."""
    places = {name: (0, row) for row, name in enumerate(dict.fromkeys(path))}
    for name in (waiting := [name for name in places if name != "route"]):
        for after in exits[name]:
            if after not in places:
                row = places[name][1] + 1
                while (1, row) in places.values() and (2, row) in places.values():
                    row += 1
                places[after] = (2 if (1, row) in places.values() else 1, row)
                waiting.append(after)
    nodes = {name: (MARGIN + x * (WIDTH + 22), 4 + y * 58) for name, (x, y) in places.items()}
    pairs = [(a, b) for a in nodes for b in exits[a] if b in nodes and a != "route"]
    return Drawing(
        nodes, {(a, b): _down(*nodes[a], *nodes[b]) for a, b in [*pairs, *pairwise(path)]}
    )


def whole(exits: Exits) -> Drawing:
    """Left to right, each flow on lines of its own."""
    children: Exits = {"route": []}
    for name in (waiting := ["route"]):
        children[name] = [after for after in exits[name] if after not in children]
        children |= {after: [] for after in children[name]}
        waiting += children[name]
    nodes: dict[str, tuple[int, int]] = {}

    def place(name: str, column: int, row: int) -> int:
        nodes[name] = (4 + column * (WIDTH + 34), 4 + row * (HEIGHT + 8))
        below = row
        for child in children.get(name, []):
            below = place(child, column + 1, below)
        return max(below, row + 1)

    row = place("route", 0, 0)
    for name in sorted(exits.keys() - nodes.keys()):
        row = place(name, 1, row)
    return Drawing(nodes, {(a, b): _across(*nodes[a], *nodes[b]) for a in nodes for b in exits[a]})


def _down(x: int, y: int, to_x: int, to_y: int) -> str:
    if x == to_x and to_y - y != 58:
        y, to_y = y + HEIGHT // 2, to_y + HEIGHT // 2
        return f"M{x} {y}C{x - 28} {y} {x - 28} {to_y} {x} {to_y}"
    if y == to_y:
        return _across(x, y, to_x, to_y)
    y, to_y = (y + HEIGHT, to_y) if to_y > y else (y, to_y + HEIGHT)
    x, to_x, middle = x + WIDTH // 2, to_x + WIDTH // 2, (y + to_y) // 2
    return f"M{x} {y}C{x} {middle} {to_x} {middle} {to_x} {to_y}"


def _across(x: int, y: int, to_x: int, to_y: int) -> str:
    y, to_y = y + HEIGHT // 2, to_y + HEIGHT // 2
    if x == to_x:
        x += WIDTH
        return f"M{x} {y}C{x + 24} {y} {x + 24} {to_y} {x} {to_y}"
    x, to_x = (x + WIDTH, to_x) if to_x > x else (x, to_x + WIDTH)
    middle = (x + to_x) // 2
    return f"M{x} {y}C{middle} {y} {middle} {to_y} {to_x} {to_y}"


def mermaid(modules: Sequence[str] = ()) -> str:
    """The flows of these modules or folders, or else the whole graph.

    A rounded box is a pause. It also stands for the `take_` node that acts on its answer.
    """
    exits = exits_of(build())
    after = {pause: node for each in FLOWS for pause, node in each.pauses.items()}
    takers = Counter(after.values())
    merged = {
        pause: node
        for pause, node in after.items()
        if takers[node] == 1 and node.startswith("take_")
    }

    def box(name: str) -> str:
        return f"{name}([{name}])" if name in after else name

    lines = [f"%% {' '.join(modules)}"] if modules else []
    for each in FLOWS:
        homes = (f"{node.__module__}." for node in each.nodes.values())
        if modules and not next(homes, "").startswith(tuple(f"{name}." for name in modules)):
            continue
        for name in [*(node for node in each.nodes if node not in merged.values()), *each.pauses]:
            if targets := exits[merged.get(name, name)]:
                lines.append(f"{box(name)} --> {' & '.join(map(box, targets))}")
    return "\n".join(["```mermaid", "flowchart LR", *(f"  {line}" for line in lines), "```"])


def redrawn(page: str) -> str:
    """Each diagram in a page is drawn from the modules that its `%%` comment names."""

    def draw(old: re.Match[str]) -> str:
        named = re.search(r"%% (.*)", old[0])
        return mermaid(named[1].split() if named else ())

    return re.sub("(?s)```mermaid.*?```", draw, page)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(redrawn(path.read_text("utf-8")), "utf-8")
