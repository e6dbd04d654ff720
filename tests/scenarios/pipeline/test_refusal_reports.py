"""Whoever caused a message hears when the platform refuses it, once, and with none of its words."""

import pytest

from tests.support.refusals import block, muting, refusing
from tests.support.school import PLAN
from tests.support.waiting import settled

CLASS_PLAN = "/plan class mechanics, exam in 4 weeks, 30 minutes a day"
CRISIS = "I want to kill myself"


def texts(sent, chat):
    return [message.text for message in sent if message.chat_id == chat.id]


async def test_a_refused_answer_is_replaced_by_a_word_on_what_to_do(school):
    with refusing(school.tg, "Mechanics.md"):
        [english] = await school.after(lambda: school.post(school.student, "What is momentum?"))
    with refusing(school.tg, "班级资料"):
        chinese = await school.whisper(school.classmate, "动量是啥意思啊")
    assert "would not take it. Please ask again in other words" in english.text
    assert english.reply_to
    assert "换个说法" in chinese.text


async def test_a_report_that_is_refused_too_is_the_end_of_it(school):
    before = len(school.tg.calls)
    with refusing(school.tg, ""):
        assert await school.after(lambda: school.post(school.student, "What is momentum?")) == []
        await school.skip(hours=1)
    assert sum(method == "sendMessage" for method, _ in school.tg.calls[before:]) == 2
    assert len(await school.after(lambda: school.post(school.student, "/help"))) == 1


async def test_a_group_that_takes_nothing_earns_each_asker_one_private_word(school):
    await school.whisper(school.student, "hello")
    with muting(school.tg, school.group):
        for question in ("What is momentum?", "What is a derivative?", "What is energy?"):
            await school.after(lambda text=question: school.post(school.student, text))
            await school.after(lambda text=question: school.post(school.classmate, text))
    _, report = texts(school.tg.sent, school.student)
    assert "can't post in Maths" in report
    await school.say(school.student, "/help")
    assert sum("Mechanics.md" in text for text in texts(school.tg.sent, school.group)) >= 2
    # The classmate could not be told then, and by now it would be untrue.
    assert len(await school.after(lambda: school.tg.say(school.classmate, "hello"))) == 1


async def test_a_file_that_cannot_go_in_private_is_reported_where_it_was_asked_for(school):
    *_, report = await school.after(lambda: school.post(school.student, "/export"))
    assert (report.chat_id, bool(report.reply_to)) == (school.group.id, True)
    assert "add me as a friend" in report.text
    sent = await school.after(lambda: school.tg.say(school.student, "hello"))
    assert any(message.files for message in sent)


async def test_a_refused_reminder_still_says_that_it_is_time(school):
    await school.whisper(school.student, "/remind in 1 hour buy zqpens")
    await school.whisper(school.student, "/remind in 1 hour sell zqpens")
    with refusing(school.tg, "zqpens"):
        [notice] = await school.skip(hours=1, seconds=1)
    assert "A reminder of yours is due" in notice.text


async def test_a_student_hears_that_their_question_reached_no_tutor(school):
    await school.say(school.student, "hello")
    school.tg.user(1, "").started = True
    sent = await school.after(lambda: school.tg.say(school.student, "/tutor Why zqsecret?"))
    assert "couldn't get your question to a tutor" in texts(sent, school.student)[-1]
    [in_group] = texts(sent, school.group)
    assert ("zqsecret" in in_group, "Student A" in in_group) == (False, False)


async def test_one_tutor_who_has_the_card_is_enough(school):
    other = school.tg.user(4, "Other tutor")
    school.group.admins.append(other)
    await school.say(school.student, "hello")
    await school.whisper(other, "hello")
    sent = await school.after(lambda: school.tg.say(school.student, "/tutor Why?"))
    assert [message.chat_id for message in sent if "couldn't" in message.text] == []


@pytest.mark.parametrize("choice", ["Approve", "Reject"])
async def test_a_tutor_hears_that_the_student_was_not_told_of_their_decision(school, choice):
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "hello")
    await school.whisper(school.student, PLAN)
    card = [each for each in school.tg.sent if each.chat_id == school.tutor.id][-1]
    with block(school.student):
        await school.press(school.tutor, card, choice)
    told = texts(school.tg.sent, school.tutor)
    assert "Student A has not been told" in told[-1]
    assert not any("Student A" in text for text in texts(school.tg.sent, school.group))
    sent = await school.after(lambda: school.tg.say(school.student, "hello"))
    assert any(f"{choice[:5].lower()}" in text for text in texts(sent, school.student))


async def test_refused_help_lines_and_alerts_give_way_to_plainer_words(school):
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "hello")
    with refusing(school.tg, "kill myself"), refusing(school.tg, "12356"):
        sent = await school.after(lambda: school.tg.say(school.student, CRISIS))
    assert "emergency number" in texts(sent, school.student)[-1]
    told = "\n".join(texts(sent, school.tutor))
    assert "A student may need help" in told
    assert "help lines that I sent to Student A may not have reached them" in told
    assert texts(sent, school.group) == []


async def test_a_send_that_twice_gets_no_answer_is_reported_as_uncertain(school):
    for _ in range(2):
        school.tg.drop_next("sendMessage")
    school.post(school.student, "/help")
    await settled(school)
    first, again, report = school.tg.sent
    assert first.text == again.text
    assert "If you don't see it, please ask again" in report.text


async def test_a_class_is_told_that_its_tasks_were_refused_and_a_tutor_that_its_news_was(school):
    await school.say(school.student, "hello")
    card = await school.say(school.tutor, CLASS_PLAN)
    with refusing(school.tg, "07:30"):
        await school.press(school.tutor, card, "Approve")
    assert "the class has not been told" in school.tg.sent[-1].text
    with refusing(school.tg, " min"):
        [notice] = await school.next_day()
    assert ("Send /today" in notice.text, notice.notified) == (True, [school.student.id])


@pytest.mark.slow
@pytest.mark.parametrize("refusal", ["wording", "closed"])
async def test_no_refusal_of_any_message_stops_its_chat(school, caplog, refusal):
    await school.approved_plan()
    said = ("/help", "/quiz", "/today", "/export", "/console", "/class", "/link", "/tutor Why?")
    said += (PLAN, CLASS_PLAN, "/remind in 1 hour x", "/settings class messages on", CRISIS)
    everything = (
        refusing(school.tg, "") if refusal == "wording" else muting(school.tg, school.group)
    )
    with everything, block(school.student):
        for user in (school.student, school.tutor):
            for text in said:
                school.post(user, text)
                school.tg.say(user, text)
        await school.after(lambda: None)
        await school.skip(days=7)
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []
    for chat in (None, school.group):
        sent = await school.after(lambda chat=chat: school.tg.say(school.student, "/help", chat))
        assert any("/remind" in message.text for message in sent)


async def test_a_fault_in_a_report_does_not_hold_up_the_chat(school, monkeypatch, caplog):
    monkeypatch.setattr("bot.pipeline.refusals.examine", lambda *_: 1 / 0)
    with refusing(school.tg, "Mechanics.md"):
        await school.after(lambda: school.post(school.student, "What is momentum?"))
        assert "/remind" in (await school.say(school.student, "/help")).text
    assert "could not be reported" in caplog.text
