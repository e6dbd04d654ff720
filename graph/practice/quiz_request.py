"""Parses a quiz request, such as "/quiz limits 3", "quiz me on momentum" or "考考我导数"."""

import re
from dataclasses import dataclass
from datetime import datetime

from knowledge.exams.questions import integer, plain
from schedules.parsing.deadline import take_deadline

MAX_COUNT = 20
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_CLASS = re.compile(
    r"^class\b|\b(?:quiz|test|poll|to|for|give|set)\s+(?:the|my)\s+(?:whole\s+)?(?:class|group)\b"
    r"|\b(?:quiz|test)\s+everyone\b|全班(?:同学)?|(?<=[考给])大家",
    re.I,
)
_COUNT = re.compile(
    rf"\b(\d{{1,6}}|{'|'.join(_NUMBERS)})[\s-]+(?:\w+\s+)??(?=questions?\b|problems?\b)"
    r"|(?<![第\d])(\d{1,6}|[一二两三四五六七八九十]{1,3})\s*(?:道|个(?=.*题)|(?=题))"
    r"|(?<!chapter\s)(?<!unit\s)(?<!lesson\s)(?<!war\s)(?<![\da-z.])(\d{1,3})$",
    re.I | re.A,
)
_BEFORE = re.compile(
    r"^(?:\W|(?:please|can you|could you|i want|i'd like|let's|give|ask|start|quiz|test me|me|an?"
    r"|some|a few|with|practice|questions?|problems?|on|about|in|the)\b"
    r"|请|你?能不能|可以|帮我|给我?|我想|我要|来(?=[点几些\s])|出(?=[点几些题\s])|做(?=[点几些题\s])"
    r"|考考?(?:我|(?=\s)|$)|考一?[考下]我?|测[测试验](?:一下)?我?|一下|[几些][道个]?|点(?=.*题)|关于)+",
    re.I,
)
_AFTER = re.compile(
    r"(?:\W|\b(?:please|questions?|problems?|quiz|with)"
    r"|(?:方面|相关)?的?(?:练习题|题目|(?<![命问专主])题|测验)|考考我|[吧吗呗呀])$",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Request:
    topic: str
    count: int | None
    for_class: bool

    @property
    def is_short(self) -> bool:
        """Words that were not understood become the topic, so a long one is not to be trusted."""
        return len(self.topic.split()) <= 3 if self.topic.isascii() else len(self.topic) <= 6


def read(text: str) -> Request:
    text, for_class = _CLASS.subn(" ", plain(text)[:200])
    count = None
    if found := _COUNT.search(text):
        number = found[found.lastindex or 0]
        written = number.lower()
        count = _NUMBERS.index(written) + 1 if written in _NUMBERS else integer(number)
        text = f"{text[: found.start()]} {text[found.start() :].replace(number, '', 1)}"
        text = re.sub(r"(?<= )\s*[道个]", "", text, count=1)
    text = _BEFORE.sub("", text)
    while (shorter := _AFTER.sub("", text)) != text:
        text = shorter
    return Request(" ".join(text.split()), count, bool(for_class))


def is_class_test(text: str, now: datetime) -> bool:
    """Several questions for the class, or some with a deadline. One question alone is a poll."""
    if not _CLASS.search(plain(text)[:200]):
        return False
    due = take_deadline(text, now)
    return bool(due.times) or read(due.rest).count not in (None, 1)
