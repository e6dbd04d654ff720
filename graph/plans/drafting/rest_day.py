"""The weekly rest day of a long plan: keeping one through changes, and saying that it is there."""

from collections.abc import Collection, Sequence

from graph.texts import Texts
from schedules.study_plans.types import Limits, week_of, with_rest_day


def with_study_on(week: Sequence[int], days: Collection[int]) -> list[int]:
    """The week in which each of these days has study: as much as the days most like it have."""
    usual = min(filter(None, week))
    weekday, weekend = (min(filter(None, part), default=usual) for part in (week[:5], week[5:]))
    return [
        own if own or day not in days else weekend if day >= 5 else weekday
        for day, own in enumerate(week)
    ]


def with_rest_day_kept(old: Limits, new: Limits) -> Limits:
    """A change that fills the rest day moves it to a weekday that the change did not ask for.

    To ask for the rest day and for no other is to decline it. A plan from before rest days, which
    has no "no_rest_on", is not given one.
    """
    if "no_rest_on" not in new:
        return new
    before, after = week_of(old), week_of(new)
    asked = {day for day in range(7) if after[day] != before[day]}
    if not asked:
        return with_rest_day(new)
    if all(after) and asked == set(old["rest_days"]) - {*new.get("paper_days", [])}:
        return {**new, "no_rest_on": list(range(7))}
    # Minutes for every day of the week ask for no day above the others.
    wanted = {*new["no_rest_on"], *(asked if len(asked) < 7 and not all(before) else ())}
    return with_rest_day({**new, "no_rest_on": sorted(day for day in wanted if after[day])})


def rest_day_note(texts: Texts, asked: Limits, given: Limits) -> list[str]:
    """A line on the rest day that was added to what was asked for, if one was."""
    added = set(given["rest_days"]) - set(asked["rest_days"])
    return [texts("rest_day_added", day=texts.weekday(day)) for day in added]


def rest_day_hint(texts: Texts, asked: Limits, given: Limits, *, own: bool) -> list[str]:
    """How to undo an added rest day. From a tutor, `/plan change` could mean another plan."""
    key = "rest_day_by_command" if own else "rest_day_by_feedback"
    return [
        texts(key, day=texts.weekday(day), other=texts.weekday(0 if day else 1))
        for day in set(given["rest_days"]) - set(asked["rest_days"])
    ]
