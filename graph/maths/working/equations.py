"""Equations and inequalities in one unknown."""

from itertools import pairwise

import sympy as sp  # type: ignore[import-untyped, unused-ignore]

from graph.maths.algebra import RELATIONS, build, real_solutions
from graph.maths.latex import SIGNS
from graph.maths.notation import Tree, letters, nodes
from graph.maths.working import expressions, factors
from graph.maths.working.sheet import Sheet, chain, require
from graph.maths.working.terms import (
    ZERO,
    Expr,
    addends,
    alike,
    as_read,
    as_tree,
    expanded,
    product,
    terms,
    tex,
    total,
)

_TURNED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "=": "=", "≠": "≠"}


class Relation:
    """An equation or inequality as it stands. Each new line must have the same solutions."""

    def __init__(self, sheet: Sheet, tree: Tree, x: Expr) -> None:
        self.sheet, self.x = sheet, x
        self.sign, self.left, self.right = tree
        self.solutions = real_solutions([tree], x)
        self.decimals = any(node[0] == "num" and "." in node[1] for node in nodes(tree))

    @property
    def gap(self) -> Expr:
        return expanded(self.left) - expanded(self.right)

    def written(self, item: Tree | Expr) -> Tree:
        if isinstance(item, list):
            return item
        return expressions.written(item, decimals=self.decimals)

    def becomes(
        self, name: str, left: Tree | Expr, right: Tree | Expr, sign: str = "", **blanks: Expr
    ) -> None:
        left, right, sign = self.written(left), self.written(right), sign or self.sign
        if tex([sign, left, right]) != tex([self.sign, self.left, self.right]):
            self.branches(name, [[sign, left, right]], **blanks)
        self.sign, self.left, self.right = sign, left, right

    def branches(self, name: str, options: list[Tree], **blanks: Expr) -> None:
        read = [[sign, as_read(left), as_read(right)] for sign, left, right in options]
        require(sp.Union(*(real_solutions([each], self.x) for each in read)) == self.solutions)
        shown = {key: self.written(item) for key, item in blanks.items()}
        self.sheet.write(name, *map(tex, options), **shown)
        alone = (each for each in read if as_tree(self.x) in each)
        if any(not letters(left) or not letters(right) for _, left, right in alone):
            self.sheet.tell()

    def widened(self, name: str, left: Tree, right: Tree, **blanks: Expr) -> None:
        """A move that may bring in roots, which are struck out at the end."""
        wider = real_solutions([["=", as_read(left), as_read(right)]], self.x)
        require(self.sign == "=" and self.solutions.is_subset(wider))
        self.solutions = wider
        self.becomes(name, left, right, **blanks)

    def take_away(self, term: Expr) -> None:
        if term == 0:
            return
        adds = term.could_extract_minus_sign()
        name, size = ("add_both", -term) if adds else ("subtract_both", term)
        left, right = expanded(self.left) - term, expanded(self.right) - term
        if left == self.x and right.is_number and not self.sheet.moves:
            moved = self.written(-term)
            self.becomes(name, total([self.left, moved]), total([self.right, moved]), term=size)
            self.becomes("tidy_sides", left, right)
        else:
            self.becomes(name, left, right, term=size)

    def divide(self, by: Expr) -> None:
        turns = by < 0 and self.sign not in "=≠"
        whole = abs(by) < 1 and (abs(by.as_numer_denom()[0]) == 1 or not self.decimals)
        name = ("multiply_both" if whole else "divide_both") + "_turn" * bool(turns)
        left, right = (sp.expand(expanded(side) / by) for side in (self.left, self.right))
        sign = _TURNED[self.sign] if turns else self.sign
        self.becomes(name, left, right, sign, by=1 / by if whole else by)

    def swap(self) -> None:
        self.becomes("swap", self.right, self.left, _TURNED[self.sign])


def state(sheet: Sheet, name: str, found: Expr, x: Expr) -> None:
    """Write a set of solutions as the answer."""
    if found is sp.S.EmptySet or found == sp.S.Reals:
        sheet.write("no_solution" if found is sp.S.EmptySet else "every_number")
    elif isinstance(found, sp.FiniteSet):
        roots = sorted(found, key=float)
        sheet.write(name, *(f"{tex(x)} = {tex(root)}" for root in roots))
    else:
        parts = found.args if isinstance(found, sp.Union) else [found]
        require(all(isinstance(part, sp.Interval) for part in parts))
        sheet.write(name, *(_interval(part, x) for part in parts))
    sheet.tell()


def _interval(part: Expr, x: Expr) -> str:
    if part.end.is_infinite:
        return f"{tex(x)} {SIGNS['>' if part.left_open else '≥']} {tex(part.start)}"
    upper = f"{tex(x)} {SIGNS['<' if part.right_open else '≤']} {tex(part.end)}"
    lower = "" if part.start.is_infinite else tex(part.start)
    return f"{lower} {SIGNS['<' if part.left_open else '≤']} {upper}" if lower else upper


def _clear_fractions(now: Relation) -> None:
    sides = [[expressions.top_and_bottom(t) for t in terms(s)] for s in (now.left, now.right)]
    bottoms = [expanded(bottom) for side in sides for _, bottom in side]
    common = sp.factor(sp.lcm(bottoms))
    if common == 1 or not (common.has(now.x) or all(each.is_Integer for each in bottoms)):
        return
    if not common.has(now.x) and not letters(now.right) and tex(now.left) == tex(now.x):
        return

    def scaled(top: Tree, bottom: Tree) -> Tree:
        by = sp.factor(common / expanded(bottom))
        if by == 1:
            return top
        if expressions.has_brackets(["neg", top]) or not by.is_number:
            bare = top[0] == "neg"
            parts = [top[1] if bare else top, as_tree(by)]
            made = product(parts[::-1] if by.is_number else parts)
            return ["neg", made] if bare else made
        return now.written(by * expanded(top))

    left, right = (total(scaled(*each) for each in side) for side in sides)
    if common.has(now.x):
        now.widened("clear_unknown", left, right, by=common)
    else:
        now.becomes("clear_fractions", left, right, by=common)


def _tidy(now: Relation) -> None:
    left, right = map(expressions.without_brackets, (now.left, now.right))
    now.becomes("open_brackets", left, right)
    left, right = (now.written(expanded(side)) for side in (now.left, now.right))
    if not (alike(left, now.left) and alike(right, now.right)):
        many = len(terms(now.left) + terms(now.right)) > len(terms(left) + terms(right))
        now.becomes("collect" if many else "tidy_sides", left, right)


def _isolate(now: Relation, part: Expr) -> None:
    """Get `part` alone on the left."""
    if not expanded(now.left).has(part):
        now.swap()
    now.take_away(expanded(now.right).coeff(part) * part)
    now.take_away(expanded(now.left).coeff(part, 0))
    if (by := expanded(now.left).coeff(part)) != 1:
        require(by.is_number and by != 0)
        now.divide(by)


def _to_zero(now: Relation) -> None:
    if now.left == ZERO:
        now.swap()
    if now.right != ZERO:
        now.becomes("all_left", now.gap, ZERO)
    poly = sp.Poly(now.gap, now.x)
    by = sp.sign(poly.LC()) * (poly.primitive()[0] if poly.domain.is_Numerical else 1)
    if by != 1:
        now.divide(by)


def _signs(now: Relation, points: list[Expr]) -> None:
    """Finish an inequality that has 0 on its right, from where its left can change sign."""
    x, gap = now.x, build(now.left)
    points = sorted(set(points), key=float)
    ends = [-sp.oo, *points, sp.oo]
    if points:
        now.sheet.write("critical", [f"{tex(x)} = {tex(point)}" for point in points])
    tries = [_between(low, high) for low, high in pairwise(ends)]
    held = [bool(RELATIONS[now.sign](gap.subs(x, at), 0)) for at in tries]
    require(held == [at in now.solutions for at in tries])
    signs = (">" if gap.subs(x, at) > 0 else "<" for at in tries)
    found = [rf"f({tex(at)}) {sign} 0" for at, sign in zip(tries, signs, strict=True)]
    now.sheet.write("test_signs", found, f=now.left)
    state(now.sheet, "keep_intervals", now.solutions, x)


def _between(low: Expr, high: Expr) -> Expr:
    if low < 0 < high:
        return sp.S.Zero
    near = sp.ceiling(high) - 1 if high <= 0 else sp.floor(low) + 1
    return near if low < near < high else (low + high) / 2


def _formula(now: Relation, quadratic: Expr) -> None:
    a, b, c = sp.Poly(quadratic, now.x).all_coeffs()
    size = sp.expand(b**2 - 4 * a * c)
    worked = ["-", ["^", as_tree(b), as_tree(2)], product([4, a, c], "·")]
    named = {n: ["=", ["var", n], as_tree(each)] for n, each in zip("abc", (a, b, c), strict=True)}
    name = "discriminant" if size >= 0 else "negative_discriminant"
    now.sheet.write(name, f"b^2 - 4ac = {chain(worked, size)}", **named)
    if size >= 0:
        roots = [(-b + sign * sp.sqrt(size)) / (2 * a) for sign in (1, -1)]
        require(all(sp.expand(quadratic.subs(now.x, root)) == 0 for root in roots))
        top = rf"{tex(-b) if b else ''} \pm \sqrt{{{tex(size)}}}".strip()
        now.sheet.write("formula", rf"{tex(now.x)} = \frac{{{top}}}{{{tex(2 * a)}}}")
        if now.sign == "=":
            now.sheet.tell()


def _higher(now: Relation) -> None:
    x, sheet = now.x, now.sheet
    if not (now.right == ZERO and _is_product(now.left)):
        _tidy(now)
        _to_zero(now)
    parts = [part for part, _ in sp.factor_list(now.gap)[1]] if _is_rational(now) else [now.gap]
    if sp.degree(parts[0], x) < sp.degree(now.gap, x) and not _is_product(now.left):
        start = len(sheet.moves)
        factors.in_factors(sheet, now.gap, lambda n, form, **b: now.becomes(n, form, ZERO, **b))
        for move in sheet.moves[start:]:
            move["tells"] |= move["name"] == "try_root" and now.sign == "="
    require(all(sp.degree(part, x) <= 2 for part in parts))
    if now.sign == "=" and _is_product(now.left):
        now.branches("zero_product", [["=", as_tree(part), ZERO] for part in parts])
    for part in parts:
        if sp.degree(part, x) == 2:
            _formula(now, part)
    if now.sign == "=":
        state(sheet, "roots", now.solutions, x)
    else:
        _signs(now, sp.solve(now.gap, x))


def _is_rational(now: Relation) -> bool:
    return all(each.is_Rational for each in sp.Poly(now.gap, now.x).coeffs())


def _is_product(tree: Tree) -> bool:
    return len(terms(tree)) == 1 and tree[0] in ("*", "^", "neg")


def _cases(now: Relation, name: str, inner: Expr, size: Expr) -> None:
    """Go on from |inner| against a size that is not negative."""
    if now.sign in "<≤":
        sides = [
            [now.sign, as_tree(-size), as_tree(inner)],
            [now.sign, *map(as_tree, (inner, size))],
        ]
        require(real_solutions(sides, now.x) == now.solutions)
        now.sheet.write(name, f"{tex(sides[0])} {SIGNS[now.sign]} {tex(size)}")
    else:
        pairs = {size: now.sign, -size: _TURNED[now.sign]}
        now.branches(name, [[sign, as_tree(inner), as_tree(end)] for end, sign in pairs.items()])
    if inner == now.x:
        now.sheet.tell()
    else:
        state(now.sheet, "each_case", now.solutions, now.x)


def _undo(now: Relation, part: Expr) -> bool:
    """Undo the root, power, logarithm or modulus that holds the unknown. True if that ends it."""
    _isolate(now, part)
    other, (base, power) = expanded(now.right), part.as_base_exp()
    if isinstance(part, sp.Abs) and other.is_number:
        if other < 0:
            now.sheet.write("never_negative", f"{tex(part)} \\ge 0")
            state(now.sheet, "roots", now.solutions, now.x)
        else:
            _cases(now, "modulus", part.args[0], other)
        return True
    if power == sp.S.Half or isinstance(part, sp.Abs):
        squared = ["^", as_tree(other), as_tree(2)] if other.is_Add else as_tree(other**2)
        inner = base if power == sp.S.Half else part.args[0] ** 2
        now.widened("square_both", as_tree(inner), squared)
    elif isinstance(part, sp.log):
        require(other.is_number and now.sign == "=")
        now.becomes("undo_log", part.args[0], sp.simplify(sp.exp(other)))
    else:
        require(base.is_number and base > 1 and other.is_number and other > 0)
        index = sp.simplify(sp.log(other, base))
        if index.is_Rational:
            now.becomes("same_base", as_tree(part), ["^", as_tree(base), as_tree(index)])
        now.becomes("equal_indices" if index.is_Rational else "take_logs", power, index)
    return False


def _by_roots(now: Relation) -> bool:
    """Solve a(x + p)² = q or a x² = q by taking square roots, if it has that form."""
    gap = build(now.left) - build(now.right)
    squares = [each for each in gap.atoms(sp.Pow) if each.has(now.x)]
    if now.sign != "=" or len(squares) != 1 or squares[0].exp != 2:
        return False
    square, stand_in = squares[0], sp.Dummy()
    line = gap.xreplace({square: stand_in})
    if line.has(now.x) or sp.degree(square.base, now.x) != 1 or sp.degree(line, stand_in) != 1:
        return False
    [size] = sp.solve(line, stand_in)
    now.becomes("square_alone", as_tree(square), size)
    if size < 0:
        now.sheet.write("never_negative", f"{tex(square)} \\ge 0")
        state(now.sheet, "roots", now.solutions, now.x)
    else:
        _cases(now, "square_roots", square.base, sp.sqrt(size))
    return True


def _over_zero(now: Relation) -> None:
    """An inequality with the unknown in a denominator, which cannot simply be multiplied up."""
    top, bottom = sp.fraction(sp.factor(sp.together(build(now.left) - build(now.right))))
    now.becomes("one_side_fraction", ["/", as_tree(top), as_tree(bottom)], ZERO)
    _signs(now, [*sp.solve(top, now.x), *sp.solve(bottom, now.x)])


def one(sheet: Sheet, tree: Tree, x: Expr) -> Expr:
    """Work one relation to its end, and return its solutions."""
    now = Relation(sheet, tree, x)
    wanted = now.solutions
    require(now.sign != "≠")
    below = any(node[0] == "/" and letters(node[2]) for node in nodes(tree))
    if below and now.sign != "=":
        _over_zero(now)
        return wanted
    gap = build(now.left) - build(now.right)
    inside = [p for p in gap.atoms(sp.Pow, sp.Function) if not p.is_rational_function(x)]
    require(len(inside) < 2)
    widens = below or any(p.as_base_exp()[1] == sp.S.Half for p in inside)
    if inside and _undo(now, inside[0]):
        return wanted
    if not _by_roots(now):
        _clear_fractions(now)
        _polynomial(now)
    if now.solutions is not sp.S.EmptySet and (widens or now.solutions != wanted):
        state(sheet, "check_roots", wanted, x)
        if wanted is sp.S.EmptySet:
            sheet.moves[-1]["name"] = "no_root_fits"
    return wanted


def _polynomial(now: Relation) -> None:
    x = now.x
    require(now.gap.is_polynomial(x))
    degree = sp.degree(now.gap, x)
    if degree > 1:
        return _higher(now)
    _tidy(now)
    now.take_away(sp.Add(*(t for t in addends(expanded(now.right)) if sp.degree(t, x) > 1)))
    if degree == 1:
        return _isolate(now, x)
    now.take_away(expanded(now.right).coeff(x) * x)
    return state(now.sheet, "roots", now.solutions, x)


def _double(sheet: Sheet, low: Tree, high: Tree, x: Expr) -> None:
    """a < bx + c < d, with each move made on all three parts."""
    wanted, signs = real_solutions([low, high], x), [low[0], high[0]]
    parts = [expanded(side) for side in (low[1], low[2], high[2])]
    slope, constant = sp.Poly(parts[1], x).all_coeffs()

    def write(name: str, **blanks: Expr) -> None:
        a, b, c = map(as_read, parts)
        require(real_solutions([[signs[0], a, b], [signs[1], b, c]], x) == wanted)
        sheet.write(name, f"{tex([signs[0], a, b])} {SIGNS[signs[1]]} {tex(c)}", **blanks)

    if constant:
        parts = [part - constant for part in parts]
        write("subtract_all" if constant > 0 else "add_all", term=abs(constant))
    if slope != 1:
        parts = [part / slope for part in parts][:: sp.sign(slope)]
        signs = signs[:: sp.sign(slope)]
        write("divide_all" if slope > 0 else "divide_all_turn", by=slope)


def solve(sheet: Sheet, trees: list[Tree], x: Expr) -> None:
    if len(trees) == 1:
        one(sheet, trees[0], x)
        return
    require(all(tree[0] != "=" for tree in trees))
    wanted, (low, high, *more) = real_solutions(trees, x), trees
    middle = expanded(low[2])
    double = not more and low[2] == high[1] and not letters(low[1], high[2])
    if double and isinstance(wanted, sp.Interval) and middle.as_poly(x) and sp.degree(middle) == 1:
        _double(sheet, low, high, x)
        return
    for tree in trees:
        sheet.write("take_inequality", tex(tree))
        start = len(sheet.moves)
        if one(sheet, tree, x) != wanted and tree is not trees[-1]:
            for move in sheet.moves[start:]:
                move["tells"] = False
    state(sheet, "overlap", wanted, x)
