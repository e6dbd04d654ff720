"""What a group hears from the bot while a class works through its day."""

import asyncio
from datetime import date

import pytest

from adapters.messages import Chat, Person
from adapters.telegram import TelegramAdapter
from graph.daily import due_students
from memory.people import roster
from schedules.study_plans import plan_store
from schedules.timers import timer_store
from tests.support.class_week import class_week, faults
from tests.support.enrolment import enrol, filled_in
from tests.support.pictures import photo_of
from tests.support.school import ZONE
from tests.support.study_days import in_group

FIRST = date(2027, 3, 2)
GROUP = -100


async def a_class(school, size, *, reachable=0, days=60, times=None, options=None, **plan):
    """The first `reachable` have written in private. `times` and `options` are by place."""
    users = [school.tg.user(10 + n, f"Student {10 + n}") for n in range(size)]
    for user in users[:reachable]:
        user.started = True

    def set_up(sql, now):
        for n, user in enumerate(users):
            where = Chat("telegram", str(GROUP)), Person(str(user.id), user.name), ZONE.key
            enrol(sql, *where, FIRST, days, now, **plan)
            plan_id = f"plan-{user.id}"
            plan_store.amend(sql, plan_id, filled_in(plan_store.get(sql, plan_id).plan))
            roster.change_own_options(sql, f"telegram:{user.id}", (options or {}).get(n, {}))
            if at := (times or {}).get(n):
                repeat = {"time": at, "weekdays": list(range(7))}
                timer_store.move(sql, f"push-{plan_id}", repeat, ZONE.key, now + 14 * 3600)

    await school.app.services.database.write(set_up, school.clock.now())
    return users


def public(messages):
    return [each for each in messages if each.chat_id == GROUP]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("platform", "plans"),
    [("telegram", "two-teachers"), ("onebot", "class"), ("discord", "own"), ("qqbot", "own")],
)
async def test_a_day_of_check_ins_takes_four_messages_at_most(tmp_path, platform, plans):
    async with class_week(tmp_path, platform, plans, 14) as week:
        day = await week.next_day()

    assert faults(day, platform) == []
    assert len(day.finished) >= 8
    assert sum("have finished today" in each.text for each in day.in_group) == 1


async def test_the_tally_is_kept_in_the_push_and_leaves_out_the_excused(school):
    first, second, third, ill, _ = await a_class(school, 5)
    [push] = await school.next_day()
    assert "(6 questions: press Start)" in push.text

    assert await in_group(school, "打卡", first) == ([], "👍")
    assert "finished" not in push.text
    await school.press(second, push, "Done")
    assert push.text.endswith("✅ 2 of 5 have finished today.")
    await school.say(ill, "/pause")
    await school.press(third, push, "Partly")

    assert push.text.endswith("✅ 2 of 4 have finished today. Partly done: 1.")
    assert push.text.count("finished") == 1 and "Done" in push.buttons


async def test_a_tally_that_is_put_off_is_shown_later(school):
    first, second, _ = await a_class(school, 3)
    [push] = await school.next_day()
    await school.press(first, push, "Done")
    school.tg.fail_next("editMessageText", 429, "Too Many Requests", retry_after=0)

    await school.press(second, push, "Done")

    assert "2 of 3" in push.text


async def test_a_push_keeps_its_tasks_after_one_of_its_students_is_forgotten(school):
    first, second, leaving = await a_class(school, 3)
    [push] = await school.next_day()
    question = await school.whisper(leaving, "/forget")
    await school.whisper(leaving, "Confirm", reply_to=question)
    assert await school.app.services.database.read(plan_store.get, "plan-12") is None

    for user in (first, second):
        await school.press(user, push, "Done")

    assert "Learn: Maths 1 " in push.text


@pytest.mark.parametrize("at", ["07:30", "19:00"])
async def test_where_nothing_can_be_edited_the_tally_comes_once(school, monkeypatch, at):
    monkeypatch.setattr(TelegramAdapter, "edits", False)
    await school.start()
    first, second, _ = await a_class(school, 3, reachable=3, times=dict.fromkeys(range(3), at))
    [push] = await school.next_day(at)
    for user in (first, second):
        await school.press(user, push, "Done")

    evening = public(await school.skip(hours=13 if at == "07:30" else 2))
    [tomorrow] = await school.next_day(at)

    assert len(push.versions) == 1
    said = [each.text for each in evening], "2 of 3 finished yesterday" in tomorrow.text
    assert said == ((["✅ 2 of 3 have finished today."], False) if at == "07:30" else ([], True))


async def test_a_deleted_push_is_not_posted_again_for_its_tally(school):
    users = await a_class(school, 3)
    [push] = await school.next_day()
    for user in users:
        school.tg.fail_next("editMessageText", 400, "Bad Request: message to edit not found")
        await school.press(user, push, "Done")

    assert school.tg.sent == [push]


async def test_a_reaction_that_is_put_off_comes_later_and_one_that_is_refused_is_let_go(school):
    first, second = await a_class(school, 2)
    await school.next_day()

    school.tg.fail_next("setMessageReaction", 429, "Too Many Requests", retry_after=0)
    assert await in_group(school, "done", first) == ([], "👍")
    school.group.reactions = ["🔥"]
    assert await in_group(school, "done", second) == ([], None)


async def test_a_slow_check_in_gets_no_notice_and_keeps_its_thumbs_up(school, monkeypatch):
    async def read_slowly(*_):
        await done_reading.wait()
        return "x = 3"

    done_reading, tg = asyncio.Event(), school.tg
    monkeypatch.setattr("knowledge.readers.pool.ReaderPool.photo_text", read_slowly)
    first, _ = await a_class(school, 2)
    [push] = await school.next_day()
    photo = tg.say(first, "", school.group, reply_to=push, attach=photo_of("x = 3"))["message"]
    await tg.confirmed()
    school.clock.advance(25)
    await tg.until(lambda: tg.reactions.get(photo["message_id"]) == "👀")

    done_reading.set()
    await school.app.settle()
    await school.app.adapters["telegram"].react(
        Chat("telegram", str(GROUP)), str(photo["message_id"]), working=False
    )

    assert (tg.sent, tg.reactions[photo["message_id"]]) == ([push], "👍")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
async def test_the_nudge_is_private_where_it_can_be_and_else_one_message(school, engine, request):
    if engine == "postgresql":
        await school.start(database_url=request.getfixturevalue("postgres_url"))
    users = await a_class(school, 45, reachable=15)
    [push] = await school.next_day()
    assert len(push.notified) == 45
    await school.press(users[0], push, "Done")
    await school.press(users[44], push, "Done")

    sent = await school.skip(hours=13)

    [together] = public(sent)
    assert sorted(together.notified) == [user.id for user in users[15:44]]
    own = {each.chat_id: each for each in sent if each is not together}
    assert sorted(own) == [user.id for user in users[1:15]]
    assert "Learn: Maths 1 " in own[11].text
    answer = await school.press(users[1], own[11], "Done")
    assert (answer.chat_id, "is done" in answer.text) == (11, True)
    assert "3 of 45" in push.text
    await school.stop()


async def test_a_nudge_that_quiet_hours_bring_forward_leaves_the_evening_to_the_class(school):
    users = await a_class(school, 3, options={0: {"quiet": ["18:00", "06:00"]}})
    await school.next_day()

    assert await school.skip(hours=10) == []
    [nudge] = await school.skip(hours=3)

    assert sorted(nudge.notified) == [user.id for user in users[1:]]


async def test_a_waiting_nudge_is_written_again_without_a_student_who_has_finished(school):
    users = await a_class(school, 3)
    await school.next_day()
    await school.skip(hours=13)
    await school.next_day()
    await school.hold_next_push(due_in=13 * 3600, held_for=0)
    school.app.delivery.may_send = lambda: False
    write = school.app.services.database.write
    await write(plan_store.record, "plan-10", "2027-03-03", "done", school.clock.now())
    school.app.delivery.may_send = lambda: True

    [nudge] = await school.skip(seconds=2)

    assert sorted(nudge.notified) == [user.id for user in users[1:]]


async def test_snoozes_come_in_private_and_take_one_message_for_the_rest(school):
    first, second, third, fourth = await a_class(school, 4, reachable=1)
    [push] = await school.next_day()
    for user in (first, second, third):
        await school.press(user, push, "Snooze")

    own, shared = await school.skip(minutes=80)
    assert (own.chat_id, sorted(shared.notified)) == (first.id, [second.id, third.id])

    await school.press(fourth, push, "Snooze")
    assert await school.skip(minutes=80) == []
    assert fourth.id in public(await school.skip(hours=10))[0].notified


async def test_a_snooze_that_is_too_late_is_not_refused_in_the_group(school):
    users = await a_class(school, 3)
    await school.next_day()
    [nudge] = await school.skip(hours=14)

    assert "not too late today" in await school.press(users[0], nudge, "Snooze")
    assert await in_group(school, "3", users[1], reply_to=nudge) == ([], None)


async def test_a_third_push_time_goes_in_private_or_else_with_the_class(school):
    times = {0: "09:00", 1: "10:00", 2: "12:00", 3: "12:00"}
    users = await a_class(school, 7, reachable=1, times=times)

    async def day():
        sent = await school.next_day()
        for minutes in (90, 60, 120):
            sent += await school.skip(minutes=minutes)
        return [sorted(each.notified) if each.chat_id == GROUP else each.chat_id for each in sent]

    assert await day() == [[14, 15, 16], users[0].id, [11], [12, 13]]
    await school.skip(hours=8)
    assert await day() == [[11, 14, 15, 16], users[0].id, [12, 13]]


async def test_a_private_copy_that_an_outage_held_up_still_comes_in_private(school):
    users = await a_class(school, 6, reachable=6, times={0: "09:00", 1: "08:00", 2: "08:00"})
    await school.next_day()
    await school.skip(minutes=30)
    await school.hold_next_push(due_in=3600, held_for=2 * 3600)

    [late] = await school.skip(seconds=2) + await school.skip(seconds=1)

    assert late.chat_id == users[0].id and "this is late" in late.text


async def test_those_who_cannot_be_reached_in_private_share_one_notice(school):
    users = await a_class(school, 6, options={n: {"private": True} for n in range(6)})

    assert len(await school.next_day()) == 1
    [notice] = await school.next_day()

    assert sorted(notice.notified) == [user.id for user in users]


async def test_a_class_hears_once_that_its_plan_has_ended_and_not_who_did_what(school):
    await a_class(school, 12, days=1, topics=1)
    await school.next_day()

    [news] = await school.next_day()

    assert "12 of you have come to the end" in news.text and not news.notified


async def test_a_class_is_not_shown_who_has_fallen_behind(school):
    await school.say(school.tutor, "/help")
    await school.whisper(school.tutor, "/help")
    await a_class(school, 3, days=3, topics=20)

    sent = [each for _ in range(3) for each in await school.next_day()]

    assert [each.chat_id for each in sent if "Approve" in each.buttons] == [school.tutor.id] * 3
    assert len(public(sent)) == 3
    assert not any("unmarked" in each.text for each in public(sent))


async def test_a_hurried_push_leaves_rescheduling_until_a_student_asks(school, monkeypatch):
    monkeypatch.setattr(due_students, "BACKLOG", 0)
    late, *others = await a_class(school, 10, reachable=1)
    [push] = await school.next_day()
    for user in others:
        await school.press(user, push, "Done")

    [push] = await school.next_day()

    assert "9 of you have these" in push.text and late.id in push.notified
    saved = await school.app.services.database.read(plan_store.get, "plan-10")
    assert "caught_up" not in saved.plan
    assert "rearranged" in (await school.whisper(late, "/today")).text
