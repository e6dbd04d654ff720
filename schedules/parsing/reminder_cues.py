"""Finds a reminder's cues: the words that say when, as opposed to the words of its task."""

from dataclasses import dataclass, replace
from datetime import date

from schedules.parsing.dates import WEEKDAYS, FoundDate, take_dates, weekdays_in
from schedules.parsing.durations import DAY, find_durations
from schedules.parsing.time_of_day import FoundClock, FoundPeriod, find_clocks, find_periods
from schedules.parsing.typed_text import NUMBER, UnreadText, rx

_EVERY = r"\b(?:every|each)"
_UNSUPPORTED = (
    rf"{_EVERY} (?:other|second|few|half(?: an)?|(?!1 day|one day){NUMBER}(?:st|nd|rd|th)?|first"
    rf"|last) (?:(?:sec|second|min|minute|hour|hr|day|week|month|year|h|m)s?\b|{WEEKDAYS})"
    rf"|{_EVERY} (?:second|minute|hour|month|year|fortnight|\d{{1,2}}(?:st|nd|rd|th))\b"
    r"|\b(?:hourly|monthly|yearly|annually|fortnightly|biweekly)\b"
    rf"|\b(?:twice|{NUMBER} times) (?:a|per) (?:day|week|month)\b|\bonce a month\b"
    rf"|每[隔过]? (?:{NUMBER}|半)? 个?半?(?:小时|钟头|分钟|秒|月|年)"
    r"|每[隔过]? (?:[2-9二两三四五六七八九十]|\d\d) 个?(?:天|周|星期)|每?隔一?[天周]|[单双]周"
)
_DAILY = rf"{_EVERY} (?:single )?day\b|\b(?:daily|nightly)\b|每一?[天日]|天天"
_DAY_PART = rf"{_EVERY}(?= (?:morning|afternoon|evening|night)\b)|每(?=[早晚])"
_WEEKLY = rf"{_EVERY} week\b|\bweekly\b|\bonce a week\b|每个?(?:周|星期|礼拜)"
_EXCEPT = (
    rf"(?:\b(?:except|but not|not)(?: on| for)?|除了?) ({WEEKDAYS})(?:以?外)?|((?>{WEEKDAYS}))除外"
)
_VAGUE = (
    r"\bnext (?:week|month|year|term)\b(?!')"
    r"|\bin (?:a few|several) (?:minutes|mins|hours|days|weeks)"
    r"|下下?个?(?:周|星期|礼拜|月)|明年|过?几(?:分钟|个?小时|天)后?"
)
_LIMIT = (
    rf"\b(?:until|till)\b|\bfor (?:the next )?(?:{NUMBER}|a) (?:day|week|month)s?\b|直到|为止"
    rf"|(?:连续|持续){NUMBER}"
)
_ZONE = r"\b(?:utc|gmt)(?:[+-]\d{1,2})?\b|\b(?:[ecmp][sd]t|bst|cet)\b|\b(?:beijing|uk|london) time"
_LONGEST_GROUP = 12  # a group's cues are compared in pairs
_JOINT = r"[\s,]{0,4}(?:(?:on|at|from|starting|and|or|to|[的在和或到至、~-])[\s,]{0,4})?"
_TOPICAL = r"\b(?:for|about|of|from|due(?: on| by)?|the|my|is(?: on)?)"


@dataclass(frozen=True, slots=True)
class Delay:
    start: int
    end: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Lead:
    """How long before the time named: "10 minutes before"."""

    start: int
    end: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Recurrence:
    start: int
    end: int
    weekdays: tuple[int, ...] = ()  # none for "weekly", which takes its day from elsewhere
    excluded: bool = False
    weak: bool = False


@dataclass(frozen=True, slots=True)
class Unsupported:
    start: int
    end: int
    weak: bool = False  # may be part of the task, as in "plan next week"


Cue = Delay | Lead | Recurrence | Unsupported | FoundDate | FoundClock | FoundPeriod


def find_groups(typed: str, today: date) -> list[list[Cue]]:
    """Groups of adjacent cues, in the order typed, without words that only look like a time."""
    sheet = UnreadText(typed)
    whole = sheet.text
    cues: list[Cue] = [*_recurrences(sheet), *_delays(sheet), *take_dates(sheet, today)]
    for cue in cues:
        sheet.cross(cue.start, cue.end)
    cues += [Unsupported(*match.span(), weak=True) for match in sheet.take(_VAGUE)]
    cues += [*find_periods(sheet), *_range_starts(sheet, find_clocks(sheet))]
    sheet.text = whole

    groups: list[list[Cue]] = []
    for cue in sorted(cues, key=lambda cue: cue.start):
        end = groups[-1][-1].end if groups else 0
        adjacent = cue.start <= end or rx(_JOINT).fullmatch(whole, end, cue.start)
        if groups and adjacent and len(groups[-1]) < _LONGEST_GROUP:
            groups[-1].append(cue)
        else:
            groups.append([cue])
    return [kept for group in groups if (kept := _without_lookalikes(sheet, group))]


def _range_starts(sheet: UnreadText, clocks: list[FoundClock]) -> list[FoundClock]:
    """Reads "7 to 8pm" as 7pm."""
    starts: list[FoundClock] = []
    for clock in clocks:
        first = starts[-1] if starts and not clock.weak else None
        # "15 to noon" is no range.
        backwards = first and first.weak and first.hour > max(clock.hour, 12)
        if (
            first
            and not backwards
            and rx(" (?:to|[-~到至]) ").fullmatch(sheet.text, first.end, clock.start)
        ):
            shared = clock.meridiem if first.hour % 12 <= clock.hour % 12 else ""
            starts[-1] = replace(
                first, end=clock.end, meridiem=first.meridiem or shared, weak=False
            )
        else:
            starts.append(clock)
    return starts


def _recurrences(sheet: UnreadText) -> list[Cue]:
    cues: list[Cue] = [
        Unsupported(*match.span(), weak=match[0].endswith("ly"))
        for match in sheet.take(_UNSUPPORTED)
    ]
    cues += [Recurrence(*match.span()) for match in sheet.take("每个?(?:周|星期)一次")]
    for match in sheet.take(_EXCEPT):
        cues.append(Recurrence(*match.span(), tuple(weekdays_in(match[1] or match[2])), True))
    for match in sheet.find(rf"({_EVERY}(?: week on)? |每周的|每个?逢?)?({WEEKDAYS})"):
        days = weekdays_in(match[2])
        plural = rx(r"(?:day|end|night)s\b|工作日|平日").search(match[2])
        plural = plural or sheet.after(match.end(), r"(?:morning|afternoon|evening|night)s\b")
        several = len(days) > 1 and not rx("weekend|周末").fullmatch(match[2])
        if match[1] or plural or several:
            if not match[1] and sheet.before(match.start(), r"\b(?:this|next)|[这本下]个?"):
                cues.append(Unsupported(*match.span()))  # several days, but of one week only
            else:
                cues.append(Recurrence(*match.span(), tuple(days)))
            sheet.cross(*match.span())
    for pattern, weekdays in ((f"{_DAILY}|{_DAY_PART}", tuple(range(7))), (_WEEKLY, ())):
        for match in sheet.take(pattern):
            adjective = match[0].endswith("ly") or match[0] == "每日"
            cues.append(Recurrence(*match.span(), weekdays, weak=adjective))
    return cues


def _delays(sheet: UnreadText) -> list[Cue]:
    cues: list[Cue] = []
    for length in find_durations(sheet):
        start, end = length.start, length.end
        early = sheet.before(start, "提前"), sheet.after(end, r"(?:before|early|earlier)\b")
        head = sheet.before(start, r"\b(?:in|after)(?: about| like| another)?|再?过")
        tail = sheet.after(end, r"from now\b|later\b|'? time\b|[之以过]?后")
        if any(early):
            head, tail = early
        elif length.unit >= DAY:
            continue
        elif not (head or tail or sheet.before(start, r"\A|\Aremind me|\btimer for")):
            sheet.cross(start, end)  # part of the task, so its number is not an hour
            continue
        start, end = head.start() if head else start, tail.end() if tail else end
        cues.append((Lead if any(early) else Delay)(start, end, length.seconds))
        sheet.cross(start, end)
    return cues


def _without_lookalikes(sheet: UnreadText, group: list[Cue]) -> list[Cue]:
    start, end = group[0].start, group[-1].end
    timed = any(isinstance(cue, FoundClock) and not cue.weak for cue in group)
    if not timed and len(group) == 1 and sheet.after(end, "的"):
        return []
    if not timed and start > 0 and sheet.before(start, _TOPICAL):
        return []
    if len(group) == 1:
        cue = group[0]
        closing = sheet.after(end, r"[.!。]? \Z")
        if isinstance(cue, FoundPeriod):
            marked = cue.today or rx(r"in the|at\b|[^a-z]{2}").match(sheet.text, start)
            return group if marked or (start == 0 and closing) else []
        if isinstance(cue, Recurrence | Unsupported) and cue.weak:
            adverb = closing and sheet.text[start:end].endswith("ly")
            return group if adverb or sheet.before(start, r"\A|\bme|\A提醒我") else []
        if getattr(cue, "weak", False):
            alone = sheet.before(start, r"\A") and (closing or sheet.after(end, "提醒|叫"))
            return group if alone else []

    kept = [cue for cue in group if not _is_stray_number(sheet, cue, group)]
    if all(getattr(cue, "weak", False) for cue in kept) and not sheet.before(start, r"\A|\bme"):
        return []
    zone = sheet.after(end, _ZONE) or sheet.before(start, "(?:北京|美国|美东|英国|纽约|伦敦)时间")
    limit = rx(_LIMIT).search(sheet.text, max(start - 12, 0), end + 80)
    if zone or (limit and any(isinstance(cue, Recurrence) for cue in kept)):
        kept.append(Unsupported(end, end))
    return kept


def _is_stray_number(sheet: UnreadText, cue: Cue, group: list[Cue]) -> bool:
    """Whether a bare number belongs to the task, as in "tomorrow 5 problems"."""
    if not (isinstance(cue, FoundClock) and cue.weak):
        return False
    if any(isinstance(other, Delay) for other in group):
        return True
    if cue is group[0] and len(group) > 1 and isinstance(group[1], FoundPeriod):
        return not sheet.before(cue.start, r"\A|\bme") and group[1].today
    if cue is group[0] or all(isinstance(other, FoundClock) for other in group):
        return not sheet.before(cue.start, r"\A|\bme|\bfrom")
    if any(isinstance(other, FoundClock) and not other.weak for other in group):
        return True
    marked = cue.minute or rx(r"一点|\d+\.00").fullmatch(sheet.text, cue.start, cue.end)
    return not (marked or cue is not group[-1] or sheet.after(cue.end, r"\Z|to\b|,|提醒|叫"))
