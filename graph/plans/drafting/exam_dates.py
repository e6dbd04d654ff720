"""Keeps a plan's exams, its mock exams and its end in agreement with each other."""

from collections.abc import Mapping, Sequence

from schedules.study_plans.types import Limits, MockExam, exam_of

MAX_MOCK_NAME = 40


def with_exams(limits: Limits, subjects: Sequence[str], exams: Mapping[str, str]) -> Limits:
    """The limits with these subjects' last exams. A subject with none runs to the plan's end.

    What no longer lies on the way, such as a mock after its subjects' exams, is left out.
    """
    changed = limits.copy()
    own = {name: exams[name] for name in subjects if name in exams}
    if own and (len(own) == len(subjects) or max(own.values()) > limits["end"]):
        changed["end"], changed["exam"] = max(own.values()), True
    changed["exams"] = own
    if not own or (changed["exam"] and set(own.values()) == {changed["end"]}):
        del changed["exams"]
    changed["mock_exams"] = _on_the_way(changed, subjects)
    if not changed["mock_exams"]:
        del changed["mock_exams"]
    if changed.get("learn_by", "") > changed["end"]:
        del changed["learn_by"]
    return changed


def exams_of(limits: Limits, subjects: Sequence[str]) -> dict[str, str]:
    return {name: day for name in subjects if (day := exam_of(limits, name))}


def _on_the_way(limits: Limits, subjects: Sequence[str]) -> list[MockExam]:
    """In order of date. One mock that was given for several subjects is listed once."""
    sat: dict[tuple[str, str], set[str]] = {}
    for mock in limits.get("mock_exams", []):
        for name in set(mock["subjects"]) & set(subjects):
            if mock["date"] < (exam_of(limits, name) or limits["end"]):
                sat.setdefault((mock["date"], mock["name"]), set()).add(name)
    return [
        MockExam(date=day, name=name, subjects=[each for each in subjects if each in own])
        for (day, name), own in sorted(sat.items())
    ]
