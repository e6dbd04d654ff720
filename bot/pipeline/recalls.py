"""Drops a message that was taken back before its answer went out."""

from dataclasses import asdict, replace

from sqlalchemy import Connection, delete, select, update

from adapters.messages import (
    BackgroundWork,
    Event,
    MessageRecalled,
    MessageReceived,
    Outgoing,
    load_event,
)
from graph.context.services import Services
from graph.intent import stop_request
from graph.intent.danger import message_concern
from graph.texts import Texts, language_of
from memory import tables
from memory.learner import kept_photos
from memory.messaging import group_messages, inbox, interrupts, outbox, uploads
from memory.people import usage
from memory.tables.tracing import traces

REMEMBERED = 1000


class Recalls:
    def __init__(self, services: Services) -> None:
        self._services = services
        # A recall can pass its message, whose adapter may first have to fetch what it quotes.
        self._latest: dict[tuple[str, str], None] = {}

    def came_first(self, event: MessageReceived) -> bool:
        return (event.chat.key, event.message_id) in self._latest and _may_drop(event)

    async def take_back(self, recall: MessageRecalled) -> list[MessageReceived]:
        """Returns the events that were dropped, as the turn of one may have to be stopped."""
        if not recall.message_id:
            return []
        self._latest[recall.chat.key, recall.message_id] = None
        if len(self._latest) > REMEMBERED:
            del self._latest[next(iter(self._latest))]
        dropped = await self._services.database.write(self._drop, recall)
        if dropped:
            self._services.deliver([recall.chat.key])
            await self._services.sessions.forget([each.conversation for each in dropped])
        return dropped

    def _drop(self, sql: Connection, recall: MessageRecalled) -> list[MessageReceived]:
        chat_key = recall.chat.key
        group_messages.take_back(sql, chat_key, recall.message_id)
        kept_photos.take_back(sql, chat_key, recall.message_id)
        keys = inbox.waiting_in_chat(sql, chat_key) | outbox.waiting_replies(sql, chat_key)
        dropped = [
            event
            for event in map(load_event, inbox.events(sql, keys))
            if isinstance(event, MessageReceived) and event.message_id == recall.message_id
            if _may_drop(event) and (self._cancel(sql, event) or _withdraw_answer(sql, event))
        ]
        for event in dropped:
            inbox.merge(sql, [event.key], asdict(replace(event, text="", quoted="")))
            uploads.discard(sql, [each.key for each in event.attachments])
            self._withdraw_draft(sql, event)
        return dropped

    def _cancel(self, sql: Connection, event: MessageReceived) -> bool:
        """Keep an unfinished turn from committing, in any process."""
        if not inbox.finish(sql, event.key, "cancelled"):
            return False
        interrupts.reopen(sql, event.key)
        # As with /stop, or asking and recalling would be a way round the quota.
        usage.add(sql, [event.person_key], self._services.quota_day, usage.Usage(requests=1))
        return True

    def _withdraw_draft(self, sql: Connection, event: MessageReceived) -> None:
        services, draft = self._services, f"{event.key}/draft"
        if event.chat.platform in services.streams:
            outbox.end_draft(sql, draft)
            blank = asdict(Outgoing(event.chat, ""))
            sql.execute(update(tables.outbox).filter_by(key=draft).values(message=blank))
            texts = Texts(language_of(event.text) or services.language)
            # Delivery drops it if no draft was shown.
            note = asdict(Outgoing(event.chat, texts("recalled"), minor=True))
            key, now = f"{event.key}/recalled", services.clock.now()
            outbox.add(sql, key, event.chat.key, note, now, replaces=draft)


def _may_drop(event: MessageReceived) -> bool:
    """Someone who writes of trouble and thinks better of it may need help all the more."""
    return not (stop_request.is_stop(event) or message_concern(event.text))


def _withdraw_answer(sql: Connection, event: Event) -> bool:
    """Undo a finished turn, if all that it did was to queue an answer that has not begun to go."""
    turns, sends = tables.turns, tables.outbox
    intent = sql.scalar(select(turns.c.intent).filter_by(event_key=event.key))
    own = sends.c.key.startswith(f"{event.key}/", autoescape=True)
    said = sql.execute(
        select(sends.c.id, sends.c.status, sends.c.message_ids, sends.c.prompt_id)
        .filter_by(person_id=event.person_key, action="send")
        .where(own, sends.c.priority != outbox.Priority.NOTICE)
    ).all()
    if intent != "academic" or len(said) != 1 or interrupts.closed_by(sql, event.key):
        return False
    if said[0].status != "pending" or said[0].message_ids:
        return False
    sql.execute(delete(sends).filter_by(id=said[0].id))
    sql.execute(delete(turns).filter_by(event_key=event.key))
    sql.execute(delete(traces).filter_by(event_key=event.key))
    work = f"{event.chat.platform}:{BackgroundWork.id_prefix(event.event_id)}"
    sql.execute(delete(tables.inbox).where(tables.inbox.c.key.startswith(work, autoescape=True)))
    sql.execute(delete(traces).where(traces.c.event_key.startswith(work, autoescape=True)))
    # Its buttons, whose paused flow holds the question.
    sql.execute(delete(tables.prompts).filter_by(id=said[0].prompt_id))
    return True
