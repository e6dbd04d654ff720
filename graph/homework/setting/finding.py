"""Which of a tutor's assignments their words mean."""

from collections.abc import Sequence

from sqlalchemy import Connection

from graph.actions.arguments import tag, tagged
from graph.daily.work_due import deadline
from graph.roster import which
from graph.roster.student_names import folded
from graph.state import DAY
from graph.texts import Texts, shorten
from memory.people.roster import Class
from schedules.assignments import assignment_store
from schedules.assignments.types import Assignment

# Closed work can be named for this long after its deadline.
NAMED_DAYS = 30


def named(sql: Connection, groups: Sequence[Class], words: str, now: float) -> list[Assignment]:
    """By `#id`s, a class, a part of the title, or a class and then that. No words mean all.

    Closed work is meant only if none that is open fits.
    """
    recent = assignment_store.of_classes(sql, [g.id for g in groups], now - NAMED_DAYS * DAY)
    first, _, rest = words.strip().partition(" ")
    tags = words.replace(",", " ").split()
    ways = [
        [each for each in recent if any(tagged(word, each.id) for word in tags)],
        _fitting(recent, which.named_classes(groups, words), ""),
        _fitting(recent, groups, words),
        _fitting(recent, which.named_classes(groups, first), rest),
    ]
    found = next(filter(None, ways), []) if words.strip() else recent
    still_open = [each for each in found if each.status == "open"]
    return still_open if still_open or not words.strip() else found


def _fitting(several: list[Assignment], groups: Sequence[Class], title: str) -> list[Assignment]:
    theirs = [each for each in several if any(each.class_id == group.id for group in groups)]
    exact = [each for each in theirs if folded(title) == folded(each.title)]
    return exact or [each for each in theirs if folded(title) in folded(each.title)]


def alike(several: Sequence[Assignment]) -> list[list[Assignment]]:
    """The same work in several classes counts as one."""
    found: dict[tuple[str, float], list[Assignment]] = {}
    for each in several:
        found.setdefault((each.title, each.due_at), []).append(each)
    return list(found.values())


def for_situation(sql: Connection, groups: Sequence[Class], zone: str, private: bool) -> list[str]:
    """What the model is told of a tutor's open work, latest first."""
    titles = {group.id: shorten(group.title, 16) for group in groups}
    found = assignment_store.open_in(sql, titles) if titles else []
    return [
        f"Assignment {shorten(same[0].title, 40)}, "
        f"due {deadline(Texts('en'), same[0].due_at, zone)}: "
        + ", ".join(f"{titles[each.class_id]} {tag(each.id)}".strip() for each in same)
        for same in reversed(alike([each for each in found if private or each.for_everyone]))
    ]
