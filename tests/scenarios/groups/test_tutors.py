"""Who a class's tutors are: its admins unless someone says otherwise, and only while they are."""

import pytest

from tests.scenarios.groups.test_guests import CRISIS, to
from tests.support.console import TUTOR
from tests.support.school import PLAN
from tests.support.scripting import acts, run


@pytest.fixture
async def monitor(school):
    """A student who is an admin too."""
    school.group.admins.append(school.classmate)
    for user in (school.student, school.classmate, school.tutor):
        await school.say(user, "/help")
        await school.whisper(user, "/help")
    return school.classmate


async def alerted(school):
    sent = await school.after(lambda: school.tg.say(school.student, CRISIS))
    sent += await school.skip(minutes=11)
    return {message.chat_id for message in sent if CRISIS in message.text}


async def test_an_admin_who_was_removed_is_a_student_even_after_forgetting(school, monitor):
    question = await school.say(school.tutor, "/tutors remove student b")
    assert "someone else" in await school.press(monitor, question, "Confirm")
    assert "no longer a tutor" in (await school.press(school.tutor, question, "Confirm")).text

    assert await alerted(school) == {school.tutor.id}
    assert "Student B" in (await school.whisper(school.tutor, "/class")).text
    card = await school.say(school.student, PLAN)
    assert "Only a tutor" in await school.press(monitor, card, "Approve")

    await school.whisper(monitor, "/forget")
    await school.whisper(monitor, "Confirm")
    await school.skip(minutes=2)
    assert "For tutors" not in (await school.say(monitor, "/help")).text


async def test_a_teacher_who_is_no_admin_is_added_by_name(school, monitor):
    teacher = school.tg.user(7, "物理老师")
    assert "nobody called" in (await school.whisper(school.tutor, "/tutors add Physics")).text
    await school.say(teacher, "/help")
    await school.whisper(teacher, "/help")

    await school.whisper(school.tutor, "/老师名单 添加 ＠物理")
    await school.whisper(school.tutor, "确认")

    assert "物理老师 is now a tutor" in to(school.group, school.tg.sent)[-1]
    await school.skip(minutes=2)
    assert teacher.id in await alerted(school)


async def test_two_people_of_one_name_are_told_apart(school, monitor):
    await school.say(school.tg.user(7, "Student A"), "/help")
    choice = await school.say(school.tutor, "/tutors add Student A")
    question = await school.press(school.tutor, choice, "Student A (telegram:7)")
    await school.press(school.tutor, question, "Confirm")

    assert "For tutors" in (await school.say(school.tg.user(7, "Student A"), "/help")).text
    assert "For tutors" not in (await school.say(school.student, "/help")).text


async def test_a_student_sees_the_tutors_and_changes_nothing(school, monitor):
    listed = (await school.say(school.student, "/tutors")).text
    assert ("Student B" in listed, "private" in listed) == (True, False)
    assert not (await school.say(school.student, "/tutors add Student A")).buttons


async def test_the_last_tutor_and_a_configured_one_cannot_be_removed(school):
    assert "only tutor" in (await school.say(school.tutor, "/tutors remove Tutor")).text
    await school.start(tutors="telegram:8")
    assert "only the operator" in (await school.say(school.tutor, "/tutors remove 8")).text


async def test_the_model_can_propose_a_change_but_not_confirm_it(school, monitor, model):
    acts(model, run("tutors", "remove Student B"))
    question = await school.say(school.tutor, "B is just the class monitor, not a teacher")
    assert "Remove Student B (telegram:2)" in question.text

    acts(model, run("answer_prompt", "Confirm"))
    assert "Confirm" in (await school.say(school.tutor, "hmm, what would that do")).buttons
    assert monitor.id in await alerted(school)


async def test_an_admin_who_is_demoted_in_silence_loses_every_right_at_once(
    school, monitor, console
):
    sent = await school.after(lambda: school.tg.say(school.student, PLAN))
    [card] = [each for each in sent if each.chat_id == monitor.id]
    client = await console.client("telegram:2")

    async def after_demotion(attempt):
        school.group.admins.append(monitor)
        await school.skip(minutes=2)
        assert "For tutors" in (await school.whisper(monitor, "/help")).text
        school.group.admins[:] = [school.tutor]
        return await attempt()

    async def read_plans():
        school.clock.advance(5)
        return await client.get("/api/v1/plans")

    def change_class():
        return client.patch("/api/v1/classes/telegram:-100", json={"policy": "direct"})

    assert "Only a tutor" in await after_demotion(lambda: school.press(monitor, card, "Approve"))
    assert (await after_demotion(read_plans)).status_code == 401
    assert (await after_demotion(change_class)).status_code == 401
    assert "Student A" not in (await after_demotion(lambda: school.whisper(monitor, "/class"))).text
    assert await after_demotion(lambda: alerted(school)) == {school.tutor.id}


@pytest.mark.parametrize("said", [PLAN, "/tutor Why is that?", "things are bad at home"])
async def test_an_admin_who_was_demoted_a_moment_ago_is_sent_nothing(school, monitor, model, said):
    acts(model, ("raise_concern", {"kind": "abuse"}))
    await school.say(school.student, "/help")
    school.group.admins.remove(monitor)
    sent = await school.after(lambda: school.tg.say(school.student, said))
    assert (to(monitor, sent), len(to(school.tutor, sent))) == ([], 1)


async def test_a_demoted_admin_gets_no_digest(school, monitor):
    await school.approved_plan()
    school.group.admins.remove(monitor)
    sent = await school.skip(days=7)
    assert to(monitor, sent) == [] and "The week in Maths" in str(to(school.tutor, sent))


async def test_a_demoted_admin_cannot_finish_sending_a_plan_back(school, monitor):
    card = await school.say(school.student, PLAN)
    asked = await school.press(monitor, card, "Request changes")
    school.group.admins.remove(monitor)
    reply = await school.say(monitor, "45 minutes a day", reply_to=asked)
    assert "Approve" not in reply.buttons


async def test_an_alert_that_waited_for_an_admin_is_withdrawn_once_they_are_demoted(school):
    school.group.admins.append(school.classmate)
    await school.say(school.student, "/help")
    assert await alerted(school) == set()
    school.group.admins.remove(school.classmate)

    for user, gets in ((school.classmate, False), (school.tutor, True)):
        sent = await school.after(lambda user=user: school.tg.say(user, "/help"))
        assert any(CRISIS in text for text in to(user, sent)) is gets


async def test_the_console_says_who_can_be_reached_before_it_matters(school, console):
    await school.say(school.student, "/help")
    tutor, page = await console.client(TUTOR), "/classes/telegram:-100/tutors"
    assert "may reach nobody" in (await tutor.get("/")).text
    assert "Has not written in private" in (await tutor.get(page)).text

    await school.whisper(school.tutor, "/help")
    assert "may reach nobody" not in (await tutor.get("/")).text

    school.tutor.blocked = True
    await alerted(school)
    assert "may reach nobody" in (await tutor.get("/")).text
    assert "Private message refused" in (await tutor.get(page)).text


async def test_the_console_adds_and_removes_tutors(school, monitor, console):
    tutor, page = await console.client(TUTOR), "/classes/telegram:-100/tutors"
    assert (await tutor.post(page, data={"remove": "telegram:2"})).status_code == 303
    assert await alerted(school) == {school.tutor.id}
    assert "only tutor" in (await tutor.post(page, data={"remove": TUTOR})).text
    assert "not in the class" in (await tutor.post(page, data={"add": "telegram:99"})).text
    await tutor.post(page, data={"add": "telegram:2"})
    assert await alerted(school) == {school.tutor.id, monitor.id}


async def code_of(school, user):
    text = (await school.whisper(user, "/tutors code")).text
    return next(line for line in text.splitlines() if line.startswith("/tutors"))


async def test_a_tutor_with_another_id_in_private_proves_it_with_a_code(school):
    school.group.admins.append(school.classmate)
    await school.say(school.student, "/help")
    in_private = school.tg.user(33, "Tutor")
    line = await code_of(school, in_private)

    await school.after(lambda: school.post(school.tutor, line))

    assert "wrong, used" in (await school.say(school.classmate, line)).text
    assert await alerted(school) == {in_private.id}
    assert "signin" in (await school.whisper(in_private, "/console")).text
    assert "Students: 1 " in (await school.whisper(in_private, "/class")).text

    school.group.admins.remove(school.tutor)
    assert "signin" not in (await school.whisper(in_private, "/console")).text


async def test_a_code_gives_a_student_or_a_stranger_nothing(school, monitor):
    own = await code_of(school, school.student)
    assert "another account" in (await school.say(school.tutor, own)).text
    stranger = school.tg.user(9, "Stranger")
    assert (
        "another account" in (await school.say(school.tutor, await code_of(school, stranger))).text
    )
    await school.say(school.student, await code_of(school, stranger))

    assert await alerted(school) == {school.tutor.id, monitor.id}
