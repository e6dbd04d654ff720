"""Every version of a plan that was sent for approval, and who decided on it when."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select, update

from memory.db.database import upsert
from memory.people.roster import SANDBOX_PREFIX
from memory.tables import plan_versions, plans, reminders
from schedules.study_plans import plan_store
from schedules.study_plans.plan_store import IS_LIVE, Plan, SavedPlan
from schedules.study_plans.plan_store import LIVE as LIVE
from schedules.timers.purposes import Purpose


@dataclass(frozen=True, slots=True)
class Version:
    plan_id: str
    version: int
    plan: Plan
    changes: list[str]
    status: str
    prompt_id: str | None
    decided_by: str | None
    decided_at: float | None
    created_at: float


def of(sql: Connection, plan_id: str) -> list[Version]:
    """Oldest first."""
    query = select(plan_versions).filter_by(plan_id=plan_id).order_by(plan_versions.c.version)
    return [Version(*row) for row in sql.execute(query)]


def with_plan(sql: Connection, plan_id: str) -> tuple[SavedPlan | None, list[Version]]:
    return plan_store.get(sql, plan_id), of(sql, plan_id)


def on_card(sql: Connection, prompt_id: str) -> Version | None:
    row = sql.execute(select(plan_versions).filter_by(prompt_id=prompt_id)).first()
    return Version(*row) if row else None


def listed(
    sql: Connection,
    class_ids: Collection[str] | None,
    status: str | None,
    limit: int | None = None,
    offset: int = 0,
) -> tuple[list[tuple[SavedPlan, bool]], int]:
    """A page of plans, newest first, each with whether a version waits; and how many there are.

    `class_ids` None also lists plans with no class. "waiting" includes changes to running plans.
    """
    versions = select(plan_versions.c.plan_id).filter_by(status="waiting")
    waits = plans.c.id.in_(versions) & IS_LIVE
    query = select(*(plans.c[name] for name in SavedPlan.__slots__), waits)
    if class_ids is not None:
        query = query.where(plans.c.class_id.in_(class_ids))
    else:
        query = query.where(~func.coalesce(plans.c.class_id, "").startswith(SANDBOX_PREFIX))
    if status:
        query = query.where(waits if status == "waiting" else plans.c.status == status)
    total = sql.execute(select(func.count()).select_from(query.subquery())).scalar_one()
    page = query.order_by(plans.c.created_at.desc(), plans.c.id).limit(limit).offset(offset)
    return [(SavedPlan(*row[:-1]), bool(row[-1])) for row in sql.execute(page)], total


def propose(
    sql: Connection, saved: SavedPlan, changes: list[str], prompt_id: str | None, now: float
) -> None:
    """Store a version for approval. A running plan stays as it is until then."""
    row = {name: getattr(saved, name) for name in SavedPlan.__slots__}
    sql.execute(
        upsert(sql, plans)
        .values(**row, created_at=now)
        .on_conflict_do_update(
            index_elements=["id"],
            set_={"version": saved.version, "plan": saved.plan},
            where=plans.c.status == "waiting",
        )
    )
    earlier = update(plan_versions).filter_by(plan_id=saved.id, status="waiting")
    sql.execute(earlier.values(status="superseded"))
    shown = {"plan": saved.plan, "changes": changes, "status": "waiting", "prompt_id": prompt_id}
    statement = upsert(sql, plan_versions).values(
        plan_id=saved.id, version=saved.version, created_at=now, **shown
    )
    sql.execute(statement.on_conflict_do_update(index_elements=["plan_id", "version"], set_=shown))


def decide(
    sql: Connection, plan_id: str, version: int, status: str, by: str | None, now: float
) -> None:
    decision = {"status": status, "decided_by": by, "decided_at": now}
    sql.execute(update(plan_versions).filter_by(plan_id=plan_id, version=version).values(decision))
    undecided = update(plans).filter_by(id=plan_id, status="waiting")
    sql.execute(
        undecided.values({**decision, "status": "active" if status == "approved" else status})
    )


def adopt(sql: Connection, plan_id: str, version: int, plan: Plan, push: dict[str, object]) -> None:
    """Make an approved version the running one, with `push` as its daily timer."""
    changes = update(plans).filter_by(id=plan_id).where(plans.c.status.in_(("active", "paused")))
    if sql.execute(changes.values(version=version, plan=plan)).rowcount:
        old = delete(reminders).filter_by(plan_id=plan_id, purpose=Purpose.REGULAR, id=push["id"])
        sql.execute(old)
        sql.execute(insert(reminders), push)
