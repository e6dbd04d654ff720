"""Draws a number line, with its dots, intervals and jumps."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, cycle

from graph.figures import scales
from graph.figures.items import FigureError, Item, evaluate, written
from graph.figures.lettering import lettered
from graph.figures.scales import Scale
from graph.figures.sheet import BLUE, COLOURS, FAINT, INK, RED, Sheet, around
from graph.figures.spelling import spelled

KINDS = ("axis", "dot", "point", "interval", "jump")
MAX_INTERVALS = 4
MAX_JUMPS = 12
_LENGTH, _OVERRUN, _NUMBER_SIZE = 880, 56, 48
_INTERVAL = re.compile(r"([(\[])([^,]+),([^,]+)([)\]])")
_ENDLESS = re.compile(r"([-−+]?)(?:inf|infinity|∞|\\infty|oo)", re.I)


@dataclass(frozen=True, slots=True)
class _Value:
    number: float
    text: str
    closed: bool = True


@dataclass(frozen=True, slots=True)
class _Mark:
    item: Item
    values: list[_Value]

    @property
    def span(self) -> tuple[float, float]:
        return min(each.number for each in self.values), max(each.number for each in self.values)


def draw(sheet: Sheet, items: Sequence[Item]) -> None:
    axes = [item for item in items if item.kind == "axis"]
    marks = [_mark(item) for item in items if item.kind != "axis"]
    intervals, jumps = ([m for m in marks if m.item.kind == kind] for kind in ("interval", "jump"))
    if len(axes) > 1 or len(intervals) > MAX_INTERVALS or len(jumps) > MAX_JUMPS:
        raise FigureError(
            f"A number line has 1 axis, {MAX_INTERVALS} intervals and {MAX_JUMPS} jumps at most."
        )
    finite = [(m, each) for m in marks for each in m.values if math.isfinite(each.number)]
    scale = scales.given(axes[0]) if axes else _around([each.number for _, each in finite])
    for mark, each in finite:
        if not scale.low - 1e-9 <= each.number <= scale.high + 1e-9:
            raise mark.item.fault(f"{each.text} is off the axis. Widen the axis.")
    line = _Line(sheet, scale)
    line.draw_intervals(intervals)
    line.draw_jumps(jumps)
    dots = [mark for mark in marks if mark.item.kind in ("dot", "point")]
    line.draw_dots(dots)
    # A dot with a name is often a question, so its value is not written under it.
    line.number(
        [each for mark, each in finite if not (mark in dots and _name(mark))],
        [mark.span[0] for mark in dots if mark.item.label == "?"],
    )
    line.label()
    if axes:
        sheet.label(axes[0].label, around(line.place(math.inf), 1))
    sheet.captions += _said(marks, intervals)


def _around(numbers: Sequence[float]) -> Scale:
    low, high = min([0, *numbers]), max([0, *numbers])
    step = scales.covering(low, max(high, low + 1e-3)).step if high > low else 1
    return Scale((math.floor(low / step) - 2) * step, (math.ceil(high / step) + 2) * step, step)


def _mark(item: Item) -> _Mark:
    def read(word: str, closed: bool = True) -> _Value:
        if item.kind == "interval" and (endless := _ENDLESS.fullmatch(word.strip())):
            return _Value(-math.inf if endless[1] in ("-", "−") else math.inf, "")
        return _Value(item.number(word), spelled(word), closed)

    if item.kind == "interval":
        if not (found := _INTERVAL.fullmatch(_bracketed("".join(item.words)))):
            raise item.fault(
                "write one interval, such as `interval (-inf,-1]` or `interval [0,2)`."
            )
        low, high = read(found[2], found[1] == "["), read(found[3], found[4] == "]")
        if low.number >= high.number:
            raise item.fault("the lower end comes first.")
        return _Mark(item, [low, high])
    words = item.words[item.kind == "point" :]
    if len(words) != (2 if item.kind == "jump" else 1):
        raise item.fault("on a number line, write `dot x` or `jump from to`.")
    values = [read(word, "open" not in item.styles) for word in words]
    true = values[0].number
    if item.kind == "jump" and not (true := values[1].number - true):
        raise item.fault("it starts where it ends.")
    label = item.label or ""
    # A jump's label with no sign may be its length, and one such as "1" its place in a count.
    if item.kind != "jump" or label[:1] in ("+", "-", "−"):
        stated = evaluate(label) if re.fullmatch(r"[-−+\d./√π]+", label) else None
        if stated is not None and not math.isclose(stated, true, rel_tol=0.02, abs_tol=1e-9):
            raise item.fault(f"the label says {label}, but it is {written(true)}.")
    return _Mark(item, values)


def _bracketed(text: str) -> str:
    """An inequality such as `-1≤x<2` as the interval `[-1,2)`."""
    sides = re.split("([<>≤≥])", text.replace("<=", "≤").replace(">=", "≥"))
    if {">", "≥"} & set(sides):
        sides = [{">": "<", "≥": "≤"}.get(side, side) for side in reversed(sides)]
    if len(sides) == 3:
        sides = ["-inf", "<", *sides] if re.fullmatch("[a-z]", sides[0]) else [*sides, "<", "inf"]
    if len(sides) != 5 or (">" in text or "≥" in text) == ("<" in text or "≤" in text):
        return text
    return f"{'(['[sides[1] == '≤']}{sides[0]},{sides[4]}{')]'[sides[3] == '≤']}"


def _name(dot: _Mark) -> str:
    """A dot's label, unless that is only its value."""
    name = dot.item.label or (dot.item.words[0] if dot.item.kind == "point" else "")
    return "" if name == dot.values[0].text else name


def _said(marks: Sequence[_Mark], intervals: Sequence[_Mark]) -> list[str]:
    """What the marks amount to, in the form that an answer would have."""
    said = [_inequality(*mark.values) for mark in intervals]
    if len(intervals) > 1:
        said.append(" or ".join(said))
        low = max((m.values[0] for m in intervals), key=lambda v: (v.number, not v.closed))
        high = min((m.values[1] for m in intervals), key=lambda v: (v.number, v.closed))
        if low.number < high.number:
            said[-1] = _inequality(low, high)
    ends = [mark.values[-1].text for mark in marks if mark.item.kind != "interval"]
    return [*filter(None, said), *(f"x = {end}" for end in ends)]


def _inequality(low: _Value, high: _Value) -> str:
    if not high.text:
        return low.text and f"x {'≥' if low.closed else '>'} {low.text}"
    below = low.text and f"{low.text} {'≤' if low.closed else '<'} "
    return f"{below}x {'≤' if high.closed else '<'} {high.text}"


class _Line:
    def __init__(self, sheet: Sheet, scale: Scale) -> None:
        self._sheet, self._scale = sheet, scale
        # Each label, with the place that it stands over and its colour.
        self._labels: list[tuple[str | None, complex, str]] = []
        self._top = 0.0
        sheet.arrow([self.place(-math.inf), self.place(math.inf) + 30], INK, 4)
        named = self._named()
        for tick in scale.ticks:
            half = 15j if tick in named else 9j
            sheet.line([self.place(tick) - half, self.place(tick) + half], INK, 3)

    def place(self, number: float) -> complex:
        share = (number - self._scale.low) / (self._scale.high - self._scale.low) - 0.5
        return complex(min(max(share * _LENGTH, -_LENGTH / 2 - _OVERRUN), _LENGTH / 2 + _OVERRUN))

    def draw_intervals(self, intervals: Sequence[_Mark]) -> None:
        """Intervals lie on the line, unless they overlap. Then each has its own level above it."""
        sheet, spans = self._sheet, [mark.span for mark in intervals]
        stacked = any(a[0] <= b[1] and b[0] <= a[1] for a, b in combinations(spans, 2))
        rise = 110j if any(mark.item.label for mark in intervals) else 64j
        levels = [rise * (number + 1) * stacked for number in range(len(intervals))]
        self._top = max((level.imag for level in levels), default=0)
        for mark, level in zip(intervals, levels, strict=True):
            for at in (self.place(each.number) for each in mark.values if each.text and stacked):
                sheet.line([at, at + level], FAINT, 3, dashed=True)
        for mark, level, colour in zip(intervals, levels, cycle(COLOURS if stacked else [BLUE])):
            left, right = (self.place(number) + level for number in mark.span)
            middle = (left + right) / 2
            for each, end, way in zip(mark.values, (left, right), (-1, 1), strict=True):
                if each.text:
                    sheet.line([middle, end], colour, 11)
                else:
                    sheet.arrow([middle, end + way * 34], colour, 11)
            self._labels.append((mark.item.label, middle, colour))
        for mark, level, colour in zip(intervals, levels, cycle(COLOURS if stacked else [BLUE])):
            for each in mark.values:
                if each.text:
                    sheet.dot(self.place(each.number) + level, colour, 17, hollow=not each.closed)

    def draw_jumps(self, jumps: Sequence[_Mark]) -> None:
        """A jump clears the shorter ones that it overlaps, and their labels."""
        drawn: list[tuple[float, float, float]] = []
        for mark in sorted(jumps, key=lambda mark: mark.span[1] - mark.span[0]):
            (start, end), (low, high) = mark.values, mark.span
            a, b = self.place(start.number), self.place(end.number)
            if abs(b - a) < 30:
                raise mark.item.fault("it is too short to see. Shorten the axis.")
            under = [height + 95 for left, right, height in drawn if left < high and low < right]
            height = max([min(36 + abs(b - a) / 5, 130), *under])
            if height > 520:
                raise mark.item.fault("too many jumps overlap here.")
            drawn.append((low, high, height))
            colour = BLUE if end.number > start.number else RED
            shares = [(1 - math.cos(math.pi * n / 60)) / 2 for n in range(61)]
            arc = [a + (b - a) * t + (16 + 4 * height * t * (1 - t)) * 1j for t in shares]
            self._sheet.arrow(arc, colour, 5, dashed="dashed" in mark.item.styles)
            # Code adds no label of its own, as a jump may show a reflection and not a sum.
            if mark.item.label:
                self._labels.append((mark.item.label, arc[30], colour))
        for each in (*jumps[:1], *jumps[-1:]):
            self._sheet.dot(self.place(each.values[each is not jumps[0]].number), INK, 11)

    def draw_dots(self, dots: Sequence[_Mark]) -> None:
        for mark in dots:
            [each] = mark.values
            self._sheet.dot(self.place(each.number), BLUE, 17, hollow=not each.closed)
        self._labels[:0] = [(_name(mark), self.place(mark.span[0]) + 12j, BLUE) for mark in dots]

    def number(self, marked: Sequence[_Value], hidden: Sequence[float]) -> None:
        """Write the marked values under the line, and then the ticks that there is room for."""
        done = {round(self.place(number).real) for number in hidden}
        for each in sorted(marked, key=lambda each: not self._is_tick(each.number)):
            at = self.place(each.number)
            if round(at.real) not in done:
                done.add(round(at.real))
                if not self._sheet.try_label(each.text, [(at - 30j, -1j)], BLUE, _NUMBER_SIZE):
                    self._sheet.label(each.text, around(at + 12j, 1j), BLUE, caption=False)
        for tick in self._named():
            if round((at := self.place(tick)).real) not in done:
                self._sheet.try_label(self._scale.name(tick), [(at - 30j, -1j)], INK, _NUMBER_SIZE)

    def label(self) -> None:
        for text, at, colour in self._labels:
            self._sheet.label(text, around(at, 1j, (16, 28, 44)), colour)

    def _named(self) -> list[float]:
        scale = self._scale
        widest = max((lettered(scale.name(x), _NUMBER_SIZE).width for x in scale.ticks), default=0)
        return scale.named(_LENGTH, widest + 20)

    def _is_tick(self, number: float) -> bool:
        return abs(math.remainder(number / self._scale.step, 1)) < 1e-6
