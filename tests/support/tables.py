"""One table, saved in each format that people use."""

import csv
import io
import json

import docx
import openpyxl
import pptx
import typst


def saved(rows, suffix, title=""):
    """The bytes of a file. `suffix` is a key of `FORMATS`."""
    return FORMATS[suffix]([[str(cell) for cell in row] for row in rows], title)


def _csv(rows, title):
    csv.writer(text := io.StringIO()).writerows([[title]] * bool(title) + rows)
    return text.getvalue().encode("utf-8-sig")


def _pasted(separator):
    return lambda rows, title: "\n".join([title, *map(separator.join, rows)]).strip().encode()


def _markdown(rows, title):
    lines = [f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]]
    return "\n".join([f"# {title}\n"] * bool(title) + lines).encode()


def _html(rows, title):
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f"<html><meta charset=utf-8><p>{title}</p><table>{body}</table></html>".encode()


def _bytes_of(document):
    document.save(content := io.BytesIO())
    return content.getvalue()


def _excel(rows, title):
    book = openpyxl.Workbook()
    for row in [[title]] * bool(title) + rows:
        book.active.append([int(cell) if cell.isdecimal() else cell for cell in row])
    return _bytes_of(book)


def _fill(table, rows):
    for row, cells in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text


def _word(rows, title):
    document = docx.Document()
    document.add_paragraph(title)
    _fill(document.add_table(len(rows), len(rows[0])), rows)
    return _bytes_of(document)


def _slides(rows, title):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[5]).shapes
    shapes.title.text = title
    _fill(shapes.add_table(len(rows), len(rows[0]), 0, 10**6, 9 * 10**6, 5 * 10**6).table, rows)
    return _bytes_of(deck)


def _typeset(kind):
    def typeset(rows, title):
        source = """#let (title, rows) = json(bytes(sys.inputs.table))
        #set page(width: 24cm, height: auto, margin: 1cm)
        #title
        #table(columns: rows.first().len(), inset: 8pt, ..rows.flatten())"""
        inputs = {"table": json.dumps([title, rows])}
        return typst.compile(source.encode(), format=kind, sys_inputs=inputs, ppi=110)

    return typeset


FORMATS = {
    ".csv": _csv,
    ".xlsx": _excel,
    ".docx": _word,
    ".pptx": _slides,
    ".pdf": _typeset("pdf"),
    ".png": _typeset("png"),
    ".html": _html,
    ".md": _markdown,
    ".tabs.txt": _pasted("\t"),
    ".spaces.txt": _pasted(" "),
    ".commas.txt": _pasted("，"),
}
