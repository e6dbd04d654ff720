"""The jobs that need sympy, in the child process. They take trees, never text."""

from typing import Any

import sympy as sp  # type: ignore[import-untyped, unused-ignore]

from graph.maths.notation import MathsError, Tree
from graph.maths.values import ARITHMETIC

RELATIONS = {"=": sp.Eq, "≠": sp.Ne, "<": sp.Lt, ">": sp.Gt, "≤": sp.Le, "≥": sp.Ge}


def _power(base: Any, exponent: Any) -> Any:
    if base.is_negative and exponent.is_Rational and exponent.q % 2:
        return sp.real_root(base, exponent.q) ** exponent.p
    return base**exponent


BUILD: dict[str, Any] = {
    **ARITHMETIC,
    **{name: getattr(sp, name) for name in ("sin", "cos", "tan", "cot", "sec", "csc")},
    **{name: getattr(sp, name) for name in ("sinh", "cosh", "tanh", "sqrt", "exp", "ln")},
    **{f"arc{name}": getattr(sp, f"a{name}") for name in ("sin", "cos", "tan")},
    "·": ARITHMETIC["*"],
    "÷": ARITHMETIC["/"],
    "num": sp.Rational,
    "var": lambda name: sp.Symbol(name, real=True),
    "^": _power,
    "!": sp.factorial,
    "abs": sp.Abs,
    "neg": lambda x: -x,
    "cbrt": lambda x: sp.real_root(x, 3),
    "lg": lambda x: sp.log(x, 10),
    "log": lambda x: sp.log(x, 10),
    "%": lambda x: x / 100,
    "°": lambda x: x * sp.pi / 180,
    "π": lambda: sp.pi,
    "e": lambda: sp.E,
    "i": lambda: sp.I,
    "∞": lambda: sp.oo,
}


def build(tree: Tree) -> Any:
    return BUILD[tree[0]](*(build(part) if isinstance(part, list) else part for part in tree[1:]))


def _shown(result: Any, latex: bool) -> str:
    if result.has(sp.zoo, sp.nan, sp.AccumBounds):
        raise MathsError("That is undefined.")
    if result.has(sp.Integral, sp.Limit, sp.ConditionSet, sp.CRootOf):
        raise MathsError("I found no closed form for that.")
    if latex:
        return str(sp.latex(result, ln_notation=True))
    return str(result).replace("**", "^").replace("log(", "ln(")


def simplest(given: Any) -> Any:
    result = sp.simplify(given)
    return min(sp.expand(result), result, key=sp.count_ops)


def derivative(given: Any, x: Any) -> Any:
    """That of a fraction of polynomials is one fraction, as the quotient rule leaves it."""
    result = sp.diff(given, x)
    quotient = given.is_rational_function(x) and all(side.has(x) for side in sp.fraction(given))
    return sp.factor(result) if quotient else result


def antiderivative(given: Any, x: Any) -> Any:
    result = sp.integrate(given, x)
    return result.replace(sp.log, lambda u: sp.log(u if given.has(sp.log(u)) else abs(u)))


def transform(verb: str, tree: Tree, letter: str, bounds: list[Tree], latex: bool) -> str:
    given, x, ends = build(tree), BUILD["var"](letter), [build(end) for end in bounds]
    if verb == "diff":
        result = derivative(given, x)
    elif verb == "integrate":
        if not ends:
            return f"{_shown(antiderivative(given, x), latex)} + C"
        result = sp.integrate(given, (x, *ends))
    elif verb == "limit":
        sides = {sp.limit(given, x, ends[0], side) for side in "+-"}
        if len(sides) > 1:
            raise MathsError("The limit does not exist: the two sides differ.")
        result = sides.pop()
    elif verb == "factor" and given.is_Integer and given > 1:
        powers = sorted(sp.factorint(given).items())
        form, times = ("{}^{{{}}}", r" \times ") if latex else ("{}^{}", " * ")
        return times.join(form.format(p, n) if n > 1 else str(p) for p, n in powers)
    elif verb == "simplify":
        result = simplest(given)
    else:
        result = {"factor": sp.factor, "expand": sp.expand}[verb](given)
    if latex and result.has(sp.I) and not given.has(sp.I):
        raise MathsError("That has no real value.")
    text = _shown(result, latex)
    if not latex and result.is_number and result.is_finite and not result.is_Integer:
        text += f" ≈ {sp.N(result, 10)}"
    return text


def real_solutions(relations: list[Tree], x: Any) -> Any:
    """The real solutions, without those at which a side as written is undefined."""
    found = sp.S.Reals
    for sign, left, right in relations:
        gap = build(left) - build(right)
        if sign != "=" and gap.has(sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc):
            raise MathsError("I cannot solve trigonometric inequalities.")
        found &= sp.solveset(RELATIONS[sign](gap, 0), x, sp.S.Reals)
        found &= _domain(left, x) & _domain(right, x)
    return found


def _domain(tree: Tree, x: Any) -> Any:
    found = sp.S.Reals
    if tree[0] in ("/", "ln", "lg", "log", "sqrt") and (inner := build(tree[-1])).has(x):
        relation = {"/": sp.Eq, "sqrt": sp.Lt}.get(tree[0], sp.Le)
        found -= sp.solveset(relation(inner, 0), x, sp.S.Reals)
    for part in tree[1:]:
        if isinstance(part, list):
            found &= _domain(part, x)
    return found


def solve(relations: list[Tree], names: list[str], latex: bool) -> str:
    """With `latex` the result is for a student, so anything doubtful is refused."""
    unknowns = [BUILD["var"](name) for name in names]
    gaps = [build(left) - build(right) for _, left, right in relations]
    symbols = set().union(*(gap.free_symbols for gap in gaps))
    wrap = "${}$" if latex else "{}"
    if len(symbols) > 1 or len(names) > 1:
        if any(sign != "=" for sign, *_ in relations):
            raise MathsError("I solve inequalities in one unknown only.")
        rows = sp.solve(gaps, unknowns, dict=True)
        polynomial = all(gap.is_polynomial() for gap in gaps)
        if latex and not (polynomial and rows and all(len(row) == len(symbols) for row in rows)):
            raise MathsError("That has no definite solution.")
        return (
            " or ".join(
                ", ".join(wrap.format(f"{x} = {_shown(y, latex)}") for x, y in row.items())
                for row in rows
            )
            or "I found no real solution."
        )
    x = unknowns[0]
    found = real_solutions(relations, x)
    if isinstance(found, sp.FiniteSet):
        roots = sorted(found, key=float)
        return " or ".join(wrap.format(f"{x} = {_shown(root, latex)}") for root in roots)
    if found is sp.S.EmptySet:
        return "No real solution"
    if found == sp.S.Reals:
        return "All real numbers"
    parts = found.args if isinstance(found, sp.Union) else [found]
    if all(isinstance(part, sp.Interval) for part in parts):
        return " or ".join(wrap.format(_interval(part, x, latex)) for part in parts)
    if latex:
        raise MathsError("That has no short answer.")
    return f"{x} in {_shown(found, False)}"


def _interval(part: Any, x: Any, latex: bool) -> str:
    le, ge = (r"\le", r"\ge") if latex else ("<=", ">=")
    start, end = _shown(part.start, latex), _shown(part.end, latex)
    if part.end.is_infinite:
        return f"{x} {'>' if part.left_open else ge} {start}"
    upper = f"{x} {'<' if part.right_open else le} {end}"
    return upper if part.start.is_infinite else f"{start} {'<' if part.left_open else le} {upper}"


def solutions(relations: list[Tree], names: list[str]) -> list[list[float]]:
    """Each real solution as numbers, in the order of `names`."""
    unknowns = [BUILD["var"](name) for name in names]
    if len(names) > 1:
        gaps = [build(left) - build(right) for _, left, right in relations]
        return [[float(row[x]) for x in unknowns] for row in sp.solve(gaps, unknowns, dict=True)]
    found = real_solutions(relations, unknowns[0])
    if found is not sp.S.EmptySet and not isinstance(found, sp.FiniteSet):
        raise MathsError("The solutions cannot be listed.")
    return [[float(root)] for root in found]


def same_solutions(a: list[list[Tree]], b: list[list[Tree]], name: str) -> bool:
    """Compares two lists of alternatives, each made of relations that hold together."""
    x = BUILD["var"](name)
    first, second = (sp.Union(*(real_solutions(option, x) for option in side)) for side in (a, b))
    if first.has(sp.ConditionSet, sp.ImageSet) or second.has(sp.ConditionSet, sp.ImageSet):
        raise MathsError("The solutions cannot be compared.")
    return bool(first == second)


def is_factorised(tree: Tree) -> bool:
    """Whether no factor, as it is written, has factors of its own."""
    whole_number = build(tree).is_Integer

    def is_prime(part: Tree) -> bool:
        if part[0] in ("*", "neg"):
            return all(map(is_prime, part[1:]))
        if part[0] == "^" or (part[0] == "/" and not whole_number):
            return is_prime(part[1])
        given = build(part)
        if whole_number or given.is_number:
            return not whole_number or (part[0] == "num" and bool(given.is_prime))
        number, factors = sp.factor_list(given)
        return abs(number.p) == 1 and sum(count for _, count in factors) == 1

    return is_prime(tree)
