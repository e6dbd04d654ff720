"""The holidays and make-up days that are proposed for a region, from the `holidays` library."""

import re
from datetime import date, timedelta
from functools import lru_cache

from memory.people.roster import CalendarEntry

# Where days are swapped to join a holiday to a weekend (调休), so that the weekend is part of it.
_SWAPS_DAYS = ("CN",)
# The name of a day that stands in for a holiday adds nothing to the holiday's own.
_STANDS_IN = re.compile("observed|substituted|补假|调休|慶祝|庆祝")
_DAY = timedelta(1)


@lru_cache(256)
def proposed(region: str, year: int, language: str) -> tuple[CalendarEntry, ...]:
    """The holidays that begin in that year, and its make-up days."""
    import holidays

    country, _, part = region.partition("-")
    spoken = holidays.country_holidays(country).supported_languages
    known = holidays.country_holidays(
        country,
        subdiv=part or None,
        years=range(year - 1, year + 2),
        expand=False,
        language="zh_CN" if language == "zh" and "zh_CN" in spoken else "en_US",
    )
    worked = known.weekend_workdays

    def past_weekend(day: date, step: timedelta) -> date:
        while (day + step).weekday() in known.weekend and day + step not in worked:
            day += step
        return day

    runs: list[list[date]] = []
    for day in sorted(known):
        if runs and day <= past_weekend(runs[-1][-1], _DAY) + _DAY:
            runs[-1].append(day)
        else:
            runs.append([day])
    found = []
    for run in runs:
        first, last = run[0], run[-1]
        if country in _SWAPS_DAYS:
            first, last = past_weekend(first, -_DAY), past_weekend(last, _DAY)
        names = list(dict.fromkeys(name for day in run for name in known.get_list(day)))
        names = [name for name in names if not _STANDS_IN.search(name)] or names[:1]
        name = ("、" if language == "zh" else ", ").join(names)
        found.append(CalendarEntry(kind="holiday", first=str(first), last=str(last), name=name))
    found += [CalendarEntry(kind="makeup", first=str(d), last=str(d), name="") for d in worked]
    return tuple(each for each in found if each["first"].startswith(str(year)))


def is_settled(region: str, year: int) -> bool:
    """False for a year whose make-up days the library does not have. They are announced yearly."""
    swaps = region[:2] in _SWAPS_DAYS
    return not swaps or any(each["kind"] == "makeup" for each in proposed(region, year, "en"))
