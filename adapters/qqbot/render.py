"""A reply as few QQ messages, since each one spends a passive reply."""

import io
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from adapters.base import Part
from adapters.messages import Choices, File, Outgoing
from adapters.text import Run, numbered, parse, split, text_of, units

# QQ publishes no limit. Its own SDK cuts at 5000, which leaves room for mentions and options.
TEXT_LIMIT = 4000
CAPTION_LIMIT = 1000
UPLOAD_LIMIT = 5_000_000
_MENTION_LIMIT = 10
_LABEL_LIMIT = 10
_ROWS = _COLUMNS = 5
_STACK_HEIGHT = 16_000
_GAP = 24

_TAG = re.compile(r"<(?=\s*(?:@|#|qqbot-|emoji:|faceType))", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_#|~$]|<(?=[A-Za-z/!])|&(?=#?\w+;)|^[-+=>]", re.MULTILINE)
_ADDRESS = re.compile(r"(?:https?://)?((?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,})|https?://")


def render(message: Outgoing, replies: int) -> list[Part]:
    """Files, then text. A part whose `text` equals its `plain` needs no Markdown."""
    runs = parse(message.text)
    choices = message.choices
    listed = numbered(choices) if choices else ""
    buttons = choices if choices and 0 < len(choices.options) <= _ROWS * _COLUMNS else None
    spelt_out = bool(choices and listed and not (buttons and _labels_fit(choices)))
    if spelt_out:
        runs.append(Run(f"\n\n{listed}"))
    pieces = split(runs, TEXT_LIMIT, _fits) or ([[Run("…")]] if buttons else [])

    people = () if message.chat.private else message.mentions[:_MENTION_LIMIT]
    tags = "".join(f'<qqbot-at-user id="{one.id}" /> ' for one in people if one.id.isalnum())
    # A tag notifies only in Markdown. Plain text would show it as it is written.
    names = _inert("".join(f"@{one.name} " for one in people if one.name))
    texts = []
    for index, piece in enumerate(pieces):
        lead = "" if index else tags
        keys = buttons if index == len(pieces) - 1 else None
        plain = ("" if index else names) + _plain(piece)
        styled = any(run.bold or run.block or run.quote or run.strike or run.link for run in piece)
        marked = _markdown(piece)
        if lead and marked.startswith(("```", ">")):
            lead += "\n"
        texts.append(
            Part(
                lead + marked if styled or keys or lead else plain,
                f"{plain}\n\n{_inert(listed)}" if keys and listed and not spelt_out else plain,
                mentions=() if index else people,
                choices=keys,
            )
        )

    files = list(message.files)
    # One send is left for a progress notice, and one for whatever concludes the turn.
    if len(files) + len(texts) > replies - 2:
        photos = [file for file in files if file.kind == "photo"]
        files = _stacked(photos) + [file for file in files if file.kind != "photo"]
    parts = [Part("", files=(file,)) for file in files]
    # Buttons and mentions need Markdown, which cannot carry an upload.
    if files and files[-1].kind == "photo" and len(texts) == 1 and not (buttons or tags):
        caption = texts[0].plain
        if units(caption) <= CAPTION_LIMIT:
            return [*parts[:-1], Part(caption, caption, mentions=people, files=(files[-1],))]
    return parts + texts


def keyboard(choices: Choices) -> dict[str, Any]:
    """Anyone may press, since Homeroom decides who may answer."""
    labels = list(choices.options)
    if not _labels_fit(choices):
        labels = [str(number) for number in range(1, len(labels) + 1)]
    buttons = [
        {
            "id": str(index),
            "render_data": {"label": label, "visited_label": label, "style": 1},
            "action": {
                "type": 1,
                "permission": {"type": 2},
                "data": f"{choices.prompt_id}:{index}",
                "unsupport_tips": f"@ + {index + 1}",
            },
        }
        for index, label in enumerate(labels)
    ]
    roomy = _COLUMNS if max(map(len, labels)) <= 2 else 2
    width = max(roomy, -(-len(buttons) // _ROWS))
    rows = [{"buttons": buttons[at : at + width]} for at in range(0, len(buttons), width)]
    return {"content": {"rows": rows}}


def without_links(text: str) -> str:
    """Addresses that can still be read, for a group that refuses links."""
    return _ADDRESS.sub(lambda found: (found[1] or "").replace(".", "．"), text)


def _labels_fit(choices: Choices) -> bool:
    return all(label.strip() and units(label) <= _LABEL_LIMIT for label in choices.options)


def _fits(runs: Sequence[Run]) -> bool:
    return max(units(_markdown(runs)), units(_plain(runs))) <= TEXT_LIMIT


def _inert(text: str) -> str:
    """QQ has no escape for its tags, so their bracket becomes a full-width one."""
    return _TAG.sub("＜", text)


def _plain(runs: Sequence[Run]) -> str:
    return _inert(text_of(runs, addresses=True))


def _markdown(runs: Sequence[Run]) -> str:
    out = ""
    for quote, group in groupby(runs, lambda run: run.quote):
        text = "".join(map(_styled, group))
        out += re.sub(r"(?m)^", "> ", text) + "\n" if quote else text
    return _inert(out).strip("\n")


def _styled(run: Run) -> str:
    if run.block:
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", run.text)), default=0))
        return f"\n{fence}{run.language}\n{run.text}\n{fence}\n"
    # A backslash before a bracket would open a formula on phones, so links are broken otherwise.
    text = _MARKUP.sub(r"\\\g<0>", run.text).replace("](", "]\u200b(").replace("]:", "]\u200b:")
    text = re.sub(r"^\(", "\u200b(", text)
    for mark, wanted in (("~~", run.strike), ("**", run.bold), ("*", run.italic)):
        if wanted:
            text = re.sub(r"\S(?:.*\S)?", rf"{mark}\g<0>{mark}", text)
    if run.link and run.link != run.text:
        text += " (" + _MARKUP.sub(r"\\\g<0>", run.link) + ")"
    return text


def _stacked(photos: list[File]) -> list[File]:
    """The photos one under another, in as few images as stay readable and can be uploaded."""
    if len(photos) < 2:
        return photos
    from PIL import Image

    try:
        images = [Image.open(io.BytesIO(photo.data)) for photo in photos]
        height = sum(image.height + _GAP for image in images) - _GAP
        if height <= _STACK_HEIGHT:
            sheet = Image.new("RGB", (max(image.width for image in images), height), "white")
            top = 0
            for image in images:
                layer = image.convert("RGBA")
                sheet.paste(layer, (0, top), layer)
                top += image.height + _GAP
            sheet.save(png := io.BytesIO(), "PNG")
            if png.tell() <= UPLOAD_LIMIT:
                return [File.of("photo", photos[0].name, png.getvalue())]
    except (OSError, Image.DecompressionBombError):
        return photos
    half = len(photos) // 2
    return _stacked(photos[:half]) + _stacked(photos[half:])
