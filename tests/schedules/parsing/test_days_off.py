"""With no model, a change to the calendar or an excuse is read whole, or not at all."""

import random
from datetime import date

import pytest

from schedules.parsing.calendar_change import is_about_the_calendar, read_change
from schedules.parsing.excuse_request import asks_to_be_excused, read_excuse

TODAY = date(2026, 12, 30)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "kind", "first", "last", "name"),
    [
        ("元旦放假1月1日到3日，全班暂停推送", "holiday", "2027-01-01", "2027-01-03", "元旦"),
        ("１月１日～３日停课。", "holiday", "2027-01-01", "2027-01-03", ""),
        ("12月29日到1月2日放假", "holiday", "2026-12-29", "2027-01-02", ""),
        ("1月4日起放假3天", "holiday", "2027-01-04", "2027-01-06", ""),
        ("周五到周一放假", "holiday", "2027-01-01", "2027-01-04", ""),
        ("half\xa0term is 15\u201319\xa0Feb", "holiday", "2027-02-15", "2027-02-19", "half term"),
        ("no school Feb 15-19 Reading Week", "holiday", "2027-02-15", "2027-02-19", "Reading Week"),
        ("寒假从1月23日开始到2月21日", "vacation", "2027-01-23", "2027-02-21", "寒假"),
        ("学期 9月1日到1月22日", "term", "2026-09-01", "2027-01-22", ""),
        ("这周六补周一的课", "makeup", "2027-01-02", "2027-01-02", ""),
        ("取消元旦放假", "usual", "", "", "元旦"),
    ],
)
def test_a_change_is_read(text, kind, first, last, name):
    [edit] = read_change(text, TODAY)["edits"]
    assert (edit["kind"], edit["first"], edit["last"], edit["name"]) == (kind, first, last, name)


@pytest.mark.parametrize(
    "text",
    [
        "国庆放假三天",
        "明天下午放假",
        "1月1日到3日不暂停推送",
        "高三1月1日放假",
        "放假1月1日和1月8日",
        "12月31日到2日放假",
        "2月30日放假",
        "1月1日放假，1月4日补课",
        "holiday 3/4",
        "holiday Friday every week",
    ],
)
def test_a_doubtful_change_is_not(text):
    assert read_change(text, TODAY) is None


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("", "12-30", "12-30"),
        ("三天 发烧", "12-30", "01-01"),
        ("until Friday", "12-30", "01-01"),
        ("for 3 days from tomorrow", "12-31", "01-02"),
        ("昨天和今天", "12-29", "12-30"),
        ("28-29 Dec", "12-28", "12-29"),
    ],
)
def test_an_excuse_is_read(text, first, last):
    found = read_excuse(text, TODAY)
    assert (f"{found.first:%m-%d}", f"{found.last:%m-%d}") == (first, last)
    assert abs((found.first - TODAY).days) <= 2


@pytest.mark.parametrize("text", ["3", "半天", "今明两天", "今天不请假", "until Easter"])
def test_a_doubtful_excuse_is_not(text):
    assert read_excuse(text, TODAY) is None


def test_talk_of_days_off_starts_nothing():
    for text in ("请假条怎么写", "帮我写请假条", "excuse me", "请假用英语怎么说", "可以请假吗"):
        assert not asks_to_be_excused(text, TODAY, by_tutor=False)
        assert not asks_to_be_excused(text, TODAY, by_tutor=True)
    for text in ("元旦放假吗", "提醒我明天发放假通知", "write a worksheet on holidays for Monday"):
        assert not is_about_the_calendar(text)


def test_any_jumble_gives_days_in_order_or_nothing():
    words = (
        "放假|补课|周一|到|-|1月|31日|2月29日|0天|9999-12-31|0001-01-01|999999天|Feb|15|until|days"
    )
    dice, read = random.Random(1), 0
    for _ in range(1000):
        text = dice.choice(["", " "]).join(dice.choices(words.split("|"), k=dice.randint(1, 5)))
        read_change(text, TODAY)
        if found := read_excuse(text, TODAY):
            read += 1
            assert found.first <= found.last, text
    assert read > 20
