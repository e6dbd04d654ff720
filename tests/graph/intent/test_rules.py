import json
from collections import Counter

import pytest

from graph.intent.router import locally, route
from tests.graph.intent.test_router import Sorter
from tests.support.paths import PUBLIC_DATA

MATHDIAL = PUBLIC_DATA / "tutoring" / "mathdial.jsonl"
STARTS_NOTHING = ("ask", "chat", "comfort", "clarify")

REQUESTS = {
    "remind": [
        "remind me to call mum",
        "remind me about the essay on Friday",
        "tomorrow at 7 remind me to pack",
        "I'd like a reminder tomorrow at 9 about the trip",
        "I have a test tomorrow, remind me at 7pm to revise",
        "remind me at 7pm to ask Sam what he said",
        "don't let me forget the essay tomorrow at 8am",
        "wake me up at 7",
        "周五下午3点记得提醒我交作业",
        "晚上8点提醒我问老师这题怎么做",
        "帮我设个明早7点的闹钟",
    ],
    "plan": [
        "study plan please",
        "make me a plan to learn guitar in 3 months",
        "create a 4 week plan for organic chemistry",
        "I'm behind in maths and need a study plan",
        "I have a maths exam on 7 June and can study an hour a day",
        "I want to learn Python in two months",
        "帮我弄个背单词的计划",
        "帮我规划一下高考复习",
        "数学6月7日考试，每天1小时",
    ],
    "amend": ["change my plan to 30 minutes a day", "把计划改成每天30分钟"],
    "pause": ["pause my plan until Monday", "暂停我的计划"],
    "export": ["please export my data", "导出我的数据"],
    "forget": ["delete my data", "删除我的数据"],
}


@pytest.mark.parametrize(("flow", "texts"), REQUESTS.items())
def test_a_plain_request_starts_its_flow(flow, texts):
    assert {text: locally(text)[0].flow for text in texts} == dict.fromkeys(texts, flow)


@pytest.mark.parametrize(
    "text",
    [
        "plan an experiment to test osmosis",
        "make a plan for my history essay",
        "I don't want a study plan",
        "what is a study plan",
        "Step 1, make a plan",
        "I study 2 hours a day",
        "Tom studies maths 2 hours a day for his exam on 7 June",
        "remind me what happened at 11am on 11 November 1918",
        "don't remind me at 7pm",
        "he said, remind me at 7pm",
        "let me know if 3:15 is right",
        "how do I delete my data in Excel",
        "don't delete my data",
        "how do I export my data from pandas",
        "帮我复习线性规划",
        "写一篇我的学习计划",
        "不要给我做计划",
        "我昨天考试了，每天复习了1小时",
        "平时40分钟，周末2小时",
        "妈妈每天7点叫我起床",
        "不用明天8点提醒我了",
        "翻译：明天8点提醒我",
    ],
)
def test_words_that_only_look_like_a_request_start_nothing(text):
    assert locally(text)[0].flow in STARTS_NOTHING


@pytest.mark.parametrize(
    "text", ["帮我讲讲线性规划", "remind me who stalin was", "给我讲讲马歇尔计划"]
)
def test_schoolwork_with_a_planning_word_in_it_is_a_question(text):
    assert locally(text)[0].flow == "ask"


async def test_a_model_s_guess_of_planning_starts_nothing():
    found = await route("my parents and the weather tomorrow", Sorter("planning"))
    assert (found.tier, found.flow) == ("model", "clarify")


@pytest.mark.slow
@pytest.mark.skipif(not MATHDIAL.exists(), reason="MathDial is not in ../shared/data/tutoring")
def test_maths_replies_are_seldom_taken_for_planning():
    dialogues = [json.loads(line) for line in MATHDIAL.read_text("utf-8").splitlines()]
    said = [text for each in dialogues for who, text in each["turns"] if who == "student"]

    routes = [locally(text)[0] for text in said]
    planning = Counter(each.flow for each in routes if each.intent == "planning")

    assert len(said) > 1000
    assert planning.total() <= 0.005 * len(said), planning
    assert set(planning) <= {"clarify"}
