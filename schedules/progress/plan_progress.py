"""Works out how far a student or a class has kept to their plans, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import astuple, dataclass, field
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, Select, func, select

from memory.people import students
from memory.people.roster import IS_STUDENT, Class, PersonOptions, get_class
from memory.tables import hand_ins, members, people, plan_versions, plans, progress, turns
from schedules.progress import evidence
from schedules.progress.evidence import Summary
from schedules.school_year import excuses
from schedules.study_plans.layout import Day, Task

WEEK = 7 * 86400
# A plan is behind when this many days' work is missing from its latest study days.
BEHIND_DAYS = 2
RECENT_DAYS = 7
MAX_TOPICS = 5
ENDED = ("finished", "stopped")
CREDIT = {"done": 1.0, "partly": 0.5}
NO_EVIDENCE = Summary(0, 0, 0, 0, 0)

Verdict = Literal[
    "on_track", "behind", "quiet", "paused", "excused", "no_plan", "not_begun", "no_account"
]


@dataclass(frozen=True, slots=True)
class Effort:
    """One study day's minutes. A day partly done counts as half, unless its tasks were named."""

    date: str
    planned: int
    done: int


@dataclass(frozen=True, slots=True)
class PlanStanding:
    id: str
    person_id: str
    chat_key: str
    status: str
    subjects: list[str]
    end: str
    exam: bool
    # The student's own date.
    today: str
    # Every study day that was not paused, past and to come.
    efforts: list[Effort]
    # Study days so far, and how they went. The rest of them were skipped or missed.
    due: int
    done: int
    partly: int
    streak: int
    # The days' work that is missing from the latest `RECENT_DAYS` study days.
    shortfall: float
    created_at: float
    # When the student last reported on a day of it, or 0. Its approval is not their doing.
    active_at: float
    approved_at: float = 0.0
    # Whether some of its lessons no longer fit.
    owes: bool = False
    evidence: Summary = NO_EVIDENCE
    # How each study day so far went, by its date. One that was missed has "".
    went: dict[str, str] = field(default_factory=dict)

    @property
    def behind(self) -> bool:
        return self.status == "active" and self.shortfall >= BEHIND_DAYS


@dataclass(frozen=True, slots=True)
class Student:
    # Their `ClassStudent.key`, and their real name with whatever tells them from a namesake.
    id: str
    name: str
    verdict: Verdict
    # When they last wrote to Homeroom, reported on a day or handed work in. None if never.
    active_at: float | None
    plans: list[PlanStanding]
    number: str = ""

    @property
    def days(self) -> dict[str, str]:
        """`PlanStanding.went` for all their plans, oldest first. The best of a day counts."""
        every = (pair for plan in self.plans for pair in plan.went.items())
        return dict(sorted(every, key=lambda pair: (pair[0], CREDIT.get(pair[1], 0))))

    @property
    def is_awaited(self) -> bool:
        """Whether they have tasks today, and have not checked in."""
        running = [plan for plan in self.plans if plan.status == "active"]
        due = (e.date for plan in running for e in plan.efforts if e.date == plan.today)
        return any(self.days.get(day) not in CREDIT for day in due)

    @property
    def silent_since(self) -> float | None:
        return _silent_since(self.active_at, self.plans)


@dataclass(frozen=True, slots=True)
class Asked:
    topic: str
    questions: int
    students: int


@dataclass(frozen=True, slots=True)
class ClassStanding:
    students: list[Student]
    # In the group, in the last week, by the most students first.
    asked: list[Asked]
    questions: int

    @property
    def empty(self) -> bool:
        """Whether the week had no question in the group, and no plan running or waiting."""
        statuses = {plan.status for student in self.students for plan in student.plans}
        return not (self.questions or statuses & {"active", "waiting"})


def streak(days: list[Day], outcomes: dict[str, str], today: str) -> int:
    """Study days in a row that were done or partly done, up to today.

    Rest days, paused days and a today that is still open do not break it.
    """
    count = 0
    for day in reversed(_due(days, outcomes, today)):
        if outcomes.get(day) not in CREDIT:
            break
        count += 1
    return count


def work_done(day: Day, outcome: str, named: list[Task] | None) -> list[Task]:
    """The tasks that were named as done, or else the outcome's share of each."""
    if named and outcome != "done":
        return named
    credit = CREDIT.get(outcome, 0)
    return [{**task, "minutes": round(task["minutes"] * credit)} for task in day["tasks"] if credit]


def of_student(sql: Connection, person_id: str, zone: str, now: float) -> list[PlanStanding]:
    """A student's plans, oldest first, with those that ended in the last four weeks."""
    found = _plans(sql, plans.c.person_id == person_id, zone, now)
    since = _date(now - 4 * WEEK, zone)
    return [plan for plan in found if plan.status not in ENDED or plan.end >= since]


def of_class(
    sql: Connection, class_id: str, tutors: Collection[str], now: float, only: str = ""
) -> ClassStanding:
    """A class's students other than `tutors`, or `only` the one with that key.

    Of private chats, only times are read.
    """
    group = get_class(sql, class_id)
    zone = group.timezone if group else "UTC"
    ids = _students(class_id, tutors)
    ids = ids.where(members.c.person_id == only) if only else ids
    theirs: dict[str, list[PlanStanding]] = defaultdict(list)
    for plan in _plans(sql, (plans.c.class_id == class_id) & plans.c.person_id.in_(ids), zone, now):
        theirs[plan.person_id].append(plan)
    spoke = select(func.max(turns.c.created_at)).where(turns.c.person_id == people.c.id)
    handed = select(func.max(hand_ins.c.handed_at)).where(hand_ins.c.person_id == people.c.id)
    query = select(people.c.id, people.c.options, spoke.scalar_subquery(), handed.scalar_subquery())
    accounts = {row.id: row for row in sql.execute(query.where(people.c.id.in_(ids)))}
    everyone = students.of_class(sql, class_id, tutors)
    labels, found = students.labels(everyone), []
    for each in (each for each in everyone if only in ("", each.key)):
        key, name, own = each.key, labels[each.key], theirs[each.key]
        if key not in accounts:
            found.append(Student(key, name, "no_account", None, [], each.number))
            continue
        _, options, *acts = accounts[key]
        active_at = max(filter(None, [*acts, *(plan.active_at for plan in own)]), default=None)
        quiet = _is_quiet(options, group, _silent_since(active_at, own) or now, now, zone)
        today = own[0].today if own else _date(now, zone)
        excused = today in excuses.excused_days(options, class_id)
        verdict = "excused" if excused else _verdict(own, quiet)
        found.append(Student(key, name, verdict, active_at, own, each.number))
    return ClassStanding(found, *asked_since(sql, class_id, tutors, now - WEEK))


def evidence_of(several: Collection[PlanStanding]) -> Summary:
    each = (astuple(plan.evidence) for plan in several)
    return Summary(*map(sum, zip(astuple(NO_EVIDENCE), *each, strict=True)))


def _students(class_id: str, tutors: Collection[str]) -> Select[Any]:
    return select(members.c.person_id).where(
        members.c.class_id == class_id, IS_STUDENT, members.c.person_id.not_in(list(tutors))
    )


def _silent_since(active_at: float | None, own: list[PlanStanding]) -> float | None:
    """Someone who has never said a word has been silent since they first had a plan."""
    return active_at or min((plan.approved_at for plan in own), default=None)


def _is_quiet(
    options: PersonOptions, group: Class | None, since: float, now: float, zone: str
) -> bool:
    """Silent for a week, apart from holidays and excused days."""
    if now - since < WEEK:
        return False
    away = excuses.days_away(options, group, _date(since, zone), _date(now, zone))
    return now - since - len(away) * WEEK / 7 >= WEEK


def _verdict(own: list[PlanStanding], quiet: bool) -> Verdict:
    statuses = {plan.status for plan in own}
    if "paused" in statuses and "active" not in statuses:
        return "paused"
    if quiet:
        return "quiet"
    if any(plan.behind for plan in own):
        return "behind"
    if "active" not in statuses:
        return "no_plan"
    begun = any(plan.done or plan.partly for plan in own)
    return "on_track" if begun or not any(plan.due for plan in own) else "not_begun"


def asked_since(
    sql: Connection, class_id: str, tutors: Collection[str], since: float
) -> tuple[list[Asked], int]:
    """The group's commonest topics, and its number of questions. A problem's hints count as one."""
    which = (turns.c.class_id == class_id) & (turns.c.created_at > since)
    which &= turns.c.person_id.in_(_students(class_id, tutors))
    query = select(
        turns.c.person_id,
        turns.c.detail["topic"].as_string(),
        turns.c.detail["question"].as_string(),
        turns.c.said,
    )
    questions: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for person_id, topic, question, said in sql.execute(query.where(which)):
        if topic or question:
            questions[topic or ""].add((person_id, question or said))
    asked = [
        Asked(topic, len(each), len({person_id for person_id, _ in each}))
        for topic, each in questions.items()
        if topic
    ]
    asked.sort(key=lambda each: (-each.students, -each.questions, each.topic))
    return asked[:MAX_TOPICS], sum(map(len, questions.values()))


def _plans(
    sql: Connection, which: ColumnElement[bool], zone: str, now: float
) -> list[PlanStanding]:
    which &= plans.c.status.in_(("waiting", "active", "paused", *ENDED))
    outcomes: dict[str, dict[str, str]] = defaultdict(dict)
    named: dict[str, dict[str, list[Task]]] = defaultdict(dict)
    reported: dict[str, float] = defaultdict(float)
    marks = select(progress).join(plans, plans.c.id == progress.c.plan_id).where(which)
    for mark in sql.execute(marks):
        outcomes[mark.plan_id][mark.day] = mark.outcome
        if mark.tasks_done and mark.outcome != "done":
            named[mark.plan_id][mark.day] = mark.tasks_done
        if mark.outcome != "paused":
            reported[mark.plan_id] = max(reported[mark.plan_id], mark.recorded_at)
    first = select(func.min(plan_versions.c.decided_at)).where(
        plan_versions.c.plan_id == plans.c.id, plan_versions.c.status == "approved"
    )
    began = func.coalesce(first.scalar_subquery(), plans.c.decided_at, plans.c.created_at)
    query = (
        select(plans, people.c.timezone, began.label("began"))
        .outerjoin(people, people.c.id == plans.c.person_id)
        .where(which)
        .order_by(plans.c.created_at, plans.c.id)
    )
    found = []
    rows = sql.execute(query).all()
    shown = evidence.of_plans(sql, [row.id for row in rows])
    for row in rows:
        marked = outcomes[row.id]
        today, approved = (_date(at, row.timezone or zone) for at in (now, row.began))
        # Days up to the day of approval do not count as missed, as the plan was still waiting.
        kept = {today, *marked}
        days = [day for day in row.plan["days"] if day["date"] > approved or day["date"] in kept]
        if row.status == "stopped":
            days = _until_stopped(days, row.plan.get("caught_up", ""), marked)
        due = [] if row.status == "waiting" else _due(days, marked, today)
        if row.status == "stopped" and not due:
            continue
        went = [marked.get(day, "") for day in due]
        found.append(
            PlanStanding(
                id=row.id,
                person_id=row.person_id,
                chat_key=row.chat_key,
                status=row.status,
                subjects=row.plan["subjects"],
                end=due[-1] if row.status == "stopped" else row.plan["limits"]["end"],
                exam=row.plan["limits"]["exam"],
                today=today,
                efforts=_efforts(days, marked, named[row.id]),
                due=len(due),
                done=went.count("done"),
                partly=went.count("partly"),
                streak=streak(days, marked, today),
                shortfall=sum(1 - CREDIT.get(outcome, 0) for outcome in went[-RECENT_DAYS:]),
                created_at=row.created_at,
                active_at=reported[row.id],
                approved_at=row.began,
                owes=bool(row.plan.get("owed")),
                evidence=evidence.summary(marked, shown[row.id]),
                went=dict(zip(due, went, strict=True)),
            )
        )
    return found


def _until_stopped(days: list[Day], caught_up: str, outcomes: dict[str, str]) -> list[Day]:
    """A stopped plan's days, up to the last that was reported on or was found to be missed."""
    last = max((day for day, outcome in outcomes.items() if outcome != "paused"), default="")
    return [day for day in days if day["date"] <= last or day["date"] < caught_up]


def _due(days: list[Day], outcomes: dict[str, str], today: str) -> list[str]:
    """The study days that can be judged so far, including any whose tasks were moved later."""
    past = {day["date"] for day in days if day["tasks"] and day["date"] < today}
    past |= {day for day in outcomes if day <= today}
    return sorted(day for day in past if outcomes.get(day) != "paused")


def _efforts(
    days: list[Day], outcomes: dict[str, str], named: dict[str, list[Task]]
) -> list[Effort]:
    efforts = []
    for day in days:
        outcome = outcomes.get(day["date"], "")
        minutes = sum(task["minutes"] for task in day["tasks"])
        if minutes and outcome != "paused":
            exact = sum(task["minutes"] for task in named.get(day["date"], []))
            done = exact or round(minutes * CREDIT.get(outcome, 0))
            efforts.append(Effort(day["date"], minutes, done))
    return efforts


def _date(at: float, zone: str) -> str:
    return str(datetime.fromtimestamp(at, ZoneInfo(zone)).date())
