"""Sends and edits one part, in the best form that Telegram accepts. Raises the SDK's errors."""

import contextlib
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import telegram as tg
from telegram import error

from adapters.base import Part, Undeliverable
from adapters.messages import Chat
from adapters.telegram import render

_MAX_UPLOAD = 50 * 2**20
_NO_PREVIEW = tg.LinkPreviewOptions(is_disabled=True)
_ONLY_AS_DOCUMENT = re.compile(r"photo|image|voice_messages_forbidden|too big", re.IGNORECASE)
_NOT_EDITABLE = re.compile(
    r"to edit not found|can't be edited|no text in the message|message_id_invalid", re.IGNORECASE
)


def topic(chat: Chat) -> int | None:
    return int(chat.topic) if chat.topic else None


async def send(bot: tg.Bot, chat: Chat, part: Part) -> str:
    reply = None
    if part.reply_to.isdecimal():
        reply = tg.ReplyParameters(int(part.reply_to), allow_sending_without_reply=True)
    place: dict[str, Any] = {
        "chat_id": chat.id,
        "message_thread_id": topic(chat),
        "reply_parameters": reply,
        "reply_markup": render.keyboard(part.choices),
    }
    if part.files:
        return str((await _send_file(bot, part, place)).message_id)
    if isinstance(part, render.RichPart):
        # A refusal that is not about the formulas comes again below. The SDK takes an older
        # server's 404 for a wrong token.
        with contextlib.suppress(error.BadRequest, error.EndPointNotFound, error.InvalidToken):
            return str((await _rich(bot, "sendRichMessage", part, place))["message_id"])
    request = partial(bot.send_message, link_preview_options=_NO_PREVIEW, **place)
    return str((await _styled(request, part, "text", "entities")).message_id)


async def edit(bot: tg.Bot, chat: Chat, message_id: str, part: Part) -> bool:
    """Whether the message now shows the part."""
    keyboard = render.keyboard(part.choices)
    if part.files or isinstance(keyboard, tg.ForceReply) or not message_id.isdecimal():
        return False
    place: dict[str, Any] = {
        "chat_id": chat.id,
        "message_id": int(message_id),
        "reply_markup": keyboard,
    }
    if isinstance(part, render.RichPart):
        try:
            # Method names ignore case, and the SDK warns about a raw call to one that it knows.
            await _rich(bot, "editmessagetext", part, place)
            return True
        except error.BadRequest as failure:
            if _unchanged(failure):
                return True
    request = partial(bot.edit_message_text, link_preview_options=_NO_PREVIEW, **place)
    try:
        await _styled(request, part, "text", "entities")
    except error.BadRequest as failure:
        if _NOT_EDITABLE.search(failure.message):
            return False
        if not _unchanged(failure):
            raise
    return True


def _unchanged(failure: error.BadRequest) -> bool:
    return "not modified" in failure.message.lower()


async def _rich(bot: tg.Bot, method: str, part: render.RichPart, place: dict[str, Any]) -> Any:
    given = {name: value for name, value in place.items() if value is not None}
    body = {"html": part.rich, "skip_entity_detection": True}
    return await bot.do_api_request(method, given | {"rich_message": body})


async def _send_file(bot: tg.Bot, part: Part, place: dict[str, Any]) -> tg.Message:
    [file] = part.files
    data = file.data
    if len(data) > _MAX_UPLOAD:
        raise Undeliverable("Telegram takes files of up to 50 MB")

    async def upload(method: Callable[..., Awaitable[tg.Message]], field: str) -> tg.Message:
        request = partial(method, filename=file.name, **{field: data}, **place)
        sent: tg.Message = await _styled(request, part, "caption", "caption_entities")
        return sent

    try:
        if file.kind == "photo":
            return await upload(bot.send_photo, "photo")
        if file.kind == "voice":
            return await upload(bot.send_voice, "voice")
    except error.BadRequest as failure:
        # A very tall picture, or a reader who takes no voice notes.
        if not _ONLY_AS_DOCUMENT.search(failure.message):
            raise
    return await upload(bot.send_document, "document")


async def _styled(request: Callable[..., Awaitable[Any]], part: Part, text: str, spans: str) -> Any:
    """`text` and `spans` are what the method calls its words and their entities."""
    try:
        return await request(**{text: part.text}, parse_mode="HTML")
    except error.BadRequest as failure:
        if "entit" not in failure.message.lower() or not part.plain:
            raise
    return await request(**{text: part.plain, spans: render.mention_entities(part) or None})
