"""Problems and attempts, as students type them."""

import pytest

from graph import maths

LINEAR, QUADRATIC, SYSTEM = "Solve 2x + 3 = 11", "x^2-5x+6=0", "x+y=5, x-y=1"


async def verdicts(problem, attempts):
    return {text: (await maths.check_work(problem, text)).verdict for text in attempts.split("|")}


@pytest.mark.parametrize(
    "problem",
    [
        *("help me with 2x + 3 = 11", "how do i solve 2x+3=11 lol", "im stuck on 2x+3=11 😭"),
        *("1) 2x + 3 = 11", "Q3. 2x + 3 = 11", "(b) Solve 2x+3=11 (3 marks)", "3. 5x=20"),
        *("（2）x+3=7", "①2x+3=11", "第3题 2x+3=11 这题怎么做", "2、解方程：2x+3=11"),
        *("what is x if 2x+3=11", "已知2x+3=11，求x", "(2)(x+1)=10", "2.5x=10"),
    ],
)
async def test_a_label_or_a_plea_is_no_part_of_the_problem(problem):
    assert await maths.solve(problem) == "$x = 4$"
    assert await verdicts(problem, "4|x=5") == {"4": "right", "x=5": "wrong"}


@pytest.mark.parametrize(
    "problem",
    [
        "(2)x+3=11",
        "1．2x+3=11",
        "(1) x+y=3 (2) x-y=1",
        "①2x=4 ②3x=9",
        "2x+3=11 mod 5",
        "factor i^2 - 4",
    ],
)
async def test_what_may_be_read_in_two_ways_is_not_judged(problem):
    assert await maths.solve(problem) is None
    assert (await maths.check_work(problem, "x=7")).verdict == "unknown"


@pytest.mark.parametrize(
    ("problem", "verdict", "attempts"),
    [
        (LINEAR, "right", "4|2x=8 x=4|2x = 8, x = 4|x is 4|X=4!!|i think x is 4 right?|four"),
        (LINEAR, "right", "x是4|x等于四|解：2x=8 x=4|2x=8，所以x=4对吗|11-3=8, 8/2=4"),
        (LINEAR, "right", "x=4, check: 2(4)+3=8+3=11|x=4 检验：2×4+3=11|2x=11-3=8 x=8÷2=4"),
        (LINEAR, "unfinished", "2x=8|2x is 8|x=8/2|11-3=8|so 2x=8 then what"),
        (LINEAR, "wrong", "5|x is 7|x是5|2x=14 x=7|2x=8 x=6|2x=14, x=4|11-3=9|x=4 or -4"),
        (QUADRATIC, "right", "x=2 x=3|x=2,3|x is 2 or 3|2和3|x=2、3|(x-2)(x-3)=0 x=2 or x=3"),
        (QUADRATIC, "unfinished", "x=2|x-2=0|(x-2)(x-3)=0, x=3|x=(5±1)/2"),
        (QUADRATIC, "wrong", "x=-2 or -3|x=2 or 4|(x+2)(x+3)=0"),
        (SYSTEM, "right", "x=3 y=2|(3,2)|x is 3 and y is 2|2x=6 x=3 y=2"),
        (SYSTEM, "wrong", "x=2 y=3|(2,3)"),
        ("5-2x>11", "right", "-2x>6 x<-3|x is less than -3|x小于-3|(-∞,-3)"),
        ("5-2x>11", "wrong", "x>-3|-2x>6 x>-3"),
        ("expand (x+2)(x+3)", "unfinished", "x^2+3x+2x+6|x(x+3)+2(x+3)"),
        ("factor 2x^2+10x+12", "unfinished", "2(x^2+5x+6)|(2x+4)(x+3)"),
        ("factor 2x^2+10x+12", "right", "2(x+2)(x+3)"),
        ("factor x^2/2 - 2", "right", "(x-2)(x+2)/2"),
        ("5-2x>11", "unfinished", "- 2x > 6"),
        ("0 + 1 + 3 - 3", "unfinished", "0+1=1"),
        ("simplify sqrt(12) + sqrt(27)", "unfinished", "sqrt(75)"),
        ("2/4 - 1", "unfinished", "-(2/4)"),
        ("factor 12", "unfinished", "4*3"),
        ("simplify 3x+2x+4x", "unfinished", "5x+4x"),
        ("simplify sqrt(12)", "right", "2√3"),
        ("3+4*5", "unfinished", "4*5=20|3+20"),
        ("differentiate x^2 sin(x)", "right", "y'=2xsinx+x^2cosx"),
        ("integrate 2x", "unfinished", "x^2"),
        ("integrate 2x", "right", "x^2+c"),
        ("integrate x^2 from 0 to 3", "right", "9"),
        ("limit (x^2-4)/(x-2) as x->2", "wrong", "5"),
    ],
)
async def test_an_attempt_is_judged_however_it_is_typed(problem, verdict, attempts):
    assert await verdicts(problem, attempts) == dict.fromkeys(attempts.split("|"), verdict)
    assert [text for text in attempts.split("|") if not await maths.is_try(problem, text)] == []


@pytest.mark.parametrize(
    ("problem", "attempts"),
    [
        (LINEAR, "2(4)+3=11|11+3=14|11-3|11-3=8/2=4|2x=8=x=4|2x = 8 ÷2|x = 8 divided by 2 so"),
        (LINEAR, "if x=5 then 2x+3=13|x=3 doesnt work|试了x=3不行|x=5 no wait x=4|not x=4"),
        (QUADRATIC, "Δ=25-24=1|-2*-3=6 -2+-3=-5"),
        ("x^2-5x+6>0", "x<2"),
        ("integrate x cos(x)", "∫ sin(x) dx = -cos(x)"),
        ("3x=1", "0.3"),
        ("3+4*5", "20|4*5=20+3=23"),
        ("differentiate x^2 sin(x)", "2x|u'=2x"),
    ],
)
async def test_side_sums_trials_and_loose_notation_get_no_verdict(problem, attempts):
    assert {*(await verdicts(problem, attempts)).values()} <= {"unknown", "unfinished"}


async def test_another_problem_with_the_same_answer_is_no_try():
    for text in ["solve 3x=12", "why is x=4?", "if x=4 find 2y", "解方程 5x=20"]:
        assert not await maths.is_try(LINEAR, text), text


async def test_a_last_exclamation_mark_is_a_factorial_only_where_it_must_be():
    asked = ["5!/3!", "calculate 5!", "what is 7*8!", "solve 2x=8!"]
    assert [await maths.solve(text) for text in asked] == ["$20$", "$120$", None, "$x = 4$"]


@pytest.mark.parametrize(
    ("given", "key", "same"),
    [
        *(
            ("4", f"4 {unit}", True)
            for unit in [
                "A",
                "V",
                "Ω",
                "Hz",
                "Pa",
                "mol",
                "K",
                "C",
                "T",
                "kg·m/s",
                "m/s²",
                "°C",
                "牛",
            ]
        ),
        ("4 kJ", "4000 J", True),
        ("200mA", "0.2 A", True),
        ("4 kJ", "4 J", False),
        ("4 A", "4 V", False),
        ("5", "4 A", False),
        ("4", "4a", False),
        ("x^2", "x^2 + C", False),
    ],
)
async def test_a_unit_is_no_unknown(given, key, same):
    assert await maths.same(given, key) is same
