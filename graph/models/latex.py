r"""Mends LaTeX that a model wrote into a JSON string without doubling its backslashes.

`\sqrt` is no JSON escape, so it can only be LaTeX. `\neq` and `\tau` are valid JSON, for a line
break or a tab and then some letters, so those are told apart by the letters and their place.
"""

import re
from bisect import bisect

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[a-zA-Z]+|.)", re.S)
_DOUBLED = re.compile(r"(?<!\\)(?:\\\\)+[a-zA-Z]{2}")
# A server that parsed the arguments itself may write the \b of \beta as a number.
_RECODED = re.compile(r"(?<!\\)\\u000([8cC])(?=[a-zA-Z])")
_COMMAND = re.compile(
    r"[bfr][a-zA-Z]+"
    r"|t(?:au|anh?|heta|imes|o|op|ilde|frac|binom|ag|t|iny|woheadrightarrow|riangle[a-z]*"
    r"|herefore|hick(?:sim|approx)|hinspace|ext(?:[a-z]{2}|normal|style|color|degree|circled)?)"
    r"|n(?:eq|abla|ot|otin|otag|eg|mid|[lg]eq(?:slant)?|less|gtr|parallel|cong|sim|equiv|exists"
    r"|su[bp]set(?:eq)?|[lL]eftarrow|[rR]ightarrow|[ew]arrow|ewline|onumber|olimits|atural)"
)
# `\nu`, `\ne` and `\ni` could also be a line break followed by the letter u, e or i.
_DOUBTFUL = ("nu", "ne", "ni")
_FORMULA = re.compile(
    r"\$\$.{1,500}?\$\$|\$[^$]+\$|\\\((?:(?!\\\().){1,500}?\\\)|\\\[(?:(?!\\\[).){1,500}?\\\]", re.S
)
# A line seldom ends in an operator, a command, Planck's h, or a word and one space.
_MID_LINE = re.compile(r"(?:^[\"']|[=+*/({^_]|\\(?![nt])[a-zA-Z]+|\bh|[^\s.,:;!?] )\Z")


def with_backslashes_doubled(literal: str) -> str:
    """Takes a JSON string as it was written, with its quotes."""
    literal = _RECODED.sub(lambda at: r"\b" if at[1] == "8" else r"\f", literal)
    careful = bool(_DOUBLED.search(literal))
    has_rows = not careful and "\\begin{" in literal
    formulas = list(_FORMULA.finditer(literal))

    def mended(at: re.Match[str]) -> str:
        name = at[1]
        if name == "\\":
            return at[0] * 2 if has_rows else at[0]
        if name == "'":
            return at[0] if literal[0] == "'" else "'"
        if name in _DOUBTFUL:
            is_latex = not careful and _is_symbol(literal, at, formulas)
        elif name[0] in "bfnrt":
            is_latex = bool(_COMMAND.fullmatch(name)) and not literal.startswith(
                r"\neq.", at.start()
            )
        else:
            is_latex = not re.fullmatch(r'["/]|u[0-9a-fA-F]{4}', name)
        return f"\\{at[0]}" if is_latex else at[0]

    return _ESCAPE.sub(mended, literal)


def _is_symbol(literal: str, at: re.Match[str], formulas: list[re.Match[str]]) -> bool:
    after = literal[at.end() : at.end() + 2]
    # "e.g.", the items "e)" and "i.", and "i = 1": a relation is never followed by these.
    if at[1] != "nu" and re.match(r"[.),:]| ?=", after):
        return False
    begun = bisect(formulas, at.start(), key=re.Match.start)
    if begun and at.start() < (formula := formulas[begun - 1]).end():
        # A displayed formula that ends with a line break also begins with one.
        return not (at.start() == formula.start() + 2 and formula[0][:-2].endswith(r"\n"))
    return bool(_MID_LINE.search(literal, max(at.start() - 20, 0), at.start()))
