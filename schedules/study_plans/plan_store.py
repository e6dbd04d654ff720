"""Study plans in SQL, and which of their days have been done."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NotRequired, TypedDict

import orjson
from sqlalchemy import ColumnElement, Connection, Text, bindparam, delete, select, update

from memory.db.database import upsert
from memory.tables import plans, progress
from schedules.study_plans.layout import Day, Limits, Task, Topic
from schedules.study_plans.types import Goal

LIVE = ("waiting", "active", "paused")
# A class plan belongs to no person. Its `person_id` is this, followed by its class's id.
CLASS_OWNER = "class/"


class Pause(TypedDict):
    since: str
    # The first day back, or `OPEN`.
    until: str


OPEN = str(date.max)


class Plan(TypedDict):
    subjects: list[str]
    topics: list[Topic]
    limits: Limits
    days: list[Day]
    left_out: list[Topic]
    # The student's local time for the daily push, as HH:MM.
    remind_at: str
    # Feedback that could not be turned into a change, kept for the student to read.
    notes: list[str]
    # By subject, what the student wants to reach, such as a mark.
    aims: NotRequired[dict[str, str]]
    goals: NotRequired[dict[str, Goal]]
    # What it was judged by, in how many rounds, and Markdown lines on what the reviewers still
    # object to or could not review.
    rubric: NotRequired[list[str]]
    rounds: NotRequired[int]
    concerns: NotRequired[list[str]]
    # How many wishes this version could not apply. Their words may be private.
    unapplied: NotRequired[int]
    # A summary of the feedback on earlier versions.
    feedback: NotRequired[str]
    # Work left undone before this date has been laid out again. The lessons that found no room,
    # and whether the tutor has been asked for some.
    caught_up: NotRequired[str]
    owed: NotRequired[list[Task]]
    tutor_asked: NotRequired[bool]
    # For `move_days`, and never stored: the days as they were read.
    moved_from: NotRequired[list[Day]]
    # Of a class plan: its latest pause, and the `fingerprint` of each student whom its tutors know
    # to have no room for it. It and its copies also say when a tutor last moved their push.
    pause: NotRequired[Pause]
    retimed_at: NotRequired[float]
    no_room: NotRequired[list[str]]
    # Of a copy: the version of the class plan that it follows, and whether the student chose its
    # time. While the class is paused, `own_pause` is the end of the student's own pause, or "".
    class_version: NotRequired[int]
    own_time: NotRequired[bool]
    own_pause: NotRequired[str]
    # A tutor asked for it on the student's behalf.
    set_by_tutor: NotRequired[bool]


@dataclass(frozen=True, slots=True)
class SavedPlan:
    id: str
    person_id: str
    class_id: str | None
    chat_key: str
    status: str
    version: int
    plan: Plan
    copy_of: str | None = None

    @property
    def is_class_plan(self) -> bool:
        """False for a class plan of 0.1.0, whose copies are not tied to it."""
        return self.person_id.startswith(CLASS_OWNER)

    @property
    def live(self) -> bool:
        """Whether it waits or runs, and so can be changed."""
        return self.status in LIVE or (self.status == "assigned" and self.is_class_plan)


COLUMNS = [plans.c[name] for name in SavedPlan.__slots__]
_LIVE = plans.c.status.in_(LIVE)
IS_LIVE = _LIVE | (plans.c.status == "assigned") & plans.c.person_id.startswith(CLASS_OWNER)
_LOCK = select(plans.c.plan).where(plans.c.id == bindparam("which")).with_for_update()
# Writers of several plans lock them in one order, so that no two wait for each other.
_LOCK_ORDER = plans.c.copy_of.is_not(None), plans.c.id
_OF_PEOPLE = (
    select(*COLUMNS)
    .where(plans.c.person_id.in_(bindparam("ids")), _LIVE)
    .order_by(plans.c.created_at)
)
_AS_TEXT = _OF_PEOPLE.with_only_columns(
    *(each for each in COLUMNS if each.name != "plan"), plans.c.plan.cast(Text).label("plan")
)
_ANSWERS = select(progress.c.plan_id, progress.c.day, progress.c.outcome).where(
    progress.c.plan_id.in_(bindparam("ids"))
)
_TASKS_DONE = select(progress.c.plan_id, progress.c.day, progress.c.tasks_done).where(
    progress.c.plan_id.in_(bindparam("ids")), progress.c.tasks_done.is_not(None)
)
_SET = update(plans).where(plans.c.id == bindparam("which"))


def end(sql: Connection, plan_id: str, status: str) -> None:
    sql.execute(update(plans).where(plans.c.id == plan_id, IS_LIVE).values(status=status))


def get(sql: Connection, plan_id: str) -> SavedPlan | None:
    row = sql.execute(select(*COLUMNS).where(plans.c.id == plan_id)).first()
    return SavedPlan(*row) if row else None


def live(sql: Connection, person_id: str) -> list[SavedPlan]:
    """A student's waiting, active and paused plans, oldest first."""
    return [SavedPlan(*row) for row in sql.execute(_OF_PEOPLE, {"ids": [person_id]})]


def live_with_outcomes(
    sql: Connection, person_ids: Collection[str]
) -> list[tuple[SavedPlan, dict[str, str]]]:
    """`live` and `outcomes` for a whole class, in two queries."""
    rows = sql.execute(_AS_TEXT, {"ids": list(person_ids)}).mappings()
    found = [SavedPlan(**{**row, "plan": _decoded(row["plan"])}) for row in rows]
    answers: dict[str, dict[str, str]] = {saved.id: {} for saved in found}
    for plan_id, day, outcome in sql.execute(_ANSWERS, {"ids": list(answers)}):
        answers[plan_id][day] = outcome
    return [(saved, answers[saved.id]) for saved in found]


def _decoded(text: str) -> Any:
    """Decoding plans is most of a push's work, and orjson takes a third of the time."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return json.loads(text)  # Half of a surrogate pair can be stored, and orjson refuses it.


def stop_in_chat(sql: Connection, person_id: str, chat_key: str) -> None:
    """A running copy is untied from its class plan, so that they get a new one if they return."""
    here = (plans.c.person_id == person_id) & (plans.c.chat_key == chat_key)
    sql.execute(update(plans).where(here, _LIVE).values(status="stopped", copy_of=None))


def record(
    sql: Connection,
    plan_id: str,
    day: str,
    outcome: str,
    now: float,
    tasks: list[Task] | None = None,
) -> None:
    """The latest answer for a day stands, but a day that is done stays done.

    `tasks` is all that are done so far. An answer that names none keeps those named before.
    """
    answer: dict[str, object] = {"outcome": outcome, "recorded_at": now}
    if tasks is not None:
        answer["tasks_done"] = tasks
    statement = upsert(sql, progress).values(plan_id=plan_id, day=day, **answer)
    sql.execute(
        statement.on_conflict_do_update(
            index_elements=["plan_id", "day"], set_=answer, where=progress.c.outcome != "done"
        )
    )


def amend(sql: Connection, plan_id: str, changes: dict[str, object]) -> None:
    """Change what needs no approval, and nothing else."""
    sql.execute(_SET, {"which": plan_id, "plan": {**locked(sql, plan_id), **changes}})


def replace_all(sql: Connection, changed: dict[str, Plan]) -> None:
    if changed:
        sql.execute(_SET, [{"which": key, "plan": plan} for key, plan in sorted(changed.items())])


def move_days(sql: Connection, moved: dict[str, Plan]) -> None:
    """Keep each catching up, unless its plan has been changed or caught up since it was read."""
    query = select(plans.c.id, plans.c.plan).where(plans.c.id.in_(moved)).order_by(*_LOCK_ORDER)
    rows = []
    for plan_id, plan in sql.execute(query.with_for_update()):
        new = moved[plan_id]
        same = plan["limits"] == new["limits"] and plan["topics"] == new["topics"]
        same = same and plan["days"] == new.get("moved_from", plan["days"])
        if same and plan.get("caught_up", "") < new["caught_up"]:
            changes = {"days": new["days"], "owed": new["owed"], "caught_up": new["caught_up"]}
            rows.append({"which": plan_id, "plan": plan | changes})
    if rows:
        sql.execute(_SET, rows)


def locked(sql: Connection, plan_id: str) -> Plan:
    plan: Plan = sql.execute(_LOCK, {"which": plan_id}).scalar_one()
    return plan


def lock_live(sql: Connection, which: ColumnElement[bool]) -> list[str]:
    """Keep these live plans from changing until the commit. Returns their ids."""
    query = select(plans.c.id).where(which, IS_LIVE).order_by(*_LOCK_ORDER)
    return list(sql.scalars(query.with_for_update()))


def lock_with_copies(sql: Connection, plan_id: str) -> bool:
    """False if the plan is over."""
    return plan_id in lock_live(sql, (plans.c.id == plan_id) | (plans.c.copy_of == plan_id))


def lock_own(sql: Connection, person_id: str) -> None:
    lock_live(sql, plans.c.person_id == person_id)


def pause(sql: Connection, plan_id: str, first: str, until: str, now: float) -> None:
    """Its days from `first` and before `until` count as paused, unless they are answered.

    Rest days do too, since a change that is approved meanwhile may put tasks on them.
    """
    active = (plans.c.id == plan_id) & (plans.c.status == "active")
    sql.execute(update(plans).where(active).values(status="paused"))
    start, end = map(date.fromisoformat, (first, locked(sql, plan_id)["limits"]["end"]))
    days = (str(start + timedelta(offset)) for offset in range((end - start).days + 1))
    rows = [
        {"plan_id": plan_id, "day": day, "outcome": "paused", "recorded_at": now}
        for day in days
        if day < until
    ]
    if rows:
        sql.execute(upsert(sql, progress).on_conflict_do_nothing(), rows)


def resume(sql: Connection, plan_id: str, day: str, excused: Collection[str] = ()) -> None:
    paused = (plans.c.id == plan_id) & (plans.c.status == "paused")
    sql.execute(update(plans).where(paused).values(status="active"))
    ahead = (progress.c.plan_id == plan_id) & (progress.c.day >= day)
    unworked = (progress.c.outcome == "paused") & progress.c.tasks_done.is_(None)
    sql.execute(delete(progress).where(ahead, unworked, progress.c.day.not_in(excused)))


def outcomes(sql: Connection, plan_id: str) -> dict[str, str]:
    rows = sql.execute(select(progress.c.day, progress.c.outcome).filter_by(plan_id=plan_id))
    return {row.day: row.outcome for row in rows}


def tasks_done(sql: Connection, plan_ids: Collection[str]) -> dict[str, dict[str, list[Task]]]:
    """By plan and date, the tasks that were named as done."""
    found: dict[str, dict[str, list[Task]]] = {plan_id: {} for plan_id in plan_ids}
    for plan_id, day, tasks in sql.execute(_TASKS_DONE, {"ids": list(found)}):
        found[plan_id][day] = tasks
    return found


def busy(sql: Connection, person_id: str, but: str = "") -> dict[str, int]:
    """The minutes, by date, that a student's approved plans take."""
    return minutes_by_date(live(sql, person_id), but)


def minutes_by_date(several: list[SavedPlan], but: str = "") -> dict[str, int]:
    minutes: Counter[str] = Counter()
    for saved in several:
        if saved.status != "waiting" and saved.id != but:
            for day in saved.plan["days"]:
                minutes[day["date"]] += sum(task["minutes"] for task in day["tasks"])
    return dict(minutes)
