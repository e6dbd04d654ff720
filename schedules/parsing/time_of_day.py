"""Finds times of day in Chinese and English."""

import re
from dataclasses import dataclass
from typing import Literal

from schedules.parsing.typed_text import EN_NUMBER, SMALL, UnreadText, number, rx

Period = Literal["morning", "noon", "afternoon", "evening", "night", "small hours"]

_PERIODS: dict[Period, str] = {
    "morning": r"mornings?\b|早上|早晨|清晨|一早|上午|(?<=[明今每\0])早|早(?= [\d五六七八九十])",
    "noon": "中午",
    "afternoon": r"afternoons?\b|下午|午后",
    "evening": r"evenings?\b|傍晚",
    "night": r"(?:to)?nights?\b|(?:tonite|2nite|2night)\b|晚上|晚间|夜里|深夜"
    r"|(?<=[明今每昨\0])[晚夜](?!自习|饭)|晚(?= [\d六七八九十])",
    "small hours": "凌晨|半夜|午夜",
}
_PERIOD = rf"(?:\b(?:in the|at|this) )?(?<![a-z])(?P<period>{'|'.join(_PERIODS.values())})"
_USUAL_HOURS: dict[Period, int] = {
    "morning": 8,
    "noon": 12,
    "afternoon": 15,
    "evening": 19,
    "night": 20,
}
_HOUR = rf"(?P<hour>(?<![\d:])(?<!\d\.)\d{{1,2}}|{EN_NUMBER})"
_MERIDIEM = r"(?: (?P<meridiem>[ap])(?:\.m\b\.?|m\b))"
_AT = r"(?P<at>(?:\b(?:at|by|around)|@)(?: (?:about|around))? )?"
_CLOCKS = (
    rf"{_AT}(?:\b(?P<part>half(?: past)?|(?:a )?quarter (?:past|after|to)"
    rf"|(?:5|10|20|25|five|ten|twenty) past|(?:five|ten|twenty) to(?= [a-z]|\s\d+ [ap]m)) )?"
    rf"{_HOUR}(?:(?P<mark>[:.]|\s?(?=\d\d [ap]m\b)|[\s-](?=thirty|fifteen|forty|twenty|fifty))"
    rf"(?P<minute>\d\d|{EN_NUMBER})(?::\d\d)?)?(?!\d)(?P<oclock> o'? clock\b)?{_MERIDIEM}?"
    r"(?![a-z\d]|[/.:]\d| [点时])",
    rf"(?<![第这那哪])(?P<hour>{SMALL}) (?:点钟?|时(?![间候]))(?:过? (?:(?P<part>半|[一三]刻)|整"
    rf"|(?P<minute>{SMALL})(?! [个道题页章遍篇节起定下]|\d)(?: 分)?))?{_MERIDIEM}?",
)
_COUNTED = (
    r"(?:problem|question|exercise|page|chapter|example|word|degree|point|time|percent|mark"
    r"|hour|minute|min|day|week)s?\b|%|of\b"
)
_NUMBERING = (
    r"\b(?:problem|question|exercise|page|chapter|section|verse|unit|lesson|ex|ratio)s?\.?|第"
)
_NOT_WHEN = r"\b(?:look|looking|looked|multiply|divide|value|limit|tangent|derivative|slope)"


@dataclass(frozen=True, slots=True)
class FoundClock:
    start: int
    end: int
    hour: int
    minute: int = 0  # negative in "quarter to eight"
    meridiem: str = ""
    padded: bool = False  # "07:00" is on the 24-hour clock
    weak: bool = False  # may be no time at all, as in "7" or "2.15"

    def readings(self, period: Period | None = None) -> tuple[int, ...]:
        """Each plausible meaning, as minutes into the day named; none if there is no such time.

        The night of a day runs past its midnight, so a reading can exceed 24 hours.
        """
        if self.hour > (12 if self.meridiem == "a" else 24) or self.minute > 59:
            return ()
        return tuple(60 * hour + self.minute for hour in self._hours(period))

    def _hours(self, period: Period | None) -> tuple[int, ...]:
        hour = self.hour % 12
        if self.hour > 12:
            return (self.hour,)
        if period in ("evening", "night") and hour < 5 and self.meridiem != "p":
            return (hour + (12 if period == "evening" and hour > 2 else 24),)
        if self.meridiem:
            return (hour + 12 * (self.meridiem == "p"),)
        if period == "noon":
            return (hour + 12 * (hour < 6),)
        if period == "small hours":
            return (hour + 12 * (hour > 9),)
        if period:
            return (self.hour if period == "morning" else hour + 12,)
        if self.padded or hour == 0:
            return (self.hour,)
        return (hour + 12,) if hour < 6 else (hour, hour + 12)


@dataclass(frozen=True, slots=True)
class FoundPeriod:
    start: int
    end: int
    period: Period
    today: bool  # "tonight", "this morning"

    def usual(self) -> tuple[int, ...]:
        """What this part of the day means with no hour, in minutes."""
        return (60 * _USUAL_HOURS.get(self.period, 24),)


def hh_mm(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def find_periods(sheet: UnreadText) -> list[FoundPeriod]:
    found = []
    for match in sheet.find(_PERIOD):
        at = match.start("period")
        period = next(name for name, words in _PERIODS.items() if rx(words).match(sheet.text, at))
        found.append(FoundPeriod(*match.span(), period, match[0].startswith(("this", "toni", "2"))))
    return found


def find_clocks(sheet: UnreadText) -> list[FoundClock]:
    """Every time of day and every number that could be one, in the order typed."""
    found = [
        FoundClock(*match.span(), 24 if match[1] else 12, padded=True)
        for match in sheet.find(r"(?:\b(?:at|by) )?\b(?:12 )?(?:noon|midday|(midnight))\b")
    ]
    found += [
        FoundClock(*match.span(), int(match[1]), int(match[2]), padded=True)
        for match in sheet.find(r"\bat ([01]\d|2[0-3])([0-5]\d)\b(?! [ap]\.?m\b)")
    ]
    found += [
        FoundClock(*match.span(), int(match[1]), int(match[2]), match[3])
        for match in sheet.find(r"(?:\bat )?\b(\d{1,2})(\d\d) ([ap])m\b")
    ]
    taken = {at for each in found for at in range(each.start, each.end)}
    for pattern in reversed(_CLOCKS):  # Chinese first: the 20 of 4点20 is no hour
        for match in sheet.find(pattern):
            span = range(*match.span())
            if taken.isdisjoint(span) and (clock := _clock(sheet, match)):
                found.append(clock)
                taken.update(span)
    return sorted(found, key=lambda each: each.start)


def _clock(sheet: UnreadText, match: re.Match[str]) -> FoundClock | None:
    parts = match.groupdict("")
    start, end = match.span()
    if "at" not in parts:
        # 一点 is also "a little", and 三点建议 is three suggestions.
        if sheet.after(end, "建议|要求|内容|原因|意见|共线|儿|点"):
            return None
        weak = match[0] == "一点"
    elif parts["meridiem"] or parts["oclock"] or parts["part"]:
        weak = False
    elif sheet.after(end, _COUNTED) or sheet.before(start, f"{_NUMBERING}|{_NOT_WHEN}"):
        return None
    else:
        weak = parts["mark"] != ":" and (not parts["at"] or parts["at"].startswith("by"))
    minute = int(number(parts["minute"])) if parts["minute"] else _fraction(parts["part"])
    if short := sheet.before(start, f"差({SMALL}|一刻)分?") or sheet.after(
        end, f"差(一刻|{SMALL})分?"
    ):
        start, end = min(start, short.start()), max(end, short.end())
        minute = -15 if short[1] == "一刻" else -int(number(short[1]))
    hour = parts["hour"]
    return FoundClock(
        start, end, int(number(hour)), minute, parts["meridiem"], hour[0] == "0", weak
    )


def _fraction(words: str) -> int:
    if not words:
        return 0
    if words.startswith(("half", "半")):
        return 30
    if words.endswith("刻"):
        return 15 * int(number(words[0]))
    amount = words.removesuffix("past").removesuffix("to").strip()
    minutes = 15 if "quarter" in words else int(number(amount))
    return -minutes if words.endswith("to") else minutes
