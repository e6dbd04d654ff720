"""Decides whether two typed answers say the same."""

import asyncio
import re
from dataclasses import dataclass, field
from fractions import Fraction

from graph.maths.child import ask
from graph.maths.notation import MAX_FORMULA, MathsError, Tree, letters, nodes, parse, plain
from graph.maths.problems import relations
from graph.maths.prose import UNITS, digits
from graph.maths.values import close, equal, guard, literal, rounds, value

LEAD = re.compile(
    r"(?i)^(?:(?:i (?:think|got|get)|it'?s|it|is|the|my|final|answer|result|so|maybe|about)\b"
    r"|我|觉得|认为|算出来?|算的|答案?|结果|应该|所以|解得|解集|得到?|是|为|等于|大?约|[ :,=≈¥£€])+"
)
_PREFIXES = {"": 0, "k": 3, "M": 6, "m": -3, "μ": -6}
# The units of physics and chemistry, each with what it measures and its size.
_SI = {
    prefix + name: (name, Fraction(10) ** power)
    for name in ("N", "J", "W", "V", "A", "C", "K", "T", "Ω", "Hz", "Pa", "mol")
    for prefix, power in _PREFIXES.items()
}
_SI |= {
    word: _SI[name]
    for word, name in zip("牛焦瓦伏安欧帕", ["N", "J", "W", "V", "A", "Ω", "Pa"], strict=True)
}
_BASE = "|".join(sorted([*_SI, "kg", "g", "cm", "m", "s", "L"], key=len, reverse=True))
_POWER = r"(?:\^\(?-?\d\)?)?"
UNIT = re.compile(
    r"(?<=[\d)}π]) ?((?:"
    + "|".join(name for name in UNITS if len(name) > 1 or name not in "smgh")
    + rf"|(?:{_BASE}){_POWER}(?: ?[*/] ?(?:{_BASE}){_POWER}){{1,3}}|°C|{'|'.join(_SI)}"
    + r"|(?<= )[smgh]|(?<=\d\d)m|(?<= )[a-z]{4,}(?<!sqrt)"
    + r"(?<!million)(?<!squared)(?<!cubed)|[平立]方[厘分千]?米"
    + r"|[个元人只本天岁次种倍块张条件名])(?: ?\^\(?[23]\)?)?)$"
)
OR = r"\bor\b|或者?|∪"


@dataclass
class Answer:
    values: list[tuple[str, Tree]] = field(default_factory=list)  # each with its unknown, if named
    ranges: list[list[Tree]] = field(default_factory=list)
    ordered: bool = False
    unit: str = ""


def signs(text: str) -> list[str]:
    """Both readings of a ±."""
    return [text.replace("±", sign) for sign in "+-"] if "±" in text else [text]


def _range(text: str) -> list[Tree]:
    if ends := re.fullmatch(r"(?:[a-z] ?∈ ?)?([(\[])([^,]+),([^,]+)([)\]])", text.strip()):
        text = f"{ends[2]}{'<≤'[ends[1] == '[']}x{'<≤'[ends[4] == ']']}{ends[3]}"
    found = [tree for part in re.split(r"\band\b|且", text) for tree in relations(part)]
    if len(letters(*found)) != 1:
        raise MathsError("A range has one unknown.")
    for node in (node for tree in found for node in nodes(tree) if node[0] == "var"):
        node[1] = "x"
    return found


def read_answer(text: str) -> Answer | None:
    if len(text) > MAX_FORMULA or len(text := plain(text)) > MAX_FORMULA:
        return None
    text = digits(LEAD.sub("", text.strip())).replace("等于", "=")
    text = re.sub(r"(?:[ .。?吧吗呀啊,]|对吗|对不对|right)$", "", text.rstrip(" .。?!"))
    text = re.sub(r"^\{(?:[a-z] ?\|)?([^{}]*)\}$", r"\1", text.strip(" ,"))
    text = re.sub(r"(?<=\d) ?: ?(?=\d)", "/", re.sub(r"\binf(?:inity)?\b", "∞", text))
    if re.fullmatch(r"[A-H](?:[ ,、]*[A-H])*|[a-h]", text):
        return None
    answer = Answer()
    if unit := UNIT.search(text):
        text, answer.unit = text[: unit.start()], re.sub("[() ]", "", unit[1])
    try:
        if re.fullmatch(r"\([^,∞]+,[^∞\[\]∪]+\)", text):
            answer.ordered = True
            answer.values = [("", parse(part)) for part in text[1:-1].split(",")]
            if len(answer.values) == 2 and not letters(*(tree for _, tree in answer.values)):
                answer.ranges = [_range(text)]
        elif re.search(r"[<>≤≥≠∪]|[(\[].*,.*[)\]]$", text):
            answer.ranges = [_range(part) for part in re.split(OR, text)]
        else:
            for part in filter(str.strip, re.split(rf"{OR}|\band\b|[,;、和\n]", text)):
                *left, right = re.split("[=≈]", part)
                name = re.sub(r"_.*|\d$", "", left[0].strip()) if left else ""
                if left and not re.fullmatch(r"[^\W\d]?'?(?:\(x\))?|dy/dx", name):
                    if letters(parse(left[0])):
                        return None
                    name = ""
                answer.values += [(name, parse(option)) for option in signs(right)]
        for tree in [t for _, t in answer.values] + [t for r in answer.ranges for t in r]:
            guard(tree)
    except MathsError:
        return None
    return answer if answer.values or answer.ranges else None


def matches(a: Tree, b: Tree) -> bool:
    """Equal, or one is the other correctly rounded to three or more significant digits."""
    x, y = value(a), value(b)
    if x is None or y is None:
        return a == b or bool(equal(a, b))
    for shown, near, other, exact in ((a, x, b, y), (b, y, a, x)):
        figures = "".join(n[1] for n in nodes(shown) if n[0] == "num").replace(".", "").lstrip("0")
        decimal = literal(other) and other[0] != "/" and other[-1][0] != "/"
        if len(figures) > 2 and not decimal and rounds(shown, exact):
            return rounds(shown, near + 2 * (exact - near))
    return close(x, y)


async def agree(a: Answer, b: Answer) -> bool | None:
    if not (a.values and b.values):
        if not (a.ranges and b.ranges):
            return False
        try:
            return a.ranges == b.ranges or bool(
                await ask("same_solutions", a.ranges, b.ranges, "x")
            )
        except MathsError:
            return None
    return await asyncio.to_thread(same_values, a, b)


def same_values(a: Answer, b: Answer) -> bool:
    left, right = ([tree for _, tree in answer.values] for answer in (a, b))
    if a.unit and b.unit and a.unit != b.unit:
        one, other = (UNITS.get(unit) or _SI.get(unit) for unit in (a.unit, b.unit))
        if one and other:
            if one[0] != other[0]:
                return False
            left = [["*", tree, ["num", str(one[1] / other[1])]] for tree in left]
        elif a.unit.isascii() and b.unit.isascii() and "^" in a.unit + b.unit:
            return False
    names = [{name for name, _ in answer.values} - {""} for answer in (a, b)]
    if a.ordered or b.ordered or len(names[0]) > 1 or len(names[1]) > 1:
        if all(names):
            left, right = ([t for _, t in sorted(x.values, key=lambda v: v[0])] for x in (a, b))
        return len(left) == len(right) and all(map(matches, left, right))
    return all(any(matches(x, y) for y in right) for x in left) and all(
        any(matches(x, y) for x in left) for y in right
    )


async def same(a: str, b: str) -> bool | None:
    """Whether two answers are equivalent; None if either is not maths."""
    first, second = read_answer(a), read_answer(b)
    return await agree(first, second) if first and second else None
