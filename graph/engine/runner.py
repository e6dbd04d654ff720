"""Runs one event through the graph: starts a flow or resumes one, and stores its pauses."""

import contextlib
import logging
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, Interrupt
from sqlalchemy import Connection

from adapters.messages import BackgroundWork, Chat, Event, MessageReceived
from graph import rationing
from graph.build import Graph, build
from graph.care import crisis, weak_signals
from graph.context import photos
from graph.context.ids import new_id
from graph.context.incoming import Signal
from graph.context.services import Services
from graph.context.turn import Turn
from graph.engine import checkpoints
from graph.engine.commit import commit
from graph.engine.history import add_to_history, is_worth_a_line
from graph.intent import check_in_rule, hand_in_rule, match_reply
from graph.intent.danger import signal_in
from graph.interrupts import claim
from graph.interrupts.actions import answering
from graph.interrupts.options import is_card
from graph.interrupts.resume import Overtaken
from graph.interrupts.send import send_prompt
from graph.learner import link, remember
from graph.models import metering
from graph.state import TYPED, CommonState
from graph.texts import language_of
from graph.traces import spans
from graph.traces.live import current_event
from memory.db.database import OUTAGES, lookup
from memory.learner import session
from memory.messaging import inbox, interrupts, outbox
from memory.messaging.interrupts import StoredPrompt
from memory.people import roster
from memory.people.roster import Profile

log = logging.getLogger(__name__)

# An event that was running at this many crashes in a row is taken to be their cause.
MAX_ATTEMPTS = 5
# An event's key and the claim on it. Background work inherits the context of the turn before it.
_claim = ContextVar("claim", default=("", ""))


@cache
def compiled() -> Graph:
    """The compiled graph. All runners share it, as it keeps nothing from a finished turn."""
    return build(checkpoints.Saver())


@dataclass(frozen=True, slots=True)
class _Setting:
    sender: Profile
    last_turn: str | None
    # The prompt that this event has closed already, or the one that its text tries to answer.
    closed: StoredPrompt | None
    reply: claim.Reply | None
    signal: Signal


class Runner:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._graph = compiled()
        assert isinstance(self._graph.checkpointer, checkpoints.Saver)
        self._saver = self._graph.checkpointer
        # The running turns, by event key. A failed one is kept for its trace until it is given up.
        self._under_way: dict[str, Turn] = {}

    async def handle(self, event: Event) -> set[str]:
        """Handle a stored event, and return the chats that now have something in the outbox."""
        token, failed = current_event.set(event.key), None
        try:
            with contextlib.suppress(Overtaken):
                return await self._handle(event)
            # Someone else closed a prompt that the turn answered. Nothing was committed, so run it
            # again; this time it will find the prompt closed.
            return await self._handle(event)
        except Exception as error:
            failed = self._under_way.get(event.key) or self._turn(
                event, Profile(event.person_key, "")
            )
            failed.log.trace.error = spans.cause(error)
            raise
        finally:
            current_event.reset(token)
            self._under_way.pop(event.key, None)
            if failed:
                self._under_way[event.key] = failed

    async def _handle(self, event: Event) -> set[str]:
        services, database = self._services, self._services.database
        setting = await database.read(self._load, event)
        turn, closed, reply = self._turn(event, setting.sender), setting.closed, setting.reply
        if isinstance(event, BackgroundWork):
            return await self._work(turn, event, setting)
        if isinstance(event, MessageReceived) and not (
            event.addressed
            or reply
            or closed
            or await database.read(check_in_rule.is_overheard, services, setting.sender, event)
            or await database.read(hand_in_rule.is_overheard, services, setting.sender, event)
        ):
            return await self._commit(turn)
        if not (closed and is_card(closed.prompt)):
            turn.incoming.signal = setting.signal
        for_model = reply and reply.guessed and services.models.has("main")
        if answered := closed or (reply.stored if reply and not for_model else None):
            await self._attend_to_answer(turn, setting, answered)
        if turn.incoming.signal.level == "alert":
            # It is no answer, so any prompt stays open.
            turn.write(interrupts.reopen, event.key)
            return await self._start(turn, replace(setting, reply=None))
        if reply and not (for_model or reply.start):
            if refusal := await database.write(claim.claim, services, setting.sender, event, reply):
                turn.say(turn.texts("verbatim", text=refusal))
                return await self._commit(turn)
            closed = await database.read(interrupts.closed_by, event.key)
        return await (self._resume(turn, closed) if closed else self._start(turn, setting))

    async def _work(self, turn: Turn, work: BackgroundWork, setting: _Setting) -> set[str]:
        window = await self._services.sessions.window(work.conversation, setting.last_turn)
        turn.history = session.since_fresh_start(window)
        await self.run(turn, new_id(), cast(CommonState, work.state))
        return await self._commit(turn)

    async def _attend_to_answer(self, turn: Turn, setting: _Setting, asked: StoredPrompt) -> None:
        """A typed answer goes straight to its flow, so a weak signal in it is dealt with first."""
        if turn.incoming.signal.level != "weak":
            return
        # Nothing is refused here. It only finds out whether a model may be used.
        await rationing.refusal(turn, "care")
        window = await self._services.sessions.window(turn.event.conversation, setting.last_turn)
        turn.history = session.since_fresh_start(window)
        with metering() as calls:
            await weak_signals.attend(turn, asked.prompt["text"])
        turn.log.calls += calls

    async def attempt(self, event: Event, claim: str = "") -> set[str]:
        """Like `handle`, but tells the sender of a failure.

        A worker passes its `claim` on the event, and nothing is committed if it has lost that
        claim.
        """
        _claim.set((event.key, claim))
        try:
            return await self.handle(event)
        except Exception as error:
            return await self.fail(event, error)

    async def fail(self, event: Event, error: Exception) -> set[str]:
        """Give up on an event. An outage is raised instead, so that the event is retried."""
        if isinstance(error, OUTAGES):
            raise error
        told = "" if event.kind == "background" else ", and its sender is told so"
        log.error("Event %s failed%s.", event.key, told, exc_info=error)
        return await self.give_up(event)

    async def give_up(self, event: Event) -> set[str]:
        """Close an event that cannot be handled, and tell its sender if they wait for it."""
        turn = await self._notice(event, "failed")
        if isinstance(event, MessageReceived) and event.addressed:
            turn.incoming.signal = found = signal_in(event.text)
            if found.level == "alert":
                crisis.give_help_lines(turn, found.kind, turn.texts("alert_failed"))
        turn.write(interrupts.reopen, event.key)
        if isinstance(event, MessageReceived):
            add_to_history(turn, "other", event.text, "failed")
        broken = self._under_way.pop(event.key, turn)
        broken.replies.sent = turn.replies.sent
        return await self._commit(turn, "failed", broken)

    async def reassure(self, event: Event, key: str = "still_working") -> set[str]:
        """Tell the sender of an event that is still unhandled that it has not been forgotten."""
        turn = await self._notice(event, key)

        def tell(sql: Connection) -> None:
            streaming = outbox.message_id(sql, f"{event.key}/draft")
            if inbox.status(sql, event.key) == "pending" and not streaming:
                turn.staged.apply(sql)

        await self._services.database.write(tell)
        return turn.replies.chats

    async def _notice(self, event: Event, key: str) -> Turn:
        turn = self._turn(
            event, await self._services.database.read(roster.profile, event.person_key)
        )
        if event.kind != "background":
            notice = replace(turn.replies.to_sender(turn.texts(key)), minor=key != "failed")
            turn.send(notice, name=key)
        return turn

    @lookup
    def _load(self, sql: Connection, event: Event) -> _Setting:
        sender = roster.profile(sql, event.person_key)
        if event.sender.anonymous:
            groups = tuple(filter(None, [roster.get_class(sql, event.chat.key)]))
            # If an admin has been removed as a tutor, this might be that admin.
            doubted = any(group.options.get("not_tutors") for group in groups)
            runs = frozenset([event.chat.key] if event.sender.admin and not doubted else [])
            sender = Profile(sender.id, event.sender.name, classes=groups, admin_of=runs)
        closed = interrupts.closed_by(sql, event.key)
        reply, signal = None, Signal()
        if isinstance(event, MessageReceived):
            signal = signal_in(event.text)
            reply = None if closed else match_reply.typed_reply(sql, self._services, sender, event)
        return _Setting(sender, session.latest(sql, event.conversation), closed, reply, signal)

    def _turn(self, event: Event, sender: Profile) -> Turn:
        written = language_of(event.text) if isinstance(event, MessageReceived) else None
        language = written or self._services.language_for(sender, event.chat)
        turn = Turn(self._services, event, sender, event.chat, language)
        if isinstance(event, BackgroundWork):
            turn.language, turn.log.trace.secret = event.language, event.secret
        return turn

    async def _start(self, turn: Turn, setting: _Setting) -> set[str]:
        event = turn.event
        if not isinstance(event, MessageReceived):
            await self.run(turn, new_id(), CommonState())
            return await self._commit(turn)
        turn.log.trace.secret |= link.may_hold_code(event.text)
        window = await self._services.sessions.window(event.conversation, setting.last_turn)
        turn.history = session.since_fresh_start(window)
        fresh = [past.get("at", 0.0) for past in window if past["intent"] == session.FRESH_START]
        turn.incoming.fresh_since = max(fresh, default=0.0)
        if (reply := setting.reply) and not reply.start:
            options = reply.stored.prompt["options"]
            value, text = (TYPED, reply.text) if reply.option is None else options[reply.option]
            turn.incoming.typed_answer = answering(turn, reply.stored.id, value, text)
        if turn.language != setting.sender.language and language_of(event.text):
            turn.write(roster.change_person, event.person_key, language=turn.language)
        start = reply.start if reply else None
        state = await self.run(turn, new_id(), start or CommonState(text=event.text))
        ignored = not (event.addressed or turn.replies.sent)
        if event.sender.anonymous or ignored or (turn.log.unlogged and not is_worth_a_line(turn)):
            return await self._commit(turn)
        if turn.incoming.file_text or turn.incoming.photos:
            turn.log.detail["read"] = True
        said = crisis.all_words(turn)
        if turn.log.refused:
            # Record it as failed. If it stayed in the model's history, the provider would refuse
            # every later message too.
            add_to_history(turn, "other", said, "failed")
            return await self._commit(turn)
        exchange = add_to_history(turn, turn.log.intent or state["intent"], said)
        if not (
            turn.log.unlogged or turn.log.trace.secret or turn.incoming.signal.level == "alert"
        ):
            photos.keep(turn)
        remember.after_turn(turn)
        sessions = self._services.sessions
        turn.staged.afterwards.append(
            lambda: sessions.keep(event.conversation, [*window, exchange])
        )
        return await self._commit(turn)

    async def _resume(self, turn: Turn, closed: StoredPrompt) -> set[str]:
        event = turn.event
        student, saved = await self._services.database.read(
            lambda sql: (
                roster.profile(sql, closed.owner_id),
                interrupts.checkpoint(sql, closed.id),
            )
        )
        chat = Chat(**closed.origin["chat"])
        turn = turn.on_behalf_of(student, chat, closed.prompt["language"])
        await self._go_on(turn, closed, saved)
        own = event.person_key == student.id and event.chat.key == chat.key
        secret = turn.log.trace.secret or is_card(closed.prompt)
        if turn.log.intent or (
            own and turn.replies.sent and not secret and event.kind in ("message", "press")
        ):
            chosen = "" if closed.answer["value"] == TYPED else session.CHOSE
            add_to_history(turn, turn.log.intent or "other", chosen + closed.answer["text"])
        return await self._commit(turn)

    async def _go_on(self, turn: Turn, closed: StoredPrompt, saved: bytes) -> None:
        turn.log.trace.secret |= closed.prompt.get("secret", False)
        turn.write(interrupts.drop_checkpoint, closed.id)
        self._saver.restore(closed.thread_id, saved)
        await self.run(turn, closed.thread_id, Command(resume={closed.interrupt_id: closed.answer}))
        turn.write(
            lambda sql: turn.replies.chats.update(outbox.close_buttons(sql, closed.id, turn.now))
        )

    async def _go_on_within(self, turn: Turn, closed: StoredPrompt, saved: bytes) -> None:
        """Resume a flow, which may be someone else's, so that it commits with this turn."""
        student = await self._services.database.read(roster.profile, closed.owner_id)
        chat, language = Chat(**closed.origin["chat"]), closed.prompt["language"]
        inner = turn.on_behalf_of(student, chat, language)
        before = len(turn.replies.said)
        await self._go_on(inner, closed, saved)
        if len(turn.replies.said) == before:
            # The resumed flow said nothing here, and a typed answer gets no toast as a press does.
            inner.send(inner.replies.to_sender(turn.texts("answer_taken")))
        # Students' data has no place in a tutor's own history.
        turn.log.unlogged |= student.id != turn.student.id or turn.log.trace.secret

    async def run(
        self, turn: Turn, thread_id: str, start: CommonState | Command[str]
    ) -> CommonState:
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
            turn.log.calls += calls
            for pause in result.interrupts:
                await self._pause(turn, thread_id, pause)
        finally:
            self._saver.delete_thread(thread_id)
        while turn.staged.resumes:
            await self._go_on_within(turn, *turn.staged.resumes.pop(0))
        while turn.staged.handed_over:
            person, chat, first = turn.staged.handed_over.pop(0)
            await self.run(turn.on_behalf_of(person, chat, turn.language), new_id(), first)
        if turn.later:
            await self.run(turn, new_id(), turn.later.pop(0))
        return result.value or CommonState()

    async def _pause(self, turn: Turn, thread_id: str, pause: Interrupt) -> None:
        stored = StoredPrompt(
            id=pause.value.get("id") or new_id(),
            thread_id=thread_id,
            interrupt_id=pause.id,
            prompt={**pause.value, "secret": True} if turn.log.trace.secret else pause.value,
            owner_id=turn.student.id,
            origin=turn.origin,
            class_id=pause.value["class_id"],
            created_at=turn.now,
            expires_at=turn.now + pause.value["lasts"],
        )
        turn.write(interrupts.add, stored, self._saver.take(thread_id))
        await send_prompt(turn, stored)

    async def _commit(
        self, turn: Turn, outcome: str = "done", traced: Turn | None = None
    ) -> set[str]:
        await weak_signals.finish(turn)
        key, held = _claim.get()
        return await commit(turn, outcome, traced or turn, held if key == turn.event.key else "")
