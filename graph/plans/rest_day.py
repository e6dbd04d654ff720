"""The weekly rest day of a long plan: keeping one through changes, and saying that it is there."""

from collections.abc import Sequence

from graph.texts import Texts
from schedules.study_plans.types import Limits, week_of, with_rest_day


def usual_minutes(week: Sequence[int], day: int) -> int:
    """The minutes for a rest day that becomes a study day: those of the days most like it."""
    alike = week[5:] if day >= 5 else week[:5]
    return min(filter(None, alike), default=0) or min(filter(None, week))


def with_rest_day_kept(old: Limits, new: Limits) -> Limits:
    """A change that fills the rest day moves it to a weekday that the change did not ask for.

    To ask for the rest day and for no other is to decline it. A plan from before rest days, which
    has no "no_rest_on", is not given one.
    """
    if "no_rest_on" not in new:
        return new
    before, after = week_of(old), week_of(new)
    asked = {day for day in range(7) if after[day] > before[day]}
    if asked and all(after) and asked == set(old["rest_days"]):
        return {**new, "no_rest_on": list(range(7))}
    # Minutes for every day of the week ask for no day above the others.
    wanted = {*new["no_rest_on"], *(asked if len(asked) < 7 and not all(before) else ())}
    return with_rest_day({**new, "no_rest_on": sorted(day for day in wanted if after[day])})


def rest_day_note(texts: Texts, asked: Limits, given: Limits) -> list[str]:
    """A line on the rest day that was added to what was asked for, if one was."""
    added = set(given["rest_days"]) - set(asked["rest_days"])
    return [texts("rest_day_added", day=texts.weekday(day)) for day in added]
