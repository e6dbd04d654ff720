"""Reads a request for a reminder, or a new time for one, from plain Chinese and English."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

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
    Span,
    UnreadText,
    fold,
    peel,
    quoted,
    rx,
    trim,
)
from schedules.parsing.unread_dates import Fixed, UnreadDate, unread_dates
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
_LONGEST_ANSWER = 200
_REPEATS = r"\b(?:every|each|twice|once|times)\b|ly\b|[每隔]|[单双]周"
_ANSWER_OPENERS = (
    r"(?:it'?s|it is|that'?s|i mean|make it|ok|okay|no|oh)\b|就?是|那就|改[成到为]|[哦嗯在]"
)


@dataclass(frozen=True, slots=True)
class ReminderRequest:
    text: str
    times: tuple[When, ...]  # two when the student must choose; none with a problem or a doubt
    problem: Problem
    # Date or time words, as typed, that were left in the task or ignored.
    unread: str = field(default="", compare=False)
    # The words, as typed, that may name another day than the one read, and the task without them.
    doubt: str = field(default="", compare=False)
    bare_text: str = field(default="", compare=False)
    # The times that would be right if those words are only part of the task.
    guesses: tuple[When, ...] = field(default=(), compare=False)

    def text_at(self, when: When) -> str:
        """The task, if the reminder is set for that time."""
        return self.text if when in self.guesses or not self.doubt else self.bare_text


def read_reminder(text: str, now: datetime) -> ReminderRequest:
    """What to remind of and when. `now` is in the student's zone."""
    return _read(text, now)[0]


def _read(text: str, now: datetime) -> tuple[ReminderRequest, list[Cue]]:
    if len(text) > MAX_READ:
        return ReminderRequest(text, (), ""), []
    sheet = UnreadText(text)
    groups = find_groups(text, now.date())
    cues = _choose(sheet, groups)
    ask = _cross_out(sheet, cues)
    task = _task(sheet)
    times, problem = firing_times(cues, now)
    others = [cue for group in groups for cue in group if cue not in cues]
    unused = [(cue.start, cue.end) for cue in of_kind(FoundDate, others)]
    doubts = unread_dates(sheet, ask, _fixed(cues), unused)
    if len(cues) == 1 and (span := _numeric_date(cues[0], text)):
        doubts, cues = [UnreadDate(*span, certain=True)], []
    spans = [(each.start, each.end) for each in doubts]
    certain = any(each.certain for each in doubts)
    said = [(cue.start, cue.end) for cue in cues]
    if problem == "unsupported" and any(rx(_REPEATS).search(fold(text[a:b])) for a, b in said):
        spans = []
    elif certain or (problem == "unsupported" and _has(cues, FoundDate, Unsupported)):
        # Ask about the whole phrase: "two weeks from tomorrow", and not "two weeks".
        spans += [(cue.start, cue.end) for cue in cues if isinstance(cue, FoundDate | Unsupported)]
        times = []
    if not (doubt := _words(text, spans)):
        left = [(cue.start, cue.end) for cue in others] or [m.span() for m in sheet.find(DATE_WORD)]
        return ReminderRequest(task, _soonest(times), problem, _words(text, left)), cues
    for span in spans:
        sheet.cross(*span)
    # "At 8pm to revise for the test on Friday" may mean tonight or Friday.
    named = [cue for cue in others if GAP in sheet.text[cue.start : cue.end]]
    either = _soonest(times + firing_times(cues + named, now)[0]) if len(times) == 1 else ()
    request = ReminderRequest(
        text=task,
        times=either if len(either) == 2 and len(doubts) == 1 else (),
        problem=problem if problem == "unsupported" else "",
        unread=doubt,
        doubt=doubt,
        bare_text=_task(sheet),
        guesses=_soonest(times),
    )
    return request, cues


def _numeric_date(cue: Cue, text: str) -> Span | None:
    """The date of which a bare hour may be a part: "04-15", or in Chinese "4.15"."""
    mark = "[-.]" if rx(HAN).search(text) else "-"
    date_like = rx(rf"\d\d?{mark}(?!00)[0-3]?\d(?!\d)").match(fold(text), cue.start)
    return date_like.span() if date_like and isinstance(cue, FoundClock) and cue.weak else None


def is_a_time(text: str, today: date) -> bool:
    """Whether a message says when, and nothing else."""
    return bool(_only_cues(text, today))


def complete_reminder(said: Sequence[tuple[str, datetime]], now: datetime) -> ReminderRequest:
    """A request and then the answers to questions about it, each with the time when it was sent.

    What an answer leaves out stays as it was asked for: the hour, the repeat and the task.
    """
    first, cues = _read(*said[0])
    lacks_day = bool(first.doubt) and not first.guesses
    dropped = (Unsupported, Delay, *([FoundDate] if lacks_day else []))
    if first.problem == "unsupported":
        dropped += tuple(kind for kind in (FoundClock, FoundDate) if len(of_kind(kind, cues)) > 1)
    cues, unsure = [cue for cue in cues if not isinstance(cue, dropped)], False
    for text, sent in said[1:]:
        given = _only_cues(text, sent.date())
        if dates := of_kind(FoundDate, given):
            # "Friday" after "next week" is that week's Friday, and never silently this week's.
            partial = bool(first.doubt) and dates[0].partial
            joined = _only_cues(f"{first.doubt} {text}", sent.date()) if partial else []
            whole = len(of_kind(FoundDate, joined)) == 1 and not _has(joined, Unsupported)
            given, unsure = joined if whole else given, partial and not whole
        lacks_day &= _fixed(given) == "none"
        cues = _overlaid(cues, given)
    times, problem = ([], "") if lacks_day else firing_times(cues, now)
    if lacks_day or (unsure and times):
        doubt = first.doubt if lacks_day else ""
        return ReminderRequest(first.bare_text, (), "", doubt=doubt, guesses=_soonest(times))
    text = first.text
    guessed = {when.at.date() for when in first.guesses}
    if first.doubt and guessed.isdisjoint(when.at.date() for when in times):
        text = first.bare_text
    return ReminderRequest(text, _soonest(times), problem)


def _only_cues(text: str, today: date) -> list[Cue]:
    """The cues of a short text that holds nothing else."""
    sheet = UnreadText(peel(text[:_LONGEST_ANSWER], _ANSWER_OPENERS, f"{_CLOSERS}|[啊呀啦]"))
    cues = [cue for group in find_groups(sheet.typed, today) for cue in group]
    _cross_out(sheet, cues)
    return cues if len(text) <= _LONGEST_ANSWER and is_only_padding(sheet) else []


def _overlaid(old: list[Cue], new: list[Cue]) -> list[Cue]:
    """The new cues, with the old ones that they leave open."""
    if _has(new, Delay):
        return new
    replaced = {type(cue) for cue in new}
    if any(period.today for period in of_kind(FoundPeriod, new)) or Recurrence in replaced:
        replaced.add(FoundDate)
    if any(len(clock.readings()) == 1 for clock in of_kind(FoundClock, old + new)):
        replaced |= {FoundClock, FoundPeriod} if replaced & {FoundClock, FoundPeriod} else set()
    if FoundClock in replaced:
        replaced.add(Lead)
    return [cue for cue in old if type(cue) not in replaced | {Delay, Unsupported}] + new


def _fixed(cues: list[Cue]) -> Fixed:
    if _has(cues, Recurrence) or any(each.partial for each in of_kind(FoundDate, cues)):
        return "part"
    today = any(period.today for period in of_kind(FoundPeriod, cues))
    return "all" if today or _has(cues, FoundDate, Delay) else "none"


def _moment(when: When) -> float:
    return when.at.timestamp()


def _soonest(times: list[When]) -> tuple[When, ...]:
    return tuple(sorted({_moment(when): when for when in times}.values(), key=_moment)[:2])


def _words(text: str, spans: list[Span]) -> str:
    """The words of the spans as typed, with neighbours joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= len(" from "):
            start, last = joined.pop()
            end = max(end, last)
        joined.append((start, end))
    return quoted(text[start:end] for start, end in joined)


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
    cues = _only_cues(text, now.date())
    if not cues:
        return ReminderRequest("", (), "", trim(text), doubt=trim(text))
    kept: list[Cue] = []
    if not _has(cues, Delay):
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


def _choose(sheet: UnreadText, groups: list[list[Cue]]) -> list[Cue]:
    """The cues that say when to remind. The others stay in the task."""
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
        return []
    main = max(groups, key=rank)
    cues = list(main)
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
            if plain or not late:
                cues += group
    return cues


def _modifies(group: list[Cue]) -> bool:
    return any(
        isinstance(cue, Unsupported)
        or (isinstance(cue, Lead) and len(group) == 1)
        or (isinstance(cue, Recurrence) and cue.excluded)
        for cue in group
    )


def _cross_out(sheet: UnreadText, cues: list[Cue]) -> Span:
    """Leaves only the task. Gives the span of the words that ask for a reminder."""
    end = 0
    for cue in sorted(cues, key=lambda cue: cue.start):
        lead = sheet.before(cue.start, r"\b(?:on|at|by|for|from|starting|and|or)|(?<!现)[在于的和]")
        if isinstance(cue, FoundClock):
            lead = lead or sheet.before(cue.start, r"\bbefore")
        start = lead.start() if lead else cue.start
        sheet.cross(end if end and not trim(sheet.text[end:start]) else start, cue.end)
        end = cue.end
    if ask := rx(_ASK).search(sheet.text):
        sheet.cross(*ask.span())
    return ask.span() if ask else (0, 0)


def _task(sheet: UnreadText) -> str:
    task = gap = ""
    for piece in sheet.rest():
        if task and not task[-1].isascii() and "，" in gap:
            task += "，" if trim(piece) else ""
        gap = piece[len(piece.rstrip("，")) :]
        word = peel(piece, _OPENERS if not task else r"(?:please|pls)\Z", _CLOSERS)
        spaced = task and word and (task[-1].isascii() or word[0].isascii())
        task += f" {word}" if spaced else word
    return trim(task[1:] if fold(task).startswith("我起") else task)
