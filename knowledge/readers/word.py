"""Word documents, as they read with every tracked change accepted."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import docx
from docx.oxml.parser import parse_xml

from knowledge.readers import office
from knowledge.readers.enough import Enough
from knowledge.readers.equations import formula, omml, tag, value
from knowledge.readers.limits import check_package
from knowledge.readers.markdown import numbered_level
from knowledge.readers.numbering import Lists
from knowledge.types import Block

_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt", "instrText"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_MARKS = {"superscript": "^", "subscript": "_"}
# The Symbol font draws these in the places of other characters.
_SYMBOL = dict(
    zip(
        "abcdefghiklmnpqrstuwxyzDFGLPQSW£³¹´¸±°¥®»ÎÇÈÐÖ^",
        "αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩ≤≥≠×÷±°∞→≈∈∩∪∠√⊥",
        strict=True,
    )
)
CHARACTERS_PER_PICTURE = 40


def read_docx(content: bytes, name: str, enough: Enough | None = None) -> list[Block]:
    check_package(content, name, "docx")
    document = docx.Document(io.BytesIO(content))
    reader = _Reader(document)
    blocks = list(reader.blocks(document.element.body))
    written = sum(len(block.text.strip()) for block in blocks)
    if written < CHARACTERS_PER_PICTURE * len(reader.pictures):
        enough, blocks = enough or Enough(), []
        if enough.whole:
            office.check_pictures(len(reader.pictures), name)
        for block in _Reader(document, name, enough).blocks(document.element.body):
            if enough.stopped:
                break
            blocks.append(block)
            enough.count(len(block.text))
    return blocks if reader.page > 1 else [replace(block, page=None) for block in blocks]


class _Reader:
    def __init__(self, document: Any, scanned: str = "", enough: Enough | None = None) -> None:
        self.page = 1
        self.pictures: set[str] = set()
        self._scanned = scanned
        self._enough = enough or Enough()
        self._parts = document.part.related_parts
        related = {
            link.reltype.rpartition("/")[2]: link.target_part
            for link in document.part.rels.values()
            if not link.is_external
        }
        self._lists = Lists(related["numbering"].element if "numbering" in related else None)
        styles = document.styles.element.iterfind("{*}style")
        self._styles = {value(style, "", "styleId"): style for style in styles}
        notes = parse_xml(related["footnotes"].blob) if "footnotes" in related else ()
        self._notes = {value(note, "", "id"): note for note in notes}
        self._just_turned = False

    def blocks(self, parent: Any) -> Iterator[Block]:
        for element in parent:
            kind = tag(element)
            if kind == "p":
                yield from self._paragraph(element)
            elif kind == "tbl":
                yield from self._table(element)
            elif kind not in _SKIPPED:
                yield from self.blocks(element)

    def _lineage(self, element: Any, path: str) -> list[Any]:
        """The element, then the styles that it inherits from."""
        found, style = [element], value(element, path)
        while style and style in self._styles and len(found) < 20:
            found.append(self._styles[style])
            style = value(found[-1], "basedOn")
        return found

    def _turn(self, *, rendered: bool = False) -> None:
        # Word notes where a page began also right after a break that was typed.
        if not (rendered and self._just_turned):
            self.page += 1
        self._just_turned = not rendered

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        lineage = self._lineage(paragraph, "pPr/pStyle")
        forced = paragraph.find("{*}pPr/{*}pageBreakBefore")
        on = forced is not None and value(forced, "") not in ("0", "false")
        if on and not self._just_turned and paragraph.getprevious() is not None:
            self._turn()
        attached: list[Any] = []
        runs, page = [], None
        for run in self._runs(paragraph, "", attached):
            runs.append(run)
            if run[1].strip():
                page, self._just_turned = page or self.page, False
        text = office.joined(runs).strip()
        label = ""
        deleted = not text and paragraph.find("{*}pPr/{*}rPr/{*}del") is not None
        if not deleted and (list_id := _inherited(lineage, "pPr/numPr/numId")):
            label = self._lists.label(list_id, int(_inherited(lineage, "pPr/numPr/ilvl") or 0))
        if text or label.strip("- "):
            text, page = (label + text).rstrip(), page or self.page
            if level := _level(lineage, text):
                yield Block(" ".join(text.split()), level, page)
            else:
                yield Block(text + ("\n" if label else "\n\n"), None, page)
        for item in attached:
            if not isinstance(item, bytes):
                yield from self.blocks(item)
            elif not self._enough.stop_here():
                self._enough.count(scans=1)
                yield from office.picture_text(item, self._scanned, self.page)
        if (section := paragraph.find("{*}pPr/{*}sectPr")) is not None:
            # How a section starts is written at its end.
            following = section.xpath("following::*[local-name()='sectPr'][1]")
            if following and value(following[0], "type") not in ("continuous", "nextColumn"):
                self._turn()

    def _runs(self, parent: Any, mark: str, attached: list[Any]) -> Iterator[office.Run]:
        for element in parent:
            kind = tag(element)
            if kind == "t":
                yield mark, re.sub("[\uf020-\uf0ff]", _symbol, element.text or "")
            elif kind == "sym" and value(element, "", "font") == "Symbol":
                character = chr(int(value(element, "", "char") or "20", 16) & 0xFF)
                yield mark, _SYMBOL.get(character, character)
            elif kind == "oMath":
                yield "", formula(omml(element))
                if tag(parent) == "oMathPara":
                    yield "", "\n"
            elif kind == "lastRenderedPageBreak":
                if not _in_later_cell(element):
                    self._turn(rendered=True)
            elif kind in _CHARACTERS:
                if value(element, "", "type") == "page":
                    self._turn()
                yield "", _CHARACTERS[kind]
            elif kind == "txbxContent":
                attached.append(element)
            elif kind == "footnoteReference":
                attached.append(self._notes.pop(value(element, "", "id"), ()))
            elif kind == "OLEObject" and "Equation" in element.get("ProgID", ""):
                yield "", "[formula]"
            elif kind in ("blip", "imagedata"):
                key = value(element, "", "embed") or value(element, "", "id") or ""
                part = self._parts.get(key)
                if part and key not in self.pictures and not part.partname.endswith("mf"):
                    self.pictures.add(key)
                    attached += [part.blob] if self._scanned else []
            elif kind == "r":
                yield from self._run(element, attached)
            elif kind not in _SKIPPED:
                yield from self._runs(element, mark, attached)

    def _run(self, run: Any, attached: list[Any]) -> Iterator[office.Run]:
        hidden = run.find("{*}rPr/{*}vanish")
        if hidden is not None and value(hidden, "") not in ("0", "false"):
            return
        position = _inherited(self._lineage(run, "rPr/rStyle"), "rPr/vertAlign")
        underlined = value(run, "rPr/u") not in (None, "none")
        for mark, text in self._runs(run, _MARKS.get(position, ""), attached):
            # A blank to fill in is underlined space.
            yield mark, "____" if underlined and len(text) > 1 and text.isspace() else text

    def _table(self, table: Any) -> Iterator[Block]:
        rows: list[list[str]] = []
        pages: list[int] = []
        for row in _own(table, "tr", "tbl"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            cells = [""] * min(int(value(row, "trPr/gridBefore") or 0), 63)
            page = None
            for cell in _own(row, "tc", "tr"):
                inner = list(self.blocks(cell))
                page = page or next((block.page for block in inner), None)
                text = "\n".join(block.text.strip() for block in inner)
                merged = cell.find("{*}tcPr/{*}vMerge")
                if merged is not None and value(merged, "") != "restart" and rows:
                    text = "".join(rows[-1][len(cells) : len(cells) + 1])
                cells += [text] + [""] * (min(int(value(cell, "tcPr/gridSpan") or 1), 63) - 1)
            rows.append(cells)
            pages.append(page or self.page)
        for page in dict.fromkeys(pages):
            here = [row for row, at in zip(rows, pages, strict=True) if at == page]
            repeated = page != pages[0] and len(rows[0]) > 1 and len("".join(rows[0])) < 200
            yield from office.table([rows[0], *here] if repeated else here, page)


def _own(parent: Any, name: str, owner: str) -> list[Any]:
    """Rows or cells, also inside content controls, but not those of a nested table."""
    found = parent.iter(f"{{*}}{name}")
    return [one for one in found if next(one.iterancestors(f"{{*}}{owner}")) is parent]


def _in_later_cell(mark: Any) -> bool:
    """Word may note one page break in every cell of the row that it crosses."""
    cell = next(mark.iterancestors("{*}tc"), None)
    earlier = () if cell is None else cell.itersiblings(preceding=True)
    return any(one.find(".//{*}lastRenderedPageBreak") is not None for one in earlier)


def _symbol(found: re.Match[str]) -> str:
    return _SYMBOL.get(chr(ord(found[0]) & 0xFF), "")


def _inherited(lineage: list[Any], path: str) -> str:
    return next((found for one in lineage if (found := value(one, path))), "")


def _level(lineage: list[Any], text: str) -> int | None:
    if len(text) > 200:
        return None
    for one in lineage:
        style = (value(one, "name") or "").lower()
        if outline := value(one, "pPr/outlineLvl"):
            return int(outline) + 2 if int(outline) < 9 else numbered_level(text)
        if found := re.fullmatch(r"(?:heading|标题) ?([1-9])", style):
            return int(found[1]) + 1
        if style in ("title", "标题"):
            return 1
        if style.startswith("toc"):
            return None
    return numbered_level(text)
