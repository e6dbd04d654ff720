"""LaTeX tables, which exam papers are full of, as Markdown tables."""

import re

# Code comes first, so that a table shown as an example is passed over.
_TABLE = re.compile(
    r"(?P<fence>```+|~~~+).*?(?:(?P=fence)|\Z)|`[^`\n]*`|\\\\"
    r"|(?:\$\$\s*)?\\begin\{tabular\}\s*\{(?:[^{}]|\{[^{}]*\})*\}"
    r"(?P<body>(?:(?!\\begin\{tabular\}).){0,8000}?)\\end\{tabular\}(?:\s*\$\$)?",
    re.DOTALL,
)
_PIECE = re.compile(r"\$[^$]+\$|\\.|.", re.DOTALL)
_RULE = re.compile(r"\\(?:hline|toprule|midrule|bottomrule|cline\s*\{[^{}]*\})")
_SPAN = re.compile(r"\\multi(row|column)\s*(?:\[\w\])?\{\s*(\d\d?)\s*\}\s*\{[^{}]*\}\s*\{(.*)\}")
_WIDEST_CELL = 20


def pipe_tables(markdown: str) -> str:
    if "\\begin{tabular}" not in markdown:
        return markdown
    return _TABLE.sub(lambda found: _table(found["body"]) if found["body"] else found[0], markdown)


def _table(body: str) -> str:
    written = [[""]]
    for piece in _PIECE.findall(_RULE.sub("", body)):
        if piece == "\\\\":
            written.append([""])
        elif piece == "&":
            written[-1].append("")
        else:
            written[-1][-1] += "\\|" if piece == "|" else piece
    rows = [[part for cell in row for part in _cells(" ".join(cell.split()))] for row in written]
    rows = [row for row in rows if any(row)]
    if not rows:
        return ""
    width = max(map(len, rows))
    rows[0] += [""] * (width - len(rows[0]))
    rows.insert(1, ["-"] * width)
    return "\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n"


def _cells(cell: str) -> list[str]:
    """Markdown has no merged cells, so the first of them takes the content."""
    if not (span := _SPAN.fullmatch(cell)):
        return [cell]
    width = min(int(span[2]), _WIDEST_CELL) if span[1] == "column" else 1
    return [_cells(span[3].strip())[0], *[""] * (width - 1)]
