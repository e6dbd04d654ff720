"""Reads a message whole, asking the client for what it only points to: quotations and forwards."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from adapters.messages import Chat, MessageReceived
from adapters.onebot import parse
from adapters.onebot.parse import Json
from adapters.quoted import MAX_DEPTH, Quoted

# Makes an API call, and gives None if that fails.
Ask = Callable[..., Awaitable[Any]]

_MAX_NAMED = 10
# For all that one message forwards. The sender's later messages wait meanwhile.
_FORWARD_SECONDS = 10
_MAX_CARD = 100_000
_FORWARD_CARD = "com.tencent.multimsg"
_PLAIN_CARDS = ("share", "location", "music", "markdown", "xml", "contact")
_MEDIA = ("video", "onlinefile", "flashtransfer")


async def read(raw: Json, me: str, ask: Ask, sent: Mapping[str, str]) -> MessageReceived | None:
    """`sent` has the texts of the bot's latest messages, by id."""
    body, others = parse.segments(raw), Quoted()
    original: Json = {}
    if quoted_id := parse.quoted_id(body):
        original = await _original(quoted_id, raw, me, ask, sent)
    reply_to = quoted_id if parse.author(original) == me else ""
    if not parse.is_addressed(raw, body, me, original, reply_to):
        return parse.to_message(raw, body, me, original, reply_to)
    chat = parse.chat_of(raw)
    if not chat.private:
        await _name_mentions(body, chat, me, ask)
    event = parse.to_message(raw, body, me, original, reply_to)
    if event is None:
        return None
    others.add(event.quoted)
    if quoted_id and not parse.segments(original):
        others.miss("quotation")
    try:
        async with asyncio.timeout(_FORWARD_SECONDS):
            await _gather([*parse.segments(original), *body], others, chat, ask, 0)
    except TimeoutError:
        others.miss("forward")
    event = replace(
        event,
        quoted=others.text,
        attachments=(*event.attachments, *others.attachments),
        unread=others.unread,
    )
    has_content = event.text or event.quoted or event.attachments or event.unread
    return event if has_content or reply_to or parse.mentions(body, me) else None


async def _original(quoted_id: str, raw: Json, me: str, ask: Ask, sent: Mapping[str, str]) -> Json:
    is_number = quoted_id.removeprefix("-").isdecimal()
    found = await ask("get_msg", 5, message_id=int(quoted_id)) if is_number else None
    if isinstance(found, dict) and found:
        return found if parse.same_chat(found, raw, me) else {}
    if quoted_id in sent:
        return {"user_id": me, "message": [{"type": "text", "data": {"text": sent[quoted_id]}}]}
    return {}


async def _name_mentions(body: list[Json], chat: Chat, me: str, ask: Ask) -> None:
    """NapCat gives only the number of someone who is mentioned."""

    async def name(mention: Json) -> None:
        user = int(mention["qq"])
        member = await ask("get_group_member_info", 3, group_id=int(chat.id), user_id=user)
        if isinstance(member, dict):
            mention["name"] = parse.person(user, member).name

    mentions = (each["data"] for each in body if each["type"] == "at")
    numbered = [each for each in mentions if str(each["qq"]).isdecimal() and str(each["qq"]) != me]
    await asyncio.gather(*(name(each) for each in numbered[:_MAX_NAMED] if not each.get("name")))


async def _gather(body: list[Json], others: Quoted, chat: Chat, ask: Ask, depth: int) -> None:
    """Add the forwards and cards among these segments."""
    for each in body:
        kind, data = each["type"], each["data"]
        card = _card(data.get("data")) if kind in ("json", "miniapp") else {}
        if kind == "forward":
            await _open_forward(data, others, chat, ask, depth)
        elif card.get("app") == _FORWARD_CARD:
            await _open_forward({"id": _shown(card).get("resid")}, others, chat, ask, depth)
        elif kind in ("json", "miniapp"):
            others.add_card(_shown(card), card.get("prompt"))
        elif kind in _PLAIN_CARDS:
            others.add_card(data)
        elif kind in _MEDIA:
            others.miss("forward_part" if depth else "media")


async def _open_forward(data: Json, others: Quoted, chat: Chat, ask: Ask, depth: int) -> None:
    messages = data.get("content")
    if not messages and data.get("id") and depth < MAX_DEPTH:
        # NapCat reads the first name, and the standard the second.
        found = await ask("get_forward_msg", message_id=str(data["id"]), id=str(data["id"]))
        messages = found.get("messages") or found.get("message") if isinstance(found, dict) else []
    if not (messages and isinstance(messages, list)) or depth >= MAX_DEPTH:
        others.miss("forward_part" if depth else "forward")
        return
    for each in messages:
        try:
            node = each["data"] if each.get("type") == "node" else each
            body = parse.segments({"message": node.get("message") or node.get("content")})
            name = parse.person("", node.get("sender") or node).name
            if not others.add_forwarded(name, parse.words(body), parse.attachments(body, chat)):
                return
            await _gather(body, others, chat, ask, depth + 1)
        except (KeyError, TypeError, AttributeError):
            others.miss("forward_part")


def _card(source: object) -> Json:
    if isinstance(source, str) and len(source) <= _MAX_CARD:
        try:
            source = json.loads(source)
        except (ValueError, RecursionError):
            return {}
    return source if isinstance(source, dict) else {}


def _shown(card: Json) -> Json:
    """A card's fields are under one key of `meta`, whose name depends on the app."""
    meta = card.get("meta")
    views = meta.values() if isinstance(meta, dict) else ()
    return next((each for each in views if isinstance(each, dict)), {})
