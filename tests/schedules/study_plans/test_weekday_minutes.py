"""Every way of laying out days keeps to the minutes of each weekday."""

import random
from datetime import date, timedelta

import pytest

from schedules.study_plans import catch_up, lighter_week, manual_edits
from schedules.study_plans.layout import lay_out, violations
from schedules.study_plans.types import week_of, with_week

START = date(2027, 3, 2)  # a Tuesday
WEEK = [40, 40, 0, 40, 40, 120, 120]


def a_plan(week=WEEK, days=60, count=8, **more):
    limits = {"start": str(START), "end": str(START + timedelta(days)), "blocked": [], "exam": True}
    limits = with_week(limits | more, week)
    topics = [
        {"subject": "ab"[n % 2], "title": f"t{n}", "source": "", "weight": 1.0}
        for n in range(count)
    ]
    return {"subjects": ["a", "b"], "topics": topics, "limits": limits, **lay_out(topics, limits)}


def spent(plan):
    return {day["date"]: catch_up.minutes_of(day["tasks"]) for day in plan["days"]}


def test_any_week_is_kept_when_laid_out_caught_up_lightened_or_carried():
    for seed in range(200):
        dice = random.Random(seed)
        week = [dice.choice([0, 10, 25, 40, 120, 720]) for _ in range(6)] + [dice.choice([10, 90])]
        dice.shuffle(week)
        off = [str(START + timedelta(n)) for n in dice.sample(range(30), 3)]
        shares = dice.choice([{}, {"a": 10, "b": 200}])
        days, count = dice.randint(1, 90), dice.randint(1, 30)
        plan = a_plan(week, days, count, blocked=off, subject_minutes=shares)
        assert violations(plan["days"], plan["limits"], plan["topics"]) == [], seed
        later = str(START + timedelta(5))
        for each in (
            plan,
            catch_up.catch_up(plan, {}, later, {}),
            lighter_week.lighten(plan, {}, str(START), {}) or plan,
            manual_edits.carried(plan, later),
        ):
            for day, minutes in spent(each).items():
                assert minutes <= week[date.fromisoformat(day).weekday()] * (day not in off), seed


def test_a_lighter_week_shortens_the_short_days_too():
    lighter = spent(lighter_week.lighten(a_plan(), {}, str(START), {}))

    assert lighter["2027-03-04"] <= 30
    assert 30 < lighter["2027-03-06"] <= 90


def test_a_stretched_plan_keeps_its_rest_days_and_its_longer_weekends():
    today = str(START + timedelta(21))
    behind = catch_up.catch_up(a_plan(days=28, count=14), {}, today, {})
    assert behind["owed"]

    week = week_of(catch_up.stretch(behind, {}, today, {})["limits"])

    assert week[2] == 0
    assert 40 < week[0] <= 80 < 120 < week[5]


@pytest.mark.parametrize(
    ("day", "problem"), [("2027-03-04", "over 40"), ("2027-03-06", "over 120")]
)
def test_a_tutors_edit_is_held_to_that_days_minutes(day, problem):
    edit = {"day": day, "title": "Workbook", "minutes": 10}

    [line] = manual_edits.problems(a_plan(), [edit], "2027-03-01", {})

    assert line.endswith(problem)
