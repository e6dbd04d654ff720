"""Admits a group as a class or dismisses it, for the console, the terminal and chats alike.

A function that queues a message returns the chats that delivery must be woken for.
"""

import logging
from collections.abc import Collection
from dataclasses import asdict

from sqlalchemy import Connection, func, select, update

from adapters.messages import Chat, Outgoing, Person
from graph.context.ids import new_id
from graph.state import DAY
from graph.texts import Texts
from memory import tables
from memory.messaging import interrupts, outbox
from memory.people import groups, roster
from memory.people.roster import Class
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.timer_store import Addressee

log = logging.getLogger(__name__)

# How many new groups an operator is asked about in a day. The console lists them all.
MAX_ASKED = 10


def admit(sql: Connection, class_id: str, configured: Collection[str], now: float) -> list[str]:
    group = roster.get_class(sql, class_id)
    groups.set_standing(sql, class_id, "admitted")
    admitted = roster.get_class(sql, class_id)
    if not (group and admitted and group.guest):
        return []
    texts = Texts(group.language)
    names = [name or key for key, name in roster.leaders(sql, admitted, configured).items()]
    news = texts("group_admitted", tutors=texts.series(names) or texts.plain("none"))
    return announce(sql, group, f"{news}\n\n{texts('tutors_write_once')}", now)


def dismiss(sql: Connection, class_id: str, now: float) -> list[str]:
    """Make it a guest group. Its materials, settings and plans stay stored."""
    group = roster.get_class(sql, class_id)
    groups.set_standing(sql, class_id, "dismissed")
    if group is None or group.guest:
        return []
    # Nobody is left who could switch this off, or answer these cards. Expiry tells the students.
    roster.change_options(sql, class_id, {"keeps_messages": False})
    cards = interrupts.open_in_classes(sql, [class_id])
    ids = [
        card.id
        for card in cards
        if card.origin["chat"].get("private")
        or "about" in card.prompt
        or card.prompt.get("for_class")
    ]
    sql.execute(update(tables.prompts).where(tables.prompts.c.id.in_(ids)).values(expires_at=now))
    return announce(sql, group, Texts(group.language)("group_dismissed"), now)


def announce(sql: Connection, group: Class, text: str, now: float) -> list[str]:
    """Tell a group of a change in who may read its students' alerts."""
    message = Outgoing(Chat(group.platform, group.chat_id, title=group.title), text)
    outbox.add(sql, f"groups/{new_id()}", group.id, asdict(message), now)
    return [group.id]


def ask_about_new(sql: Connection, group: Class, operators: Collection[str], now: float) -> None:
    """Have the operators asked, once, whether to admit a guest group."""
    if group.options.get("asked") or not operators:
        return
    timers = tables.reminders.c
    recent = select(func.count()).where(
        timers.purpose == Purpose.ADMISSION, timers.created_at > now - DAY
    )
    if sql.execute(recent).scalar_one() < MAX_ASKED * len(operators):
        roster.change_options(sql, group.id, {"asked": True})
        _ask(sql, operators, group.id, now)


def ask_about_earlier(sql: Connection, operators: Collection[str], now: float) -> None:
    """Ask, once, that the classes from before there were guests be looked through."""
    if count := groups.change_all(sql, ("earlier",), "queried"):
        log.warning(
            "Groups that became classes without being admitted: %d. Look through them with "
            "`homeroom groups`, or on the console's Groups page.",
            count,
        )
        _ask(sql, operators, "", now)


def keep_earlier(sql: Connection) -> int:
    """Record that the operator has looked through them. Returns how many there were."""
    return groups.change_all(sql, ("earlier", "queried"), "admitted")


def _ask(sql: Connection, operators: Collection[str], class_id: str, now: float) -> None:
    for operator in sorted(operators):
        chat = Chat.private_with(operator)
        origin = {"chat": asdict(chat), "sender": asdict(Person.from_key(operator))}
        to = Addressee(operator, chat.key, origin, "UTC")
        timer = timer_store.new(
            Purpose.ADMISSION, to, id=new_id(), due_at=now, created_at=now, text=class_id
        )
        timer_store.add(sql, timer)
