"""The tests on the way: weekly past papers, rehearsals of mock exams, and one every few weeks.

Those of the last weeks before an exam are part of its revision, in `phases.py`.
"""

from collections.abc import Iterator
from datetime import date, timedelta

from schedules.study_plans.types import MOCK_WINDOW, Limits, Task, exam_of, is_open, mock_dates

SHORTEST_MOCK = 20
LONGEST_MOCK = 120
# A test that nobody asked for is shorter, and waits until there is something to test.
_LONGEST_UNASKED = 90
_FIRST_AFTER = timedelta(14)
# A mock exam is rehearsed within this time before it, and stands in for tests as near as this.
_NEAR = timedelta(14)
_WEEK = timedelta(7)


def mock_test(subject: str, minutes: int) -> Task:
    return Task(kind="mock", subject=subject, title=subject, source="", minutes=minutes)


def on_the_way(subjects: list[str], limits: Limits, free: dict[date, int]) -> dict[date, Task]:
    """At most one test a day, within the `free` minutes."""
    tests = _papers(subjects, limits, free)
    shares = limits.get("subject_minutes", {})
    for subject, first, last in _windows(subjects, limits):
        share = shares[subject] / sum(shares.values()) if subject in shares else 1
        lengths = {
            day: min(int(minutes * share) // 5 * 5, _LONGEST_UNASKED)
            for day, minutes in free.items()
            if first <= day <= last and day not in tests and is_open(limits, subject, str(day))
        }
        # The longest day, and of those the furthest from another test.
        best = max(lengths, key=lambda day: (lengths[day], _gap(day, tests), day), default=None)
        if best and lengths[best] >= SHORTEST_MOCK:
            tests[best] = mock_test(subject, lengths[best])
    return tests


def _papers(subjects: list[str], limits: Limits, free: dict[date, int]) -> dict[date, Task]:
    tests, turns = {}, list(subjects)
    for day, minutes in free.items():
        if day.weekday() in limits.get("paper_days", ()) and minutes >= SHORTEST_MOCK:
            subject = next((name for name in turns if is_open(limits, name, str(day))), None)
            if subject is not None:
                turns.append(turns.pop(turns.index(subject)))
                tests[day] = mock_test(subject, min(minutes, LONGEST_MOCK))
    return tests


def _windows(subjects: list[str], limits: Limits) -> Iterator[tuple[str, date, date]]:
    """Each test's subject, and the first and last day on which it may be."""
    if limits.get("paper_days") or not subjects:
        return
    begun = {name for name in subjects if name in limits.get("learned", {})}
    start, end = date.fromisoformat(limits["start"]), date.fromisoformat(limits["end"])
    mocks = {name: list(map(date.fromisoformat, mock_dates(limits, name))) for name in subjects}
    for subject in subjects:
        earliest = start if subject in begun else start + _FIRST_AFTER
        for mock in mocks[subject]:
            # One day is left to learn from it.
            yield subject, max(mock - _NEAR, earliest), mock - timedelta(2)
    if "test_every" not in limits:
        return
    period = max(timedelta(limits["test_every"]), _WEEK * len(subjects))
    for place, subject in enumerate(subjects):
        exam = exam_of(limits, subject)
        until = date.fromisoformat(exam) - timedelta(MOCK_WINDOW) if exam else end
        first = start + max(_FIRST_AFTER, period // 2) + period * place // len(subjects)
        while first + _WEEK <= until:
            if all(abs(mock - first) > _NEAR for mock in mocks[subject]):
                yield subject, first, first + _WEEK - timedelta(1)
            first += period


def _gap(day: date, tests: dict[date, Task]) -> int:
    return min((abs((day - other).days) for other in tests), default=0)
