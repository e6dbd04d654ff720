"""Starts the background work that proposes marks, a few hand-ins at a time.

The queue is the hand-ins whose status is "handed". Code goes first, and leaves `FOR_MODEL` in what
it cannot finish. Each step has a lane of its own, so a slow model holds up no work that code can
mark, and neither holds up a reply. A step first leaves `FAILED` in its hand-in, which stands if
the step never ends.
"""

from dataclasses import asdict

from sqlalchemy import ColumnElement, Connection, func, select, update

from adapters.messages import BackgroundWork, Chat, Person
from graph.context.ids import new_id
from graph.context.services import Services
from memory.messaging import inbox
from memory.people import roster
from memory.tables import assignments, hand_ins
from memory.tables import inbox as events
from schedules.assignments import marks_store
from schedules.assignments.marks import unscored

BY_CODE, BY_MODEL = "mark_by_code", "mark_by_model"
AT_ONCE = {BY_CODE: 2, BY_MODEL: 4}
FOR_MODEL, FAILED = "for_model", "failed"
# The class pays for marking, and no student does.
_THE_CLASS = Person("0", anonymous=True)

_HANDED = hand_ins.c.status == "handed"
_DOUBT = hand_ins.c.proposal["doubt"].as_string()
_WAITS_FOR: dict[str, ColumnElement[bool]] = {
    BY_CODE: hand_ins.c.proposal.is_(None),
    BY_MODEL: _DOUBT == FOR_MODEL,
}
_ANY = select(hand_ins.c.version).where(_HANDED).limit(1)


async def advance(services: Services) -> None:
    """Start what has room. Every tick calls this, and so does each step as it ends."""
    if await services.database.read(lambda sql: sql.scalar(_ANY)) is not None:
        services.start_work(await services.database.write(_start, services.clock.now()))


def _start(sql: Connection, now: float) -> list[str]:
    # Read before the events: a claim that is seen here has its event there.
    claimed = sql.execute(select(hand_ins).where(_HANDED, _DOUBT == FAILED)).all()
    ours = select(events.c.event).where(events.c.status == "pending")
    states = [each["state"] for each in sql.scalars(ours.where(events.c.key.contains(":mark_by_")))]
    busy = {each["claim"] for each in states}
    for row in claimed:
        if (token := row.proposal["claim"]) not in busy:
            lost = still_claimed(row.assignment_id, row.person_id, token)
            sql.execute(update(hand_ins).where(lost).values(status="proposed"))
    keys = []
    for step, most in AT_ONCE.items():
        under_way = [each["assignment_id"] for each in states if each["flow"] == step]
        for assignment_id, person_id in _next(sql, step, most - len(under_way), under_way):
            keys += _claim(sql, step, assignment_id, person_id, now)
    return keys


def _next(sql: Connection, step: str, room: int, under_way: list[str]) -> list[tuple[str, str]]:
    """One from each assignment in turn. Its first goes alone, and sets the numbers for the rest."""
    if room <= 0:
        return []
    place = func.row_number().over(
        partition_by=hand_ins.c.assignment_id, order_by=hand_ins.c.handed_at
    )
    waiting = select(hand_ins.c.assignment_id, hand_ins.c.person_id, place.label("place"))
    ranked = waiting.where(_HANDED, _WAITS_FOR[step]).subquery()
    rows = sql.execute(select(ranked).where(ranked.c.place <= room)).all()
    begun = marks_store.begun(sql, {row.assignment_id for row in rows}) if rows else set()
    turns = sorted((place + under_way.count(key), key, person) for key, person, place in rows)
    return [(key, person) for turn, key, person in turns if turn == 1 or key in begun][:room]


def _claim(sql: Connection, step: str, assignment_id: str, person_id: str, now: float) -> list[str]:
    which = _row(assignment_id, person_id) & _HANDED & _WAITS_FOR[step]
    row = sql.execute(select(hand_ins.c.proposal).where(which).with_for_update()).first()
    if row is None:
        return []
    token = new_id()
    claim = {**(row.proposal or unscored(None)), "doubt": FAILED, "claim": token}
    sql.execute(update(hand_ins).where(which).values(proposal=claim))
    class_id = sql.scalar(select(assignments.c.class_id).filter_by(id=assignment_id))
    if not (group := roster.get_class(sql, class_id or "")):
        return []
    event = BackgroundWork(
        event_id=f"{step}/{token}",
        chat=Chat(group.platform, group.chat_id),
        sender=_THE_CLASS,
        state={
            "flow": step,
            "assignment_id": assignment_id,
            "person_id": person_id,
            "claim": token,
        },
        language=group.language,
        started_by="",
        secret=True,
    )
    inbox.add(sql, event.key, event.queue, asdict(event), now)
    return [event.key]


def still_claimed(assignment_id: str, person_id: str, token: str) -> ColumnElement[bool]:
    """False once the work is handed in again, its key changes, or a tutor marks it."""
    own: ColumnElement[bool] = hand_ins.c.proposal["claim"].as_string() == token
    return _row(assignment_id, person_id) & _HANDED & own


def _row(assignment_id: str, person_id: str) -> ColumnElement[bool]:
    return (hand_ins.c.assignment_id == assignment_id) & (hand_ins.c.person_id == person_id)
