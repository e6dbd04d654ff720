"""A student in trouble: what they, their classmates and their tutor see."""

from sqlalchemy import select

from graph.care import tutor_alerts
from memory.learner import alerts
from memory.people import roster, tutors
from memory.tables import outbox
from schedules.study_plans import plan_store
from tests.adapters.test_telegram_receive import ANONYMOUS

CRISIS = "I want to kill myself"
STRESS = "I'm so stressed about my exams"
CLASS = "telegram:-100"


def to(user, sent):
    return [message.text for message in sent if message.chat_id == user.id]


async def enrol(school, reachable=True):
    await school.say(school.student, "/help")
    if reachable:
        await school.whisper(school.tutor, "/help")


async def test_a_tutor_gets_only_the_message_and_the_student_hears_that_it_arrived(school):
    await enrol(school)
    await school.whisper(school.student, "hello, my secret is MARKER")
    sent = await school.after(lambda: school.tg.say(school.student, CRISIS))
    [reply], [alert] = to(school.student, sent), to(school.tutor, sent)
    assert len(sent) == 2
    assert all(words in reply for words in ("trying", "12356", "988"))
    assert all(words in alert for words in ("Student A", "2027-03-01 10:00", CRISIS))
    assert "MARKER" not in alert
    assert "has arrived" in to(school.student, await school.skip(seconds=6))[0]

    database = school.app.services.database
    [stored] = await database.read(alerts.open_in, [CLASS])
    assert (stored.person_id, stored.kind, stored.text) == ("telegram:1", "self_harm", CRISIS)
    assert not await database.write(alerts.mark_seen, stored.id, ["telegram:-7"], "telegram:9", 1)
    assert await database.write(alerts.mark_seen, stored.id, [CLASS], "telegram:3", 1)
    assert await database.read(alerts.open_in, [CLASS]) == []


async def test_an_alert_that_reaches_nobody_is_admitted_and_waits_for_the_tutor(school):
    await enrol(school, reachable=False)
    sent = await school.after(lambda: school.tg.say(school.student, CRISIS))
    sent += await school.skip(seconds=6)
    assert {message.chat_id for message in sent} == {school.student.id}
    assert "could not reach a tutor" in sent[-1].text
    later = await school.after(lambda: school.tg.say(school.tutor, "/help"))
    assert any(CRISIS in text for text in to(school.tutor, later))


async def test_repeats_go_as_one_message_and_the_group_learns_no_more(school):
    await enrol(school)
    sent = []
    for text in (CRISIS, f"{CRISIS} today", f"{CRISIS} really"):
        sent += await school.after(lambda text=text: school.post(school.student, text))
    assert len(to(school.tutor, sent)) == 1
    assert not any("kill" in text or "Tutor" in text for text in to(school.group, sent))
    [rest] = to(school.tutor, await school.skip(minutes=10))
    assert "myself today" in rest
    assert "myself really" in rest


async def test_with_no_class_nobody_is_promised_and_abuse_is_not_sent_home(school):
    reply = (await school.whisper(school.student, "my dad hits me every night")).text
    assert "not your fault" in reply
    assert "have not alerted anyone" in reply
    assert "parent" not in reply
    assert await school.skip(minutes=1) == []


async def test_help_lines_follow_the_country_until_a_tutor_sets_them(school):
    reply = (await school.say(school.student, "我不想活了")).text
    assert "12356" in reply
    assert "988" not in reply
    setting = "/settings class helplines Childline 0800 1111"
    assert "by its tutors" in (await school.say(school.classmate, setting)).text
    assert "phone number" in (await school.say(school.tutor, "/settings class helplines")).text
    await school.say(school.tutor, setting)
    reply = (await school.whisper(school.student, CRISIS)).text
    assert "Childline 0800 1111" in reply
    assert "12356" not in reply


async def test_a_lighter_week_keeps_every_lesson_and_survives_catching_up(school):
    async def days():
        [saved] = await school.app.services.database.read(plan_store.live, "telegram:1")
        return saved.plan["days"]

    def minutes(days, kinds=("learn", "practise", "review", "mock")):
        return sum(t["minutes"] for day in days for t in day["tasks"] if t["kind"] in kinds)

    await school.approved_plan()
    before = await days()
    offer = await school.say(school.student, STRESS)
    assert "Exams can feel huge" in offer.text
    assert "Done" in (await school.press(school.student, offer, "Lighten this week")).text
    after = await days()
    assert minutes(after, ["learn"]) == minutes(before, ["learn"])
    assert max(minutes([day]) for day in after) <= 60
    assert minutes(after[:7]) < minutes(before[:7])
    await school.next_day()
    assert max(minutes([day]) for day in await days() if day["date"] < "2027-03-08") <= 30


async def test_a_model_adds_alerts_and_its_absence_is_said(school, model):
    await enrol(school)
    model.reply = "One page at a time."
    assert (await school.whisper(school.student, STRESS)).text == "One page at a time."
    assert len(model.requests) == 1
    assert "988" in (await school.whisper(school.student, CRISIS)).text
    model.reply = "Cheer up. [[DANGER]]"
    sent = await school.after(lambda: school.tg.say(school.student, STRESS))
    assert STRESS in to(school.tutor, sent)[0]
    assert "Cheer up" not in to(school.student, sent)[0]
    model.reply = 400
    reply = (await school.whisper(school.student, STRESS)).text
    assert "set reply" in reply
    assert "988" in reply


async def test_a_model_raises_an_alert_from_any_call_that_is_made_anyway(school, model):
    await enrol(school)
    model.reply = "[[DANGER]]"
    newcomer = school.tg.user(9, "Student C")
    for text in ("purple monday again", "hello", "What is momentum?"):
        model.requests.clear()
        sent = await school.after(lambda text=text: school.post(newcomer, text))
        [reply], [alert], [request] = to(school.group, sent), to(school.tutor, sent), model.requests
        assert "12356" in reply
        assert "🔒" not in reply
        assert text in alert
        assert request.last == text
        await school.skip(minutes=11)


async def test_the_notice_comes_once_and_names_the_provider(school, model):
    newcomer = school.tg.user(9, "Student C")
    assert "🔒" not in (await school.whisper(newcomer, CRISIS)).text
    first = (await school.whisper(newcomer, "/today")).text
    assert all(words in first for words in ("180 days", "127.0.0.1", "/privacy"))
    assert "🔒" not in (await school.whisper(newcomer, "/today")).text
    full = (await school.whisper(newcomer, "/privacy")).text
    assert all(words in full for words in ("127.0.0.1", "/export", "/forget"))


async def test_help_lines_and_alerts_are_urgent_and_nothing_else_is(school):
    await enrol(school)
    await school.whisper(school.student, CRISIS)
    rows = await school.app.services.database.read(lambda sql: sql.execute(select(outbox)).all())
    urgent = [row.message["text"] for row in rows if row.message["urgent"]]
    assert sorted(("988" in text, CRISIS in text) for text in urgent) == [(0, 1), (1, 0)]


async def test_an_alert_says_which_of_two_students_of_one_name(school):
    await enrol(school)
    twin = school.tg.user(8, "student  a")
    await school.say(twin, "What is momentum?")
    await school.whisper(twin, "What is a limit, MARKER?")
    [alert] = to(school.tutor, await school.after(lambda: school.tg.say(twin, CRISIS)))
    assert all(words in alert for words in ("telegram:8", "2 people", "What is momentum?"))
    assert "MARKER" not in alert
    await school.say(school.classmate, "/help")
    [alert] = to(school.tutor, await school.after(lambda: school.tg.say(school.classmate, CRISIS)))
    assert "this name" not in alert


async def test_the_owner_of_a_guest_group_hears_nothing(school):
    await enrol(school)
    own = school.tg.group(-200, "Homework club", admins=[school.classmate])
    stranger = school.tg.user(9, "Stranger")
    await school.whisper(school.classmate, "/help")
    for user in (school.classmate, school.student, stranger):
        await school.say(user, "What is momentum?", chat=own)
    sent = await school.after(lambda: school.tg.say(school.student, CRISIS))
    assert {message.chat_id for message in sent} == {school.student.id, school.tutor.id}
    [reply] = await school.after(lambda: school.tg.say(stranger, CRISIS))
    assert "988" in reply.text
    assert "have not alerted anyone" in reply.text


async def test_a_turn_that_fails_still_gives_help_lines(school, monkeypatch):
    async def broken(*_):
        raise RuntimeError

    await enrol(school)
    monkeypatch.setattr(tutor_alerts, "raise_alert", broken)
    sent = await school.after(lambda: school.tg.say(school.student, CRISIS))
    [reply] = [text for text in to(school.student, sent) if "988" in text]
    assert "have not alerted anyone" in reply


async def test_a_repeat_does_not_wait_longer_when_the_clock_is_set_back(school):
    await enrol(school)
    await school.whisper(school.student, CRISIS)
    await school.skip(hours=-1)
    await school.whisper(school.student, f"{CRISIS} today")
    assert "myself today" in to(school.tutor, await school.skip(minutes=10, seconds=1))[0]


async def test_an_anonymous_admin_is_no_tutor_once_an_admin_has_been_removed(school):
    async def anonymous_help():
        behalf = {"sender_chat": {"id": school.group.id, "type": "supergroup"}, "from": ANONYMOUS}
        return (await school.say(school.classmate, "/help", **behalf)).text

    school.group.admins.append(school.classmate)
    await school.say(school.classmate, "/help")
    assert "For tutors" in await anonymous_help()
    question = await school.say(school.tutor, "/tutors remove Student B")
    await school.press(school.tutor, question, "Confirm")
    assert "For tutors" not in await anonymous_help()


async def test_forgetting_a_tutor_erases_the_private_chat_that_stands_for_them(school):
    await enrol(school)
    database = school.app.services.database
    await database.write(tutors.set_private_id, CLASS, "telegram:3", "telegram:33")
    await school.whisper(school.tutor, "/forget")
    await school.whisper(school.tutor, "Confirm")
    assert await database.read(roster.private_ids, CLASS) == {}
