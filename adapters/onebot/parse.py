"""OneBot events to ours.

Every message of every group arrives, so these read the JSON itself: building nonebot's event
models would cost more than all the rest of the work on a message that is not for the bot.
"""

import json
import re
from typing import Any

from adapters.incoming import as_command, is_away_message
from adapters.messages import (
    AdminChanged,
    Attachment,
    BotJoined,
    Chat,
    Event,
    MemberJoined,
    MemberLeft,
    MessageRecalled,
    MessageReceived,
    Person,
    quoted_files,
)

Json = dict[str, Any]

# Q群管家, QQ's own moderator, and the sender of system notices.
_NOT_PEOPLE = frozenset({"2854196310", "1000000"})
# nonebot's own pattern for these takes quadratic time on codes that are never closed.
_CODE = re.compile(r"\[CQ:([^\[\]]++)\]")
# The kinds of picture that QQ's sticker panels send.
_STICKER_TYPES = ("1", "2", "3", "4", "7")
_NOTICES = ("group_increase", "group_decrease", "group_admin", "group_recall", "group_card")
_PRIVATE_NOTICES = ("friend_add", "friend_recall")


def segments(message: Json) -> list[Json]:
    """A message's segments, whichever of the two formats the client is set to post."""
    body = message.get("message") or []
    if not isinstance(body, str):
        return list(body)
    found: list[Json] = []
    for index, piece in enumerate(_CODE.split(body)):
        if index % 2:
            kind, *fields = piece.split(",")
            pairs = (each.partition("=") for each in fields)
            found.append({"type": kind, "data": {k: _unescaped(v) for k, _, v in pairs}})
        elif piece:
            found.append({"type": "text", "data": {"text": _unescaped(piece)}})
    return found


def _unescaped(text: str) -> str:
    for entity, char in (("&#44;", ","), ("&#91;", "["), ("&#93;", "]"), ("&amp;", "&")):
        text = text.replace(entity, char)
    return text


def quoted_id(body: list[Json]) -> str:
    return next((str(each["data"]["id"]) for each in body if each["type"] == "reply"), "")


def is_human(user_id: object, me: str) -> bool:
    return str(user_id) != me and str(user_id) not in _NOT_PEOPLE


def person(user_id: object, member: Json) -> Person:
    role = member.get("role")
    name = str(member.get("card") or member.get("nickname") or "")
    return Person(str(user_id), name, role in ("owner", "admin") if role else None)


def chat_of(raw: Json) -> Chat:
    if raw["message_type"] == "private":
        # A temporary session names a group too, but is as private as any other.
        return Chat("qq", str(raw["user_id"]), private=True)
    return Chat("qq", str(raw["group_id"]), title=str(raw.get("group_name") or ""))


def mentions(body: list[Json], user_id: str) -> bool:
    return any(each["type"] == "at" and str(each["data"]["qq"]) == user_id for each in body)


def is_addressed(raw: Json, body: list[Json], me: str, original: Json, reply_to: str) -> bool:
    if raw["message_type"] == "private" or reply_to or mentions(body, me):
        return True
    return bool(as_command(words(body, me, author(original))))


def to_message(
    raw: Json, body: list[Json], me: str, original: Json, reply_to: str
) -> MessageReceived | None:
    """`original` is the message that it quotes, or empty; `reply_to` its id if it is the bot's."""
    chat, sender = chat_of(raw), person(raw["user_id"], raw.get("sender") or {})
    if chat.private:
        sender = Person(sender.id, sender.name)
    elif raw.get("anonymous") or raw.get("sub_type") == "anonymous":
        sender = Person(sender.id, sender.name, False, anonymous=True)
    text = words(body, me, author(original))
    text = as_command(text) or text
    addressed = is_addressed(raw, body, me, original, reply_to)
    quote = segments(original)
    own = author(original) == sender.id
    in_quote = attachments(quote if author(original) != me else [], chat)
    files = (*attachments(body, chat), *quoted_files(in_quote, own=own))
    quotes_another = bool(quoted_id(body)) and not reply_to
    only_a_sticker = any(map(_is_sticker, body)) and not quotes_another
    if not (text or files) and (only_a_sticker or not addressed):
        return None
    return MessageReceived(
        # The id alone is a 31-bit hash, which is likely to repeat within 55,000 messages.
        event_id=f"{chat.id}:{sender.id}:{raw['time']}:{raw['message_id']}",
        chat=chat,
        sender=sender,
        text=text,
        message_id=str(raw["message_id"]),
        reply_to=reply_to,
        quoted=words(quote, me),
        addressed=addressed,
        replies_to_other=quotes_another,
        quotes_own=own,
        attachments=files,
        automatic=is_away_message(text),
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


def to_notice(raw: Json, me: str) -> Event | None:
    kind, user = raw.get("notice_type"), str(raw.get("user_id"))
    if kind not in (*_NOTICES, *_PRIVATE_NOTICES):
        return None
    private = kind in _PRIVATE_NOTICES
    chat = Chat("qq", user if private else str(raw["group_id"]), private=private)
    event_id = f"{chat.id}:{user}:{raw['time']}:{kind}"
    if kind == "group_increase" and user == me:
        by = Person(str(raw.get("operator_id") or chat.id))
        return BotJoined(event_id=event_id, chat=chat, sender=by)
    if not is_human(user, me):
        return None
    match kind:
        case "friend_add":
            return BotJoined(event_id=event_id, chat=chat, sender=Person(user))
        case "group_increase" | "group_card":
            return MemberJoined(event_id=event_id, chat=chat, sender=Person(user))
        case "group_decrease":
            return MemberLeft(event_id=event_id, chat=chat, sender=Person(user))
        case "group_admin":
            change = raw["sub_type"]
            member = Person(user, admin=change == "set")
            return AdminChanged(event_id=f"{event_id}:{change}", chat=chat, sender=member)
        case "group_recall" | "friend_recall":
            gone = str(raw["message_id"])
            return MessageRecalled(
                event_id=f"{event_id}:{gone}", chat=chat, sender=Person(user), message_id=gone
            )
    return None


def words(body: list[Json], me: str = "", quoted_author: str = "") -> str:
    """The text, with names for mentions.

    The bot's name is left out. So is the @ of the author that QQ puts at the start of a quotation.
    """
    pieces: list[str] = []
    after_mention = begun = False
    for each in body:
        kind, data = each["type"], each["data"]
        if kind == "text":
            pieces.append(data["text"].lstrip(" ") if after_mention else data["text"])
            begun = begun or bool(data["text"].strip())
        elif kind == "at" and str(data["qq"]) in (me, "" if begun else quoted_author):
            pieces[-1:] = ["".join(pieces[-1:]).rstrip(" ") + " "]
        elif kind == "at":
            pieces.append(f"@{str(data.get('name') or data['qq']).removeprefix('@')} ")
        after_mention = kind == "at"
    # QQ for Windows ends lines with a bare carriage return.
    return "".join(pieces).replace("\r\n", "\n").replace("\r", "\n").strip()


def _is_sticker(segment: Json) -> bool:
    kind, data = segment["type"], segment["data"]
    if kind != "image":
        return kind in ("face", "mface", "dice", "rps")
    # NapCat spells it one way, and Lagrange and LLOneBot the other.
    marked = str(data.get("sub_type") or data.get("subType")) in _STICKER_TYPES
    return marked or bool(data.get("emoji_id")) or data.get("summary") == "[动画表情]"


def attachments(body: list[Json], chat: Chat) -> list[Attachment]:
    found = []
    for each in body:
        kind, data = each["type"], each["data"]
        if kind not in ("image", "record", "file") or _is_sticker(each):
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
