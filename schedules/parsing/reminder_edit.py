"""Reads a request to change or cancel a reminder, such as "move my water reminder to 8pm"."""

from dataclasses import dataclass
from datetime import date

from schedules.parsing.durations import find_durations
from schedules.parsing.reminder_cues import find_groups
from schedules.parsing.typed_text import HAN, UnreadText, fold, peel, rx, trim

_POLITE = (
    r"(?:please|pls|hey|can you|could you|i want to|i'?d like to)\b"
    r"|请你?|麻烦你?|帮我|给我|我想|我要"
)
_THANKS = r"\b(?:please|pls|thanks|thank you)|谢谢|好吗|[吧了]"
_NOUN = r"(?:\b(?:reminder|alarm)\b|提醒|闹钟)"
_MOVE = r"(?:move|change|reschedule|switch|shift|push|postpone|delay|snooze|bring)\b"
_ZH_MOVE = "(?:修?改|调整?|换|挪|移|推迟|延后|提前)"
_EDITS = (
    r"(?P<cancel>cancel|delete|remove|stop|turn off|取消|删除|删掉|关掉|关闭)"
    rf"(?P<name>.*{_NOUN}.*)",
    rf"把?(?P<name>.*{_NOUN})给?(?P<cancel>取消|删除|删掉?|关掉?|关闭)",
    rf"{_MOVE}(?P<name>.*{_NOUN}.*?)(?:\bfrom\b.*)?\bto\b(?P<when>(?:(?!\bto\b).)+)",
    rf"{_MOVE}(?P<name>.*{_NOUN}.*?)(?P<when>\b(?:by|back|forward|until)\b.+)",
    rf"{_MOVE}(?P<name>.*{_NOUN})(?P<when>.*\b(?:later|earlier))",
    rf"(?:把|修改)?(?P<name>.*{_NOUN})的?(?:时间)?(?:从.*)?{_ZH_MOVE}[到成为至在](?P<when>.+)",
    rf"把?(?P<name>.*{_NOUN})(?P<when>(?:推迟|延后|提前).+)",
    rf"(?:{_MOVE}|修改|改一?下)(?P<name>.*{_NOUN}.*)",
)
_FILLER = (
    rf"{_NOUN}|\b(?:my|the|that|this|an?|to|about|for|of|time)\b"
    r"|一下|我的?|[那这][个条]|关于|时间|的"
)
_LONGEST = 200


@dataclass(frozen=True, slots=True)
class Edit:
    cancel: bool
    words: tuple[str, ...]  # what the student calls the reminder, folded
    when: str  # the new time as typed, if one was given

    def names(self, text: str) -> bool:
        """Whether every word is in a reminder's text. "vocab" and "vocabulary" are one word."""
        folded = fold(text)
        theirs = rx(r"[a-z\d]+").findall(folded)
        return all(
            word in folded if rx(HAN).search(word) else any(_same(word, each) for each in theirs)
            for word in self.words
        )


def read_edit(text: str) -> Edit | None:
    """The change or cancellation that a sentence asks for, if it plainly asks for one."""
    typed = peel(text, _POLITE, _THANKS)
    if len(typed) > _LONGEST:
        return None
    for pattern in _EDITS:
        if match := rx(pattern).fullmatch(fold(typed)):
            parts = match.groupdict("")
            name = rx(_FILLER).sub(" ", parts["name"])
            words = tuple(rx(rf"[a-z\d]+|{HAN}+").findall(name))
            when = trim(typed[match.start("when") :]) if parts.get("when") else ""
            if when and not words and not _has_time(when):
                continue  # "change my reminder to drink water" names it, and gives no time
            if when.startswith("by") and fold(typed).startswith("bring"):
                when += " earlier"
            return Edit(bool(parts.get("cancel")), words, when)
    return None


def _has_time(text: str) -> bool:
    return bool(find_groups(text, date(2000, 1, 1)) or find_durations(UnreadText(text)))


def _same(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return one == other or (len(short) >= 4 and long.startswith(short))
