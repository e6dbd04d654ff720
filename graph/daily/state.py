"""The keys of the graph's state that daily tasks and reminders use."""

from typing import TypedDict

from graph.state import CommonState
from schedules.study_plans.types import Task
from schedules.timers.recurrence import Repeat


class Occasion(TypedDict):
    at: float
    repeat: Repeat | None


class ReminderState(CommonState, total=False):
    reminder_text: str
    occasions: list[Occasion]
    # The task for each of the occasions, where they differ.
    reminder_texts: list[str]
    # The request and the answers so far, and when each was sent.
    reminder_said: list[str]
    reminder_said_at: list[float]
    # The reminder that is being moved or cancelled, or the plan that is being stopped.
    reminder_id: str
    plan_id: str


class Share(TypedDict):
    """Which day and plans a push shows for one student."""

    day: str
    plan_ids: list[str]


class Opened(TypedDict):
    """The task that Start has open."""

    name: str
    plan_id: str
    task: Task
    # The questions of this sitting, and how many marks finish the task, with earlier ones.
    item_ids: list[str]
    count: int


class DayState(CommonState, total=False):
    day: str
    plan_ids: list[str]
    # By plan id, all of the day's tasks that are done, if a check-in names any.
    tasks_done: dict[str, list[Task]]
    # By person id.
    pushes: dict[str, Share]
    # Whether a check-in came with a photo of the work.
    photo: bool
    # Start was chosen under a push, and not asked for in other words.
    pressed: bool
    opened: Opened
    # Whether each of its questions was answered right, or None for a skip. Stopping leaves fewer.
    marks: list[bool | None]
    # The names of the tasks that this sitting has been through.
    passed: list[str]
