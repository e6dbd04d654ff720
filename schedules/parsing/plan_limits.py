"""Takes the limits of a study plan out of typed text: minutes, days off, dates, reminder time."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from schedules.parsing.dates import WEEKDAYS, FoundDate, days_later, take_dates, weekdays_in
from schedules.parsing.durations import DAY, Duration, find_durations
from schedules.parsing.time_of_day import find_clocks, find_periods, hh_mm
from schedules.parsing.typed_text import GAP, HAN, NUMBER, SMALL, Span, UnreadText, number, rx
from schedules.study_plans.layout import MAX_DAYS

EXAM = (
    r"\b(?:(?:final|mid-?term|mock) )?(?:exam(?:ination)?|test|final|mid-?term|quiz|gaokao)s?\b"
    r"|\bpaper\s\d\b"
    r"|(?:期[末中])?(?:考试|测验)|期[末中]考?|[高中月会联模统]考|[一二三]模|考研|(?<![思参])考(?!虑)"
)
_DAYS = r"\b(?:(?:every|each|on|at|the) ){0,2}"
_OFF_BEFORE = (
    r"\b(?:no(?: (?:study|studying|work|tasks|lessons))?|not|never|nothing|except(?: for)?"
    r"|excluding|skip(?:ping)?|without|avoid|rest(?:ing)?|rest days?(?: is| are|:)?|free up"
    r"|(?:a )?(?:days? off|break)|off|busy|away|block(?: out)?|drop|remove|(?:on )?holiday"
    r"|(?:can'?t|cannot|can not|don'?t|do not|won'?t)(?: want to)? (?:study|do|work|make|schedule))"
    r"(?: (?:on|at|the|from|every)\b){0,2}|除了?|跳过|避开|不含|不包括|去掉|空出|休息日[是为:]?"
    r"|(?:不要|别)(?:安排)?在?"
)
_OFF_AFTER = (
    r"(?:(?:is|are|as|should be|i'?m|i am|i) )?(?:an? )?(?:off|rest(?: days?)?|busy|away|blocked"
    r"|excluded|clear|empty)\b"
    r"|(?:这天|那天|我|都|要|也|想|得|需要|改[成为]|让[他她]|留){0,3}"
    r"(?:休息?(?:一天)?|放假|除外|没空|没时间|有事|请假|空出来|[空留]着|不行|[不别][用要能想]?"
    r"(?:学习?|复习|安排|排)(?:任务|学习)?)"
)
_ON_BEFORE = (
    r"\b(?:(?:study|work)(?: on)?|add|include|including|use|also(?: on)?|no (?:rest|break)(?: on)?"
    r"|(?:don'?t|do not) (?:rest|skip)(?: on)?)|加上|取消"
)
_ON_AFTER = (
    r"(?:too|as well|back|(?:is|are) (?:fine|ok|okay))\b"
    r"|也?不[用要]?休息|(?:也|照常)(?:要|可以|能)?(?:学习?|复习|安排|排)(?:任务|学习)?|的?休息"
)
_IN_PLACE_OF = r"\binstead of|[改换][成为到]在?"
_ONLY_BEFORE = r"\b(?:only|just)(?: (?:study|free))?(?: on| at)?|只[有在能]{0,2}|仅在?"
DAILY = (
    r"(?:\b(?:a|per|each|every)|/) (?:day|night|evening|morning|afternoon)\b|\bdaily\b"
    r"|每[天日]?(?:晚上?|早上|下午)|每[天日]|/天"
)
_WEEKLY = r"(?:\b(?:a|per|each|every)|/) week\b|\bweekly\b|[每一]个?(?:周|星期)"
_LENGTH = r"(?:个?半?小时|分钟|h\b|hours?|hrs?|min)"
_FROM = r"\b(?:from|(?:start(?:ing|s)?|begin(?:ning|s)?)(?: on| from)?)|从"
_ONWARDS = r"[再才]?开始(?!考)|起|onwards?\b"
_DEADLINE = (
    r"\b(?:by|until|till?|before|to|due|ends?|ending|finish|deadline)\b"
    r"|[到至前]|截止|结束|[学背]完|完成"
)
_REMIND = r"\bremind(?:ers?)?\b(?: (?:me|them|him|her))?|\b(?:ping|push|notify)\b|提醒我?|推送|叫我"


@dataclass(frozen=True, slots=True)
class Dates:
    end: date | None
    blocked: tuple[date, ...]
    unclear: str
    start: date | None
    unused: tuple[Span, ...] = ()  # dates that were found, but are none of the above
    ends: tuple[tuple[int, date], ...] = ()  # every exam or deadline, and where it stands


def take_push_time(sheet: UnreadText) -> str | None:
    """The time of day that follows or comes before "remind"."""
    asks = list(sheet.find(_REMIND))
    if not asks:
        return None
    ask = asks[0]
    periods = find_periods(sheet)

    def distance(start: int, end: int) -> int:
        return max(start - ask.end(), ask.start() - end)

    clocks = [each for each in find_clocks(sheet) if not each.weak]
    clock = min(clocks, key=lambda each: distance(each.start, each.end), default=None)
    anchor = clock or min(periods, key=lambda each: distance(each.start, each.end), default=None)
    if anchor is None or distance(anchor.start, anchor.end) > 30:
        return None
    period = min(periods, key=lambda each: abs(each.start - anchor.start), default=None)
    beside = period and max(period.start - anchor.end, anchor.start - period.end) <= 2
    readings = period.usual() if period else ()
    if clock:
        # "An hour each evening, remind me at 7" settles the hour, but cannot overrule "07:00".
        readings = clock.readings()
        if period and (beside or len(readings) > 1):
            readings = clock.readings(period.period)
    if not readings:
        return None
    for cue in (anchor, period if period and beside else anchor):
        sheet.cross(cue.start, cue.end)
    sheet.cross(*ask.span())
    return hh_mm(readings[0])


def take_weekdays(sheet: UnreadText, *, listed: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The weekdays to rest on and to study on. With `listed`, days just named are study days."""
    rest: set[int] = set()
    study: set[int] = set()
    head: re.Match[str] | None
    tail: re.Match[str] | None
    for match in _weekday_lists(sheet):
        start, end = match.span()
        # "Rest on Mondays instead" also takes away a rest day that it does not name.
        swap = sheet.after(end, r"(?:off )?instead") or sheet.before(start, _IN_PLACE_OF)
        if swap or sheet.before(start, r"\b(?:this|next)|[这本下]个?"):
            continue
        days = set(weekdays_in(match[1]))
        keep, free = sheet.before(start, r"\b(?:keep|leave)"), sheet.after(end, r"free\b")
        only = sheet.before(start, _ONLY_BEFORE), sheet.after(end, r"only\b")
        on = sheet.before(start, _ON_BEFORE), sheet.after(end, _ON_AFTER)
        off = sheet.before(start, _OFF_BEFORE), sheet.after(end, _OFF_AFTER) or free
        # In "no rest on Sundays" and "can't study on Sundays", the longer phrase is the meaning.
        on_wins = bool(on[0] and (not off[0] or on[0].start() < off[0].start()))
        if on[1] and "休息" in on[1][0] and "不" not in on[1][0] and not on[0]:
            on = (None, None)
        undo = sheet.before(start, r"\b(?:remove|drop|cancel|no)|去掉")
        if undo and (label := sheet.after(end, r"(?:rest(?: days?)?|breaks?|off)\b|的?休息日?")):
            head, tail = undo, label
            study |= days
        elif rest and not on[0] and (same := sheet.after(end, r"(?:too|as well)\b")):
            head, tail = None, same  # "Sundays off, Saturdays too"
            rest |= days
        elif any(only):
            head, tail = only
            rest |= set(range(7)) - days
            study |= days
        elif (on_wins and not (off[1] and not on[1])) or (on[1] and not off[0]):
            head, tail = on
            study |= days
        elif any(off):
            head, tail = off[0] or keep, off[1] or sheet.after(end, "[以之]?外")
            rest |= days
        elif listed and (len(days) > 2 or rx(r"days\b|ends\b").search(match[1])):
            # Days merely listed, as in "an hour on weekdays", are the study days.
            head, tail = None, None
            study |= days
        elif listed and study and sheet.after(end, rf"(?:每天)?学? (?:{NUMBER}|半) {_LENGTH}"):
            head, tail = None, None  # "工作日1小时，周末3小时"
            study |= days
        else:
            continue
        sheet.cross(head.start() if head else start, tail.end() if tail else end)
    return tuple(sorted(rest)), tuple(sorted(study - rest))


def _weekday_lists(sheet: UnreadText) -> list[re.Match[str]]:
    """Each list of weekdays. "Study on Sundays, Mondays off" has two."""
    pattern = rx(rf"(?:{_DAYS}|每个?)?({WEEKDAYS})")
    found: list[re.Match[str]] = []
    for match in pattern.finditer(sheet.text):
        start, end = match.span()
        comma = sheet.text.rfind(",", start, end)
        headed = sheet.before(start, rf"{_ON_BEFORE}|{_OFF_BEFORE}|{_ONLY_BEFORE}")
        if comma > 0 and headed and sheet.after(end, rf"{_OFF_AFTER}|{_ON_AFTER}"):
            found += pattern.finditer(sheet.text, start, comma)
            found += pattern.finditer(sheet.text, comma, end)
        else:
            found.append(match)
    return found


def take_lengths(sheet: UnreadText, study_days: int) -> list[tuple[Duration, int]]:
    """Each length of study, with its minutes a day. Of a range, the lower end counts."""
    found = []
    for length in find_durations(sheet):
        if length.unit >= DAY:
            continue
        start, end, seconds = length.start, length.end, length.seconds
        if low := sheet.before(start, rf"(?<!\bfrom\s)(?<!从)({NUMBER}) (?:to|or|[-~到至])"):
            start, seconds = low.start(), number(low[1]) * length.unit
        weekly = sheet.after(end, _WEEKLY) or sheet.before(
            start, rf"(?:{_WEEKLY})[学有能共]{{0,2}}"
        )
        minutes = seconds / 60 / (max(study_days, 1) if weekly else 1)
        rate = weekly or sheet.after(end, DAILY) or sheet.before(start, "一天[能学有]{0,2}")
        if rate:
            start, end = min(start, rate.start()), max(end, rate.end())
        sheet.cross(start, end)
        found.append((Duration(start, end, seconds, length.unit), int(minutes + 0.01)))
    sheet.take(DAILY)
    return found


def take_plan_dates(sheet: UnreadText, today: date) -> Dates:
    """The start and end of the plan, the dates to keep free, and any date that is unclear."""
    ends: list[tuple[bool, date, Span]] = []
    unused: list[Span] = []
    blocked: set[date] = set()
    unclear, first = "", None
    for run in _runs(sheet, take_dates(sheet, today)):
        start, stop = run[0].start, run[-1].end
        tail = sheet.after(
            stop, rf"(?:-|to|到|至) ({SMALL})[日号]?(?! [a-z]{{0,3}}(?:min|hour|小时|分))"
        )
        stop = tail.end() if tail else stop
        off = sheet.before(start, _OFF_BEFORE), sheet.after(stop, rf"{_OFF_AFTER}|free\b")
        near_exam = bool(
            sheet.before(start, rf"(?:{EXAM})[^,;。{GAP}]{{0,20}}")
            or sheet.after(stop, rf"[^,;。{GAP}]{{0,6}}(?:{EXAM})")
        )
        if all(each.weekly for each in run):
            # "高考数学 周三补习" and "每周三考试" do not say that the exam is on Wednesday.
            near_exam = not sheet.before(start, r"每个?|\b(?:every|each)") and bool(
                sheet.before(start, rf"(?:{EXAM})(?: (?:is|on|[是在:])){{0,2}}")
                or sheet.after(stop, rf"(?:有|就?要|{HAN}{{2}})? (?!高考)(?:{EXAM})")
            )
        opening = sheet.before(start, _FROM) or sheet.after(stop, _ONWARDS)
        if sheet.before(start, rf"(?:{EXAM}) (?:{_FROM}|[是在]?从?)") and not sheet.after(
            stop, "开始(?:复习|学|准备)"
        ):
            opening = None
        if not (any(off) or near_exam or opening):
            # A weekday alone is more often a habit ("周末2小时") than the plan's last day.
            habit = all(each.weekly for each in run) and not _is_deadline(sheet, start, stop)
            if habit or all(each.weak for each in run):
                continue
        if any(off) and any(each.festival or each.weekly for each in run):
            unused.append((start, stop))  # a holiday or a weekday may be more than one day
        elif bad := [each for each in run if not each.options or each.toss_up]:
            unclear = unclear or sheet.typed[bad[0].start : bad[0].end].strip()
            unused.append((start, stop))
        elif any(off):
            blocked |= _days_of(sheet, run, int(number(tail[1])) if tail else 0)
            start, stop = off[0].start() if off[0] else start, off[1].end() if off[1] else stop
        elif opening:
            # "Term starts on" is not the plan's start.
            if not sheet.before(start, r"(?<!plan\s)\b(?:starts|begins)(?: on)?"):
                first = run[0].options[0]
            ends += [(near_exam, each.options[0], (start, stop)) for each in run[1:][-1:]]
        else:
            ends.append((near_exam, run[0 if near_exam else -1].options[0], (start, stop)))
            unused += [(start, stop)] if len(run) > 1 else []
        sheet.cross(start, stop)
    # Of several exams the first is the deadline.
    exams = [day for is_exam, day, _ in ends if is_exam]
    end = min(exams) if exams else ends[-1][1] if ends else None
    unused += [span for _, day, span in ends if day != end]
    every = tuple((span[0], day) for _, day, span in ends)
    return Dates(end, tuple(sorted(blocked)), unclear, first, tuple(unused), every)


def loose_days(sheet: UnreadText, today: date) -> list[Span]:
    """The spans of weekdays and dates that are not marked as a day off, a start or a deadline."""
    weekly = [match.span() for match in sheet.find(rf"(?:{_DAYS}|每个?)?{WEEKDAYS}")]
    runs = _runs(sheet, take_dates(UnreadText(sheet.text), today))
    return [
        (start, end)
        for start, end in [*weekly, *((run[0].start, run[-1].end) for run in runs)]
        if not (
            _is_deadline(sheet, start, end)
            or sheet.before(start, rf"{_OFF_BEFORE}|{_ONLY_BEFORE}|{_FROM}")
            or sheet.after(end, rf"{_OFF_AFTER}|{_ONWARDS}|(?:free|only)\b")
            or (
                sheet.before(start, rf"(?:{EXAM})[^,;。\d]{{0,20}}")
                and not any(run[-1].end <= start for run in runs)
            )
            or sheet.after(end, rf"[^,;。]{{0,6}}(?:{EXAM})")
        )
    ]


def has_a_role(sheet: UnreadText, start: int, end: int) -> bool:
    """Whether weekdays are marked as days off, or as one date: a start, a deadline or an exam."""
    one_date = rf"{_FROM}|\b(?:by|until|till?|before)"
    single = len(weekdays_in(sheet.text[start:end])) == 1
    return bool(
        sheet.before(start, _OFF_BEFORE)
        or sheet.after(end, rf"{_OFF_AFTER}|free\b")
        or (single and sheet.before(start, rf"{one_date}|(?:{EXAM})(?: (?:is|on|[是在])){{0,2}}"))
        or sheet.before(start, r"\b(?:this|next)|[这本下]个?")
    )


def _is_deadline(sheet: UnreadText, start: int, end: int) -> bool:
    return bool(
        sheet.before(start, rf"(?:{_DEADLINE})(?: (?:is|on|the|[是在]))?")
        or sheet.after(end, rf"[之以]?(?!到|至|to\b)(?:{_DEADLINE})")
    )


def take_loose_start(sheet: UnreadText, today: date) -> date | None:
    """The start date in "starting next week". "Exam next month" is too vague, and gives None."""
    start = None
    for match in sheet.find(r"\bnext (week|month)\b|下个?(周|星期|礼拜|月)"):
        opening = sheet.before(match.start(), _FROM) or sheet.after(match.end(), _ONWARDS)
        if not opening or sheet.before(match.start(), rf"(?:{EXAM}) (?:{_FROM})?"):
            continue
        sheet.cross(*match.span())
        if (match[1] or match[2]) in ("month", "月"):
            start = (today.replace(day=1) + timedelta(days=31)).replace(day=1)
        else:
            start = today + timedelta(days=7 - today.weekday())
    return start


def take_span(sheet: UnreadText, today: date) -> date | None:
    """The end that a bare length gives: "a two-week plan", "还有30天"."""
    for length in find_durations(sheet):
        if length.unit >= DAY and not sheet.after(length.end, r"(?:a|per) week|off\b|old\b|ago\b"):
            sheet.cross(length.start, length.end)
            return days_later(today, length)
    return None


def _runs(sheet: UnreadText, dates: list[FoundDate]) -> list[list[FoundDate]]:
    runs: list[list[FoundDate]] = []
    joint = rx(r" (?:and|or|to|until|through|[、和与到至~-]) ")
    for each in dates:
        if runs and joint.fullmatch(sheet.text, runs[-1][-1].end, each.start):
            runs[-1].append(each)
        else:
            runs.append([each])
    return runs


def _days_of(sheet: UnreadText, run: list[FoundDate], last_day: int) -> set[date]:
    days = [run[0].options[0]]
    for earlier, each in pairwise(run):
        day = each.options[0]
        if each.weak:  # "1月5日到8日" stays in January
            day = days[-1] + timedelta(days=max(day.day - days[-1].day, 0))
        if rx("to|until|through|[到至~-]").search(sheet.text, earlier.end, each.start):
            days += _between(days[-1], (day - days[-1]).days)
        days.append(day)
    return {*days, *_between(days[-1], last_day - days[-1].day)}


def _between(first: date, count: int) -> list[date]:
    count = min(count, MAX_DAYS, (date.max - first).days)
    return [first + timedelta(days=offset + 1) for offset in range(count)]
