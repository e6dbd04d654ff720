"""Reads the files of a hand-in for signs of danger. The receipt does not wait for this."""

import asyncio

from graph.care import crisis, weak_signals
from graph.care.signs import signal
from graph.context.turn import Run, Turn
from graph.homework.handing_in.holding import MAX_CHARACTERS
from graph.homework.handing_in.state import HandInState
from knowledge.errors import BadFile
from memory.messaging.uploads import Upload
from schedules.assignments import file_store


async def check_work(state: HandInState, runtime: Run) -> None:
    turn = runtime.context
    for file_id in state["work_files"]:
        for file in await turn.services.database.read(file_store.read, [file_id]):
            words = await _words(turn, file)
            if words and (found := await asyncio.to_thread(signal, words)).level != "none":
                turn.incoming.signal, turn.incoming.file_text = found, words
            if turn.incoming.signal.level == "alert":
                turn.later.append(crisis.start(words))
                return
    if await weak_signals.attend(turn):
        turn.later.append(crisis.start(turn.incoming.file_text))


async def _words(turn: Turn, file: Upload) -> str:
    readers, by = turn.services.library.readers, turn.student.id
    try:
        if file.kind == "voice":
            return await turn.services.speech.listen(file.data) or ""
        if file.kind == "photo":
            return await readers.photo_text(file.data, file.name, by)
        return (await readers.opening(file.data, file.name, by, MAX_CHARACTERS)).text
    except BadFile:
        return ""
