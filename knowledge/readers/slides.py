"""PowerPoint files. A slide's number is its page, and its title a heading."""

import io
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.oxml import parse_xml

from knowledge.errors import BadFile
from knowledge.readers import office
from knowledge.readers.enough import Enough
from knowledge.readers.equations import formula, omml, tag, value
from knowledge.readers.limits import MAX_OCR_PICTURES, MAX_SLIDES, check_package
from knowledge.readers.numbering import spell
from knowledge.types import Block

_FORMS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman"}
_FORMS |= {"romanUc": "upperRoman", "circleN": "decimalEnclosedCircle", "ea1": "chinese"}
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read_pptx(content: bytes, name: str, enough: Enough | None = None) -> list[Block]:
    check_package(content, name, "pptx")
    enough = enough or Enough()
    slides = pptx.Presentation(io.BytesIO(content)).slides
    if len(slides) > MAX_SLIDES:
        raise BadFile.of("file_too_many_slides", name=name, limit=MAX_SLIDES)
    read = [_slide(slide, page) for page, slide in enumerate(slides, 1)]
    # A picture that is on several slides is read on the first.
    pictures = {picture: None for _, found in read for picture in found}
    if enough.whole and sum(bool(found) for _, found in read) > len(read) / 2:
        office.check_pictures(len(pictures), name)
    unread = set(list(pictures)[:MAX_OCR_PICTURES])
    blocks: list[Block] = []
    enough.pages = len(read)
    for page, (written, found) in enumerate(read, 1):
        if enough.stop_here():
            break
        for picture in found:
            if picture in unread and not enough.stop_here():
                enough.count(scans=1)
                unread.remove(picture)
                written += office.picture_text(picture, name, page)
        if written and written[0].level is None:
            # Without a heading of its own, a slide would be cited under the previous slide's title.
            first = written[0].text.strip().partition("\n")[0]
            written.insert(0, Block(first if len(first) <= 60 else first[:59] + "…", 1, page))
        blocks += written
        enough.count(sum(len(block.text) for block in written), pages=1)
    return blocks


def _slide(slide: Any, page: int) -> tuple[list[Block], list[bytes]]:
    """The blocks, and the pictures of a slide that has no writing but its title."""
    titles: list[str] = []
    blocks: list[Block] = []
    for shape in _shapes(slide.element.find("{*}cSld/{*}spTree")):
        role = value(shape, "nvSpPr/nvPr/ph", "type")
        if role in ("title", "ctrTitle"):
            titles += _text(shape).split()
        elif (grid := shape.find(".//{*}tbl")) is not None:
            blocks += office.table(_rows(grid), page)
        elif role not in _FURNITURE and (text := _text(shape) or _diagram(shape, slide.part)):
            blocks.append(Block(text + "\n\n", None, page))
    keys = [] if blocks else [value(blip, "", "embed") for blip in slide.element.iter("{*}blip")]
    pictures = [slide.part.related_part(key).blob for key in keys if key in slide.part.rels]
    if slide.has_notes_slide:
        for shape in _shapes(slide.notes_slide.element.find("{*}cSld/{*}spTree")):
            if value(shape, "nvSpPr/nvPr/ph", "type") not in _FURNITURE and (text := _text(shape)):
                blocks.append(Block(text + "\n\n", None, page))
    return ([Block(" ".join(titles), 1, page)] if titles else []) + blocks, pictures


def _shapes(tree: Any) -> Iterator[Any]:
    """From top to bottom, then from left to right; a group stays together."""

    def place(shape: Any) -> tuple[int, int]:
        corner = shape.find(".//{*}off[@y]")
        return (0, 0) if corner is None else (int(corner.get("y")) // 150_000, int(corner.get("x")))

    for shape in sorted((one for one in tree if tag(one)), key=place):
        if tag(shape) in ("grpSp", "AlternateContent", "Choice"):
            yield from _shapes(shape)
        elif tag(shape) in ("sp", "graphicFrame"):
            yield shape


def _diagram(shape: Any, part: Any) -> str:
    """SmartArt keeps its words in a part of its own."""
    key = value(shape.find(".//{*}relIds"), "", "dm")
    return _text(parse_xml(part.related_part(key).blob)) if key else ""


def _text(shape: Any) -> str:
    lines = []
    counts: dict[int, tuple[str, int]] = {}
    for paragraph in shape.iter("{*}p"):
        if not (text := office.joined(_runs(paragraph)).strip()):
            continue
        depth = min(int(value(paragraph, "pPr", "lvl") or 0), 8)
        scheme = value(paragraph, "pPr/buAutoNum", "type")
        before, number = counts.get(depth, ("", 0))
        counts = {at: count for at, count in counts.items() if at < depth}
        if scheme:
            start = int(value(paragraph, "pPr/buAutoNum", "startAt") or 1)
            counts[depth] = scheme, number + 1 if before == scheme else start
            text = f"{_label(*counts[depth])} {text}"
        lines.append("  " * depth + text)
    return "\n".join(lines)


def _label(scheme: str, number: int) -> str:
    text = spell(number, next((form for key, form in _FORMS.items() if key in scheme), ""))
    if scheme.endswith("ParenBoth"):
        return f"({text})"
    return text + (")" if scheme.endswith("ParenR") else "." if scheme.endswith("Period") else "")


def _runs(parent: Any) -> Iterator[office.Run]:
    for element in parent:
        kind = tag(element)
        if kind in ("r", "fld"):
            raised = float((value(element, "rPr", "baseline") or "0").rstrip("%"))
            yield "^" if raised > 0 else "_" if raised < 0 else "", element.findtext("{*}t") or ""
        elif kind == "br":
            yield "", "\n"
        elif kind == "oMath":
            yield "", formula(omml(element))
        elif kind != "Fallback":
            yield from _runs(element)


def _rows(grid: Any) -> list[list[str]]:
    rows: list[list[str]] = []
    for row in grid.iterfind("{*}tr"):
        cells = enumerate(row.iterfind("{*}tc"))
        rows.append(
            [
                rows[-1][at] if rows and cell.get("vMerge") in ("1", "true") else _text(cell)
                for at, cell in cells
            ]
        )
    return rows
