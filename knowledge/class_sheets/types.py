"""What is kept of a teacher's spreadsheet. Phone and ID-card numbers are no part of it."""

from dataclasses import dataclass, field

from knowledge.errors import Reason
from memory.learner.exam_marks import Mark

SUFFIXES = (".xlsx", ".xls", ".csv", ".tsv")


@dataclass(frozen=True, slots=True)
class SheetRow:
    place: Reason
    # Rows of one table have one of these.
    table: int
    # One of the two may be empty.
    name: str
    number: str
    # Their class, in the sheet's own words. Empty if it names none.
    group: str
    exam: str
    marks: list[Mark]


@dataclass(frozen=True, slots=True)
class ClassSheet:
    name: str
    rows: list[SheetRow] = field(default_factory=list)
    # The headings of the columns that are not kept, and the labels of rows that are no student's.
    other_columns: list[str] = field(default_factory=list)
    other_rows: list[str] = field(default_factory=list)
    # What could not be read.
    notes: list[Reason] = field(default_factory=list)

    @property
    def has_marks(self) -> bool:
        return any(row.marks for row in self.rows)
