"""Alerts a student's tutors to a crisis, in private, and tells the student if that worked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from uuid import NAMESPACE_OID, uuid5

from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing
from graph.context.turn import Turn
from graph.texts import Markdown, Texts, moment, shorten
from memory.learner import alerts, namesakes
from memory.learner.alerts import Alert
from memory.learner.namesakes import Namesake
from memory.people import groups, linked_accounts, roster
from memory.people.roster import Class, Profile
from schedules.timers import timer_store
from schedules.timers.purposes import AlertPayload, Purpose
from schedules.timers.timer_store import Addressee, Reminder

# After an alert, further alerts of the same kind wait this long and are sent as one message.
REPEAT_SECONDS = 600
MAX_QUOTED = 10
CHECK_SECONDS = 5
# How long a send may take before the student hears that nobody has been reached.
PATIENCE_SECONDS = 25


@dataclass(frozen=True, slots=True)
class _Circle:
    """The classes that hear of a student's trouble, and their tutors, each with their classes."""

    classes: list[Class]
    tutors: list[tuple[Profile, list[Class]]]
    # By class, where someone else there has the student's name.
    namesakes: dict[str, Namesake]


async def classes_to_tell(turn: Turn) -> list[Class]:
    return (await _circle_of(turn)).classes


async def raise_alert(turn: Turn, kind: str, text: str) -> Markdown:
    """Record and send an alert. Returns what the student can truthfully be told so far."""
    if turn.event.sender.anonymous:
        return turn.texts("alert_anonymous")
    database, student = turn.services.database, turn.student.id
    joined = await database.read(groups.joined, student)
    await turn.services.read_admins([group for group, _ in joined if not group.guest])
    circle = await _circle_of(turn)
    if not circle.classes:
        guest = any(group.guest for group in turn.student.classes)
        return turn.texts("alert_guest" if guest else "alert_no_class")
    raised = [
        Alert(f"{turn.event.key}/{group.id}", group.id, student, turn.now, kind, text)
        for group in circle.classes
    ]
    for alert in raised:
        turn.write(alerts.add, alert)
    recent = await database.read(alerts.sent_since, student, turn.now - REPEAT_SECONDS)
    last = max(
        (each.sent_at or 0 for each in recent if each.kind == kind and each.copies), default=0
    )
    if last and circle.tutors:
        # If the clock has been set back, `last` lies ahead.
        due_at = min(last, turn.now) + REPEAT_SECONDS
        _follow_up_at(turn, due_at, f"{student}/{last}", AlertPayload([], turn.now))
        return turn.texts("alert_repeat", minutes=REPEAT_SECONDS // 60)
    _send(turn, circle, raised)
    return turn.texts("alert_trying" if circle.tutors else "alert_no_tutor")


async def follow_up(turn: Turn, reminder: Reminder) -> None:
    """Tell the student whether a tutor was reached, or send the alerts that were held back."""
    database, student = turn.services.database, turn.student.id
    payload = AlertPayload.of(reminder)
    statuses: set[str] = set()
    if payload.copies:
        statuses = await database.read(alerts.delivery, payload.copies)
    else:
        waiting = await database.read(alerts.unsent, student)
        if not waiting:
            return
        # Tutors may have changed while these alerts waited, so they are looked up again.
        if _send(turn, await _circle_of(turn), waiting):
            return
    if "sent" in statuses:
        turn.say(turn.texts("alert_reached"))
    elif "pending" in statuses and abs(turn.now - payload.queued_at) < PATIENCE_SECONDS:
        _follow_up_at(turn, turn.now + CHECK_SECONDS, turn.event.key, payload)
    else:
        queued = statuses & {"pending", "held", "blocked"}
        lines = [turn.texts("alert_unreached"), turn.texts("alert_queued") if queued else ""]
        turn.send(replace(turn.to_student("\n".join(filter(None, lines))), urgent=True))


async def _circle_of(turn: Turn) -> _Circle:
    services = turn.services
    return await services.database.read(_circle, turn.student.id, turn.chat.key, services.tutors)


def _circle(sql: Connection, person_id: str, chat_key: str, configured: frozenset[str]) -> _Circle:
    own = roster.profiles(sql, linked_accounts.of(sql, person_id))
    classes = _classes(own.values())
    staff = {group.id: roster.tutors(sql, group, configured).keys() for group in classes}
    # Someone who teaches one class and studies in another is looked after where they study. With no
    # tutor there, their fellow tutors are told, since a class's monitor is often an admin.
    studied = [group for group in classes if staff[group.id].isdisjoint(own)]
    if any(staff[group.id] for group in studied):
        classes = [group for group in classes if group in studied or group.id == chat_key]
    others = sorted({tutor for group in classes for tutor in staff[group.id]} - own.keys())
    tutors = [
        (tutor, [group for group in classes if tutor.id in staff[group.id]])
        for tutor in roster.profiles(sql, others).values()
    ]
    shared = {group.id: namesakes.of(sql, group.id, person_id) for group in classes}
    return _Circle(classes, tutors, {key: each for key, each in shared.items() if each})


def _classes(accounts: Iterable[Profile]) -> list[Class]:
    """Anyone can make a guest group, so none of those counts."""
    found = {group.id: group for account in accounts for group in account.classes}
    return [group for group in found.values() if not group.guest]


def _which_one(texts: Texts, found: Namesake, zone: str) -> Markdown:
    if found.spoke_at is None:
        return texts("alert_namesake_silent", count=found.count)
    when, words = moment(found.spoke_at, zone), shorten(found.words, namesakes.SHOWN)
    return texts("alert_namesake", count=found.count, when=when, words=words)


def _send(turn: Turn, circle: _Circle, raised: list[Alert]) -> bool:
    said = list(dict.fromkeys((alert.created_at, alert.text) for alert in raised))
    copies = []
    for tutor, classes in circle.tutors:
        group = classes[0]
        texts, zone = Texts(tutor.language or group.language), tutor.timezone or group.timezone
        student, titles = turn.student, texts.series(each.title or each.id for each in classes)
        blocks = [texts("alert", name=student.name or student.id, id=student.id, group=titles)]
        for namesake in filter(None, (circle.namesakes.get(each.id) for each in classes)):
            blocks.append(_which_one(texts, namesake, zone))
        if len(said) > MAX_QUOTED:
            blocks.append(texts("alert_earlier", count=len(said) - MAX_QUOTED))
        blocks += [
            texts("alert_said", time=moment(at, zone), text=text) for at, text in said[-MAX_QUOTED:]
        ]
        blocks.append(texts("alert_advice"))
        chat = Chat.private_with(tutor.id)
        name = f"alert/{tutor.id}"
        turn.send(Outgoing(chat, "\n\n".join(blocks), urgent=True), name=name)
        copies.append(f"{turn.event.key}/{name}")
    turn.write(alerts.mark_sent, [alert.id for alert in raised], copies, turn.now)
    if copies:
        _follow_up_at(
            turn, turn.now + CHECK_SECONDS, turn.event.key, AlertPayload(copies, turn.now)
        )
    return bool(copies)


def _follow_up_at(turn: Turn, at: float, key: str, payload: AlertPayload) -> None:
    """Set a timer for `follow_up`, unless one was already set with this `key`."""
    timer = timer_store.new(
        Purpose.ALERT,
        Addressee(turn.student.id, turn.chat.key, turn.origin, turn.zone),
        # Hashed, or ids would grow: `key` can be an event's key, which holds the last timer's id.
        id=f"{Purpose.ALERT}/{uuid5(NAMESPACE_OID, key).hex}",
        due_at=at,
        created_at=payload.created_at,
        text=payload.text,
    )
    turn.write(timer_store.add_once, [timer])
