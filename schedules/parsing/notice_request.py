"""Reads a tutor's request for a notice: its words, and whether a time in them says when to send.

"Parents' evening is on Monday at 3pm" must go now, and not as the evening begins. So a time is
taken out of the words only where the sentence shows that it is the time to send. Any other is
offered as a second reading.
"""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from schedules.parsing.reminder import is_a_time, read_reminder
from schedules.parsing.reminder_cues import Delay, Recurrence, find_groups
from schedules.parsing.time_of_day import FoundClock
from schedules.parsing.typed_text import MAX_READ, fold, peel, rx, trim

_NUMBERED = r"(?:[高初][一二三\d]|.年级)?\(?[\d一二三四五六七八九十]{1,3}\)?班(?![级主长])"
_CLASS = (
    r"\b(?:every(?:one|body)|all(?: of)?(?: my| the)? (?:students|classes|parents)"
    r"|(?:the|my|our) (?:whole |entire )?(?:class(?:es)?|students|parents))\b"
    r"|(?:全班|全体|所有|各位)(?:的?(?:同学|成员|学生|家长|班级?|人)们?)?|大家|(?:同学|学生|家长)们"
    rf"|(?P<named>{_NUMBERED}(?:[和与、]?{_NUMBERED}){{0,9}})(?:的?(?:同学|学生|家长)们?)?"
)
_TO_CLASS = rf"(?:(?P<remind>\bremind|提醒)|\btell|\bnotify|通知|告诉)(?:一?下)? @?(?:{_CLASS})"
_TO_SELF = r"\b(?:remind|ping|notify) (?:me|myself)\b|\balarm\b|(?:提醒|[叫喊])一?下?我(?!们)|闹钟"
_POLITE = r"(?:please|pls|(?:can|could|will|would) you)\b|请你?|麻烦你?|帮我|帮忙|记得"
_HEADING = (
    rf" (?:{_POLITE})? (?:(?:(?:重要|紧急)?(?:通知|公告)|notice|announce(?:ment)?) [:\n]"
    r"|(?:发一?[个条]?(?:通知|公告)|通知一下) [:,]|【(?:通知|公告)】)"
)
_JOINT = r"[\s,:]*(?:(?:to|that)\b|一下[,:]?)?\s*"
_COLON = re.compile(r"[:：](?!\d\d)")
# A request is in the first words.
_OPENING = 80


@dataclass(frozen=True, slots=True)
class NoticeRequest:
    # What to send, if it goes now.
    text: str
    # "Remind everyone" asks for a mention. Nothing in the notice's own words does.
    everyone: bool = False
    # The words that say which classes, if any do.
    classes: str = ""
    # Its reading as a notice for later, as `read_reminder` takes it.
    later: str = ""
    # True if it is certainly for later, and false if `later` is only a second reading.
    is_later: bool = False
    # True if `text` is also what to send later, since the time stood apart from it.
    is_whole: bool = False


def is_for_the_class(text: str) -> bool:
    """Whether a request for a reminder is about the class, and not about its sender at all."""
    folded = fold(text)
    return bool(rx(_TO_CLASS).search(folded)) and not rx(_TO_SELF).search(folded)


def asks_for_a_notice(text: str, now: datetime) -> bool:
    """Whether a tutor's sentence opens with a request for one."""
    folded = fold(text[:_OPENING])
    if order := rx(_TO_CLASS).search(folded):
        before = peel(text[: order.start()], _POLITE, _POLITE)
        own = rx(_TO_SELF).search(folded, 0, order.start())
        timed = (
            order["remind"]
            and _has_an_hour(before, now)
            and not rx("[,.;?。]").search(fold(before))
        )
        if not before or (not own and (is_a_time(before, now.date()) or timed)):
            return not text.rstrip().endswith(("吗", "吗？", "了没", "了没有"))
    return bool(rx(_HEADING).match(folded))


def read_notice(text: str, now: datetime, *, command: bool = False) -> NoticeRequest:
    """`text` is a sentence or, with `command`, what follows /notice."""
    folded = fold(text[:_OPENING])
    if heading := rx(_HEADING).match(folded):
        return NoticeRequest(text[heading.end() :].strip())
    order = rx(_TO_CLASS).search(folded)
    if order and (not command or asks_for_a_notice(text, now)):
        return _ordered(text, order, now)
    if to := rx(rf"(?:{_CLASS})(?: :|(?<![a-z])\s)").match(folded):
        return replace(_bare(text[to.end() :].strip(), now), classes=_named(to))
    return _bare(text, now)


def _named(to: re.Match[str]) -> str:
    return to["named"] or ("all" if rx("classes|所有的?班").search(to[0]) else "")


def _bare(text: str, now: datetime) -> NoticeRequest:
    when, *rest = _COLON.split(text, 1)
    if rest and is_a_time(when, now.date()):
        return NoticeRequest(rest[0].strip(), later=when, is_later=True, is_whole=True)
    found = read_reminder(text, now)
    if not (found.times and found.text and _has_an_hour(text, now)):
        return NoticeRequest(text)
    leads = text.rstrip("。.!！").endswith(found.text) and not text.startswith(found.text)
    return NoticeRequest(text, later=text, is_later=leads and bool(found.times[0].repeat))


def _ordered(text: str, order: re.Match[str], now: datetime) -> NoticeRequest:
    before, after = peel(text[: order.start()], _POLITE, _POLITE), text[order.end() :]
    when, *rest = _COLON.split(after, 1)
    if not before and rest and is_a_time(when, now.date()):
        before, after = when, rest[0]
    joint = rx(_JOINT).match(fold(after))
    words, everyone = after[joint.end() if joint else 0 :].strip(), bool(order["remind"])
    classes = _named(order)
    if before:
        return NoticeRequest(words, everyone, classes, before, is_later=True, is_whole=True)
    later = f"remind me {trim(after)}"
    found = read_reminder(later, now)
    if not (found.text and _has_an_hour(after, now)):
        return NoticeRequest(words, everyone, classes)
    # "Remind them to…" takes its time after it. There, Chinese says when the thing happens.
    to_do = order[0].startswith("remind") and not rx(r" (?:that|the|about|of)\b").match(fold(after))
    repeats = everyone and any(each.repeat for each in found.times)
    return NoticeRequest(words, everyone, classes, later, is_later=to_do or repeats)


def _has_an_hour(text: str, now: datetime) -> bool:
    cues = (cue for group in find_groups(text[:MAX_READ], now.date()) for cue in group)
    return any(isinstance(cue, FoundClock | Delay | Recurrence) for cue in cues)


_GOT_IT = (
    r"(?:好的?|ok|okay|嗯+|老师)?\W*(?:已?收到了?|got it|received|noted)"
    r"(?:\W*(?:谢谢|感谢|老师|辛苦了?|thanks|thank you|miss|sir))*\W*"
)
# "张伟妈妈收到"
_SIGNED = r"(?![^收]*[没未不谁请])[一-鿿]{2,4}(?:家长|妈妈|爸爸)[\s,]*已?收到"
# These say as much only in a reply to the notice itself.
_AGREES = (
    r"(?:好的?|ok|okay|知道了?|明白了?|了解|谢谢|老师|thanks|thank you|will do|[👍👌\s,.!。~])+"
)


def says_got_it(text: str, *, in_reply: bool = False) -> bool:
    """Whether a message acknowledges something, and says nothing else."""
    folded = fold(text.strip()[: _OPENING // 2 + 1])
    if len(folded) > _OPENING // 2 or "?" in folded:
        return False
    words = f"{_GOT_IT}|{_AGREES}" if in_reply else _GOT_IT
    return bool(re.fullmatch(words, re.sub(f"^{_SIGNED}", "收到", folded)))
