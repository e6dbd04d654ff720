"""Reading only the start of a file. OCR is replaced, so that its calls can be counted."""

import io

import docx
import pptx
import pytest
from PIL import Image

from knowledge import ocr
from knowledge.readers import child, jobs
from tests.support.documents import book


@pytest.fixture(autouse=True)
def scans(monkeypatch):
    """Runs the readers here, as their own process does. Holds each picture that OCR was given."""
    seen = []

    def read_picture(picture):
        seen.append(picture)
        return f"Words of scan {len(seen)}."

    def find_writing(picture):
        return [ocr.Writing(read_picture(picture), [[9, 99], [300, 99], [300, 120], [9, 120]], 1)]

    monkeypatch.setattr(child, "inside", True)
    monkeypatch.setattr(ocr, "read_picture", read_picture)
    monkeypatch.setattr("knowledge.readers.pdf.scans.find_writing", find_writing)
    return seen


def pictures(count):
    return [Image.new("RGB", (80, 110), (shade, 0, 0)) for shade in range(count)]


def saved(document, *kind, **options):
    document.save(out := io.BytesIO(), *kind, **options)
    return out.getvalue()


def scanned(kind, count):
    first, *rest = pages = pictures(count)
    if kind in ("pdf", "tiff"):
        return saved(first, kind, save_all=True, append_images=rest)
    document = docx.Document() if kind == "docx" else pptx.Presentation()
    for page in pages:
        png = io.BytesIO(saved(page, "png"))
        if kind == "docx":
            document.add_picture(png)
        else:
            document.slides.add_slide(document.slide_layouts[6]).shapes.add_picture(png, 0, 0)
    return saved(document)


@pytest.mark.parametrize(
    ("kind", "count", "place"),
    [("pdf", 250, (10, 250)), ("pptx", 120, (10, 120)), ("docx", 120, None), ("tiff", 12, None)],
)
def test_a_long_scan_is_read_for_ten_pages(scans, kind, count, place):
    found = jobs.Opening(**jobs.opening(scanned(kind, count), f"a.{kind}", 12_000))

    assert (len(scans), found.cut) == (10, True)
    assert "scan 10." in found.text
    assert ((found.page, found.pages) if found.pages else None) == place


@pytest.mark.parametrize("kind", ["pdf", "pptx", "docx", "tiff"])
def test_a_scan_of_just_ten_pages_is_not_called_cut(kind):
    found = jobs.Opening(**jobs.opening(scanned(kind, 10), f"a.{kind}", 12_000))

    assert "scan 10." in found.text
    assert not found.cut


@pytest.mark.parametrize("room", [100, 2100, 2200, 5000])
def test_the_page_that_is_named_is_the_last_one_shown(room):
    found = jobs.Opening(**jobs.opening(book(20), "a.pdf", room))

    assert f"Leaf{found.page}Line1 " in found.text
    assert f"Leaf{found.page + 1}Line" not in found.text
