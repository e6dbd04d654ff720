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

# Starts those of a version's `changes` that are about feedback on it.
UNCHANGED = "↩ "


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

    @property
    def made(self) -> list[str]:
        """How it differs from the version before."""
        return [line for line in self.changes if not line.startswith(UNCHANGED)]

    @property
    def unchanged(self) -> list[str]:
        """Why the latest feedback on it from the console changed nothing."""
        noted = (line for line in self.changes if line.startswith(UNCHANGED))
        return [line.removeprefix(UNCHANGED) for line in noted]


def of(sql: Connection, plan_id: str) -> list[Version]:
    """Oldest first."""
    query = select(plan_versions).filter_by(plan_id=plan_id).order_by(plan_versions.c.version)
    return [Version(*row) for row in sql.execute(query)]


def with_plan(sql: Connection, plan_id: str) -> tuple[SavedPlan | None, list[Version]]:
    return plan_store.get(sql, plan_id), of(sql, plan_id)


def on_card(sql: Connection, prompt_id: str) -> Version | None:
    row = sql.execute(select(plan_versions).filter_by(prompt_id=prompt_id)).first()
    return Version(*row) if row else None


def waiting_on(sql: Connection, prompt_ids: Collection[str]) -> dict[str, Version]:
    """By card, the version that it shows, if that still waits and its plan has not ended."""
    query = select(plan_versions).join(plans, plans.c.id == plan_versions.c.plan_id)
    query = query.where(plan_versions.c.prompt_id.in_(prompt_ids), IS_LIVE)
    rows = sql.execute(query.where(plan_versions.c.status == "waiting"))
    return {row.prompt_id: Version(*row) for row in rows}


@dataclass(frozen=True, slots=True)
class Standing:
    """Where a version stands, without its content."""

    class_id: str | None
    person_id: str
    plan_status: str
    live: bool
    status: str
    prompt_id: str | None
    decided_by: str | None


def standings(sql: Connection, plan_ids: Collection[str]) -> dict[tuple[str, int], Standing]:
    """Of every version of these plans, by the plan's id and the version's number."""
    own = plan_versions.c
    query = select(own.plan_id, own.version, plans.c.class_id, plans.c.person_id, plans.c.status)
    query = query.add_columns(IS_LIVE, own.status, own.prompt_id, own.decided_by)
    query = query.join(plans, plans.c.id == own.plan_id).where(own.plan_id.in_(plan_ids))
    return {(row.plan_id, row.version): Standing(*list(row)[2:]) for row in sql.execute(query)}


def listed(
    sql: Connection,
    class_ids: Collection[str] | None,
    status: str | None,
    limit: int | None = None,
    offset: int = 0,
    *,
    copies: bool = True,
) -> tuple[list[tuple[SavedPlan, bool]], int]:
    """A page of plans, newest first, each with whether a version waits; and how many there are.

    `class_ids` None also lists plans with no class. "waiting" includes changes to running plans.
    Without `copies`, a class plan stands for its students' copies, but for those that wait.
    """
    versions = select(plan_versions.c.plan_id).filter_by(status="waiting")
    waits = plans.c.id.in_(versions) & IS_LIVE
    query = select(*(plans.c[name] for name in SavedPlan.__slots__), waits)
    if class_ids is not None:
        query = query.where(plans.c.class_id.in_(class_ids))
    else:
        query = query.where(~func.coalesce(plans.c.class_id, "").startswith(SANDBOX_PREFIX))
    if not copies:
        query = query.where(plans.c.copy_of.is_(None) | waits)
    if status == "active" and not copies:
        query = query.where(plans.c.status.in_(("active", "assigned")), IS_LIVE)
    elif status:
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
    # A version that is shown again has a new card, and is otherwise as it was.
    again = {"status": "waiting", "prompt_id": prompt_id}
    sql.execute(statement.on_conflict_do_update(index_elements=["plan_id", "version"], set_=again))


def note_unchanged(sql: Connection, plan_id: str, version: int, why: list[str]) -> None:
    for each in of(sql, plan_id):
        if each.version == version:
            row = update(plan_versions).filter_by(plan_id=plan_id, version=version)
            sql.execute(row.values(changes=[*each.made, *(UNCHANGED + line for line in why)]))


def decide(
    sql: Connection, plan_id: str, version: int, status: str, by: str | None, now: float
) -> None:
    decision = {"status": status, "decided_by": by, "decided_at": now}
    sql.execute(update(plan_versions).filter_by(plan_id=plan_id, version=version).values(decision))
    undecided = update(plans).filter_by(id=plan_id, status="waiting")
    sql.execute(
        undecided.values({**decision, "status": "active" if status == "approved" else status})
    )


def add_decided(
    sql: Connection, saved: SavedPlan, plan: Plan, changes: list[str], by: str, now: float
) -> int:
    """Store a version that needs no approval, and make it the running one. Returns its number."""
    latest = sql.scalar(select(func.max(plan_versions.c.version)).filter_by(plan_id=saved.id))
    number = max(latest or 0, saved.version) + 1
    row = {"plan_id": saved.id, "version": number, "plan": plan, "changes": changes}
    decision = {"decided_by": by, "decided_at": now, "created_at": now}
    status = "assigned" if saved.is_class_plan else "approved"
    sql.execute(insert(plan_versions).values(**row, **decision, status=status))
    sql.execute(update(plans).filter_by(id=saved.id).values(version=number, plan=plan))
    return number


def adopt(sql: Connection, plan_id: str, version: int, plan: Plan, push: dict[str, object]) -> None:
    """Make an approved version the running one, with `push` as its daily timer."""
    changes = update(plans).filter_by(id=plan_id).where(plans.c.status.in_(("active", "paused")))
    if sql.execute(changes.values(version=version, plan=plan)).rowcount:
        old = delete(reminders).filter_by(plan_id=plan_id, purpose=Purpose.REGULAR, id=push["id"])
        sql.execute(old)
        sql.execute(insert(reminders), push)
