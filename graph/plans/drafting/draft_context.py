"""What is known before a plan is drafted: of the student, and of the exam."""

import asyncio
import contextlib

from sqlalchemy import Connection, select

from graph.context.turn import Turn
from graph.context.visibility import visible_scope
from graph.state import DAY
from graph.texts import shorten
from graph.weeks.questions import alike
from memory import tables
from schedules.progress.mastery import WEAK, mastery
from schedules.study_plans import plan_store
from schedules.study_plans.daily_limit import beside_other_plans
from schedules.study_plans.types import Limits, Topic

STRAIN_DAYS = 14
PAST_PLANS = 5
EXAM_SECONDS = 8
EXAM_CHARACTERS = 1500


async def personal_limits(turn: Turn, limits: Limits, plan_id: str = "") -> Limits:
    """The limits, plus the time that other plans take and a gentle start after recent stress."""
    read, person_id = turn.services.database.read, turn.student.id
    limits, strained = await asyncio.gather(
        read(beside_other_plans, person_id, limits, plan_id),
        read(_strained, person_id, turn.now - STRAIN_DAYS * DAY),
    )
    taken = {day: n for day, n in limits["busy"].items() if day >= limits["start"]}
    # A limit that was chosen in this turn is not stored yet.
    most = turn.student.options.get("daily_limit") or limits["daily_limit"]
    return {**limits, "busy": taken, "daily_limit": most, "gentle": strained}


async def weak_topics(turn: Turn) -> dict[str, float]:
    """The topics with low mastery. In a group, only practice in that group counts."""
    chat_key = visible_scope(turn.chat)
    levels = await turn.services.database.read(mastery, turn.student.id, chat_key)
    return {topic: level for topic, level in levels.items() if level < WEAK}


def steered(topics: list[Topic], weak: dict[str, float]) -> list[Topic]:
    """The topics, with each weak one's weight raised to at least 1.8, or 3 at zero mastery."""
    result: list[Topic] = []
    for topic in topics:
        least = [3 - 2 * level for name, level in weak.items() if alike(name, topic["title"])]
        result.append({**topic, "weight": round(max([topic["weight"], *least]), 2)})
    return result


async def profile_notes(turn: Turn, topics: list[Topic], weak: dict[str, float]) -> str:
    """What a model may know of the student. In a group, only what happened in that group.

    Tutors read the plan, so a weak topic is named only by a title that is in `topics` already.
    """
    chat_key = visible_scope(turn.chat)
    done, due = await turn.services.database.read(
        _completion, turn.student.id, chat_key, str(turn.local_now.date())
    )
    notes = [f"Finished {done} of {due} study days in earlier plans."] if due else []
    if titles := [t["title"] for t in topics if any(alike(name, t["title"]) for name in weak)]:
        notes.append(f"Weak in practice, so keep them and give them more weight: {titles}")
    return " ".join(notes)


async def exam_notes(turn: Turn, subjects: list[str], limits: Limits) -> str:
    """The exam's policy or dates, from an MCP tool or else the web, if either answers soon."""
    if not limits["exam"]:
        return ""
    services, found = turn.services, None
    query = turn.texts.plain("exam_query", subjects=" ".join(subjects), year=limits["end"][:4])
    with contextlib.suppress(TimeoutError):
        async with services.clock.timeout(EXAM_SECONDS):
            found = await services.mcp.exam_info(query)
            if not found and services.web.enabled:
                pages = await services.web.search(query, turn.language)
                found = " ".join(f"{page.title}: {page.text}" for page in pages)
    return shorten(found or "", EXAM_CHARACTERS)


def _strained(sql: Connection, person_id: str, since: float) -> bool:
    """Whether the student has had an emotional turn since then. Its text is never read."""
    turns = tables.turns
    query = select(turns.c.id).filter_by(person_id=person_id, intent="emotional")
    return sql.scalar(query.where(turns.c.created_at >= since).limit(1)) is not None


def _completion(sql: Connection, person_id: str, chat_key: str, today: str) -> tuple[int, int]:
    table = tables.plans
    query = select(table.c.id, table.c.status, table.c.plan).filter_by(person_id=person_id)
    query = query.where(table.c.status.not_in(("waiting", "rejected", "expired")))
    if chat_key:
        query = query.where(table.c.chat_key == chat_key)
    done = due = 0
    for row in sql.execute(query.order_by(table.c.created_at.desc()).limit(PAST_PLANS)).all():
        outcomes = plan_store.outcomes(sql, row.id)
        # The days after a plan was stopped or paused were not missed.
        last = today if row.status in ("active", "finished") else max(outcomes, default="")
        days = {*outcomes, *(day["date"] for day in row.plan["days"] if day["date"] < last)}
        due += sum(outcomes.get(day) != "paused" for day in days)
        done += sum(outcome == "done" for outcome in outcomes.values())
    return done, due
