"""Expanding and simplifying: brackets, like terms, powers, surds and algebraic fractions."""

import sympy as sp  # type: ignore[import-untyped, unused-ignore]

from graph.maths.algebra import build, simplest
from graph.maths.notation import Tree, letters, nodes
from graph.maths.working.sheet import Sheet, require
from graph.maths.working.terms import (
    Expr,
    addends,
    alike,
    as_tree,
    expanded,
    is_sum,
    negated,
    product,
    rewritten,
    terms,
    tex,
    total,
)

_KNOWN = ("sin", "cos", "tan", "ln", "lg", "abs", "!", "^", "sqrt", "cbrt", "exp", "%")


def _factors(tree: Tree) -> list[Tree]:
    if tree[0] == "*":
        return [*_factors(tree[1]), *_factors(tree[2])]
    if tree[0] == "neg" and tree[1][0] != "num":
        return [as_tree(-1), *_factors(tree[1])]
    return [tree]


def _is_power_of_sum(tree: Tree) -> bool:
    return tree[0] == "^" and is_sum(tree[1]) and tree[2] in [as_tree(n) for n in range(2, 7)]


def has_brackets(tree: Tree) -> bool:
    """Whether there is a bracket that can be multiplied out."""
    return any(
        is_sum(factor)
        or _is_power_of_sum(factor)
        or (factor[0] == "/" and is_sum(factor[1]) and not letters(factor[2]))
        or (factor[0] == "/" and has_brackets(factor[1]) and not letters(factor[2]))
        for term in terms(tree)
        for factor in _factors(term)
    )


def _binomial(power: Tree) -> list[Tree]:
    a, b = terms(power[1])
    n = int(power[2][1])

    def raised(base: Tree, k: int) -> list[Tree]:
        return [["^", base, as_tree(k)]] if k > 1 else [base] * k

    return [
        product([sp.binomial(n, k)] * (0 < k < n) + raised(a, n - k) + raised(b, k), "·")
        for k in range(n + 1)
    ]


def _opened(term: Tree) -> list[Tree]:
    """A term with one bracket, or one pair of brackets, multiplied out and not yet tidied."""
    parts = _factors(term)
    for place, part in enumerate(parts):
        if is_sum(part) and (has_brackets(part) or (len(parts) > 2 and _has_like_terms(part))):
            inner = _tidied(open_once(part)) if has_brackets(part) else as_tree(expanded(part))
            return [product([*parts[:place], inner, *parts[place + 1 :]])]
        if part[0] == "/" and not letters(part[2]) and (is_sum(part[1]) or has_brackets(part[1])):
            shared = [*parts[:place], ["/", as_tree(1), part[2]], *_factors(part[1])]
            return _opened(product([*shared, *parts[place + 1 :]]))
        if _is_power_of_sum(part):
            pair = len(terms(part[1])) == 2
            inner = total(_binomial(part) if pair else addends(expanded(part)))
            if len(parts) == 1:
                return terms(inner)
            return [product([*parts[:place], _tidied(inner), *parts[place + 1 :]])]
    sums, rest = [p for p in parts if is_sum(p)], [p for p in parts if not is_sum(p)]
    if len(sums) > 1:
        pairs = [product([a, b], "·") for a in terms(sums[0]) for b in terms(sums[1])]
        return pairs if len(parts) == 2 else [product([*rest, _tidied(total(pairs)), *sums[2:]])]
    if not sums:
        return [term]
    outside = build(product(rest or [1]))
    if abs(outside) == 1:
        return [each if outside == 1 else negated(each) for each in terms(sums[0])]
    return [product([outside, each], "·") for each in terms(sums[0])]


def open_once(tree: Tree) -> Tree:
    return total(each for term in terms(tree) for each in _opened(term))


def _tidied(tree: Tree) -> Tree:
    """Each product worked out, and nothing collected."""
    return total(t if has_brackets(t) else _worked_out(t) for t in terms(tree))


def _worked_out(term: Tree) -> Tree:
    decimal = any(node[0] == "num" and "." in node[1] for node in nodes(term))
    return written(expanded(term), decimals=decimal)


def written(expr: Expr, *, decimals: bool) -> Tree:
    """With `decimals`, a coefficient such as 3/10 is written as 0.3."""

    def term(each: Expr) -> Tree:
        number, rest = each.as_coeff_Mul()
        if not decimals or number.q == 1 or 10**6 % number.q:
            return as_tree(each)
        size = ["num", f"{float(abs(number)):f}".rstrip("0")]
        return product([["neg", size] if number < 0 else size] + [rest] * (rest != 1))

    return total(map(term, addends(expr)))


def without_brackets(tree: Tree) -> Tree:
    for _ in range(8):
        if not has_brackets(tree):
            break
        tree = _tidied(open_once(tree))
    return tree


def _like_terms(tree: Tree) -> list[list[Tree]]:
    groups: dict[Expr, list[Tree]] = {}
    for term in terms(tree):
        groups.setdefault(expanded(term).as_coeff_Mul()[1], []).append(term)
    return list(groups.values())


def _has_like_terms(tree: Tree) -> bool:
    return len(_like_terms(tree)) < len(terms(tree))


def _square_taken_out(node: Tree) -> Tree | None:
    if node[0] == "sqrt" and node[1][0] == "num" and node[1][1].isdecimal():
        outside, root = build(node).as_coeff_Mul()
        if outside > 1 and root != 1:
            return ["sqrt", ["·", as_tree(outside**2), as_tree(root**2)]]
    return None


def _known_value(node: Tree) -> Tree | None:
    logarithm = node[0] == "/" and node[1][0] == node[2][0] == "ln"
    if letters(node) or not (node[0] in _KNOWN or logarithm):
        return None
    if node[0] == "^" and is_sum(node[1]):
        return None
    return as_tree(sp.simplify(build(node)))


def _rationalised(node: Tree) -> Tree | None:
    if node[0] != "/" or letters(node[2]) or not any(n[0] in ("sqrt", "i") for n in nodes(node[2])):
        return None
    first, *rest = terms(node[2])
    require(len(rest) < 2)
    by = total([first, negated(rest[0])]) if rest else as_tree(build(first).as_coeff_Mul()[1])
    return ["/", ["·", node[1], by], ["·", node[2], by]]


def _both_expanded(node: Tree) -> Tree | None:
    if node[0] == "/" and node[2][0] == "·":
        return ["/", as_tree(expanded(node[1])), as_tree(expanded(node[2]))]
    return None


def _indices(term: Tree) -> Tree:
    """A product of powers with each letter's indices brought together, as in x^(2+3)."""
    found: dict[str, list[Tree]] = {}
    numbers: list[Expr] = []

    def gather(node: Tree, times: list[Tree], sign: int) -> None:
        if not letters(node):
            numbers.append(build(node) ** (sign * build(product(times or [1]))))
        elif node[0] == "var":
            index = product(times or [1], "·")
            found.setdefault(node[1], []).append(index if sign > 0 else ["neg", index])
        elif node[0] == "neg":
            gather(["*", as_tree(-1), node[1]], times, sign)
        elif node[0] == "^":
            gather(node[1], [node[2], *times], sign)
        else:
            gather(node[1], times, sign)
            gather(node[2], times, -sign if node[0] == "/" else sign)

    if not letters(term) or any(n[0] not in ("num", "var", "neg", *"*/^") for n in nodes(term)):
        return term
    gather(term, [], 1)
    if all(len(each) == 1 and each[0][0] != "·" for each in found.values()):
        return term
    powers = [
        ["var", name] if each == [as_tree(1)] else ["^", ["var", name], total(each)]
        for name, each in found.items()
    ]
    return product([sp.Mul(*numbers), *powers])


def factored(tree: Tree) -> Tree:
    return as_tree(sp.factor(expanded(tree), deep=False)) if letters(tree) else tree


def top_and_bottom(tree: Tree) -> tuple[Tree, Tree]:
    """Any term as one fraction, with nothing cancelled."""
    if tree[0] == "neg":
        top, bottom = top_and_bottom(tree[1])
        return negated(top), bottom
    if tree[0] not in "*/":
        return tree, as_tree(1)
    (a, b), (c, d) = top_and_bottom(tree[1]), top_and_bottom(tree[2])
    sides = ([a, c], [b, d]) if tree[0] == "*" else ([a, d], [b, c])
    top, bottom = (product([t for t in side if t != as_tree(1)] or [as_tree(1)]) for side in sides)
    return top, bottom


def one_fraction(sheet: Sheet, tree: Tree) -> Tree:
    """Algebraic fractions as one, factorised and ready to cancel."""
    pairs = [top_and_bottom(term) for term in terms(tree)]
    if len(pairs) == 1:
        top, bottom = pairs[0]
        tree = sheet.rewrite("one_fraction", tree, ["/", top, bottom])
    else:
        common = sp.factor(sp.lcm([expanded(bottom) for _, bottom in pairs]))
        scaled = [(top, sp.factor(common / expanded(bottom))) for top, bottom in pairs]
        tops = (top if by == 1 else product([top, by]) for top, by in scaled)
        top, bottom = total(tops), as_tree(common)
        tree = sheet.rewrite("common_denominator", tree, ["/", top, bottom])
        top = as_tree(expanded(top))
        tree = sheet.rewrite("tidy_top", tree, ["/", top, bottom])
    if sp.gcd(expanded(top), expanded(bottom)) == 1:
        return tree
    top, bottom = (factored(side) for side in (top, bottom))
    return sheet.rewrite("factor_both", tree, ["/", top, bottom])


def multiply_out(sheet: Sheet, tree: Tree) -> Tree:
    while has_brackets(tree):
        squares = any(_is_power_of_sum(node) for node in nodes(tree))
        opened = open_once(tree)
        require(tex(opened) != tex(tree))
        tree = sheet.rewrite("binomial" if squares else "open_brackets", tree, opened)
        tree = sheet.rewrite("products", tree, _tidied(tree))
    return tree


def simplify(sheet: Sheet, tree: Tree, verb: str) -> None:
    answer = as_tree(sp.expand(build(tree)) if verb == "expand" else simplest(build(tree)))
    tree = sheet.rewrite("square_factor", tree, rewritten(tree, _square_taken_out))
    tree = sheet.rewrite("known_values", tree, rewritten(tree, _known_value))
    tree = sheet.rewrite("rationalise", tree, rewritten(tree, _rationalised))
    if (rational := rewritten(tree, _both_expanded)) != tree:
        tree = sheet.rewrite("multiply_out", tree, rational)
        if tree[0] == "/":
            sheet.tell()
            sheet.rewrite("tidy", tree, as_tree(sp.together(expanded(tree))))
            return
    over = [node[2] for node in nodes(tree) if node[0] == "/" and letters(node[2])]
    if over and any(map(is_sum, nodes(tree))):
        require(build(tree).is_rational_function())
        tree = one_fraction(sheet, tree)
        cancels = sp.gcd(expanded(tree[1]), expanded(tree[2])) != 1
        name = "cancel" if cancels else "tidy"
    else:
        if not has_brackets(tree):
            tree = sheet.rewrite("indices", tree, total(map(_indices, terms(tree))))
        tree = multiply_out(sheet, tree)
        tree = sheet.rewrite("products", tree, _tidied(tree))
        # Whatever needs more than this, such as an identity, has no step here.
        require(sp.expand(build(answer) - build(tree)) == 0)
        groups, name = _like_terms(tree), "collect" if _has_like_terms(tree) else "tidy"
        if not sheet.moves and name == "collect":
            tree = sheet.rewrite("group", tree, total(map(_coefficients, groups)))
    if name == "tidy":
        sheet.tell()
    if not alike(tree, answer):
        sheet.rewrite(name, tree, answer)


def _coefficients(like: list[Tree]) -> Tree:
    """3x and 2x as (3 + 2)x."""
    numbers, shared = zip(*(expanded(term).as_coeff_Mul() for term in like), strict=True)
    if len(like) == 1 or shared[0] == 1:
        return total(like)
    return product([total(numbers), shared[0]])
