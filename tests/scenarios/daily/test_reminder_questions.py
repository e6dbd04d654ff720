"""With no model, a date that is not understood is asked about, and the answer sets the reminder."""


async def listed(school):
    return (await school.say(school.student, "/reminders")).text


async def test_the_answer_keeps_the_hour_and_the_task(school):
    question = await school.say(school.student, "two weeks from tomorrow at 5pm remind me to renew")
    assert "“two weeks from tomorrow”" in question.text

    await school.say(school.student, "16 March")

    assert await school.next_day("17:00") == []
    [reminder] = await school.skip(days=14)
    assert reminder.text.endswith("Reminder: renew")


async def test_a_day_and_then_an_hour_are_asked_for(school):
    assert "“04-15”" in (await school.say(school.student, "04-15 提醒我报名")).text
    assert "2027-04-15 09:00" in (await school.say(school.student, "4月15号")).buttons

    done = await school.say(school.student, "下午3点吧")

    assert "2027-04-15 15:00" in done.text
    assert done.text.endswith("：报名")


async def test_a_date_stays_in_the_task_only_if_it_is_not_the_time(school):
    for label, task in (("2027-03-01 20:00", "明天考试"), ("2027-03-02 20:00", "考试")):
        question = await school.say(school.student, "晚上8点提醒我明天考试")
        assert (await school.press(school.student, question, label)).text.endswith(f"：{task}")


async def test_other_talk_is_no_answer_and_sets_nothing(school):
    await school.say(school.student, "/remind on Diwali at 5pm to call gran")
    await school.say(school.student, "what did we cover on Friday?")
    assert "no reminders" in await listed(school)


async def test_tomorrow_is_counted_from_the_request_and_not_from_the_answer(school):
    question = await school.say(school.student, "/remind tomorrow bring a ruler")
    await school.next_day("06:00")

    done = await school.say(school.student, "7am", reply_to=question)

    assert "2027-03-02 07:00" in done.text


async def test_a_move_to_a_day_that_is_not_understood_is_asked_about(school):
    await school.say(school.student, "/remind tomorrow 7pm gym")
    question = await school.say(school.student, "move my gym reminder to 8pm after half term")
    assert "not sure" in question.text

    assert "2027-04-12 20:00" in (await school.say(school.student, "12 April 8pm")).text
