"""/stop. The intake halts a conversation's unfinished events as soon as it stores the command."""

import re

from sqlalchemy import Connection

from adapters.messages import Event, MessageReceived, load_event
from graph.care import in_danger
from graph.commands import split_command
from graph.state import State
from graph.turn import Run
from memory.learner import session
from memory.messaging import inbox, outbox, uploads
from memory.messaging import interrupts as prompts

_PLAIN = re.compile(r"(?:stop|停|停止|停下|别说了)\W*", re.I)


def is_stop(event: Event) -> bool:
    if not isinstance(event, MessageReceived) or event.edited or not event.addressed:
        return False
    return (
        split_command(event.text)[0] == "stop" or _PLAIN.fullmatch(event.text.strip()) is not None
    )


def can_stop(event: Event) -> bool:
    if isinstance(event, MessageReceived):
        return not is_stop(event) and not in_danger(event.text)
    return event.kind == "press"


def halt(sql: Connection, conversation: str) -> None:
    """A halted event can no longer be committed, whichever process is running it."""
    for item in inbox.waiting(sql, conversation):
        if can_stop(load_event(item.event)):
            inbox.finish(sql, item.key, "halted")


async def stop(state: State, runtime: Run) -> State:
    turn = runtime.context
    conversation = turn.event.conversation
    halted = await turn.services.database.read(inbox.waiting, conversation, "halted")
    for event in (load_event(item.event) for item in halted):
        turn.write(inbox.mark, event.key, "cancelled")
        turn.write(prompts.reopen, event.key)
        turn.write(outbox.end_draft, f"{event.key}/draft")
        if isinstance(event, MessageReceived):
            turn.write(uploads.discard, [each.key for each in event.attachments])
            said = session.Exchange(
                event_key=event.key, intent="other", said=event.text, replied=""
            )
            turn.write(
                session.record, conversation, event.person_key, said, turn.now, status="cancelled"
            )
    turn.draft_of = halted[0].key if halted else ""
    turn.spent.requests += len(halted)
    turn.say(turn.texts("stopped" if halted else "nothing_to_stop"))
    return {"intent": "other"}


NODES = (stop,)
