"""Decides whether a message's photos go to the model as pictures or as words."""

import asyncio
import re

from adapters.messages import escape
from graph.care import weak_signals
from graph.care.signs import signal
from graph.context import photo_words, photos
from graph.context.turn import Turn
from graph.texts import Markdown, shorten
from graph.tutoring import message_kind
from graph.tutoring.ask import problem_and_work
from memory.messaging.uploads import Upload

MAX_ECHO = 1200
MAX_STATEMENT = 300
_WORDLESS = "[A photo with no writing that could be read.]"
_PROSE = re.compile(r"[a-z]{4}|[一-鿿]", re.I)
_ENDS = re.compile(r"[?？\n]|$")


async def receive(turn: Turn, sent: list[Upload], *, for_model: bool) -> None:
    """Leave the photos as pictures if the answering model will see them, and else read them."""
    incoming = turn.incoming
    incoming.has_photos, incoming.unread_photos = True, sent
    if await photos.seeing_roles(turn):
        scaled = await photo_words.each(turn, sent, turn.services.library.readers.photo_for_model)
        incoming.unread_photos, incoming.photos = list(scaled), list(scaled.values())
    # Where the model has no tools, the local rules act, and they need words.
    if not (for_model and turn.models.takes_tools("main") and await photos.answering_role(turn)):
        await _read_and_tell(turn)


async def look_for_danger(turn: Turn, words: str) -> bool:
    """Note any signal in words that were heard or read. True for an alert."""
    if turn.incoming.signal.level == "alert":
        return True
    if words and (found := await asyncio.to_thread(signal, words)).level != "none":
        turn.incoming.signal = found
    return turn.incoming.signal.level == "alert"


async def after_call(turn: Turn, *, unread: bool, answered: bool, needs_words: bool) -> bool:
    """Finish with the pictures of the answering call. True if it must be made again without.

    The model was asked for a copy of a new photo's writing. If it made none, the words are read
    now, since history and the care check need them. Local recognition does for those two.
    `unread` says that the call was the first to see them.
    """
    role, takes_tools = turn.incoming.shown_to, turn.models.takes_tools
    if not (role or turn.incoming.unread_photos):
        return False
    acted = role and (takes_tools(role) or not takes_tools("main"))
    if failed := not (needs_words or (answered and acted)):
        turn.incoming.without_pictures, turn.log.refused = True, False
        await _read_and_tell(turn)
    else:
        await photo_words.read(turn, locally=not needs_words)
    if not unread:
        return failed
    if not (failed or turn.incoming.file_text):
        # History leaves out a turn in which nothing was said.
        turn.incoming.file_text = _WORDLESS
    told = turn.incoming.signal
    if await look_for_danger(turn, turn.incoming.file_text):
        return False
    if not failed and turn.incoming.signal != told:
        # The model answered without being told of this weak signal.
        await weak_signals.attend(turn)
    return failed


async def _read_and_tell(turn: Turn) -> None:
    """Read the photos, and show the student enough to notice a misreading."""
    if (words := await photo_words.read(turn)) is None:
        return
    texts, preface, text = turn.texts, turn.replies.preface, words.text
    if not text:
        preface.append(texts("photo_blank"))
        return
    key = "photo_read" if words.by_model else "photo_read_locally"
    if echo := text if turn.chat.private else _statement(turn, text):
        echo = echo if words.by_model else escape(echo)
        lines = (echo[:MAX_ECHO] + "…" * (len(echo) > MAX_ECHO)).splitlines()
        preface.append(texts(key, text=Markdown("\n".join(f"> {line}" for line in lines))))
    elif not words.by_model:
        preface.append(texts("photo_not_shown"))
    if len(text) > photos.MAX_COPY:
        preface.append(texts("file_photos_cut", limit=photos.MAX_COPY))


def _statement(turn: Turn, text: str) -> str:
    """The problem with which a photo begins, without any working after it; else ""."""
    text = (problem_and_work(text) or [text])[0]
    starts = (text[: end.end()].strip() for end in _ENDS.finditer(text[: 2 * MAX_STATEMENT]))
    stated = next(filter(message_kind.is_problem, starts), "")
    coached = any(past["intent"] == "coaching" for past in turn.history[-3:])
    # While a problem is open, a bare equation is a step of it.
    if message_kind.is_attempt(stated) or stated.count("=") > 2:
        return ""
    return "" if coached and not _PROSE.search(stated) else shorten(stated, MAX_STATEMENT)
