"""A class's calendar, and a change to it, in words. The console uses the plain lines too."""

from adapters.messages import escape
from graph.texts import Texts, shorten
from memory.people.roster import CalendarEntry, Class
from schedules.school_year import changes
from schedules.school_year.class_calendar import entries_of, region_of, shifted
from schedules.school_year.class_refit import Outcome
from schedules.school_year.public_holidays import is_settled
from schedules.school_year.regions import region_name

# A chat is shown this many days of the calendar, and this many lines of it or of a change.
SHOWN_DAYS, MAX_LINES = 365, 20
MAX_NAMES = 30


def days(texts: Texts, first: str, last: str) -> str:
    if first == last:
        return texts.day(first)
    return texts.plain("day_span", first=texts.day(first), last=texts.day(last))


def what(texts: Texts, entry: CalendarEntry) -> str:
    kind = texts.plain(f"calendar_kind_{entry['kind']}")
    if "weekday" in entry:
        kind = texts.plain("calendar_makeup_as", weekday=texts.weekday(entry["weekday"]))
    return texts.plain("calendar_named", kind=kind, name=entry["name"]) if entry["name"] else kind


def line(texts: Texts, entry: CalendarEntry) -> str:
    when = days(texts, entry["first"], entry["last"])
    return texts.plain("calendar_line", days=when, what=what(texts, entry))


def source(texts: Texts, group: Class, today: str) -> list[str]:
    """Whose public holidays are proposed, and what is not known of them."""
    if not (region := region_of(group)):
        return [texts.plain("calendar_no_region")]
    years = range(int(today[:4]), int(shifted(today, SHOWN_DAYS)[:4]) + 1)
    unsettled = [year for year in years if not is_settled(region, year)]
    lines = [texts.plain("calendar_region", region=region_name(region, texts.language))]
    return lines + [texts.plain("calendar_unsettled", year=year) for year in unsettled]


def listing(texts: Texts, group: Class, today: str) -> str:
    found = entries_of(group, today, shifted(today, SHOWN_DAYS), texts.language)
    lines = bullets(texts, [line(texts, each) for each in found]) or texts("calendar_empty")
    title = texts("calendar_title", title=group.title or group.id)
    return f"{title}\n{lines}\n\n{as_lines(source(texts, group, today))}"


def as_lines(plain: list[str]) -> str:
    return "\n".join(map(escape, plain))


def bullets(texts: Texts, lines: list[str]) -> str:
    more = len(lines) - MAX_LINES
    shown = lines[:MAX_LINES] + [texts.plain("calendar_more", count=more)] * (more > 0)
    return "\n".join(f"- {escape(each)}" for each in shown)


def change_lines(texts: Texts, outcome: Outcome) -> list[str]:
    """What was asked for, and every other date that changes with it."""
    edits, lines = outcome.change["edits"], []
    if "region" in outcome.change:
        lines += source(texts, outcome.new, outcome.today)
    for edit in edits:
        if (kind := edit["kind"]) == "remove":
            when = days(texts, edit["first"], edit["last"])
            lines.append(texts.plain("calendar_removed", days=when))
        else:
            lines.append(line(texts, {**edit, "kind": kind}))
    for each in changes.differences(outcome.old, outcome.new, outcome.today, texts.language):
        said = any(
            e["kind"] == each["kind"] and e["first"] <= each["first"] and each["last"] <= e["last"]
            for e in edits
        )
        if not said and each["last"] >= outcome.today:
            lines.append(line(texts, each))
    return lines


def meaning(texts: Texts, outcome: Outcome) -> list[str]:
    """What the kinds of day in a change do to a plan."""
    found = changes.differences(outcome.old, outcome.new, outcome.today, texts.language)
    kinds = {each["kind"] for each in found} | {each["kind"] for each in outcome.change["edits"]}
    explained = ("holiday", "makeup", "vacation")
    return [texts.plain(f"calendar_means_{kind}") for kind in explained if kind in kinds]


def effect(texts: Texts, outcome: Outcome, *, with_names: bool) -> list[str]:
    """For tutors: how many plans move, and whose lessons no longer fit."""
    theirs = outcome.students_plans
    moved = sum(each.moved for each in theirs)
    key = "calendar_plans_moved" if moved else "calendar_plans_stay"
    lines = [texts.plain(key, count=moved, total=len(theirs))] * bool(theirs)
    older = any("holidays" not in each.saved.plan["limits"] for each in theirs)
    if older and region_of(outcome.new):
        lines.append(texts.plain("calendar_older_plans"))
    if inside := sum(each.in_holiday for each in theirs):
        lines.append(texts.plain("calendar_plans_inside", count=inside))
    return lines + short_of_room(texts, outcome, with_names=with_names)


def short_of_room(texts: Texts, outcome: Outcome, *, with_names: bool) -> list[str]:
    short = {e.student.id: e.student.name for e in outcome.plans.values() if e.student and e.short}
    if not short:
        return []
    names = texts.series(shorten(name, 24) for name in sorted(short.values())[:MAX_NAMES])
    key = "calendar_short_names" if with_names else "calendar_short_count"
    names += "…" * (len(short) > MAX_NAMES)
    return [texts.plain(key, count=len(short), names=names)]


def announcement(texts: Texts, outcome: Outcome) -> str:
    parts = [
        f"{texts('calendar_changed')}\n{bullets(texts, change_lines(texts, outcome))}",
        as_lines(meaning(texts, outcome)),
    ]
    return "\n\n".join(filter(None, parts))
