"""Commits all that a turn said and wrote, with its event's completion, in one transaction."""

from dataclasses import asdict, replace

from sqlalchemy import Connection

from adapters.messages import MessageReceived
from graph import rationing
from graph.context.turn import Turn
from graph.engine import trace_record
from graph.traces.live import LiveUpdate
from memory.messaging import inbox, outbox, uploads


async def commit(turn: Turn, outcome: str, traced: Turn, claim: str) -> set[str]:
    """Commit the turn, and return the chats that now have something in the outbox.

    `traced` is the turn whose trace is stored. After a failure it is the turn that failed, and
    `turn` holds only the notice to the sender. Nothing is written if the event is already finished,
    or another worker has taken over its `claim`.
    """
    event, services = turn.event, turn.services
    has_trace = traced.log.trace.steps or outcome != "done"
    record = trace_record.record(traced, outcome) if has_trace else None
    files = event.attachments if isinstance(event, MessageReceived) else ()
    rationing.charge(turn)

    def write(sql: Connection) -> bool:
        if not inbox.finish(sql, event.key, outcome, claim):
            return False
        turn.staged.apply(sql)
        if event.kind == "background":
            inbox.merge(sql, [event.key], asdict(replace(event, state={})))
        if record:
            trace_record.store(sql, traced, record)
        if files and not turn.incoming.keeps_uploads:
            uploads.discard(sql, [attachment.key for attachment in files])
        spoke = event.kind in ("message", "press", "joined")
        if spoke and outbox.release(sql, event.chat.key, event.sender.id):
            turn.replies.chats.add(event.chat.key)
        return True

    if await services.database.write(write):
        services.observe(turn, outcome)
        if record and (export := services.tracing.export):
            export(record)
        for step in turn.staged.afterwards:
            await step()
        if turn.staged.background:
            services.start_work(turn.staged.background)
    _tell_watchers(turn, outcome)
    return turn.replies.chats


def _tell_watchers(turn: Turn, outcome: str) -> None:
    calls, publish = turn.log.calls, turn.services.watchers.publish
    used = {
        "calls": sum(call.kind == "model" for call in calls),
        "tokens_in": sum(call.tokens_in for call in calls),
        "tokens_out": sum(call.tokens_out for call in calls),
    }
    publish(LiveUpdate(turn.event.key, "usage", used))
    publish(LiveUpdate(turn.event.key, "done" if outcome == "done" else "error", {}))
