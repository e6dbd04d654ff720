"""The keys of the graph's state that plans use."""

from typing import NotRequired, TypedDict

from graph.state import CommonState
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Goal, MockExam


class Wishes(TypedDict):
    """What is known so far of the plan that a student wants. Dates are YYYY-MM-DD."""

    subjects: list[str]
    end: str | None
    exam: bool
    minutes: int | None
    rest_days: list[int]
    blocked: list[str]
    remind_at: str | None
    # None until it is settled; "" for a student with no class.
    class_id: str | None
    start: NotRequired[str]
    # The minutes of each weekday, Monday first. `minutes` is then the longest of them.
    week: NotRequired[list[int]]
    # By subject.
    aims: NotRequired[dict[str, str]]
    subject_minutes: NotRequired[dict[str, int]]
    exams: NotRequired[dict[str, str]]
    goals: NotRequired[dict[str, Goal]]
    # As in `Limits`.
    mock_exams: NotRequired[list[MockExam]]
    paper_days: NotRequired[list[int]]
    learn_by: NotRequired[str]
    no_rest_on: NotRequired[list[int]]
    # The student asked for no days off, so a correction drops those of the waiting plan.
    no_days_off: NotRequired[bool]
    # Set if a model read the request: Markdown, for the student only, on each wish not applied.
    not_applied: NotRequired[list[str]]
    # The student's words that the local reader did not understand.
    unread: NotRequired[str]
    # The local reader may have misread the request, so the student must see its reading first.
    unsure: NotRequired[bool]
    # The weekdays that those words name, which may be meant as days off.
    maybe_off: NotRequired[list[int]]


class PlanState(CommonState, total=False):
    wishes: Wishes
    # The wish that the open prompt asks for.
    missing: str
    # Markdown on what was wrong with the last thing given, to go before the next question.
    problem: str
    # A tutor is drafting it for every student of the class.
    for_class: bool
    # A tutor asked for it on behalf of the student with this id, who is in these of their classes.
    # It is "" for a tutor's own plan. `student_name` is how they named the student.
    for_student: str
    class_ids: list[str]
    student_name: str
    # The student has seen which subjects their tutors will be shown.
    consented: bool
    plan_id: str
    plan: Plan
    version: int
    # Markdown lines that say how this version differs from the last.
    changes: list[str]
    # Markdown that goes with the next card, for the sender and not for the approvers.
    remarks: list[str]
    # The running plans that are to be paused, resumed or checked in on.
    plan_ids: list[str]
