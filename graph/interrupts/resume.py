"""Answers a prompt from inside a turn, so that the answer commits with the rest of that turn."""

from dataclasses import asdict, replace

from sqlalchemy import Connection

from adapters.messages import Person
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts import send
from graph.interrupts.options import may_answer
from graph.state import Answer, CommonState
from memory.messaging import interrupts, outbox
from memory.messaging.interrupts import StoredPrompt


class Overtaken(Exception):
    """The prompt was closed by someone else, or by a press, while the turn ran."""


async def answer_prompt(state: CommonState, runtime: Run) -> None:
    turn, sender = runtime.context, runtime.context.event.sender
    read = turn.services.database.read
    stored = answered = await read(interrupts.get, state["prompt_id"])
    if stored is None or answered is None or stored.expires_at <= turn.now:
        turn.say(turn.texts("prompt_expired"))
        return
    if stored.prompt.get("each_of"):
        own = f"{stored.id}/{turn.student.id}"
        origin = {**stored.origin, "sender": asdict(Person(sender.id, sender.name))}
        if stored.prompt.get("sent_apart"):
            origin["chat"] = asdict(turn.event.chat)
        answered = replace(stored, id=own, thread_id=own, owner_id=turn.student.id, origin=origin)
    taken = answered is not stored and await read(interrupts.get, answered.id) is not None
    if not may_answer(turn.services, turn.student, stored):
        turn.say(turn.texts("not_yours"))
    elif stored.status != "open" or taken or answered.id in turn.staged.answered:
        turn.say(turn.texts("already_answered"))
    else:
        turn.write(_close, stored, answered, turn.event.key, state["answer"])
        turn.staged.answered.add(answered.id)
        checkpoint = await read(interrupts.checkpoint, stored.id)
        turn.staged.resumes.append((replace(answered, answer=state["answer"]), checkpoint))


def _close(
    sql: Connection, asked: StoredPrompt, own: StoredPrompt, event_key: str, answer: Answer
) -> None:
    if own.id != asked.id:
        interrupts.branch(sql, replace(own, id=asked.id), own.owner_id)
    if not interrupts.close(sql, own.id, event_key, "answered", answer):
        raise Overtaken


async def ask_again(state: CommonState, runtime: Run) -> None:
    """Send the prompt again. The model tried to confirm it, which only the person may do."""
    if stored := await runtime.context.services.database.read(interrupts.get, state["prompt_id"]):
        await send.send_prompt(runtime.context, stored)


async def drop_prompt(state: CommonState, runtime: Run) -> None:
    """Closes a question that a later request has made pointless."""
    runtime.context.write(supersede, runtime.context, state["prompt_id"])


def supersede(sql: Connection, turn: Turn, prompt_id: str) -> None:
    if interrupts.close(sql, prompt_id, "", "superseded", None):
        interrupts.drop_checkpoint(sql, prompt_id)
        turn.replies.chats.update(outbox.close_buttons(sql, prompt_id, turn.now))


FLOW = Flow(
    nodes={"answer_prompt": answer_prompt, "ask_again": ask_again, "drop_prompt": drop_prompt}
)
