"""Changes to a plan, asked for in plain words."""

import asyncio
import json

import pytest

from graph.context.replies import Replies
from schedules.study_plans import plan_store
from tests.scenarios.plans.test_drafting import faculty
from tests.scenarios.plans.test_plan_wishes import WEEK, lengths, stored
from tests.support.school import PLAN

WORDS = "weekends can be heavier, he has club midweek, aim for an A, and no calculator please"
READING = {
    "minutes": WEEK,
    "aims": {"calculus": "grade A"},
    "not_applied": ["no calculator please"],
}


def reads(model, reading):
    usual = faculty()
    model.reply = lambda asked: reading if "asked for changes" in asked.system else usual(asked)


async def feedback(school, card, words):
    question = await school.press(school.tutor, card, "Request changes")
    return await school.say(school.tutor, words, reply_to=question)


async def test_one_call_reads_all_the_words_and_the_card_says_what_was_done(school, model):
    reads(model, READING | {"days_off": ["2027-04-05", "2027-04-06", "2027-04-07", "2020-01-01"]})
    card = await school.say(school.student, PLAN)
    model.requests.clear()

    card = await feedback(school, card, WORDS)

    assert [request.last for request in model.requests] == [WORDS]
    for line in (
        "60 → 40 min on Mon, Tue, Thu, Fri; 120 min on Sat, Sun",
        "Rest days: Wed",
        "Aim: calculus: grade A",
        "Days off added: 2027-04-05 to 2027-04-07",
        "2020-01-01 is in the past",
        "Not applied: “no calculator please”",
    ):
        assert line in card.text.partition("In this version")[2]


@pytest.mark.slow
async def test_words_that_are_all_understood_cost_no_call_and_count_from_each_day(school, model):
    reads(model, READING)
    card = await feedback(school, await school.say(school.student, PLAN), WORDS)
    model.requests.clear()

    card = await feedback(school, card, "15 minutes less, Fridays off")

    assert model.requests == []
    assert "→ 25 min on Mon, Tue, Thu; 105 min on Sat, Sun" in card.text


@pytest.mark.slow
async def test_pushes_catching_up_and_exports_keep_to_each_weekdays_minutes(school, model):
    reads(model, READING)
    card = await feedback(school, await school.say(school.student, PLAN), WORDS)
    await school.press(school.tutor, card, "Approve")

    pushed = [any("Done" in m.buttons for m in await school.next_day()) for _ in range(6)]

    assert pushed == [True, False, True, True, True, True]  # from Tuesday
    [saved] = await stored(school)
    assert saved.plan["caught_up"] == "2027-03-07"
    assert [max(lengths(saved.plan, day), default=0) for day in range(7)] == WEEK
    sent = await school.after(lambda: school.post(school.student, "/plan export md"))
    [exported] = [data.decode() for message in sent for _, _, data in message.files]
    assert "grade A" in exported
    assert "120 min on Sat, Sun" in exported


async def test_the_aim_reaches_the_drafter(school, model):
    reads(model, READING | {"rewrite": True})

    await feedback(school, await school.say(school.student, PLAN), "past papers, to get top marks")

    brief = [json.loads(r.last) for r in model.requests if "Draft the content" in r.system][-1]
    assert "grade A" in brief["goal"]


async def test_a_subject_that_was_misread_is_replaced(school, model):
    reads(model, {"add": ["history"], "drop": ["art history"]})
    card = await school.say(school.student, PLAN.replace("calculus and mechanics", "art history"))

    card = await feedback(school, card, "she meant history, there's no art in it")

    assert "Goal: history, exam" in card.text


@pytest.mark.parametrize(
    ("reading", "said"),
    [
        ({"rewrite": False}, f"Not applied: “{WORDS}”"),
        ({"minutes": [*[60] * 6, 0]}, "the plan already does that"),
        ({"minutes": [0] * 7}, "at least one day"),
        ({"minutes": [60, 60]}, "all seven days"),
        ({"end": "2027-03-02"}, "no day to study"),
        ({"drop": ["poetry"]}, "“poetry” is not in the plan"),
        ({"colour": "red", "aims": {}}, "no usable reading, so this was not read or applied"),
        (500, "not answering just now, so this was not read or applied"),
    ],
)
async def test_feedback_that_changes_nothing_says_so(school, model, reading, said):
    reads(model, reading)
    card = await school.say(school.student, PLAN)
    [before] = await stored(school)

    card = await feedback(school, card, WORDS)

    assert "Nothing changed" in card.text
    assert said in card.text
    assert (await stored(school))[0].plan["days"] == before.plan["days"]


async def test_with_no_model_the_unread_words_are_named(school):
    question = await school.say(school.student, f"{PLAN}, I have football on Wednesdays")
    assert "wasn't sure of “I have football on Wednesdays”" in question.text
    card = await school.press(school.student, question, "Draft it like this")
    assert "No AI model is set up, so the topics are only" in card.text

    card = await feedback(school, card, "45 minutes a day, and he hates word problems")

    assert "60 → 45" in card.text
    assert "not read or applied: “and he hates word problems”" in card.text


async def test_a_private_change_is_read_but_its_words_reach_no_tutor_or_drafter(school, model):
    reads(model, {"minutes": WEEK, "rewrite": True, "not_applied": ["skip hospital days"]})
    await school.approved_plan()
    await school.whisper(school.tutor, "/help")
    model.requests.clear()

    copy = await school.whisper(school.student, "/plan change more at weekends, skip hospital days")

    assert "Not applied: “skip hospital days”" in copy.text
    assert "Not rewritten" in copy.text
    [card] = [message for message in school.tg.sent if message.chat_id == 3 and message.buttons]
    assert "120 min on Sat, Sun" in card.text
    assert sum("hospital" in request.everything for request in model.requests) == 1
    await school.press(school.tutor, card, "Approve")
    [saved] = await school.app.services.database.read(plan_store.live, "telegram:1")
    assert "hospital" not in card.text + json.dumps(saved.plan)


async def test_a_slow_model_drafts_24_topics_while_the_student_sees_progress(
    school, model, monkeypatch
):
    usual, shown, show = faculty(), asyncio.Queue(), Replies.show_draft

    async def watched(replies, text, **more):
        await show(replies, text, **more)
        shown.put_nowait(text)

    monkeypatch.setattr(Replies, "show_draft", watched)

    async def at_30_tokens_a_second():
        await school.tg.wait_for("…")
        yield '{"topics": ['
        for number in range(1, 25):
            topic = {"subject": "calculus", "title": f"Unit {number}", "task": "Solve ten. " * 36}
            school.clock.advance(4)
            yield json.dumps(topic) + ("," if number < 24 else "]}")
            while f"{number} of up to 24" not in await shown.get():
                pass
            if number == 20:
                await school.tg.wait_for("topics written")

    model.reply = lambda r: at_30_tokens_a_second() if "Draft the content" in r.system else usual(r)

    await school.say(school.student, PLAN.replace(" and mechanics", ""))

    [saved] = await stored(school)
    assert [topic["title"] for topic in saved.plan["topics"]] == [f"Unit {n}" for n in range(1, 25)]
    assert saved.plan["concerns"] == []


async def test_a_plan_that_the_model_did_not_draft_says_so(school, model):
    usual = faculty()
    model.reply = lambda asked: "Gladly!" if "Draft the content" in asked.system else usual(asked)

    assert "gave no usable draft" in (await school.say(school.student, PLAN)).text
