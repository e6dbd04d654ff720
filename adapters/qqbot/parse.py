"""QQ's events as ours.

This reads the raw payload, because the SDK's models discard a voice note's transcript and WAV
address, and reject a whole message over one missing field.
"""

import re
from typing import Any

from adapters.incoming import BUTTON, as_command
from adapters.messages import (
    Attachment,
    BotJoined,
    ButtonPressed,
    Chat,
    Event,
    MemberLeft,
    MessageReceived,
    Person,
    clean,
)
from adapters.qqbot.budget import event_key

PLATFORM = "qqbot"
Json = dict[str, Any]

_MENTION = re.compile(r'<@!?(\w+)>|<qqbot-at-user id="(\w+)" ?/>')
_FACE = re.compile(r"<faceType=[^<>]*>|<emoji:\d+>|<qqbot-at-everyone ?/>")


def parse(kind: str, frame_id: str, data: Json, bot_name: str) -> Event | None:
    """None for an event that is of no use to us."""
    match kind:
        case "GROUP_AT_MESSAGE_CREATE" | "GROUP_MESSAGE_CREATE" | "C2C_MESSAGE_CREATE":
            return _message(kind, data, bot_name)
        case "INTERACTION_CREATE":
            return _press(frame_id, data)
        case "GROUP_ADD_ROBOT" | "GROUP_MEMBER_REMOVE":
            chat = Chat(PLATFORM, data["group_openid"])
            if kind == "GROUP_MEMBER_REMOVE":
                left = Person(data["member_openid"])
                key = f"left.{chat.id}.{left.id}.{data['timestamp']}"
                return MemberLeft(event_id=key, chat=chat, sender=left)
            key = event_key(chat, "event_id", frame_id)
            return BotJoined(event_id=key, chat=chat, sender=Person(data["op_member_openid"]))
    return None


def _press(frame_id: str, data: Json) -> ButtonPressed | None:
    button = BUTTON.fullmatch(data["data"]["resolved"].get("button_data") or "")
    group = data.get("group_openid")
    presser = data.get("group_member_openid" if group else "user_openid")
    if not button or not presser:
        return None
    chat = Chat(PLATFORM, group or presser, private=not group)
    return ButtonPressed(
        event_id=event_key(chat, "event_id", frame_id or data["id"]),
        chat=chat,
        sender=Person(presser),
        prompt_id=button[1],
        option=int(button[2]),
    )


def _message(kind: str, data: Json, bot_name: str) -> MessageReceived | None:
    author = data["author"]
    if author.get("bot"):
        return None
    private = kind == "C2C_MESSAGE_CREATE"
    role = None if private else author.get("member_role")
    sender = Person(
        author["user_openid" if private else "member_openid"],
        clean(author.get("username") or ""),
        admin=role in ("owner", "admin") if role else None,
    )
    chat = Chat(PLATFORM, sender.id if private else data["group_openid"], private=private)

    # QQ marks a mention of everyone as `is_you` too.
    mentions = [one for one in data.get("mentions") or () if one.get("scope") != "all"]
    text = _words(data, mentions)
    if command := as_command(text):
        text = command

    scene = (data.get("message_scene") or {}).get("ext") or ()
    indexes = dict(entry.partition("=")[::2] for entry in scene)
    quoted_id = indexes.get("ref_msg_idx", "")
    elements = data.get("msg_elements") or ()
    quote: Json = next((one for one in elements if one.get("msg_idx") == quoted_id), {})
    writer = quote.get("author") or {}
    ours = bool(writer.get("bot")) and writer.get("username") == bot_name
    called = ours or bool(command) or any(one.get("is_you") for one in mentions)
    return MessageReceived(
        event_id=event_key(chat, "msg_id", data["id"]),
        chat=chat,
        sender=sender,
        text=text,
        message_id=data["id"],
        # A quote need not name its author, and then it may be ours.
        reply_to=quoted_id if ours or not writer else "",
        quoted=_words(quote, mentions),
        addressed=called or kind != "GROUP_MESSAGE_CREATE",
        attachments=(*_attachments(data), *_attachments({} if ours else quote)),
    )


def _words(message: Json, mentions: list[Json]) -> str:
    """What was typed, with people's names for their tags, and QQ's transcript of what was said."""
    names = {
        one.get(field): "" if one.get("is_you") else f"@{one.get('username', '')}"
        for one in mentions
        for field in ("id", "member_openid")
    }
    typed = _FACE.sub("", message.get("content") or "")
    typed = _MENTION.sub(lambda tag: names.get(tag[1] or tag[2], tag[0]), typed)
    spoken = (one.get("asr_refer_text") for one in message.get("attachments") or ())
    return clean("\n".join(filter(None, (typed, *spoken)))).strip()


def _attachments(message: Json) -> list[Attachment]:
    found = []
    for one in message.get("attachments") or ():
        wav = one.get("voice_wav_url")
        url = wav or one.get("url")
        if not url or one.get("asr_refer_text"):
            continue
        if not url.startswith(("http://", "https://")):
            url = f"https://{url.lstrip('/')}"
        content, name = one.get("content_type") or "", clean(one.get("filename") or "")
        if wav:
            found.append(Attachment("voice", url, "voice.wav"))
        elif content.startswith(("voice", "audio")):
            found.append(Attachment("voice", url, name, int(one.get("size") or 0)))
        elif content.startswith("image"):
            found.append(Attachment("photo", url, name, int(one.get("size") or 0)))
        else:
            found.append(Attachment("file", url, name, int(one.get("size") or 0)))
    return found
