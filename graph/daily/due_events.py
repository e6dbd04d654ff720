"""Decides which events the due timers become. It runs in the scheduler's transaction."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection, select

from adapters.messages import Chat, Person, ReminderDue
from graph.context.services import Services
from graph.context.turn import Turn
from graph.daily import today
from memory import tables
from memory.people import roster
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import FollowUp, Purpose, PushPayload, when_sent
from schedules.timers.timer_store import Reminder

log = logging.getLogger(__name__)

# When this many students' own reminders are due at once, they share one commit, for speed.
FLOOD = 20
# The most students whom one turn loads. A larger group's others get their tasks in private.
MAX_TOGETHER = 500
# In a group with this many students' plans, a request for more time goes to tutors in private.
CLASS_SIZE = 3
# The sender of a group's pushes. They run in order, and never queue behind a student's message.
NOBODY = Person("0", anonymous=True)
# Messages that nobody asked for, and that wait until quiet hours end.
_NOT_URGENT = (Purpose.CARD, Purpose.REPLAN, Purpose.DIGEST)


def events_for(
    sql: Connection, services: Services, fallen: list[Reminder], now: float
) -> tuple[list[ReminderDue], list[Turn]]:
    """The events that each need a turn, and the turns that were finished here."""
    events, pushes = [], []
    plain = [each for each in fallen if each.purpose == Purpose.REGULAR and not each.plan_id]
    done = _remind_all(sql, services, plain) if len(plain) >= FLOOD else {}
    for reminder in (each for each in fallen if each.id not in done):
        if reminder.purpose == Purpose.RESUME:
            # Not in a turn of its own: after downtime, the plan must resume before its push runs.
            day = push_policy.local_day(reminder.due_at or now, reminder.timezone)
            push_policy.resume(sql, reminder.plan_id or "", day)
        elif reminder.plan_id and reminder.purpose in push_policy.SENT_TOGETHER:
            pushes.append(reminder)
        elif reminder.purpose in _NOT_URGENT and (at := _first_allowed(sql, reminder, now)) > now:
            timer_store.postpone(sql, reminder.id, at)
        elif reminder.purpose == Purpose.REPLAN and _is_in_a_class(sql, reminder):
            events.append(replace(_event(reminder), chat=Chat.private_with(reminder.person_id)))
        else:
            events.append(_event(reminder))
    return [*events, *_together(sql, pushes)], list(done.values())


def _is_in_a_class(sql: Connection, timer: Reminder) -> bool:
    """Whether classmates would read a card which says that this student is behind."""
    group = roster.get_class(sql, timer.chat_key)
    if group is None or group.guest:
        return False
    return len({each.person_id for each in timer_store.daily_in(sql, group.id)}) >= CLASS_SIZE


def _first_allowed(sql: Connection, notice: Reminder, now: float) -> float:
    options = roster.options_of(sql, [notice.person_id]).get(notice.person_id, {})
    return push_policy.first_allowed(options, notice.timezone, now)


def _remind_all(sql: Connection, services: Services, fallen: list[Reminder]) -> dict[str, Turn]:
    """Put plain reminders straight in the outbox. Any that is left out takes a turn of its own."""
    # Read again now that their rows are locked: one may just have been cancelled or erased.
    current = timer_store.get_all(sql, [each.id for each in fallen])
    live = {each.id for each in current.values() if not each.cancelled}
    profiles = roster.profiles(sql, {each.person_id for each in fallen})
    # A student's earlier message must be handled first, since it may cancel the reminder.
    pending = select(tables.inbox.c.conversation).where(tables.inbox.c.status == "pending")
    busy = set(sql.scalars(pending))
    done = {}
    for reminder in fallen:
        event, student = _event(reminder), profiles[reminder.person_id]
        if event.conversation in busy or reminder.id not in live:
            continue
        try:
            language = services.language_for(student, event.chat)
            turn = Turn(services, event, student, event.chat, language)
            today.remind(turn, reminder, event.due_at)
        except Exception:
            log.debug("Reminder %s could not be worded.", reminder.id, exc_info=True)
            continue
        turn.staged.apply(sql)
        done[reminder.id] = turn
    return done


def _event(reminder: Reminder) -> ReminderDue:
    assert reminder.due_at is not None
    return ReminderDue(
        event_id=f"due/{reminder.id}/{reminder.due_at:.0f}",
        chat=Chat(**reminder.origin["chat"]),
        sender=Person(**reminder.origin["sender"]),
        reminder_id=reminder.id,
        due_at=reminder.due_at,
        purpose=reminder.purpose,
    )


def _together(sql: Connection, fallen: list[Reminder]) -> Iterator[ReminderDue]:
    """One event for the pushes of each chat and topic, and likewise for snoozes and nudges."""
    options = roster.options_of(sql, {each.person_id for each in fallen}) if fallen else {}
    homes: dict[tuple[str, str], Chat] = {}
    batches: dict[tuple[Chat, str, bool], dict[str, list[Reminder]]] = {}
    for each in fallen:
        chat = replace(Chat(**each.origin["chat"]), title="")
        if options.get(each.person_id, {}).get("private"):
            chat = Chat(chat.platform, each.origin["sender"]["id"], private=True)
        # A student with plans in two topics still gets one push.
        chat = homes.setdefault((each.person_id, chat.key), chat)
        purpose = when_sent(each.purpose).value
        key = chat, purpose, FollowUp.is_one(each.id)
        batches.setdefault(key, {}).setdefault(each.person_id, []).append(each)
    for (chat, purpose, _), by_student in batches.items():
        students = list(by_student.values())
        for start in range(0, len(students), MAX_TOGETHER):
            batch = [each for own in students[start : start + MAX_TOGETHER] for each in own]
            first = _event(batch[0])
            yield replace(
                first,
                chat=chat,
                sender=first.sender if chat.private else NOBODY,
                purpose=purpose,
                together=tuple((each.id, PushPayload.of(each).first_due) for each in batch),
            )
