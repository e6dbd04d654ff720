import random
from collections import Counter
from datetime import date, timedelta

from adapters.messages import Chat, Person
from schedules.study_plans import carry_over, plan_store
from schedules.study_plans.catch_up import catch_up, stretch
from schedules.study_plans.layout import lay_out, violations
from tests.support.enrolment import a_plan, enrol
from tests.support.study_days import in_group, outcomes

FIRST = date(2027, 3, 2)


async def give_plan(school, user_id=1, days=60, **more):
    person = Person(str(user_id), f"Student {user_id}")
    where = (Chat("telegram", "-100"), person, "Asia/Shanghai")
    await school.app.services.database.write(enrol, *where, FIRST, days, school.clock.now(), **more)


async def test_a_class_gets_one_message_and_only_the_silent_are_nudged(school):
    await give_plan(school, 1)
    await give_plan(school, 2)

    [push] = await school.next_day()

    assert sorted(push.notified) == [1, 2]
    assert push.buttons == ["Done", "Partly", "Snooze", "Skip", "Start"]
    assert push.text.count("Learn: Maths 1 ") == 1
    assert await school.press(school.student, push, "Done") == "✓ Done"
    [nudge] = await school.skip(hours=13)
    assert nudge.notified == [2]
    assert await in_group(school, "4", school.classmate, reply_to=nudge) == ([], "👍")
    assert await outcomes(school, "telegram:2") == {"2027-03-02": "skipped"}


async def test_thirty_different_plans_take_a_line_each(school):
    for number in range(10, 40):
        school.tg.user(number, f"Student {number}")
        await give_plan(school, number, subject=f"Subject{number}")

    [push] = await school.next_day()

    assert len(push.notified) == 30
    assert len(push.text.splitlines()) < 40


async def test_two_plans_are_one_push_and_a_snooze_brings_it_back(school):
    await give_plan(school)
    await give_plan(school, plan_id="second", subject="Physics")
    [push] = await school.next_day()
    assert "Maths 1" in push.text and "Physics 1" in push.text

    assert "in about an hour" in await school.press(school.student, push, "Snooze")

    [again] = await school.skip(minutes=75)
    await school.press(school.student, again, "Done")
    [push] = await school.next_day()
    assert "2 study days in a row" in (await school.whisper(school.student, "done")).text


async def test_a_private_push_that_cannot_arrive_is_announced_in_the_group(school):
    await give_plan(school)
    await school.say(school.student, "/settings private on")

    [notice] = await school.next_day()
    assert (notice.chat_id, notice.notified, "Maths" in notice.text) == (-100, [1], False)

    await school.whisper(school.student, "/start")
    [push] = await school.next_day()
    assert (push.chat_id, "Maths 1" in push.text) == (1, True)


async def test_quiet_hours_hold_a_push_but_not_a_reminder(school):
    await give_plan(school)
    assert "two different" in (await school.say(school.student, "/settings quiet 25-7")).text
    assert "21:00 至 09:00" in (await school.say(school.student, "/设置 免打扰 晚上9点到9点")).text
    assert "quiet hours" in (await school.say(school.student, "/settings time at 07:00")).text
    await school.say(school.student, "/remind tomorrow 7:15am feed the cat")

    [reminder] = await school.next_day()
    [push] = await school.skip(minutes=90)

    assert "cat" in reminder.text
    assert "Maths 1" in push.text and "late" not in push.text
    saved = await school.app.services.database.read(plan_store.get, "plan-1")
    assert saved.plan["remind_at"] == "07:00"


async def test_a_pause_ends_on_its_day_or_on_request_and_loses_no_lesson(school):
    await give_plan(school)
    assert "nothing is paused" in (await school.say(school.student, "/pause until pigs fly")).text
    assert "2027-03-04" in (await school.say(school.student, "/pause until Thursday")).text
    assert await school.next_day() == await school.next_day() == []

    [push] = await school.next_day()
    assert "Learn: Maths 1 " in push.text and "unmarked" not in push.text

    assert "2027-03-07" in (await school.say(school.student, "/暂停 3天")).text
    assert await school.next_day() == []
    assert "Maths" in (await school.say(school.student, "/resume")).text
    assert len(await school.next_day()) == 1


async def test_days_that_a_change_adds_during_a_pause_are_not_missed(school):
    await give_plan(school, rest_days=[5, 6])
    await school.say(school.student, "/pause until March 8")
    card = await school.say(school.student, "/plan change study on weekends too")
    await school.press(school.tutor, card, "Approve")

    [push] = [message for message in await school.skip(days=7) if "Done" in message.buttons]

    assert "Learn: Maths 1 " in push.text and "unmarked" not in push.text


async def test_lessons_that_no_longer_fit_go_to_the_tutor_once(school):
    await school.say(school.tutor, "/help")
    await give_plan(school, days=8, topics=20)

    sent = [message for _ in range(6) for message in await school.next_day()]

    [card] = [message for message in sent if "Approve" in message.buttons]
    assert "60 → " in card.text
    assert sum("Done" in message.buttons for message in sent) == 6


async def test_undone_work_is_moved_just_before_the_push_and_the_tutor_is_still_asked(school):
    async def caught_up():
        saved = await school.app.services.database.read(plan_store.get, "plan-1")
        return saved.plan.get("caught_up")

    await school.say(school.tutor, "/help")
    await give_plan(school, days=2, topics=20)
    await school.next_day()

    assert (await school.next_day("07:00"), await caught_up()) == ([], None)
    assert (await school.skip(minutes=20), await caught_up()) == ([], "2027-03-03")

    push, card = [*await school.skip(minutes=10), *await school.skip(seconds=1)]
    assert "Learn: Maths 1 " in push.text and "no longer fit" in push.text
    assert "Approve" in card.buttons


async def test_the_end_of_a_plan_is_not_announced_at_night_after_an_outage(school):
    for user_id in (1, 2):
        await give_plan(school, user_id, days=1, topics=1)
    [push] = await school.next_day()
    await school.press(school.student, push, "Done")
    await school.hold_next_push(due_in=24 * 3600, held_for=16 * 3600)

    assert await school.skip(seconds=2) == await school.skip(seconds=1) == []

    [news] = await school.next_day("06:00")
    assert sorted(news.notified) == [1, 2] and news.text.count("has ended") == 2
    assert "1 of 1" in (await school.press(school.student, news, "My progress")).text
    assert await school.next_day() == []


def lessons(tasks):
    minutes = Counter()
    for task in tasks:
        if task["kind"] == "learn":
            minutes[task["title"]] += task["minutes"]
    return minutes


def test_catching_up_keeps_every_limit_and_every_lesson_in_order():
    stretched = 0
    for seed in range(60):
        dice = random.Random(seed)
        plan = a_plan(
            FIRST,
            dice.randint(5, 40),
            topics=dice.randint(1, 25),
            minutes=dice.choice([15, 30, 45, 60, 120]),
            rest_days=dice.sample(range(7), dice.randint(0, 2)),
            exam=dice.random() < 0.5,
        )
        wanted = lessons(task for day in plan["days"] for task in day["tasks"])
        outcomes = {}
        for today in (str(FIRST + timedelta(n)) for n in range(dice.randint(2, 30))):
            past = [day for day in plan["days"] if day["date"] < today]
            plan = catch_up(plan, outcomes, today, {})
            assert violations(plan["days"], plan["limits"]) == []
            assert plan["days"][: len(past)] == past
            real = [d for d in plan["days"] if d["date"] >= today or d["date"] in outcomes]
            kept = lessons([*(t for day in real for t in day["tasks"]), *plan.get("owed", [])])
            assert list(kept.items()) == list(wanted.items())
            if dice.random() < 0.5:
                outcomes[today] = "done"
        if plan.get("owed") and (wider := stretch(plan, outcomes, today, {})):
            assert violations(wider["days"], wider["limits"]) == []
            stretched += 1
    assert stretched


def test_a_new_version_teaches_what_is_left_and_nothing_that_is_learned():
    spared = 0
    for seed in range(80):
        dice = random.Random(seed)
        plan = a_plan(FIRST, dice.randint(20, 50), topics=dice.randint(1, 15), exam=seed % 2)
        outcomes = {}
        for today in (str(FIRST + timedelta(n)) for n in range(dice.randint(1, 19))):
            plan = catch_up(plan, outcomes, today, {})
            outcomes[today] = dice.choice(["done", "done", "done", "skipped"])
        outcomes[today] = "done"
        left = lessons(t for day in plan["days"] if day["date"] > today for t in day["tasks"])
        left += lessons(plan.get("owed", []))
        version = carry_over.continued(plan, plan, outcomes, today, {})
        tomorrow = str(date.fromisoformat(today) + timedelta(1))
        version["limits"] |= {"start": tomorrow, "minutes": dice.choice([45, 90])}

        new = lay_out(plan["topics"], version["limits"])

        assert violations(new["days"], version["limits"], plan["topics"]) == []
        taught = lessons(task for day in new["days"] for task in day["tasks"])
        assert {*taught, *(topic["title"] for topic in new["left_out"])} == set(left)
        spared += len(plan["topics"]) - len(left)
    assert spared > 100


def test_a_proposal_that_waited_loses_and_repeats_no_lesson():
    plan, outcomes = a_plan(FIRST, 14, topics=20), {}
    wanted = lessons(task for day in plan["days"] for task in day["tasks"])
    plan = catch_up(plan, outcomes, "2027-03-08", {})
    proposal = stretch(plan, outcomes, "2027-03-08", {})
    assert proposal["limits"]["minutes"] > 60
    outcomes["2027-03-08"] = "done"
    plan = catch_up(plan, outcomes, "2027-03-09", {})

    new = carry_over.joined(proposal, plan, "2027-03-09")

    real = [task for day in new["days"] if day["date"] >= "2027-03-08" for task in day["tasks"]]
    assert lessons(real + new["owed"]) == wanted
