"""Which words are a check-in for a day with two tasks, and for which of them."""

import pytest

from graph.daily import check_in_words
from graph.daily.task_names import NamedTask, as_spoken
from tests.support.study_days import task

TASKS = [
    NamedTask("a", "plan", task("导数的应用 limits", subject="数学 GCSE maths"), False),
    NamedTask("b", "plan", task("Notes on motion", kind="practise", subject="物理 physics"), False),
]
SAID = {
    "done": "打卡|已打卡|打卡啦！|打个卡|打卡打卡|/打卡|今日打卡✅|第3天打卡|已完成|完成了|做完了"
    "|我做完啦～|都写完了|老师，今天的任务已完成，谢谢老师|作业写好了|搞定|两个都做完了"
    "|终于做完了😭|已完成[胜利]|今日任务完成 打卡|done|Done!!|ＤＯＮＥ|all done|I’m done for today"
    "|i've finished|finished today's tasks|did it|ok done thanks|day 4 done|checking in|did both"
    "|打卡+1|做完了做完了|都做了|got it all done"
    "|homework done|done with today's tasks",
    "partly": "做了一半|只完成了一部分|部分完成|did half|half done|Partly",
    "a": "第一个做完了|做完了第1项|数学做完了|数学作业写完了|导数那个做完了"
    "|第一个做完了，第二个还没做|did the first one|maths done|only did math|finished task 1"
    "|did limits but not motion",
    "b": "第二个完成|物理的做完了|练习做完了|the second one is done|did the last one"
    "|did the practice",
    "ab": "数学和物理都做完了|did maths and physics",
    "ask": "做完了一个|did one of them|did the other one",
    "": "做完了吗|做完了没|做完了吧|你做完了|还没做完|没完成|快做完了|未完成|完了|做不完了|明天打卡"
    "|忘记打卡了|记得打卡|怎么打卡|做完了的同学请举手|大家都做完了|请完成|小明做完了|第一题做完了"
    "|饭做好了|化学做完了|@小明 做完了|做完了，但是第3题不会|打卡？|今天|老师好|卡|done?|not done"
    "|almost done|well done|who's done|are you done|i'm done with maths|i'm so done|did you|i did"
    "|done ❌|when done|done, what next|notes not done|i will finish today|did today and yesterday"
    "|is it done|今天的数学|finish it",
}


def understood(text):
    if (claim := check_in_words.read(text)) is None:
        return ""
    done, left = ([as_spoken(name, TASKS) for name in names] for names in (claim.done, claim.left))
    if not all(done + left):
        return ""
    if any(len(readings) > 1 for readings in done):
        return "ask"
    return "".join(each.name for [meant] in done for each in meant) or claim.status


@pytest.mark.parametrize("meaning", SAID)
def test_what_words_mean(meaning):
    texts = SAID[meaning].split("|")
    assert {text: got for text in texts if (got := understood(text)) != meaning} == {}


def test_words_that_open_the_tasks():
    for text in ("start", "Let's start!", "开始", "开始做题吧", "今天的10道题在哪里？"):
        assert check_in_words.asks_to_start(text)
    for text in ("/start", "start again", "从哪里开始", "题在哪", "when does it start"):
        assert not check_in_words.asks_to_start(text)
