"""Fractions, roots and sums, which a PDF holds only as letters above and below a mark."""

from knowledge.readers.pdf.layout import Piece, rows, script, spell

OPERATORS = frozenset("∑∏⋃⋂∫√")


def stack(pieces: list[Piece], rules: list[Piece]) -> list[Piece]:
    """Each stack becomes one piece, innermost first."""
    marks = [(p.right - p.left, p) for p in pieces if p.text in OPERATORS - {"√"}]
    # A drawing of thousands of strokes holds no formulas, and would be slow to search.
    marks += [(rule.right - rule.left, rule) for rule in rules[:1000]]
    for _, mark in sorted(marks, key=lambda entry: entry[0]):
        made = _limits(mark, pieces) if mark.text else _bar(mark, pieces)
        if made:
            used = set(map(id, made[1]))
            pieces = [piece for piece in pieces if id(piece) not in used] + [made[0]]
    return pieces


def _limits(sign: Piece, pieces: list[Piece]) -> tuple[Piece, list[Piece]] | None:
    # An integral has its limits beside it; a sum has them above and below.
    reach = (1.0 if sign.text == "∫" else 0.3) * sign.size
    near = [
        piece
        for piece in pieces
        if piece.size < 0.85 * sign.size
        and sign.left - 0.3 * sign.size < (piece.left + piece.right) / 2 < sign.right + reach
        and 0.7 < abs(piece.base - sign.base) / sign.size < 1.7
    ]
    if not near:
        return None
    lower = script("_", _text([piece for piece in near if piece.base > sign.base]))
    upper = script("^", _text([piece for piece in near if piece.base < sign.base]))
    size = min(max(piece.size for piece in near) / 0.75, sign.size)
    right = max(piece.right for piece in (sign, *near))
    return Piece(f"{sign.text}{lower}{upper} ", sign.left, right, sign.base, size), [
        sign,
        *near,
    ]


def _bar(rule: Piece, pieces: list[Piece]) -> tuple[Piece, list[Piece]] | None:
    near = [piece for piece in pieces if -1.1 < (piece.base - rule.base) / piece.size < 1.6]
    size = max((p.size for p in near if p.left < rule.right and rule.left < p.right), default=0)
    # Powers and indices are small, but as far from the bar as the letters that bear them.
    near = [
        piece
        for piece in pieces
        if -1.1 * size < piece.base - rule.base < (2.3 if piece.text[0] in "∑∏" else 1.5) * size
    ]
    within = [p for p in near if rule.left - 1 < p.left and p.right < rule.right + 1.5]
    above = [piece for piece in within if piece.base < rule.base]
    below = [piece for piece in within if piece.base > rule.base]
    if not below or any(piece.garbled for piece in within):
        return None
    main = max(below, key=lambda piece: piece.size)
    for sign in near:
        if sign.text == "√" and abs(sign.right - rule.left) < 0.3 * sign.size:
            text = "√" + _grouped(_text(below))
            return Piece(text, sign.left, rule.right, main.base, main.size), [sign, *below]
    # The bar of a fraction is as wide as its content; a table's rule is wider.
    slack = rule.right - rule.left - max(p.right for p in within) + min(p.left for p in within)
    if not above or slack > 0.7 * main.size or rule.right - rule.left > 25 * main.size:
        return None
    top, bottom = _text(above), _text(below)
    if "  " in top + bottom:
        return None
    text = f"{_grouped(top)}/{_grouped(bottom)}"
    base = rule.base + 0.27 * main.size
    return Piece(text, rule.left, rule.right, base, main.size, stacked=True), within


def _text(pieces: list[Piece]) -> str:
    return " ".join(map(spell, rows(pieces)))


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdigit() else f"({text})"
