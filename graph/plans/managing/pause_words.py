"""Reads how long a pause is to last."""

import re
from datetime import date

from schedules.parsing.plan_changes import read_changes
from schedules.parsing.short_answers import read_date
from schedules.study_plans.plan_store import OPEN
from schedules.study_plans.types import MAX_DAYS

_PADDING = re.compile(
    r"\b(?:please|pause|all|my|study|plans?|until|till|for)\b|\bthe(?= (?:study )?plan)"
    r"|请|帮我|我想|我要|暂停|一下|我的|学习|计划|推送|直到|到|至|为止|吧",
    re.I,
)


def bare(words: str) -> str:
    return _PADDING.sub(" ", words).strip(" \n.,!。，！的")


def pause_end(words: str, today: date) -> str | None:
    """The first day back, `OPEN` if the words give none, or None if they are not a day to come."""
    if not (words := bare(words)) or words == OPEN:
        return OPEN
    until = read_date(words, today)
    return str(until) if until and 0 < (until - today).days <= MAX_DAYS else None


def is_range(words: str, today: date) -> bool:
    """Whether the words give the first and the last of some days off."""
    if pause_end(words, today):
        return False
    found = read_changes(f"{words} off", today, 0, date.fromordinal(today.toordinal() + MAX_DAYS))
    return len(found.blocked) > 1 and not found.unread
