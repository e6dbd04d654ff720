"""What the maths engine tells a student, a tutor or a model."""

import asyncio
import io
import random

import pytest
from PIL import Image

from graph import maths


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("1,000 × ５０％", "500"),
        (r"\frac12 + 1/3", "5/6 ≈ 0.833333333333"),
        ("sin 30°", "1/2 ≈ 0.5000000000"),
        ("1/2 ÷ 1/4", "2"),
        ("-2**2", "-4"),
        ("solve |x-1|=2", "x = -1 or x = 3"),
        ("solve x+y=3, x-y=1", "x = 2, y = 1"),
        ("solve x^2<4", "-2 < x < 2"),
        ("factor x²-1", "(x - 1)*(x + 1)"),
        ("diff(x^3, x)", "3*x^2"),
        ("integrate 2x from 0 to 3", "9"),
        ("limit sin(x)/x as x->0", "1"),
        ("solve x^2/x=0", "No real solution"),
        ("1/0", "That is undefined: it divides by zero."),
        ("9**9**9**9", "That number is too large to work out: the limit is 1000 digits."),
        ("print(1)", "I cannot read “print” as maths."),
    ],
)
async def test_calculator(text, result):
    assert await maths.calculate(text) == result


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        ("Solve 2x+3=11", "$x = 4$"),
        ("解方程 x²-5x+6=0", "$x = 2$ 或 $x = 3$"),
        ("计算 3/4+1/6", r"$\frac{11}{12}$"),
        ("what is 15% of 80?", "$12$"),
        (
            "differentiate x^3 sin x",
            r"$x^{3} \cos{\left(x \right)} + 3 x^{2} \sin{\left(x \right)}$",
        ),
        ("3x+5=20 x等于几", "$x = 5$"),
        ("3x+5=20x等于几", None),
        ("2x=8 2x+1=?", None),
        ("x+y=3 x-y=1", "$x = 2$, $y = 1$"),
        ("how do u solve 2x+3=9 pls", "$x = 3$"),
        ("7乘8等于几啊", "$56$"),
        ("what is 2 plus 3 squared", None),
        ("Solve x^2=4 for positive x", None),
        ("6÷2(1+2)", None),
        ("2024-05-06", None),
        ("what is 911", None),
        ("x = 4", None),
        ("Tom has 3 apples and eats 1", None),
    ],
)
async def test_only_plain_computations_are_solved(problem, answer):
    assert await maths.solve(problem) == answer


@pytest.mark.parametrize(
    ("text", "confirmed", "wrong"),
    [
        ("So 3 × 4 = 13.", 0, 1),
        ("面积是 3×4=13 平方米", 0, 1),
        ("$(x+1)^2 = x^2+2x+1$", 1, 0),
        ("(x+1)^2 = x^2+1", 0, 1),
        ("x = 8/2 = 4", 1, 0),
        ("10/3 = 3.33 and π ≈ 3.14", 2, 0),
        ("15% of 80 = 12", 1, 0),
        ("20/80 × 100 = 25%", 1, 0),
        ("The derivative of x^3 is 2x^2.", 0, 1),
        ("d/dx (sin x) = cos x", 1, 0),
        ("Solve 2x + 3 = 11", 0, 0),
        ("`1 + 1 = 3`", 0, 0),
        ("You wrote 3 × 4 = 13, a slip.", 0, 0),
        ("7 ÷ 2 = 3 余 1", 0, 0),
        ("1 km = 1000 m", 0, 0),
        ("half of 6 + 4 = 7", 0, 0),
        ("3 apples + 2 × 4 = 11", 0, 0),
        ("2 cm × 3 + 1 = 7 cm", 0, 0),
        ("**3 × 4 = 12**\n- 5 + 2 = 7", 2, 0),
        ("2 × 1.5 = 3000 m", 0, 0),
        ("100 ÷ 3 = 33", 0, 0),
        ("0.13333 x 600 = 80 and 0.33 × 60 = 20", 0, 0),
        ("0.13333 x 60 = 9 and 0.25 × 60 = 15.2", 0, 2),
        ("100/2/3 = 150", 0, 0),
        (r"$mg\sin30^\circ=24.5$ N", 0, 0),
        (r"$49\sin30^\circ=24.5$ N", 1, 0),
        ("So sin 30° = 0.8", 0, 1),
        ("100/2/5 = 20", 0, 1),
        ("1/2 + 1/3 = 2/5", 0, 1),
    ],
)
async def test_claims(text, confirmed, wrong):
    found = await maths.claims(text)
    assert (found.confirmed, len(found.wrong)) == (confirmed, wrong)


@pytest.mark.parametrize(
    ("problem", "work", "verdict", "line"),
    [
        ("Solve 2x+3=11", "2x = 8\nx = 4", "right", 0),
        ("Solve 2x+3=11", "2x = 14 so x = 7", "wrong", 1),
        ("Solve 2x+3=11", "2x=8，x=3", "wrong", 2),
        ("Solve 2x+3=11", "2x = 8", "unfinished", 0),
        ("Solve 2x+3=11", "no idea", "unknown", 0),
        ("Solve x^2=3x", "x^2-3x=0\nx=3", "wrong", 2),
        ("解方程 x²-5x+6=0", "(x-2)(x-3)=0，x₁=2，x₂=3", "right", 0),
        ("solve x^2=4", "x=±2", "right", 0),
        ("solve -2x>4", "x>-2", "wrong", 1),
        ("solve -2x>4", "x<-2", "right", 0),
        ("solve x+y=3, x-y=1", "2x=4\nx=2\ny=1", "right", 0),
        ("计算 3/4+1/6", "=9/12+2/12\n=11/24", "wrong", 2),
        ("expand (x+1)^2", "x^2+2x+1", "right", 0),
        ("3 bags of 4 pens: how many?", "3×4=13", "wrong", 1),
        ("3 bags of 4 pens: how many?", "3+4=7", "unknown", 0),
    ],
)
async def test_the_first_wrong_step_is_named(problem, work, verdict, line):
    assert (await maths.check_work(problem, work))[:2] == (verdict, line)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (r"\frac12", "５０％", True),
        ("x = 2 or x = 3", "3, 2", True),
        ("x = 2", "3, 2", False),
        ("我算出来是 4", "4 cm", True),
        ("4 cm", "4 m", False),
        ("100 cm", "1 m", True),
        ("(2, 3)", "(3, 2)", False),
        ("[1, 3)", "1 ≤ x < 3", True),
        ("x > 2", "(2, +∞)", True),
        ("x > 2", "x ≥ 2", False),
        ("2(x+1)", "2x+2", True),
        ("0.333", "1/3", True),
        ("0.3", "1/3", False),
        ("x=1, y=2", "y=1, x=2", False),
        ("Paris", "4", None),
        ("两千五", "2500", True),
        ("一百零五", "105", True),
        ("two and a half", "2.5", True),
        ("1 and 1/2", "1.5", False),
        ("9J", "9", True),
    ],
)
async def test_same(a, b, expected):
    assert await maths.same(a, b) is expected


@pytest.mark.parametrize(
    ("hint", "answer", "problem", "expected"),
    [
        ("Subtract 3 from both sides.", "3", "2x+3=9", False),
        ("So x = 3.", "3", "2x+3=9", True),
        ("Step 4: divide by 2.", "$x = 4$", "2x=8", False),
        ("You end at four!", "x = 4", "2x=8", True),
        ("答案是四分之三", "0.75", "1/2+1/4", True),
        ("两边同时除以 4", "2", "4x=8", False),
        ("One root is 2.", "x = 2 or x = 3", "x²-5x+6=0", True),
        ("选 B", "B", "", True),
        ("Compare A and B.", "B", "", False),
        ("It is (x+1)(x-1).", "(x-1)(x+1)", "factor x^2-1", True),
        ("Look at x^2-1 again.", "(x-1)(x+1)", "factor x^2-1", False),
        ("That leaves x < -2.", "x<-2", "-2x>4", True),
        ("Divide -2x > 4 by -2.", "x<-2", "-2x>4", False),
        ("Think of Photosynthesis.", "photosynthesis", "How do plants feed?", True),
    ],
)
async def test_leaks(hint, answer, problem, expected):
    assert await maths.leaks(hint, answer, problem) is expected


GASES = "Which is a gas? A. iron B. neon C. salt D. wood"


@pytest.mark.parametrize(
    ("answer", "problem", "telling", "fair"),
    [
        (
            "B",
            GASES,
            "The option is the second one.|选第二个|It isn't A, C or D.|排除A、C、D|"
            "the answer is b|Look closely at (B).|Think of neon.|Not iron, salt or wood.",
            "The second step is to think of states.|Rule out A first.|Check A, B, C and D.|"
            "Is iron or neon lighter?|Point B is the midpoint.|先看第二个条件",
        ),
        ("AC", GASES, "选C和A|the first and third are right", "A gas fills its container."),
        ("1.5", "3÷2", "one and a half|一又二分之一|one point five", "Think of 3/2."),
        ("0.75", "1/2+1/4", "three over four|3 out of 4|三比四", "Use quarters."),
        ("12000", "3*4000", "1.2万|一万二|twelve thousand|1.2 × 10^4", "What is 3 × 4?"),
        ("-7", "x+9=2", "x 是负的七|零下七度", "Take 9 from both sides."),
        ("3", "2x+3=9", "x turns out to be 3|x 就是 3|it's 3|3 = x", "Subtract 3."),
        ("2", "x+4=6", "It is two.", "There are two cases.|分两种情况|What links the two?"),
        ("1", "x+4=5", "结果是一", "统一单位|逐一检查|这是一道应用题|Move one term."),
        ("2√3", "√12", "two root three|二倍根号三", "Which square divides 12?"),
        ("3x^2", "differentiate x^3", "three x squared|3x的平方", "Bring the power down."),
        ("30 minutes", "How long?", "half an hour|半小时", "Work in hours."),
        ("x≥3", "2x≥6", "x is at least 3|x不小于3", "2x is at least 6"),
        ("1<x<3", "x^2-4x+3<0", "x is between 1 and 3", "Factor it."),
        ("There are 24 pens", "6 pens, 4 boxes", "You get 24.", "Multiply 6 by 4."),
        ("0.5 mol", "9 g of water", "So it is 0.5", "Divide by 18."),
        (
            "No real solution",
            "x^2=-1",
            "It has no solution|没有实数根",
            "Can a square be negative?",
        ),
        ("photosynthesis", "How do plants feed?", "They photosynthesise.", "Think of a photo."),
        ("whose", "the girl ___ bike", "W-H-O-S-E", "Who owns the bike?"),
    ],
)
async def test_an_answer_in_other_words_is_a_leak_too(answer, problem, telling, fair):
    assert [t for t in telling.split("|") if not await maths.leaks(t, answer, problem)] == []
    assert [t for t in fair.split("|") if await maths.leaks(t, answer, problem)] == []


async def test_a_student_gives_an_answer_only_by_putting_it_forward():
    said = ["I pick B", "neon", "not B", "why is B there", "not iron, salt or wood"]
    assert [text for text in said if await maths.gives(text, "B", GASES)] == said[:2]
    assert not await maths.gives("我觉得不是 7", "7", "2x=14")


async def test_a_step_is_told_from_the_next_problem():
    sent = ["2x=6", "2x=12", "x等于3", "three", "3x-4=10", "5x=20", "7*8", "2x+3=9"]
    assert [text for text in sent if await maths.is_try("solve 2x+3=9", text)] == sent[:4]


async def test_plots():
    assert Image.open(io.BytesIO(await maths.plot(["1/x", "y = x²"], -3, 3))).size == (900, 800)
    assert "no real values" in await maths.plot(["sqrt(x)"], -3, -1)


@pytest.mark.slow
def test_a_runaway_is_stopped_and_the_next_loop_is_served():
    assert "3 seconds" in asyncio.run(maths.calculate("expand (a+b+c+x+y+1)^90"))
    assert asyncio.run(maths.calculate("solve 2x=8")) == "x = 4"


@pytest.mark.slow
async def test_no_text_raises():
    pieces = [
        *"x12 0+-*/^=(){}[]|,.!%°√±<≈\n²十点",
        r"\frac",
        "sin",
        "e",
        "i",
        "∞",
        "9e99",
        " or ",
        "٣",
    ]
    dice = random.Random(1)
    for _ in range(1500):
        a, b = ("".join(dice.choices(pieces, k=dice.randint(0, 7))) for _ in "ab")
        assert (await maths.claims(f"{a}={b}")).confirmed >= 0
        assert await maths.same(a, "4") in (True, False, None)
        assert await maths.leaks(a, b.replace("<", ""), a) in (True, False)
        assert (await maths.check_work("1+2", a)).line <= 8
