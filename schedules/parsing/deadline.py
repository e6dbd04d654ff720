"""Reads a deadline, alone or among the words that describe a piece of work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice

from schedules.parsing.dates import FoundDate
from schedules.parsing.reminder import is_a_time
from schedules.parsing.reminder_cues import Recurrence, find_groups
from schedules.parsing.reminder_times import firing_times, of_kind
from schedules.parsing.time_of_day import FoundClock
from schedules.parsing.typed_text import EN_NUMBER, MAX_READ, Span, fold, peel, rx, trim

# The hour and minute of a deadline that names only a day.
END_OF_DAY = 23, 59
_LONGEST = 40
_MOST_MARKERS = 8
_STOP = r"[\n,;!?。()]|\.(?![\dm])"
_BEFORE = (
    r"\b(?:(?:it'?s |is )?due(?: (?:in )?(?:on|by|for|before)\b)?:?|deadline(?: is\b|:)?"
    r"|(?:(?:hand|turn) (?:it |them )?in|submit) (?:by|on|before)\b|(?:by|before|for)\b)"
    r"|截止(?:时间|日期)?[:是为到至]?"
)
_AFTER = (
    r"(?:[之以]?前)?(?:要|必须|务必)?"
    r"(?:[上提]?交(?![通流换际点])(?:给我|上来|一下|齐|作业)?|截止|完成|[做写]完|检查)|[之以]?前(?=[,。]|\Z)"
)
# What a Chinese time may follow. After other words it may be the end of a longer one.
_OPENS = (
    r"请?[在于]|请|\A|(?<=[\s,;。(页题课遍篇章词卷册张道])|(?<=:)(?!\d)"
    r"|(?<=[\da-z])(?=[今明后下周星])"
)

_Found = tuple[Span, tuple[datetime, ...]]


@dataclass(frozen=True, slots=True)
class Deadline:
    # The text without its deadline.
    rest: str
    # Two if the words can mean either. None if there is no deadline that was understood whole.
    times: tuple[datetime, ...]


def read_time(words: str, now: datetime) -> tuple[datetime, ...]:
    """What words that say only when can mean. `now` is in the writer's zone."""
    words = peel(words, r"(?:due|by|before|until|to)\b|[改延]?到|改[成为]", _AFTER)
    if not is_a_time(words, now.date()):
        return ()
    cues = [cue for group in find_groups(words, now.date()) for cue in group]
    if of_kind(Recurrence, cues):
        return ()
    if len(cues) == 1 and isinstance(day := cues[0], FoundDate):
        if day.weekly and day.options[0] == now.date():
            day = replace(day, options=(now.date() + timedelta(7),))
        cues = [day, FoundClock(0, 0, *END_OF_DAY, padded=True)]
    return tuple(sorted({when.at for when in firing_times(cues, now)[0]}))


def take_deadline(text: str, now: datetime, *, marked: bool = False) -> Deadline:
    """With `marked`, only one that has a word such as "due" or 交.

    Two deadlines are for two pieces of work, so neither is taken.
    """
    found = dict(_marked(text[:MAX_READ], now)) or dict(() if marked else _at_the_end(text, now))
    if len(set(found.values())) != 1:
        return Deadline(text, ())
    start, end = min(found)
    end = max(last for first, last in found if first < end)
    head, tail = text[:start].rstrip(" (（"), text[end:].lstrip(" )）")
    rest = f"{trim(head)}{tail if rx(_STOP).match(fold(tail)) else ' ' + tail}"
    return Deadline(trim(rest), next(iter(found.values())))


def _marked(text: str, now: datetime) -> Iterator[_Found]:
    """The longest words beside "due" or 交 that are a time. They may hold a comma."""
    folded = fold(text)
    for marker in islice(rx(_BEFORE).finditer(folded), _MOST_MARKERS):
        stops = rx(rf"{_STOP}|:(?!\d)|\Z").finditer(folded, marker.end())
        for stop in reversed(list(islice(stops, 2))):
            if times := _worded(text[marker.end() : stop.start()], now):
                yield (marker.start(), stop.start()), times
                break
    for marker in islice(rx(_AFTER).finditer(folded), _MOST_MARKERS):
        for start in rx(_OPENS).finditer(folded, max(marker.start() - _LONGEST, 0), marker.start()):
            if times := _worded(text[start.end() : marker.start()], now):
                yield (start.start(), marker.end()), times
                break


def _at_the_end(text: str, now: datetime) -> Iterator[_Found]:
    """A last clause that is a time. After a mere space it needs an hour, unlike "Black Friday"."""
    text = text.rstrip(" .。!！")
    for gap in rx(rf"{_STOP}|\s").finditer(fold(text), max(len(text) - _LONGEST, 0)):
        if times := _worded(text[gap.end() :], now):
            if gap[0] != " " or (times[0].hour, times[0].minute) != END_OF_DAY:
                yield (gap.start(), len(text)), times
            return


def _worded(words: str, now: datetime) -> tuple[datetime, ...]:
    """A number is part of the work: "divide by 3" and "questions 2, 3-5 by Friday" keep theirs."""
    number = rx(rf" (?:by )?(?:\d{{1,3}}(?:[.-]\d\d?)?|{EN_NUMBER})(?: \Z|[\s,](?! (?:[a-z]|\d)))")
    return () if len(words) > _LONGEST or number.match(fold(words)) else read_time(words, now)
