"""LaTeX as a Word equation, by way of latex2mathml's MathML."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

MAX_FORMULA = 2000
NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/math"

# For each MathML layout: Word's element, and the names of its children in MathML's order.
_LAYOUTS = {
    "mfrac": ("f", "num", "den"),
    "msup": ("sSup", "e", "sup"),
    "msub": ("sSub", "e", "sub"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munderover": ("sSubSup", "e", "sub", "sup"),
    "munder": ("limLow", "e", "lim"),
    "mover": ("limUpp", "e", "lim"),
}
_ACCENTS = dict(zip("→^~˙¨¯", "\u20d7\u0302\u0303\u0307\u0308\u0305", strict=True))
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:align(?:ed)?|gather(?:ed)?|split)\*?\}")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the characters that XML cannot hold."""
    return _NOT_XML.sub("", text)


def equation(latex: str) -> str:
    """An `oMath` element. A formula that cannot be read keeps its words and symbols."""
    body = ""
    if len(latex) <= MAX_FORMULA:
        try:
            body = _word(convert_to_element(_ALIGNED.sub(r"\1{matrix}", latex)))
        except Exception:  # the library's errors have no common base
            body = ""
    body = body or _run(latex.translate(str.maketrans("{}\\", "() ")), upright=True)
    return f'<m:oMath xmlns:m="{NAMESPACE}">{body}</m:oMath>'


def _word(node: Element) -> str:
    tag, parts = node.tag, [_word(child) for child in node]
    if tag == "mspace":
        return _run("\u2003" if node.get("width", "").startswith(("1", "2")) else " ", upright=True)
    if not parts:
        text = _text(node)
        # As ordinary text, a lone operator or bracket is no syntax error to LibreOffice.
        return _run(text, upright=tag != "mi" or len(text) > 1 or not text.isalpha())
    if tag == "msqrt" or (tag == "mroot" and len(parts) == 2):
        if tag == "mroot":
            return _tag("rad", _tag("deg", parts[1]), _tag("e", parts[0]))
        hidden = '<m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>'
        return _tag("rad", hidden, _tag("e", *parts))
    if tag == "mover" and (mark := _text(node[-1])) in (*_ACCENTS, "―"):
        if mark == "―":
            return _tag("bar", '<m:barPr><m:pos m:val="top"/></m:barPr>', _tag("e", parts[0]))
        return _tag("acc", _tag("accPr", f'<m:chr m:val="{_ACCENTS[mark]}"/>'), _tag("e", parts[0]))
    if tag == "msup" and _text(node[-1]) in ("′", "″", "‴"):
        return "".join(parts)  # a prime is raised already
    if tag == "msub" and _text(node[0]) in ("lim", "max", "min"):
        tag = "munder"
    if tag in _LAYOUTS and len(parts) == len(_LAYOUTS[tag]) - 1:
        name, *slots = _LAYOUTS[tag]
        no_bar = '<m:fPr><m:type m:val="noBar"/></m:fPr>' * (node.get("linethickness") == "0")
        return _tag(name, no_bar, *map(_tag, slots, (part or _run(" ") for part in parts)))
    if tag == "mtable":
        width = max(map(len, node))
        rows = [[*map(_word, row), *[""] * (width - len(row))] for row in node]
        cells = [[_tag("e", cell or _run(" ")) for cell in row] for row in rows]
        return _tag("m", *(_tag("mr", *row) for row in cells))
    if len(parts) > 1 and node[0].get("form") == "prefix":
        closed = node[-1].get("form") == "postfix"
        left, right = html.escape(_text(node[0])), html.escape(_text(node[-1])) if closed else ""
        fences = _tag("dPr", f'<m:begChr m:val="{left[:1]}"/><m:endChr m:val="{right[:1]}"/>')
        if len(left) <= 1 and len(right) <= 1:
            return _tag("d", fences, _tag("e", *parts[1 : -1 if closed else None]))
    return "".join(parts)


def _text(node: Element) -> str:
    """A command that the library does not know comes back as it was typed."""
    return printable(html.unescape(node.text or "")).lstrip("\\")


def _run(text: str, *, upright: bool = True) -> str:
    style = "<m:rPr><m:nor/></m:rPr>" if upright else ""
    words = f'<m:t xml:space="preserve">{html.escape(printable(text))}</m:t>'
    return _tag("r", style, words) if text else ""


def _tag(name: str, *inside: str) -> str:
    return f"<m:{name}>{''.join(inside)}</m:{name}>"
