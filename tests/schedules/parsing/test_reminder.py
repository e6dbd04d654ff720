import random
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from schedules.parsing.plan_changes import read_changes
from schedules.parsing.plan_request import read_plan_request
from schedules.parsing.reminder import complete_reminder, read_reminder
from schedules.parsing.short_answers import read_date, read_minutes, read_time_of_day

NOW = datetime(2027, 1, 6, 10, 0, tzinfo=ZoneInfo("Asia/Shanghai"))  # a Wednesday
TODAY = NOW.date()


def shown(request):
    return ", ".join(when.at.strftime("%m-%d %H:%M") for when in request.times)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("June 7", date(2027, 6, 7)),
        ("june 7 at 9am", date(2027, 6, 7)),
        ("Jan 5", date(2028, 1, 5)),
        ("in 3 months", date(2027, 4, 6)),
        ("it's on Friday", date(2027, 1, 8)),
        ("25/6", date(2027, 6, 25)),
        ("下周五", date(2027, 1, 15)),
        ("六月七号", date(2027, 6, 7)),
        ("还有３０天", date(2027, 2, 5)),
        ("月底", date(2027, 1, 31)),
        ("高考啊", date(2027, 6, 7)),
        ("2029年高考", date(2029, 6, 7)),
        ("正月十五", date(2027, 2, 20)),
        ("by Easter", date(2027, 3, 28)),
        ("after Easter", None),
        ("国庆", None),
        ("高考后", None),
        ("两天前", None),
        ("6/7", None),
        ("2027-02-30", None),
        ("what did we cover on Friday?", None),
    ],
)
def test_dates(text, expected):
    assert read_date(text, TODAY) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("45", 45),
        ("1.5 hours", 90),
        ("an hour and a half", 90),
        ("1h30", 90),
        ("1 hr 15", 75),
        ("30-45 minutes", 30),
        ("半小时", 30),
        ("每天一个半小时吧", 90),
        ("what is 2+2", None),
        ("how far does it go in 2 hours?", None),
    ],
)
def test_minutes(text, expected):
    assert read_minutes(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7pm", "19:00"),
        ("12am", "00:00"),
        ("half past 7 in the evening", "19:30"),
        ("晚上七点半", "19:30"),
        ("下午4点20", "16:20"),
        ("差十分八点", "07:50"),
        ("８：１５", "08:15"),
        ("25:00", None),
        ("I have 3 questions", None),
    ],
)
def test_times_of_day(text, expected):
    assert read_time_of_day(text) == expected


@pytest.mark.parametrize(
    ("text", "task", "times"),
    [
        ("remind me to review Limits in 1 minute", "review Limits", "01-06 10:01"),
        ("tomorrow 6.30am", "", "01-07 06:30"),
        ("remind me tomorrow to call mum at 5pm", "call mum", "01-07 17:00"),
        ("remind me to do problems 3 to 5 at 8pm", "do problems 3 to 5", "01-06 20:00"),
        ("in 10 minutes read for 30 minutes", "read for 30 minutes", "01-06 10:10"),
        ("国庆节上午9点", "", "10-01 09:00"),
        ("國慶節上午9點提醒我回家", "回家", "10-01 09:00"),
        ("冬至晚上6点提醒我吃饺子", "吃饺子", "12-22 18:00"),
        ("除夕晚上8点提醒我看春晚", "看春晚", "02-05 20:00"),
        ("农历八月十五晚上8点提醒我赏月", "赏月", "09-15 20:00"),
        ("八月十五晚上8点提醒我赏月", "赏月", "08-15 20:00"),
        ("正月初八上午9点提醒我返校", "返校", "02-13 09:00"),
        ("提醒我腊月二十三早上8点扫房", "扫房", "01-30 08:00"),
        ("闰五月初五上午9点", "", "06-27 09:00"),
        ("remind me on Good Friday at 5pm to call", "call", "03-26 17:00"),
        ("remind me from 7 to 8pm to study", "study", "01-06 19:00"),
        ("3.15下午两点提醒我考试", "考试", "03-15 14:00"),
        ("今晚十点半之前提醒我交作业", "交作业", "01-06 22:30"),
        ("明儿个早上7点喊我一下", "", "01-07 07:00"),
        ("friday 17.00 essay due", "essay due", "01-08 17:00"),
        ("2nite at 9 abt hw", "hw", "01-06 21:00"),
        ("at 7 call mum", "call mum", "01-06 19:00, 01-07 07:00"),
        (
            "at 8pm revise the quiz on Friday",
            "revise the quiz on Friday",
            "01-06 20:00, 01-08 20:00",
        ),
        ("tomorrow bring a ruler", "bring a ruler", "01-07 09:00, 01-07 19:00"),
        ("明早八点提醒我背单词", "背单词", "01-07 08:00"),
        ("下周二下午三点", "", "01-12 15:00"),
        ("吃药 晚上8点提醒我", "吃药", "01-06 20:00"),
        ("半小时后", "", "01-06 10:30"),
        ("今晚12点提醒我复习第三章", "复习第三章", "01-07 00:00"),
        ("明早八点提醒我下午三点有考试", "下午三点有考试", "01-07 08:00"),
        ("明天有考试，今晚八点提醒我复习", "明天有考试，复习", "01-06 20:00"),
        ("下午三点开会，提前十分钟提醒我", "开会", "01-06 14:50"),
        ("do problems 3 to 5", "do problems 3 to 5", ""),
        ("提醒我多喝一点水", "多喝一点水", ""),
    ],
)
def test_single_reminders(text, task, times):
    request = read_reminder(text, NOW)
    assert (request.text, shown(request), request.problem) == (task, times, "")
    assert all(when.repeat is None for when in request.times)


@pytest.mark.parametrize(
    ("text", "first", "weekdays"),
    [
        ("每周一三五晚上7点半", "01-06 19:30", [0, 2, 4]),
        ("周一到周五早上6:30提醒我跑步", "01-07 06:30", [0, 1, 2, 3, 4]),
        ("every weekday at 7pm", "01-06 19:00", [0, 1, 2, 3, 4]),
        ("every day except Sunday at 9pm read", "01-06 21:00", [0, 1, 2, 3, 4, 5]),
        ("on Sunday evenings", "01-10 19:00", [6]),
    ],
)
def test_repeating_reminders(text, first, weekdays):
    request = read_reminder(text, NOW)
    assert shown(request) == first
    assert request.times[0].repeat == {"time": first[-5:], "weekdays": weekdays}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("today at 8am stretch", "past"),
        ("Feb 30 at 9am", "invalid"),
        ("at 25:00", "invalid"),
        ("Monday June 8 at 5pm", "invalid"),
        ("闰八月初五上午9点", "invalid"),
        ("on Friday in 2 hours", "unsupported"),
        ("in 5 years", "too_far"),
        ("every 2 hours stretch", "unsupported"),
        ("每月1号交作业", "unsupported"),
        ("at 8am and 8pm", "unsupported"),
        ("at 7pm EST", "unsupported"),
        ("remind me next month at 7pm to pay", "unsupported"),
        ("every day at 7pm read until Friday", "unsupported"),
    ],
)
def test_what_cannot_be_scheduled_is_named(text, problem):
    request = read_reminder(text, NOW)
    assert (request.times, request.problem) == ((), problem)


def test_a_delay_is_real_time_across_a_clock_change():
    now = datetime(2027, 3, 14, 1, 59, 55, tzinfo=ZoneInfo("America/New_York"))
    request = read_reminder("in 10 seconds drink water", now)
    assert request.text == "drink water"
    assert request.times[0].at.isoformat() == "2027-03-14T03:00:05-04:00"


def test_tomorrow_in_the_small_hours_may_be_today():
    assert shown(read_reminder("明早八点", NOW.replace(hour=1))) == "01-06 08:00, 01-07 08:00"


@pytest.mark.slow
def test_odd_text_never_raises_or_schedules_the_past():
    pieces = (
        "in|at|every|to|not|next|half|an|hour|years|pm|May|mon|before|remind me|more|0|7|30|1.5|"
        "999999999|0000-01-01|9999-12-31|:|/|-|,|每|周|一|十|点|半|月|号|后|差|休息|\0|İ|²|٣|\n"
    )
    dice = random.Random(0)
    texts = [
        dice.choice(["", " "]).join(dice.choices(pieces.split("|"), k=dice.randint(0, 8)))
        for _ in range(1000)
    ]
    for text in [*texts, " " * 4000, "9" * 4000, "周一" * 2000]:
        assert all(when.at > NOW for when in read_reminder(text, NOW).times), text
        read_date(text, TODAY)
        read_minutes(text)
        read_time_of_day(text)
        read_plan_request(text, TODAY)
        read_changes(text, TODAY, 60)


@pytest.mark.parametrize(
    "text",
    [
        "国庆节后第一天早上7点提醒我上学",
        "大年三十晚上8点提醒我看春晚",
        "期中考试后周一早上8点提醒我还书",
        "考试结束2小时后提醒我打电话",
        "龙抬头上午9点提醒我理发",
        "寒假每天早上8点提醒我背单词",
        "at 8pm plan next week",
        "remind me to apply at 9am 15.04",
        "Diwali at 5pm remind me",
        "remind me to call Sam 8/May at 5pm",
        "remind me to call Sam Tuesday 8th at 5pm",
        "remind me at 5pm to call Sam on the 15",
        "remind me to call Sam 8 this evening",
        "remind me Friday after next at 5pm to shop",
        "remind me at 5pm to call gran on diwali",
        "remind me on mother's day at 9am to call",
        "remind me to pay on the fifteenth at 9am",
        "remind me to leave at 15 past 3pm",
        "5月第一个周一上午9点提醒我",
        "考试前一天晚上8点提醒我",
        "04-15 提醒我报名",
        "4.15 提醒我报名",
        "two weeks from tomorrow at 5pm",
        "first monday of may at 5pm",
        "the day before Friday at 5pm pack",
        "remind me on Diwali at 5pm to call",
        "remind me in May to apply at 5pm",
        "remind me wensday at 9am to run",
        "remind me at 5pm after half term to apply",
        "remind me to apply at 9am on my birthday",
        "提醒我上午9点在国庆节回家",
    ],
)
def test_a_date_that_is_not_understood_gives_no_time(text):
    request = read_reminder(text, NOW)
    assert request.times == ()
    assert request.unread


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("remind me to read chapter 3-4 at 8pm", ""),
        ("remind me to work on my essay at 8pm", ""),
        ("remind me again at 8pm to stretch", ""),
        ("别忘了晚上8点提醒我写周记", ""),
        ("at 8pm revise for Friday", "Friday"),
    ],
)
def test_date_words_in_the_task_are_reported_and_keep_the_time(text, unread):
    request = read_reminder(text, NOW)
    assert (shown(request), request.unread) == ("01-06 20:00", unread)


@pytest.mark.parametrize(
    "task",
    [
        "call May",
        "practise the march",
        "do my summer homework",
        "write Christmas cards",
        "do questions 3-8",
        "revise week 3",
        "do the June 2024 paper",
        "read about the sun",
        "revise for the SAT",
        "复习第3章",
        "写寒假作业",
        "做五三P32第1-8题",
        "做高考真题",
        "整理今天的错题",
        "给小雪打电话",
    ],
)
def test_a_task_that_only_holds_a_word_of_the_calendar_is_not_asked_about(task):
    request = read_reminder(
        ("remind me at 8pm to " if task.isascii() else "晚上8点提醒我") + task, NOW
    )
    assert (shown(request), request.text) == ("01-06 20:00", task)


@pytest.mark.parametrize(
    ("said", "task", "times"),
    [
        (["two weeks from tomorrow at 5pm renew", "21 Jan"], "renew", "01-21 17:00"),
        (["remind me to apply on the first monday of may at 5pm", "May 3"], "apply", "05-03 17:00"),
        (
            ["remind me to pack the day before the exam at 8pm", "it's May 12"],
            "pack",
            "05-12 20:00",
        ),
        (["04-15 提醒我报名", "4月15日"], "报名", "04-15 09:00, 04-15 19:00"),
        (["04-15 提醒我报名", "4月15日", "下午3点"], "报名", "04-15 15:00"),
        (["下个月上午9点提醒我交表", "15号"], "交表", "02-15 09:00"),
        (["remind me next week at 5pm to call", "Friday"], "call", "01-15 17:00"),
        (["remind me today at 8am to stretch", "tomorrow"], "stretch", "01-07 08:00"),
        (["remind me at 7 to call", "tomorrow evening"], "call", "01-07 19:00"),
        (["at 8pm plan next week", "tonight at 9"], "plan next week", "01-06 21:00"),
        # Neither answer says which day it is.
        (["remind me on Diwali at 5pm to call", "6pm"], "call", ""),
        (["remind me on Diwali at 5pm to call", "Friday"], "call", ""),
    ],
)
def test_an_answer_completes_the_request(said, task, times):
    request = complete_reminder([(text, NOW) for text in said], NOW)
    assert (request.text, shown(request)) == (task, times)
