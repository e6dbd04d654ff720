"""A tutor's change to a class's calendar: its limits, and the calendar that results."""

from dataclasses import replace
from datetime import date
from typing import Literal, NotRequired, TypedDict

from memory.people.roster import CalendarEntry, Class
from schedules.school_year.class_calendar import (
    LONGEST_VACATION,
    MAX_DAYS,
    dates,
    days_of,
    entries_of,
    own_entries,
    runs_of,
    shifted,
)

MAX_ENTRIES = 100
MAX_EDITS = 30
MAX_NAME = 40  # characters
MAX_MAKEUP_DAYS = 2
# How far from today an entry may end. Entries that ended earlier are dropped at the next change.
DAYS_BACK, DAYS_AHEAD = 60, 730

# "usual" calls off a holiday or a make-up day. "remove" deletes what a tutor entered.
EditKind = Literal["holiday", "makeup", "usual", "term", "vacation", "remove"]
_LONGEST = {"holiday": LONGEST_VACATION, "vacation": LONGEST_VACATION, "makeup": MAX_MAKEUP_DAYS}


class Edit(TypedDict):
    kind: EditKind
    # With no dates, it is about the next entry of that name.
    first: str
    last: str
    name: str
    weekday: NotRequired[int]


class Change(TypedDict):
    edits: list[Edit]
    region: NotRequired[str]


class Unfit(Exception):
    """Why a change or an excuse cannot be made: a key of `locales`, and its values."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, values


def dated(change: Change, group: Class, today: str) -> Change:
    """The change with every edit checked, and given its dates if it has only a name."""
    if len(change["edits"]) > MAX_EDITS:
        raise Unfit("calendar_too_many_edits", limit=MAX_EDITS)
    if not change["edits"] and "region" not in change:
        raise Unfit("calendar_needs_dates")
    return {**change, "edits": [_checked(edit, group, today) for edit in change["edits"]]}


def changed(group: Class, change: Change, today: str) -> Class:
    """The class with a `dated` change made."""
    stored = group.options.get("calendar", {}).copy()
    if "region" in change:
        stored["region"] = change["region"]
    stored["entries"] = [e for e in own_entries(group) if e["last"] >= shifted(today, -MAX_DAYS)]
    group = replace(group, options={**group.options, "calendar": stored})
    for edit in change["edits"]:
        stored["entries"] = sorted(_edited(group, edit), key=lambda each: each["first"])
    if len(stored["entries"]) > MAX_ENTRIES:
        raise Unfit("calendar_full", limit=MAX_ENTRIES)
    return group


def differences(old: Class, new: Class, today: str, language: str) -> list[CalendarEntry]:
    """What the dates that differ have become. One that has lost its entry is "usual"."""
    span = shifted(today, -DAYS_BACK), shifted(today, DAYS_AHEAD)
    before, after = (days_of(each, *span, language) for each in (old, new))
    plain = CalendarEntry(kind="usual", first="", last="", name="")
    found: dict[str, CalendarEntry] = {}
    for day in {*before, *after}:
        was, now = before.get(day, plain), after.get(day, plain)
        if (was["kind"], was.get("weekday")) != (now["kind"], now.get("weekday")):
            found[day] = {**plain, "name": was["name"]} if now["kind"] == "usual" else now
    return runs_of(found)


def named(group: Class, name: str, today: str) -> CalendarEntry | None:
    """The next entry with that name in either language, so that 清明 finds 清明节."""
    found = [
        each
        for language in ("zh", "en")
        for each in entries_of(group, today, shifted(today, MAX_DAYS), language)
        if _alike(name, each["name"])
    ]
    return min(found, key=lambda each: each["first"], default=None)


def _alike(one: str, other: str) -> bool:
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    return len(short) > 1 and short in long


def _checked(edit: Edit, group: Class, today: str) -> Edit:
    name = " ".join(edit["name"].split())
    if len(name) > MAX_NAME:
        raise Unfit("calendar_long_name", limit=MAX_NAME)
    first, last = edit["first"] or edit["last"], edit["last"] or edit["first"]
    if not first:
        if not (found := named(group, name, today)):
            raise Unfit("calendar_no_such_name" if name else "calendar_needs_dates", name=name)
        first, last = found["first"], found["last"]
    if last < first:
        raise Unfit("days_backwards", first=first, last=last)
    if not shifted(today, -DAYS_BACK) <= last <= shifted(today, DAYS_AHEAD):
        raise Unfit("days_too_far", day=last, back=DAYS_BACK, ahead=DAYS_AHEAD)
    length = (date.fromisoformat(last) - date.fromisoformat(first)).days + 1
    if length > (longest := _LONGEST.get(edit["kind"], MAX_DAYS)):
        raise Unfit("days_too_many", count=length, limit=longest)
    checked = Edit(kind=edit["kind"], first=first, last=last, name=name)
    if edit["kind"] == "makeup" and "weekday" in edit:
        checked["weekday"] = edit["weekday"]
    return checked


def _edited(group: Class, edit: Edit) -> list[CalendarEntry]:
    own, kind, first, last = own_entries(group), edit["kind"], edit["first"], edit["last"]
    if kind == "remove":
        kept = [each for each in own if (each["first"], each["last"]) != (first, last)]
        if kept == own:
            raise Unfit("calendar_not_entered")
        return kept
    entry = CalendarEntry(kind=kind, first=first, last=last, name=edit["name"])
    if "weekday" in edit:
        entry["weekday"] = edit["weekday"]
    if kind in ("term", "vacation"):
        # New dates for a term replace the old ones.
        apart = [e for e in own if e["kind"] != kind or e["first"] > last or e["last"] < first]
        return [*apart, entry]
    days = {
        day: each
        for each in own
        if each["kind"] not in ("term", "vacation")
        for day in dates(each["first"], each["last"])
    }
    if kind == "usual":
        _call_off(days, group, first, last)
    else:
        for language in ("zh", "en") if kind == "holiday" else ():
            # New dates for a holiday that is there already replace its old ones.
            for old in entries_of(group, first, last, language):
                if old["kind"] == "holiday" and _alike(edit["name"], old["name"]):
                    _call_off(days, group, old["first"], old["last"])
        days |= dict.fromkeys(dates(first, last), entry)
    return [each for each in own if each["kind"] in ("term", "vacation")] + runs_of(days)


def _call_off(days: dict[str, CalendarEntry], group: Class, first: str, last: str) -> None:
    """Only a date for which something is proposed needs an entry to be a usual day."""
    for day in dates(first, last):
        days.pop(day, None)
    stored = group.options["calendar"]
    bare = replace(group, options={"calendar": {**stored, "entries": []}})
    for day, proposal in days_of(bare, first, last).items():
        # Each takes its proposal's dates, so that two that touch stay two entries.
        days[day] = {**proposal, "kind": "usual", "name": ""}
