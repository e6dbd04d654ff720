"""Photographs and scans, laid out like the pages of a PDF."""

from knowledge.ocr import open_pages
from knowledge.readers.limits import illegible
from knowledge.readers.pdf.prose import to_blocks
from knowledge.readers.pdf.scans import read_scan
from knowledge.types import Block


def read_image(content: bytes, name: str) -> list[Block]:
    blocks = to_blocks([read_scan(page) for page in open_pages(content, name)], {})
    if not blocks:
        raise illegible(name)
    return blocks
