"""When each running plan's coming days are filled in."""

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.weeks.shown import is_filled_in
from memory.db.database import upsert
from memory.tables import weeks
from schedules.study_plans.plan_store import SavedPlan


def fill_soon(turn: Turn, saved: SavedPlan) -> None:
    """Have the plan's coming week filled in once this turn has committed.

    `saved.plan` is the version that will run. Copies of one class plan share their work.
    """
    if is_filled_in(saved.plan):
        turn.write(_enrol, saved.copy_of or saved.id, turn.language, turn.now)


def _enrol(sql: Connection, plan_id: str, language: str, now: float) -> None:
    row = upsert(sql, weeks).values(
        plan_id=plan_id,
        language=language,
        due_at=now,
        next_call_at=0,
    )
    sql.execute(row.on_conflict_do_update(index_elements=["plan_id"], set_={"due_at": now}))
