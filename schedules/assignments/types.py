"""An assignment, a hand-in and its marks. Homework and class tests are both assignments."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

from schedules.progress.mistake_book import Item

# Late work is taken until a tutor closes the assignment, or for this many days.
LATE_DAYS = 3
AssignmentStatus = Literal["open", "closed", "cancelled"]
# "started": some questions are answered. "handed": it waits for marks to be proposed.
# "proposed": it waits for a tutor. "returned": the student has been sent the tutor's marks.
HandInStatus = Literal["started", "handed", "proposed", "returned"]


class Question(TypedDict):
    # Holds the key, so it is never shown whole to a student.
    item: Item
    points: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Assignment:
    id: str
    class_id: str
    title: str
    instructions: str = ""
    subject: str = ""
    questions: list[Question] = field(default_factory=list)
    rubric: str = ""
    total: float | None = None
    for_everyone: bool = True
    due_at: float
    status: AssignmentStatus = "open"
    set_by: str
    created_at: float
    reminded_at: float | None = None


class QuestionMark(TypedDict):
    # The id of one of the assignment's questions. In other work, the question's own number.
    question: str
    given: str
    # None until somebody has marked it.
    score: float | None
    out_of: float
    comment: str
    by: Literal["code", "model", "tutor", ""]
    # Why a tutor should look at it.
    doubt: NotRequired[str]
    # The same for answers that are equal, such as 1/2 and 0.5.
    form: NotRequired[str]
    # In work with no questions of its own: the expected answer, and what the question tests.
    key: NotRequired[str]
    topic: NotRequired[str]
    # A tutor has said that the key is right, though most of the class disagree with it.
    key_checked: NotRequired[bool]


class Marks(TypedDict):
    questions: list[QuestionMark]
    # None for work that is returned with no score.
    score: float | None
    out_of: float | None
    comment: str
    # Why a tutor should look at the whole, or "".
    doubt: str
    # What the model tells the tutor, and never the student.
    note: NotRequired[str]
    # A tutor has set these marks, so nothing proposes others.
    checked: NotRequired[bool]


@dataclass(frozen=True, slots=True, kw_only=True)
class HandIn:
    assignment_id: str
    person_id: str
    version: int = 1
    text: str = ""
    given: dict[str, str] = field(default_factory=dict)
    status: HandInStatus = "handed"
    handed_at: float
    proposal: Marks | None = None
    marks: Marks | None = None
    marked_by: str | None = None
    returned_at: float | None = None

    def is_late(self, assignment: Assignment) -> bool:
        return self.handed_at > assignment.due_at
