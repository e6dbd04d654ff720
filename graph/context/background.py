"""Work that a turn leaves for afterwards, so that its reply does not wait for it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection

from adapters.messages import BackgroundWork
from graph.context.turn import Turn
from memory.messaging import inbox


def start(turn: Turn, state: Mapping[str, Any]) -> None:
    """Once this turn has committed, run the node `state["flow"]` as a turn of its own.

    `state` is plain data. The new turn has this one's student, chat and language, and runs beside
    the conversation's next messages, so what it reads may change before it commits. It shows no
    sign of work, and the chat is not told if it fails.
    """
    cause, started = turn.event, turn.staged.background
    event_id = f"{BackgroundWork.id_prefix(cause.event_id)}{len(started)}"
    started.append(f"{turn.chat.platform}:{event_id}")

    def store(sql: Connection) -> None:
        work = BackgroundWork(
            event_id=event_id,
            chat=turn.chat,
            sender=cause.sender if cause.person_key == turn.student.id else turn.person,
            state=dict(state),
            language=turn.language,
            started_by=cause.key,
            secret=turn.log.trace.secret or turn.log.unlogged,
        )
        inbox.add(sql, work.key, work.queue, asdict(work), turn.now)

    turn.write(store)
