import random
from collections import Counter
from datetime import date, timedelta

import pytest

from schedules.study_plans.feasibility import Shortfall, options
from schedules.study_plans.layout import lay_out, violations

MONDAY = date(2027, 1, 4)


def after(days):
    return (MONDAY + timedelta(days=days)).isoformat()


def limits(days, minutes=60, **changes):
    usual = {"rest_days": [], "blocked": [], "exam": True}
    return {"start": after(0), "end": after(days), "minutes": minutes, **usual, **changes}


def topic(subject, number, weight=1.0):
    return {"subject": subject, "title": f"{subject}{number}", "source": "a.md", "weight": weight}


def tasks(layout, kind=None):
    return [
        {**task, "date": day["date"]}
        for day in layout["days"]
        for task in day["tasks"]
        if kind in (None, task["kind"])
    ]


def test_three_days_keep_each_subjects_first_topics_and_a_day_to_revise():
    topics = [topic(subject, number) for subject in "ab" for number in range(30)]
    layout = lay_out(topics, limits(3))
    assert [day["phase"] for day in layout["days"]] == ["learn", "learn", "revise"]
    assert " ".join(task["title"] for task in tasks(layout, "learn")) == "a0 b0 a1 b1 a2 b2 a3 b3"
    assert layout["left_out"] == topics[4:30] + topics[34:]


def test_the_end_is_a_study_day_unless_it_is_an_exam():
    assert lay_out([topic("a", 0)], limits(9))["days"][-1]["date"] == after(8)
    assert lay_out([topic("a", 0)], limits(9, exam=False))["days"][-1]["date"] == after(9)


def test_no_study_day_leaves_everything_out():
    topics = [topic("a", 0)]
    assert lay_out(topics, limits(2, rest_days=[0, 1])) == {"days": [], "left_out": topics}


def test_weight_scales_a_topics_time():
    spent = Counter()
    for task in tasks(lay_out([topic("a", 0, 3), topic("b", 0)], limits(90, exam=False))):
        spent[task["subject"]] += task["minutes"]
    assert 2 < spent["a"] / spent["b"] < 4


def test_reviews_grow_further_apart():
    reviews = tasks(lay_out([topic("a", 0)], limits(120)), "review")
    dates = [date.fromisoformat(task["date"]) for task in reviews]
    assert [(dates[n + 1] - dates[n]).days for n in range(4)] == [4, 8, 14, 30]


def test_every_subject_gets_a_mock_and_every_topic_a_last_review():
    topics = [topic(subject, number) for subject in "ab" for number in range(6)]
    layout = lay_out(topics, limits(60))
    assert {task["subject"] for task in tasks(layout, "mock")} == {"a", "b"}
    late = {task["title"] for task in tasks(layout, "review") if task["date"] >= after(49)}
    assert late == {each["title"] for each in topics}


@pytest.mark.parametrize(
    ("when", "kind", "minutes", "problem"),
    [
        (-2, "learn", 30, "is before the start"),
        (60, "learn", 30, "is not before the exam"),
        (6, "learn", 30, "is a rest day"),
        (2, "learn", 30, "is blocked"),
        (0, "learn", 61, "takes 61 minutes, over 60"),
        (0, "review", 30, "uses a0 before it is learned"),
        (0, "mock", 30, "has a mock with no exam near"),
    ],
)
def test_the_checker_names_what_is_broken(when, kind, minutes, problem):
    task = {"kind": kind, "subject": "a", "title": "a0", "source": "", "minutes": minutes}
    days = [{"date": after(when), "phase": "learn", "tasks": [task]}]
    found = violations(days, limits(60, rest_days=[6], blocked=[after(2)]))
    assert found == [f"{after(when)} {problem}"]


def test_a_thousand_seeded_requests_keep_every_limit():
    for seed in range(1000):
        dice = random.Random(seed)
        span = dice.randint(0, 730 if seed % 25 == 0 else dice.choice([5, 20, 60]))
        asked = limits(
            span,
            dice.choice([10, 30, 45, 60, 120, dice.randint(10, 720)]),
            rest_days=dice.sample(range(7), dice.choice([0, 1, 2, 6])),
            blocked=[after(dice.randint(0, span)) for _ in range(dice.randint(0, 3))],
            exam=dice.random() < 0.6,
        )
        topics = [
            topic(dice.choice("abc"), number, dice.choice([1, 1, 0.5, 3, 0, float("nan")]))
            for number in range(dice.randint(1, dice.choice([4, 60])))
        ]
        layout = lay_out(topics, asked)

        assert violations(layout["days"], asked) == [], seed
        assert all(10 <= task["minutes"] <= 120 for task in tasks(layout)), seed
        learned = list(dict.fromkeys(task["title"] for task in tasks(layout, "learn")))
        titles = learned + [each["title"] for each in layout["left_out"]]
        for subject in "abc":
            given = [each["title"] for each in topics if each["subject"] == subject]
            assert [title for title in titles if title[0] == subject] == given, seed
        if seed % 50 == 1:
            assert lay_out(topics, asked) == layout


def daily(layout):
    return {day["date"]: sum(task["minutes"] for task in day["tasks"]) for day in layout["days"]}


def test_other_plans_take_their_minutes_first():
    busy = limits(4, exam=False, busy={after(0): 25, after(1): 55, after(2): 600})
    assert daily(lay_out([topic("a", 0)], busy)) == {after(0): 35, after(3): 60, after(4): 60}
    unaware = lay_out([topic("a", 0)], limits(4))["days"]
    assert violations(unaware, busy)[0] == f"{after(0)} takes 60 minutes, over 35"


def test_a_gentle_start_lasts_a_week():
    layout = lay_out([topic("a", 0)], limits(8, exam=False, gentle=True))
    assert list(daily(layout).values()) == [40] * 7 + [60] * 2


def test_a_prerequisite_in_another_subject_comes_first_with_its_task():
    first = topic("b", 1) | {"task": "Do 1 to 5", "outcome": "Can add"}
    topics = [topic("a", 0) | {"after": ["B1", "no such"]}, topic("a", 1), topic("b", 0), first]
    layout = lay_out(topics, limits(30))
    learned = {task["title"]: task for task in tasks(layout, "learn")}
    assert list(learned) == ["b0", "b1", "a0", "a1"]
    assert (learned["b1"]["detail"], learned["b1"]["outcome"]) == ("Do 1 to 5", "Can add")
    unaware = lay_out([topic("a", 0), first], limits(30))["days"]
    assert violations(unaware, limits(30), topics)[0] == f"{after(0)} teaches a0 before b1"


def test_a_goal_that_does_not_fit_comes_with_options():
    topics = [topic("a", number) for number in range(20)]
    assert options(topics, limits(5)) == Shortfall(600, 300, 120, after(10), 10)
    assert options(topics, limits(10)) is None
    assert options(topics, limits(0)).minutes is None


@pytest.mark.slow
def test_seeded_requests_with_other_plans_and_tangled_prerequisites():
    for seed in range(300):
        dice = random.Random(seed)
        span, count = dice.randint(0, dice.choice([6, 40])), dice.randint(1, 30)
        busy = {after(day): dice.randint(0, 70) for day in range(span) if dice.random() < 0.5}
        minutes = dice.choice([10, 25, 60, dice.randint(10, 300)])
        asked = limits(span, minutes, busy=busy, gentle=seed % 3 == 0, exam=seed % 2 == 0)
        topics = [topic(dice.choice("abc"), dice.randint(0, count)) for _ in range(count)]
        for each in topics:
            each["after"] = [dice.choice(topics)["title"] for _ in range(dice.randint(0, 2))]
        layout = lay_out(topics, asked)

        assert violations(layout["days"], asked, topics) == [], seed
        assert all(10 <= task["minutes"] <= 120 for task in tasks(layout)), seed
        short = options(topics, asked)
        assert short.needed > short.available if short else not layout["left_out"], seed
        for name in ("minutes", "end"):
            if value := short and getattr(short, name):
                assert lay_out(topics, asked | {name: value})["left_out"] == [], seed
