"""The people, groups and messages of the local Bot API server, and what it refuses in a message."""

import json
import re
import struct
from dataclasses import dataclass, field

from tests.support.fakes.telegram_markup import RICH_TAGS, parse_html, units


@dataclass
class User:
    id: int
    name: str
    username: str = ""
    # A bot may write only to someone who has written to it.
    started: bool = False
    blocked: bool = False

    def json(self):
        handle = {"username": self.username} if self.username else {}
        return {"id": self.id, "is_bot": False, "first_name": self.name, **handle}


@dataclass
class Group:
    id: int
    title: str
    admins: list
    topics: list
    # The emoji that its admins allow as reactions; None for all of Telegram's.
    reactions: list | None = None
    # Only a bot that is an admin is told of changes to other members.
    bot_is_admin: bool = True

    def json(self):
        forum = {"is_forum": True} if self.topics else {}
        return {"id": self.id, "type": "supergroup", "title": self.title, **forum}


@dataclass(eq=False)
class Sent:
    """A message from the bot."""

    chat_id: int
    topic: int | None
    text: str
    buttons: list
    notified: list
    message_id: int
    reply_to: int | None
    force_reply: dict | None = field(repr=False)
    # (tag, the text it covers, href)
    styles: list = field(repr=False)
    # The rows of buttons it was sent with.
    keyboard: list = field(repr=False)
    preview: bool = field(repr=False)
    # (kind, name, bytes); `text` is then the caption.
    files: list = field(default_factory=list, repr=False)
    # Every text that it has shown, the present one last.
    versions: list = field(default_factory=list, repr=False)
    # The formulas that Telegram typesets, in a rich message.
    formulas: list = field(default_factory=list, repr=False)
    rich: bool = field(default=False, repr=False)
    deleted: bool = field(default=False, repr=False)


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.body = {"ok": False, "error_code": code, "description": description}
        if parameters:
            self.body["parameters"] = parameters


@dataclass
class Breakage:
    """A request that gets a proxy's error page, or with no `status` is hung up on."""

    # Whether Telegram carries it out all the same.
    arrives: bool
    status: int | None = None


def chat_member(user, status):
    member = {"user": user, "status": status}
    if status == "administrator":
        rights = ("be_edited", "manage_chat", "delete_messages", "manage_video_chats")
        rights += ("restrict_members", "promote_members", "change_info", "invite_users")
        rights += ("post_stories", "edit_stories", "delete_stories")
        member |= {f"can_{right}": False for right in rights}
    return member | ({"is_anonymous": False} if status in ("administrator", "creator") else {})


def bad(reason):
    return Refusal(400, f"Bad Request: {reason}")


def read_text(form, name="text"):
    """The words of a message's text or caption, and their spans."""
    if "rich_message" in form:
        return _read_rich(json.loads(form["rich_message"])["html"])
    text, spans = form.get(name, ""), []
    if len(text.encode()) > 32768:
        raise bad("text is too long")
    if form.get("parse_mode") == "HTML":
        try:
            text, spans = parse_html(text)
        except ValueError as error:
            raise bad(f"can't parse entities: {error}") from None
    for entity in json.loads(form.get("entities" if name == "text" else "caption_entities", "[]")):
        start, end = (
            len(text.encode("utf-16-le")[: 2 * at].decode("utf-16-le"))
            for at in (entity["offset"], entity["offset"] + entity["length"])
        )
        spans.append(("a", start, end, entity.get("url", "")))
    if name == "caption" and units(text) > 1024:
        raise bad("message caption is too long")
    if name == "text" and not text.strip():
        raise bad("message text is empty")
    if units(text) > 4096:
        raise bad("message is too long")
    # Telegram does not refuse entities past its limit: it drops them.
    return text, spans[:100]


def _read_rich(source):
    try:
        text, spans = parse_html(
            re.sub("(</(p|pre|tg-math-block)>)|<br>", r"\1\n", source), RICH_TAGS
        )
    except ValueError as error:
        raise bad(f"can't parse rich message: {error}") from None
    if len(text) > 32768:
        raise bad("message is too long")
    return text, spans


def read_keyboard(markup):
    keyboard = markup.get("inline_keyboard", [])
    keys = [key for row in keyboard for key in row]
    if not all(1 <= len(key.get("callback_data", "").encode()) <= 64 for key in keys):
        raise bad("BUTTON_DATA_INVALID")
    if len(keys) > 100 or any(len(row) > 8 for row in keyboard):
        raise bad("reply markup is too long")
    if not all(key["text"].strip() for key in keys):
        raise bad("text buttons must not be empty")
    return {"keyboard": keyboard, "buttons": [key["text"] for key in keys]}


def read_upload(kind, upload):
    with upload.file:
        data = upload.file.read()
    if not data:
        raise bad("file must be non-empty")
    if kind == "photo":
        if not data.startswith(b"\x89PNG") or len(data) < 24:
            raise bad("IMAGE_PROCESS_FAILED")
        short, long = sorted(struct.unpack(">II", data[16:24]))
        if short + long > 10000 or long > 20 * short:
            raise bad("PHOTO_INVALID_DIMENSIONS")
    return kind, upload.filename, data
