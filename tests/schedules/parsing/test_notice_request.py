"""Which words of a tutor's request are the notice, and which say when it goes."""

import pytest

from schedules.parsing.notice_request import asks_for_a_notice, read_notice, says_got_it
from schedules.parsing.reminder import read_reminder
from tests.support.school import START


@pytest.mark.parametrize(
    ("said", "words", "at", "everyone"),
    [
        ("通知：每天7点前到校", "每天7点前到校", "", False),
        ("通知\n明天停课", "明天停课", "", False),
        ("帮我发个通知，明天体育课改到下午", "明天体育课改到下午", "", False),
        ("提醒大家明天下午3点开会", "明天下午3点开会", "", True),
        ("明早7点提醒同学们带校服", "带校服", "02 07:00", True),
        ("今晚8点在群里提醒大家交作业", "交作业", "01 20:00", True),
        ("提醒全班每天晚上9点交作业", "交作业", "01 21:00", True),
        ("每周五下午4点通知所有班级：周末注意安全", "周末注意安全", "05 16:00", False),
        ("Remind everyone that the exam is at 9am", "the exam is at 9am", "", True),
        ("remind the class every weekday at 8am to sign in", "sign in", "02 08:00", True),
        ("please tell the class tomorrow 7am: no bus at 8:30", "no bus at 8:30", "02 07:00", False),
        ("Notice: @everyone read this", "@everyone read this", "", False),
    ],
)
def test_a_sentence(said, words, at, everyone):
    assert asks_for_a_notice(said, START)
    asked = read_notice(said, START)
    timed = read_reminder(asked.later if asked.is_later else "", START)
    text = timed.text if asked.is_later and not asked.is_whole else asked.text
    times = "".join(f"{when.at:%d %H:%M}" for when in timed.times)
    assert (text, times, asked.everyone) == (words, at, everyone)


@pytest.mark.parametrize(
    "said",
    ["提醒我明天通知全班", "通知大家了吗", "通知怎么写", "how do I tell the class about limits?"],
)
def test_what_asks_for_none(said):
    assert not asks_for_a_notice(said, START)


def test_only_a_plain_acknowledgement_counts():
    assert all(map(says_got_it, ["收到👌", " 好的，收到。", "张伟妈妈收到", "Got it, thanks"]))
    assert not any(map(says_got_it, ["没收到", "收到了吗", "收到？", "我收到快递了", "ok", ""]))
