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
        raise BadFile(
            f"{name} is too large: the limit is {MAX_MEGABYTES} MB.",
            f"{name} 太大：上限是 {MAX_MEGABYTES} MB。",
        )
    if not size:
        raise BadFile(f"{name} is empty.", f"{name} 是空文件。")


def check_text(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise BadFile(
            f"{name} has too much text: the limit is {MAX_CHARACTERS:,} characters.",
            f"{name} 的文字太多：上限是 {MAX_CHARACTERS:,} 个字符。",
        )


def check_rows(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise BadFile(
            f"{name} has too many rows: the limit is {MAX_ROWS:,}.",
            f"{name} 的行数太多：上限是 {MAX_ROWS:,} 行。",
        )


def encrypted(name: str) -> BadFile:
    return BadFile(
        f"{name} is encrypted: remove its password and save it again.",
        f"{name} 已加密：请去掉密码后重新保存。",
    )


def broken(name: str) -> BadFile:
    return BadFile(
        f"{name} is broken or incomplete: open it and save it again.",
        f"{name} 已损坏或不完整：请打开后重新保存。",
    )


def mismatched(name: str, kind: str) -> BadFile:
    return BadFile(
        f"{name} is not a {kind} file: its content does not match its extension.",
        f"{name} 不是 {kind} 文件：内容与扩展名不符。",
    )


def illegible(name: str) -> BadFile:
    return BadFile(f"{name} has no writing that can be read.", f"{name} 中没有能识别的文字。")


def unreadable(name: str, error: OSError) -> BadFile:
    return BadFile(
        f"{name} cannot be read: {error.strerror}.", f"{name} 无法读取：{error.strerror}。"
    )


def check_package(content: bytes, name: str, kind: str) -> None:
    """Refuses what is not a sound docx, pptx or xlsx, before a parser sees it."""
    if content.startswith(OLE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise encrypted(name)
        raise BadFile(
            f"{name} is in an old Office format: open it and use Save As .{kind}.",
            f"{name} 是旧版 Office 格式：请打开后另存为 .{kind}。",
        )
    if not content.startswith(ZIP):
        raise mismatched(name, f".{kind}")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            if not any(part.startswith(_FOLDERS[kind]) for part in package.namelist()):
                raise mismatched(name, f".{kind}")
            _unpack(package, name)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise broken(name) from None


def _unpack(package: zipfile.ZipFile, name: str) -> None:
    if len(package.infolist()) > MAX_PARTS:
        raise BadFile(
            f"{name} has too many parts: the limit is {MAX_PARTS:,}.",
            f"{name} 内含的文件太多：上限是 {MAX_PARTS:,} 个。",
        )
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
                        f"the limit is {MAX_UNPACKED_MEGABYTES} MB.",
                        f"{name} 解压后太大：上限是 {MAX_UNPACKED_MEGABYTES} MB。",
                    )
                if part.filename.endswith((".xml", ".rels")) and b"<!ENTITY" in piece:
                    raise BadFile(
                        f"{name} declares XML entities, which Office never writes.",
                        f"{name} 含有 XML 实体声明，不是 Office 正常保存的文件。",
                    )
