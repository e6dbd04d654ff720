"""Finds lengths of time: "1.5 hours", "an hour and a half", "三个半月"."""

import re
from dataclasses import dataclass

from schedules.parsing.typed_text import NUMBER, UnreadText, number, rx

DAY = 86_400

_UNITS = {
    r"(?:seconds?|secs?)\b|秒钟?": 1,
    r"(?:minutes?|mins?)\b|分钟|分(?=之?后)": 60,
    r"刻钟": 900,
    r"(?:hours?|hrs?)\b|小时|钟头": 3600,
    r"days?\b|天|日(?=[之以]?后)": DAY,
    r"(?:weeks?|wks?)\b|(?:周|星期|礼拜)(?![一二三四五六日天末])": 7 * DAY,
    r"fortnights?\b": 14 * DAY,
    r"months?\b|(?<=[个半])月": 30 * DAY,
    r"(?:years?|yrs?)\b|(?<!\d{4})年(?!级)": 360 * DAY,
}
_LETTERS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_AMOUNTS = {
    "(?:a )?half(?: an?)?|1/2(?: an)?|半": 0.5,
    "(?:a )?quarter(?: of)?(?: an)?": 0.25,
    "three quarters of an": 0.75,
    "(?:a )?couple(?: of)?": 2.0,
    r"an?\b": 1.0,
}
_PART = (
    rf"(?<!第)(?:(?P<word>(?<![a-z])(?:{'|'.join(_AMOUNTS)}))|(?P<count>{NUMBER}))"
    r"(?P<half> and a half| 个半)? (?:个|-|more\b)? "
    rf"(?:(?P<unit>{'|'.join(_UNITS)})|(?:(?<=\d)|(?<=\d\s))(?P<letter>[smhdw])(?![a-z]))"
    r"(?P<and_half> and a half\b|半(?! 个?小时))?"
)


@dataclass(frozen=True, slots=True)
class Duration:
    start: int
    end: int
    seconds: float
    unit: int  # the smallest one named, in seconds; a month is 30 days and a year 12 of those

    @property
    def minutes(self) -> int:
        return round(self.seconds / 60)


def find_durations(sheet: UnreadText) -> list[Duration]:
    """Every length of time, with "1 hour and 20 minutes" as one. Crosses nothing out."""
    found: list[Duration] = []
    for match in sheet.find(_PART):
        part = _part(match)
        if found and _continues(sheet, found[-1], part):
            last = found.pop()
            part = Duration(last.start, part.end, last.seconds + part.seconds, part.unit)
        elif part.unit == 3600 and (tail := sheet.after(part.end, _BARE_MINUTES)):
            part = Duration(part.start, tail.end(), part.seconds + 60 * number(tail[1]), 60)
        found.append(part)
    return found


# "1h30" and "1小时20分" leave out all or part of the second unit.
_BARE_MINUTES = (
    rf"((?<=h)[0-5]\d\b(?! (?:m|mins?|minutes?)\b)|[0-5]\d\Z|{NUMBER}(?=分(?![钟后之])))分?"
)


def _part(match: re.Match[str]) -> Duration:
    amount = number(match["count"]) if match["count"] else _look_up(_AMOUNTS, match["word"])
    if match["half"] or match["and_half"]:
        amount += 0.5
    if match["letter"]:
        unit = _LETTERS[match["letter"]]
    else:
        at = match.start("unit")
        unit = next(size for name, size in _UNITS.items() if rx(name).match(match.string, at))
    return Duration(match.start(), match.end(), amount * unit, unit)


def _look_up(amounts: dict[str, float], word: str) -> float:
    return next(value for pattern, value in amounts.items() if rx(pattern).fullmatch(word))


def _continues(sheet: UnreadText, last: Duration, part: Duration) -> bool:
    if part.unit >= last.unit or (last.unit >= DAY > part.unit and last.seconds <= DAY):
        return False  # 一天两小时 is a rate, not 26 hours
    same_scale = (last.unit >= DAY) == (part.unit >= DAY)
    joint = " (?:and|零|又)? " if same_scale else " (?:and|零|又) "
    return bool(rx(joint).fullmatch(sheet.text, last.end, part.start))
