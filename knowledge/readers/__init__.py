"""Files to blocks. A format is one function in `READERS`, imported when first needed."""

import pkgutil
from pathlib import Path, PurePosixPath

from knowledge.errors import BadFile
from knowledge.readers import child
from knowledge.readers.limits import MAX_MEGABYTES as MAX_MEGABYTES
from knowledge.readers.limits import check_size, check_text, unreadable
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


def load(path: Path, name: str) -> bytes:
    """The bytes of a file that is within the size limit."""
    try:
        if not path.exists():
            raise BadFile(f"{name} is missing: there is no such file.", f"{name} 不存在。")
        if not path.is_file():
            raise BadFile(f"{name} is not an ordinary file.", f"{name} 不是普通文件。")
        check_size(path.stat().st_size, name)
        return path.read_bytes()
    except OSError as error:
        raise unreadable(name, error) from error


def read_bytes(content: bytes, name: str) -> list[Block]:
    """The blocks of a file whose format `name` gives. Blocking, and under every limit."""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in SAVE_AS:
        raise BadFile(
            f"{name} is of an unsupported type: open it in Office or WPS "
            f"and use Save As {SAVE_AS[suffix]} or PDF.",
            f"{name} 的格式不受支持：请用 Office 或 WPS 打开，另存为 {SAVE_AS[suffix]} 或 PDF。",
        )
    if suffix not in READERS:
        raise BadFile(
            f"{name} is of an unsupported type: use {', '.join(SUFFIXES)}.",
            f"{name} 的格式不受支持：请使用 {'、'.join(SUFFIXES)}。",
        )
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
        raise BadFile(
            f"{name} is empty: no text was found in it.", f"{name} 是空的：其中没有找到文字。"
        )
    return blocks
