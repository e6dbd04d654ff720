"""Exams by subject, mocks, marks, topics to stress or skip and the rest day, read by a model."""

import json
from collections import Counter

import pytest

from schedules.study_plans.types import week_of
from schedules.study_plans.validate import violations
from tests.scenarios.plans.test_drafting import faculty
from tests.scenarios.plans.test_plan_feedback import feedback, reads
from tests.scenarios.plans.test_plan_wishes import lengths, stored
from tests.support.fakes.model import Calls
from tests.support.school import PLAN

CALCULUS = {"name": "calculus", "exam_date": "2027-06-07"}
MECHANICS = {"name": "mechanics", "exam_date": "2027-04-20"}
UNTIDY = "as we discussed after the lesson"


def tasks(plan, **wanted):
    dated = [task | {"date": day["date"]} for day in plan["days"] for task in day["tasks"]]
    return [task for task in dated if wanted.items() <= task.items()]


def minutes_by(plan, name):
    spent = Counter()
    for task in tasks(plan):
        spent[task[name]] += task["minutes"]
    return spent


async def plan_of(school):
    return (await stored(school))[-1].plan


@pytest.fixture
def ask(school, model):
    async def ask(*subjects, drafter=None, send=school.say, **more):
        given = {"subjects": subjects or [CALCULUS], "minutes": [60] * 7} | more

        def reply(request):
            if request.wants_json:
                return drafter(request) if drafter else "No JSON."
            return "Sorry." if request.results else Calls(("request_plan", given))

        model.reply = reply
        return await send(school.student, "sort out the revision for me")

    return ask


async def test_each_subject_runs_to_its_own_exam_with_its_mocks_on_the_way(school, ask):
    mock = {"mocks": ["2027-04-01 spring mock"]}

    card = await ask(
        CALCULUS | mock,
        MECHANICS | mock,
        past_paper_on="Sat",
        first_round_by="2027-04-01",
        days_off=["2027-03-15/2027-03-19"],
    )

    plan = await plan_of(school)
    assert "could not apply" not in card.text
    assert "2027-04-13" < tasks(plan, subject="mechanics")[-1]["date"] < "2027-04-20"
    assert tasks(plan, subject="calculus")[-1]["date"] > "2027-06-01"
    assert tasks(plan, kind="learn")[-1]["date"] < "2027-04-01"
    assert tasks(plan, kind="mock", date="2027-05-15")
    assert not [task for task in tasks(plan) if "2027-03-15" <= task["date"] <= "2027-03-19"]
    assert violations(plan["days"], plan["limits"]) == []
    for shown in ("mechanics: exam on 2027-04-20", "spring mock 2027-04-01", "past paper: Sat"):
        assert shown in card.text


@pytest.mark.parametrize(
    ("more", "free"),
    [
        ({}, [6]),
        ({"minutes": [60] * 5 + [120] * 2}, [4]),
        ({"no_rest_on": "Sun"}, [5]),
        ({"past_paper_on": ["Sunday"]}, [5]),
        ({"no_rest_on": "all"}, []),
        ({"subjects": [{"name": "calculus", "exam_date": "2027-03-25"}]}, []),
    ],
)
async def test_a_long_plan_rests_on_a_day_that_was_not_asked_for(school, ask, more, free):
    card = await ask(**more)

    plan = await plan_of(school)
    assert [day for day in range(7) if not lengths(plan, day)] == free
    assert ("A long plan has a rest day" in card.text) == bool(free)


async def test_the_classs_holidays_are_kept_free(school, ask):
    await ask()

    assert not tasks(await plan_of(school), date="2027-04-05")


async def test_a_correction_moves_one_exam_and_declines_the_rest_day(school, ask):
    await ask(CALCULUS | {"mark_now": 55}, MECHANICS, past_paper_on="Sat")

    later = MECHANICS | {"exam_date": "2027-04-27"}
    card = await ask({"name": "calculus"}, later, minutes=None, no_rest_on="all")

    assert "mechanics exam: 2027-04-20 → 2027-04-27" in card.text
    plan = await plan_of(school)
    assert (plan["limits"]["end"], week_of(plan["limits"])) == ("2027-06-07", [60] * 7)
    assert (plan["limits"]["paper_days"], plan["goals"]) == ([5], {"calculus": {"present": "55"}})


async def test_a_drafter_that_ignores_the_goals_is_overruled(school, model, ask):
    titles = ["集合与逻辑", "复数", "函数", "数列", "概率", "导数的应用"]
    topics = [{"title": title, "task": "整理定义，再做10道题。"} for title in titles]
    topics[-1]["after"] = ["函数"]
    goals = {"weak_topics": ["导数", "圆锥曲线"], "skip_topics": "集合复数"}
    maths = CALCULUS | {"name": "数学", "mark_now": "90", "mark_wanted": "120"} | goals

    def drafter(request):
        return {"topics": topics} if "Draft the content" in request.system else faculty()(request)

    card = await ask(maths, drafter=drafter)

    plan = await plan_of(school)
    taught = list(dict.fromkeys(task["title"] for task in tasks(plan, kind="learn")))
    assert taught == ["函数", "导数的应用", "圆锥曲线", "数列", "概率"]
    spent = minutes_by(plan, "title")
    assert spent["导数的应用"] > 1.4 * spent["数列"]
    assert "10道题" not in json.dumps(plan, ensure_ascii=False)
    assert "90 → 120" in card.text
    for reader in ("Draft the content", "academic reviewer"):
        [seen] = [each.last for each in model.requests if reader in each.system]
        assert "120" in seen and "集合复数" in seen


@pytest.mark.slow
async def test_six_subjects_get_topics_by_the_time_before_their_own_exams(school, ask):
    def drafter(request):
        if "Draft the content" not in request.system:
            return faculty()(request)
        wanted = json.loads(request.last)["topics_wanted"]
        assert sum(wanted.values()) <= 32
        units = [(name, f"Unit {n}") for name, count in wanted.items() for n in range(count)]
        return {"topics": [{"subject": name, "title": title} for name, title in units]}

    long = [CALCULUS | {"name": name} for name in ("art", "law", "music", "drama", "Latin")]
    await ask(*long, {"name": "Greek", "exam_date": "2027-03-06"}, minutes=180, drafter=drafter)

    plan = await plan_of(school)
    counts = Counter(topic["subject"] for topic in plan["topics"])
    assert (counts["art"], plan["left_out"]) == (16, [])
    assert 1 < counts["Greek"] < 16


@pytest.mark.slow
async def test_a_mark_sent_in_private_stays_off_a_groups_plan(school, model, ask):
    await ask()
    await school.whisper(school.tutor, "/help")

    copy = await ask(
        CALCULUS | {"mark_now": "41%", "mark_wanted": "70%", "aim": "41% to 70%"},
        send=school.whisper,
    )
    reads(model, {"marks": {"calculus": {"present": "41%"}}, "aims": {"calculus": "41% to 70%"}})
    change = await school.whisper(school.student, "/plan change I only got 41% last time")

    assert "sent in private" in copy.text and "sent in private" in change.text
    assert (await plan_of(school))["goals"] == {"calculus": {"target": "70%"}}
    assert "41%" not in json.dumps(await plan_of(school))


async def test_feedback_sets_days_off_past_papers_and_the_first_round(school, model):
    reading = {
        "minutes": [60, 60, 0, 60, 60, 60, 0],
        "days_off": "2027-03-15/2027-03-21",
        "past_paper_on": "Sat",
        "mocks": [{"date": "2027-04-20", "name": "一模"}],
        "first_round_by": "2027-04-20",
        "not_applied": "seat him at the front",
    }
    reads(model, reading)

    card = await feedback(school, await school.say(school.student, PLAN), UNTIDY)

    for line in (
        "Rest days: Wed, Sun",
        "Days off added: 2027-03-15 to 2027-03-21",
        "Weekly past paper: Sat",
        "On the way: 一模 2027-04-20",
        "First round finished by: 2027-04-20",
        "Not applied: “seat him at the front”",
    ):
        assert line in card.text.partition("In this version")[2]
    plan = await plan_of(school)
    assert tasks(plan, kind="learn")[-1]["date"] < "2027-04-20"
    [told] = [each.system for each in model.requests if "asked for changes" in each.system]
    assert "2028-01-26" in told  # the next Spring Festival


@pytest.mark.parametrize(
    ("reading", "week"),
    [
        ({"minutes": [60] * 5 + [120] * 2}, [60, 60, 60, 60, 0, 120, 120]),
        ({"minutes": [60] * 5 + [30] * 2}, [60, 60, 60, 60, 0, 30, 30]),
        ({"minutes": [90] * 7}, [90] * 6 + [0]),
        ({"minutes": [0] + [60] * 6}, [0] + [60] * 6),
        ({"minutes": [60] * 7}, [60] * 7),
        ({"no_rest_day": True}, [60] * 7),
        ({"past_paper_on": "Sun"}, [60] * 5 + [0, 60]),
        ({"subject_minutes": {"calculus": 50}}, [80] * 6 + [0]),
    ],
)
async def test_feedback_keeps_moves_or_declines_the_rest_day(school, model, reading, week):
    reads(model, reading)

    await feedback(school, await school.say(school.student, PLAN), UNTIDY)

    assert week_of((await plan_of(school))["limits"]) == week


@pytest.mark.slow
async def test_one_exam_moves_and_a_corrected_subject_takes_it_over(school, model):
    reads(model, {"exams": {"Mechanics": "2027-05-10"}, "end": "2027-05-10"})
    card = await feedback(school, await school.say(school.student, PLAN), UNTIDY)
    assert "mechanics exam: 2027-06-07 → 2027-05-10" in card.text

    reads(model, {"add": "optics", "drop": "mechanics"})
    await feedback(school, card, UNTIDY)

    plan = await plan_of(school)
    assert plan["limits"]["exams"] == {"calculus": "2027-06-07", "optics": "2027-05-10"}
    assert tasks(plan, subject="optics")[-1]["date"] < "2027-05-10"


@pytest.mark.slow
async def test_a_dropped_topic_stays_out_of_a_rewrite_until_it_is_asked_for(school, model):
    reads(model, {"drop": "Slopes"})
    card = await feedback(school, await school.say(school.student, PLAN), UNTIDY)

    reads(model, {"rewrite": True, "push_time": "08:00"})
    card = await feedback(school, card, UNTIDY)
    assert not tasks(await plan_of(school), title="Slopes")

    reads(model, {"add": "Slopes"})
    await feedback(school, card, UNTIDY)
    assert tasks(await plan_of(school), title="Slopes", subject="calculus")


@pytest.mark.slow
async def test_a_new_push_time_or_aim_leaves_a_running_plans_days_alone(school, model):
    reads(model, {"push_time": "19:00", "marks": {"calculus": {"target": "A"}}})
    await school.approved_plan()
    for _ in range(3):
        await school.next_day()
    before = await plan_of(school)

    card = await school.say(school.student, f"/plan change {UNTIDY}")
    await school.press(school.tutor, card, "Approve")

    after = await plan_of(school)
    shown = [[(t["date"], t["title"], t["minutes"]) for t in tasks(p)] for p in (before, after)]
    assert (after["remind_at"], shown[1]) == ("19:00", shown[0])
