"""Works trees out as numbers, which settles most questions without any algebra."""

import cmath
import math
import operator
import random
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from graph.maths.notation import MathsError, Tree, letters, nodes

Number = Any  # a Fraction, float or complex, which mypy cannot mix
MAX_DIGITS = 1000
TOO_LARGE = f"That number is too large to work out: the limit is {MAX_DIGITS} digits."
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
SAMPLES = [0.37, 1.31, 2.23, -0.61, -1.73, 3.19, -3.41, 0.83, 7.13, -7.57, 12.7, -0.19]


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if abs(exponent) * Fraction(_digits(base)) > MAX_DIGITS:
            raise OverflowError
        if base == exponent == 0:
            raise ValueError
    if isinstance(exponent, Fraction) and not base.imag and base.real < 0:
        if exponent.denominator % 2 == 0:
            raise ValueError
        return (-base) ** exponent * (-1 if exponent.numerator % 2 else 1)
    return base**exponent


def _digits(number: Fraction) -> float:
    return math.log10(max(abs(number.numerator), number.denominator))


def _factorial(number: Any) -> Fraction:
    if number > MAX_DIGITS:
        raise OverflowError
    if number != int(number):
        raise ValueError
    return Fraction(math.factorial(int(number)))


OPERATIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"arc{name}": getattr(math, f"a{name}") for name in ("sin", "cos", "tan")},
    **{name: getattr(math, name) for name in ("sqrt", "cbrt", "exp")},
    "ln": math.log,
    "lg": math.log10,
    "log": math.log10,
    "^": _power,
    "!": _factorial,
    "neg": operator.neg,
    "abs": abs,
    "°": math.radians,
    "%": lambda x: x / 100,
    "cot": lambda x: 1 / math.tan(x),
    "sec": lambda x: 1 / math.cos(x),
    "csc": lambda x: 1 / math.sin(x),
    "π": lambda: math.pi,
    "e": lambda: math.e,
    "i": lambda: 1j,
    "∞": lambda: math.inf,
}


def _work(tree: Tree, at: Mapping[str, Number]) -> Number:
    if tree[0] == "num":
        return Fraction(tree[1])
    if tree[0] == "var":
        return at[tree[1]]
    result: Number = OPERATIONS[tree[0]](*(_work(part, at) for part in tree[1:]))
    if isinstance(result, Fraction) and _digits(result) > MAX_DIGITS:
        raise OverflowError
    return result


def value(tree: Tree, at: Mapping[str, Number] | None = None) -> Number | None:
    """Exact where possible; None where undefined or too large."""
    try:
        result = _work(tree, at or {})
        return None if cmath.isnan(result) or 1e100 < abs(result) < math.inf else result
    except (ArithmeticError, ValueError, TypeError, KeyError, RecursionError):
        return None


def guard(tree: Tree) -> None:
    """Refuses giant numbers and division by zero before any time is spent on them."""
    for node in nodes(tree):
        if node[0] in ("^", "!", "/", "exp"):
            try:
                _work(node, {})
            except OverflowError:
                raise MathsError(TOO_LARGE) from None
            except ZeroDivisionError:
                raise MathsError("That is undefined: it divides by zero.") from None
            except (ValueError, TypeError, KeyError):
                continue


def close(a: Number, b: Number, within: float = 1e-9) -> bool:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return a == b
    return cmath.isclose(a, b, rel_tol=within, abs_tol=within / 1000)


def literal(tree: Tree) -> bool:
    """A number written as an answer is: 4, -0.5, 3/4, 50%."""
    if tree[0] == "/":
        return literal(tree[1]) and tree[2][0] == "num"
    return literal(tree[1]) if tree[0] in ("neg", "%", "°") else bool(tree[0] == "num")


def rounds(shown: Tree, exact: Number) -> bool:
    """Whether a decimal is `exact`, rounded or cut off at its last place."""
    number = value(shown)
    while shown[0] in ("neg", "%", "°"):
        shown = shown[1]
    if number is None or shown[0] != "num" or "." not in shown[1] or not float(shown[1]):
        return False
    return len(shown[1]) < 30 and bool(
        abs(number - exact) * int(shown[1].split("e")[0].replace(".", "")) < abs(number)
    )


def points(*trees: Tree) -> Iterator[dict[str, float]]:
    columns = {name: random.Random(name).sample(SAMPLES, len(SAMPLES)) for name in letters(*trees)}
    for row in range(len(SAMPLES)):
        yield {name: column[row] for name, column in columns.items()}


def equal(a: Tree, b: Tree) -> bool | None:
    """Whether two expressions agree wherever both are defined."""
    pairs = [(value(a, at), value(b, at)) for at in points(a, b)]
    found = [close(x, y) for x, y in pairs if x is not None and y is not None]
    return all(found) if len(found) >= 2 else None


def derives(function: Tree, derivative: Tree, letter: str) -> bool | None:
    found = []
    for at in points(function, derivative, ["var", letter]):
        up, down = (value(function, {**at, letter: at[letter] + h}) for h in (1e-6, -1e-6))
        slope = value(derivative, at)
        if up is not None and down is not None and slope is not None:
            found.append(abs((up - down) / 2e-6 - slope) < 1e-4 * abs(slope) + 1e-7 * (1 + abs(up)))
    return all(found) if len(found) >= 2 else None


def is_final(tree: Tree) -> bool:
    """Whether a number is worked out as far as it goes."""
    number = value(tree)
    if number is None or tree[0] == "neg":
        return number is not None and tree[1][0] != "neg" and is_final(tree[1])
    if tree[0] == "/" and literal(tree):
        return value(tree[2]) == getattr(number, "denominator", 0) != 1
    if isinstance(number, float) and abs(number) < 1e9:  # as √16 is, though it is whole
        return literal(tree) or abs(Fraction(number).limit_denominator(100) - number) > 1e-12
    return literal(tree) or not hasattr(number, "denominator")
