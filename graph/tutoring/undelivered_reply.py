"""Keeps a student's question open for as long as the tutor's reply has not reached them.

The reply is kept on the question's card. If the platform refuses it, a timer has `handoff.reopen`
put the card to the tutors again, under the same id.
"""

from sqlalchemy import Connection, delete, select, update

from adapters.messages import Chat
from graph.context.ids import new_id
from graph.state import Answer
from memory import tables
from memory.messaging import interrupts, outbox, undelivered
from memory.messaging.interrupts import StoredPrompt
from memory.tables import prompts, reminders
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.timer_store import Addressee


def card_for(sql: Connection, student_id: str, question: str) -> StoredPrompt | None:
    """The latest card on which a student asked this."""
    asked = prompts.c.prompt[("about", "question")].as_string() == question
    query = select(prompts.c.id).where(prompts.c.owner_id == student_id, asked)
    return interrupts.get(sql, sql.scalar(query.order_by(prompts.c.created_at.desc())) or "")


def keep(sql: Connection, card: StoredPrompt, tutor: Answer, reply: str) -> None:
    # Under the names that an answer has, so that the tutor's /forget finds and blanks it.
    asked = {name: card.prompt["about"][name] for name in ("question", "tried")}
    prompt = {**card.prompt, "about": {**asked, "by": tutor["by"], "text": reply}}
    sql.execute(update(prompts).filter_by(id=card.id).values(prompt=prompt))
    undelivered.clear_replies(sql, card.owner_id, card.id)


def reopen_soon(
    sql: Connection, card: StoredPrompt, reply_key: str, waits: bool, now: float
) -> None:
    if card.status == "open":  # The reply waited, and has now been tried again.
        about = {**card.prompt["about"], "waits": "yes" * waits}
        changed = update(prompts).filter_by(id=card.id)
        sql.execute(changed.values(prompt={**card.prompt, "about": about}))
        return
    student = Addressee(card.owner_id, Chat(**card.origin["chat"]).key, card.origin, "UTC")
    timer = timer_store.new(
        Purpose.REOPEN, student, id=new_id(), due_at=now, created_at=now, text=reply_key
    )
    timer_store.add(sql, timer)


def to_reopen(sql: Connection, timer_id: str) -> tuple[StoredPrompt, bool] | None:
    """The card that a timer is for, and whether its reply still waits to be sent.

    None if the reply has arrived after all, or the question is with the tutors again already.
    """
    timer = timer_store.get(sql, timer_id)
    reply = undelivered.get(sql, timer.text) if timer else None
    if not (timer and reply and reply.refusal and reply.status != "sent"):
        return None
    card = interrupts.get(sql, undelivered.card_answered_by(timer.text))
    if not card or card.status != "answered" or "text" not in card.prompt["about"]:
        return None
    return card, reply.status not in ("failed", "unknown")


def make_room(sql: Connection, timer_id: str, card_id: str) -> None:
    """Delete the spent timer, and the closed card whose id the new one takes."""
    sql.execute(delete(reminders).filter_by(id=timer_id))
    sql.execute(delete(prompts).filter_by(id=card_id))


def on_sent(sql: Connection, item: outbox.Item, now: float) -> list[str]:
    """If this is a reply that waited, close its question. Returns the chats with its buttons."""
    card_id = undelivered.card_answered_by(item.key)
    if not card_id or not interrupts.close(sql, card_id, "", "answered", None):
        return []
    interrupts.drop_checkpoint(sql, card_id)
    undelivered.withdraw(sql, tables.outbox.c.prompt_id == card_id)
    return outbox.close_buttons(sql, card_id, now)
