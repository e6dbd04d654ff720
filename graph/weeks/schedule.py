"""When each running plan is filled in, and how many are at once.

Code fills a week in first, and a model then writes it again. Each step is background work in a
lane of its own, so neither holds up a push or a reply, and a crash repeats at most one step.
"""

import zlib
from dataclasses import asdict

from sqlalchemy import Connection, delete, select, update

from adapters.keys import Key
from adapters.messages import BackgroundWork, Chat, Person
from graph.context.ids import new_id
from graph.context.services import Services
from graph.context.turn import Turn
from graph.state import DAY
from graph.texts import language_of
from graph.weeks import coming
from graph.weeks.coming import Member
from graph.weeks.shown import is_filled_in
from memory.db.database import upsert
from memory.messaging import inbox
from memory.tables import inbox as events
from memory.tables import weeks, work
from schedules.study_plans import plan_store
from schedules.study_plans.plan_store import SavedPlan

FILL, WRITE = "fill_week", "write_week"
AT_ONCE = {FILL: 2, WRITE: 4}
# The most plans that one tick looks at. A class plan counts once for each student.
LOOKS = 25
# While this many pushes are waiting, nothing is filled in.
FLOOD = 20
# A pause ends at midnight, and the plan should be ready by morning.
PAUSED_SECONDS = 3 * 3600
# However often it is changed, a plan gets no more than one call in this time.
BETWEEN_CALLS = 20 * 3600
# The sender of a class plan's work, which is charged to no student.
_THE_CLASS = Person("0", anonymous=True)


def fill_soon(turn: Turn, saved: SavedPlan) -> None:
    """Have the plan's coming week filled in once this turn has committed.

    `saved.plan` is the version that will run. Copies of one class plan share their work.
    """
    plan_id, now = saved.copy_of or saved.id, turn.now
    # Whoever approves it may write in another language than the plan's.
    outcomes = " ".join(topic.get("outcome", "") for topic in saved.plan["topics"])
    language = language_of(outcomes) or turn.language

    def enrol(sql: Connection) -> None:
        row = upsert(sql, weeks).values(
            plan_id=plan_id, language=language, due_at=now, next_call_at=0
        )
        sql.execute(row.on_conflict_do_update(index_elements=["plan_id"], set_={"due_at": now}))
        turn.staged.background.extend(_start(sql, FILL, [plan_id], now))

    if is_filled_in(saved.plan):
        turn.write(enrol)


async def advance(services: Services) -> None:
    """Start what is due and has room. Every tick calls this, and so does each step as it ends."""
    now, has_model = services.clock.now(), services.models.has("main")
    needy, later, wanting = await services.database.read(_look, now, has_model)
    if not (needy or later or wanting):
        return

    def start(sql: Connection) -> list[str]:
        for plan_id, (was, at) in later.items():
            if at is None:
                sql.execute(delete(work).filter_by(plan_id=plan_id))
                sql.execute(delete(weeks).filter_by(plan_id=plan_id))
            else:
                sql.execute(update(weeks).filter_by(plan_id=plan_id, due_at=was).values(due_at=at))
        return [*_start(sql, FILL, needy, now), *_start(sql, WRITE, wanting, now)]

    services.start_work(await services.database.write(start))


def want_model(sql: Connection, plan_id: str, now: float) -> None:
    ready = (weeks.c.plan_id == plan_id) & (weeks.c.next_call_at <= now)
    sql.execute(update(weeks).where(ready, weeks.c.wanted_at.is_(None)).values(wanted_at=now))


def may_call(sql: Connection, plan_id: str, now: float) -> bool:
    at = sql.scalar(select(weeks.c.next_call_at).filter_by(plan_id=plan_id))
    return at is not None and at <= now


def look_again(sql: Connection, plan_id: str, at: float) -> None:
    sooner = (weeks.c.plan_id == plan_id) & (weeks.c.due_at > at)
    sql.execute(update(weeks).where(sooner).values(due_at=at))


def call_again(sql: Connection, plan_id: str, at: float) -> None:
    sql.execute(update(weeks).filter_by(plan_id=plan_id).values(next_call_at=at))
    look_again(sql, plan_id, at)


def _look(
    sql: Connection, now: float, has_model: bool
) -> tuple[list[str], dict[str, tuple[float, float | None]], list[str]]:
    """The plans to fill in; for the others, their last and next look; and those to write.

    A plan that is over has no next look.
    """
    due = select(weeks).where(weeks.c.due_at <= now).order_by(weeks.c.due_at).limit(LOOKS)
    rows = sql.execute(due).all()
    room, looked = _room(sql, FILL)[0] if rows and not _pushing(sql) else 0, 0
    needy: list[str] = []
    later: dict[str, tuple[float, float | None]] = {}
    for row in rows:
        if len(needy) >= room or looked >= LOOKS:
            break
        everyone = [coming.caught_up(sql, each) for each in coming.members(sql, row.plan_id, now)]
        looked += len(everyone)
        writable = has_model and row.wanted_at is None and row.next_call_at <= now
        if coming.first_unfilled(everyone) or (writable and coming.first_unwritten(everyone)):
            needy.append(row.plan_id)
        else:
            later[row.plan_id] = (
                row.due_at,
                next_look(row.plan_id, everyone, now) if everyone else None,
            )
    waiting = select(weeks.c.plan_id).where(weeks.c.wanted_at.is_not(None))
    wanting = sql.scalars(waiting.order_by(weeks.c.wanted_at).limit(AT_ONCE[WRITE])).all()
    return needy, later, list(wanting) if wanting and _room(sql, WRITE)[0] else []


def next_look(plan_id: str, everyone: list[Member], now: float) -> float:
    """Once a day, each plan at a time of its own."""
    if any(each.saved.status == "paused" for each in everyone):
        return now + PAUSED_SECONDS
    return now + DAY - (now - zlib.crc32(plan_id.encode())) % DAY


def _pushing(sql: Connection) -> bool:
    timers = select(events.c.id).filter_by(status="pending").where(events.c.key.contains(":due/"))
    return len(sql.scalars(timers.limit(FLOOD)).all()) == FLOOD


def _room(sql: Connection, step: str) -> tuple[int, set[str]]:
    """How many more of this step may start, and the plans for which it is under way."""
    ours = events.c.key.contains(f":{step}/", autoescape=True)
    keys = sql.scalars(select(events.c.key).where(events.c.status == "pending", ours)).all()
    return max(AT_ONCE[step] - len(keys), 0), {key.split("/")[-2] for key in keys}


def _start(sql: Connection, step: str, plan_ids: list[str], now: float) -> list[str]:
    """Put as many in the inbox as have room, and return their keys. The others stay due."""
    if not plan_ids:
        return []
    room, under_way = _room(sql, step)
    keys = []
    for plan_id in [each for each in plan_ids if each not in under_way][:room]:
        taken: dict[str, float | None] = {"wanted_at": None, "next_call_at": now + BETWEEN_CALLS}
        if step == FILL:
            taken = {"due_at": next_look(plan_id, [], now)}
        row = update(weeks).filter_by(plan_id=plan_id).values(taken).returning(weeks.c.language)
        language, saved = sql.scalar(row), plan_store.get(sql, plan_id)
        if language and saved:
            place = Key.parse(saved.chat_key)
            event = BackgroundWork(
                event_id=f"{step}/{plan_id}/{new_id()}",
                chat=Chat(place.platform, place.id, private=place.private),
                sender=_THE_CLASS if saved.is_class_plan else Person.from_key(saved.person_id),
                state={"flow": step, "plan_id": plan_id},
                language=language,
                started_by="",
                # Tutors read traces, and this one would hold results from private chats, and keys.
                secret=True,
            )
            inbox.add(sql, event.key, event.queue, asdict(event), now)
            keys.append(event.key)
    return keys
