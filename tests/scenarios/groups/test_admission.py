"""How a group becomes a class, and how it stops being one."""

import asyncio
from pathlib import Path

import pytest

from bot.cli.backups import restore
from bot.settings import Settings
from graph.groups.admission import MAX_ASKED
from memory.people import groups, roster
from tests.scenarios.groups.test_guests import CRISIS, to
from tests.support.console import TUTOR
from tests.support.school import PLAN


async def is_class(school, admin, group):
    return "For tutors" in (await school.say(admin, "/help", chat=group)).text


async def news_of(school, action):
    """What is sent at once, and then what the timers that it set send."""
    return await school.after(action) + await school.skip(seconds=1)


async def test_a_group_that_a_configured_tutor_runs_is_a_class(school, club):
    await school.start(tutors=TUTOR)
    await school.say(school.tutor, "/help", chat=club)
    assert not await is_class(school, school.classmate, club)

    art = school.tg.group(-300, "Art", admins=[school.classmate, school.tutor])
    assert await is_class(school, school.classmate, art)


def test_of_groups_that_arrive_together_only_one_is_the_first(any_database):
    def arrive(sql, number):
        standing = groups.standing_of_new(sql, "qq")
        roster.add_class(sql, roster.Class(f"qq:{number}", "qq", "", "", "en", "UTC", {}, standing))

    async def together():
        await asyncio.gather(*(any_database.write(arrive, number) for number in range(8)))

    asyncio.run(together())
    assert len(any_database.read_blocking(roster.real_classes)) == 1


async def test_the_operator_is_asked_once_and_admits_by_a_button_after_a_restart(school, club):
    await school.start(tutors=TUTOR)
    sent = await news_of(school, lambda: school.post(school.student, "/help", club))
    [question] = [message for message in sent if message.chat_id == school.tutor.id]
    assert all(words in question.text for words in ("Study club", "Student B (telegram:2)"))
    await school.start()
    assert (
        to(school.tutor, await news_of(school, lambda: school.post(school.student, "hi", club)))
        == []
    )

    assert "someone else" in await school.tg.press(school.classmate, question, "Admit")
    before = len(school.tg.sent)
    await school.press(school.tutor, question, "Admit")
    assert "now a class" in to(club, school.tg.sent[before:])[0]
    assert await is_class(school, school.classmate, club)


async def test_a_stale_button_does_not_dismiss_a_group_that_was_admitted_since(school, club):
    await school.start(tutors=TUTOR)
    old = await school.whisper(school.tutor, "/groups study")
    await school.press(school.tutor, await school.whisper(school.tutor, "/groups club"), "Admit")
    assert "is a class" in (await school.press(school.tutor, old, "Keep as guest")).text
    assert await is_class(school, school.classmate, club)


@pytest.mark.slow
async def test_a_flood_of_new_groups_is_not_a_flood_of_questions(school, club):
    await school.start(tutors=TUTOR)
    sent = []
    for number in range(MAX_ASKED + 3):
        group = school.tg.group(-300 - number, "Spam", admins=[school.classmate])
        sent += await news_of(
            school, lambda group=group: school.post(school.classmate, "/new", group)
        )
    assert len(to(school.tutor, sent)) == MAX_ASKED


async def test_only_the_operator_lists_groups_and_only_in_private(school, club):
    assert "Study club" not in (await school.whisper(school.tutor, "/groups")).text
    await school.start(tutors=TUTOR)
    assert "Study club" not in (await school.say(school.tutor, "/groups")).text
    assert (await school.whisper(school.tutor, "/groups")).buttons == ["Study club", "Maths"]


async def test_a_dismissed_class_loses_its_tutors_and_nothing_admits_it_again(school, club):
    head = school.tg.user(8, "Head")
    await school.start(tutors="telegram:8")
    sent = await school.after(lambda: school.tg.say(school.student, PLAN))
    [card] = [each for each in sent if each.chat_id == school.tutor.id]

    question = await school.press(head, await school.whisper(head, "/groups"), "Maths")
    await school.press(head, question, "Dismiss")

    assert "now a guest group" in to(school.group, school.tg.sent)[-1]
    await school.press(school.tutor, card, "Approve")
    assert "not approved" in to(school.student, school.tg.sent)[-1]
    sent = await news_of(school, lambda: school.tg.say(school.student, CRISIS))
    assert to(school.tutor, sent) == []
    school.group.admins.append(head)
    await school.skip(minutes=2)
    assert not await is_class(school, school.tutor, school.group)


async def test_the_console_admits_and_dismisses(school, club, console):
    operator, tutor = await console.client(), await console.client(TUTOR)
    assert "wait to be admitted: 1" in (await operator.get("/")).text
    assert "Study club" in (await operator.get("/groups")).text
    assert (await tutor.get("/groups")).status_code == 403
    assert (await tutor.post("/groups/telegram:-200/admit")).status_code == 403
    assert (await operator.post("/groups/telegram:-999/admit")).status_code == 404
    owner = await console.client("telegram:2")
    assert (await owner.get("/api/v1/classes")).status_code == 401

    await operator.post("/groups/telegram:-200/admit")
    assert (await owner.get("/api/v1/classes")).json()["total"] == 1
    assert "wait to be admitted" not in (await operator.get("/")).text

    await operator.post("/groups/telegram:-200/dismiss")
    assert (await owner.get("/api/v1/classes")).status_code == 401


@pytest.mark.slow
async def test_the_terminal_admits_dismisses_and_names_tutors(school, club, operator):
    operator.settings["data_dir"] = school.settings["data_dir"]

    async def run(*arguments):
        done = await asyncio.to_thread(operator.run, *arguments)
        return done.stdout + done.stderr

    assert "telegram:-200  guest, waiting  Study club" in await run("groups")
    assert "No group is called 'Art'" in await run("groups", "admit", "Art")
    assert "is a class" in await run("groups", "admit", "-200")
    assert await is_class(school, school.classmate, club)

    listed = await run("tutors", "--class", "Study club", "--add", "student a")
    assert "Student A (telegram:1): added by name; has not written" in listed
    assert await is_class(school, school.student, club)

    assert "is a guest group" in await run("groups", "dismiss", "telegram:-200")
    assert not await is_class(school, school.student, club)

    await run("groups", "admit", "telegram:-300")
    assert await is_class(school, school.student, school.tg.group(-300, "Art", [school.student]))
    doctor = await run("doctor")
    assert "No tutor of Art (telegram:-300) is known to get private messages" in doctor
    assert "Maths" not in doctor


@pytest.mark.slow
async def test_earlier_classes_stay_and_the_operator_is_asked_once(school, tmp_path):
    await school.stop()
    school.settings |= {"data_dir": tmp_path / "upgraded", "tutors": "telegram:8"}
    school.tg._update_ids = iter(range(10**6, 10**7))
    head = school.tg.user(8, "Head")
    head.started = True
    release = Path(__file__).parents[2] / "releases" / "0.1.0.zip"
    await restore(Settings(**school.settings), release, replace=False)

    for _ in range(2):
        await school.start()
        await school.skip(seconds=1)
        await school.skip(seconds=1)

    [question] = [message for message in school.tg.sent if message.chat_id == head.id]
    assert "look through" in question.text
    assert await is_class(school, school.tutor, school.group)
    await school.press(head, question, "All are real")
    assert "not yet checked" not in (await school.whisper(head, "/groups")).text
