"""A tutor's reply, written in a chat, that the platform then refuses."""

import pytest

from tests.support.refusals import block, refusing
from tests.web.test_access import stored

QUESTION = "Why do quokkas seem to smile?"
REPLY = "It is the shape of their jaws."


def to(user, sent):
    return [message for message in sent if message.chat_id == user.id]


@pytest.fixture
async def claimed(school):
    """A private question, which the tutor has taken in private."""
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "hello")
    await school.whisper(school.student, f"/tutor {QUESTION}")
    card = to(school.tutor, school.tg.sent)[-1]
    return await school.press(school.tutor, card, "I'll take it")


async def test_a_refused_reply_is_reported_and_can_be_sent_again(school, claimed):
    with refusing(school.tg, "shape of their jaws"):
        sent = await school.after(lambda: school.tg.say(school.tutor, REPLY))
    offer, report, card = sent
    assert to(school.tutor, sent) == sent
    assert "Sent" not in offer.text
    assert "has not reached Student A" in report.text
    assert "refused the message" in report.text
    assert (QUESTION in card.text, "open again" in card.text) == (True, True)
    assert "already" in (await school.whisper(school.student, f"/tutor {QUESTION}")).text

    await school.start()
    again = await school.press(school.tutor, card, "I'll take it")
    await school.press(school.tutor, again, "Send it")
    assert REPLY in to(school.student, school.tg.sent)[-1].text
    assert "No plans or questions" in (await school.whisper(school.tutor, "/pending")).text


async def test_a_reply_that_waits_closes_its_question_when_it_arrives(school, claimed):
    with block(school.student):
        *_, report, card = await school.after(lambda: school.tg.say(school.tutor, REPLY))
    assert "Ask them to send me a private message" in report.text
    assert "stays open" in card.text
    assert QUESTION in (await school.whisper(school.tutor, "/pending")).text

    sent = await school.after(lambda: school.tg.say(school.student, "hello again"))
    assert sum(REPLY in message.text for message in to(school.student, sent)) == 1
    assert card.buttons == []
    assert "No plans or questions" in (await school.whisper(school.tutor, "/pending")).text
    assert not any("No tutor has answered" in each.text for each in await school.skip(days=8))


async def test_a_reply_that_is_refused_each_time_leaves_one_question_open(school, claimed):
    with refusing(school.tg, "jaws"):
        for _ in range(3):
            *_, card = await school.after(lambda: school.tg.say(school.tutor, REPLY))
            await school.press(school.tutor, card, "I'll take it")
    await school.press(school.tutor, school.tg.sent[-1], "Give it back")
    shown = await school.after(lambda: school.tg.say(school.tutor, "/pending"))
    assert sum(QUESTION in message.text for message in shown) == 1


async def test_a_reply_that_the_group_refuses_is_reported_there(school):
    card = await school.say(school.student, f"/tutor {QUESTION}")
    writing = await school.press(school.tutor, card, "I'll take it")
    with refusing(school.tg, "jaws"):
        sent = await school.after(lambda: school.post(school.tutor, REPLY, reply_to=writing))
    assert "has not reached Student A" in sent[1].text
    assert (sent[2].buttons, sent[2].notified) == (["I'll take it"], [school.tutor.id])


async def test_a_tutor_who_loses_their_rights_cannot_answer_the_question_they_took(school, claimed):
    other = school.tg.user(4, "Other tutor")
    school.group.admins[:] = [other]
    await school.whisper(other, "hello")
    await school.skip(minutes=2)
    await school.after(lambda: school.tg.say(school.tutor, REPLY, reply_to=claimed))
    assert not any(REPLY in message.text for message in to(school.student, school.tg.sent))
    assert QUESTION in to(other, await school.skip(days=1, minutes=1))[-1].text


async def test_a_tutors_forget_erases_the_reply_that_was_kept(school, claimed):
    with refusing(school.tg, "jaws"):
        await school.after(lambda: school.tg.say(school.tutor, REPLY))
    asked = await school.whisper(school.tutor, "/forget")
    await school.press(school.tutor, asked, asked.buttons[-1])
    assert "jaws" not in repr((await stored(school))["prompts"])
