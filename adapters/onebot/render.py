"""Outgoing messages to plain text and OneBot segments."""

from dataclasses import replace

from adapters.base import Part
from adapters.messages import Chat, Outgoing
from adapters.onebot.parse import Json
from adapters.text import Run, numbered, plain, split, text_of, units

# QQ publishes no limit, and drops very long messages without a word.
_MAX_UNITS = 1500
_MAX_PHOTOS = 9
_SEGMENT = {"photo": "image", "voice": "record", "file": "file"}


def to_parts(message: Outgoing) -> list[Part]:
    texts = _pieces(plain(message.text))
    if message.choices and (menu := numbered(message.choices)):
        # The list is not cut in two if that can be helped, since an answer may quote it.
        if texts and units(texts[-1]) + 2 + units(menu) <= _MAX_UNITS:
            texts[-1] += f"\n\n{menu}"
        else:
            texts += _pieces(menu)
    photos = tuple(file for file in message.files if file.kind == "photo")
    albums = [photos[n : n + _MAX_PHOTOS] for n in range(0, len(photos), _MAX_PHOTOS)]
    # QQ shows nothing else in a message that holds a file or a voice note.
    alone = [Part("", files=(file,)) for file in message.files if file.kind != "photo"]
    parts = [Part(text, text) for text in texts]
    if albums and parts:
        parts[0] = replace(parts[0], files=albums.pop())
    parts = [*(Part("", files=album) for album in albums), *parts]
    if not parts:
        return alone or [Part("…", "…", message.reply_to, message.mentions)]
    parts[0] = replace(
        parts[0], reply_to=message.reply_to, mentions=message.mentions, everyone=message.everyone
    )
    parts[-1] = replace(parts[-1], choices=message.choices)
    return [*alone, *parts]


def to_segments(chat: Chat, part: Part) -> list[Json]:
    """Always segments: in a string, the client would act on any CQ code that the text holds."""
    body = [_segment("reply", id=part.reply_to)] if part.reply_to else []
    if part.everyone and not chat.private:
        body += [_segment("at", qq="all"), _segment("text", text=" ")]
    for person in () if chat.private else part.mentions:
        if person.id.isdecimal() and int(person.id):  # "all" and 0 mean everyone
            body += [_segment("at", qq=person.id), _segment("text", text=" ")]
    for file in part.files:
        # A path would be looked for on the client's machine.
        body.append(_segment(_SEGMENT[file.kind], file=f"base64://{file.encoded}", name=file.name))
    return [*body, _segment("text", text=part.text)] if part.text else body


def _segment(kind: str, **data: str) -> Json:
    return {"type": kind, "data": data}


def _pieces(text: str) -> list[str]:
    if units(text) <= _MAX_UNITS:
        return [text] if text.strip() else []
    return [text_of(piece) for piece in split([Run(text)], _MAX_UNITS)]
