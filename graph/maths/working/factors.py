"""Factorising: common factors, special products, grouping, the factor theorem, and primes."""

from collections.abc import Callable
from itertools import combinations

import sympy as sp  # type: ignore[import-untyped, unused-ignore]

from graph.maths.algebra import build
from graph.maths.notation import Tree
from graph.maths.working.expressions import has_brackets
from graph.maths.working.sheet import Sheet, chain, require
from graph.maths.working.terms import (
    Expr,
    addends,
    alike,
    as_tree,
    product,
    substituted,
    terms,
    total,
)

# Writes a line, given the move's name, the expression in its new form, and the move's blanks.
Show = Callable[..., object]


def _root(term: Expr, degree: int) -> Expr | None:
    number, rest = term.as_coeff_Mul()
    powers = {} if rest == 1 else rest.as_powers_dict()
    size = sp.real_root(number, degree)
    if not size.is_Rational or any(power % degree for power in powers.values()):
        return None
    return size * sp.Mul(*(base ** (power // degree) for base, power in powers.items()))


def _irreducibles(expr: Expr) -> list[Expr]:
    return [factor for factor, count in sp.factor_list(expr)[1] for _ in range(count)]


def _binomials(expr: Expr) -> tuple[Expr, Expr] | None:
    parts = _irreducibles(expr)
    for size in range(1, len(parts)):
        for some in combinations(parts, size):
            first = sp.expand(sp.Mul(*some))
            second = sp.cancel(expr / first)
            if len(addends(first)) == len(addends(second)) == 2:
                return first, second
    return None


def _split(sheet: Sheet, expr: Expr, show: Show) -> tuple[str, list[Expr]]:
    """Show the way to some factors of a polynomial, and return the last move's name and them."""
    parts = addends(expr)
    if len(parts) == 2:
        parts.sort(key=lambda part: part.could_extract_minus_sign())
        for degree, name in ((2, "squares"), (3, "cubes")):
            a, b = _root(parts[0], degree), _root(-parts[1], degree)
            if a is not None and b is not None:
                second = ["^", as_tree(-b if b.could_extract_minus_sign() else b), as_tree(degree)]
                sign = "+" if b.could_extract_minus_sign() else "-"
                show(f"as_{name}", [sign, ["^", as_tree(a), as_tree(degree)], second])
                return name, [a - b, sp.cancel(expr / (a - b))]
    if len(parts) in (3, 4) and (pair := _binomials(expr)):
        (p, q), (r, s) = map(addends, pair)
        if pair[0] == pair[1]:
            squares = [["^", as_tree(p), as_tree(2)], ["^", as_tree(q), as_tree(2)]]
            show("as_square", total([squares[0], product([2, p, q], "·"), squares[1]]))
            return "square", list(pair)
        if len(parts) == 3 and p == r and q.is_number and s.is_number:
            times, plus = ([sign, as_tree(q), as_tree(s)] for sign in "·+")
            facts = [chain(times, q * s), chain(plus, q + s)]
            sheet.write("find_pair", facts, times=q * s, plus=q + s)
            return "use_pair", list(pair)
        if len(parts) == 3:
            show("split_middle", total([p * r, p * s, q * r, q * s]), middle=parts[1])
        show("pairs", total([product([p, pair[1]]), ["*", as_tree(q), as_tree(pair[1])]]))
        return "common_bracket", list(pair)
    (x, *others), linear = expr.free_symbols, _irreducibles(expr)[0]
    require(not others and sp.degree(linear, x) == 1)
    [root] = sp.solve(linear, x)
    sheet.write("try_root", chain(substituted(as_tree(expr), x, root), 0), x=x)
    return "factor_theorem", [linear, sp.cancel(expr / linear)]


def _together(parts: list[Expr]) -> Tree:
    counts = {part: parts.count(part) for part in parts}
    return product(p if n == 1 else ["^", as_tree(p), as_tree(n)] for p, n in counts.items())


def in_factors(sheet: Sheet, expr: Expr, show: Show) -> list[Expr]:
    """Factorise a polynomial as far as it goes. The first of its factors is the common one."""
    common, rest = sp.factor_terms(expr, clear=True).as_independent(sp.Add, as_Add=False)
    if addends(rest)[0].could_extract_minus_sign() and len(addends(rest)) > 2:
        common, rest = -common, -rest
    parts = [common, sp.expand(rest)]
    if common != 1:
        show("common_factor", _together(parts), factor=common)
    while found := [n for n, part in enumerate(parts) if n and len(_irreducibles(part)) > 1]:
        before, after = parts[: found[0]], parts[found[0] + 1 :]

        def within(
            name: str, tree: Tree, around: tuple[list[Expr], ...] = (before, after), **blanks: Expr
        ) -> None:
            show(name, product([*around[0], tree, *around[1]]), **blanks)

        name, pieces = _split(sheet, parts[found[0]], within)
        parts = [*before, *pieces, *after]
        show(name, _together(parts))
    return parts


def _primes(sheet: Sheet, number: int) -> None:
    powers = sorted(sp.factorint(number).items())
    require(sum(count for _, count in powers) > 1)
    rest, found = number, list[Tree]()
    for prime, count in powers:
        rest //= prime**count
        found.append(["^", as_tree(prime), as_tree(count)] if count > 1 else as_tree(prime))
        line = product(found + [as_tree(rest)] * (rest > 1))
        sheet.write("prime", chain(number, line), prime=prime)
        if rest == 1 or sp.isprime(rest):
            return


def factorise(sheet: Sheet, tree: Tree) -> None:
    given = build(tree)
    if given.is_Integer and given > 1:
        return _primes(sheet, int(given))
    expr = sp.expand(given)
    require(expr.is_Add and expr.is_polynomial() and sp.factor(expr) != expr)
    if not alike(tree, as_tree(expr)):
        name = "collect" if len(terms(tree)) > len(addends(expr)) else "tidy"
        sheet.rewrite("expand_first" if has_brackets(tree) else name, tree, as_tree(expr))

    def show(name: str, form: Tree, **blanks: Expr) -> None:
        if name == "common_factor" and len(_irreducibles(sp.cancel(expr / blanks["factor"]))) < 2:
            each = (product([blanks["factor"], t / blanks["factor"]], "·") for t in addends(expr))
            sheet.rewrite("find_common", tree, total(each), **blanks)
        sheet.rewrite(name, as_tree(expr), form, **blanks)

    in_factors(sheet, expr, show)
    return None
