"""A picture of a page to pieces of text, whichever way up it lies."""

import math
from statistics import median
from typing import TYPE_CHECKING

from knowledge.ocr import Writing, find_writing
from knowledge.readers.pdf.layout import Page, Piece

if TYPE_CHECKING:
    from PIL.Image import Image


def read_scan(picture: "Image") -> Page:
    if min(picture.size) < 8:
        return Page([], picture.height)
    found = _find(picture)
    if 2 * sum(_height(line) > 1.5 * _width(line) for line in found) > len(found):
        picture = picture.rotate(90, expand=True)
        found = _find(picture)
    if found and _confidence(found) < 0.9:
        found = max(found, _find(picture.rotate(180)), key=_confidence)
    found = [line for line in found if line.confidence >= 0.5 and line.text.strip()]
    if not found:
        return Page([], picture.height)
    longest = sorted(found, key=_width)[len(found) // 2 :]
    skew = median(
        math.atan2(y1 - y0, x1 - x0) for (x0, y0), (x1, y1), *_ in (w.corners for w in longest)
    )
    usual = median(map(_height, longest))
    pieces = []
    for line in found:
        x = sum(corner[0] for corner in line.corners) / 4 - picture.width / 2
        y = sum(corner[1] for corner in line.corners) / 4 - picture.height / 2
        middle = x * math.cos(skew) + y * math.sin(skew) + picture.width / 2
        level = y * math.cos(skew) - x * math.sin(skew) + picture.height / 2
        # The boxes are loose, so only a much taller one means larger type.
        size = 0.75 * (_height(line) if _height(line) > 1.5 * usual else usual)
        half = max(_width(line) / 2 - 0.2 * size, 1)
        pieces.append(Piece(line.text, middle - half, middle + half, level + 0.3 * size, size))
    return Page(pieces, picture.height, scanned=True)


def _find(picture: "Image") -> list[Writing]:
    from PIL import ImageOps

    # The engine cannot scale a thin strip, so it gets a margin.
    least = max(picture.size) // 8
    if min(picture.size) < least:
        size = (max(picture.width, least), max(picture.height, least))
        picture = ImageOps.pad(picture, size, color="white", centering=(0, 0))
    return find_writing(picture)


def _confidence(found: list[Writing]) -> float:
    return sum(line.confidence * _width(line) for line in found) / (sum(map(_width, found)) or 1)


def _width(line: Writing) -> float:
    return math.dist(line.corners[0], line.corners[1])


def _height(line: Writing) -> float:
    return math.dist(line.corners[0], line.corners[3])
