"""A tutor's decisions from the console or the API. They answer the same prompts as chat buttons."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import Any, Literal

from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from adapters.keys import Key
from adapters.messages import BackgroundWork, ButtonPressed, Chat, Event, Outgoing, Person, clean
from bot.app import Homeroom
from bot.pipeline.refusals import STOPPED
from bot.web import follow_delivery, task_edits
from bot.web.access import Viewer
from bot.web.plan_case import case
from bot.web.rendering import wording
from bot.web.task_edits import MAX_EDITS, TaskEdit
from graph.context.ids import new_id
from graph.context.replies import CONSOLE
from graph.interrupts import console_replies
from graph.interrupts.options import is_card
from graph.plans.running.class_members import room_of
from graph.state import Answer
from graph.texts import Texts
from memory.messaging import inbox, interrupts, outbox, undelivered
from memory.messaging.interrupts import StoredPrompt
from memory.messaging.undelivered import Progress
from schedules.study_plans import class_plans, plan_store, versions
from schedules.timers import timer_store

MAX_TEXT = 2000
# How long a request waits for its decision to be carried out, so the next page can show it.
PATIENCE_SECONDS = 8

Outcome = Literal["done", "pending"]
Status = Literal[
    "waiting", "active", "paused", "finished", "stopped", "rejected", "expired", "assigned"
]


class Decision(BaseModel):
    """`edit` and `feedback` make a new version that waits. `approve` may carry edits too.

    On a running plan with no waiting version, `edit` takes effect at once.
    """

    model_config = ConfigDict(extra="forbid")

    action: Literal["approve", "reject", "edit", "feedback"]
    version: int = Field(ge=1, description="The version that was read. It must still be current.")
    edits: list[TaskEdit] = Field([], max_length=MAX_EDITS)
    feedback: str = Field("", max_length=MAX_TEXT, description="The student may see it.")


def open_cards(sql: Connection, class_ids: list[str], now: float) -> list[StoredPrompt]:
    """The open prompts that these classes' tutors can answer, oldest first."""
    found = interrupts.open_in_classes(sql, class_ids)
    return [card for card in found if is_card(card.prompt) and card.expires_at > now]


async def decide(
    request: Request, app: Homeroom, viewer: Viewer, plan_id: str, decision: Decision
) -> Outcome:
    found = await case(app, viewer, plan_id)
    if found.card is None or found.history[-1].version != decision.version:
        raise too_late(request)
    value, text = str(decision.action), ""
    if decision.edits and decision.action in ("reject", "feedback"):
        raise HTTPException(422, "Edits go with `edit` or `approve`.")
    if decision.action == "feedback":
        value, text = console_replies.FEEDBACK, written(request, decision.feedback)
    elif edits := await task_edits.checked(request, app, found, decision.edits):
        value = (
            console_replies.EDIT if decision.action == "edit" else console_replies.EDIT_AND_APPROVE
        )
        text = json.dumps(edits, ensure_ascii=False)
    elif decision.action == "edit":
        raise HTTPException(422, wording(request, "console_plan_no_edits"))
    outcome = await _answer(request, app, viewer, found.card, value, text)
    if outcome == "done" and decision.action in ("approve", "reject"):
        await follow_delivery.await_news(app, plan_id)
    return outcome


async def reply(
    request: Request, app: Homeroom, viewer: Viewer, prompt_id: str, text: str, keep: bool
) -> Outcome:
    """Answer a question that was handed to the tutors. It is done once the student has it."""
    outcome, _ = await reply_and_follow(request, app, viewer, prompt_id, text, keep)
    return outcome


async def reply_and_follow(
    request: Request, app: Homeroom, viewer: Viewer, prompt_id: str, text: str, keep: bool
) -> tuple[Outcome, Progress]:
    """Like `reply`, and says how far the reply has got. Raises 409 if the platform refuses it."""
    card = await app.services.database.read(interrupts.get, clean(prompt_id))
    if not card or "about" not in card.prompt or card.class_id not in viewer.class_ids:
        raise HTTPException(404, "There is no such question.")
    value = console_replies.REPLY_AND_KEEP if keep else console_replies.REPLY
    event = await _submit(request, app, viewer, card, value, written(request, text))
    if await carried_out(request, app, event) == "pending":
        return "pending", "sending"
    read, key = app.services.database.read, f"{event.key}/{undelivered.REPLY_TO}{card.id}"
    look = partial(read, undelivered.progress, event.chat.key, key)
    progress = await follow_delivery.settled(look) or "sending"
    if progress not in ("delivered", "sending"):
        await follow_delivery.await_reopening(app, card.id)
    if progress == "refused":
        raise HTTPException(409, wording(request, "console_today_reply_refused"))
    if progress == "unconfirmed":
        raise HTTPException(409, wording(request, "console_today_reply_unconfirmed"))
    return "done" if progress == "delivered" else "pending", progress


async def stop(request: Request, app: Homeroom, viewer: Viewer, plan_id: str) -> None:
    found, now = await case(app, viewer, plan_id), app.services.clock.now()
    saved, student = found.saved, found.student

    def end(sql: Connection) -> list[str]:
        current = plan_store.get(sql, saved.id)
        if not current or not current.live:
            raise HTTPException(409, wording(request, "console_plan_has_ended"))
        if saved.is_class_plan:
            class_plans.stop(sql, saved.id)
        else:
            plan_store.end(sql, saved.id, "stopped")
        chats, origin = [], None
        for version in versions.of(sql, saved.id):
            if version.status == "waiting":
                versions.decide(sql, saved.id, version.version, "stopped", viewer.id, now)
                if card := interrupts.get(sql, version.prompt_id or ""):
                    origin = card.origin
                    if interrupts.close(sql, card.id, "", "superseded", None):
                        interrupts.drop_checkpoint(sql, card.id)
                        chats += outbox.close_buttons(sql, card.id, now)
        for push in timer_store.upcoming(sql, student.id):
            if push.plan_id == saved.id:
                origin = push.origin
                timer_store.cancel(sql, push.id)
        key = f"{STOPPED}{saved.id}"
        if saved.is_class_plan and found.group:
            texts, room = Texts(found.group.language), room_of(found.group)
            subjects = texts.series(saved.plan["subjects"])
            news = texts("class_plan_stopped_news", tutor=name_of(viewer, texts), subjects=subjects)
            outbox.add(sql, key, room.key, asdict(Outgoing(room, news)), now)
            chats.append(room.key)
        elif origin:
            chat = Chat(**origin["chat"])
            texts = Texts(app.services.language_for(student, chat))
            subjects = texts.series(saved.plan["subjects"])
            news = texts("decided_stopped", tutor=name_of(viewer, texts), subjects=subjects)
            told = Outgoing(
                chat, news, mentions=() if chat.private else (Person(**origin["sender"]),)
            )
            outbox.add(sql, key, chat.key, asdict(told), now, person_id=student.id)
            chats.append(chat.key)
        return chats

    app.services.deliver(await app.services.database.write(end))
    await follow_delivery.await_news(app, saved.id)


def written(request: Request, text: str) -> str:
    text = clean(text).replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_TEXT:
        raise HTTPException(422, wording(request, "console_error_text_length", limit=MAX_TEXT))
    return text


def name_of(viewer: Viewer, texts: Texts) -> str:
    return viewer.name or texts.plain("decider_operator" if viewer.operator else "decider_tutor")


def too_late(request: Request) -> HTTPException:
    return HTTPException(409, wording(request, "console_error_too_late"))


async def _answer(
    request: Request, app: Homeroom, viewer: Viewer, card: StoredPrompt, value: str, text: str
) -> Outcome:
    return await carried_out(request, app, await _submit(request, app, viewer, card, value, text))


async def _submit(
    request: Request, app: Homeroom, viewer: Viewer, card: StoredPrompt, value: str, text: str
) -> ButtonPressed:
    database, now = app.services.database, app.services.clock.now()
    name = name_of(viewer, Texts(card.prompt["language"]))
    answer = Answer(value=value, text=text, by=viewer.id, by_name=name)
    chat = Chat(**card.origin["chat"])
    event = ButtonPressed(
        event_id=f"{CONSOLE}{new_id()}",
        chat=chat,
        sender=person_in(chat, viewer, name),
        prompt_id=card.id,
        option=0,
    )

    def claim(sql: Connection) -> bool:
        won = now < card.expires_at and interrupts.close(
            sql, card.id, event.key, "answered", answer
        )
        return won and inbox.add(sql, event.key, event.conversation, asdict(event), now)

    if not await database.write(claim):
        raise too_late(request)
    app.dispatcher.submit(event)
    return event


def person_in(chat: Chat, viewer: Viewer, name: str) -> Person:
    """Someone with no account on the chat's platform cannot be mentioned there."""
    platform, own_id, _ = Key.parse(viewer.id)
    if platform == chat.platform:
        return Person(own_id, name)
    return Person("console", name, anonymous=True)


async def start_flow(
    app: Homeroom, chat: Chat, sender: Person, language: str, state: Mapping[str, Any]
) -> BackgroundWork:
    """Have the graph carry out a decision that answers no one prompt."""
    work = BackgroundWork(
        event_id=f"{CONSOLE}{new_id()}",
        chat=chat,
        sender=sender,
        state=dict(state),
        language=language,
        started_by="",
        secret=True,
    )
    now = app.services.clock.now()
    await app.services.database.write(inbox.add, work.key, work.queue, asdict(work), now)
    app.dispatcher.submit(work)
    return work


async def carried_out(request: Request, app: Homeroom, event: Event) -> Outcome:
    for _ in range(PATIENCE_SECONDS * 20):
        status = await app.services.database.read(inbox.status, event.key)
        if status == "done":
            return "done"
        if status != "pending":
            raise HTTPException(409, wording(request, "console_error_not_carried_out"))
        await asyncio.sleep(0.05)
    return "pending"
