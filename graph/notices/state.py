"""What the flows of notices keep between their nodes."""

from typing import Literal, TypedDict

from graph.state import CommonState
from schedules.notices.types import Draft
from schedules.timers.recurrence import Repeat


class Reading(TypedDict):
    """A time that a tutor may have meant, and the words to send then."""

    at: float
    repeat: Repeat | None
    text: str


class NoticeState(CommonState, total=False):
    notice: Draft
    # Who confirmed it in the console. In a chat that is the sender.
    notice_by: str
    # What the open prompt asks for.
    notice_asking: Literal["words", "classes", "time", "confirmation"]
    notice_readings: list[Reading]
    # What was said about when to send it, while that is not yet one time.
    notice_when: str
    notice_ids: list[str]
