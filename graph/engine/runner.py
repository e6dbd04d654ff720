"""Runs one event through the graph, and commits all that it said and wrote in one transaction."""

import contextlib
import logging
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Interrupt
from sqlalchemy import Connection

from adapters.messages import Chat, Event, MessageReceived
from graph.build import build
from graph.care import in_danger
from graph.engine import checkpoints
from graph.intent import match_reply as answers
from graph.interrupts.actions import answering
from graph.interrupts.options import is_card
from graph.interrupts.resume import Overtaken
from graph.interrupts.send import put
from graph.models import metering
from graph.retrieval import recall
from graph.state import TYPED, State
from graph.texts import language_of
from graph.traces import spans as tracing
from graph.traces.live import Sign, current_event
from graph.turn import Services, Turn, new_id
from memory.db.database import OUTAGES, lookup
from memory.learner import session
from memory.messaging import inbox, outbox, uploads
from memory.messaging import interrupts as prompts
from memory.messaging.interrupts import Stored
from memory.people import roster, usage
from memory.people.roster import Profile

log = logging.getLogger(__name__)

# An event that was running at this many crashes in a row is taken to be their cause.
MAX_ATTEMPTS = 5
_claim = ContextVar("claim", default="")

Graph = CompiledStateGraph[State, Turn]


@cache
def compiled() -> Graph:
    """One serves every runner: it holds nothing of a turn that is over."""
    return build(checkpoints.Saver())


@dataclass(frozen=True, slots=True)
class _Setting:
    sender: Profile
    last_turn: str | None
    # The prompt that this event has closed already, or the one that its text tries to answer.
    closed: Stored | None
    reply: answers.Reply | None


class Runner:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._graph = compiled()
        assert isinstance(self._graph.checkpointer, checkpoints.Saver)
        self._saver = self._graph.checkpointer
        # By event. One that fails stays until it is given up, for its trace.
        self._under_way: dict[str, Turn] = {}

    async def handle(self, event: Event) -> set[str]:
        """Handle a stored event, and return the chats that now have something in the outbox."""
        token, failed = current_event.set(event.key), None
        try:
            with contextlib.suppress(Overtaken):
                return await self._handle(event)
            # Nothing was committed, and this time the turn finds that prompt closed.
            return await self._handle(event)
        except Exception as error:
            failed = self._under_way.get(event.key) or self._turn(
                event, Profile(event.person_key, "")
            )
            failed.trace.error = tracing.cause(error)
            raise
        finally:
            current_event.reset(token)
            self._under_way.pop(event.key, None)
            if failed:
                self._under_way[event.key] = failed

    async def _handle(self, event: Event) -> set[str]:
        services, database = self._services, self._services.database
        setting = await database.read(self._load, event)
        closed = setting.closed
        for_model = setting.reply and setting.reply.guessed and services.models.has("main")
        if setting.reply and not for_model:
            refusal = await database.write(
                answers.claim, services, setting.sender, event, setting.reply
            )
            if refusal:
                turn = self._turn(event, setting.sender)
                turn.say(turn.texts("verbatim", text=refusal))
                return await self._commit(turn)
            closed = await database.read(prompts.closed_by, event.key)
        if closed:
            return await self._resume(event, closed)
        if isinstance(event, MessageReceived) and not (event.addressed or for_model):
            return await self._commit(self._turn(event, setting.sender))
        return await self._start(event, setting)

    async def attempt(self, event: Event, claim: str = "") -> set[str]:
        """`handle`, telling the sender of a failure. A `claim` must still stand at the commit."""
        _claim.set(claim)
        try:
            return await self.handle(event)
        except Exception as error:
            return await self.fail(event, error)

    async def fail(self, event: Event, error: Exception) -> set[str]:
        """Give an event up. An outage is no fault of the event's: that is raised, for a retry."""
        if isinstance(error, OUTAGES):
            raise error
        log.error("Event %s failed, and its sender is told so.", event.key, exc_info=error)
        return await self.give_up(event)

    async def give_up(self, event: Event) -> set[str]:
        """Close an event that cannot be handled, and tell its sender."""
        turn = await self._notice(event, "failed")
        turn.write(prompts.reopen, event.key)
        if isinstance(event, MessageReceived):
            _log(turn, "other", event.text, "failed")
        broken = self._under_way.pop(event.key, turn)
        broken.sent = turn.sent
        return await self._commit(turn, "failed", broken)

    async def reassure(self, event: Event, key: str = "still_working") -> set[str]:
        """Tell the sender of an event that is still unhandled that it has not been forgotten."""
        turn = await self._notice(event, key)

        def tell(sql: Connection) -> None:
            streaming = outbox.message_id(sql, f"{event.key}/draft")
            if inbox.status(sql, event.key) == "pending" and not streaming:
                turn.apply(sql)

        await self._services.database.write(tell)
        return turn.chats

    async def _notice(self, event: Event, key: str) -> Turn:
        turn = self._turn(
            event, await self._services.database.read(roster.profile, event.person_key)
        )
        notice = replace(turn.to_sender(turn.texts(key)), minor=key != "failed")
        turn.send(notice, name=key)
        return turn

    @lookup
    def _load(self, sql: Connection, event: Event) -> _Setting:
        sender = roster.profile(sql, event.person_key)
        if event.sender.anonymous:
            groups = tuple(filter(None, [roster.get_class(sql, event.chat.key)]))
            runs = frozenset([event.chat.key] if event.sender.admin else [])
            sender = Profile(sender.id, event.sender.name, classes=groups, admin_of=runs)
        closed = prompts.closed_by(sql, event.key)
        reply = None
        if not closed and isinstance(event, MessageReceived) and not in_danger(event.text):
            reply = answers.typed_reply(sql, self._services, sender, event)
        return _Setting(sender, session.latest(sql, event.conversation), closed, reply)

    def _turn(self, event: Event, sender: Profile) -> Turn:
        written = language_of(event.text) if isinstance(event, MessageReceived) else None
        language = written or self._services.language_for(sender, event.chat)
        return Turn(self._services, event, sender, event.chat, language)

    async def _start(self, event: Event, setting: _Setting) -> set[str]:
        turn = self._turn(event, setting.sender)
        if not isinstance(event, MessageReceived):
            await self.run(turn, new_id(), State())
            return await self._commit(turn)
        window = await self._services.sessions.window(event.conversation, setting.last_turn)
        turn.history = session.since_fresh_start(window)
        fresh = [past.get("at", 0.0) for past in window if past["intent"] == session.FRESH_START]
        turn.fresh_since = max(fresh, default=0.0)
        if reply := setting.reply:
            options = reply.stored.prompt["options"]
            value, text = (TYPED, reply.text) if reply.option is None else options[reply.option]
            turn.typed_answer = answering(turn, reply.stored.id, value, text)
        if turn.language != setting.sender.language and language_of(event.text):
            turn.write(roster.change_person, event.person_key, language=turn.language)
        state = await self.run(turn, new_id(), State(text=event.text))
        ignored = not (event.addressed or turn.sent)
        if event.sender.anonymous or ignored or (turn.unlogged and not _is_worth_a_line(turn)):
            return await self._commit(turn)
        if turn.shown:
            turn.detail["read"] = True
        said = "\n".join(filter(None, [event.text, turn.heard, turn.shown]))
        if turn.refused:
            # In the history, it would have every later message refused too.
            _log(turn, "other", said, "failed")
            return await self._commit(turn)
        exchange = _log(turn, turn.intent or state["intent"], said)
        recall.after_turn(turn)
        sessions = self._services.sessions
        turn.afterwards.append(lambda: sessions.keep(event.conversation, [*window, exchange]))
        return await self._commit(turn)

    async def _resume(self, event: Event, closed: Stored) -> set[str]:
        student, saved = await self._services.database.read(
            lambda sql: (roster.profile(sql, closed.owner_id), prompts.checkpoint(sql, closed.id))
        )
        chat = Chat(**closed.origin["chat"])
        turn = Turn(self._services, event, student, chat, closed.prompt["language"])
        await self._go_on(turn, closed, saved)
        own = event.person_key == student.id and event.chat.key == chat.key
        secret = turn.trace.secret or is_card(closed.prompt)
        if turn.intent or (own and turn.sent and not secret and event.kind in ("message", "press")):
            chosen = "" if closed.answer["value"] == TYPED else "✓ "
            _log(turn, turn.intent or "other", chosen + closed.answer["text"])
        return await self._commit(turn)

    async def _go_on(self, turn: Turn, closed: Stored, saved: bytes) -> None:
        turn.write(prompts.drop_checkpoint, closed.id)
        self._saver.restore(closed.thread_id, saved)
        await self.run(turn, closed.thread_id, Command(resume={closed.interrupt_id: closed.answer}))
        turn.write(lambda sql: turn.chats.update(outbox.close_buttons(sql, closed.id, turn.now)))

    async def _go_on_within(self, turn: Turn, closed: Stored, saved: bytes) -> None:
        """Resume a flow, which may be someone else's, so that it commits with this turn."""
        student = await self._services.database.read(roster.profile, closed.owner_id)
        chat, language = Chat(**closed.origin["chat"]), closed.prompt["language"]
        inner = replace(turn, student=student, chat=chat, language=language, later=[], history=[])
        before = len(turn.said)
        await self._go_on(inner, closed, saved)
        if len(turn.said) == before:
            # A press would have had its toast.
            inner.send(inner.to_sender(turn.texts("answer_taken")))
        turn.preface, turn.postscript, turn.files = inner.preface, inner.postscript, inner.files
        turn.intent = inner.intent
        # Students' data has no place in a tutor's own history.
        turn.unlogged |= inner.unlogged or student.id != turn.student.id or turn.trace.secret

    async def run(self, turn: Turn, thread_id: str, start: State | Command[str]) -> State:
        """Take a turn through the graph. What it says and writes is only staged.

        Of the final state, only the intent comes back.
        """
        self._under_way[turn.event.key] = turn
        config = RunnableConfig(configurable={"thread_id": thread_id})
        try:
            with metering() as calls:
                result = await self._graph.ainvoke(
                    start,
                    config,
                    context=turn,
                    durability="exit",
                    version="v2",
                    output_keys=["intent"],
                )
            turn.calls += calls
            for pause in result.interrupts:
                await self._pause(turn, thread_id, pause)
        finally:
            self._saver.delete_thread(thread_id)
        while turn.resumes:
            await self._go_on_within(turn, *turn.resumes.pop(0))
        if turn.later:
            await self.run(turn, new_id(), turn.later.pop(0))
        return result.value or State()

    async def _pause(self, turn: Turn, thread_id: str, pause: Interrupt) -> None:
        stored = Stored(
            id=pause.value.get("id") or new_id(),
            thread_id=thread_id,
            interrupt_id=pause.id,
            prompt=pause.value,
            owner_id=turn.student.id,
            origin=turn.origin,
            class_id=pause.value["class_id"],
            created_at=turn.now,
            expires_at=turn.now + pause.value["lasts"],
        )
        turn.write(prompts.add, stored, self._saver.take(thread_id))
        await put(turn, stored)

    async def _commit(
        self, turn: Turn, outcome: str = "done", traced: Turn | None = None
    ) -> set[str]:
        """`traced` is the turn that failed, when `turn` is only the notice of that."""
        event, traced = turn.event, traced or turn
        record = (
            tracing.record(traced, outcome) if traced.trace.steps or outcome != "done" else None
        )
        turn.spent.tokens = sum(call.tokens_in + call.tokens_out for call in turn.calls)
        if turn.spent != usage.Usage():
            turn.write(usage.add, turn.holders, turn.quota_day, turn.spent)

        claim = _claim.get()

        def commit(sql: Connection) -> bool:
            if not inbox.finish(sql, event.key, outcome, claim):
                return False
            turn.apply(sql)
            if record:
                tracing.store(sql, traced, record)
            if isinstance(event, MessageReceived) and event.attachments and not turn.keeps_uploads:
                uploads.discard(sql, [attachment.key for attachment in event.attachments])
            spoke = event.kind in ("message", "press", "joined")
            if spoke and outbox.release(sql, event.chat.key, event.sender.id):
                turn.chats.add(event.chat.key)
            return True

        if await self._services.database.write(commit):
            self._services.observe(turn, outcome)
            if record and (export := self._services.tracing.export):
                export(record)
            for step in turn.afterwards:
                await step()
        used = {
            "calls": sum(call.kind == "model" for call in turn.calls),
            "tokens_in": sum(call.tokens_in for call in turn.calls),
            "tokens_out": sum(call.tokens_out for call in turn.calls),
        }
        publish = self._services.watchers.publish
        publish(Sign(event.key, "usage", used))
        publish(Sign(event.key, "done" if outcome == "done" else "error", {}))
        return turn.chats


def _is_worth_a_line(turn: Turn) -> bool:
    """A model that led to a private result must know that it was sent, though not what it said."""
    led = any(step.name == "converse" for step in turn.trace.steps)
    return led and not turn.trace.secret


def _log(turn: Turn, intent: str, said: str, status: str = "done") -> session.Exchange:
    event = turn.event
    replied = turn.texts.plain("sent_unlogged") if turn.unlogged else "\n".join(turn.said)
    if turn.unlogged:
        turn.detail = {}
    exchange = session.exchange_of(event.key, intent, said, replied, turn.now, turn.detail)
    class_id = None if event.chat.private else event.chat.key
    more = {"status": status, "class_id": class_id, "detail": turn.detail}
    turn.write(session.record, event.conversation, event.person_key, exchange, turn.now, **more)
    return exchange
