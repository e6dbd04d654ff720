"""Derivatives, integrals and limits, by the rules that a first course teaches."""

import sympy as sp  # type: ignore[import-untyped, unused-ignore]

from graph.maths.algebra import BUILD, antiderivative, build, derivative
from graph.maths.latex import bracketed
from graph.maths.notation import Tree
from graph.maths.values import equal
from graph.maths.working import expressions
from graph.maths.working.sheet import Sheet, chain, require, require_derivative
from graph.maths.working.terms import (
    Expr,
    addends,
    as_read,
    as_tree,
    is_sum,
    product,
    substituted,
    tex,
    total,
)

_MAX_DEPTH = 4


def _new_letters(*taken: Expr) -> list[Expr]:
    used = {each.name for expr in taken for each in expr.free_symbols}
    return [BUILD["var"](name) for name in "uvwpq" if name not in used]


def _d(item: Tree | Expr, x: Expr) -> str:
    return rf"\frac{{d}}{{d{tex(x)}}}{bracketed(tex(item))}"


def _integral(item: Tree | Expr, x: Expr) -> str:
    body = bracketed(tex(item)) if is_sum(as_tree(item)) or tex(item)[0] == "-" else tex(item)
    return rf"\int {body} \, d{tex(x)}"


def _signed(parts: list[Expr], written: list[str]) -> str:
    signs = ["-" if part.could_extract_minus_sign() else "+" for part in parts]
    return " ".join(f"{a} {b}" for a, b in zip(signs, written, strict=True)).removeprefix("+ ")


def _sign(part: Expr) -> int:
    return -1 if part.could_extract_minus_sign() else 1


def _size(part: Expr) -> Expr:
    return _sign(part) * part


def _index(part: Expr, x: Expr) -> Expr | None:
    base, power = part.as_base_exp()
    return power if base == x and power.is_number else None


class _Derivative:
    def __init__(self, sheet: Sheet, whole: Expr, x: Expr) -> None:
        self.sheet, self.x, self.answer = sheet, x, as_tree(derivative(whole, x))

    def write(self, name: str, function: Expr, *forms: Tree) -> None:
        result = derivative(function, self.x)
        require_derivative(function, result, self.x)
        self.sheet.write(name, f"{_d(function, self.x)} = {chain(*forms, result)}")
        if equal(as_tree(result), self.answer):
            self.sheet.tell()

    def piece(self, function: Expr, depth: int) -> None:
        """A piece of a larger function: a polynomial takes one line."""
        if function.is_polynomial(self.x) and function == sp.expand(function):
            self.write("polynomial" if function.is_Add else "power_rule", function)
        else:
            self.of(function, depth + 1)

    def of(self, function: Expr, depth: int = 0) -> None:
        require(depth < _MAX_DEPTH)
        x, sheet = self.x, self.sheet
        number, rest = function.as_independent(x, as_Add=False)
        u, v, *_ = _new_letters(function, x)
        top, bottom = sp.fraction(function)
        if not function.has(x):
            self.write("constant_rule", function)
        elif function.is_Add:
            parts = addends(function)
            sheet.write("each_term", _signed(parts, [_d(_size(part), x) for part in parts]))
            for part in parts:
                if part.has(x):
                    self.of(_size(part), depth)
            self.write("put_together", function)
        elif (index := _index(rest, x)) is not None:
            power = ["^", as_tree(x), ["-", as_tree(index), as_tree(1)]]
            scale = [number] * (number != 1)
            if index < 0 or not index.is_Integer:
                written = product([*scale, ["^", as_tree(x), as_tree(index)]])
                sheet.write("as_power", chain(function, written))
            self.write(
                "power_rule", function, *[product([*scale, index, power], "·")] * (index != 1)
            )
        elif rest.is_Mul:
            over = top.has(x) and bottom.has(x) and not isinstance(bottom, sp.exp)
            first, *others = rest.as_ordered_factors()
            a, b = (top, bottom) if over else (number * first, sp.Mul(*others))
            chain(function, ["/" if over else "·", as_tree(a), as_tree(b)])
            named = [f"{tex(u)} = {tex(a)}", f"{tex(v)} = {tex(b)}"]
            sheet.write("see_quotient" if over else "see_product", named)
            self.piece(a, depth)
            self.piece(b, depth)
            pair = product([a.diff(x), b], "·"), product([a, b.diff(x)], "·")
            if over:
                below = ["^", as_tree(b), as_tree(2)]
                self.write("quotient_rule", function, ["/", ["-", *pair], below])
            else:
                self.write("product_rule", function, ["+", *pair])
        elif rest.is_Add:
            self.of(sp.expand_mul(function), depth + 1)
        else:
            [inner, *more] = [each for each in rest.args if each.has(x)]
            require(not more)
            if inner == x:
                self.write("standard_derivative", function)
                return
            outer = number * rest.func(*(u if each == inner else each for each in rest.args))
            sheet.write("see_chain", f"{tex(u)} = {tex(inner)}", outer=outer)
            require_derivative(outer, outer.diff(u), u)
            sheet.write("outer", f"{_d(outer, u)} = {tex(outer.diff(u))}")
            self.piece(inner, depth)
            slope = substituted(as_tree(outer.diff(u)), u, inner)
            self.write("chain_rule", function, product([slope, inner.diff(x)], "·"))


def differentiate(sheet: Sheet, tree: Tree, x: Expr) -> None:
    _Derivative(sheet, build(tree), x).of(build(tree))


def _is_standard(part: Expr, x: Expr) -> bool:
    named = (sp.sin(x), sp.cos(x), sp.exp(x), sp.sinh(x), sp.cosh(x), 1 / x, 1 / (1 + x**2))
    squares = (sp.sec(x) ** 2, sp.cos(x) ** -2, 1 / sp.sqrt(1 - x**2))
    return part in named + squares or (part.is_Pow and part.base.is_number and part.exp == x)


def _antiderivative(sheet: Sheet, function: Expr, x: Expr, depth: int = 0) -> Expr:
    require(depth < _MAX_DEPTH)
    number, rest = function.as_independent(x, as_Add=False)
    u, v, *_ = _new_letters(function, x)

    def write(name: str, result: Expr, *forms: Tree) -> Expr:
        require_derivative(result, function, x)
        sheet.write(name, f"{_integral(function, x)} = {chain(*forms, result)}")
        return result

    if function.is_Add:
        parts = addends(function)
        sheet.write("each_integral", _signed(parts, [_integral(_size(p), x) for p in parts]))
        found = [_sign(p) * _antiderivative(sheet, _size(p), x, depth) for p in parts]
        return write("put_together", sp.Add(*found))
    if not function.has(x):
        return write("constant_integral", function * x)
    if _is_standard(rest, x):
        return write("standard_integral", antiderivative(function, x))
    if (index := _index(rest, x)) is not None:
        raised = ["+", as_tree(index), as_tree(1)]
        form = product([number] * (number != 1) + [["/", ["^", as_tree(x), raised], raised]], "·")
        return write("power_integral", sp.integrate(function, x), form)
    inners = {arg for node in rest.atoms(sp.Pow, sp.Function) for arg in (*node.args, node)}
    for inner in sorted(inners - {x, rest}, key=lambda e: (-sp.count_ops(e), str(e))):
        if not inner.has(x):
            continue
        outer = sp.cancel(function / inner.diff(x)).subs(inner, u)
        if outer.has(x):
            outer = sp.factor_terms(function / inner.diff(x)).subs(inner, u)
        bare = outer.as_independent(u, as_Add=False)[1]
        if not outer.has(x) and (_index(bare, u) is not None or _is_standard(bare, u)):
            chain(function, product([outer.subs(u, inner), inner.diff(x)], "·"))
            slope = rf"\frac{{d{tex(u)}}}{{d{tex(x)}}} = {tex(inner.diff(x))}"
            sheet.write("choose_u", [f"{tex(u)} = {tex(inner)}", slope])
            sheet.write("in_terms_of", f"{_integral(function, x)} = {_integral(outer, u)}", u=u)
            return write("back_to", _antiderivative(sheet, outer, u, depth + 1).subs(u, inner))
    rational = function.is_rational_function(x)
    pieces = sp.apart(function, x) if rational else sp.expand(function)
    if pieces.is_Add:
        sheet.write("as_sum", chain(function, pieces))
        return _antiderivative(sheet, pieces, x, depth + 1)
    parts = sp.Mul.make_args(rest)
    logs = [part for part in parts if isinstance(part, sp.log)]
    chosen = logs or [part for part in parts if part.is_polynomial(x)]
    require(chosen and not rational)
    a = chosen[0] if logs else number * chosen[0]
    b = sp.integrate(function / a, x)
    require_derivative(b, function / a, x)
    named = [f"{tex(u)} = {tex(a)}", f"{tex(v)}' = {tex(function / a)}", f"{tex(v)} = {tex(b)}"]
    sheet.write("choose_parts", named)
    left = a.diff(x) * b
    line = _signed([sp.S.One, -left], [tex(a * b), _integral(_size(left), x)])
    sheet.write("by_parts", f"{_integral(function, x)} = {line}")
    found = _sign(left) * _antiderivative(sheet, _size(left), x, depth + 1)
    return write("put_together", a * b - found)


def integrate(sheet: Sheet, tree: Tree, x: Expr, bounds: list[Tree]) -> None:
    found = _antiderivative(sheet, build(tree), x)
    if not bounds:
        sheet.tell()
        sheet.write("add_constant", f"{tex(found)} + C")
        if (usual := antiderivative(build(tree), x)) != found:
            require_derivative(usual, tree, x)
            sheet.write("other_form", f"{tex(usual)} + C")
        return
    low, high = (substituted(as_tree(found), x, end) for end in bounds)
    answer = sp.integrate(build(tree), (x, *map(build, bounds)))
    chain(["-", high, low], answer)
    sheet.write("put_in_bounds", tex(["-", high, low]))
    sheet.write("work_out", tex(answer))


def limit(sheet: Sheet, tree: Tree, x: Expr, end: Tree) -> None:
    at = build(end)
    answer = sp.limit(build(tree), x, at)

    def lim(form: Tree) -> str:
        require(sp.limit(build(as_read(form)), x, at) == answer)
        body = bracketed(tex(form)) if is_sum(form) else tex(form)
        return rf"\lim_{{{tex(x)} \to {tex(end)}}} {body}"

    def put_in(form: Tree) -> bool:
        filled = substituted(form, x, end)
        if at.is_infinite or not equal(as_read(filled), as_read(answer)):
            return False
        if tex(filled) != tex(answer):
            sheet.write("put_in", tex(filled), x=x, at=end)
            sheet.write("work_out", tex(answer))
        else:
            sheet.write("put_in", tex(answer), x=x, at=end)
        return True

    if put_in(tree):
        return
    top, bottom = map(build, expressions.top_and_bottom(tree))
    rational = top.is_polynomial(x) and bottom.is_polynomial(x) and bottom.has(x)
    if rational and at.is_infinite and not top.has(x):
        sheet.write("grows", tex(answer), x=x)
        return
    if rational and at.is_infinite:
        power = x ** sp.degree(bottom, x)
        sides = (total(t / power for t in addends(sp.expand(side))) for side in (top, bottom))
        sheet.write("highest_power", lim(["/", *sides]), power=power)
        sheet.write("vanish", tex(answer), x=x)
        return
    if rational:
        sides = (expressions.factored(as_tree(side)) for side in (top, bottom))
        sheet.write("factor_limit", lim(["/", *sides]))
        sheet.write("cancel", lim(tree := as_tree(sp.cancel(top / bottom))))
        require(put_in(tree))
        return
    sine = top.as_independent(x, as_Add=False)[1]
    if at == 0 and isinstance(sine, sp.sin) and (sine.args[0] / bottom).is_number:
        known = ["/", as_tree(sine), as_tree(sine.args[0])]
        if answer != 1:
            sheet.write("match_angle", lim(product([answer, known], "·")))
        sheet.write("standard_limit", tex(answer))
        return
    for _ in range(_MAX_DEPTH):
        ends = {abs(sp.limit(side, x, at)) for side in (top, bottom)}
        require(ends in ({sp.S.Zero}, {sp.oo}))
        top, bottom = top.diff(x), bottom.diff(x)
        tree = ["/", as_tree(top), as_tree(bottom)] if bottom != 1 else as_tree(top)
        sheet.write("hopital", lim(tree))
        if put_in(tree):
            return
        if at.is_infinite and any(sp.limit(side, x, at).is_finite for side in (top, bottom)):
            sheet.write("grows", tex(answer), x=x)
            return
    require(False)
