"""What a turn leaves in long-term memory: stated facts now, and a timer to summarise the rest."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from sqlalchemy import Connection, Executable

from adapters.messages import MessageReceived, Person
from graph.care.signs import concern
from graph.context.ids import new_id
from graph.context.turn import Turn
from graph.context.visibility import visible_scope
from graph.learner import fact_rules
from memory import tables
from memory.db.database import Upsert, prepared
from memory.learner import facts, long_term
from memory.learner.facts import Fact
from schedules.timers import timer_store
from schedules.timers.purposes import DistilPayload, Purpose
from schedules.timers.timer_store import Addressee, Reminder

# Turns per summary. It is fewer than the recent history holds, so that no turn drops out of that
# history before it is summarised.
BATCH = 10
LATER_SECONDS = 30 * 60
INTENTS_KEPT = ("academic", "coaching", "planning", "other")
COMMANDS_KEPT = ("", "ask", "plan")
_CONVERSATIONS_COUNTED = 20_000


def is_memorable(turn: Turn, intent: str, said: str) -> bool:
    """Whether a turn may enter long-term memory. Feelings, crises and most commands may not."""
    return (
        intent in INTENTS_KEPT
        and turn.services.commands.split(said)[0] in COMMANDS_KEPT
        and not concern(said)
    )


def after_turn(turn: Turn) -> None:
    """Save the facts that the student stated outright, and set timers to summarise the rest."""
    event = turn.event
    said = f"{event.text}\n{turn.incoming.voice_text}" if isinstance(event, MessageReceived) else ""
    if stated := fact_rules.read(turn.services.commands.split(said)[1]):
        turn.write(_note, turn, said, [stated_fact(turn, kind, text) for kind, text in stated])
    counts = turn.services.sessions.undistilled
    count, due_at = counts.pop(event.conversation, (0, 0.0))
    if due_at <= turn.now:
        count, due_at = 0, turn.now + LATER_SECONDS
        turn.write(set_timer, summary_timer(turn, event.conversation, "later", due_at))
    if count + 1 == BATCH:
        turn.write(set_timer, summary_timer(turn, event.conversation, "soon", turn.now))
    counts[event.conversation] = (count + 1) % BATCH, due_at
    if len(counts) > _CONVERSATIONS_COUNTED:
        del counts[next(iter(counts))]


def _note(sql: Connection, turn: Turn, said: str, stated: Sequence[Fact]) -> None:
    # The router often takes a bare "my goal is ..." for a feeling.
    intent = "other" if fact_rules.is_plain(said) else long_term.intent_of(sql, stated[0].event_key)
    if is_memorable(turn, intent, said):
        for fact in stated:
            facts.learn(sql, fact)


def stated_fact(turn: Turn, kind: str, text: str) -> Fact:
    return Fact(
        new_id(),
        turn.student.id,
        visible_scope(turn.chat),
        kind,
        text,
        True,
        turn.event.key,
        turn.now,
    )


def summary_timer(turn: Turn, conversation: str, name: str, due_at: float) -> Reminder:
    """A timer to summarise a conversation. It has its own queue, so it delays no message."""
    payload = DistilPayload(conversation, name)
    chat = replace(turn.chat, topic=payload.topic)
    origin = {"chat": asdict(chat), "sender": asdict(Person("0", anonymous=True))}
    to = Addressee(turn.student.id, chat.key, origin, turn.zone)
    return timer_store.new(Purpose.DISTIL, to, id=payload.id, due_at=due_at, created_at=turn.now)


def set_timer(sql: Connection, reminder: Reminder) -> None:
    sql.execute(prepared(sql, tables.reminders, _insert_or_reschedule), asdict(reminder))


def _insert_or_reschedule(statement: Upsert) -> Executable:
    again = {"due_at": statement.excluded.due_at, "cancelled": False}
    return statement.on_conflict_do_update(index_elements=["id"], set_=again)
