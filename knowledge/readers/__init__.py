"""Files to blocks. A format is one function in `READERS`, imported when first needed."""

import pkgutil
from pathlib import Path, PurePosixPath

from knowledge.errors import BadFile
from knowledge.readers import child
from knowledge.readers.limits import MAX_MEGABYTES as MAX_MEGABYTES
from knowledge.readers.limits import check_size, check_text
from knowledge.types import Block

_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".gif")
# The function, and its time in a child process. Plain text has none, and is read in this one.
READERS: dict[str, tuple[str, float | None]] = {
    **dict.fromkeys((".md", ".markdown", ".txt"), ("markdown:read_markdown", None)),
    ".pdf": ("pdf:read_pdf", child.SCANNED_BOOK_SECONDS),
    ".docx": ("word:read_docx", child.OCR_SECONDS),
    ".pptx": ("slides:read_pptx", child.OCR_SECONDS),
    **dict.fromkeys((".xlsx", ".xls"), ("sheets:read_sheets", child.SECONDS)),
    **dict.fromkeys((".csv", ".tsv"), ("sheets:read_sheets", None)),
    ".jsonl": ("sheets:read_jsonl", None),
    **dict.fromkeys((".html", ".htm"), ("webpage:read_html", child.SECONDS)),
    **dict.fromkeys(_PICTURES, ("picture:read_image", child.OCR_SECONDS)),
}
SUFFIXES = tuple(READERS)
SAVE_AS = {
    **dict.fromkeys((".doc", ".wps", ".rtf", ".odt", ".docm", ".pages"), ".docx"),
    **dict.fromkeys((".ppt", ".pps", ".dps", ".odp", ".pptm"), ".pptx"),
    **dict.fromkeys((".et", ".ods", ".xlsm", ".numbers"), ".xlsx"),
}


def read(path: Path, name: str) -> list[Block]:
    """The file's blocks, or `BadFile`, whose message calls the file `name`."""
    # An upload may be saved under a temporary name that has no suffix.
    suffix = PurePosixPath(name).suffix
    return _read(load(path, name), name, suffix if suffix.lower() in READERS else path.suffix)


def load(path: Path, name: str) -> bytes:
    """The bytes of a file that is within the size limit."""
    try:
        if not path.exists():
            raise BadFile(f"{name} is missing: there is no such file.")
        if not path.is_file():
            raise BadFile(f"{name} is not an ordinary file.")
        check_size(path.stat().st_size, name)
        return path.read_bytes()
    except OSError as error:
        raise BadFile(f"{name} cannot be read: {error.strerror}.") from error


def read_bytes(content: bytes, name: str) -> list[Block]:
    """The blocks of a file whose format `name` gives. Blocking, and under every limit."""
    return _read(content, name, "")


def _read(content: bytes, name: str, suffix: str) -> list[Block]:
    suffix = (suffix or PurePosixPath(name).suffix).lower()
    if suffix in SAVE_AS:
        raise BadFile(
            f"{name} is of an unsupported type: open it in Office or WPS "
            f"and use Save As {SAVE_AS[suffix]} or PDF."
        )
    if suffix not in READERS:
        raise BadFile(f"{name} is of an unsupported type: use {', '.join(SUFFIXES)}.")
    check_size(len(content), name)
    function, seconds = READERS[suffix]
    reader = f"{__name__}.{function}"
    blocks: list[Block]
    if seconds is None:
        blocks = pkgutil.resolve_name(reader)(content, name)
    else:
        blocks = [Block(*fields) for fields in child.isolated(reader, content, name, seconds)]
    check_text(sum(len(block.text) for block in blocks), name)
    if not blocks:
        raise BadFile(f"{name} is empty: no text was found in it.")
    return blocks
