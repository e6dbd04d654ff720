"""Writes a tree as LaTeX just as it stands, with nothing worked out or reordered."""

import re

from graph.maths.notation import GREEK, Tree, letters

# Besides what is read, a tree may hold "·" and "÷", whose signs are always written.
RANK = {"+": 1, "-": 1, "*": 2, "·": 2, "÷": 2, "neg": 2, "/": 3, "^": 4, "!": 4, "%": 4, "°": 4}
SIGNS = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "=": "=", "<": "<", ">": ">"}
_NAMES = {"π": r"\pi", "∞": r"\infty", "e": "e", "i": "i"}
_NAMES |= {letter: f"\\{name}" for name, letter in GREEK.items()}
_AROUND = {
    "!": "{}!",
    "%": r"{}\%",
    "°": r"{}^\circ",
    "sqrt": r"\sqrt{{{}}}",
    "cbrt": r"\sqrt[3]{{{}}}",
    "abs": r"\left|{}\right|",
    "exp": "e^{{{}}}",
}


def bracketed(text: str) -> str:
    return rf"\left({text}\right)" if r"\frac" in text else f"({text})"


def _operand(tree: Tree, rank: int, *, first: bool = False) -> str:
    text = latex(tree)
    loose = RANK.get(tree[0], 4 if tree[0] == "exp" else 5) < rank
    return bracketed(text) if loose or (text[0] == "-" and not first) else text


def _product(tree: Tree) -> str:
    left = _operand(tree[1], 2, first=True)
    right = _operand(tree[2], 3 if tree[0] == "÷" or tree[2][0] == "÷" else 2)
    if tree[0] == "÷":
        return rf"{left} \div {right}"
    symbolic = letters(tree) or re.search(r"\\sqrt|\\pi|\b[ei]\b", right)
    signed = tree[0] == "·" or tree[1][0] == "÷" or left in ("0", "1")
    if signed or not symbolic or re.match(r"[\d.]|\\frac", right):
        sign = r"\cdot" if letters(tree) else r"\times"
        return f"{left} {sign} {right}"
    apart = right[0] == "e" or (left[-1].isalpha() and right[0].isalpha())
    return f"{left} {right}" if apart else left + right


def latex(tree: Tree) -> str:
    head = tree[0]
    if head == "num":
        return str(tree[1])
    if head == "var":
        return _NAMES.get(tree[1]) or re.sub(r"_(\d+)", r"_{\1}", tree[1])
    if head in _NAMES:
        return _NAMES[head]
    if head in SIGNS:
        return f"{latex(tree[1])} {SIGNS[head]} {latex(tree[2])}"
    if head in ("+", "-"):
        return f"{latex(tree[1])} {head} {_operand(tree[2], 2)}"
    if head in ("*", "·", "÷"):
        return _product(tree)
    if head == "neg":
        return f"-{_operand(tree[1], 2)}"
    if head == "/":
        return rf"\frac{{{latex(tree[1])}}}{{{latex(tree[2])}}}"
    if head == "^":
        return f"{_operand(tree[1], 5)}^{{{latex(tree[2])}}}"
    if head in _AROUND:
        return _AROUND[head].format(_operand(tree[1], 5) if head in RANK else latex(tree[1]))
    return f"\\{head}{latex(tree[1]) if tree[1][0] == 'abs' else bracketed(latex(tree[1]))}"
