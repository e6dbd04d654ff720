from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from schedules.timers.recurrence import Repeat, next_time


def firings(time, zone, after, weekdays=range(7)):
    moment = datetime.fromisoformat(after).replace(tzinfo=ZoneInfo(zone)).timestamp()
    found = []
    for _ in range(2):
        moment = next_time(Repeat(time=time, weekdays=list(weekdays)), zone, moment)
        found.append(datetime.fromtimestamp(moment, ZoneInfo(zone)).isoformat(" ", "minutes"))
    return found


def test_fires_strictly_after_and_only_on_its_weekdays():
    assert firings("19:30", "Asia/Shanghai", "2027-01-04 19:30", [0, 4]) == [
        "2027-01-08 19:30+08:00",
        "2027-01-11 19:30+08:00",
    ]


def test_a_skipped_time_fires_as_the_gap_ends():
    assert firings("02:30", "America/New_York", "2027-03-13 12:00") == [
        "2027-03-14 03:00-04:00",
        "2027-03-15 02:30-04:00",
    ]


def test_a_repeated_time_fires_once():
    assert firings("01:30", "America/New_York", "2027-11-06 12:00") == [
        "2027-11-07 01:30-04:00",
        "2027-11-08 01:30-05:00",
    ]


def test_a_repeat_without_weekdays_is_refused():
    with pytest.raises(ValueError, match="weekday"):
        next_time(Repeat(time="08:00", weekdays=[]), "UTC", 1e9)
