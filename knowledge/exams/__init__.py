"""Exam papers and question sheets to questions, and finding one by its number."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from knowledge import readers
from knowledge.exams.papers import split_paper
from knowledge.exams.questions import Parsed, Question
from knowledge.exams.references import Reference, best, reference
from knowledge.exams.sheets import SHEET_SUFFIXES, read_sheet
from knowledge.types import Block

__all__ = ["Parsed", "Question", "Reference", "best", "parse", "reference"]


def parse(content: bytes, name: str, blocks: Sequence[Block] | None = None) -> Parsed:
    """The file's questions, of which an ordinary document has none. Blocking."""
    if PurePosixPath(name).suffix.lower() in SHEET_SUFFIXES:
        return read_sheet(content, name, blocks or ())
    return split_paper(readers.read_bytes(content, name) if blocks is None else blocks, name)
