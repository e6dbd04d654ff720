"""Adds a finished turn to its conversation's history."""

from graph.context.turn import Turn
from memory.learner import session


def is_worth_a_line(turn: Turn) -> bool:
    """Whether an unlogged turn still gets a history line, saying that a private result was sent.

    Without that line, the model that asked for the result would ask again.
    """
    led = any(step.name == "converse" for step in turn.log.trace.steps)
    return led and not turn.log.trace.secret


def add_to_history(turn: Turn, intent: str, said: str, status: str = "done") -> session.Exchange:
    event = turn.event
    replied = (
        turn.texts.plain("sent_unlogged") if turn.log.unlogged else "\n".join(turn.replies.said)
    )
    if turn.replies.figures_sent:
        turn.log.detail["drew"] = turn.replies.figures_sent
    if turn.log.unlogged:
        turn.log.detail = {}
    exchange = session.exchange_of(event.key, intent, said, replied, turn.now, turn.log.detail)
    class_id = None if event.chat.private else event.chat.key
    more = {"status": status, "class_id": class_id, "detail": turn.log.detail}
    turn.write(session.record, event.conversation, event.person_key, exchange, turn.now, **more)
    return exchange
