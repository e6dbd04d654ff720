"""Office equations (OMML) and MathML as LaTeX. Symbols stay the Unicode that they are."""

import re
from typing import Any

_OPERATORS = {"∑": "sum", "∏": "prod", "∫": "int", "∬": "iint", "∭": "iiint", "∮": "oint"}
_OPERATORS |= {"⋃": "bigcup", "⋂": "bigcap"}
_ACCENTS = {"\u20d7": "vec", "→": "vec", "\u0303": "tilde", "~": "tilde", "\u0307": "dot"}
_ACCENTS |= {"\u0308": "ddot", "\u0305": "bar", "\u0304": "bar", "¯": "bar", "‾": "bar", "^": "hat"}
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|log|ln|lg|exp|lim|max|min|det")


def tag(element: Any) -> str:
    """The name without its namespace; "" for a comment."""
    name = element.tag
    return name.rpartition("}")[2].rpartition(":")[2] if isinstance(name, str) else ""


def value(element: Any, path: str, attribute: str = "val") -> str | None:
    """An attribute of the element at `path`, whatever the namespaces."""
    if element is not None and path:
        element = element.find("/".join(f"{{*}}{step}" for step in path.split("/")))
    pairs = () if element is None else element.attrib.items()
    return next((text for key, text in pairs if key.rpartition("}")[2] == attribute), None)


def formula(latex: str) -> str:
    return f"${' '.join(latex.split())}$" if latex.strip() else ""


def omml(element: Any) -> str:
    kind = tag(element)

    def part(name: str) -> str:
        return "".join(map(omml, element.findall(f"{{*}}{name}")))

    def option(name: str, default: str) -> str:
        found = value(element, f"{kind}Pr/{name}")
        return default if found is None else found

    def scripts() -> str:
        pairs = (("_", part("sub")), ("^", part("sup")))
        return "".join(f"{mark}{{{text}}}" for mark, text in pairs if text)

    match kind:
        case "t":
            return _symbols(element.text or "")
        case "del" | "moveFrom":
            return ""
        case "f" if option("type", "") == "noBar":
            return rf"{{{part('num')} \atop {part('den')}}}"
        case "f":
            return rf"\frac{{{part('num')}}}{{{part('den')}}}"
        case "sSup" | "sSub" | "sSubSup":
            return _group(part("e")) + scripts()
        case "sPre":
            return "{}" + scripts() + part("e")
        case "rad":
            degree = part("deg")
            return rf"\sqrt{f'[{degree}]' if degree else ''}{{{part('e')}}}"
        case "nary":
            sign = option("chr", "∫")
            sign = "\\" + _OPERATORS[sign] if sign in _OPERATORS else sign
            return f"{sign}{scripts()} {part('e')}"
        case "d":
            inner = option("sepChr", "|").join(map(omml, element.findall("{*}e")))
            left, right = (_symbols(option(*end)) for end in (("begChr", "("), ("endChr", ")")))
            return rf"\left{left or '.'}{inner}\right{right or '.'}"
        case "func":
            return f"{part('fName')} {part('e')}"
        case "limLow" | "limUpp":
            return f"{_group(part('e'))}{'_' if kind == 'limLow' else '^'}{{{part('lim')}}}"
        case "acc":
            return rf"\{_ACCENTS.get(option('chr', ''), 'hat')}{{{part('e')}}}"
        case "bar":
            return rf"\{'over' if option('pos', 'bot') == 'top' else 'under'}line{{{part('e')}}}"
        case "eqArr":
            return _matrix([[omml(row).replace(r"\&", "")] for row in element.findall("{*}e")])
        case "m":
            return _matrix([list(map(omml, r.findall("{*}e"))) for r in element.findall("{*}mr")])
    return "".join(map(omml, element))


def mathml(element: Any) -> str:
    kind = tag(element)
    if kind == "math":
        for note in element.iter():
            if tag(note) == "annotation" and "tex" in note.get("encoding", "").lower().split("-"):
                return note.text or ""
        if source := element.get("alttext"):
            return str(source)
    if kind in ("mi", "mn", "mo", "mtext", "ms"):
        text = _symbols("".join(element.itertext()).strip())
        return rf"\text{{{text}}}" if kind == "mtext" else text
    if kind in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if kind == "mtable":
        return _matrix([list(map(mathml, row)) for row in element])
    parts = [mathml(inner) for inner in element if tag(inner)]
    match kind, parts:
        case "mfrac", [above, below]:
            return rf"\frac{{{above}}}{{{below}}}"
        case "msqrt", _:
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mroot", [base, degree]:
            return rf"\sqrt[{degree}]{{{base}}}"
        case "mover", [base, accent] if accent in _ACCENTS:
            return rf"\{_ACCENTS[accent]}{{{base}}}"
        case "msup" | "mover", [base, above]:
            return f"{_group(base)}^{{{above}}}"
        case "msub" | "munder", [base, below]:
            return f"{_group(base)}_{{{below}}}"
        case "msubsup" | "munderover", [base, below, above]:
            return f"{_group(base)}_{{{below}}}^{{{above}}}"
        case "mfenced", _:
            left, right = element.get("open", "("), element.get("close", ")")
            return _symbols(left) + ",".join(parts) + _symbols(right)
    return "".join(parts)


def _symbols(text: str) -> str:
    if _FUNCTION.fullmatch(text):
        return f"\\{text} "
    return re.sub(r"[{}%#&$]", r"\\\g<0>", re.sub("[\u2061-\u2064]", "", text))


def _group(latex: str) -> str:
    return latex.strip() if re.fullmatch(r".|\\[a-z]+ ?", latex) else f"{{{latex}}}"


def _matrix(rows: list[list[str]]) -> str:
    return r"\begin{matrix}" + r" \\ ".join(map(" & ".join, rows)) + r"\end{matrix}"
