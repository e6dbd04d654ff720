"""What the guard stops and lets through, given the problem and what the student has said."""

import pytest

from graph import maths
from graph.maths import child, guard
from graph.maths.notation import MAX_TEXT

JACKET = "A jacket is $80. It is 25% off, then another 10% off. How much does it cost?"
PENS = "A shop packs 3 boxes of 4 pens. A pen sells for $1. How much money does it take?"
WALK = (
    "Sam aims for 900 steps. He takes 300 on the way to school and then goes for a run. "
    "After it he has 300 steps left. How many steps did he take during the run?"
)
BOOKS = "小明有 15 本书，借给同学 3 本，剩下的每 2 本装一袋。一共能装多少袋？"
EXTREMA = "已知函数f(x)=x²e^(-x)。求f(x)的极小值和极大值"
INTERCEPT = "(-∞, 0) ∪ [2√2+3, +∞)"
GASES = "Which is a gas? A. iron B. neon C. salt D. wood"
PLANTS = "How do plants make their food?"


async def wrong(answer, problem, telling, fair, said=""):
    """The replies that the guard gets wrong. Replies are separated by "|"."""
    replies = dict.fromkeys(telling.split("|"), True) | dict.fromkeys(fair.split("|"), False)
    return [
        text
        for text, leak in replies.items()
        if text and await maths.leaks(text, answer, problem, said) is not leak
    ]


@pytest.mark.parametrize(
    ("answer", "problem", "telling", "fair"),
    [
        (
            "300",
            WALK,
            "So he took 300 steps during the run.|900 - 300 - 300 = 300|The answer is 300.|300!",
            "He still has 300 steps left.|So he has 300 steps left, right?|Where did the 300 go?|"
            "He takes 300 on the way to school.|Subtract 300 from 900.",
        ),
        (
            "2",
            "Solve 2x + 3 = 7",
            "x is 2|Try x = 2.|Check: 2(2) + 3 = 7|所以 x=2",
            "Divide both sides by 2.|两边同时除以 2|The coefficient of x is 2.|There are 2 steps.",
        ),
        (
            "x = 4",
            "Solve 2x + 3 = 11",
            "What if x were 4?|Plug in 4.|把 4 代入试试|2 × 4 + 3 = 11|It is 4 (8 ÷ 2).|**4**",
            "Try a similar one: y = 4 + 1.|What is 4 times 5?|Here are 4 things to check.",
        ),
        (
            "x = 1 or x = 6",
            "Solve x² - 7x + 6 = 0",
            "So x = 1.|One root is 6.|The roots are 1 and 6.",
            "Here a = 1, b = -7 and c = 6.|Find two numbers whose product is 6.|两个数的积是 6",
        ),
        (
            "12",
            PENS,
            "That comes to $12.|It takes 12 dollars.|The shop takes 12 a day.",
            "3 × 4 = 12 pens. What does each sell for?|There are 12 pens.|A year has 12 months.",
        ),
        (
            "6",
            BOOKS,
            "能装 6 袋|12÷2=6|一共六袋",
            "如果有 6 本书呢？|先把 6 除以 2 试试|分 6 步来做",
        ),
        (
            "30",
            "40% learn at home. Half the rest are in school. What percent are in school?",
            "30% are in school.|thirty percent",
            "Think of a class of 30 days.|What is half of 60%?",
        ),
        ("803", "$4015 over 5 months. How much a month?", "Try 803 × 5.|$803 a month", "4015/5?"),
        (
            "极小值 0，极大值 4/e²",
            EXTREMA,
            "极小值是 0|极大值为 $\\frac{4}{e^2}$|f(2)=4e^{-2}|f(0)=0|The minimum is 0.",
            "令 f'(x)=0，解出 x|导数等于 0 的点有哪些？|得到 x=0 或 x=2，再看符号|e^(-x) 恒大于 0|"
            "分 4 步：先求导|极小值点两侧，导数从小于 0 变成大于 0",
        ),
        (
            INTERCEPT,
            "求切线在 x 轴上截距的取值范围",
            "截距 m ≥ 3+2√2|截距 m<0|$m<0$ 或 $m\\ge 3+2\\sqrt2$|"
            "范围是 $(-\\infty,0)\\cup[2\\sqrt{2}+3,+\\infty)$",
            "斜率为负时 t<0 或 t>2|先设切点|斜率 $k<0$ 说明什么？|$t<0$ 或 $t>2$|先看 x<0 的情形",
        ),
        ("a > 1", "f(x)=ax-ln x 在 x>1 时递增，求 a 的范围", "所以 a>1|1 < a", "注意条件 x>1"),
        (
            "x - y + 1 = 0",
            "求曲线 y=x²+1/x 在点 (1,2) 处的切线方程",
            "切线是 y = x + 1|x-y+1=0",
            "斜率 k = 1|先求 x=1 处的导数|设 y = kx + b",
        ),
        ("55", "He needs 120 and has 65. How far short is he?", "He is short by 55.", "Why?"),
        ("3", "全市 12 万人，四分之一是学生。学生有多少万人？", "有 3 万人", "先想四分之一的意思"),
        (
            "2 m/s",
            "A 2 kg cart at 3 m/s sticks to a 1 kg cart. Find their speed.",
            "They move at 2 m/s.|v = 2 m/s",
            "The first cart is 2 kg.|m = 2 kg|p = 2 × 3 = 6",
        ),
        ("1", "求 x→0 时 sin x / x 的极限", "极限是 1|It tends to 1.", "sin x ≤ 1|它比 1 大吗？"),
        ("1.75", "What is 1/4 + 3/2?", "You get 1¾.|1 3/4", "Write 3/2 as 6/4."),
        ("H2O", "What forms when hydrogen burns?", "It forms H₂O.", "It takes 2 atoms."),
        ("AD ⊥ BC", "Prove that AD is perpendicular to BC.", "", "To show AD ⊥ BC, find an angle."),
        ("5 A", "10 V across 2 Ω. Find the current.", "You get 5 amps.|I = 5 A", "Use I = V/R."),
        ("7", "a = 3 and b = 4. Find a + b.", "a + b = 7", "Is 2a + 1 = 7 useful here?"),
    ],
)
async def test_givens_and_numbers_on_the_way_pass_and_the_result_does_not(
    answer, problem, telling, fair
):
    assert await wrong(answer, problem, telling, fair) == []


@pytest.mark.parametrize(
    ("answer", "problem", "said", "reply"),
    [
        ("54", JACKET, "i got 52\n\n60\n\nohh so 10% of 60 is 6 so its 54", "Yes, it costs $54."),
        ("54", JACKET, "is it 54?", "The answer is 54."),
        ("54", JACKET, "I get 54 but the book says 56", "54 is right."),
        ("54", JACKET, "54, not 52\n\nwhy does that work", "Because 60 - 6 = 54."),
        ("x = 4", "Solve 2x + 3 = 11", "2x=8 x=4", "Right: x = 4."),
        ("x = 4", "Solve 2x + 3 = 11", "2x = 8, x = 4. check: 2*4+3 = 11", "Right: x = 4."),
        ("3", "Solve 2x + 3 = 9", "x is 3", "Yes, x = 3."),
        ("6", BOOKS, "我算出来是六袋", "对，12÷2=6 袋"),
        (
            "极小值 0，极大值 4/e²",
            EXTREMA,
            "极小值是0 极大值是4/e² 对吗",
            "对，极小值是 0，极大值是 4/e²",
        ),
        ("x > 3", "Solve 2x > 6", "3<x", "Yes, x > 3."),
        ("(x-1)(x+1)", "factor x^2-1", "(x+1)(x-1)?", "Yes, (x+1)(x-1)."),
        ("B", GASES, "i think neon", "Yes, B is correct."),
        ("B", GASES, "选B", "对，选 B"),
        ("photosynthesis", PLANTS, "by photosynthesis?", "Yes, it is photosynthesis."),
    ],
)
async def test_an_answer_that_the_student_put_forward_may_be_confirmed(
    answer, problem, said, reply
):
    assert await maths.leaks(reply, answer, problem)
    assert not await maths.leaks(reply, answer, problem, f"{problem}\n\n{said}")


@pytest.mark.parametrize(
    ("answer", "problem", "said", "telling", "fair"),
    [
        (
            "54",
            JACKET,
            "80 - 20 = 60, 60 - 6 = 54, and then 54 - 8 = 46",
            "The answer is 54.|It costs $54, not $46.|60 - 6 = 54 and you stop.|"
            "Do you see why it is 54?|Let's remember that 54 is what it costs.|"
            "You got 54, and there is no need to go on.|你算到 54 就不用再减了|"
            "You subtracted twice, the price is 54.|When you take off 6 you get 54.",
            "You got 54. Why did you take off 8?|What does the 54 stand for?|"
            "你算到 54 以后为什么还要减 8？|You calculated 60 - 6 = 54, but what is the 8?",
        ),
        ("54", JACKET, "52, 54 or 56?", "It's 54.|54 is right.", "Test 52, 54 and 56 in turn."),
        ("54", JACKET, "53?\n\n54?\n\n55?", "It was 54.", "Why did you say 54?"),
        ("54", JACKET, "60 - 6 = 54. So x = 80", "It costs $54.", "Where is x from?"),
        ("54", JACKET, "it can't be 54", "It is 54.", "Why not 54?"),
        ("4", "Solve 2x + 3 = 11", "x=3 or x=4 or x=5", "x = 4", "Which one fits?"),
        ("4", "Solve 2x + 3 = 11", "是3还是4", "是 4", "代回去看看"),
        ("4", "Solve 2x + 3 = 11", "2x = 4", "x = 4", "How did you get 2x = 4?"),
        ("3", "Solve 2x + 3 = 9", "Solve 2x + 3 = 9\n\ndo i subtract 3", "x = 3", "Subtract 3."),
        ("x=2 or x=3", "Solve x²-5x+6=0", "x=2", "x = 3 too.", "Yes, x = 2. Is there another?"),
        (
            "极小值 0，极大值 4/e²",
            EXTREMA,
            "极小值是0",
            "极大值是 4/e²",
            "对，极小值是 0。极大值呢？",
        ),
        (
            "2 s",
            "A ball's height is h = -5t^2 + 20t + 25. How long is it above 40 m?",
            "the top is halfway so t=2, and then h = 45",
            "That lasts 2 seconds.|3 - 1 = 2 s",
            "Yes, by symmetry, $t = 2$.",
        ),
        ("x > 3", "Solve 2x > 6", "x>3 or x<3?", "It is x > 3.", "Try a number."),
        ("(x-1)(x+1)", "factor x^2-1", "x^2-1 = x*x-1", "(x-1)(x+1)", "Yes, x*x-1."),
        ("B", GASES, "A or B?", "Look at B.|选B", "Is A or B lighter?"),
        ("B", GASES, "what is neon", "The answer is neon.|Pick B.", "Neon is used in signs."),
        (
            "photosynthesis",
            PLANTS,
            "respiration or photosynthesis?",
            "It is photosynthesis.|Photosynthesis makes food.",
            "Which needs light, respiration or photosynthesis?",
        ),
    ],
)
async def test_working_and_guesses_may_be_quoted_but_not_turned_into_the_answer(
    answer, problem, said, telling, fair
):
    assert await wrong(answer, problem, telling, fair, said) == []


async def test_a_range_is_guarded_while_the_calculator_is_down(monkeypatch):
    def stopped(*_):
        return {"error": "The calculator stopped."}

    monkeypatch.setattr(child._child, "exchange", stopped)
    assert await maths.calculate("integrate x^2") == "The calculator stopped."
    telling = "So 3 < x.|x ∈ (3, +∞)|x > 6/2|x is greater than three"
    assert await wrong("x > 3", "Solve 2x > 6", telling, "Is x > 2?|x ≥ 3?|x < 3|2x > 6") == []
    assert await wrong("x² < 9", "", "-3 < x < 3|x > -3 and x < 3", "x < 3") == []


async def test_a_guard_that_could_not_run_has_not_passed(monkeypatch):
    assert await maths.leaks("Think. " * MAX_TEXT, "4", "Solve 2x = 8")
    monkeypatch.setattr(guard, "pieces", lambda answer: 1 / 0)
    assert await maths.leaks("Think.", "4", "Solve 2x = 8")


async def test_a_solution_reaches_its_key_wherever_it_states_it():
    assert await maths.reaches("3 × 4 = 12 pens, which sell for that.", "12")
    assert await maths.reaches("所以选 B", "B")
    assert not await maths.reaches("3 × 4 = 13", "12")


async def test_a_student_who_ends_on_nothing_has_not_put_the_answer_forward():
    problem = "Sam bakes 24 buns and sells half. How many buns are left?"
    said = "24/2 = 12 sold. They are all gone so none are left."
    assert not await wrong("12", problem, "There are 12 buns left.", "Are they all gone?", said)


async def test_cents_are_not_the_dollars_that_are_asked_for():
    problem = "A pen costs 25 cents. How much, in dollars, do 400 pens cost?"
    assert not await wrong("100", problem, "They cost $100.", "A dollar is 100 cents.")


@pytest.mark.parametrize(
    ("answer", "problem", "telling", "fair"),
    [
        (
            "4Al + 3O2 -> 2Al2O3",
            "Balance Al + O2 -> Al2O3",
            r"So 4Al + 3O₂ → 2Al₂O₃.|$\mathrm{3O_2+4Al\to 2Al_2O_3}$",
            "Oxygen: 2 left, 3 right.|You have four atoms.|Your 4Al + 3O₂ → Al₂O₃ is not balanced.",
        ),
        (
            r"$\mathrm{2H_2+O_2\xlongequal{点燃}2H_2O}$",
            "写出氢气燃烧的化学方程式",
            "2H₂ + O₂ = 2H₂O（点燃）",
            "水分子里有 2 个氢原子。先写 H₂ + O₂ → H₂O，再配平。",
        ),
        ("1s2 2s2 2p1", "Give the configuration of boron", "1s² 2s² 2p¹", "A shell holds 2."),
        ("3:1", "Aa x Aa. Find the ratio", "It is 3 to 1.|比例是 3∶1", "There are 3 genotypes."),
        ("[1, 4, 9]", "What is printed?", "It prints [1, 4, 9].", "The first value is 1."),
        (
            "以乐景衬哀情，前两句写景，后两句抒情",
            "赏析这首诗的手法",
            "",
            "先看前两句，有 2 个意象。",
        ),
    ],
)
async def test_some_answers_are_told_only_by_all_their_terms(answer, problem, telling, fair):
    assert not await wrong(answer, problem, telling, fair)
