"""PDF. Pages are only measured and drawn: no script, form or attachment is ever opened."""

from contextlib import closing
from dataclasses import replace
from typing import Any

from knowledge import ocr
from knowledge.errors import BadFile
from knowledge.readers.limits import encrypted, illegible, mismatched
from knowledge.readers.pdf.layout import Page
from knowledge.readers.pdf.prose import title_key, to_blocks
from knowledge.readers.pdf.scans import read_scan
from knowledge.types import Block

MAX_PAGES = 1000
# Over a page-sized picture, this little text may be only a scanner's stamp.
_STAMP_LETTERS = 100


def read_pdf(content: bytes, name: str) -> list[Block]:
    import pypdfium2 as pdfium

    if b"%PDF-" not in content[:1024]:
        raise mismatched(name, "PDF")
    try:
        with pdfium.PdfDocument(content) as document:
            blocks = to_blocks(_pages(document, name), _bookmarks(document))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise encrypted(name) from None
        raise BadFile.of("file_damaged_pdf", name=name) from None
    if not blocks:
        raise illegible(name)
    return blocks


def _pages(document: Any, name: str) -> list[Page]:
    from knowledge.readers.pdf.glyphs import read_layer

    if len(document) > MAX_PAGES:
        raise BadFile.of("file_too_many_pages", name=name, count=len(document), limit=MAX_PAGES)
    pages: list[Page] = []
    scans, doubtful = [], []
    for index in range(len(document)):
        with closing(document[index]) as source:
            page = read_layer(source)
        pages.append(page)
        garbled = sum(len(piece.text) for piece in page.pieces if piece.garbled)
        if 2 * garbled > page.letters or (page.drawn and not page.letters):
            scans.append(index)
        elif page.pictured > 0.5 and page.letters < _STAMP_LETTERS:
            doubtful.append(index)
    ocr.check_page_count(len(scans) + len(doubtful), name)
    for index, page in enumerate(pages):
        if index in scans or index in doubtful:
            scan = read_scan(_draw(document, index, page)[0])
            if index in scans or scan.letters > 1.5 * page.letters:
                pages[index] = scan
                continue
        if any(piece.garbled for piece in page.pieces):
            _mend(page, *_draw(document, index, page))
    return pages


def _draw(document: Any, index: int, page: Page) -> tuple[Any, float]:
    """Draw the page in the orientation in which it was measured. Also gives pixels per point."""
    with closing(document[index]) as source:
        scale = ocr.LONGEST_SIDE / max(*source.get_size(), 1)
        turn = (page.turn - source.get_rotation()) % 360
        return source.render(scale=scale, rotation=turn).to_pil().convert("RGB"), scale


def _mend(page: Page, picture: Any, scale: float) -> None:
    """Use OCR on the garbled words only, so that the formulas beside them stay exact."""
    for index, piece in enumerate(page.pieces):
        if piece.garbled:
            edges = (piece.left - 1, piece.base - piece.size, piece.right + 1, piece.bottom + 2)
            crop = picture.crop([round(edge * scale) for edge in edges])
            legible = 4 < crop.height < ocr.LONGEST_SIDE and 4 < crop.width <= picture.width
            page.pieces[index] = replace(piece, text=ocr.read_line(crop) if legible else "")


def _bookmarks(document: Any) -> dict[tuple[int, str], int]:
    return {
        (index + 1, title_key(mark.get_title())): mark.level + 1
        for mark in document.get_toc()
        if (target := mark.get_dest()) and (index := target.get_index()) is not None
    }
