"""What one file may hold, and the checks that it is what its name says."""

import io
import zipfile
import zlib

from knowledge.errors import BadFile

MAX_MEGABYTES = 100
MAX_UNPACKED_MEGABYTES = 500
MAX_PARTS = 20_000
MAX_CHARACTERS = 20_000_000
MAX_ROWS = 200_000
MAX_SLIDES = 1000
MAX_OCR_PICTURES = 100

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"
_FOLDERS = {"docx": "word/", "pptx": "ppt/", "xlsx": "xl/"}


def check_size(size: int, name: str) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise BadFile(f"{name} is too large: the limit is {MAX_MEGABYTES} MB.")
    if not size:
        raise BadFile(f"{name} is empty.")


def check_text(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise BadFile(f"{name} has too much text: the limit is {MAX_CHARACTERS:,} characters.")


def check_rows(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise BadFile(f"{name} has too many rows: the limit is {MAX_ROWS:,}.")


def encrypted(name: str) -> BadFile:
    return BadFile(f"{name} is encrypted: remove its password and save it again.")


def broken(name: str) -> BadFile:
    return BadFile(f"{name} is broken or incomplete: open it and save it again.")


def check_package(content: bytes, name: str, kind: str) -> None:
    """Refuses what is not a sound docx, pptx or xlsx, before a parser sees it."""
    if content.startswith(OLE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise encrypted(name)
        raise BadFile(f"{name} is in an old Office format: open it and use Save As .{kind}.")
    mismatch = BadFile(f"{name} is not a .{kind} file: its content does not match its extension.")
    if not content.startswith(ZIP):
        raise mismatch
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            if not any(part.startswith(_FOLDERS[kind]) for part in package.namelist()):
                raise mismatch
            _unpack(package, name)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise broken(name) from None


def _unpack(package: zipfile.ZipFile, name: str) -> None:
    if len(package.infolist()) > MAX_PARTS:
        raise BadFile(f"{name} has too many parts: the limit is {MAX_PARTS:,}.")
    left = MAX_UNPACKED_MEGABYTES * 2**20
    for part in package.infolist():
        if part.flag_bits & 1:
            raise encrypted(name)
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise broken(name)
        # zipfile stops at the declared size, which may lie; other parsers read on.
        part.file_size = 2**62
        with package.open(part) as stream:
            while piece := stream.read(2**20):
                left -= len(piece)
                if left < 0:
                    raise BadFile(
                        f"{name} is too large once decompressed: "
                        f"the limit is {MAX_UNPACKED_MEGABYTES} MB."
                    )
                if part.filename.endswith((".xml", ".rels")) and b"<!ENTITY" in piece:
                    raise BadFile(f"{name} declares XML entities, which Office never writes.")
