"""Send a message to the bot, and follow its turn as it runs."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from adapters.messages import MessageReceived, clean
from bot.app import Homeroom
from bot.web import sandbox, sse, transcript
from bot.web.access import App, Bearer
from bot.web.api.spec import problems
from graph.traces.live import LiveUpdate
from memory.messaging import inbox

router = APIRouter(tags=["messages"])


class Message(BaseModel):
    text: str = Field(min_length=1, max_length=sandbox.MAX_TEXT)
    class_id: str | None = Field(
        None, max_length=200, description="Whose materials to use. By default, your first class."
    )
    student: str = Field("", max_length=64, description="Each name has a history of its own.")
    private: bool = False
    idempotency_key: str = Field(
        "", max_length=200, description="Sent again, it gives the first turn's outcome."
    )


@router.post(
    "/messages",
    # With a media type here, the errors would be described as streams too.
    response_class=Response,
    responses={200: {"content": {sse.Stream.media_type: {}}}, **problems(400, 404, 409)},
)
async def send_message(body: Message, app: App, viewer: Bearer) -> sse.Stream:
    """Say something in your own room.

    The events are `node`, `token`, `usage`, `message` and `prompt`, and last `done` or `error`.
    A token with `replace` stands in place of all the text before it.
    """
    room = sandbox.room_of(app, viewer, body.class_id)
    student = room.student(clean(body.student).strip())
    event = sandbox.message(
        room, student, body.text, private=body.private, key=body.idempotency_key
    )
    if not event.text:
        raise HTTPException(422, "The text is empty.")
    first = await app.services.database.read(transcript.stored_event, event.key)
    if isinstance(first, MessageReceived) and (
        first.text != event.text or first.conversation != event.conversation
    ):
        raise HTTPException(409, "This idempotency_key was used for another message.")
    with contextlib.ExitStack() as stack:
        signs = stack.enter_context(app.services.watchers.watch(event.key))
        ended = await app.services.database.read(inbox.status, event.key) not in (None, "pending")
        await sandbox.post(app, room, event)
        return sse.Stream(_follow(app, event, ended, signs, stack.pop_all()))


async def _follow(
    app: Homeroom,
    event: MessageReceived,
    ended: bool,
    signs: asyncio.Queue[LiveUpdate],
    watch: contextlib.ExitStack,
) -> AsyncIterator[str]:
    read, shown = app.services.database.read, ""
    end = time.monotonic() + sandbox.PATIENCE
    with watch:
        while not ended:
            if time.monotonic() > end:
                detail = "Still working. Send it again with its idempotency_key for the outcome."
                yield sse.event("error", {"id": event.key, "code": "timeout", "detail": detail})
                return
            try:
                sign = await asyncio.wait_for(signs.get(), 2)
            except TimeoutError:
                # A turn that was stopped gives no last sign.
                ended = await read(inbox.status, event.key) != "pending" and signs.empty()
                yield sse.PULSE
                continue
            ended = sign.kind in ("done", "error")
            if sign.kind in ("node", "usage"):
                yield sse.event(sign.kind, sign.data)
            elif sign.kind == "text" and not sign.data["status"] and sign.data["text"] != shown:
                yield _token(shown, sign.data["text"])
                shown = sign.data["text"]
    recent = tuple(sandbox.adapter_of(app).recent)
    replies = await read(transcript.replies_to, event, recent)
    final = next((reply["text"] for reply in replies if reply["same_chat"]), "")
    if final != shown:
        yield _token(shown, final)
    for reply in replies:
        prompt = reply.pop("prompt")
        yield sse.event("message", reply)
        if prompt:
            yield sse.event("prompt", prompt)
    status = await read(inbox.status, event.key)
    if status in ("done", None):
        yield sse.event("done", {"id": event.key})
    else:
        code = "failed" if status == "failed" else "stopped"
        yield sse.event("error", {"id": event.key, "code": code, "detail": f"The turn {code}."})


def _token(before: str, text: str) -> str:
    grows = text.startswith(before)
    return sse.event(
        "token", {"text": text[len(before) :] if grows else text, "replace": not grows}
    )
