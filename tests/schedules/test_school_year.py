"""The calendar that is proposed for a class, and the minutes that it gives a plan."""

import pytest

from memory.people.roster import Class
from schedules.school_year.class_calendar import entries_of, with_calendar, with_calendar_kept
from schedules.school_year.public_holidays import is_settled
from schedules.school_year.regions import find_region, region_of_zone
from schedules.study_plans.types import minutes_on, with_week

LIMITS = with_week(
    {"start": "2026-01-01", "end": "2026-12-31", "blocked": [], "exam": False},
    [30, 30, 0, 30, 20, 90, 60],
)


def group(zone="Asia/Shanghai", standing="admitted", **calendar):
    options = {"calendar": calendar} if calendar else {}
    return Class("qq:1", "qq", "1", "", "zh", zone, options, standing)


def entry(kind, first, last="", **more):
    return {"kind": kind, "first": first, "last": last or first, "name": "", **more}


def test_the_proposal_for_china_is_the_state_councils_for_2026():
    found = entries_of(group(), "2026-01-01", "2026-12-31", "zh")
    assert [(e["first"][5:], e["last"][5:]) for e in found if e["kind"] == "holiday"] == [
        ("01-01", "01-03"),
        ("02-15", "02-23"),
        ("04-04", "04-06"),
        ("05-01", "05-05"),
        ("06-19", "06-21"),
        ("09-25", "09-27"),
        ("10-01", "10-07"),
    ]
    worked = [e["first"][5:] for e in found if e["kind"] == "makeup"]
    assert worked == ["01-04", "02-14", "02-28", "05-09", "09-20", "10-10"]
    assert is_settled("CN", 2026)
    assert not is_settled("CN", 2040)
    assert is_settled("GB-ENG", 2040)


def test_in_britain_only_a_weekend_between_holidays_is_taken_in():
    def spring(**calendar):
        found = entries_of(group("Europe/London", **calendar), "2027-03-01", "2027-05-10")
        return [(each["first"][5:], each["last"][5:]) for each in found]

    assert spring() == [("03-26", "03-29"), ("05-03", "05-03")]
    assert spring(region=find_region("scotland")) == [("03-26", "03-26"), ("05-03", "05-03")]


@pytest.mark.parametrize(
    ("zone", "region"),
    [("UTC", ""), ("Etc/GMT-8", ""), ("Asia/Calcutta", "IN"), ("Asia/Hong_Kong", "HK")],
)
def test_the_region_comes_from_the_time_zone(zone, region):
    assert region_of_zone(zone) == region


def test_a_holiday_has_no_minutes_and_a_make_up_day_has_a_school_days():
    friday = entry("makeup", "2026-03-07", weekday=4)
    limits = with_calendar(LIMITS, group(entries=[friday, entry("usual", "2026-10-06")]))
    days = ("2026-10-05", "2026-10-06", "2026-10-10", "2026-03-07", "2026-03-14")
    assert [minutes_on(limits, day) for day in days] == [0, 30, 30, 20, 90]


def test_between_terms_a_weekday_has_a_weekends_minutes():
    terms = [entry("term", "2025-09-01", "2026-01-30"), entry("term", "2026-03-02", "2026-07-03")]
    limits = with_calendar(LIMITS, group(entries=terms))
    days = ("2026-01-29", "2026-02-02", "2026-02-04", "2026-02-14", "2026-02-16", "2026-07-06")
    assert [minutes_on(limits, day) for day in days] == [30, 90, 0, 90, 0, 30]


def test_a_plan_for_the_holiday_itself_keeps_its_days():
    limits = with_calendar({**LIMITS, "start": "2026-10-01", "end": "2026-10-07"}, group())
    assert minutes_on(limits, "2026-10-05") == 30


def test_nothing_is_proposed_to_a_guest_or_forced_on_an_older_plan():
    assert with_calendar(LIMITS, group(standing="guest")) == LIMITS
    assert with_calendar(LIMITS, group("UTC")) == LIMITS
    assert with_calendar_kept(LIMITS, group()) == LIMITS
    changed = with_calendar_kept(LIMITS, group(entries=[]), since="2026-09-28")
    assert changed["holidays"][0] == "2026-10-01"
