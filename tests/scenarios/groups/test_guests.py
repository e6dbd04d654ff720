"""Anyone can make a group and add the bot. That makes them a guest, and nobody's tutor."""

import pytest

from memory.people import linked_accounts, roster
from tests.support.school import PLAN

CRISIS = "I want to kill myself"


def to(user, sent):
    return [message.text for message in sent if message.chat_id == user.id]


async def test_a_classmate_who_made_a_group_gets_no_alert(school, club):
    for chat in (None, club):
        sent = await school.after(
            lambda chat=chat: school.tg.say(school.student, f"/ask {CRISIS}", chat)
        )
        sent += await school.skip(minutes=11)

        assert to(school.classmate, sent) == []
        assert any(CRISIS in text for text in to(school.tutor, sent))


async def test_a_guest_admin_has_none_of_a_tutors_commands(school, club):
    admin = school.classmate
    for chat in (club, None):
        for command in (
            "/class",
            "/prepare worksheet momentum",
            "/console",
            "/tutors add Student A",
        ):
            sent = await school.after(lambda c=command, chat=chat: school.tg.say(admin, c, chat))
            [reply] = sent
            assert "tutor" in reply.text.lower(), command
            assert not (reply.files or reply.buttons or "signin" in reply.text), command
    assert "telegram:-200" in (await school.say(admin, "/materials", chat=club)).text
    refused = await school.say(admin, "/settings class policy direct", chat=club)
    assert "changed by its tutors" in refused.text
    assert "no tutor to ask" in (await school.say(school.student, "/tutor why?", chat=club)).text


async def test_a_guest_admin_approves_that_groups_plans_and_sees_no_private_one(school, club):
    card = await school.say(school.student, PLAN, chat=club)
    assert card.notified == [school.classmate.id]
    assert "Only a tutor" in await school.press(school.student, card, "Approve")
    assert "Approve" in (await school.say(school.classmate, "/pending", chat=club)).buttons
    assert "Approve" not in (await school.whisper(school.classmate, "/pending")).buttons
    assert "approved" in (await school.press(school.classmate, card, "Approve")).text

    change = "/plan change 45 minutes a day"
    sent = await school.after(lambda: school.tg.say(school.student, change))
    assert [message.chat_id for message in sent] == [school.student.id]
    assert "ask for the change there" in sent[0].text

    sent = await school.after(lambda: school.tg.say(school.student, PLAN.replace("60", "150")))
    assert to(school.classmate, sent) == []
    assert "Waiting for a tutor" in to(school.tutor, sent)[-1]
    assert to(school.classmate, await school.skip(days=7)) == []


async def test_a_stranger_can_ask_plan_and_be_reminded(school, club):
    stranger = school.tg.user(9, "Stranger")
    assert "remind you" in (await school.whisper(stranger, "/remind in 1 hour stretch")).text
    assert "stretch" in to(stranger, await school.skip(hours=1, seconds=1))[0]
    card = await school.whisper(stranger, PLAN)
    assert "first" in (await school.press(stranger, card, "Approve")).text.lower()


async def test_a_guest_group_is_told_that_it_is_one(school, club):
    assert "guest group" in (await school.say(school.student, "/help", chat=club)).text
    assert "guest" not in (await school.say(school.student, "/help")).text


async def test_a_guest_admin_has_a_personal_quota(school, club):
    await school.start(limits="on", daily_requests=2)
    replies = [await school.whisper(school.classmate, f"/ask What is force {n}?") for n in range(3)]
    assert ["daily questions" in reply.text for reply in replies] == [False, False, True]


@pytest.mark.slow
async def test_guests_share_one_budget_and_it_leaves_classes_alone(school, club, model):
    await school.start(limits="on", guest_daily_tokens=1)
    stranger, question = school.tg.user(9, "Stranger"), "What is momentum?"
    assert "It works" in (await school.say(school.classmate, question, chat=club)).text
    model.requests.clear()

    assert "Guests have used" in (await school.whisper(stranger, question)).text
    assert "Guests have used" in (await school.say(school.student, question, chat=club)).text
    assert model.requests == []
    assert "It works" in (await school.whisper(school.student, question)).text

    await school.next_day()
    assert "It works" in (await school.whisper(stranger, question)).text


async def test_with_limits_off_guests_have_no_budget_and_are_still_guests(school, club, model):
    await school.start(guest_daily_tokens=1)
    for _ in range(2):
        assert "It works" in (await school.say(school.classmate, "Why?", chat=club)).text
    assert "for a class's tutors" in (await school.whisper(school.classmate, "/console")).text


async def test_the_installations_budget_holds_for_tutors_too_and_help_lines_go_on(school, model):
    await school.start(limits="on", total_daily_tokens=1)
    assert "It works" in (await school.say(school.student, "What is momentum?")).text
    reply = await school.say(school.tutor, "What is momentum?")
    assert "all classes is used up" in reply.text
    assert "Mechanics.md" in reply.text
    assert "988" in (await school.whisper(school.student, CRISIS)).text


async def test_with_guests_off_they_are_refused_but_get_help_lines_and_their_data(
    school, club, model
):
    await school.start(guests="off")
    stranger = school.tg.user(9, "Stranger")
    model.requests.clear()

    assert "telegram:-200" in (await school.say(school.student, "Why?", chat=club)).text
    for text in ("What is momentum?", "/remind in 1 hour stretch", PLAN):
        assert "only work with members" in (await school.whisper(stranger, text)).text
    assert "988" in (await school.whisper(stranger, CRISIS)).text
    assert (await school.whisper(stranger, "/export")).files
    assert model.requests == []
    assert "It works" in (await school.whisper(school.student, "What is momentum?")).text


async def test_a_linked_account_of_a_student_is_no_guest(school, club):
    def link(sql):
        roster.add_person(sql, "qq:5", "Student A")
        roster.join(sql, "telegram:-100", "qq:5", False)
        linked_accounts.offer(sql, "qq:5", "code", 0)
        linked_accounts.join(sql, "code", ["qq:5", "telegram:9"])

    await school.start(guests="off")
    await school.app.services.database.write(link)
    reply = await school.whisper(school.tg.user(9, "Student A"), "/remind in 1 hour stretch")
    assert "remind you" in reply.text
