"""Bytes to text, for the encodings that teachers' editors save in."""

import codecs
import re

from knowledge.errors import BadFile
from knowledge.readers.limits import check_text

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")


def decode(content: bytes, name: str) -> str:
    """The text, with every line ending as a line feed. Refuses what it would have to misread."""
    text = None if content.startswith(_SIGNATURES) else _decode(content)
    if text is None and b"\0" not in content and not content.startswith(_SIGNATURES):
        raise BadFile.of("file_unknown_encoding", name=name)
    text = text and _COLOUR.sub("", text.rstrip("\0"))
    if text is None or len(_CONTROL.findall(text)) > len(text) / 20:
        raise BadFile.of("file_binary", name=name)
    check_text(len(text), name)
    return _LINE_END.sub("\n", _CONTROL.sub("", text)).replace("\ufeff", "")


def _decode(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return _attempt(content, encoding)
    text = _attempt(content, "utf-8")
    if text is not None and text.rstrip("\0").count("\0") <= 1 + len(text) / 1000:
        return text
    # Most bytes decode as something in these, so the result has to look like writing too.
    guesses = ("utf-16-le", "utf-16-be") if b"\0" in content else ("gb18030", "utf-16-le")
    texts = [text for encoding in guesses if (text := _attempt(content, encoding))]
    return next((text for text in texts if _is_writing(text)), None)


def _attempt(content: bytes, encoding: str) -> str | None:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError:
        return None


def _is_writing(text: str) -> bool:
    """Whether the characters beyond ASCII are mostly those of everyday Chinese."""
    wide = "".join(character for character in text[:20_000] if not character.isascii())
    common = len(wide.encode("gb2312", "ignore").decode("gb2312"))
    if common >= 0.85 * len(wide):
        return True
    # Traditional characters are outside GB2312, but real text has Chinese punctuation.
    return sum(map(wide.count, "，。、：；？")) >= len(wide) / 40
