"""Reads the model's description of a figure into items, such as `segment A B dashed: 5 cm`."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from graph.figures.spelling import spelled
from graph.maths.notation import MathsError, letters, parse, plain
from graph.maths.values import value

MAX_TEXT = 3000
MAX_ITEMS = 80
MAX_WORDS = 16
MAX_LABEL = 30
MAX_FORMULA = 80
MAX_NUMBER = 1e6
# How far a stated length or size, as a share of it, and a stated angle, in degrees, may be from
# what is drawn. Both allow for coordinates that are rounded to two figures.
SIZE_TOLERANCE = 0.04
ANGLE_TOLERANCE = 1.5

_ALIASES = {
    **dict.fromkeys(["triangle", "rectangle", "square", "quadrilateral"], "polygon"),
    **{"vector": "arrow", "label": "text", "block": "body", "box": "body", "incline": "slope"},
    **{"ground": "floor", "string": "rope", "axes": "axis"},
}
_STYLE = re.compile(r"(dashed|shaded|open|closed|ball|ccw|\(ccw\))|(ticks?|parallel)=?([1-3])?")
_WORD = re.compile(r"(?:[^\s,(\[]|[(\[](?:[^()\[\]]|\([^()]*\))*[)\]])+")
_UNITS = "[cdkm]?m|in|ft|units?|k?N|[厘分千毫]?米|牛顿?|°|度|deg|rad"
_AMOUNT = re.compile(rf"(?:[^=]*= ?)?([\d√π(][\d.√/()π]*) ?({_UNITS})?")


class FigureError(Exception):
    """Why a figure is not drawn, in words from which the model can mend it."""


@dataclass(frozen=True, slots=True)
class Item:
    source: str
    # Its first word, or "y=" or "x=" for an equation.
    kind: str
    words: tuple[str, ...]
    # Each style, such as "dashed" or "ticks", and its count.
    styles: dict[str, int]
    # None if there is no colon. An empty label hides the one that the item would have.
    label: str | None

    def fault(self, why: str) -> FigureError:
        return FigureError(f"In `{self.source[:60]}`: {why}")

    def number(self, word: str) -> float:
        found = evaluate(word)
        if found is None or abs(found) > MAX_NUMBER:
            raise self.fault(f"{word[:20]} must be a finite number within {MAX_NUMBER:,.0f} of 0.")
        return found

    def numbers(self, usage: str, *counts: int) -> list[float]:
        """All its words as numbers, of which there must be one of `counts`."""
        words = [part for word in self.words for part in coordinates(word)]
        if len(words) not in counts:
            raise self.fault(f"write `{usage}`.")
        return [self.number(word) for word in words]


def read(text: str) -> list[Item]:
    if len(text) > MAX_TEXT:
        raise FigureError(f"A figure may have {MAX_TEXT:,} characters at most.")
    lines = [line.strip() for line in re.split(r"[;；\r\n]", text) if line.strip()]
    if not 0 < len(lines) <= MAX_ITEMS:
        raise FigureError(f"A figure has 1 to {MAX_ITEMS} items.")
    return [_item(line) for line in lines]


def _item(line: str) -> Item:
    head, *rest = re.split('[:：]|(?=["“])', line.replace("（", "(").replace("）", ")"), maxsplit=1)
    tail = rest[0].split() if rest else []
    if equation := re.match(r"(?:(x)|y|[a-z]\([a-z]\))\s*=", head):
        kind, words = "x=" if equation[1] else "y=", head[equation.end() :].split()
    else:
        kind, *words = _WORD.findall(re.sub(r"\b(ticks|parallel) (?=\d)", r"\1", head)) or [""]
        kind = _ALIASES.get(kind.lower(), kind.lower())
    # A style may also come after the label, if it is not the label's own last word.
    while tail[1:] and re.fullmatch(r"dashed|shaded|(ticks|parallel)\d", tail[-1]):
        words.append(tail.pop())
    found = filter(None, map(_STYLE.fullmatch, words))
    styles = {each[1] or each[2].replace("ticks", "tick"): int(each[3] or 1) for each in found}
    words = [word for word in words if not _STYLE.fullmatch(word)]
    label = spelled(re.sub('^["“](.*)["”]$', r"\1", " ".join(tail))) if rest else None
    item = Item(line, kind, (" ".join(words),) if equation else tuple(words), styles, label)
    if len(item.words) > MAX_WORDS:
        raise item.fault(f"an item may have {MAX_WORDS} points or numbers at most.")
    if len(label or "") > MAX_LABEL:
        raise item.fault(f"a label may have {MAX_LABEL} characters at most.")
    return item


def coordinates(word: str) -> list[str]:
    """The parts of `(1, 2)`, or else the word itself."""
    return word[1:-1].split(",") if re.fullmatch(r"\(.*,.*\)", word) else [word]


def evaluate(text: str) -> float | None:
    """The value of a real number such as `-1.5`, `2/3` or `2√3`."""
    try:
        tree = parse(plain(text).strip().removeprefix("+")) if len(text) <= MAX_FORMULA else None
    except MathsError:
        return None
    found = None if tree is None or letters(tree) else value(tree)
    return None if found is None or isinstance(found, complex) else float(found)


def amount(label: str | None) -> tuple[float, str] | None:
    """The number and unit that a label such as `5 cm` or `AB = 2√3` states."""
    found = _AMOUNT.fullmatch(label or "")
    number = evaluate(found[1]) if found else None
    return None if not found or number is None else (number, found[2] or "")


def check_scale(sized: Iterable[tuple[Item, float]], remedy: str) -> None:
    """Refuse labels whose numbers, in one unit, are out of proportion to the sizes drawn."""
    first: dict[str, tuple[Item, float]] = {}
    for item, size in sized:
        if stated := amount(item.label):
            other, scale = first.setdefault(stated[1], (item, stated[0] / size))
            if not math.isclose(stated[0], size * scale, rel_tol=SIZE_TOLERANCE):
                raise item.fault(
                    f"on the scale of `{other.source[:60]}` it is {size * scale:.3g}. {remedy}"
                )


def written(number: float) -> str:
    return f"{round(number, 9) + 0:.7g}"
