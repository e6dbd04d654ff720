"""What comes of the model's calls, good and bad."""

import pytest
from sqlalchemy import func, select

from memory import tables
from tests.support.fakes.model import Calls
from tests.support.scripting import MATHS, TONIGHT, acts, live, look, run, set_for, tag_of


async def test_a_reminder_is_set_moved_and_cancelled_in_codes_words(school, model):
    acts(model, ("set_reminder", TONIGHT))
    reply = await school.say(school.student, "nudge me about limits after dinner, like 7")
    assert reply.text == "I'll remind you on 2027-03-01 19:00 (Asia/Shanghai): review limits"
    assert len(model.requests) == 1

    await look(school, model)
    acts(model, ("set_reminder", {"id": tag_of(model, "Reminder"), "at": "2027-03-01 20:30"}))
    assert "Moved to 2027-03-01 20:30" in (await school.say(school.student, "no, 8.30")).text
    assert await school.skip(hours=9, minutes=1) == []
    acts(model, ("set_reminder", {"id": "limits", "cancel": True}))
    assert "Cancelled: review limits" in (await school.say(school.student, "forget it")).text
    assert await school.skip(hours=2) == []


async def test_two_things_at_once(school, model):
    acts(model, ("set_reminder", TONIGHT), text="A limit is where values head.")
    sent = await school.after(lambda: school.post(school.student, "whats a limit + ping me at 7"))
    assert ["values head" in sent[0].text, "19:00" in sent[1].text] == [True, True]

    acts(model, ("set_reminder", TONIGHT), run("then_reply"), then="It is a slope.")
    sent = await school.after(lambda: school.post(school.student, "again pls, & derivative?"))
    assert [sent[0].text, "19:00" in sent[1].text] == ["It is a slope.", True]


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (("delete_everything", {}), "isn't something I can do"),
        (run("shutdown"), "isn't something I can do"),
        (("set_reminder", "{not json"), "couldn't work out"),
        (("set_reminder", {**TONIGHT, "for": "everyone"}), "couldn't work out"),
        (("set_reminder", {"text": "x", "at": "2027-02-01 19:00"}), "has passed"),
        (("set_reminder", {"text": "x", "at": "2027-02-30 19:00"}), "does not exist"),
        (("set_reminder", {"text": "x", "at": "2027-03-02"}), "couldn't find a time"),
        (("set_reminder", {"text": "x", "at": "9999-12-31 23:59"}), "too far"),
        (("set_reminder", {**TONIGHT, "text": "x" * 1001}), "limit is 1000"),
        (("request_plan", {**MATHS, "minutes": [0] * 7}), "Not done"),
        (("request_plan", {"subjects": [{"name": "x", "exam_date": "2026-06-07"}]}), "in the past"),
        (("request_plan", {**MATHS, "for_class": True}), "tutors"),
        (("check_in", {"status": "done"}), "no running plan"),
        (("class_report", {}), "tutors"),
        (("decide_plan", {"ids": ["abcd"], "do": "approve"}), "tutors"),
        (run("console_link"), "tutors"),
        (("change_setting", {"name": "policy", "value": "direct"}), "tutors"),
        (("change_setting", {"name": "timezone", "value": "Mars/Olympus"}), "Mars/Olympus"),
    ],
)
async def test_a_bad_call_changes_nothing_and_is_owned_up_to(school, model, call, why):
    acts(model, call, then="All done!")
    reply = await school.say(school.student, "please do the thing")
    assert model.requests[1].results[0].startswith("Error:")
    assert "Not done" in reply.text and why in reply.text
    assert (await set_for(school), await live(school)) == ([], [])


async def test_a_refused_call_can_be_mended_and_its_text_is_kept(school, model):
    first = Calls(("set_reminder", {**TONIGHT, "at": "2027-03-01 07:00"}), text="It is a slope.")
    model.reply = lambda request: Calls(("set_reminder", TONIGHT)) if request.results else first
    sent = await school.after(lambda: school.post(school.student, "derivative? and ping me at 7"))
    assert [message.text[:20] for message in sent] == ["It is a slope.", "I'll remind you on 2"]


async def test_a_loop_of_calls_changes_nothing(school, model):
    def endless(request):
        minute = len(request.results)
        again = {"text": "x", "at": f"2027-03-01 19:{minute:02}"}
        return Calls(("set_reminder", again), ("materials", {"query": str(minute)}))

    model.reply = endless
    assert "changed nothing" in (await school.say(school.student, "ping me at 7")).text
    assert await set_for(school) == []


async def test_a_plan_is_paused_resumed_and_stopped(school, model):
    model.reply = "No JSON."
    await school.approved_plan()
    for call, heard, status in [
        ({"do": "pause", "until": "2027-03-08"}, "2027-03-08", "paused"),
        ({"do": "resume"}, "calculus", "active"),
        ({"do": "lighten"}, "next 7 days", "active"),
        ({"do": "export"}, "Goal", "active"),
        ({"do": "stop"}, "calculus", "active"),
    ]:
        acts(model, ("change_plan", call))
        assert heard in (await school.say(school.student, "about my plan")).text
        assert [saved.status for saved in await live(school)] == [status]
    await school.say(school.student, "Confirm")
    assert await live(school) == []


@pytest.mark.parametrize(
    ("call", "heard"),
    [
        (("quiz", {"topic": "momentum", "count": 1}), "1 of 1"),
        (run("todays_tasks"), "no plan"),
        (run("list_reminders"), "reminders"),
        (run("mistake_book"), "mistake"),
        (run("remember", "goal: an A in maths"), "an A in maths"),
        (run("show_profile"), "remember"),
        (run("erase_data"), "Delete"),
        (("change_setting", {"name": "quiet_hours", "value": "22:00-06:30"}), "06:30"),
    ],
)
async def test_the_other_flows_are_within_reach(school, model, call, heard):
    acts(model, call)
    assert heard.lower() in (await school.say(school.student, "could you")).text.lower()


@pytest.mark.slow
async def test_a_request_counts_once_against_the_quota(school, model):
    await school.start(limits="on", daily_requests=2)
    acts(model, ("quiz", {"topic": "momentum", "count": 1}), text="Here we go.")
    await school.say(school.student, "test me")
    acts(model, ("set_reminder", TONIGHT))
    await school.say(school.student, "ping me at 7")
    query = select(func.max(tables.metadata.tables["usage"].c.requests))
    assert await school.app.services.database.read(lambda sql: sql.scalar(query)) == 1


async def test_mending_one_call_does_not_hide_another(school, model):
    past = [("set_reminder", {"text": text, "at": "2027-03-01 07:00"}) for text in "ab"]
    rounds = iter([Calls(*past), Calls(("set_reminder", TONIGHT))])
    model.reply = lambda request: next(rounds)
    sent = await school.after(lambda: school.post(school.student, "two things at 7"))
    assert "Not done" in sent[0].text and len(await set_for(school)) == 1


async def test_a_second_change_to_one_thing_is_refused_aloud(school, model):
    await school.say(school.student, "/remind tomorrow 7pm limits")
    move = {"id": "limits", "at": "2027-03-02 20:00"}
    acts(model, ("set_reminder", move), ("set_reminder", {"id": "limits", "text": "series"}))
    sent = await school.after(lambda: school.post(school.student, "make it 8, and its series"))
    assert "only one change" in sent[0].text and len(await set_for(school)) == 1

    acts(model, ("request_plan", MATHS), ("request_plan", {**MATHS, "minutes": [30] * 7}))
    await school.say(school.student, "an hour, no half an hour")
    assert len(await live(school)) == 1


async def test_a_new_zone_applies_to_a_reminder_in_the_same_message(school, model):
    acts(model, ("set_reminder", TONIGHT), ("change_setting", {"name": "timezone", "value": "UTC"}))
    sent = await school.after(lambda: school.post(school.student, "im on utc now, ping me at 7"))
    assert "2027-03-01 19:00 (UTC)" in sent[0].text
