"""Sums of whole numbers, decimals, fractions and percentages, one operation at a time."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from graph.maths.latex import RANK
from graph.maths.notation import Tree, nodes
from graph.maths.values import value
from graph.maths.working.sheet import Sheet, chain
from graph.maths.working.terms import ZERO, as_read, product, rewritten, total

_NAMES = {"+": "add", "-": "subtract", "*": "multiply", "÷": "divide", "/": "divide"}
_NAMES |= {"^": "power", "!": "factorial", "abs": "absolute", "neg": "signs", "sqrt": "root"}
_NAMES |= {"cbrt": "root", "%": "percent"}


def _exact(tree: Tree) -> Fraction | None:
    number = value(as_read(tree))
    if isinstance(number, float) and math.isfinite(number):  # a root, which may be exact
        near = Fraction(number).limit_denominator(1000)
        return near if abs(near - number) < 1e-13 and number < 1e6 else None
    return number if isinstance(number, Fraction) else None


def is_plain(tree: Tree) -> bool:
    return all(n[0] in ("num", *_NAMES) and _exact(n) is not None for n in nodes(tree))


def _whole(number: int) -> Tree:
    return ["neg", ["num", str(-number)]] if number < 0 else ["num", str(number)]


def _fraction(top: int, bottom: int) -> Tree:
    tree = ["/", _whole(abs(top)), _whole(abs(bottom))]
    return ["neg", tree] if top * bottom < 0 else tree


def _written(number: Fraction, decimals: bool) -> Tree:
    if number.denominator == 1:
        return _whole(int(number))
    if not decimals or 10**10 % number.denominator:
        return _fraction(*number.as_integer_ratio())
    tree = ["num", f"{Decimal(abs(number.numerator)) / number.denominator:f}"]
    return ["neg", tree] if number < 0 else tree


def _ratio(tree: Tree) -> tuple[int, int] | None:
    """The top and bottom of a whole number or a fraction, as they are written."""
    sign, tree = (-1, tree[1]) if tree[0] == "neg" else (1, tree)
    top, bottom = tree[1:] if tree[0] == "/" else (tree, _whole(1))
    if all(part[0] == "num" and part[1].isdecimal() for part in (top, bottom)):
        return sign * int(top[1]), int(bottom[1])
    return None


def _is_number(tree: Tree) -> bool:
    bare = tree[1] if tree[0] == "neg" else tree
    ratio = _ratio(tree)
    return bare[0] == "num" or bool(ratio and ratio[0] % ratio[1])


def _ready(tree: Tree, depth: int = 0) -> Iterator[tuple[int, int, Tree]]:
    """The operations that can be done now, each with its depth in brackets and its rank."""
    if _is_number(tree):
        return
    rank = RANK.get(tree[0], 5)
    bottoms = {ratio[1] if (ratio := _ratio(part)) else 1 for part in tree[1:]}
    over_same = tree[0] in ("+", "-") and len(bottoms) == 1 and bottoms != {1}
    if over_same or all(map(_is_number, tree[1:])):
        yield depth, 2 if tree[0] == "/" else rank, tree
        return
    for place, part in enumerate(tree[1:]):
        inner = RANK.get(part[0], 5)
        yield from _ready(part, depth + (inner < rank or (inner == rank and place > 0)))


def _with_fractions(node: Tree) -> tuple[str, list[Tree]]:
    """The name of the next move on two numbers, one a fraction, and the forms that it gives."""
    sign, left, right = node
    first, second = _ratio(left), _ratio(right)
    if not (first and second):
        exact = [_written(Fraction(value(side) or 0), False) for side in (left, right)]
        return "as_fraction", [[sign, *exact]]
    (a, b), (c, d) = first, second
    if sign in "÷/":
        return "reciprocal", [["*", left, _fraction(d, c) if abs(c) > 1 else _whole(d * c)]]
    if sign == "*":
        bottom = product(_whole(each) for each in (b, d) if each > 1)
        across = ["/", ["*", _whole(a), _whole(c)], bottom]
        return "multiply_fractions", [across, _fraction(a * c, b * d)]
    if b != d:
        common = math.lcm(b, d)
        return "common_denominator", [
            [sign, _fraction(a * common // b, common), _fraction(c * common // d, common)]
        ]
    tops = ["/", [sign, _whole(a), _whole(c)], _whole(b)]
    return "combine_tops", [tops, _fraction(a + c if sign == "+" else a - c, b)]


def _next(node: Tree, decimals: bool) -> tuple[str, list[Tree]]:
    number = _exact(node)
    assert number is not None
    over = [part for part in node[1:] if any(each[0] == "/" for each in nodes(part))]
    if over and node[0] in "+-*÷/":
        return _with_fractions(node)
    if node[0] == "%":
        return "percent", [["/", node[1], _whole(100)], _written(number, True)]
    if node[0] == "^" and (power := Fraction(value(node[2]) or 0)) < 0:
        positive = ["^", node[1], _written(-power, False)] if power != -1 else node[1]
        return "negative_power", [["/", _whole(1), positive]]
    return _NAMES[node[0]], [_written(number, decimals)]


def _broken_up(tree: Tree) -> tuple[str, Tree] | None:
    """A single operation that is too large to do at sight, as smaller ones."""
    if not all(part[0] == "num" and part[1].isdecimal() for part in tree[1:]):
        return None
    sign, a, b = tree[0], int(tree[1][1]), int(tree[-1][1])
    if sign == "^" and 2 <= b <= 6 and a > 1:
        return "repeat", product([tree[1]] * b)
    if sign == "!" and 3 <= a <= 7:
        return "factorial", product(map(_whole, range(a, 0, -1)))
    if sign == "*" and (len(_places(b)) < 2 or b <= 12):
        a, b = b, a
    if sign in "+-" and 1 < len(_places(b)) < 5 and a > 10:
        pieces = [_whole(each if sign == "+" else -each) for each in _places(b)]
        return "split_number", total([_whole(a), *pieces])
    if sign == "*" and 1 < len(_places(b)) < 5 and b > 12:
        return "split_number", total(["*", _whole(a), _whole(each)] for each in _places(b))
    if sign in "÷/" and not a % b and 1 < len(_places(a // b)) < 5:
        return "split_number", total(["÷", _whole(n * b), _whole(b)] for n in _places(a // b))
    return None


def _places(number: int) -> list[int]:
    digits = str(number)
    return [int(d) * 10**place for place, d in enumerate(digits[::-1]) if d != "0"][::-1]


def _as_taught(node: Tree) -> Tree | None:
    if node[:2] == ["+", ZERO] and node[2][0] == "/":  # how "½" is read
        return list(node[2])
    if node[0] == "/" and node[1][0] == "neg" and _ratio(["/", node[1][1], node[2]]):
        return ["neg", ["/", node[1][1], node[2]]]
    if node[0] == "/" and any(each[0] == "/" for part in node[1:] for each in nodes(part)):
        return ["÷", *(rewritten(part, _as_taught) for part in node[1:])]
    return None


def _replaced(tree: Tree, old: Tree, new: Tree) -> Tree:
    return rewritten(tree, lambda node: new if node is old else None)


def calculate(sheet: Sheet, tree: Tree) -> None:
    decimals = any(n[0] == "%" or (n[0] == "num" and "." in n[1]) for n in nodes(tree))
    tree = rewritten(tree, _as_taught)
    if tree[0] != "num" and (smaller := _broken_up(tree)):
        tree = sheet.rewrite(smaller[0], tree, smaller[1])
    while (ready := list(_ready(tree))) and not (tree[0] == "neg" and _ratio(tree)):
        node = max(ready, key=lambda each: each[:2])[2]
        name, forms = _next(node, decimals)
        after = _replaced(tree, node, forms[-1])
        if node is not tree:
            chain(tree, after)
            sheet.write(name, chain(node, *forms), leaves=after)
        elif name == "multiply_fractions":
            sheet.rewrite("multiply_out", sheet.rewrite(name, tree, forms[0]), after)
        else:
            sheet.write(name, chain(node, *forms))
        tree = after
    number = Fraction(value(as_read(tree)) or 0)
    if _ratio(tree):
        sheet.tell()  # a fraction is the answer even before it is cancelled
        tree = sheet.rewrite("reduce", tree, _written(number, False))
        sheet.tell()
        sheet.rewrite("as_decimal", tree, _written(number, decimals))
