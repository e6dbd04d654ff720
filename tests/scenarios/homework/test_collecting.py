"""Work that is set joins the day, is reminded of, can be changed, and closes by itself."""

from datetime import datetime

import pytest

from graph.homework.setting.timers import reminder_time
from memory.people import class_list, roster
from schedules.school_year import excuses
from tests.support.school import ZONE
from tests.support.setting_work import CLASS, confirm, due, enrol, hand_in, set_work, stored, to


@pytest.fixture(autouse=True)
async def known_class(school):
    await enrol(school, school.student, school.classmate)
    await school.whisper(school.tutor, "/brief off")


async def excuse(school, user, day):
    write, now = school.app.services.database.write, school.clock.now()
    await write(excuses.excuse, f"telegram:{user.id}", CLASS, day, day, "2027-03-01", now)


async def test_it_joins_the_day_with_or_without_a_plan(school):
    await school.approved_plan()
    await set_work(school)
    [push] = await school.next_day()
    assert "page 45, due 2027-03-02 Tue 21:00" in push.text

    newcomer = school.tg.user(9, "Student C")
    assert "page 45" in (await school.say(newcomer, "/today")).text
    await hand_in(school, school.student, (await stored(school))[0])
    assert "page 45" not in (await school.whisper(school.student, "/today")).text
    # The group cannot tell who has handed in.
    assert "page 45" in (await school.say(school.student, "/today")).text


async def test_the_missing_are_reminded_once_of_all_that_is_due_together(school):
    away, *unreachable = (school.tg.user(n, f"Student {n}") for n in (7, 8, 9))
    await enrol(school, away)
    await enrol(school, *unreachable, reachable=False)
    await set_work(school)
    await set_work(school, "/homework essay, due Wednesday 8am")
    for work in await stored(school):
        await hand_in(school, school.classmate, work)
    await excuse(school, away, "2027-03-02")

    assert await school.next_day("17:55") == []
    sent = await school.skip(minutes=10)
    assert [each.chat_id for each in sent] == [school.student.id, school.group.id]
    assert all("page 45" in each.text and "essay" in each.text for each in sent)
    assert sent[1].notified == [8, 9]
    assert await school.skip(hours=2) == await school.skip(hours=11) == []
    assert len(await school.after(lambda: school.tg.say(unreachable[0], "/today"))) == 1


async def test_a_reminder_waits_for_the_end_of_a_students_quiet_hours(school):
    quiet = {"quiet": ["17:00", "19:00"]}
    await school.app.services.database.write(roster.change_own_options, "telegram:2", quiet)
    await set_work(school)

    assert [each.chat_id for each in await school.next_day("18:00")] == [1]
    assert [each.chat_id for each in await school.skip(hours=1)] == [2]


@pytest.mark.parametrize(
    ("set_at", "due_at", "reminded"),
    [
        ("01 10:00", "02 21:00", "02 18:00"),
        ("01 10:00", "02 08:00", "01 20:00"),
        ("01 10:00", "01 23:59", "01 20:00"),
        ("01 19:00", "01 21:00", "01 20:00"),
        ("01 21:00", "02 08:00", "02 06:00"),
        ("01 20:30", "01 21:00", None),
    ],
)
def test_the_reminder_comes_at_a_waking_hour_before_the_deadline(set_at, due_at, reminded):
    def at(text):
        return text and datetime.fromisoformat(f"2027-03-{text}").replace(tzinfo=ZONE).timestamp()

    assert reminder_time(at(due_at), ZONE.key, at(set_at)) == at(reminded)


@pytest.mark.parametrize("said", ["谁还没交作业", "/作业"])
async def test_who_is_missing_is_told_apart_in_private(school, said):
    late, away = school.tg.user(7, "王迟"), school.tg.user(8, "李假")
    await enrol(school, late, away)
    rows = [("赵无号", "1"), ("王迟", "2"), ("李假", "3")]
    await school.app.services.database.write(class_list.save, CLASS, rows, ())
    await set_work(school)
    [work] = await stored(school)
    await hand_in(school, school.student, work)
    await excuse(school, away, "2027-03-02")
    await school.next_day("21:30")
    await hand_in(school, late, work)

    sent = await school.after(lambda: school.post(school.tutor, said))
    [report], [line] = to(sent, school.tutor), to(sent, school.group)
    for part in (
        "已交 2/5",
        "未交（1）：Student B",
        "迟交（1）：王迟",
        "请假（1）：李假",
        "账号（1）：赵无号",
    ):
        assert part in report.text
    assert "Student" not in line.text
    sent = await school.after(lambda: school.post(school.student, said))
    assert not any("Student B" in each.text for each in sent)


async def test_a_new_deadline_is_announced_and_moves_the_reminder(school):
    await set_work(school)
    [news] = await set_work(school, "/homework extend Friday 9pm")

    assert "changed" in news.text and "Fri 21:00" in news.text
    assert await school.next_day("20:30") == []
    assert len(await school.skip(days=2, hours=22)) == 2


async def test_a_key_is_added_later_without_a_word_to_the_class(school):
    await set_work(school)
    await set_work(school, "/homework essay, due Friday")
    which = await school.whisper(school.tutor, "/homework key: 1 B, 2 ZEBRA")
    sent = await confirm(school, await school.press(school.tutor, which, which.buttons[1]))

    assert [each.chat_id for each in sent] == [school.tutor.id]
    assert [each.rubric for each in await stored(school)] == ["1 B, 2 ZEBRA", ""]


async def test_renaming_reminding_closing_and_cancelling(school):
    await set_work(school)
    assert "page 46" in (await set_work(school, "/homework rename: page 46"))[0].text
    sent = await set_work(school, "/homework remind")
    assert "page 46" in to(sent, school.student)[0].text
    assert await school.next_day("20:00") == []

    assert "closed" in (await set_work(school, "/homework close page"))[0].text
    assert "No work is open" in (await school.say(school.tutor, "/homework cancel")).text
    assert "cancelled" in (await set_work(school, "/homework cancel page 46"))[0].text
    assert await stored(school) == []

    await set_work(school, "/homework close reading of a poem, due Friday")
    await set_work(school, "/homework answer questions 1 to 5, due Friday")
    assert [each.title[:6] for each in await stored(school)] == ["close ", "answer"]


async def test_it_closes_three_days_after_its_deadline_and_a_new_one_opens_it(school):
    await set_work(school)
    await school.skip(days=4, hours=10)
    assert "can still hand it in" in (await school.whisper(school.student, "/today")).text

    assert await school.skip(hours=2) == []
    assert "page 45" not in (await school.whisper(school.student, "/today")).text
    await set_work(school, "/homework extend page 45 Sunday")
    assert [(each.status, due(each)) for each in await stored(school)] == [("open", "03-07 23:59")]


async def test_the_reminder_reaches_the_group_when_the_days_messages_are_used_up(school):
    await enrol(school, school.tg.user(8, "Student C"), reachable=False)
    await set_work(school)
    for _ in range(3):
        sent = await confirm(school, await school.whisper(school.tutor, "/homework remind"))
        assert [each.notified for each in to(sent, school.group)] == [[8]]


async def test_results_count_a_student_who_handed_in_and_left(school):
    await set_work(school)
    for user in (school.student, school.classmate):
        await hand_in(school, user, (await stored(school))[0])
    await school.after(lambda: school.tg.say(user, "", school.group, left_chat_member=user.json()))
    assert "2 of 2 handed in" in (await school.whisper(school.tutor, "/results")).text


async def test_the_class_report_names_those_who_have_not_handed_in(school):
    await set_work(school)
    await hand_in(school, school.student, (await stored(school))[0])
    assert "Missing (1): Student B\n" in (await school.whisper(school.tutor, "/class")).text
