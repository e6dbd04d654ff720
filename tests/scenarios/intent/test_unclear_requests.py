"""With no model, what is not understood whole gets a question and changes nothing."""

import pytest


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("my exam is in three weeks, where do I start", "/plan maths"),
        ("平时40分钟，周末2小时", "/计划 数学"),
    ],
)
async def test_an_unclear_wish_is_told_how_to_ask_and_opens_no_prompt(school, text, hint):
    reply = await school.say(school.student, text)

    assert hint in reply.text
    assert not reply.buttons


async def test_the_example_in_the_hint_makes_a_plan(school):
    hint = await school.say(school.student, "my exam is in three weeks, where do I start")
    example = hint.text[hint.text.index("/plan") :].splitlines()[0].strip("`")

    card = await school.say(school.student, example)

    assert "2027-06-07" in card.text
    assert "Approve" in card.buttons


@pytest.mark.parametrize(
    "text",
    [
        "国庆节后第一天上午9点提醒我返校",
        "04-15 提醒我报名",
        "remind me two weeks from tomorrow at 5pm to apply",
        "remind me first monday of may at 5pm to apply",
    ],
)
async def test_a_date_that_is_not_understood_is_asked_about_and_sets_nothing(school, text):
    reply = await school.say(school.student, text)

    assert ("Which date" if text.isascii() else "几月几日") in reply.text
    assert await school.skip(days=2) == []
    listing = await school.say(school.student, "/reminders")
    assert "2027" not in listing.text
