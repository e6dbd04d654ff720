"""Why a timer was set, and what it carries.

Every timer is a row of the `reminders` table, which has no column for a payload. Each payload
class here knows which columns hold its values. Rows outlive upgrades, so neither the purposes'
values nor those encodings may change.
"""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from schedules.timers.timer_store import Reminder


class Purpose(StrEnum):
    """Rows, events and prompts hold the plain string, so compare with `==` and never `is`."""

    # A reminder that a student set or, with a `plan_id`, a plan's daily push.
    REGULAR = ""
    # A daily push that had to wait, for quiet hours to end or after too long in the outbox.
    RETRY = "retry"
    # Show the day's tasks again, because the student pressed Snooze.
    SNOOZE = "snooze"
    # Show the day's tasks again in the evening, if the student has not answered.
    NUDGE = "nudge"
    # The "plan ended" message, when it had to wait.
    ENDED = "ended"
    # Ask the tutor to approve more time, because a plan's lessons no longer fit.
    REPLAN = "replan"
    # End a plan's pause.
    RESUME = "resume"
    # Remind the tutors of a plan's approval card that nobody has answered.
    CARD = "card"
    # Send a class's weekly report to its tutors.
    DIGEST = "digest"
    # Send a tutor the daily brief of all their classes.
    BRIEF = "brief"
    # Summarise a conversation's latest turns into long-term memory.
    DISTIL = "distil"
    # Check whether a crisis alert reached a tutor, or send the alerts that were held back.
    ALERT = "alert"
    # Open a student's question again, because the tutor's reply did not reach them.
    REOPEN = "reopen"
    # Ask the operator whether to admit the group whose id is in `text`. With no `text`, ask them
    # to look through the classes of an earlier release.
    ADMISSION = "admission"
    # Remind those who have not handed an assignment in.
    WORK_DUE = "work_due"
    # Close an assignment that has taken late work for long enough.
    WORK_CLOSES = "work_closes"
    # Send a student the marks that a tutor has returned.
    MARKS = "marks"
    # Post the notice that has the timer's id.
    NOTICE = "notice"


def when_delayed(purpose: str) -> Purpose:
    """The purpose of the timer that sends this message later. A daily push becomes a retry."""
    return Purpose.RETRY if purpose == Purpose.REGULAR else Purpose(purpose)


def when_sent(purpose: str) -> Purpose:
    """The reverse of `when_delayed`: a retry is sent as an ordinary daily push."""
    return Purpose.REGULAR if purpose == Purpose.RETRY else Purpose(purpose)


@dataclass(frozen=True, slots=True)
class PushPayload:
    """For a daily push, RETRY, SNOOZE, NUDGE and ENDED. A one-off keeps it in `created_at`."""

    # When the message was due before any delay, which decides whether it says that it is late.
    first_due: float

    @property
    def created_at(self) -> float:
        return self.first_due

    @classmethod
    def of(cls, timer: "Reminder") -> Self:
        return cls((timer.due_at or 0) if timer.purpose == Purpose.REGULAR else timer.created_at)


@dataclass(frozen=True, slots=True)
class FollowUp:
    """For a RETRY, SNOOZE or NUDGE that goes to the group, as it did not arrive in private.

    Kept in the timer's id.
    """

    # What it follows up, such as a prompt's id.
    after: str
    # Its student's place among those who were written to. None if all were reached, so that the
    # group gets only its tally.
    number: int | None

    @property
    def id(self) -> str:
        return f"follow-up/{self.after}/{'tally' if self.number is None else self.number}"

    @staticmethod
    def is_one(timer_id: str) -> bool:
        return timer_id.startswith("follow-up/")

    @classmethod
    def is_for_the_tally(cls, timer_id: str) -> bool:
        return cls.is_one(timer_id) and timer_id.endswith("/tally")


@dataclass(frozen=True, slots=True)
class CardPayload:
    """For CARD: the version of a plan that the card shows. Kept in `text`."""

    plan_id: str
    version: int

    @property
    def text(self) -> str:
        return f"{self.plan_id}/{self.version}"

    @classmethod
    def of(cls, timer: "Reminder") -> Self:
        plan_id, _, version = timer.text.partition("/")
        return cls(plan_id, int(version))


@dataclass(frozen=True, slots=True)
class AlertPayload:
    """For ALERT. Kept in `text` and `created_at`. `memory/privacy/erase.py` edits that text."""

    # The outbox keys of the messages to tutors. Empty to send the alerts that were held back.
    copies: list[str]
    # When those messages were queued.
    queued_at: float

    @property
    def text(self) -> str:
        return json.dumps(self.copies)

    @property
    def created_at(self) -> float:
        return self.queued_at

    @classmethod
    def of(cls, timer: "Reminder") -> Self:
        return cls(json.loads(timer.text), timer.created_at)


@dataclass(frozen=True, slots=True)
class DistilPayload:
    """For DISTIL. Kept in the timer's id, whose ending `memory/privacy/ownership.py` matches."""

    conversation: str
    # "soon" or "later". A conversation has at most one timer of each name.
    name: str

    @property
    def id(self) -> str:
        return f"{Purpose.DISTIL}/{self.name}/{self.conversation}"

    @property
    def topic(self) -> str:
        """A made-up chat topic, so that no question or push queues behind the summary."""
        return f"{Purpose.DISTIL} {self.conversation}"

    @classmethod
    def from_id(cls, timer_id: str) -> Self:
        _, name, conversation = timer_id.split("/", 2)
        return cls(conversation, name)


@dataclass(frozen=True, slots=True)
class MarksPayload:
    """For MARKS. Kept in `text`."""

    assignment_id: str
    # The student has been sent other marks for it before.
    corrects: bool

    @property
    def text(self) -> str:
        return f"{self.assignment_id}/{self.corrects:d}"

    @classmethod
    def of(cls, timer: "Reminder") -> Self:
        assignment_id, _, corrects = timer.text.rpartition("/")
        return cls(assignment_id, corrects == "1")
