"""Takes trees apart into terms and puts them together, in the order in which they are written."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import sympy as sp  # type: ignore[import-untyped, unused-ignore]

from graph.maths.algebra import build
from graph.maths.latex import latex
from graph.maths.notation import Tree, parse, plain

Expr = Any
ZERO: Tree = ["num", "0"]


def as_tree(item: Tree | Expr) -> Tree:
    if isinstance(item, list):
        return item
    expr = sp.sympify(item, strict=True)
    return parse(plain(sp.latex(expr, ln_notation=True, inv_trig_style="full")))


def as_read(item: Tree | Expr) -> Tree:
    """What a reader takes from the line, so that a check covers the way it is written too."""
    return parse(plain(tex(item)))


def tex(item: Tree | Expr) -> str:
    return latex(as_tree(item))


def is_sum(tree: Tree) -> bool:
    return tree[0] in ("+", "-")


def _unsigned(tree: Tree) -> Tree | None:
    """A term without the minus sign that it starts with, if it does."""
    if tree[0] == "neg":
        return list(tree[1])
    if tree[0] in ("*", "·", "/") and (first := _unsigned(tree[1])):
        return [tree[0], first, tree[2]]
    return None


def negated(tree: Tree) -> Tree:
    return _unsigned(tree) or ["neg", tree]


def terms(tree: Tree) -> list[Tree]:
    """A bracket that is added or subtracted counts as one term."""
    if not is_sum(tree):
        return [tree]
    return [*terms(tree[1]), tree[2] if tree[0] == "+" else ["neg", tree[2]]]


def total(items: Iterable[Tree | Expr]) -> Tree:
    def add(left: Tree, right: Tree) -> Tree:
        bare = _unsigned(right)
        return ["-", left, bare] if bare else ["+", left, right]

    return reduce(add, [as_tree(item) for item in items] or [ZERO])


def product(items: Iterable[Tree | Expr], sign: str = "*") -> Tree:
    first, *rest = [as_tree(item) for item in items]
    if rest and sign == "*" and first == ["num", "1"]:
        return product(rest)
    if rest and sign == "*" and first == ["neg", ["num", "1"]]:
        return ["neg", product(rest)]
    return reduce(lambda left, right: [sign, left, right], rest, first)


def addends(expr: Expr) -> list[Expr]:
    return list(expr.as_ordered_terms(order="lex"))


def rewritten(tree: Tree, change: Callable[[Tree], Tree | None]) -> Tree:
    """The tree with `change` made to the outermost nodes to which it applies."""
    return change(tree) or [rewritten(p, change) if isinstance(p, list) else p for p in tree]


def substituted(tree: Tree, x: Expr, item: Tree | Expr) -> Tree:
    return rewritten(tree, lambda node: as_tree(item) if node == ["var", x.name] else None)


def alike(a: Tree, b: Tree) -> bool:
    """Whether two trees are written the same, but for the order of their terms."""
    first, second = (sorted(latex(total([ZERO, t])) for t in terms(tree)) for tree in (a, b))
    return first == second


def expanded(tree: Tree) -> Expr:
    """Multiplied out, with a power such as 2^(x + 1) left whole."""
    expr = build(as_read(tree))
    masks = {each: sp.Dummy() for each in expr.atoms(sp.Pow, sp.exp) if each.exp.free_symbols}
    result = sp.expand(expr.xreplace(masks), log=False)
    return result.xreplace({mask: each for each, mask in masks.items()})
