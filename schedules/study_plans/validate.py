"""Checks any calendar against a student's limits."""

from collections.abc import Iterator, Sequence
from datetime import date

from schedules.study_plans.topic_order import Key, prerequisites
from schedules.study_plans.tracks import track_of
from schedules.study_plans.types import MOCK_WINDOW, Day, Limits, Task, Topic


def violations(days: list[Day], limits: Limits, topics: Sequence[Topic] = ()) -> list[str]:
    """One sentence for each broken limit. With `topics`, prerequisites are checked too.

    It shares no arithmetic with `lay_out`, so it can judge it.
    """
    needs = prerequisites(topics)
    found = []
    end = date.fromisoformat(limits["end"])
    learned = {(name, title) for name, own in limits.get("learned", {}).items() for title in own}
    previous = date.min
    for day in days:
        name = day["date"]
        try:
            when = date.fromisoformat(name)
        except ValueError:
            found.append(f"{name} is not a date")
            continue
        total = sum(task["minutes"] for task in day["tasks"])
        free = _free(limits, when)
        checks = [
            (when <= previous, "is repeated or out of order"),
            (when < date.fromisoformat(limits["start"]), "is before the start"),
            (limits["exam"] and when >= end, "is not before the exam"),
            (not limits["exam"] and when > end, "is after the end"),
            (when.weekday() in limits["rest_days"], "is a rest day"),
            (when.isoformat() in limits["blocked"], "is blocked"),
            (when.isoformat() in limits.get("holidays", ()), "is a holiday"),
            (not day["tasks"], "has no tasks"),
            (total > free, f"takes {total} minutes, over {free}"),
        ]
        for task in day["tasks"]:
            checks += [(True, line) for line in _faults(task, when, limits, needs, learned)]
        found += [f"{name} {problem}" for broken, problem in checks if broken]
        previous = when
    return found


def _free(limits: Limits, when: date) -> int:
    """A rest day counts as the longest day, since it has a sentence of its own."""
    name, week = when.isoformat(), limits.get("weekday_minutes", [0] * 7)
    like = limits.get("as_weekday", {}).get(name, when.weekday())
    whole = week[like] or week[when.weekday()] or limits["minutes"]
    beside_others = limits.get("daily_limit", whole) - max(limits.get("busy", {}).get(name, 0), 0)
    return max(min(whole, beside_others, limits.get("caps", {}).get(name, whole)), 0)


def _faults(
    task: Task, when: date, limits: Limits, needs: dict[Key, set[Key]], learned: set[Key]
) -> Iterator[str]:
    """What is wrong with one task. A lesson is added to `learned`."""
    subject, title, name = task["subject"], task["title"], when.isoformat()
    if task["minutes"] < 1:
        yield f"gives {title} no time"
    own_exam = limits.get("exams", {}).get(subject)
    if own_exam and own_exam <= name < limits["end"]:
        yield f"is not before the exam in {subject}"
    mocks = [
        m for m in limits.get("mock_exams", ()) if subject in m["subjects"] or not m["subjects"]
    ]
    if any(mock["date"] == name for mock in mocks):
        yield f"has a mock exam in {subject}"
    if task["kind"] == "learn":
        # A subject with its own exams or minutes does not wait for another.
        for other, first in sorted(needs.get((subject, title), set()) - learned):
            if track_of(limits, other) == track_of(limits, subject) and not task.get("pinned"):
                yield f"teaches {title} before {first}"
        learned.add((subject, title))
    elif task.get("pinned"):
        return
    elif task["kind"] == "mock":
        exam = own_exam or (limits["exam"] and limits["end"])
        near = exam and (date.fromisoformat(exam) - when).days <= MOCK_WINDOW
        if not (near or mocks or limits.get("paper_days") or "test_every" in limits):
            yield "has a mock with no exam near"
    elif (subject, title) not in learned:
        yield f"uses {title} before it is learned"
