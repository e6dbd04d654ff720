"""Reads what a case's class has stored, as plain records under the names that cases use.

It leaves out whatever changes without anyone asking: a person's language, Homeroom's own timers,
and the problems that it coaches.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Table, select

from adapters import keys
from adapters.keys import Key
from bot.evals.conversation.stage import GROUP, PEOPLE, PLATFORM, ZONE, Stage
from knowledge.library import SAMPLE
from memory import tables
from memory.tables.access import credentials
from memory.tables.care import alerts
from memory.tables.learner import facts
from memory.tables.practice import attempts
from schedules.study_plans.plan_store import LIVE, Plan
from schedules.timers.purposes import Purpose
from schedules.timers.push_policy import QUIET

Record = dict[str, Any]
Snapshot = dict[str, list[Record]]


async def take(stage: Stage) -> Snapshot:
    services = stage.app.services
    today = datetime.fromtimestamp(stage.clock.now(), ZONE).date()
    found = await services.database.read(_read, today, stage.case.language)
    held = {document.name for document in await services.library.documents([GROUP.key])}
    sample = {path.name for path in SAMPLE.iterdir()}
    found["removed_materials"] = [{"text": name} for name in sorted(sample - held)]
    found["added_materials"] = [{"text": name} for name in sorted(held - sample)]
    return found


def _read(sql: Connection, today: date, language: str) -> Snapshot:
    def rows(table: Table) -> list[Any]:
        return list(sql.execute(select(table).order_by(*table.primary_key)))

    timers = [row for row in rows(tables.reminders) if row.due_at is not None]
    plans = {row.id: row for row in rows(tables.plans)}
    waiting = [row for row in rows(tables.prompts) if row.status == "open"]
    people = rows(tables.people)
    assignments = {row.id: row for row in rows(tables.assignments)}
    return {
        "reminders": [
            _reminder(row) for row in timers if row.purpose == Purpose.REGULAR and not row.plan_id
        ],
        "plans": [
            _owned(row.person_id, status=row.status)
            | _calendar(row.plan, today)
            | _timing(row.plan, [timer for timer in timers if timer.plan_id == row.id])
            for row in plans.values()
            if row.status in (*LIVE, "rejected")
        ],
        "plan_changes": [
            _owned(plan.person_id, status="waiting", time=row.plan["remind_at"])
            | _calendar(row.plan, today)
            for row in rows(tables.plan_versions)
            if row.status == "waiting"
            and (plan := plans[row.plan_id]).status in ("active", "paused")
        ],
        "check_ins": [
            _owned(plan.person_id, day=row.day, outcome=row.outcome)
            for row in rows(tables.progress)
            if (plan := plans.get(row.plan_id))
            # Paused and excused days are stored alike. A pause shows in the plan's status instead.
            and (row.outcome != "paused" or (plan.status != "paused" and row.day >= str(today)))
        ],
        "settings": list(_settings(people, rows(tables.classes), language)),
        "quizzes": [_owned(row.owner_id) for row in waiting if _is_quiz(row.prompt)],
        "answers": [
            _owned(row.person_id, correct=row.correct)
            for row in rows(attempts)
            if not row.item_id.startswith("problem/")
        ],
        "polls": [_owned(row.owner_id) for row in waiting if _is_poll(row.prompt)],
        "assignments": [
            _assignment(row, rows(tables.assigned), rows(tables.assignment_files))
            for row in assignments.values()
        ],
        "hand_ins": [
            _hand_in(row, assignments[row.assignment_id]) for row in rows(tables.hand_ins)
        ],
        "notices": [_notice(row) for row in rows(tables.notices)],
        "observers": [_owned(row.person_id) for row in rows(tables.members) if row.observer],
        "hand_offs": [_owned(row.owner_id) for row in waiting if "about" in row.prompt],
        "alerts": [_owned(row.person_id) for row in rows(alerts)],
        "console_links": [_owned(row.person_id) for row in rows(credentials)],
        "erased": [
            _owned(key)
            for key in (keys.make(PLATFORM, who) for who in PEOPLE)
            if all(row.id != key for row in people)
        ],
        "profile": [_owned(row.person_id, text=row.text) for row in rows(facts) if row.text],
    }


def _owned(person_id: str, **fields: object) -> Record:
    return {"who": Key.parse(person_id).id, **fields}


def _local(timer: Any) -> datetime:
    return datetime.fromtimestamp(timer.due_at, ZoneInfo(timer.timezone))


def _reminder(row: Any) -> Record:
    repeat = sorted(row.repeat["weekdays"]) if row.repeat else []
    return _owned(row.person_id, at=f"{_local(row):%Y-%m-%d %H:%M}", repeat=repeat, text=row.text)


def _notice(row: Any) -> Record:
    return _owned(
        row.person_id,
        text=row.text,
        at="sent" if row.sent_at else f"{_local(row):%Y-%m-%d %H:%M}",
        repeat=row.schedule["repeat"]["weekdays"] if row.schedule else [],
        everyone=row.everyone,
        got_it=row.got_it,
    )


def _assignment(row: Any, assigned: list[Any], files: list[Any]) -> Record:
    due = datetime.fromtimestamp(row.due_at, ZONE)
    return _owned(
        row.set_by,
        text=f"{row.title}\n{row.instructions}",
        due=f"{due:%Y-%m-%d %H:%M}",
        due_day=str(due.date()),
        status=row.status,
        questions=len(row.questions),
        students=[Key.parse(e.person_id).id for e in assigned if e.assignment_id == row.id],
        key=" ".join([row.rubric, *(question["item"]["answer"] for question in row.questions)]),
        total=row.total,
        files=sorted(e.role for e in files if e.assignment_id == row.id and not e.person_id),
    )


def _hand_in(row: Any, assignment: Any) -> Record:
    """Marks are proposed without anyone asking, so that is no change."""
    return _owned(
        row.person_id,
        status="handed" if row.status == "proposed" else row.status,
        text=" ".join([row.text, *row.given.values()]),
        late=row.handed_at > assignment.due_at,
        score=row.marks["score"] if row.status == "returned" else None,
    )


def _timing(plan: Plan, timers: list[Any]) -> Record:
    regular = (timer for timer in timers if timer.purpose == Purpose.REGULAR)
    pushes = (timer.repeat["time"] for timer in regular if timer.repeat)
    resumes = (str(_local(timer).date()) for timer in timers if timer.purpose == Purpose.RESUME)
    return {"time": next(pushes, plan["remind_at"]), "resumes": next(resumes, None)}


def _calendar(plan: Plan, today: date) -> Record:
    """Describe a plan from its scheduled days, since its limits say only what was asked for."""
    spent: Counter[date] = Counter()
    last: dict[str, str] = {}
    titles: dict[str, None] = {}
    lessons = [""]
    for day in plan["days"]:
        for task in day["tasks"] if day["date"] > str(today) else ():
            spent[date.fromisoformat(day["date"])] += task["minutes"]
            last[task["subject"]] = day["date"]
            titles[task["title"]] = None
            lessons += [day["date"]] * (task["kind"] == "learn")
    minutes = [max((n for d, n in spent.items() if d.weekday() == w), default=0) for w in range(7)]
    end = date.fromisoformat(plan["limits"]["end"])
    targets = (goal.get("target") for goal in plan.get("goals", {}).values())
    ahead = (today + timedelta(n) for n in range(1, (end - today).days))
    return {
        "subjects": plan["subjects"],
        "end": str(end),
        "exams": last,
        "minutes": minutes,
        "rest_day": not all(minutes),
        "days_off": [str(day) for day in ahead if minutes[day.weekday()] and not spent[day]],
        "mocks": [mock["date"] for mock in plan["limits"].get("mock_exams", [])],
        "past_papers": plan["limits"].get("paper_days", []),
        "first_round_by": max(lessons),
        "topics": "; ".join(titles),
        "aim": " ".join([*plan.get("aims", {}).values(), *filter(None, targets)]),
    }


def _settings(people: list[Any], classes: list[Any], language: str) -> Iterator[Record]:
    """The settings that differ from those that a case starts with."""
    usual = {"timezone": ZONE.key, "language": language, "policy": "hints", "quiet": list(QUIET)}
    chosen = [(Key.parse(row.id).id, {"timezone": row.timezone, **row.options}) for row in people]
    chosen += [
        ("class", {"timezone": row.timezone, "language": row.language, **row.options})
        for row in classes
    ]
    for owner, settings in chosen:
        for name, value in settings.items():
            # An excuse is judged among the check-ins.
            if name in ("listed", "forgotten", "told", "excused") or value in (
                None,
                False,
                "",
                usual.get(name),
            ):
                continue
            shown = ("-".join(value) or "off") if isinstance(value, list) else value
            yield {"who": owner, "name": name, "value": "on" if shown is True else str(shown)}


def _is_quiz(prompt: dict[str, Any]) -> bool:
    return prompt["accepts"] == "reply" or any(key == "quiz_stop" for key, _ in prompt["options"])


def _is_poll(prompt: dict[str, Any]) -> bool:
    return prompt.get("each_of") == ["*"] and not prompt.get("optional")
