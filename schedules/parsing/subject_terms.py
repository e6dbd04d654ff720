"""Works out which subjects a request's dates and minutes are for, or that it cannot be told."""

from collections.abc import Sequence
from datetime import date

from schedules.parsing.subjects import Subjects
from schedules.parsing.typed_text import Span


def is_for_all(at: int, subjects: Subjects, clauses: Sequence[Span], terms: Sequence[int]) -> bool:
    """Whether the date or length at `at` holds for every subject. `terms` are where all stand.

    In "maths exam on 13 May, and chemistry" it does not.
    """
    start, stop = _clause(at, clauses)
    here = {name for name, place in subjects.places if start <= place < stop}
    if len(subjects.names) < 2 or not here:
        return True
    places = [place for _, place in subjects.places]
    if min(places) < at < max(places):
        return False
    # The clause names them all, or it ends a plain list: "数学，物理6月7日考试".
    ends_a_list = len(places) == len(subjects.names) and max(places) < at
    return len(here) == len(subjects.names) or (ends_a_list and min(terms) >= start)


def exams_by_subject(
    dates: Sequence[tuple[int, date]], subjects: Subjects, clauses: Sequence[Span]
) -> dict[str, date]:
    """Each subject's own date, from dates and where they stand. Empty unless each has just one."""
    exams: dict[str, date] = {}
    last = 0
    for at, day in dates:
        start, stop = _clause(at, clauses)
        if sum(start <= other < stop for other, _ in dates) > 1:
            start, stop = max(start, last), at
        named = [name for name, place in subjects.places if start <= place < stop]
        # A date in a clause of its own is for the subjects named since the last one.
        named = named or [name for name, place in subjects.places if last <= place < at]
        if not named or any(exams.setdefault(name, day) != day for name in named):
            return {}
        last = max(stop, at)
    return exams if len(exams) == len(subjects.names) else {}


def _clause(at: int, clauses: Sequence[Span]) -> Span:
    return next(((start, stop) for start, stop in clauses if start <= at < stop), (at, at))
