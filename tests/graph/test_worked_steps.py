"""Worked steps, read back from the Markdown that a student gets and checked with numbers."""

import random
import re
from fractions import Fraction
from itertools import pairwise

import pytest

from adapters.text import plain as as_text
from graph import maths
from graph.maths.answers import read_answer, signs
from graph.maths.notation import MathsError, letters, plain, read
from graph.maths.problems import relations, understand
from graph.maths.values import close, derives, equal, value
from graph.maths.working.sheet import Sheet
from locales import catalogue

# A capital letter stands for a whole number from 2 to 9, and a ~ for + or -.
EQUATIONS = [
    *("Ax ~ B = C", "A(x ~ B) = Cx ~ D", "A - B(x ~ C) = D(Ex ~ F)", "(x ~ A)/B ~ x/C = D"),
    *("0.Ax ~ B.C = D", "x^2 ~ Ax ~ B = 0", "(Ax ~ B)(x ~ C) = D", "(x ~ A)^2 = B", "Ax^2 = Bx"),
    *("A/(x ~ B) = C/x", "|Ax ~ B| = C", "2^(x ~ A) = 32"),
    *("Ax ~ By = C, Dx ~ Ey = F", "y = Ax ~ B, Cx ~ Dy = E"),
]
INEQUALITIES = ["A ~ Bx > C", "A(x ~ B) <= Cx ~ D", "-A < B ~ Cx <= D", "(x ~ A)(x ~ B) >= 0"]
EXPRESSIONS = [
    *(
        "A ~ B * (C ~ D)^2",
        "A/B ~ C/D",
        "(A/B ~ C) ÷ (D/E)",
        "AB% of C0",
        "AB * CD",
        "A.B * C ~ D/E",
    ),
    *("expand (Ax ~ B)(x ~ C)", "expand (Ax ~ By)^2 ~ C(x ~ D)", "simplify Ax ~ By ~ Cx ~ y"),
    *("simplify A/(x + B) ~ C/(x - D)", "simplify sqrt(AB) ~ sqrt(8)", "simplify (Ax^B)^2/x^C"),
    *("factor Ax^2 ~ Bx", "factor Ax^3 - Ax", "factor 6x^2 ~ 5x - 6", "factor x^2 ~ 2x - 15"),
]
CALCULUS = [
    *("differentiate Ax^B ~ Cx ~ D", "differentiate x^A sin(Bx)", "differentiate (Ax ~ B)^C"),
    *("differentiate (Ax ~ B)/(x^2 + C)", "integrate Ax^B ~ C/x", "integrate x cos(Ax)"),
]


def filled(shape, seed):
    chance = random.Random(f"{shape}{seed}")
    numbers = {letter: str(chance.randint(2, 9)) for letter in "ABCDEF"}
    return re.sub("[A-F~]", lambda blank: numbers.get(blank[0]) or chance.choice("+-"), shape)


async def cases(shape):
    """Each problem, its answer, and the formulas after the colon of each line of its steps."""
    found = []
    for problem in (filled(shape, seed) for seed in range(4)):
        if answer := await maths.solve(problem):
            steps = await maths.worked_steps(problem, "en")
            assert steps, problem
            for step in steps:
                assert not re.search(r"[\d$]", step.hint)
            for formula in (each for step in steps[:-1] for each in formulas(step.text)[-1:]):
                assert compact(formula.split("=")[-1]) != compact(plain(answer)), problem
                stated = re.fullmatch(r" ?[xy] [=<>≤≥] [^a-z]+", formula)
                assert not (stated and await maths.same(formula, answer)), problem
            lines = [line for step in steps for line in step.text.splitlines()]
            found.append((problem, answer, [re.split(": | is (?=\\$)|^So ", x)[-1] for x in lines]))
    assert found
    return found


def formulas(line):
    return [plain(each) for each in re.findall(r"\$([^$]+)\$", line)]


def compact(text):
    return text.replace(" ", "")


def holds(text, at):
    tests = {
        "<": lambda d: d < 0,
        ">": lambda d: d > 0,
        "≤": lambda d: d <= 0,
        "≥": lambda d: d >= 0,
    }
    return any(
        all(
            tests.get(sign, lambda d: abs(d) < 1e-7)(value(a, at) - value(b, at))
            for sign, a, b in relations(option)
        )
        for option in signs(text)
    )


def line_holds(line, at):
    return any(all(holds(each, at) for each in formulas(part)) for part in line.split(" or "))


@pytest.mark.parametrize("shape", EQUATIONS)
async def test_every_line_of_an_equation_holds_at_each_solution(shape):
    for problem, answer, lines in await cases(shape):
        if answer[0] != "$":
            continue
        assert await maths.same(lines[-1], answer), problem
        for option in answer.split(" or "):
            at = {name: value(tree) for name, tree in read_answer(option).values}
            assert all(line_holds(x.replace("b^2 - 4ac =", ""), at) for x in lines), problem


@pytest.mark.parametrize("shape", INEQUALITIES)
async def test_every_line_of_an_inequality_has_the_same_solutions(shape):
    for problem, _, lines in await cases(shape):
        for line in (x for x in lines if "$" in x and "=" not in x and "f(" not in x):
            for at in ({"x": Fraction(n, 2)} for n in range(-40, 40)):
                assert line_holds(line, at) == holds(plain(problem), at), (problem, line)


@pytest.mark.parametrize("shape", EXPRESSIONS)
async def test_every_form_of_an_expression_is_equal_to_it(shape):
    for problem, answer, lines in await cases(shape):
        given = understand(problem).trees[0]
        for line in lines:
            chains = [[read(side) for side in each.split("=")] for each in formulas(line)]
            assert all(equal(a, b) for chain in chains for a, b in pairwise(chain)), line
            is_aside = len(chains[-1]) > 1 and letters(given) and not letters(*chains[-1])
            assert is_aside or equal(chains[-1][-1], given), (problem, line)
        assert await maths.same(formulas(lines[-1])[-1].split("=")[-1], answer), problem


@pytest.mark.slow
@pytest.mark.parametrize("shape", CALCULUS)
async def test_every_derivative_and_integral_on_the_way_is_right(shape):
    for problem, answer, lines in await cases(shape):
        checked = 0
        for left, *_, right in (x.split("=") for line in lines for x in formulas(line) if "=" in x):
            if found := re.fullmatch(r"\\frac\{d\}\{d(.)\}(.+)", left):
                checked += 1
                assert derives(read(found[2]), read(right), found[1]), problem
            elif (found := re.fullmatch("∫(.+) d(.) ", left)) and "∫" not in right:
                checked += 1
                assert derives(read(right), read(found[1]), found[2]), problem
        assert checked
        assert await maths.same(formulas(lines[-1])[-1].split("=")[-1], answer), problem


@pytest.mark.parametrize(
    ("problem", "limit"),
    [("(x^2-4)/(x-2) as x->2", 4), ("sin(3x)/x as x->0", 3), ("(2x^2+1)/(x^2-3) as x->inf", 2)],
)
async def test_a_limit_is_reached_in_its_last_step(problem, limit):
    *before, last = await maths.worked_steps(f"limit {problem}", "en")
    assert before and close(value(read(formulas(last.text)[-1])), limit)


async def test_steps_read_as_a_teacher_writes_them():
    assert [as_text(step.text) for step in await maths.worked_steps("5 - 2x > 11", "en")] == [
        "Subtract 5 from both sides: −2x > 6",
        "Divide both sides by −2. It is negative, so the sign turns round: x < −3",
    ]
    assert [step.text for step in await maths.worked_steps("解方程 x/2 - 1 = 3", "zh")] == [
        "去分母，两边同时乘 $2$：$x - 2 = 6$",
        "两边同时加上 $2$：$x = 8$",
    ]


async def test_no_unknown_is_given_before_the_last_step():
    *before, last = await maths.worked_steps("x + y = 5, x + 2y = 8", "en")
    assert before and not any(re.search(r"\$[xy] = \d", step.text) for step in before)
    assert last.text.endswith("$x = 2$, $y = 3$")


@pytest.mark.parametrize("problem", ["simplify sin(x)^2 + cos(x)^2", "factor x^2 + 1", "Why?"])
async def test_there_are_none_where_code_knows_no_method(problem):
    assert await maths.worked_steps(problem, "en") == []


def test_a_line_that_does_not_follow_is_refused():
    with pytest.raises(MathsError):
        Sheet().rewrite("open_brackets", read("2(x + 3)"), read("2x + 3"))


def test_every_move_has_a_hint():
    moves = {key for key in catalogue("en") if key.startswith("move_")}
    joints = {"move_and", "move_or", "move_leaves"}
    assert {
        key for key in moves if not key.endswith("_hint") and f"{key}_hint" not in moves
    } == joints
