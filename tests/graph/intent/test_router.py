import json
import re

import pytest
from typer.testing import CliRunner

from adapters.base import SetupError
from bot.evals import rows
from bot.evals.cli import app
from bot.evals.routing import STUDENT_TALK
from graph.classifier import WEIGHTS
from graph.classifier.train import examples, train
from graph.general import small_talk
from graph.intent import compound
from graph.intent.router import by_rule, route
from graph.models import Models
from graph.texts import Texts
from graph.tutoring import message_kind
from locales import LANGUAGES

UNCLEAR = "my parents and the weather tomorrow"


class Sorter(Models):
    """A fast model that gives one verdict, or fails, and counts its calls."""

    def __init__(self, verdict=None):
        super().__init__({})
        self.verdict, self.calls = verdict, 0

    def has(self, role):
        return True

    async def structured(self, role, messages, shape, *args, **kwargs):
        self.calls += 1
        return self.verdict and shape(intent=self.verdict)


@pytest.mark.parametrize(
    ("flow", "texts"),
    [
        ("ask", ["What is inertia?", "什么是惯性？", "Why does it rain?", "罗马帝国为什么崩溃"]),
        (
            "ask",
            ["x = 7", "why?", "那第三问呢", "another hint", "What is a quokka?", "solve 5x=10"],
        ),
        ("chat", ["what's your favourite song?", "明天天气怎么样？", "thanks"]),
        ("comfort", ["why does nobody like me?", "我是不是很没用？", "I'm stressed about maths"]),
        ("remind", ["ping me at 9 to stretch", "八点喊我背单词", "remind me to solve 2x=4 at 7pm"]),
        ("reminders", ["turn off the 6am alarm", "把明天的闹钟删了"]),
        ("today", ["what tasks are left today", "今天还有什么要完成"]),
        ("plan", ["organise my revision for next month", "下个月考试，复习怎么安排"]),
    ],
)
async def test_plain_messages_reach_their_flow_without_a_model_call(flow, texts):
    models = Sorter("other")
    assert {text: (await route(text, models)).flow for text in texts} == dict.fromkeys(texts, flow)
    assert models.calls == 0


async def test_the_model_settles_doubt_and_the_guess_stands_without_it():
    found = await route(UNCLEAR, Sorter("emotional"))
    assert (found.flow, found.tier) == ("comfort", "model")
    alone = await route(UNCLEAR, Models({}))
    assert alone.tier == "classifier"
    assert await route(UNCLEAR, Sorter(None)) == alone


def test_a_question_is_a_message_of_its_own_and_a_topic_is_not():
    assert by_rule("what is a mole?").flow == "ask"
    assert by_rule("organic chemistry") is None


@pytest.mark.parametrize(
    ("check", "yes", "no"),
    [
        (
            message_kind.is_follow_up,
            "那第二问呢|why?|give another example|what about cos x?|Why is it negative?|没看懂|"
            "它的单位是什么|can you explain that more simply|how did you get 5|what is its unit?",
            "What is momentum and why is it conserved?|Why does it rain?|什么是动量？它守恒吗|"
            "Solve this: 2x+3=7|How long does it take light to reach Earth?|为什么天是蓝的|"
            "Is it true that bats are blind?|Why is it cold in winter?|什么是惯性呢|Why is 0! = 1?|"
            "What is pH?",
        ),
        (
            message_kind.is_vague,
            "这题怎么做|help with my homework|I don't get question 3|第三题不会|can you solve this",
            "这题怎么做：2x+1=5|help with my fractions homework|why?|What is a word problem?",
        ),
        (
            message_kind.is_problem,
            "Solve 2x+3=7|2x+3=7|what is 17*23|求x^2的导数|Prove that root 3 is irrational|"
            "小明有5个苹果，吃了2个，还剩几个？|"
            "Write a function that sorts a list|She ___ to school.|"
            "A car goes 90 km in 2 hours. How fast is it?|Which is a gas? A. iron B. neon C. salt",
            "How do I differentiate a product of two functions?|What happened in 1949?|"
            "Why is 0! = 1?|什么是导数|What does E=mc^2 mean?|What happened between 1914 and 1918?|"
            "what does print() do|如何求函数的最大值|"
            "What is Newton's 2nd law?|I don't get question 3|"
            "What caused the 1914-1918 war?|What is F = ma?|What is the formula of H2SO4?|"
            "Q3 How do I differentiate a product?|MATH101 how do I find a limit?",
        ),
        (
            message_kind.is_attempt,
            "x = 4|我算出来是3|is it B?|2x+3=7\n2x=4\nx=2|check my work|选C|x=2 or x=3|12 m/s",
            "Solve 2x+3=7|2x+3=7|Solve\nx+y=3\nx-y=1|is it a noun?|什么是动量|another hint",
        ),
    ],
)
def test_wording_tells_the_kind_of_message(check, yes, no):
    assert [text for text in yes.split("|") if not check(text)] == []
    assert [text for text in no.split("|") if check(text)] == []


def test_manners_are_told_apart():
    expected = {
        "ok thx": "welcome",
        "哦哦懂了": "acknowledged",
        "thanks, bye!": "goodbye",
        "你是真人吗": "who_i_am",
        "老师好，我想问个问题": "go_ahead",
        "ok so what is a mole": "",
        "好难": "",
        "kinetic": "",
        "6660": "",
    }
    assert {text: small_talk.kind(text) for text in expected} == expected
    for language in LANGUAGES:
        assert all(Texts(language)(kind) for kind in small_talk._KINDS if kind)


def test_short_requests_name_a_rung_of_the_ladder():
    expected = {
        "just tell me the answer": "solution",
        "直接给答案": "solution",
        "no more hints, give me the answer": "solution",
        "下一步": "step",
        "im stuck": "hint",
        "还是不会啊": "hint",
        "我放弃了 给答案吧": "solution",
        "another hint": "hint",
        "别告诉我答案，给个提示": "hint",
        "don't tell me the answer": "",
        "what is a saturated solution": "",
        "what is a solution?": "",
        "give me the answer to 2x+1=5": "",
    }
    assert {text: message_kind.wants(text) for text in expected} == expected


@pytest.mark.parametrize(
    "parts",
    [
        (
            "explain the chain rule and remind me at 7pm to review it",
            "explain the chain rule",
            "remind me at 7pm to review the chain rule",
        ),
        ("什么是动量？另外明早八点提醒我背单词", "什么是动量？", "明早八点提醒我背单词"),
        ("What is DNA? Also, who was Caesar?", "What is DNA?", "who was Caesar?"),
        ("what is momentum and what is inertia", "what is momentum", "what is inertia"),
        ("什么是极限？什么是导数？", "什么是极限？", "什么是导数？"),
        ("explain limits then quiz me", "explain limits", "quiz me on limits"),
        ("what is force and what is its unit",),
        ("what is a limit? what is the point?",),
        ("What is DNA? Also, why is it twisted?",),
        ("Solve x+1=3. Also, what is twice x?",),
        ("remind me at 7 to read, and also explain osmosis to Sam",),
        ("make a plan for algebra and remind me every day",),
        ("/ask what is DNA? also who was Caesar?",),
    ],
)
def test_only_separate_requests_are_split(parts):
    text, *expected = parts
    assert compound.split(text) == (expected or [text])


def test_the_shipped_weights_come_from_the_shipped_examples():
    assert json.loads(WEIGHTS.read_bytes()) == train(examples())


def test_the_evaluation_set_shares_no_row_with_the_examples():
    def bare(text):
        return re.sub(r"\W", "", text.casefold())

    held = {bare(row.text("text")) for row in rows.read(STUDENT_TALK)}
    assert len(held) >= 200
    assert held & {bare(text) for text, _ in examples()} == set()


def test_the_report_counts_misses_and_doubt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "talk.csv"
    path.write_text(
        f"text,intent\n/plan,planning\n你好,academic\n{UNCLEAR},academic\nhi,other\n", "utf-8"
    )
    report = json.loads(CliRunner().invoke(app, ["routing", str(path), "--json"]).stdout)
    results = {result["name"]: result for result in report["results"]}
    assert results["all"]["metrics"] == {"accuracy": 0.5, "to_model": 0.25}
    assert results["language zh"]["metrics"]["accuracy"] == 0
    assert results["tier command"]["metrics"]["accuracy"] == 1
    assert [miss["text"] for miss in results["all"]["misses"]] == ["你好", UNCLEAR]

    path.write_text("text,intent\nhi,gossip\n")
    with pytest.raises(SetupError, match='line 2: "intent" must be one of'):
        CliRunner().invoke(app, ["routing", str(path)], catch_exceptions=False)
