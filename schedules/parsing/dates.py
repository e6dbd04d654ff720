"""Finds calendar dates and weekdays in Chinese and English."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from schedules.parsing.durations import DAY, Duration, find_durations
from schedules.parsing.festivals import (
    ENGLISH_FESTIVAL,
    chinese_festival,
    festival_in,
    lunar_dates,
    next_festival,
)
from schedules.parsing.typed_text import HAN, SMALL, UnreadText, number, rx

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = (
    r"(?<![a-z])(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_NOT_A_DAY = r"(?![\d:]|\.\d| (?:[ap]\.?m|h|hours?|hrs?|mins?|minutes?|days?|weeks?)\b)"
_DAY = rf"(?<![\d:.])(?P<day>\d{{1,2}})(?:st|nd|rd|th)?{_NOT_A_DAY}"
_YEAR = r"(?:,? (?P<year>(?:19|2\d)\d\d)\b)?"
_ZH_YEAR = r"(?:(?P<year>\d{4}|二零[零一二三四五六七八九]{2}|[今明后]) 年 )?"
_CALENDAR_DATES = (
    r"(?<!\d)(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})(?!\d)(?:t(?=\d))?",
    rf"{_ZH_YEAR}(?P<month>{SMALL}) 月份? (?P<day>{SMALL})(?! [点个:]) [日号]?",
    rf"(?:\bthe )?{_DAY} (?:of|-)? {_MONTH}(?! \d{{1,2}}(?!\d){_NOT_A_DAY}){_YEAR}",
    rf"{_MONTH} (?:the )?{_DAY}{_YEAR}",
)
_LUNAR = (
    rf"{_ZH_YEAR}(?P<marked>[农阴旧]历的? )?(?P<leap>闰)?"
    rf"(?:(?P<month>[正冬腊]|{SMALL}) 月|大?年(?=初))"
    rf" (?P<day>初(?:[一二三四五六七八九十]|\d\d?)|廿[一二三四五六七八九]?|{SMALL})"
    r"(?! [点个:])[日号]?"
)
_MONTH_ENDS = (
    rf"(?:\bthe )?\bend of {_MONTH}{_YEAR}",
    rf"{_ZH_YEAR}(?P<month>{SMALL}) 月[底末]",
)
_AFTER_A_FESTIVAL = (
    r"\Z|[,;.。!吧啊]|(?:at|to|morning|afternoon|evening|night)\b|\d\d?(?!\d)"
    rf"|的?(?:[早晚]|[上中下]午|凌晨|傍晚|{SMALL}[点:])|[之以]?前(?![一两几夕\d])|提醒|叫我|为止"
)
_NEAR_DAYS = {
    r"(?:\bthe )?\bday after (?:tomorrow|tmrw?)\b|(?<!大)后天": 2,
    "大后天": 3,
    r"\b(?:tomm?orr?ow|tmrw?|tmw)\b(?!'s)|明天(?!的)|明日|明儿个?|明(?=[早晚])": 1,
    r"\btoday\b(?!'s)|今天(?!的)|今日|今(?=[早晚夜])": 0,
    r"\byesterday\b(?!'s)|\blast(?= night)|昨天(?!的)|昨(?=晚)": -1,
}

_EN_WEEKDAYS = "mon tue wed thu fri sat sun"
_EN_WEEKDAY = r"(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_WEEK = "(?:周|星期|礼拜)"
# In 周一三五七点 the last numeral is the hour.
_ZH_WEEKDAY = r"(?:[一二三四五六日天]|[1-7](?![\d:点]))"
_ZH_MORE = rf"{_ZH_WEEKDAY}(?![点个次]|小时|十[分点]?分|十五分)"
_ONE_OR_GROUP = (
    rf"(?:\b(?:{_EN_WEEKDAY}|week\s?day|weekend|weeknight|workday|school (?:day|night))s?\b(?!')"
    rf"|{_WEEK}(?:末|{_ZH_WEEKDAY}(?:[、,和到至~-]?{_ZH_MORE}){{0,6}})|工作日|双休日|平日)"
)
_RANGE = r"to\b|through\b|thru\b|[-~到至]"
WEEKDAYS = (
    rf"{_ONE_OR_GROUP}(?: (?:,? (?:and|n?or)\b|[,/&、和与跟及]|{_RANGE})? {_ONE_OR_GROUP}){{0,6}}"
)
# Words that refer to a day, even those that this module cannot turn into a date.
DATE_WORD = (
    rf"\b(?:(?:{_EN_WEEKDAY}|day|week|weekend|weekday|fortnight|month|year|term|semester|holiday)s?"
    r"|jan(?:uary)?|feb(?:ruary)?|march|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|today|tomorrow|eve|christmas|xmas|easter"
    r"|halloween|thanksgiving|birthday)\b(?<!my\sday)"
    r"|(?:(?<![a-z]\s)|(?<=\bon\s)|(?<=\bme\s))(?<![\w:第])\d{1,4}[-/]\d{1,2}(?![\d:题页章节])"
    rf"|{_WEEK}(?:{_ZH_WEEKDAY}|末)|(?:[下上本这每个]|{SMALL}) (?:{_WEEK}|[月天号日年])"
    r"|[今明后那当]天|\b(?:next|this|last)\s(?:week|month|year|term)\b"
    r"|[月年][初中底末]|[明后]年|[上中下]旬|[农阴]历|[正腊]月|[寒暑放]假|假期|开学|生日|学期"
    r"|(?<![\d一二三四五六七八九十这那本每章小细环情音关调季字])节(?![课目选奏约省点])"
)


@dataclass(frozen=True, slots=True)
class FoundDate:
    start: int
    end: int
    options: tuple[date, ...]  # likeliest first; none if the calendar has no such date
    weak: bool = False  # may be no date at all, as in "1/2" or "5号"
    weekly: bool = False  # a bare weekday, which means next week's once today's has gone
    counted: bool = False  # counted from now, as in "in 3 days"
    spoken: bool = False  # "today", "tomorrow" and the like
    toss_up: bool = False  # neither option is likelier, as in "6/7"
    partial: bool = False  # a weekday or a day of the month, with no word on which week or month
    festival: bool = False  # named after a holiday, which may last longer than this day


def weekdays_in(words: str) -> list[int]:
    """The weekdays named by a match of `WEEKDAYS`, with Monday as 0."""
    days: list[int] = []
    in_range = False
    group = "week day|weeknight|workday|school|工作日|平日"
    pattern = rf"({group})|(weekend|末|双休日)|({_RANGE})|\b{_EN_WEEKDAY}|[一二三四五六日天1-7]"
    for match in rx(pattern).finditer(words):
        if match[1] or match[2]:
            days += range(5) if match[1] else (5, 6)
        elif not match[3]:
            day = _weekday(match[0])
            while in_range and days and days[-1] != day:
                days.append((days[-1] + 1) % 7)
            days.append(day)
        in_range = bool(match[3])
    return sorted(set(days))


def days_later(today: date, length: Duration) -> date:
    """The date `length` after `today`, in calendar months. Huge lengths are capped."""
    days = round(min(length.seconds / DAY, 2_000_000))
    if today.year + days // 360 + 1 >= date.max.year:
        return date.max
    if length.unit < 30 * DAY:
        return today + timedelta(days=days)
    months, days = divmod(days, 30)
    last = _month_end(today, months)
    return last.replace(day=min(today.day, last.day)) + timedelta(days=days)


def take_dates(sheet: UnreadText, today: date) -> list[FoundDate]:
    """Every date, in the order typed. All but the weak ones are crossed out."""
    found: list[FoundDate] = []
    readers = (_calendar_dates, _numeric_dates, _near_days, _weeks, _counted, _month_days)
    for reader in (_lunar_dates, _festivals, *readers):
        for each in reader(sheet, today):
            if sheet.before(each.start, r"\bon|\bby|\buntil|\bbefore"):
                each = replace(each, weak=False)
            if not each.weak:
                sheet.cross(each.start, each.end)
            found.append(each)
    return sorted(found, key=lambda each: each.start)


def take_gaokao(sheet: UnreadText, today: date) -> date | None:
    """The first day of the gaokao, if the text names it: 7 June, of the year given or the next."""
    for match in sheet.take(rf"{_ZH_YEAR}的?(?:高考|\bgaokao\b)"):
        return next(iter(_resolve(_year(match["year"], today), 6, 7, today + timedelta(1))), None)
    return None


def _weekday(word: str) -> int:
    if word.isdigit():
        return int(word) - 1
    if word.isascii():
        return _EN_WEEKDAYS.split().index(word[:3])
    return min("一二三四五六日天".index(word), 6)


def _month_end(today: date, months: int) -> date:
    year, month = divmod(today.year * 12 + today.month - 1 + months, 12)
    return date(year, month + 1, calendar.monthrange(year, month + 1)[1])


def _month(word: str) -> int:
    return _MONTHS.split().index(word[:3]) + 1 if "a" <= word[0] <= "z" else int(number(word))


def _year(word: str | None, today: date) -> int | None:
    if word is None:
        return None
    if word in "今明后":
        return today.year + "今明后".index(word)
    return int("".join(str(int(number(char))) for char in word))


def _resolve(year: int | None, month: int, day: int, today: date) -> tuple[date, ...]:
    """That date if it exists; with no year, the next time it comes round."""
    for candidate in (today.year, today.year + 1) if year is None else (year,):
        try:
            found = date(candidate, month, day)
        except ValueError:
            continue
        if year is not None or found >= today:
            return (found,)
    return ()


def _lunar_dates(sheet: UnreadText, today: date) -> Iterator[FoundDate]:
    for match in sheet.find(_LUNAR):
        named = {None: 1, "正": 1, "冬": 11, "腊": 12}.get(match["month"])
        if not (named or match["marked"] or match["leap"] or match["day"][0] in "初廿"):
            continue
        month = named or _month(match["month"])
        day = int(number(match["day"].removeprefix("初").replace("廿", "二十")))
        year = _year(match["year"], today)
        years = [year] if year else range(today.year - 1, today.year + 2)
        days = [d for y in years for d in lunar_dates(y, month, day, leap=bool(match["leap"]))]
        # A short month has no 30th, and the next year that has one is not what was meant.
        days = [d for d in days if year or 0 <= (d - today).days < (731 if match["leap"] else 385)]
        yield FoundDate(*match.span(), tuple(days[:1]))


def _festivals(sheet: UnreadText, today: date) -> Iterator[FoundDate]:
    """A holiday is a date only where a date would stand: not in "buy a gift for Christmas"."""
    names = f"{ENGLISH_FESTIVAL}|{chinese_festival()}" if rx(HAN).search(sheet.text) else ""
    for match in sheet.find(rf"{_ZH_YEAR}的?(?P<name>{names or ENGLISH_FESTIVAL})(?:[那当]天)?"):
        start, end = match.span()
        leads = sheet.before(start, r"\A|\b(?:on|by|until|till?|before|me)|[,;。在到至从我]")
        if leads and sheet.after(end, _AFTER_A_FESTIVAL):
            year = _year(match["year"], today)
            days = (
                festival_in(match["name"], year) if year else [next_festival(match["name"], today)]
            )
            yield FoundDate(start, end, tuple(filter(None, days)), festival=True)


def _calendar_dates(sheet: UnreadText, today: date) -> Iterator[FoundDate]:
    for pattern in _CALENDAR_DATES:
        for match in sheet.find(pattern):
            year, month = _year(match["year"], today), _month(match["month"])
            # The weekday in "Monday, June 7" or "6月7日周一" is not a second date.
            head = sheet.before(match.start(), rf"\b{_EN_WEEKDAY},?")
            tail = sheet.after(match.end(), rf"\(?{_WEEK}{_ZH_WEEKDAY}\)?|\({_EN_WEEKDAY}\)")
            options = _resolve(year, month, int(number(match["day"])), today)
            named = head or tail
            if named and options and weekdays_in(named[0].strip(" ,()")) != [options[0].weekday()]:
                options = ()
            yield FoundDate((head or match).start(), (tail or match).end(), options)
    for pattern in _MONTH_ENDS:
        for match in sheet.find(pattern):
            year = _year(match["year"], today)
            firsts = _resolve(year, _month(match["month"]), 1, today.replace(day=1))
            yield FoundDate(*match.span(), tuple(_month_end(first, 0) for first in firsts))
    for match in sheet.find(r"(?:\bthe )?\bend of (?:the |this |(next) )?month\b|(下)?个?本?月底"):
        yield FoundDate(*match.span(), (_month_end(today, 1 if match[1] or match[2] else 0),))
    for match in sheet.find(r"(?:\bthe )?\bend of (?:the |this )?year\b|(?<!明)今?年底"):
        yield FoundDate(*match.span(), (date(today.year, 12, 31),))


def _numeric_dates(sheet: UnreadText, today: date) -> Iterator[FoundDate]:
    chinese = bool(rx(HAN).search(sheet.typed))
    pattern = r"(?<![\d/.:-])(\d{1,2})([/.-])(\d{1,2})(?:\2(\d{4}|\d\d))?(?![\d/:]|[.-]\d)([日号])?"
    for match in sheet.find(pattern):
        first, second = int(match[1]), int(match[3])
        certain = bool(match[5] or len(match[4] or "") == 4)
        certain |= bool(sheet.after(match.end(), rf"(?:[早晚]上|[上中下]午) {SMALL} [点:]"))
        examined = sheet.after(match.end(), "(?:期[中末]|[高中月会联模统])?考")
        alone = match[0] == sheet.text.strip()
        if not (certain or match[2] == "/" or alone or examined):
            continue
        year = int(match[4].rjust(3, "0").rjust(4, "2")) if match[4] else None
        options = _resolve(year, first, second, today)
        if first != second and not (chinese and options):
            options += _resolve(year, second, first, today)
        yield FoundDate(*match.span(), options, weak=not certain, toss_up=len(options) > 1)


def _near_days(sheet: UnreadText, today: date) -> Iterator[FoundDate]:
    for pattern, offset in _NEAR_DAYS.items():
        for match in sheet.find(pattern):
            yield FoundDate(*match.span(), (today + timedelta(days=offset),), spoken=True)
    # 明天的 names a time only when one follows.
    for match in sheet.find(rf"([今明])天的(?=[早晚上中下]|{SMALL}[点:])"):
        yield FoundDate(*match.span(), (today + timedelta(days="今明".index(match[1])),))


def _weeks(sheet: UnreadText, today: date) -> Iterator[FoundDate]:
    monday = today - timedelta(days=today.weekday())
    for match in sheet.find(
        rf"(?:\b(?P<which>next week|next|last|this coming|this|coming) (?:on )?)?"
        rf"\b(?P<en>{_EN_WEEKDAY}|weekend)\b(?!')(?P<later> (?:of )?next week\b)?"
        rf"|(?P<zh_which>下下|下|这|本|(?<![早晚])上)?个?{_WEEK}(?P<zh>{_ZH_WEEKDAY}|末)"
    ):
        word, which = match["en"] or match["zh"], match["which"] or match["zh_which"] or ""
        if sheet.typed[match.start() : match.end()] == "SAT":
            continue
        weekday = 5 if word in ("weekend", "末") else _weekday(word)
        coming = today + timedelta(days=(weekday - today.weekday()) % 7)
        weeks = {"下下": 2, "下": 1, "next": 1, "这": 0, "本": 0, "上": -1, "last": -1}.get(which)
        if match["later"] or which.endswith("week"):
            weeks = 1
        options = [coming if weeks is None else monday + timedelta(days=7 * weeks + weekday)]
        if which == "next" and today < coming < options[0]:
            options.append(coming)
        weak = not which and word in ("sat", "sun")
        yield FoundDate(*match.span(), tuple(options), weak, weekly=not which, partial=not which)


def _counted(sheet: UnreadText, today: date) -> Iterator[FoundDate]:
    for length in find_durations(sheet):
        head = sheet.before(length.start, r"\b(?:in|after|within)(?: about)?|再?过")
        tail = sheet.after(length.end, r"from (?:now|today)\b|later\b|'? time\b|away\b|[之以]?后")
        if length.unit >= DAY and (head or tail):
            start, end = head.start() if head else length.start, tail.end() if tail else length.end
            yield FoundDate(start, end, (days_later(today, length),), counted=True)


def _month_days(sheet: UnreadText, today: date) -> Iterator[FoundDate]:
    for match in sheet.find(
        rf"(?P<month>下个?月|这个?月|本月)? (?P<zh>{SMALL}) [号日](?![\d线楼])"
        r"|\bthe (?P<en>\d{1,2})(?:st|nd|rd|th)\b(?! (?:chapter|unit|lesson|question|problem))"
        r"(?P<later> of next month)?"
    ):
        options = _month_day(match, today)
        bare = not (match["month"] or match["later"])
        yield FoundDate(*match.span(), options, weak=bare, partial=bare)


def _month_day(match: re.Match[str], today: date) -> tuple[date, ...]:
    day = int(number(match["zh"] or match["en"]))
    if match["later"] or match["month"]:
        months = [1 if match["later"] or match["month"][0] == "下" else 0]
    else:
        months = [0, 1] if day >= today.day else [1, 2]
    ends = (_month_end(today, offset) for offset in months)
    return tuple(end.replace(day=day) for end in ends if 1 <= day <= end.day)[:1]
