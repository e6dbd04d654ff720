"""OneBot events to ours.

Every message of every group arrives, so these read the JSON itself: building nonebot's event
models would cost more than all the rest of the work on a message that is not for the bot.
"""

import json
from typing import Any

from adapters.incoming import as_command
from adapters.messages import Attachment, BotJoined, Chat, MemberLeft, MessageReceived, Person

Json = dict[str, Any]

# Q群管家, QQ's own moderator, and the sender of system notices.
_NOT_PEOPLE = frozenset({"2854196310", "1000000"})


def segments(message: Json) -> list[Json]:
    """A message's segments, whichever of the two formats the client is set to post."""
    body = message.get("message") or []
    if isinstance(body, str):
        from nonebot.adapters.onebot.v11 import Message

        return [{"type": each.type, "data": each.data} for each in Message(body)]
    return list(body)


def quoted_id(body: list[Json]) -> str:
    return next((str(each["data"]["id"]) for each in body if each["type"] == "reply"), "")


def is_human(user_id: object, me: str) -> bool:
    return str(user_id) != me and str(user_id) not in _NOT_PEOPLE


def person(user_id: object, member: Json) -> Person:
    role = member.get("role")
    name = str(member.get("card") or member.get("nickname") or "")
    return Person(str(user_id), name, role in ("owner", "admin") if role else None)


def to_message(
    raw: Json, body: list[Json], me: str, original: Json, reply_to: str
) -> MessageReceived | None:
    """`original` is the message that it quotes, or empty; `reply_to` its id if it is the bot's."""
    sender = person(raw["user_id"], raw.get("sender") or {})
    if raw["message_type"] == "private":
        # A temporary session names a group too, but is as private as any other.
        chat, sender = Chat("qq", sender.id, private=True), Person(sender.id, sender.name)
    else:
        chat = Chat("qq", str(raw["group_id"]), title=str(raw.get("group_name") or ""))
        if raw.get("anonymous") or raw.get("sub_type") == "anonymous":
            sender = Person(sender.id, sender.name, False, anonymous=True)
    # QQ puts an @ of the author into a quoting message by itself.
    text = _text(body, unnamed=(me, author(original)))
    if command := as_command(text):
        text = command
    called = any(each["type"] == "at" and str(each["data"]["qq"]) == me for each in body)
    quote = segments(original)
    attachments = (
        *_attachments(body, chat),
        *_attachments(quote if author(original) != me else [], chat),
    )
    if not (text or attachments or called or reply_to):
        return None
    return MessageReceived(
        # The id alone is a 31-bit hash, which is likely to repeat within 55,000 messages.
        event_id=f"{chat.id}:{sender.id}:{raw['time']}:{raw['message_id']}",
        chat=chat,
        sender=sender,
        text=text,
        message_id=str(raw["message_id"]),
        reply_to=reply_to,
        quoted=_text(quote, unnamed=(me,)),
        addressed=bool(called or command or reply_to or chat.private),
        attachments=attachments,
    )


def author(message: Json) -> str:
    return str((message.get("sender") or message).get("user_id", ""))


def same_chat(original: Json, raw: Json, me: str) -> bool:
    """Ids can collide, and a message from elsewhere must not be read out as the quoted one."""
    if original.get("message_type") != raw["message_type"]:
        return False
    if raw["message_type"] == "private":
        return author(original) in (me, str(raw["user_id"]))
    return str(original.get("group_id", raw["group_id"])) == str(raw["group_id"])


def to_notice(raw: Json, me: str) -> MemberLeft | BotJoined | None:
    kind, user = raw.get("notice_type"), str(raw.get("user_id"))
    if kind not in ("group_increase", "group_decrease"):
        return None
    chat = Chat("qq", str(raw["group_id"]))
    event_id = f"{chat.id}:{user}:{raw['time']}:{kind}"
    if kind == "group_increase" and user == me:
        by = Person(str(raw.get("operator_id") or chat.id))
        return BotJoined(event_id=event_id, chat=chat, sender=by)
    if kind == "group_decrease" and is_human(user, me):
        return MemberLeft(event_id=event_id, chat=chat, sender=Person(user))
    return None


def _text(body: list[Json], unnamed: tuple[str, ...]) -> str:
    text, after_mention = "", False
    for each in body:
        data = each["data"]
        if each["type"] == "text":
            text += data["text"].lstrip(" ") if after_mention else data["text"]
        elif each["type"] == "at" and str(data["qq"]) in unnamed:
            text = text.rstrip(" ") + " "
        elif each["type"] == "at":
            text += f"@{str(data.get('name') or data['qq']).removeprefix('@')} "
        after_mention = each["type"] == "at"
    # QQ for Windows ends lines with a bare carriage return.
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _attachments(body: list[Json], chat: Chat) -> list[Attachment]:
    found = []
    for each in body:
        kind, data = each["type"], each["data"]
        sticker = kind == "image" and (data.get("emoji_id") or str(data.get("sub_type")) == "1")
        if kind not in ("image", "record", "file") or sticker:
            continue
        name, size = str(data.get("file") or ""), str(data.get("file_size"))
        place = {"id": data.get("file_id") or name, "url": data.get("url") or ""}
        ref = json.dumps(place | {"group": "" if chat.private else chat.id})
        claimed = int(size) if size.isdecimal() else 0
        if kind == "record":
            found.append(Attachment("voice", ref, "voice.mp3", claimed))
        elif kind == "image":
            found.append(Attachment("photo", ref, name, claimed))
        else:
            found.append(Attachment("file", ref, str(data.get("name") or name), claimed))
    return found
