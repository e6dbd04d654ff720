"""A viewer's rooms: make-believe copies of their classes, in which they play every part."""

import asyncio
import contextlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastapi import HTTPException
from sqlalchemy import Connection

from adapters.keys import Key
from adapters.messages import Attachment, ButtonPressed, Chat, Event, MessageReceived, Person, clean
from adapters.web import WebAdapter
from bot.app import Homeroom
from bot.web import transcript
from bot.web.access import Viewer
from graph.interrupts import options
from graph.texts import Texts
from memory.messaging import inbox, interrupts, uploads
from memory.people import credentials, roster
from memory.people.roster import Class, ClassOptions

PLATFORM = WebAdapter.platform
PARTS = ("a", "b", "tutor")
MAX_TEXT = 8000
# How long a request waits for a turn. The turn itself goes on.
PATIENCE = 120


@dataclass(frozen=True, slots=True)
class Room:
    """The ids of its people, and so of their private chats, begin with its own chat's id."""

    group: Class

    def person(self, part: str) -> Person:
        name = Texts(self.group.language).plain(f"room_{part}")
        return Person(f"{self.group.chat_id}-{part}", name, admin=part == "tutor")

    def student(self, name: str) -> Person:
        """Each name is a student of their own, with their own history."""
        first, second = self.person("a"), self.person("b")
        known = {"": first, first.name: first, second.name: second}
        own = f"{self.group.chat_id}-{credentials.digest(name)[:12]}"
        return known.get(name) or Person(own, name, admin=False)

    def chat(self, person: Person, private: bool) -> Chat:
        if private:
            return Chat(PLATFORM, person.id, private=True)
        return Chat(PLATFORM, self.group.chat_id, title=self.group.title)

    def event_id(self, key: str = "") -> str:
        return f"{self.group.chat_id}-{credentials.digest(key or secrets.token_hex())[:20]}"

    def enrol(self, sql: Connection, *guests: Person) -> None:
        """Seat everyone, and take up the real class's settings as they are now."""
        group = self.group
        roster.add_class(sql, group)
        if group.id.startswith(roster.SANDBOX_PREFIX):
            roster.change_class(sql, group.id, language=group.language, timezone=group.timezone)
            roster.change_options(sql, group.id, group.options)
        for person in (*map(self.person, PARTS), *guests):
            roster.add_person(sql, f"{PLATFORM}:{person.id}", person.name)
            roster.join(sql, group.id, f"{PLATFORM}:{person.id}", person.admin)


def room_of(app: Homeroom, viewer: Viewer, class_id: str | None) -> Room:
    """For None, that of their first class. For "", or with no class, one on the shared library."""
    if class_id is None:
        class_id = next(iter(viewer.class_ids), "")
    real = Class("", "", "", "Homeroom", app.services.language, app.services.timezone)
    if class_id:
        real = viewer.require(class_id)
    if real.platform == PLATFORM:  # The sample class lives in the browser.
        return Room(real)
    own = roster.SANDBOX_PREFIX + credentials.digest(f"{viewer.id}\n{class_id}")[:20]
    options = ClassOptions(
        policy=real.options.get("policy", "hints"),
        helplines=real.options.get("helplines", ""),
        keeps_messages=False,
        borrows=class_id,
    )
    chat_id = Key.parse(own).id
    return Room(replace(real, id=own, platform=PLATFORM, chat_id=chat_id, options=options))


def adapter_of(app: Homeroom) -> WebAdapter:
    adapter = app.adapters.get(PLATFORM)
    if not isinstance(adapter, WebAdapter):
        raise HTTPException(404, "This Homeroom has no classroom.")
    return adapter


def message(
    room: Room, person: Person, text: str, *, private: bool, key: str = "", prompt_id: str = ""
) -> MessageReceived:
    event_id = room.event_id(key)
    return MessageReceived(
        event_id=event_id,
        chat=room.chat(person, private),
        sender=person,
        text=clean(text).strip(),
        message_id=event_id,
        answers=prompt_id,
    )


async def post(
    app: Homeroom, room: Room, event: Event, files: Sequence[uploads.Upload] = ()
) -> str:
    """Store an event as any platform would. For a press, returns what to tell the presser."""
    adapter, now = adapter_of(app), app.services.clock.now()
    if isinstance(event, MessageReceived):
        attached = tuple(
            Attachment("photo" if file.kind == "photo" else "file", str(at), file.name)
            for at, file in enumerate(files)
        )
        event = replace(event, attachments=attached)

    def prepare(sql: Connection) -> None:
        room.enrol(sql, event.sender)
        # There is nowhere to download them from later, so they are stored before their message.
        for at, file in enumerate(files):
            kept = replace(file, key=f"{event.key}/{at}")
            uploads.add(sql, kept, event.person_key, event.chat.key, now)

    await app.services.database.write(prepare)
    toast = await app.intake.accept(event)
    adapter.ring(event.chat)
    return toast


def holds(room: Room, stored: interrupts.StoredPrompt) -> bool:
    chat = stored.origin["chat"]
    return bool(chat["platform"] == PLATFORM and chat["id"].startswith(room.group.chat_id))


async def press(
    app: Homeroom, viewer: Viewer, stored: interrupts.StoredPrompt, option: int | None, text: str
) -> dict[str, Any]:
    """Answer a prompt as whoever it is meant for, and return the replies that follow."""
    rooms = (room_of(app, viewer, class_id) for class_id in (*viewer.class_ids, ""))
    room = next((room for room in rooms if holds(room, stored)), None)
    if room is None:
        raise HTTPException(404, "There is no such prompt.")
    read, prompt = app.services.database.read, stored.prompt
    if option is None and not (prompt["accepts"] and clean(text).strip()):
        raise HTTPException(422, "Give one of this prompt's options, or text if it takes text.")
    if option is not None and not 0 <= option < len(prompt["options"]):
        raise HTTPException(422, "This prompt has no such option.")
    if stored.status != "open" or stored.expires_at <= app.services.clock.now():
        raise HTTPException(409, "This prompt is no longer open.")
    person = room.person("tutor")
    if not options.is_card(prompt):
        named = prompt["answerer"] or prompt["each_of"][0]
        who = await read(roster.profile, stored.owner_id if named == "*" else named)
        if who.name:
            person = Person.from_key(who.id, who.name, room.group.id in who.admin_of)
    private = bool(stored.origin["chat"]["private"])
    event: Event = message(room, person, text, private=private, prompt_id=stored.id)
    if option is not None:
        event = ButtonPressed(
            event_id=event.event_id,
            chat=event.chat,
            sender=person,
            prompt_id=stored.id,
            option=option,
        )
    with app.services.watchers.watch(event.key) as signs:
        toast = await post(app, room, event)
        if await read(inbox.status, event.key) is None:
            raise HTTPException(409, toast)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while await read(inbox.status, event.key) == "pending":
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(signs.get(), 1)
    status = await read(inbox.status, event.key)
    replies = await read(transcript.replies_to, event, tuple(adapter_of(app).recent))
    return {"event_id": event.key, "status": status, "replies": replies}
