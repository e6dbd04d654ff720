"""Plans that start from an action's arguments, as they do when a model has read the request."""

import json
from datetime import date

import pytest

from memory.messaging import interrupts
from schedules.study_plans import plan_store
from schedules.study_plans.validate import violations
from tests.support.fakes.model import Calls

WEEK = [40, 40, 0, 40, 40, 120, 120]
AIM = "from 90 to 120 marks"
CALCULUS = {"name": "calculus", "exam_date": "2027-06-07", "aim": AIM}
REQUEST = {"subjects": [CALCULUS], "minutes": WEEK}


@pytest.fixture(autouse=True)
def calls(model):
    """A message that is made by `call` gets that call. A refusal is left unmended."""

    def reply(request):
        if request.wants_json or request.results or "CALL" not in request.last:
            return "Sorry."
        given = json.loads(request.last.partition("CALL")[2])
        return Calls(given.get("instead", ("request_plan", given)))

    model.reply = reply


def call(opening="please", **changed):
    return f"{opening} CALL{json.dumps(REQUEST | changed)}"


async def stored(school, person="telegram:1"):
    return await school.app.services.database.read(plan_store.live, person)


def lengths(plan, weekday):
    days = (day for day in plan["days"] if date.fromisoformat(day["date"]).weekday() == weekday)
    return {sum(task["minutes"] for task in day["tasks"]) for day in days}


async def test_the_card_has_the_aim_the_minutes_of_each_day_and_no_wednesdays(school):
    maths = {"name": "数学", "exam_date": "2027-06-07", "aim": "90分提到120"}

    card = await school.say(school.student, call("请问", subjects=[maths], days_off=["2027-04-05"]))

    for line in ("期望：90分提到120", "周一、周二、周四、周五 40 分钟；周六、周日 120 分钟"):
        assert line in card.text
    assert "每周休息：周三" in card.text
    assert "哪里不对直接告诉我" in card.text
    [saved] = await stored(school)
    assert [max(lengths(saved.plan, day), default=0) for day in range(7)] == WEEK
    assert "2027-04-05" not in [day["date"] for day in saved.plan["days"]]
    assert violations(saved.plan["days"], saved.plan["limits"]) == []


async def test_only_what_is_missing_is_asked_for(school):
    question = await school.say(school.student, call(subjects=[{"name": "calculus", "aim": AIM}]))

    assert "When is the exam" in question.text
    [shown] = await school.app.services.database.read(interrupts.shown_in, "telegram:-100")
    assert shown.stored.prompt["action"] == "request_plan"
    card = await school.say(school.student, "2027-06-07")
    assert AIM in card.text
    assert "120 min on Sat, Sun" in card.text


@pytest.mark.parametrize(
    ("changed", "why"),
    [
        ({"subjects": [{"name": "art", "exam_date": "2027-02-01"}]}, "is in the past"),
        ({"subjects": [{"name": "art", "exam_date": "2031-02-01"}]}, "too far off"),
        ({"subjects": [{"name": "art", "exam_date": "June"}]}, "which day “June” is"),
        ({"subjects": [{"name": "art", "exam_date": "2027-03-02"}]}, "no day to study"),
        ({"subjects": ["art", "Art"]}, "listed twice"),
        ({"subjects": ["?"]}, "needs a name"),
        ({"subjects": ["a" * 81]}, "up to 80 characters"),
        ({"minutes": [0] * 7}, "at least one day"),
        ({"minutes": [40, 120]}, "all seven days"),
        ({"minutes": [-5, *WEEK[1:]]}, "between 10 and 720"),
        ({"days_off": ["2027-02-30"]}, "which day"),
        ({"push_time": "25:00"}, "time of day"),
    ],
)
async def test_a_value_that_no_plan_can_have_is_refused(school, changed, why):
    assert why in (await school.say(school.student, call(**changed))).text
    assert await stored(school) == []


async def test_what_was_not_applied_is_told_to_the_student_and_not_to_the_tutor(school):
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "hello")
    subjects = [CALCULUS | {"mocks": ["2027-06-20 resit"]}]

    copy = await school.whisper(
        school.student, call(subjects=subjects, not_applied=["not when dad visits"])
    )

    assert "could not apply" in copy.text
    assert "“not when dad visits”" in copy.text
    assert "resit on 2027-06-20: it comes after" in copy.text
    [card] = [message for message in school.tg.sent if "Approve" in message.buttons]
    assert (card.chat_id, AIM in card.text, "dad" in card.text) == (school.tutor.id, True, False)


@pytest.mark.slow
async def test_a_second_request_corrects_the_waiting_plan(school):
    first = await school.say(school.student, call(days_off=["2027-04-05"]))

    second = await school.say(
        school.student, call(subjects=["Calculus"], minutes=[*WEEK[:5], 90, 90])
    )

    assert "version 2" in second.text
    assert "120 min on Sat, Sun → 40 min on Mon, Tue, Thu, Fri; 90 min on Sat, Sun" in second.text
    assert "older version" in await school.press(school.tutor, first, "Approve")
    again = {"minutes": [*WEEK[:5], 90, 90], "days_off": ["2027-04-05"]}
    assert "Nothing changed" in (await school.say(school.student, call(**again))).text
    third = await school.say(school.student, call(**again | {"days_off": []}))
    assert "No longer days off: 2027-04-05" in third.text
    assert "approved" in (await school.press(school.tutor, third, "Approve")).text


async def test_subjects_with_minutes_of_their_own_share_the_time_so(school):
    subjects = [CALCULUS | {"minutes": 60}, {"name": "mechanics", "minutes": 20}]

    card = await school.say(school.student, call(subjects=subjects, minutes=None))

    assert "Up to 80 minutes a day" in card.text
    [saved] = await stored(school)
    tasks = [task for day in saved.plan["days"] for task in day["tasks"]]
    calculus = sum(task["minutes"] for task in tasks if task["subject"] == "calculus")
    assert 0.68 < calculus / sum(task["minutes"] for task in tasks) < 0.8


async def test_a_goal_that_does_not_fit_lengthens_only_the_short_days(school):
    soon = [{"name": name, "exam_date": "2027-03-07"} for name in ("calculus", "mechanics")]
    question = await school.say(school.student, call(subjects=soon, minutes=[*[10] * 5, 180, 180]))

    [longer] = [label for label in question.buttons if label.startswith("At least")]

    assert "180 min on Sat, Sun" in (await school.press(school.student, question, longer)).text


@pytest.mark.slow
async def test_a_class_plan_stays_one_when_it_is_corrected_or_changed(school):
    for_class = {"for_class": True}
    assert "Only a class's tutors" in (await school.say(school.student, call(**for_class))).text
    await school.say(school.tutor, call(**for_class))
    await school.say(school.tutor, call(**for_class, minutes=30))
    [saved] = await stored(school, "telegram:3")
    change = {"do": "change", "id": saved.id, "words": "Fridays off"}

    card = await school.say(school.tutor, call(instead=("change_plan", change)))

    assert "the whole class (version 3)" in card.text
    assert "now have the plan: 1" in (await school.press(school.tutor, card, "Approve")).text


async def test_nobody_changes_the_plan_of_another(school):
    await school.say(school.student, call())
    [saved] = await stored(school)
    change = {"do": "change", "id": saved.id, "words": "Fridays off"}

    reply = await school.say(school.classmate, call(instead=("change_plan", change)))
    assert "no plan in this chat" in reply.text
    assert await stored(school) == [saved]
