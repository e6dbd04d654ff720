from dataclasses import asdict

import pytest
from sqlalchemy import select

from adapters.messages import Chat, Person
from memory.people import roster
from memory.tables import outbox
from schedules.timers import timer_store

NUMBERS = range(100, 145)


def set_reminders(sql, at):
    for number in NUMBERS:
        key, chat = f"telegram:{number}", Chat("telegram", "-100")
        roster.add_person(sql, key, f"Student {number}")
        origin = {"chat": asdict(chat), "sender": asdict(Person(str(number), f"Student {number}"))}
        zone = "No/Where" if number == 101 else "Asia/Shanghai"
        row = (key, key, chat.key, origin, f"task{number}", None, None, zone, at, False, at)
        timer_store.add(sql, timer_store.Reminder(*row))
    timer_store.cancel(sql, "telegram:100")
    roster.change_person(sql, "telegram:102", language="zh")


@pytest.mark.slow
@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
async def test_a_flood_of_late_reminders_reaches_each_student_once(school, store, request):
    if store == "postgresql":
        await school.start(database_url=request.getfixturevalue("postgres_url"))
    database = school.app.services.database
    for number in NUMBERS:
        school.tg.user(number, f"Student {number}")
    await database.write(set_reminders, school.clock.now() + 60)

    sent = await school.skip(hours=1)

    assert sorted(number for message in sent for number in message.notified) == [*NUMBERS[1:]]
    texts = {message.notified[0]: message.text for message in sent}
    assert all(f"task{n}" in texts[n] and "2027-03-01 10:01" in texts[n] for n in NUMBERS[2:])
    assert "提醒" in texts[102] and "task101" not in texts[101]
    owners = await database.read(lambda sql: set(sql.scalars(select(outbox.c.person_id))))
    assert owners == {f"telegram:{number}" for number in NUMBERS[1:]}
    assert await school.skip(days=1) == []


@pytest.mark.slow
@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
async def test_talk_is_ignored_until_it_answers_or_is_to_be_kept(school, store, request):
    def remark(text):
        return school.after(lambda: school.tg.say(school.student, text, chat=school.group))

    def kept(sql):
        return list(sql.exec_driver_sql("SELECT text FROM group_messages").scalars())

    if store == "postgresql":
        await school.start(database_url=request.getfixturevalue("postgres_url"))
    database = school.app.services.database
    assert await remark("1") == []
    await school.say(school.student, "/remind in 2 hours drink water")
    await school.say(school.student, "/reminders")
    assert await remark("see you at lunch") == []
    assert len(await remark("1")) == 1

    await database.write(roster.change_options, "telegram:-100", {"keeps_messages": True})
    assert await remark("page 12 is hard") == []
    assert await database.read(kept) == ["page 12 is hard"]
