"""What each date is for a class, and the limits that this gives a plan."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby, pairwise

from memory.people.roster import CalendarEntry, Class
from schedules.school_year.public_holidays import proposed
from schedules.school_year.regions import region_of_zone
from schedules.study_plans.types import Limits, minutes_on, week_of

# Two terms that are more days apart than this have a term between them that was not entered.
LONGEST_VACATION = 120
# The longest entry, which is a whole school year entered as one term.
MAX_DAYS = 366


def with_calendar(limits: Limits, group: Class | None, since: str = "") -> Limits:
    """The limits with the class's holidays and make-up days. Dates before `since` stay as they are.

    A plan that has no day outside the holidays is meant for them, so it keeps its days.
    """
    if group is None or group.guest or not (region_of(group) or "calendar" in group.options):
        return limits
    week = week_of(limits)
    usual = sorted((day for day in range(5) if week[day]), key=week.__getitem__) or [0]
    off = [day for day in limits.get("holidays", []) if day < since]
    like = {day: other for day, other in limits.get("as_weekday", {}).items() if day < since}
    for day, entry in days_of(group, max(since, limits["start"]), limits["end"]).items():
        if entry["kind"] == "holiday" and day not in limits.get("days_on", ()):
            off.append(day)
        elif entry["kind"] == "makeup":
            like[day] = entry.get("weekday", usual[len(usual) // 2])
        elif entry["kind"] == "vacation" and date.fromisoformat(day).weekday() < 5:
            like[day] = 5 if week[5] else 6
    changed: Limits = {**limits, "holidays": off, "as_weekday": like}
    days = dates(limits["start"], shifted(limits["end"], -limits["exam"]))
    return changed if any(minutes_on(changed, day) for day in days) else {**changed, "holidays": []}


def with_calendar_kept(limits: Limits, group: Class | None, since: str = "") -> Limits:
    """`with_calendar` for a stored plan. One from before calendars waits for a tutor's change."""
    follows = "holidays" in limits or (group and "calendar" in group.options)
    return with_calendar(limits, group, since) if follows else limits


def region_of(group: Class) -> str:
    chosen = group.options.get("calendar", {}).get("region")
    return region_of_zone(group.timezone) if chosen is None else chosen


def own_entries(group: Class) -> list[CalendarEntry]:
    return group.options.get("calendar", {}).get("entries", [])


def days_of(group: Class, first: str, last: str, language: str = "en") -> dict[str, CalendarEntry]:
    """The entry that decides each date that has one. A tutor's outranks a proposed one."""
    own, region = own_entries(group), region_of(group)
    years = range(int(first[:4]) - 1, int(last[:4]) + 1) if region else ()
    public = [each for year in years for each in proposed(region, year, language)]

    def by_date(entries: list[CalendarEntry], *kinds: str) -> dict[str, CalendarEntry]:
        return {
            day: entry
            for entry in entries
            if entry["kind"] in kinds
            for day in dates(max(first, entry["first"]), min(last, entry["last"]))
        }

    vacations = by_date(_vacations(own), "vacation")
    found = by_date(public, "makeup") | vacations | by_date(public, "holiday")
    for day in by_date(own, "usual").keys() & found.keys():
        found[day] = vacations.get(day) or {**found[day], "kind": "usual"}
    return dict(sorted((found | by_date(own, "holiday", "makeup")).items()))


def holidays_of(group: Class, first: str, last: str) -> set[str]:
    entries = {} if group.guest else days_of(group, first, last)
    return {day for day, entry in entries.items() if entry["kind"] == "holiday"}


def entries_of(group: Class, first: str, last: str, language: str = "en") -> list[CalendarEntry]:
    """The calendar as people read it: each entry that touches these dates, whole."""
    own = own_entries(group)
    days = days_of(group, shifted(first, -MAX_DAYS), shifted(last, MAX_DAYS), language)
    found = [each for each in own if each["kind"] == "term"] + _vacations(own)
    found += [each for each in runs_of(days) if each["kind"] != "vacation"]
    found = [each for each in found if each["first"] <= last and each["last"] >= first]
    return sorted(found, key=lambda each: each["first"])


def runs_of(days: dict[str, CalendarEntry]) -> list[CalendarEntry]:
    """One entry for each run of dates in a row that have the same."""
    found: list[CalendarEntry] = []
    numbered = enumerate(sorted(days))
    for (entry, _), run in groupby(numbered, lambda n: (days[n[1]], shifted(n[1], -n[0]))):
        own = [day for _, day in run]
        found.append({**entry, "first": own[0], "last": own[-1]})
    return found


def dates(first: str, last: str) -> Iterator[str]:
    start, end = date.fromisoformat(first).toordinal(), date.fromisoformat(last).toordinal()
    return (date.fromordinal(day).isoformat() for day in range(start, end + 1))


def shifted(day: str, days: int) -> str:
    return str(date.fromisoformat(day) + timedelta(days))


def _vacations(own: list[CalendarEntry]) -> list[CalendarEntry]:
    """Those that were entered, and the gaps between terms that none of them covers."""
    entered = [each for each in own if each["kind"] == "vacation"]
    terms = sorted((each["first"], each["last"]) for each in own if each["kind"] == "term")
    gaps = [
        CalendarEntry(kind="vacation", first=shifted(ended, 1), last=shifted(begins, -1), name="")
        for (_, ended), (begins, _) in pairwise(terms)
        if shifted(ended, 1) < begins <= shifted(ended, LONGEST_VACATION)
    ]
    return entered + [
        gap
        for gap in gaps
        if not any(e["first"] <= gap["first"] and e["last"] >= gap["last"] for e in entered)
    ]
