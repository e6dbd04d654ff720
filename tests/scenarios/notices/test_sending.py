"""A tutor's notice: what is confirmed, and when and where it goes."""

import pytest

from schedules.timers import timer_store
from tests.support.scripting import acts, look, tag_of

NIGHTLY = "每天晚上9点提醒全班交作业"
CALCULATOR = "Remind everyone to bring a calculator tomorrow at 4pm"


def in_group(school, sent):
    return [each.text for each in sent if each.chat_id == school.group.id]


def in_private(school, sent):
    return "\n".join(each.text for each in sent if each.chat_id == school.tutor.id)


async def confirmed(school, text, label="Confirm"):
    return await school.press(school.tutor, await school.say(school.tutor, text), label)


async def own_reminders(school):
    return await school.app.services.database.read(timer_store.upcoming, "telegram:3")


async def test_news_of_a_meeting_goes_now_with_its_time_left_in_it(school):
    card = await school.say(school.tutor, "通知：下周一下午3点开家长会，请大家转告家长")
    for part in ("📢 下周一下午3点开家长会，请大家转告家长", "发给：Maths", "时间：现在", "不 @"):
        assert part in card.text

    sent = await school.after(lambda: school.post(school.tutor, "确认"))
    assert in_group(school, sent) == ["📢 下周一下午3点开家长会，请大家转告家长\n— Tutor"]
    assert not await own_reminders(school)


async def test_a_reminder_for_everyone_goes_to_the_class_at_its_time(school):
    card = await school.say(school.tutor, CALCULATOR)
    assert "2027-03-02 16:00" in card.text and "cannot mention everyone" in card.text
    await school.press(school.tutor, card, "Confirm")

    assert not await own_reminders(school)
    assert not in_group(school, await school.next_day("15:59"))
    assert in_group(school, await school.skip(minutes=1)) == ["📢 bring a calculator\n— Tutor"]
    assert "to come" not in (await school.say(school.tutor, "/notices")).text


async def test_a_time_that_could_be_either_is_asked_about(school):
    card = await school.say(school.tutor, "/notice tomorrow 4pm bring a calculator")
    assert "When: now" in card.text and "📢 tomorrow 4pm bring" in card.text
    card = await school.press(school.tutor, card, "Send at 03-02 16:00")
    assert "When: 2027-03-02 16:00" in card.text and "📢 bring a calculator" in card.text

    asked = await school.say(school.tutor, "/remind everyone at 9 to hand in")
    assert "When should the notice go" in asked.text
    assert "When: 2027-03-05 21:00" in (await school.say(school.tutor, "Friday 9pm")).text
    assert not await own_reminders(school)


async def test_nothing_goes_unconfirmed_and_the_tutor_hears_so(school):
    await school.say(school.tutor, "/notice")
    await school.say(school.tutor, "Trip money by Friday")
    [told] = await school.skip(hours=2)
    assert "was not sent: Trip money" in told.text


async def test_students_and_guests_cannot_send_one(school):
    await school.say(school.tutor, "/help")
    elsewhere = school.tg.group(-200, "Own", admins=[school.student])
    for text in ("/notice no school", "/notices", "通知：明天放假", NIGHTLY):
        for chat in (school.group, elsewhere):
            assert "📢" not in (await school.say(school.student, text, chat=chat)).text


@pytest.mark.slow
async def test_one_confirmation_in_private_sends_a_file_to_two_classes(school):
    await school.say(school.tutor, "/help")
    for number, title in ((-200, "Physics"), (-300, "Art")):
        other = await school.another_class(number, title, admins=[school.tutor])
        await school.say(school.tutor, "/help", chat=other)
    form = "file", "form.zip", b"PK not readable"
    asked = await school.whisper(school.tutor, "/notice tomorrow 8am: Sign this", attach=form)
    assert "Which class" in asked.text
    card = await school.whisper(school.tutor, "maths and physics")
    assert "To: Maths, Physics" in card.text and "Files: form.zip" in card.text
    await school.press(school.tutor, card, "Confirm")
    assert "Sign this" not in (await school.say(school.tutor, "/notices")).text

    card = await school.press(
        school.tutor, await school.whisper(school.tutor, "/notices"), "Change 1"
    )
    await school.press(school.tutor, card, "Change the words")
    await school.press(
        school.tutor, await school.whisper(school.tutor, "Sign by Friday"), "Confirm"
    )
    await school.start()
    sent = await school.next_day("08:00")
    assert sorted(each.chat_id for each in sent) == [-200, -100]
    assert all("Sign by Friday" in each.text and each.files == [form] for each in sent)


@pytest.mark.slow
async def test_a_repeat_follows_the_calendar_until_it_is_cancelled(school):
    await confirmed(school, "/calendar holiday 2027-03-02")
    await confirmed(school, "/calendar makeup 2027-03-06")
    await confirmed(school, "/notice every weekday at 7am: Read aloud")
    days = [
        any("Read aloud" in each.text for each in await school.next_day("07:00")) for _ in range(6)
    ]
    assert days == [False, True, True, True, True, False]

    asked = await confirmed(school, "/notices", "Cancel 1")
    assert "Cancelled: Read aloud" in (await school.press(school.tutor, asked, "Confirm")).text
    assert not in_group(school, await school.next_day("07:00"))


async def test_it_stops_when_its_author_is_no_longer_a_tutor(school):
    await school.whisper(school.classmate, "/help")
    await confirmed(school, NIGHTLY, "确认")
    assert "📢 交作业" in in_group(school, await school.skip(hours=11))[0]
    school.group.admins = [school.classmate]

    [told] = await school.next_day("21:00")
    assert told.chat_id == school.classmate.id and "no longer a tutor" in told.text
    school.group.admins = [school.tutor]
    assert not await school.next_day("21:00")


async def test_after_a_long_outage_stale_notices_go_to_their_tutor(school):
    await school.whisper(school.tutor, "/help")
    await confirmed(school, CALCULATOR)
    await confirmed(school, "/notice every day at 9pm: Hand in")
    sent = await school.skip(days=3, hours=12)
    [posted] = in_group(school, sent)
    assert "Hand in" in posted and "It was due on 2027-03-04 21:00" in posted
    assert "has not gone to Maths: bring a calculator" in in_private(school, sent)
    assert "repeating notice to Maths was missed" in in_private(school, sent)

    card = await confirmed(school, "/notices", "Change 2")
    assert "When: now" in card.text
    assert "📢 bring a calculator" in (await school.press(school.tutor, card, "Confirm")).text


async def test_a_tutor_hears_that_the_group_refused_it(school):
    await school.whisper(school.tutor, "/help")
    await confirmed(school, CALCULATOR)
    school.tg.fail_next("sendMessage", 403, "Forbidden: bot was kicked from the supergroup chat")
    assert "has not reached Maths" in in_private(school, await school.next_day("16:00"))


@pytest.mark.slow
async def test_a_model_sets_revises_and_cancels_one(school, model):
    call = {"text": "交作业", "at": "21:00", "weekdays": [1, 2], "until": "2027-03-02"}
    acts(model, ("send_notice", call))
    first = await school.say(
        school.tutor, "这两天晚上九点催一下交作业", attach=("file", "a.txt", b"p45")
    )
    acts(model, ("send_notice", {"at": "20:30", "got_it": True}))
    card = await school.say(school.tutor, "改成八点半，让他们回收到")
    assert all(part in card.text for part in ("20:30", "到 2027-03-02 为止", "a.txt", "我来统计"))
    assert "📢" not in await school.press(school.tutor, first, "确认")
    await school.press(school.tutor, card, "确认")
    [posted] = await school.skip(hours=10, minutes=31)
    assert posted.files and "交作业" in posted.text

    await look(school, model, school.tutor)
    acts(model, ("send_notice", {"id": tag_of(model, "Notice"), "cancel": True}))
    await confirmed(school, "那个催作业的不用发了", "确认")
    assert not await school.next_day("20:30")


@pytest.mark.parametrize(
    ("said", "own"), [(CALCULATOR, False), ("remind me at 4 tomorrow to tell the class", True)]
)
async def test_a_models_reminder_for_the_class_is_not_made_the_tutors_own(school, model, said, own):
    acts(model, ("set_reminder", {"text": "tell the class: calculators", "at": "2027-03-02 16:00"}))
    reply = await school.say(school.tutor, said)
    assert ("Send this notice?" in reply.text, bool(await own_reminders(school))) == (not own, own)
