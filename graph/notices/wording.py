"""How a notice is described to its tutor, in chats and in the console, and why one is refused."""

from collections import Counter
from collections.abc import Sequence

from graph.context.announcing import mention_line
from graph.daily.reminder_list import describe
from graph.texts import Markdown, Texts, moment
from memory.people.roster import Class
from schedules.notices import timing
from schedules.notices.types import MAX_TEXT, MAX_WAITING, Draft, Notice, Schedule
from schedules.study_plans.types import MAX_DAYS


def titles(texts: Texts, groups: Sequence[Class]) -> str:
    return texts.series(group.title or group.id for group in groups)


def when(texts: Texts, at: float | None, schedule: Schedule | None, zone: str) -> str:
    """As plain text."""
    if at is None:
        return texts.plain("notice_now")
    times = describe(texts, at, schedule["repeat"] if schedule else None, zone)
    until = schedule["until"] if schedule else ""
    return texts.plain("notice_until", when=times, until=until) if until else times


def when_due(texts: Texts, notice: Notice, group: Class, now: float) -> str:
    at = timing.next_due(notice, group, now)
    if at < now:
        return texts.plain("notice_was_due", when=moment(at, notice.timezone))
    return when(texts, at, notice.schedule, notice.timezone)


def first_due(draft: Draft, groups: Sequence[Class]) -> float | None:
    if not (draft["schedule"] and draft["at"]):
        return draft["at"]
    schedule, zone, start = draft["schedule"], draft["timezone"], draft["at"]
    firsts = (timing.first_from(schedule, group, zone, start) for group in groups)
    return min(filter(None, firsts), default=None)


def details(texts: Texts, draft: Draft, groups: Sequence[Class]) -> list[Markdown]:
    """All that a tutor confirms besides its words."""
    schedule = draft["schedule"]
    first = when(texts, first_due(draft, groups), schedule, draft["timezone"])
    lines = [texts("notice_to", classes=titles(texts, groups)), texts("notice_when", when=first)]
    if schedule:
        lines.append(texts("notice_all_days" if schedule["on_holidays"] else "notice_school_days"))
    if draft["attached"]:
        lines.append(texts("notice_files", names=texts.series(draft["attached"])))
    lines.append(mention_line(texts, groups, draft["everyone"]))
    return lines + [texts("notice_counts")] * draft["got_it"]


def problem(
    texts: Texts, draft: Draft, groups: Sequence[Class], waiting: Sequence[Notice], now: float
) -> str:
    """Why it cannot be sent, as plain text, or "". `waiting` is what waits in those classes."""
    at, length = draft["at"], len(draft["text"])
    if length > MAX_TEXT:
        return texts.plain("too_long", length=length, limit=MAX_TEXT)
    if at is None:
        return ""
    if at <= now:
        return texts.plain("remind_past", now=moment(now, draft["timezone"]))
    if at > now + MAX_DAYS * 24 * 3600:
        return texts.plain("notice_too_far")
    if first_due(draft, groups) is None:
        return texts.plain("notice_never")
    others = Counter(each.class_id for each in waiting if each.id not in draft["replaces"])
    full = max(others.values(), default=0) >= MAX_WAITING
    return texts.plain("notice_too_many", limit=MAX_WAITING) if full else ""
