"""A deadline is read only where the words leave no doubt of it."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from schedules.parsing.deadline import take_deadline

MONDAY = datetime(2027, 3, 1, 10, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.mark.parametrize(
    ("text", "rest", "times"),
    [
        ("周五前完成练习册45页", "练习册45页", ["05 23:59"]),
        ("P3-5明天交", "P3-5", ["02 23:59"]),
        ("请在周四晚上八点之前提交实验报告，要有数据表", "实验报告，要有数据表", ["04 20:00"]),
        ("试卷一张 截止时间：３月５日 １８：００", "试卷一张", ["05 18:00"]),
        ("练习册45页，周五，下午4点前交", "练习册45页", ["05 16:00"]),
        ("练习册45页 明晚9点", "练习册45页", ["02 21:00"]),
        ("作文，明天9点交", "作文", ["02 09:00", "02 21:00"]),
        ("Read it by Thursday 4pm, show your working", "Read it, show your working", ["04 16:00"]),
        ("Ex 7C q1-12 (due 5 March)", "Ex 7C q1-12", ["05 23:59"]),
        ("due Friday: page 45", "page 45", ["05 23:59"]),
        ("page 45, due Friday, 4pm", "page 45", ["05 16:00"]),
        ("worksheet due in 2 hours", "worksheet", ["01 12:00"]),
        ("worksheet, due Monday", "worksheet", ["08 23:59"]),
    ],
)
def test_it_is_taken_out_of_the_words(text, rest, times):
    found = take_deadline(text, MONDAY)

    assert (found.rest, [f"{each:%d %H:%M}" for each in found.times]) == (rest, times)


@pytest.mark.parametrize(
    "text",
    [
        "完成1-8题",
        "国庆后第一个周一交",
        "练习册，下周三下午第一节课前交",
        "练习册，昨天交",
        "周记 每周五交",
        "Essay on Black Friday",
        "divide by 3",
        "questions 1, 2, 3",
        "revise for Friday's test",
        "page 45 due next week",
        "A due Monday, B due Friday",
    ],
)
def test_what_is_not_one_clear_deadline_stays_in_the_words(text):
    found = take_deadline(text, MONDAY)

    assert (found.rest, found.times) == (text, ())
