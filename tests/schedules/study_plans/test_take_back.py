"""Reporting a day late leaves the lessons that there would have been had it been on time."""

import pytest

from schedules.study_plans import catch_up, take_back
from schedules.study_plans.layout import lay_out


def lessons_from(plan, day):
    ahead = [task for each in plan["days"] if each["date"] >= day for task in each["tasks"]]
    return catch_up.lesson_minutes([*ahead, *plan.get("owed", [])])


@pytest.mark.parametrize("minutes", [20, 45, 120])
@pytest.mark.parametrize("count", [4, 30])
def test_no_lesson_is_lost_or_left_twice(minutes, count):
    topics = [
        {"subject": "AB"[n % 2], "title": f"Topic {n}", "source": "", "weight": 1}
        for n in range(count)
    ]
    limits = {"start": "2027-03-02", "end": "2027-04-20", "minutes": minutes, "exam": True}
    limits |= {"rest_days": [6], "blocked": []}
    plan = {"topics": topics, "limits": limits, **lay_out(topics, limits)}
    for at in range(8):
        missed, today = plan["days"][at], plan["days"][at + 1]["date"]
        outcomes = {day["date"]: "done" for day in plan["days"][:at]}
        moved = catch_up.catch_up(plan, outcomes, today, {})
        back = take_back.without(moved, take_back.minutes(missed["tasks"]), today, today, {})
        assert lessons_from(back, today) == lessons_from(plan, today)
        assert not back["owed"] and today in [day["date"] for day in back["days"]]
        assert all(0 < catch_up.minutes_of(day["tasks"]) <= minutes for day in back["days"])
