"""Rows as an Excel workbook. Text stays text, so no formula comes alive."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence

from graph.texts import display_width

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

Cell = str | float | None

# Excel's own limits.
_CELL_CHARACTERS, _TITLE_CHARACTERS = 32_767, 31
_WIDEST = 50
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xlsx(sheets: Mapping[str, Iterable[Sequence[Cell]]]) -> bytes:
    """A sheet for each title. Its first row is its header, and stays in view. Blocking."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        allowed = re.sub(r"[\\/*?:\[\]']", " ", _NOT_IN_XML.sub("", title))
        # Room is left for the number that tells two sheets of one title apart.
        sheet = book.create_sheet(allowed.strip()[: _TITLE_CHARACTERS - 2] or None)
        sheet.freeze_panes = "A2"
        for down, row in enumerate(rows, 1):
            for across, value in enumerate(row, 1):
                cell = sheet.cell(down, across)
                if isinstance(value, str):
                    cell.value = _NOT_IN_XML.sub("", value)[:_CELL_CHARACTERS]
                    # The prefix keeps it text after someone has edited the cell, too.
                    cell.data_type, cell.quotePrefix = "s", True
                else:
                    cell.value = value
                if down == 1:
                    cell.font = Font(bold=True)
        for column in sheet.columns:
            width = max(display_width(str(cell.value or "")[:_WIDEST]) for cell in column)
            sheet.column_dimensions[column[0].column_letter].width = min(max(width, 6) + 2, _WIDEST)
    book.save(content := io.BytesIO())
    return content.getvalue()
