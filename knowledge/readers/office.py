"""What Word files, slides and web pages share: tables, raised text and pictures of writing."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from knowledge.errors import BadFile
from knowledge.readers.limits import MAX_OCR_PICTURES
from knowledge.types import Block

Run = tuple[str, str]
"""A mark ("^" raised, "_" lowered, or "") and text."""

TABLE_BYTES = 1800


def joined(runs: Iterable[Run]) -> str:
    parts = []
    for mark, group in groupby((run for run in runs if run[1]), lambda run: run[0]):
        text = "".join(text for _, text in group)
        plain = not mark or "$" in text or text.strip() in ("", "st", "nd", "rd", "th", "®", "™")
        parts.append(text if plain else f"${mark}{{{text.strip()}}}$")
    # Two formulas side by side would read as the start of a displayed one.
    return re.sub(r"(?<=[^\s$])\$\$(?=[_^]\{)", "", "".join(parts))


def table(rows: Sequence[Sequence[str]], page: int | None = None) -> list[Block]:
    """Markdown. A long table becomes several, each under the header."""
    rows = [row for row in rows if any(cell.strip() for cell in row)]
    width = max(map(len, rows), default=0)
    if width <= 1 or len(rows) == 1:
        # A box around text, or options laid out side by side.
        return [Block("\t".join(cell.strip() for cell in row) + "\n\n", None, page) for row in rows]
    head, *lines = (
        "| " + " | ".join(map(_cell, [*row, *[""] * (width - len(row))])) + " |\n" for row in rows
    )
    head += "|" + " --- |" * width + "\n"
    texts = [head]
    for line in lines:
        if texts[-1] != head and len((texts[-1] + line).encode()) > TABLE_BYTES:
            texts.append(head if len(head) < TABLE_BYTES / 4 else "")
        texts[-1] += line
    return [Block(text + "\n", None, page) for text in texts]


def _cell(text: str) -> str:
    return re.sub(r"(\$[^$]+\$)|\|", lambda found: found[1] or r"\|", " ".join(text.split()))


def check_pictures(count: int, name: str) -> None:
    if count > MAX_OCR_PICTURES:
        raise BadFile(
            f"{name} has {count} pictures in place of text: the limit is {MAX_OCR_PICTURES}.",
            f"{name} 有 {count} 张需要识别文字的图片：上限是 {MAX_OCR_PICTURES} 张。",
        )


def picture_text(picture: bytes, name: str, page: int | None) -> list[Block]:
    from knowledge import ocr

    if not picture.startswith((b"\x89PNG", b"\xff\xd8", b"GIF8", b"BM", b"II*", b"MM\0", b"RIFF")):
        return []
    try:
        opened = ocr.open_picture(picture, name)
    except BadFile as problem:
        english, chinese = problem.reason
        raise BadFile(
            f"A picture in {english}", chinese.replace(name, f"{name} 中的一张图片", 1)
        ) from None
    text = ocr.read_picture(opened).strip() if min(opened.size) >= 32 else ""
    return [Block(text + "\n\n", None, page)] if text else []
