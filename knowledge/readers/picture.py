"""Photographs and scans, laid out like the pages of a PDF."""

from knowledge.ocr import open_pages
from knowledge.readers.enough import Enough
from knowledge.readers.limits import illegible
from knowledge.readers.pdf.prose import to_blocks
from knowledge.readers.pdf.scans import read_scan
from knowledge.types import Block


def read_image(content: bytes, name: str, enough: Enough | None = None) -> list[Block]:
    enough, pages = enough or Enough(), []
    for picture in open_pages(content, name):
        if enough.stop_here():
            break
        pages.append(read_scan(picture))
        enough.count(pages[-1].letters, scans=1)
    blocks = to_blocks(pages, {})
    if not blocks and not enough.stopped:
        raise illegible(name)
    return blocks
