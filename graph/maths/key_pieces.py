"""Splits an answer into its values, ranges and equations, and finds those in a text."""

import math
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from graph.maths.answers import read_answer
from graph.maths.hints import IDIOMS, is_value, shape
from graph.maths.mentions import NUMBER, Mention
from graph.maths.notation import Tree, letters, nodes, read
from graph.maths.prose import digits, formulas, trim
from graph.maths.values import close, literal, points, value

MAX_PIECES = 24
INTERVAL = re.compile(
    r"[(\[](?:[^,()\[\]]|\([^,()]{1,20}\)){1,30},(?:[^,()\[\]]|\([^,()]{1,20}\)){1,30}[)\]]"
)
_HOLDS = {"<": operator.lt, ">": operator.gt, "≤": operator.le, "≥": operator.ge}
_HOLDS |= {"≠": operator.ne, "=": operator.eq}
# An equivalent inequality is only a step, until the unknown stands alone.
_ALONE = re.compile(r"(?:^|[<>≤≥≠]) ?([a-z]) ?(?:[<>≤≥≠]|$)")
_WITH_UNIT = re.compile(r"(?:[a-zA-Z] ?= ?)?(-?[\d./]+) ?((?:[A-Zd-hj-wΩμ°*/ ]|\^\(?-?\d\)?)+)")


@dataclass(frozen=True, slots=True)
class Value:
    tree: Tree
    name: str = ""  # the "x" of "x = 4"
    unit: str = ""
    label: str = ""  # the words before it, in an answer that is a sentence

    def matches(self, tree: Tree) -> bool:
        match tree:
            case ["+", ["num", _], ["/", ["num", _], ["num", _]]] if literal(self.tree):
                return value(tree) == value(self.tree)  # a mixed number, or "¾"
        return is_value(tree[1] if tree[0] == "°" and literal(self.tree) else tree, self.tree)


@dataclass(frozen=True, slots=True)
class Range:
    relations: list[Tree]
    name: str = ""

    @property
    def is_a_sign(self) -> bool:
        """Whether it is bounded by 0 alone, as "x < 0" is."""
        sides = (side for relation in self.relations for side in relation[1:])
        return all(value(side) in (0, math.inf, -math.inf) for side in sides if not letters(side))

    def matches(self, other: list[Tree]) -> bool:
        """Compared at and beside every end, so that the guard never waits for the calculator."""
        sides = (side for relation in (*self.relations, *other) for side in relation[1:])
        found = (value(side) for side in sides if not letters(side))
        ends = {float(end.real) for end in found if end is not None and abs(end) < 1e12}
        probes = [end + step * (1 + abs(end)) for end in ends for step in (-9, -1e-4, 0, 1e-4, 9)]
        return all(_within(self.relations, x) == _within(other, x) for x in probes)


@dataclass(frozen=True, slots=True)
class Equation:
    gap: Tree  # its left side less its right

    def matches(self, gap: Tree) -> bool:
        if letters(gap) != letters(self.gap):
            return False
        pairs = [(value(gap, at), value(self.gap, at)) for at in points(gap)]
        ratios = [a / b for a, b in pairs if a and b]
        return len(ratios) > 2 and all(close(ratio, ratios[0], 1e-6) for ratio in ratios)

    def is_written(self, gap: Tree) -> bool:
        return shape(gap) == shape(self.gap)


Piece = Value | Range | Equation


def _within(relations: list[Tree], x: float) -> bool:
    for sign, *sides in relations:
        left, right = (value(side, {"x": x}) for side in sides)
        if left is None or right is None:
            return False
        order = 0 if close(float(left.real), float(right.real)) else left.real - right.real
        if not _HOLDS[sign](order, 0):
            return False
    return True


def pieces(answer: str) -> list[Piece]:
    """Any one of them gives part of the answer away. An answer in words has none."""
    answer = re.sub(r"\+ ?C$", "", answer).strip()
    found = _read(answer)
    if not found:
        text = digits(IDIOMS.sub(";", re.sub(r"(?<![\w)^'])\(\d\)|第 ?\d+", ";", answer)))
        for interval in INTERVAL.findall(text):
            found += _read(interval, "point")
        text = re.sub(r"(?<=[a-z]{2})\^\(?-?\d\)?", "", INTERVAL.sub(";", text))
        for start, end in formulas(text):
            formula = trim(text[start:end])
            label = re.split(r"[,;。\n]|\band\b|\d", text[max(0, start - 30) : start])[-1]
            if re.search(r"[\dπ]", formula) and not re.match(r"[A-Za-z]\d", text[start - 1 :][:2]):
                unit = text[end : end + 12].strip()
                found += _read(formula, label.strip(), unit) or [
                    Value(tree, label=label.strip())
                    for tree in map(read, NUMBER.findall(formula.rpartition("=")[2])[:1])
                    if tree
                ]
    return [*{repr(piece): piece for piece in found}.values()][-MAX_PIECES:]


def _read(text: str, label: str = "", unit: str = "") -> list[Piece]:
    if (measured := _WITH_UNIT.fullmatch(text)) and " " in text and (tree := read(measured[1])):
        return [Value(tree, "", measured[2].strip(), label)]
    if not (answer := read_answer(text)):
        return [Equation(gap) for gap in [_gap(text)] if gap]
    name = alone[1] if (alone := _ALONE.search(text)) else ""
    found: list[Piece] = [Range(relations, name) for relations in answer.ranges]
    for name, tree in answer.values:
        found.append(Value(tree[1] if tree[0] == "°" else tree, name, answer.unit or unit, label))
        if name and letters(tree) and (unknown := read(name)):
            found.append(Equation(["-", unknown, tree]))
    return found


def _gap(formula: str) -> Tree | None:
    sides = [read(side) for side in formula.split("=")]
    if len(sides) != 2 or not (sides[0] and sides[1]):
        return None
    gap = ["-", sides[0], sides[1]]
    return gap if len(letters(gap)) > 1 else None


def equations_in(text: str) -> Iterator[Mention]:
    for start, end in formulas(text):
        if gap := _gap(trim(text[start:end])):
            yield Mention(text, start, end, gap)


def ranges_in(text: str) -> Iterator[Mention]:
    """Each solved range. Its tree is its relations, and `equals` its unknown."""
    spans = [(*found.span(), "") for found in INTERVAL.finditer(text)]
    for start, end in formulas(text):
        if alone := _ALONE.search(trim(text[start:end]).strip("{}").rpartition("|")[2].strip()):
            spans.append((start, end, alone[1]))
    spans.sort()
    # "x > 1 and x < 3" is one range.
    for (start, middle, name), (other, end, _) in pairwise(spans[:]):
        if text[middle:other].strip() in ("and", "且"):
            spans.append((start, end, name))
    for start, end, name in spans:
        written = text[start:end].strip()
        answer = read_answer(trim(written) if name else written)
        for relations in answer.ranges if answer else ():
            if all(side[0] == "var" or not letters(side) for r in relations for side in r[1:]):
                yield Mention(text, start, end, relations, equals=name)


def substitutes(text: str, problem: str, number: Tree) -> bool:
    """Whether `text` has one of the problem's equations with the number in place of its unknown."""
    wanted = []
    for start, end in formulas(problem):
        left = read(trim(problem[start:end]).partition("=")[0])
        if left and "=" in problem[start:end] and len(letters(left)) == 1 and len(shape(left)) > 3:
            wanted.append([number if node[0] == "var" else node for node in _leaves(left)])
    sides = (read(trim(text[start:end]).partition("=")[0]) for start, end in formulas(text))
    flat = {repr([leaf for each in leaves for leaf in _leaves(each)]) for leaves in wanted}
    return bool(flat) and any(repr(_leaves(side)) in flat for side in sides if side)


def _leaves(tree: Tree) -> list[Tree]:
    return [node for node in nodes(tree) if node[0] in ("num", "var")]
