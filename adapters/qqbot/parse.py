"""QQ's events as ours.

This reads the raw payload, because the SDK's models discard a voice note's transcript and WAV
address, and reject a whole message over one missing field.
"""

import re
from typing import Any

from adapters.incoming import BUTTON, as_command, is_away_message
from adapters.messages import (
    Attachment,
    BotJoined,
    ButtonPressed,
    Chat,
    Event,
    MemberJoined,
    MemberLeft,
    MessageReceived,
    Person,
    clean,
    quoted_files,
)
from adapters.qqbot.budget import event_key
from adapters.quoted import MAX_DEPTH, Quoted

PLATFORM = "qqbot"
Json = dict[str, Any]

_MENTION = re.compile(r'<@!?(\w+)>|<qqbot-at-user id="(\w+)" ?/>')
_FACE = re.compile(r"<faceType=[^<>]*>|<emoji:\d+>|<qqbot-at-everyone ?/>")
# Stands in the text for a sticker, whose picture comes as an attachment.
_STICKER = re.compile(r"<faceType=[46]\b")
# Values of `message_type`.
_CARD, _QUOTING = 3, 103
_FORWARDS = (101, 102)


def parse(kind: str, frame_id: str, data: Json, bot_name: str) -> Event | None:
    """None for an event that is of no use to us."""
    match kind:
        case "GROUP_AT_MESSAGE_CREATE" | "GROUP_MESSAGE_CREATE" | "C2C_MESSAGE_CREATE":
            return _message(kind, data, bot_name)
        case "INTERACTION_CREATE":
            return _press(frame_id, data)
        case "FRIEND_ADD":
            chat = Chat(PLATFORM, data["openid"], private=True)
            key = event_key(chat, "event_id", frame_id)
            return BotJoined(event_id=key, chat=chat, sender=Person(chat.id))
        case "GROUP_MEMBER_ADD":
            chat, new = Chat(PLATFORM, data["group_openid"]), Person(data["member_openid"])
            key = f"arrived.{chat.id}.{new.id}.{data['timestamp']}"
            return MemberJoined(event_id=key, chat=chat, sender=new)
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
    others = Quoted()
    text = "" if _gather(data, others, mentions) else _words(data, mentions)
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
    if quote and not _gather(quote, others, mentions):
        others.add(_words(quote, mentions))
    own = bool(writer) and not ours and (chat.private or sender.id in writer.values())
    in_quote = quoted_files(_attachments({} if ours else quote), own=own)
    files = (*_attachments(data), *in_quote, *others.attachments)
    is_blank = not (quote.get("content") or quote.get("attachments") or others.text)
    if (quoted_id or data.get("message_type") == _QUOTING) and is_blank and not others.unread:
        others.miss("quotation")
    if _FACE.search(data.get("content") or "") and not (text or files or (quote and not ours)):
        return None  # only a sticker
    return MessageReceived(
        event_id=event_key(chat, "msg_id", data["id"]),
        chat=chat,
        sender=sender,
        text=text,
        message_id=data["id"],
        # A quote need not name its author, and then it may be ours.
        reply_to=quoted_id if ours or not writer else "",
        quoted=clean(others.text),
        addressed=called or kind != "GROUP_MESSAGE_CREATE",
        replies_to_other=bool(writer) and not ours,
        quotes_own=own,
        attachments=files,
        automatic=is_away_message(text),
        unread=others.unread,
    )


def _gather(message: Json, others: Quoted, mentions: list[Json], depth: int = 0) -> bool:
    """If a message is a card or a merged forward, add what it shows and return True."""
    kind = message.get("message_type")
    if kind == _CARD:
        card = message.get("ark_data") or {}
        others.add_card(card.get("fields") or {}, card.get("prompt"))
    if kind not in _FORWARDS:
        return kind == _CARD
    elements, written_out = message.get("msg_elements"), _words(message, mentions)
    if elements and depth < MAX_DEPTH:
        for each in elements:
            if not _gather(each, others, mentions, depth + 1):
                name = (each.get("author") or {}).get("username") or ""
                if not others.add_forwarded(name, _words(each, mentions), _attachments(each)):
                    break
    elif "\n" in written_out:  # more than a label
        others.add_forwarded("", written_out, [])
    else:
        others.miss("forward_part" if depth else "forward")
    return True


def _words(message: Json, mentions: list[Json]) -> str:
    """What was typed, with people's names for their tags, and QQ's transcript of what was said."""
    names = {
        one.get(field): "" if one.get("is_you") else f"@{one.get('username') or one.get(field)}"
        for one in mentions
        for field in ("id", "member_openid")
    }
    typed = _FACE.sub("", message.get("content") or "")
    typed = _MENTION.sub(lambda tag: names.get(tag[1] or tag[2], tag[0]), typed)
    spoken = (one.get("asr_refer_text") for one in message.get("attachments") or ())
    return clean("\n".join(filter(None, (typed, *spoken)))).strip()


def _attachments(message: Json) -> list[Attachment]:
    found = []
    stickers = len(_STICKER.findall(message.get("content") or ""))
    pictures = [one for one in message.get("attachments") or () if _is_picture(one)]
    for one in message.get("attachments") or ():
        wav = one.get("voice_wav_url")
        url = wav or one.get("url")
        # If a message has both stickers and photos, nothing tells which is which.
        if not url or one.get("asr_refer_text") or (_is_picture(one) and len(pictures) <= stickers):
            continue
        if not url.startswith(("http://", "https://")):
            url = f"https://{url.lstrip('/')}"
        content, name = one.get("content_type") or "", clean(one.get("filename") or "")
        if wav:
            found.append(Attachment("voice", url, "voice.wav"))
        elif content.startswith(("voice", "audio")):
            found.append(Attachment("voice", url, name, int(one.get("size") or 0)))
        elif _is_picture(one):
            found.append(Attachment("photo", url, name, int(one.get("size") or 0)))
        else:
            found.append(Attachment("file", url, name, int(one.get("size") or 0)))
    return found


def _is_picture(attachment: Json) -> bool:
    return str(attachment.get("content_type")).startswith("image")
