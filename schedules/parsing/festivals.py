"""The dates of holidays and of the Chinese lunar calendar, from `holidays` and `borax`.

Each library is imported when it is first needed, so that neither slows the start.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from typing import Any

from schedules.parsing.typed_text import rx

# What people type, and the country and name under which `holidays` lists it. A holiday whose date
# depends on the country, such as Mother's Day or Thanksgiving, is left out, and so is asked about.
_ENGLISH = {
    r"(?:chinese|lunar) new year'?s eve": ("CN", "Chinese New Year's Eve"),
    r"(?:chinese|lunar) new year|spring festival": ("CN", "Chinese New Year (Spring Festival)"),
    r"dragon boat festival": ("CN", "Dragon Boat Festival"),
    r"mid-? autumn festival": ("CN", "Mid-Autumn Festival"),
    r"new year'?s eve": ("US", "New Year's Eve"),
    r"new year'?s day": ("US", "New Year's Day"),
    r"valentine'?s day": ("US", "Valentine's Day"),
    r"good friday": ("US", "Good Friday"),
    r"easter monday": ("AU", "Easter Monday"),
    r"easter(?: sunday| day)?": ("US", "Easter Sunday"),
    r"halloween": ("US", "Halloween"),
    r"(?:christmas|xmas) eve": ("US", "Christmas Eve"),
    r"(?:christmas|xmas)(?: day)?": ("US", "Christmas Day"),
    r"boxing day": ("AU", "Boxing Day"),
}
ENGLISH_FESTIVAL = rf"\b(?:{'|'.join(_ENGLISH)})\b"
# The holidays for which schools close.
_BREAKS = {
    "en": ("New Year's Day", "Easter", "Christmas"),
    "zh": ("元旦", "春节", "清明", "劳动节", "端午", "中秋", "国庆"),
}


def coming_holidays(today: date, language: str, until: date | None = None) -> dict[str, date]:
    """The next date of each holiday for which schools close, up to `until`, soonest first."""
    dated = [(next_festival(name.lower(), today), name) for name in _BREAKS.get(language, ())]
    return {
        name: day for day, name in sorted((d, n) for d, n in dated if d) if day <= (until or day)
    }


def next_festival(name: str, today: date) -> date | None:
    """When a match of `ENGLISH_FESTIVAL` or `chinese_festival` next comes round."""
    years = range(today.year - 1, today.year + 2)
    return min((day for y in years for day in festival_in(name, y) if day >= today), default=None)


def festival_in(name: str, year: int) -> list[date]:
    """Its date in that year, if the libraries reach so far. A lunar year ends in the next one."""
    if name.isascii():
        country, listed = next(v for words, v in _ENGLISH.items() if rx(words).fullmatch(name))
        return sorted(_holidays(country, year).get_named(listed, lookup="exact"))[:1]
    from borax.calendars.festivals2 import FestivalError, WrappedDate

    try:
        return [WrappedDate(_chinese()[name.removesuffix("节")].at(year)).solar]
    except (ValueError, FestivalError):
        return []


@cache
def chinese_festival() -> str:
    """A pattern for the Chinese festivals and solar terms. 节 is optional where usage allows."""
    short = ("元宵", "端午", "中秋", "重阳", "腊八", "国庆", "圣诞")
    names = [
        f"{stem}节?" if stem in short or stem == each.name else each.name
        for stem, each in _chinese().items()
    ]
    return f"(?:{'|'.join(names)})"


def is_holiday(words: str) -> bool:
    """Whether folded words begin the English name of a holiday, as "diwali" and "eid" do."""
    return words in _holiday_names()


def lunar_dates(year: int, month: int, day: int, *, leap: bool = False) -> Iterator[date]:
    """The date of that day of the lunar year, unless the year has no such day."""
    from borax.calendars.lunardate import LunarDate

    with suppress(ValueError):
        yield LunarDate(year, month, day, int(leap)).to_solar_date()


@cache
def _chinese() -> dict[str, Any]:
    from borax.calendars.festivals2 import FestivalLibrary

    return {each.name.removesuffix("节"): each for each in FestivalLibrary.load_builtin("basic1")}


@cache
def _holiday_names() -> frozenset[str]:
    # Between them these countries keep the holidays of the large religions. Any year has them all.
    listed = [_holidays(country, 2025) for country in ("US", "IN", "IL", "EG")]
    names = {name for each in listed for day in each for name in each.get_list(day)}
    words = [rx(r"[a-z']+").findall(name.lower()) for name in names]
    return frozenset(" ".join(each[:count]) for each in words for count in (1, 2))


@lru_cache(maxsize=32)
def _holidays(country: str, year: int) -> Any:
    import holidays

    categories = holidays.country_holidays(country).supported_categories
    return holidays.country_holidays(
        country, years=year, observed=False, language="en_US", categories=categories
    )
