"""Exams by subject, mocks on the way, holidays, a daily limit and a tutor's edits."""

import random
from collections import Counter
from datetime import date, timedelta

import pytest

from schedules.study_plans import catch_up, lighter_week, manual_edits
from schedules.study_plans.feasibility import options
from schedules.study_plans.layout import violations
from schedules.study_plans.refit import refit
from schedules.study_plans.types import with_rest_day, with_week

MONDAY = date(2027, 1, 4)


def after(days):
    return str(MONDAY + timedelta(days))


def a_plan(subjects="ab", days=120, week=(60,) * 7, count=6, **more):
    limits = {"start": after(0), "end": after(days), "blocked": [], "exam": True}
    limits = with_week(limits | {"daily_limit": 240, "test_every": 28} | more, week)
    topics = [
        {"subject": name, "title": f"{name}{n}", "source": "", "weight": 1.0, "task": "Read it"}
        for n in range(count)
        for name in subjects
    ]
    plan = {"subjects": list(subjects), "topics": topics, "limits": limits, "days": []}
    return manual_edits.laid_out(plan)


def tasks(plan, **wanted):
    every = [{**task, "date": day["date"]} for day in plan["days"] for task in day["tasks"]]
    return [task for task in every if wanted.items() <= task.items()]


def minutes(plan, **wanted):
    return sum(task["minutes"] for task in tasks(plan, **wanted))


def test_each_subject_runs_to_its_own_exam_and_has_the_day_before_it():
    plan = a_plan("abc", 16, (90,) * 7, 4, exams={"a": after(14), "b": after(15)})

    assert plan["left_out"] == []
    for subject, eve in zip("abc", (13, 14, 15), strict=True):
        assert tasks(plan, subject=subject)[-1]["date"] == after(eve)
        assert minutes(plan, subject=subject, date=after(eve)) == 90


def test_a_near_exam_gets_the_time_that_it_needs():
    plan = a_plan("abcdef", 150, (120,) * 7, exams={"a": after(8)})

    assert plan["left_out"] == []
    assert minutes(plan, subject="a") >= 6 * 60


def test_topics_that_do_not_fit_before_their_own_exam_are_asked_about():
    plan = a_plan(count=10, exams={"a": after(2)})

    assert {topic["subject"] for topic in plan["left_out"]} == {"a"}
    short = options(plan["topics"], plan["limits"])
    assert short.end is None
    assert (
        a_plan(week=(short.minutes,) * 7, count=10, exams={"a": after(2)}, daily_limit=720)[
            "left_out"
        ]
        == []
    )


def test_a_subject_has_its_own_minutes_every_day_and_no_more_once_another_ends():
    plan = a_plan(week=(50,) * 7, subject_minutes={"a": 30, "b": 20}, exams={"a": after(40)})

    for day in map(after, range(120)):
        assert minutes(plan, date=day, subject="a") == 30 * (day < after(40))
        assert minutes(plan, date=day, subject="b") == 20


def test_two_plans_of_thirty_minutes_share_a_daily_limit():
    busy = {after(n): 30 for n in range(120)}

    assert minutes(a_plan(week=(30,) * 7, busy=busy), date=after(3)) == 30
    assert minutes(a_plan(week=(30,) * 7, busy=busy, daily_limit=45), date=after(3)) == 15


def test_every_subject_is_tested_long_before_the_exam():
    plan = a_plan("abc", 160, (40, 40, 40, 40, 0, 120, 120))

    for subject in "abc":
        first, second, *_ = tasks(plan, kind="mock", subject=subject)
        assert after(14) <= first["date"] < after(42) < second["date"] < after(75)
        assert first["minutes"] == 90


def test_a_mock_exam_is_rehearsed_and_reviewed_for_and_its_day_is_free():
    mock = {"date": after(75), "name": "First mock", "subjects": ["a"]}
    plan = a_plan(days=150, mock_exams=[mock])

    before = [task for task in tasks(plan, subject="a") if after(61) <= task["date"] <= after(75)]
    assert "mock" in {task["kind"] for task in before}
    assert (before[-1]["date"], before[-1]["kind"]) == (after(74), "review")
    assert tasks(plan, subject="b", date=after(75))
    last = {name: tasks(plan, subject=name, kind="learn")[-1]["date"] for name in "ab"}
    assert last["a"] < after(75) < last["b"]


def test_a_weekly_paper_and_a_date_for_the_first_round():
    plan = a_plan(days=150, paper_days=[5], learn_by=after(60))

    assert plan["left_out"] == []
    assert after(50) < tasks(plan, kind="learn")[-1]["date"] < after(60)
    for saturday in range(5, 150, 7):
        assert minutes(plan, kind="mock", date=after(saturday)) == 60


def test_a_make_up_day_has_a_school_days_minutes_but_a_rest_day_stays_one():
    week = (40, 40, 40, 40, 40, 120, 0)
    plan = a_plan(week=week, holidays=[after(4)], as_weekday={after(5): 0, after(6): 0})

    assert [minutes(plan, date=after(n)) for n in (3, 4, 5, 6, 12)] == [40, 0, 40, 0, 120]


@pytest.mark.parametrize(
    ("days", "week", "resting"),
    [
        (28, [60] * 7, []),
        (29, [60] * 7, [6]),
        (90, [60] * 5 + [240] * 2, [4]),
        (90, [60, 60, 0, 60, 60, 60, 60], [2]),
    ],
)
def test_a_long_plan_rests_on_its_lightest_day(days, week, resting):
    assert with_rest_day(a_plan(days=days, week=week)["limits"])["rest_days"] == resting


def test_missed_lessons_for_the_nearest_exam_go_first_and_none_follows_its_exam():
    plan = a_plan(exams={"b": after(20)})

    moved = catch_up.catch_up(plan, {}, after(10), {})

    assert {task["subject"] for task in tasks(moved, date=after(10))} == {"b"}
    assert tasks(moved, subject="b")[-1]["date"] < after(20)
    assert catch_up.catch_up(plan, {}, after(21), {})["owed"] == []


def test_days_of_partly_leave_one_task_of_each_kind():
    plan, outcomes = a_plan("a", 60, (30,) * 7, 3), {}
    for day in range(1, 9):
        outcomes[after(day - 1)] = "partly"
        plan = catch_up.catch_up(plan, outcomes, after(day), {})

    for day in plan["days"]:
        assert max(Counter((t["kind"], t["title"]) for t in day["tasks"]).values()) == 1


def test_a_holiday_moves_its_lessons_and_gives_its_days_back():
    plan = a_plan()
    off = [after(n) for n in range(10, 17)]

    closed = refit(plan, plan["limits"] | {"holidays": off}, {}, after(0), {})
    opened = refit(closed, plan["limits"], {}, after(0), {})

    assert [minutes(closed, date=day) for day in off] == [0] * 7
    assert minutes(closed, kind="learn") == minutes(plan, kind="learn")
    assert [minutes(opened, date=day) for day in off] == [60] * 7


def test_edits_outlive_a_new_layout_and_missed_days():
    plan = a_plan()
    edits = [
        {"day": after(5), "index": 1, "title": "Workbook", "detail": "Page 12, questions 1 to 8"},
        {"day": after(8), "index": 0, "remove": True},
    ]
    assert manual_edits.problems(plan, edits, after(-1), {}) == []
    edited = manual_edits.applied(plan, edits)
    kept = minutes(edited, date=after(8))

    longer = manual_edits.laid_out({**edited, "limits": with_week(edited["limits"], [90] * 7)})
    rested = manual_edits.laid_out(
        {**edited, "limits": with_week(edited["limits"], [60] * 5 + [0, 0])}
    )
    late = catch_up.catch_up(edited, {}, after(7), {})

    assert [task["date"] for task in tasks(longer, title="Workbook")] == [after(5)]
    assert [task["date"] for task in tasks(rested, title="Workbook")] == [after(7)]
    assert tasks(late, detail="Page 12, questions 1 to 8")[-1]["date"] > after(7)
    assert minutes(longer, date=after(8)) == minutes(late, date=after(8)) == kept < 60
    assert manual_edits.lost(edited, longer) == []
    short = manual_edits.laid_out({**edited, "limits": with_week(edited["limits"], [10] * 7)})
    assert [task["title"] for task in manual_edits.lost(edited, short)] == ["Workbook"]


def test_a_renamed_task_keeps_its_kind_and_is_shown_as_renamed():
    plan = a_plan()
    day, index = next(
        (day["date"], n)
        for day in plan["days"]
        for n, task in enumerate(day["tasks"])
        if task["kind"] == "practise"
    )

    edited = manual_edits.applied(plan, [{"day": day, "index": index, "title": "Workbook"}])

    [change] = manual_edits.differences(plan, edited)
    [(was, now)] = change.renamed
    assert (change.removed, change.added) == ([], [])
    assert (now["kind"], now["title"], now["minutes"]) == ("practise", "Workbook", was["minutes"])


def a_request(dice):
    days = dice.randint(1, dice.choice([8, 40, 40, 170]))
    subjects = "abcdef"[: dice.randint(1, 6)]

    def some_days(most):
        return [after(dice.randint(0, days)) for _ in range(dice.randint(0, most))]

    week = [dice.choice([0, 20, 40, 60, 125]) for _ in range(6)] + [dice.choice([30, 240])]
    dice.shuffle(week)
    choices = {
        "exams": {name: after(dice.randint(1, days)) for name in subjects[1:]},
        "mock_exams": [
            {"date": day, "name": "", "subjects": dice.sample(subjects, dice.randint(0, 1))}
            for day in some_days(3)
        ],
        "subject_minutes": {name: dice.choice([10, 30, 45]) for name in subjects},
        "paper_days": [dice.randrange(7)],
        "learn_by": after(dice.randint(days // 2, days)),
        "holidays": some_days(12),
        "as_weekday": {day: dice.randrange(7) for day in some_days(6)},
        "busy": dict.fromkeys(some_days(40), dice.choice([30, 200])),
        "daily_limit": dice.choice([45, 90, 720]),
        "exam": False,
    }
    more = {name: value for name, value in choices.items() if dice.random() < 0.4}
    return subjects, days, week, dice.randint(1, 5), more


def assert_kept(plan, week, more, days, first=""):
    """Checked from the request, with none of the code that lays plans out."""
    spent = Counter()
    for task in tasks(plan):
        day, subject = task["date"], task["subject"]
        if day < first:
            continue
        spent[day] += task["minutes"]
        assert day < more.get("exams", {}).get(subject, after(days + ("exam" in more)))
        assert day not in more.get("holidays", ())
        for mock in more.get("mock_exams", ()):
            assert day != mock["date"] or subject not in (mock["subjects"] or subject)
    for day, total in spent.items():
        own = date.fromisoformat(day).weekday()
        assert week[own]
        assert total <= (week[more.get("as_weekday", {}).get(day, own)] or week[own])
        assert total + more.get("busy", {}).get(day, 0) <= more.get("daily_limit", 240)


@pytest.mark.slow
def test_a_thousand_seeded_plans_keep_every_limit_however_their_days_are_moved():
    made = 0
    for seed in range(1000):
        dice = random.Random(seed)
        subjects, days, week, count, more = a_request(dice)
        plan = a_plan(subjects, days, week, count, **more)
        print("seed", seed)

        assert violations(plan["days"], plan["limits"], plan["topics"]) == []
        assert_kept(plan, week, more, days)
        assert all(10 <= task["minutes"] <= 120 for task in tasks(plan))
        taught = {task["title"] for task in tasks(plan, kind="learn")}
        lost = {topic["title"] for topic in plan["left_out"]}
        assert sorted([*taught, *lost]) == sorted(topic["title"] for topic in plan["topics"])
        for subject in subjects if "learn_by" in more else ():
            own = [task for task in tasks(plan, subject=subject) if task["kind"] != "mock"]
            if own and own[0]["date"] < more["learn_by"]:
                assert tasks(plan, subject=subject, kind="learn")[-1]["date"] < more["learn_by"]
        if seed % 10 == 0 and lost:
            assert options(plan["topics"], plan["limits"])
        if not plan["days"]:
            continue
        made += 1
        today = after(dice.randint(0, days))
        outcomes = {after(n): dice.choice(["done", "partly", "paused"]) for n in range(0, days, 2)}
        outcomes = {day: outcome for day, outcome in outcomes.items() if day < today}
        behind = catch_up.catch_up(plan, outcomes, today, {})
        assert_kept(behind, week, more, days)
        assert_kept(lighter_week.lighten(behind, outcomes, today, {}) or plan, week, more, days)
        closed = more | {"holidays": [after(n) for n in range(0, days, 5)], "daily_limit": 40}
        moved = refit(behind, behind["limits"] | closed, outcomes, today, {})
        assert_kept(moved, week, closed, days, first=today)
    assert made > 900
