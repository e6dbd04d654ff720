"""Answers a prompt from inside a turn, so that the answer commits with the rest of that turn."""

from dataclasses import asdict, replace

from sqlalchemy import Connection

from adapters.messages import Person
from graph.interrupts import send as asking
from graph.interrupts.options import may_answer
from graph.state import Answer, State
from graph.turn import Run, Turn
from memory.messaging import interrupts as prompts
from memory.messaging import outbox
from memory.messaging.interrupts import Stored


class Overtaken(Exception):
    """The prompt was closed by someone else, or by a press, while the turn ran."""


async def answer_prompt(state: State, runtime: Run) -> None:
    turn, sender = runtime.context, runtime.context.event.sender
    read = turn.services.database.read
    stored = answered = await read(prompts.get, state["prompt_id"])
    if stored is None or answered is None or stored.expires_at <= turn.now:
        turn.say(turn.texts("prompt_expired"))
        return
    if stored.prompt.get("each_of"):
        own = f"{stored.id}/{turn.student.id}"
        origin = {**stored.origin, "sender": asdict(Person(sender.id, sender.name))}
        answered = replace(stored, id=own, thread_id=own, owner_id=turn.student.id, origin=origin)
    taken = answered is not stored and await read(prompts.get, answered.id) is not None
    if not may_answer(turn.services, turn.student, stored):
        turn.say(turn.texts("not_yours"))
    elif stored.status != "open" or taken or answered.id in turn.answered:
        turn.say(turn.texts("already_answered"))
    else:
        turn.write(_close, stored, answered, turn.event.key, state["answer"])
        turn.answered.add(answered.id)
        checkpoint = await read(prompts.checkpoint, stored.id)
        turn.resumes.append((replace(answered, answer=state["answer"]), checkpoint))


def _close(sql: Connection, asked: Stored, own: Stored, event_key: str, answer: Answer) -> None:
    if own.id != asked.id:
        prompts.branch(sql, replace(own, id=asked.id), own.owner_id)
    if not prompts.close(sql, own.id, event_key, "answered", answer):
        raise Overtaken


async def ask_again(state: State, runtime: Run) -> None:
    """Only the person can confirm, by its button or word, so the prompt is put to them again."""
    if stored := await runtime.context.services.database.read(prompts.get, state["prompt_id"]):
        await asking.put(runtime.context, stored)


async def drop_prompt(state: State, runtime: Run) -> None:
    """Closes a question that a later request has made pointless."""
    runtime.context.write(supersede, runtime.context, state["prompt_id"])


def supersede(sql: Connection, turn: Turn, prompt_id: str) -> None:
    if prompts.close(sql, prompt_id, "", "superseded", None):
        prompts.drop_checkpoint(sql, prompt_id)
        turn.chats.update(outbox.close_buttons(sql, prompt_id, turn.now))


NODES = (answer_prompt, ask_again, drop_prompt)
