"""Reads a request for a reminder, or a new time for one, from plain Chinese and English."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from schedules.parsing.dates import DATE_WORD, FoundDate
from schedules.parsing.durations import DAY, find_durations
from schedules.parsing.reminder_cues import Cue, Delay, Lead, Recurrence, Unsupported, find_groups
from schedules.parsing.reminder_times import (
    Problem,
    When,
    firing_times,
    of_kind,
    still_ahead,
)
from schedules.parsing.short_answers import is_only_padding
from schedules.parsing.time_of_day import FoundClock, FoundPeriod
from schedules.parsing.typed_text import (
    GAP,
    HAN,
    MAX_READ,
    NUMBER,
    UnreadText,
    fold,
    peel,
    quoted,
    rx,
    trim,
)
from schedules.study_plans.layout import MAX_DAYS
from schedules.timers.recurrence import Repeat, next_moment

_ASK = (
    r"(?:\b(?:can|could|will|would) (?:you|u) )?(?:\b(?:please|pls|plz) )?"
    r"(?:\b(?:remind|ping|notify) (?:me|us)\b|\b(?:set|add|create) (?:me )?(?:an? )?"
    r"(?:reminder|alarm|timer)\b|\A reminder\b)(?: please\b)?"
    r"|(?:请你?|麻烦你?|能不能|可以|你能|记得|帮我|给我){0,3}"
    r"(?:提醒(?:我一下|一下我|下我|我们|我|一下)|[叫喊](?=我起)|(?:叫|喊|通知)我(?:一[下声])?"
    r"|[设定]置?一?个?(?:提醒|闹钟))"
)
_OPENERS = (
    r"(?:to|that|about|abt|of|please|pls|hey|hi|don'?t forget to)\b"
    rf"|(?:请你?|麻烦你?|能不能|可以|你能|帮我|给我|能)\Z|的时候|[之以]前(?!的)|左右|准时|记得|都|{GAP}"
)
_CLOSERS = r"\b(?:please|pls|thanks|thank you)|谢谢|好吗|可以吗|行吗|[吗吧哦]"
# Words just before a time (`_LEADS_IN`) or just after it (`_GOES_ON`) that change its meaning.
_LEADS_IN = (
    rf"(?:{DATE_WORD}|\b(?:first|second|third|fourth|last|next|\d(?:st|nd|rd|th))|第.个?|下|\d\.\d+)"
    r"(?:'s)?(?: (?:from|after|before|of|on|at|in|the|[的之以前后,])){0,3}"
)
_GOES_ON = (
    rf"[-/]\d|(?:(?:of|after|before|in|on|the|this|next|{NUMBER}) ){{0,3}}(?=[a-z\d])"
    rf"(?:{DATE_WORD})|(?:after|before) (?:next|the)\b"
)
# How a phrase that names a day begins, even if the day is unknown: "on Diwali".
_NAMES_A_DAY = r"(?:on|next|when|the (?:day|night|morning))\b(?! (?:my|the (?!day))\b)"
_ABOUT_A_DAY = rf"(?:\A|, |\b[io]n ).?(?:{DATE_WORD})(?:{DATE_WORD}|节|'s| ){{0,3}}(?:\Z|,|to\b)"
_SETS_A_DAY = rf"(?:\b(?:on|after|during)\s(?:[a-z']+\s)?|(?<!现)在)(?:{DATE_WORD})(?!'s|的)"
_MANNERS = r"[我你个]\Z|忘"


@dataclass(frozen=True, slots=True)
class ReminderRequest:
    text: str
    times: tuple[When, ...]  # two when the student must choose; none with a problem
    problem: Problem
    # Date or time words, as typed, that were left in the task or ignored.
    unread: str = field(default="", compare=False)


def read_reminder(text: str, now: datetime) -> ReminderRequest:
    """What to remind of and when. `now` is in the student's zone."""
    if len(text) > MAX_READ:
        return ReminderRequest(text, (), "")
    sheet = UnreadText(text)
    groups = find_groups(text, now.date())
    cues, doubtful = _choose(sheet, groups)
    task = _task(sheet, cues)
    times, problem = firing_times(cues, now)
    changing = _changes_the_time(sheet, cues, offered=bool(doubtful))
    if changing and problem != "unsupported":
        return ReminderRequest(task, (), "", changing)
    if doubtful and len(times) == 1:
        # "At 8pm to revise for the test on Friday" may mean tonight or Friday.
        times += firing_times(cues + doubtful, now)[0]
    distinct = {when.at.timestamp(): when for when in times}
    left = [(cue.start, cue.end) for group in groups for cue in group if cue not in cues]
    left = left or [match.span() for match in sheet.find(DATE_WORD)]
    unread = quoted(text[start:end] for start, end in left)
    return ReminderRequest(
        task, tuple(distinct[at] for at in sorted(distinct)[:2]), problem, unread
    )


def read_new_time(text: str, now: datetime, old: When) -> ReminderRequest:
    """A reminder's new time. What the text leaves out, the day or the hour, stays as it was."""
    if len(text) > MAX_READ:
        return ReminderRequest("", (), "")
    if (shift := _shift(text)) is not None:
        if abs(shift) > MAX_DAYS * DAY:
            return ReminderRequest("", (), "too_far")
        at = old.at + timedelta(seconds=shift)
        if old.repeat:
            days = sorted(
                (day + (at.date() - old.at.date()).days) % 7 for day in old.repeat["weekdays"]
            )
            repeat = Repeat(time=f"{at:%H:%M}", weekdays=days)
            # Start from the shifted time, or a reminder that has fired today would fire again.
            after = max(now.timestamp(), at.timestamp() - 60)
            return ReminderRequest("", (When(next_moment(repeat, now.tzinfo, after), repeat),), "")
        times, problem = still_ahead([at], now)
        return ReminderRequest("", tuple(times), problem)
    sheet = UnreadText(text)
    cues, _ = _choose(sheet, find_groups(text, now.date()))
    _task(sheet, cues)
    if changing := _changes_the_time(sheet, cues):
        return ReminderRequest("", (), "", changing)
    kept: list[Cue] = []
    if cues and not _has(cues, Delay):
        if not _has(cues, FoundClock, FoundPeriod):
            cues.append(FoundClock(0, 0, old.at.hour, old.at.minute, padded=True))
        dates = of_kind(FoundDate, cues)
        if old.repeat and not _has(cues, Recurrence):
            weekly = dates and (dates[0].weekly or len(old.repeat["weekdays"]) == 1)
            cues.append(Recurrence(0, 0, () if weekly else tuple(old.repeat["weekdays"])))
        elif not (
            dates or _has(cues, Recurrence) or any(p.today for p in of_kind(FoundPeriod, cues))
        ):
            kept = [FoundDate(0, 0, (old.at.date(),))]
    times, problem = firing_times(cues + kept, now)
    if problem == "past" and kept:
        times, problem = firing_times(cues, now)
    return ReminderRequest("", tuple(sorted(times, key=lambda when: when.at)[:2]), problem)


def _shift(text: str) -> float | None:
    """The seconds in "by an hour", "10 minutes earlier" or "推迟半小时"."""
    sheet = UnreadText(text)
    earlier = sheet.take(r"\b(?:earlier|sooner|forward)\b|提前|早")
    later = sheet.take(r"\b(?:by|back|later)\b|推迟|延后|晚")
    for length in find_durations(sheet)[:1]:
        sheet.cross(length.start, length.end)
        if (earlier or later) and is_only_padding(sheet):
            return -length.seconds if earlier else length.seconds
    return None


def _has(cues: list[Cue], *kinds: type) -> bool:
    return any(isinstance(cue, kinds) for cue in cues)


def _choose(sheet: UnreadText, groups: list[list[Cue]]) -> tuple[list[Cue], list[Cue]]:
    """The cues that say when to remind, and a date that may be one or may be part of the task."""
    ask = rx(_ASK).search(sheet.text)
    if ask and any(group[0].start < ask.start() for group in groups) and not ask[0].isascii():
        early = [cue for group in groups for cue in group if cue.start < ask.start()]
        if _has(early, FoundClock, Delay):
            groups = [g for g in groups if g[0].start < ask.start() or _modifies(g)]

    def rank(group: list[Cue]) -> tuple[bool, bool, int]:
        start = group[0].start
        near = bool(ask) and bool(sheet.before(start, _ASK) or sheet.after(group[-1].end, _ASK))
        leads = near or not trim(sheet.text[:start])
        return _has(group, FoundClock, Delay), leads, start

    if not groups:
        return [], []
    main = max(groups, key=rank)
    cues, doubtful = list(main), list[Cue]()
    for group in groups:
        if group is main:
            continue
        dated = _has(cues, FoundDate, Recurrence)
        if _modifies(group) and (of_kind(FoundClock, cues) or not of_kind(Lead, group)):
            cues += group
        elif _has(group, FoundClock, Delay, Lead) or _has(cues, Delay):
            continue
        elif len(of_kind(FoundPeriod, group)) == len(group):
            cues += [] if of_kind(FoundPeriod, cues) else group
        elif not dated:
            late = group[0].start > main[0].start and not of_kind(Recurrence, group)
            plain = sheet.after(group[0].start, r"to(?:morrow|day)|tmr")
            if late and not plain:
                doubtful = group
            else:
                cues += group
    return cues, doubtful


def _modifies(group: list[Cue]) -> bool:
    return any(
        isinstance(cue, Unsupported)
        or (isinstance(cue, Lead) and len(group) == 1)
        or (isinstance(cue, Recurrence) and cue.excluded)
        for cue in group
    )


def _task(sheet: UnreadText, cues: list[Cue]) -> str:
    end = 0
    for cue in sorted(cues, key=lambda cue: cue.start):
        lead = sheet.before(cue.start, r"\b(?:on|at|by|for|from|starting|and|or)|(?<!现)[在于的和]")
        start = lead.start() if lead else cue.start
        sheet.cross(end if end and not trim(sheet.text[end:start]) else start, cue.end)
        end = cue.end
    if ask := rx(_ASK).search(sheet.text):
        sheet.cross(*ask.span())
    task = gap = ""
    for piece in sheet.rest():
        if task and not task[-1].isascii() and "，" in gap:
            task += "，" if trim(piece) else ""
        gap = piece[len(piece.rstrip("，")) :]
        word = peel(piece, _OPENERS if not task else r"(?:please|pls)\Z", _CLOSERS)
        spaced = task and word and (task[-1].isascii() or word[0].isascii())
        task += f" {word}" if spaced else word
    return trim(task[1:] if fold(task).startswith("我起") else task)


def _changes_the_time(sheet: UnreadText, cues: list[Cue], *, offered: bool = False) -> str:
    """The unread words, as typed, that may change which time the cues mean.

    `offered` says that a date in the task was read, and will be offered as a second choice.
    """
    if not cues or _has(cues, Delay):
        return ""
    whole = UnreadText(sheet.typed)
    starts, ends = {cue.start for cue in cues}, {cue.end for cue in cues}
    days = {cue.start for cue in of_kind(FoundDate, cues)}
    # If no cue names a day, taking the next time that this hour comes round is only a guess.
    guessed = not _has(cues, FoundDate, Recurrence) and not any(
        period.today for period in of_kind(FoundPeriod, cues)
    )
    pieces = [
        (match, words)
        for match in sheet.find(f"[^{GAP}]+")
        if (words := fold(peel(match[0], _OPENERS, _CLOSERS)))
    ]
    found = []
    for match, words in pieces:
        start, end = match.span()
        joint = whole.after(end, r"(?:(?:on|at|by|for|from|[在于的]) )?")
        leads = end in starts or bool(joint and joint.end() in starts)
        counts_from = end in days and sheet.before(end, r"\b(?:after|before)")
        doubt = bool(
            counts_from
            or (leads and sheet.before(end, _LEADS_IN))
            or (start in ends and sheet.after(start, _GOES_ON))
        )
        if guessed and not doubt:
            # In "端午上午9点提醒我包粽子" the task comes last, so the leading word is a day.
            glued = leads and rx(HAN).match(match[0][-1]) and match is not pieces[-1][0]
            doubt = bool(
                (glued and not rx(_MANNERS).search(words))
                or (leads and _precedes_the_task(sheet, start, end))
                or sheet.after(start, _NAMES_A_DAY)
                or (not offered and rx(f"{_ABOUT_A_DAY}|{_SETS_A_DAY}").search(words))
            )
        if doubt:
            found.append(sheet.typed[start:end])
    if len(cues) == 1 and isinstance(clock := cues[0], FoundClock) and clock.weak:
        # Chinese writes 15 April as 4.15.
        dotted = whole.after(clock.start, r"(?:0?[1-9]|1[0-2])\.(?:0[1-9]|[12]\d|3[01])")
        found += [dotted[0]] if dotted and rx(HAN).search(whole.text) else []
    return quoted(found)


def _precedes_the_task(sheet: UnreadText, start: int, end: int) -> bool:
    """Whether words come before the task, like "Diwali" in "remind me Diwali at 5pm to call"."""
    opened = rx(r"\b(?:to|that|about|of|again)\b").search(sheet.text, 0, end)
    asked = UnreadText(sheet.typed).before(start, _ASK)
    return bool(asked and not opened and sheet.after(end, rf"{GAP}+ to\b"))
