"""Released functions whose work is now done elsewhere, or with other arguments."""

from fastapi import Request
from sqlalchemy import Connection

from bot.web.rendering import language
from graph.care.signs import concern
from graph.commands import split_command
from graph.context.turn import Turn
from graph.context.visibility import visible_scope
from graph.learner.remember import COMMANDS_KEPT, INTENTS_KEPT
from graph.plans.revising.revise import rework
from memory.db.database import upsert
from memory.tables import plans
from schedules.parsing.subjects import read_subjects
from schedules.parsing.typed_text import UnreadText
from schedules.study_plans.plan_store import Plan, SavedPlan


def memorable(intent: str, said: str) -> bool:
    return intent in INTENTS_KEPT and split_command(said)[0] in COMMANDS_KEPT and not concern(said)


def place_of(turn: Turn) -> str:
    return visible_scope(turn.chat)


def tr(request: Request, english: str, chinese: str) -> str:
    return chinese if language(request) == "zh" else english


def subjects_in(sheet: UnreadText) -> tuple[str, ...]:
    """The subjects of a plan request whose dates and minutes are crossed out."""
    return read_subjects(sheet).names


async def revise(
    turn: Turn, old: Plan, feedback: str, class_id: str | None, *, private: bool = False
) -> tuple[Plan, list[str]]:
    """Like `rework`, but gives only lines that anyone may see. No model reads `private` words."""
    revision = await rework(turn, old, feedback, class_id, private=private, local=private)
    withheld = [turn.texts("change_private")] if revision.remarks else []
    return revision.plan, [*revision.lines, *withheld]


def save(sql: Connection, saved: SavedPlan, now: float) -> None:
    row = {name: getattr(saved, name) for name in SavedPlan.__slots__}
    revised = {"version": saved.version, "plan": saved.plan}
    statement = upsert(sql, plans).values(**row, created_at=now)
    sql.execute(statement.on_conflict_do_update(index_elements=["id"], set_=revised))
