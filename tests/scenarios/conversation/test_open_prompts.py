"""Which messages answer an open prompt, and which are talk of something else."""

from tests.support.school import PLAN
from tests.support.scripting import MATHS, TONIGHT, acts, live, look, run, set_for


async def test_a_prompt_waits_while_the_subject_changes(school, model):
    acts(model, ("request_plan", {"subjects": MATHS["subjects"]}))
    asked = await school.say(school.student, "i need to sort out calculus before june 7")
    assert "How long" in asked.text
    model.reply = "60 seconds."
    assert (await school.say(school.student, "wait how long is 1 minute")).text == "60 seconds."
    assert "Open prompt" in model.answered[-1].system

    await school.say(school.student, "2")
    assert model.answered[-1].last == "2" and await live(school) == []

    acts(model, ("request_plan", MATHS))
    assert "Approve" in (await school.say(school.student, "ok an hour a day")).buttons
    assert "Open prompt" not in (await look(school, model)).system


async def test_a_number_picks_from_the_last_menu_or_a_quoted_one(school):
    await school.say(school.student, "/remind tomorrow 7pm limits")
    menu = await school.say(school.student, "/reminders")
    await school.say(school.student, "/today")
    await school.say(school.student, "1")
    assert len(await set_for(school)) == 1
    assert "Cancelled" in (await school.say(school.student, "1", reply_to=menu)).text
    await school.say(school.student, "/remind tomorrow 7pm limits")
    await school.say(school.student, "/reminders")
    await school.say(school.classmate, "/today")
    assert "Cancelled" in (await school.say(school.student, "1")).text


async def test_a_number_after_an_alert_approves_no_card(school):
    for user in (school.student, school.classmate, school.tutor):
        await school.say(user, "/help")
        await school.whisper(user, "/help")
    await school.whisper(school.student, PLAN)
    await school.whisper(school.classmate, "I want to kill myself")
    await school.whisper(school.tutor, "1")
    assert (await live(school))[0].status == "waiting"


async def test_a_letter_after_other_talk_is_the_models_to_read(school, model):
    await school.say(school.student, "/quiz momentum 1")
    model.reply = "Pick one: A) cat B) dog"
    await school.say(school.student, "test my french instead")
    await school.say(school.student, "B")
    assert model.answered[-1].last == "B"
    assert "no mistakes" in (await school.say(school.student, "/mistakes")).text


async def test_a_tutor_can_ask_for_something_else_before_giving_feedback(school, model):
    model.reply = "No JSON."
    await school.press(school.tutor, await school.say(school.student, PLAN), "Request changes")
    acts(model, ("set_reminder", TONIGHT))
    assert "19:00" in (await school.say(school.tutor, "one sec, ping me at 7 re limits")).text
    acts(model, run("answer_prompt", "something else"))
    assert "Rest days: Fri" in (await school.say(school.tutor, "Fridays off")).text


async def test_talk_to_the_class_during_a_prompt_gets_no_reply(school, model):
    model.reply = "No JSON."
    await school.press(school.tutor, await school.say(school.student, PLAN), "Request changes")
    model.reply = "Of course!"
    hush = "Quiet please, everyone"
    assert await school.after(lambda: school.tg.say(school.tutor, hush, chat=school.group)) == []


async def test_a_vote_in_words_is_acknowledged(school, model):
    await school.say(school.tutor, "/quiz class momentum")
    acts(model, run("answer_prompt", "B"))
    assert await school.after(lambda: school.post(school.student, "i reckon its the second")) == []
    assert list(school.tg.reactions.values()) == ["👍"]
