import pytest

from tests.support.school import PLAN

DECISIONS = ["Approve", "Request changes", "Reject", "Full plan"]


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        (PLAN, "exam on 2027-06-07"),
        ("Make me a study plan for calculus, my exam is on June 7, an hour a day", "2027-06-07"),
        ("帮我制定微积分和力学的复习计划，6月7日考试，每天60分钟", "2027-06-07"),
    ],
)
async def test_a_request_becomes_a_dated_card_for_the_tutor(school, sentence, shown):
    card = await school.say(school.student, sentence)

    assert shown in card.text
    assert "2027-03-02" in card.text
    assert "60" in card.text
    assert len(card.buttons) == 4
    assert card.notified == [school.tutor.id]


async def test_what_is_missing_is_asked_for_by_button_or_typed(school):
    subjects = await school.say(school.student, "/plan")
    assert "someone else" in await school.press(school.classmate, subjects, "Calculus")
    await school.press(school.student, subjects, "Calculus")
    again = await school.say(school.student, "2026-01-01")
    assert "in the past" in again.text
    await school.say(school.student, "2027-05-01")

    card = await school.say(school.student, "2")

    assert "Calculus, exam on 2027-05-01" in card.text
    assert "45 minutes" in card.text


async def test_only_a_tutor_decides_and_only_once(school):
    card = await school.say(school.student, PLAN)
    for user in (school.student, school.classmate):
        assert "Only a tutor" in await school.press(user, card, "Approve")
        assert "Only a tutor" in (await school.say(user, "1", reply_to=card)).text

    news = await school.press(school.tutor, card, "Approve")

    assert "2027-03-02 07:30 (Asia/Shanghai)" in news.text
    assert news.notified == [school.student.id]
    assert card.buttons == []
    assert "already answered" in await school.press(school.tutor, card, "Reject")


async def test_a_configured_tutor_need_not_run_the_group(school):
    await school.start(tutors="telegram:2")
    card = await school.say(school.student, PLAN)

    assert "approved" in (await school.press(school.classmate, card, "Approve")).text


async def test_typed_changes_come_back_as_a_new_card(school):
    first = await school.say(school.student, PLAN)
    question = await school.press(school.tutor, first, "Request changes")

    second = await school.say(school.tutor, "45 minutes a day, Sundays off", reply_to=question)

    assert "version 2" in second.text
    assert "60 → 45" in second.text
    assert "Rest days: Sun" in second.text
    assert second.buttons == DECISIONS
    assert "already answered" in await school.press(school.tutor, first, "Approve")


async def test_a_rejected_plan_sends_no_tasks(school):
    card = await school.say(school.student, PLAN)

    assert "rejected" in (await school.press(school.tutor, card, "Reject")).text
    assert await school.next_day() == []


async def test_a_number_decides_nothing_while_several_cards_wait(school):
    await school.say(school.student, PLAN)
    second = await school.say(school.classmate, PLAN)

    assert "Several plans" in (await school.say(school.tutor, "1")).text
    assert (await school.say(school.tutor, "approve", reply_to=second)).notified == [2]


async def test_a_student_with_no_class_approves_their_own(school):
    card = await school.whisper(school.student, PLAN)

    assert "is approved" in (await school.press(school.student, card, "Approve")).text


async def test_a_plan_asked_for_in_private_reaches_the_tutor_in_private(school):
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "/start")
    sent = await school.after(lambda: school.tg.say(school.student, PLAN))
    assert {message.chat_id for message in sent} == {school.student.id, school.tutor.id}
    [card] = [message for message in sent if message.buttons]

    await school.press(school.tutor, card, "Approve")

    await school.tg.wait_for("Tutor approved your plan", chat=school.student)


async def test_if_no_tutor_can_be_reached_the_group_hears_only_that_a_plan_waits(school):
    await school.say(school.student, "hello")
    sent = await school.after(lambda: school.tg.say(school.student, PLAN))

    [notice] = [message for message in sent if message.chat_id == school.group.id]
    assert "calculus" not in notice.text.lower()
    assert "Student A" not in notice.text
    assert "calculus" not in (await school.say(school.tutor, "/pending")).text.lower()
    assert (await school.whisper(school.tutor, "/pending")).buttons == DECISIONS


async def test_a_card_that_waited_for_days_starts_after_its_approval(school):
    card = await school.say(school.student, PLAN)
    await school.skip(days=3)
    await school.start()

    assert "2027-03-05 07:30" in (await school.press(school.tutor, card, "Approve")).text


async def test_a_card_that_nobody_decides_expires_with_a_notice(school):
    card = await school.say(school.student, PLAN)

    notices = await school.skip(days=15)

    assert any("not approved in time" in notice.text for notice in notices)
    assert "expired" in await school.press(school.tutor, card, "Approve")


@pytest.mark.parametrize("rubbish", ["Sure! I love plans.", '{"topics": 7}', "{" * 500, 500])
async def test_a_model_that_returns_rubbish_still_gives_a_plan(school, model, rubbish):
    model.reply = rubbish

    card = await school.say(school.student, "/plan history, exam on 2027-04-01, 30 minutes a day")

    assert "Topics: history" in card.text
    assert card.buttons == DECISIONS


async def test_topics_come_from_an_endpoint_with_no_json_mode(school, model):
    model.json_mode = False
    model.reply = 'Here:\n```json\n{"topics": [{"title": "Ro\\u0000me"}, {"title": "Greece"}]}\n```'

    card = await school.say(school.student, "/plan history, exam on 2027-04-01, 30 minutes a day")

    assert "Rome, Greece" in card.text


@pytest.mark.slow
async def test_the_whole_story_on_postgresql(school, postgres_url):
    await school.start(database_url=postgres_url)
    await school.stock()
    assert "Calculus.md" in (await school.say(school.student, "What is the chain rule?")).text
    card = await school.say(school.student, PLAN)
    await school.start()
    await school.press(school.tutor, card, "Approve")

    [push] = await school.next_day()

    await school.press(school.student, push, "Done")
    assert "are done" in (await school.say(school.student, "/today")).text
    await school.stop()
