"""/export and /forget: a person takes a copy of their data, or has it erased."""

import io
import json
import logging
import re
import zipfile
from dataclasses import replace
from typing import Any, Literal

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.types import Command, Interrupt
from sqlalchemy import Connection

from adapters.messages import Chat, File, Outgoing, escape
from graph.context.services import Services
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.retrieval import set_work
from graph.state import CommonState
from graph.texts import Markdown
from knowledge.index import chroma_scrub
from knowledge.threads import DOCUMENTS
from memory.learner import kept_photos
from memory.messaging import outbox
from memory.people import linked_accounts
from memory.privacy import erase, ownership
from memory.privacy.erase import Subject
from schedules.assignments import file_store

log = logging.getLogger(__name__)

PLAIN_BYTES = 2**20
# Within every platform's limit for one file.
PART_BYTES = 7 * 2**20
CONFIRM_SECONDS = 600
_NOT_IN_A_NAME = re.compile(r"[^\w. -]")


async def export(state: CommonState, runtime: Run) -> None:
    turn, services = runtime.context, runtime.context.services
    person_ids = await services.database.read(linked_accounts.of, turn.student.id)
    found = await services.database.read(ownership.export, person_ids, services.tutors)
    kept = await set_work.read(turn)
    for row in found.get("mistakes", ()):
        if kept.holds(row["item"]):
            row["item"] |= {"answer": "", "analysis": ""}
    about = {"about": turn.texts.plain("export_about"), "accounts": person_ids}
    files = await DOCUMENTS.run(_files, about | found)
    jpegs = await services.database.read(kept_photos.of_people, person_ids)
    photos = {f"photo-{number}.jpg": jpeg for number, jpeg in enumerate(jpegs, 1)}
    work = await services.database.read(_work_files, person_ids)
    files[:0] = [*_zips("photos", photos), *await DOCUMENTS.run(_zips, "work", work)]
    private = turn.chat
    if not private.private:
        private = Chat.private_with(turn.student.id)
        turn.say(turn.texts("export_in_private"))
    for number, file in enumerate(files, 1):
        key = "export_ready" if len(files) == 1 else "export_part"
        text = turn.texts(key, number=number, count=len(files))
        turn.send(Outgoing(private, text, files=(file,)), name=f"{number}/{outbox.SECRET}")


def _files(found: dict[str, Any]) -> list[File]:
    data = json.dumps(found, ensure_ascii=False, indent=2).encode()
    if len(data) <= PLAIN_BYTES:
        return [File.of("file", "homeroom-data.json", data)]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("homeroom-data.json", data)
    if packed.tell() <= PART_BYTES or max(map(len, _lists(found))) <= 1:
        return [File.of("file", "homeroom-data.zip", packed.getvalue())]
    first, second = dict(found), dict(found)
    for name, rows in found.items():
        if isinstance(rows, list):
            first[name], second[name] = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    return [
        replace(file, name=f"homeroom-data-{number}.{file.name.rpartition('.')[2]}")
        for number, file in enumerate([*_files(first), *_files(second)], 1)
    ]


def _work_files(sql: Connection, person_ids: list[str]) -> dict[str, bytes]:
    found = file_store.read(sql, [each.id for each in file_store.of_people(sql, person_ids)])
    return {
        f"{number}-{_NOT_IN_A_NAME.sub('_', file.name)}": file.data
        for number, file in enumerate(found, 1)
    }


def _zips(kind: str, contents: dict[str, bytes]) -> list[File]:
    """A file that is larger than a part has a zip to itself."""
    parts, room = list[list[str]](), 0
    for name, data in contents.items():
        if len(data) > room or not parts:
            parts.append([])
            room = PART_BYTES
        parts[-1].append(name)
        room -= len(data)
    zips = []
    for number, names in enumerate(parts, 1):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name in names:
                archive.writestr(name, contents[name])
        zips.append(File.of("file", f"homeroom-{kind}-{number}.zip", packed.getvalue()))
    return zips


def _lists(found: dict[str, Any]) -> list[list[Any]]:
    return [rows for rows in found.values() if isinstance(rows, list)]


async def forget(state: CommonState, runtime: Run) -> Command[Literal["await_forgetting"]]:
    turn = runtime.context
    options = [turn.texts.option("forget_keep"), turn.texts.option("forget_all")]
    prompt = new_prompt(turn, turn.texts("forget_ask"), options, lasts=CONFIRM_SECONDS)
    return Command(goto="await_forgetting", update=CommonState(prompt=prompt))


async def take_forgetting(state: CommonState, runtime: Run) -> None:
    turn, services = runtime.context, runtime.context.services
    if state["answer"]["value"] != "forget_all":
        turn.say(turn.texts("forget_kept"))
        return
    who = await services.database.read(_subject, services, turn.student.id)
    conversations = await services.database.read(erase.conversations, who)

    async def clear_copies() -> list[str]:
        cleared = {
            "forget_no_cache": await services.sessions.forget(conversations),
            "forget_no_index": await services.library.forget_exchanges(who.ids)
            and await chroma_scrub.scrub(services.library),
        }
        return [key for key, done in cleared.items() if not done]

    def erase_all(sql: Connection) -> None:
        turn.replies.chats |= erase.erase(
            sql,
            who,
            turn.event.key,
            turn.now,
            turn.services.quota_day,
            lambda saved: _without(saved, who),
        )

    async def finish() -> None:
        await clear_copies()
        if not await services.database.empty_log():
            log.warning("Erased text stays in SQLite's log until the next housekeeping.")

    # Before the commit, so that a crash cannot skip it and the reply can say how it went; and
    # after it, for whatever was copied from SQL in between.
    missed = await clear_copies()
    turn.write(erase_all)
    turn.staged.afterwards.append(finish)
    _farewell(turn, who, missed)


def _farewell(turn: Turn, who: Subject, missed: list[str]) -> None:
    lines = [turn.texts("forget_partly" if missed else "forget_done"), *map(turn.texts, missed)]
    text = Markdown("\n".join([*lines, turn.texts("forget_beyond")]))
    turn.send(replace(turn.to_student(text), mentions=()))
    turn.write(erase.disown, who.ids)


def _subject(sql: Connection, services: Services, person_id: str) -> Subject:
    return erase.subject(sql, linked_accounts.of(sql, person_id), services.tutors, escape)


def _without(saved: bytes, who: Subject) -> bytes:
    """Someone else's paused flow, with this person taken out of its state."""
    serde = JsonPlusSerializer()
    kind, _, data = saved.partition(b":")
    checkpoint, metadata, writes = serde.loads_typed((kind.decode(), data))
    checkpoint["channel_values"] = erase.without(checkpoint["channel_values"], who.ids)
    for write in writes:
        for pause in write[2] if isinstance(write[2], list | tuple) else [write[2]]:
            if isinstance(pause, Interrupt):
                pause.value = erase.without(pause.value, who.ids)
    written, data = serde.dumps_typed([checkpoint, metadata, writes])
    return written.encode() + b":" + data


FLOW = Flow(
    nodes={"export": export, "forget": forget, "take_forgetting": take_forgetting},
    pauses={"await_forgetting": "take_forgetting"},
    secret=True,
)
