import pytest


async def test_each_day_s_tasks_come_in_the_topic_that_the_plan_came_from(school):
    await school.approved_plan(topic=42)
    assert await school.next_day("07:29") == []

    [push] = await school.skip(minutes=1)

    assert (push.chat_id, push.topic, push.notified) == (-100, 42, [school.student.id])
    assert "2027-03-02" in push.text
    assert "someone else" in await school.press(school.classmate, push, "Done")
    assert await school.press(school.student, push, "Done") == "✓ Done"
    assert "are done" in (await school.say(school.student, "/today")).text


async def test_tasks_come_at_the_student_s_own_time(school):
    await school.say(school.student, "/settings timezone Europe/London")
    await school.approved_plan()

    assert await school.next_day("15:29") == []
    assert len(await school.skip(minutes=1)) == 1


async def test_a_reminder_comes_once_and_can_be_listed(school):
    confirmation = await school.say(school.student, "/remind in 10 seconds drink water")
    assert "2027-03-01 10:00 (Asia/Shanghai)" in confirmation.text
    assert "drink water" in (await school.say(school.student, "/reminders")).text

    [reminder] = await school.skip(seconds=10)

    assert "drink water" in reminder.text
    assert await school.skip(days=1) == []
    assert "no reminders" in (await school.say(school.student, "/reminders")).text


async def test_a_cancelled_reminder_does_not_come(school):
    await school.say(school.student, "明早八点提醒我背单词")
    listing = await school.say(school.student, "/提醒列表")
    assert "2027-03-02 08:00" in listing.text

    await school.press(school.student, listing, listing.buttons[0])

    assert await school.next_day("08:00") == []


async def test_a_private_reminder_is_not_listed_in_the_group(school):
    await school.whisper(school.student, "/remind in 2 hours see the counsellor")

    assert "counsellor" not in (await school.say(school.student, "/reminders")).text


async def test_report_19_days_missed_while_down_become_one_late_message(school):
    await school.say(school.student, "/remind every day at 21:00 read")
    await school.stop()
    school.clock.advance(3 * 24 * 3600)
    await school.start()
    await school.app.settle()

    [late] = school.tg.sent[1:]
    assert "this is late" in late.text


async def test_a_reminder_whose_topic_is_gone_comes_in_the_chat(school):
    await school.say(school.student, "remind me in 1 minute to review limits", topic=42)
    school.group.topics.clear()

    [reminder] = await school.skip(minutes=1)

    assert (reminder.topic, reminder.chat_id) == (None, -100)


@pytest.mark.slow
async def test_a_reminder_is_sent_again_after_flood_control(school):
    await school.say(school.student, "/remind in 1 minute stretch")
    school.tg.fail_next("sendMessage", 429, "Too Many Requests", retry_after=0)

    assert len(await school.skip(minutes=1)) == 1


async def test_a_stopped_plan_sends_no_more_tasks(school):
    await school.approved_plan()
    listing = await school.say(school.student, "/reminders")
    confirm = await school.press(school.student, listing, "Cancel 1")

    await school.press(school.student, confirm, "Stop the plan")

    assert await school.next_day() == []


async def test_report_18_a_daily_reminder_keeps_its_local_hour_across_a_clock_change(school):
    await school.skip(days=25)  # Friday 03:00 in Berlin, whose clocks go forward on Sunday
    await school.say(school.student, "/settings timezone Europe/Berlin")
    confirmation = await school.say(school.student, "/remind every day at 08:00 read")
    assert "2027-03-26 08:00 (Europe/Berlin)" in confirmation.text

    assert len(await school.skip(hours=5)) == 1
    for in_shanghai in ("14:59", "13:59"):
        assert await school.next_day(in_shanghai) == []
        assert len(await school.skip(minutes=1)) == 1
    assert "2027-03-29 08:00" in (await school.say(school.student, "/reminders")).text


async def test_report_19_a_reminder_whose_moment_was_missed_comes_once(school):
    await school.say(school.student, "/remind in 10 seconds stretch")

    assert len(await school.skip(seconds=13)) == 1
    assert await school.skip(minutes=5) == []


async def test_report_20_a_second_press_does_not_answer_the_next_question(school):
    await school.say(school.student, "/remind tomorrow 7am read")
    await school.say(school.student, "/remind tomorrow 8am run")
    which = await school.say(school.student, "reschedule my reminder to 9")
    hours = await school.press(school.student, which, "Change 1")

    assert "already" in await school.press(school.student, which, "Change 1")

    moved = await school.press(school.student, hours, "2027-03-02 21:00")
    assert "2027-03-02 21:00 (Asia/Shanghai): read" in moved.text


async def test_a_moved_reminder_keeps_its_days_and_comes_only_at_the_new_time(school):
    await school.say(school.student, "/remind every weekday at 7pm drink water")
    moved = await school.say(school.student, "move my drink water reminder to 8pm")
    assert "2027-03-01 20:00" in moved.text
    assert "Fri" in moved.text

    assert await school.skip(hours=9, minutes=59) == []
    assert len(await school.skip(minutes=1)) == 1


async def test_an_unclear_new_hour_is_asked_about(school):
    await school.say(school.student, "明早八点提醒我背单词")
    hours = await school.say(school.student, "把背单词的提醒改到九点")
    await school.press(school.student, hours, "2027-03-02 09:00")

    assert await school.next_day("08:59") == []
    assert "背单词" in (await school.skip(minutes=1))[0].text


async def test_a_reminder_is_cancelled_by_name_and_no_other_is(school):
    await school.say(school.student, "/remind in 1 hour learn vocab")
    await school.say(school.student, "/remind in 1 hour stretch")
    assert "no reminder by" in (await school.say(school.student, "cancel my gym reminder")).text
    await school.say(school.student, "cancel my vocabulary reminder")

    [left] = await school.skip(hours=1)
    assert "stretch" in left.text


async def test_a_plan_s_tasks_are_moved_from_the_list(school):
    await school.approved_plan()
    listing = await school.say(school.student, "/reminders")
    await school.press(school.student, listing, "Change a time")

    assert "Moved to 2027-03-02 20:00" in (await school.say(school.student, "8pm")).text
    assert await school.next_day("19:59") == []
    assert len(await school.skip(minutes=1)) == 1
