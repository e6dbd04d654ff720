"""Reads plain, Unicode and LaTeX maths into trees of plain data. No text is ever executed."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

# ["num", "1.5"], ["var", "x"], or an operator or function followed by its operands.
Tree = list[Any]
MAX_FORMULA = 500
MAX_SYMBOLS = 200
MAX_TEXT = 20_000
FUNCTIONS = (
    "arcsin|arccos|arctan|sinh|cosh|tanh|sqrt|cbrt|sin|cos|tan|cot|sec|csc|exp|abs|log|ln|lg"
)
GREEK = {"alpha": "α", "beta": "β", "theta": "θ", "lambda": "λ", "omega": "ω", "Delta": "Δ"}
RELATION = re.compile("([=≈≠≤≥<>])")
SYMBOLS = {
    **GREEK,
    **{"times": "*", "cdot": "*", "div": "÷", "pm": "±", "pi": "π", "infty": "∞", "circ": "°"},
    **{"le": "≤", "leq": "≤", "leqslant": "≤", "ge": "≥", "geq": "≥", "geqslant": "≥"},
    **{"ne": "≠", "neq": "≠", "approx": "≈", "lt": "<", "gt": ">", "cup": "∪", "in": "∈"},
    **{"to": "→", "rightarrow": "→", "Rightarrow": "→", "implies": "→", "int": "∫"},
    **{"left": "", "right": "", "displaystyle": "", "quad": "; ", "qquad": "; "},
    **{"dfrac": r"\frac", "tfrac": r"\frac"},
    **{name: f" {name} " for name in FUNCTIONS.split("|")},
}
SIGNS = str.maketrans("×·⋅∙✕−–⁄⩽⩾⇒′’\t", "*****--/≤≥→'' ")
TOKEN = re.compile(
    r"(?:1|\d+\.\d+)e-\d+|\d+\.?\d*(?:e[+-]?\d\d+|e\d)?|\.\d+|"
    rf"\\frac|{FUNCTIONS}|pi|[A-Za-zα-ωΔ](?:_\d+|_\{{\d+\}})?|\S",
    re.ASCII,
)
CLOSING = {"(": ")", "[": "]", "{": "}"}


class MathsError(Exception):
    """Says in a sentence why something was not worked out."""


def plain(text: str) -> str:
    """One spelling for each sign, with the prose around it left readable."""
    text = re.sub("[⁰¹²³⁴-⁹⁻ⁿ]+", lambda m: f"^({m[0]})", text[:MAX_TEXT])
    text = re.sub("[₀-₉]+", lambda m: f"_{m[0]}", text)
    text = re.sub(r"((?<!\d)\d+)?([¼-¾⅐-⅞])", lambda m: f"({m[1] or 0}+{m[2]})", text)
    text = unicodedata.normalize("NFKC", text.replace("，", ", "))[:MAX_TEXT]
    text = re.sub(r"(?<![\w)])\*\*([^*\n]{1,200})\*\*(?![\d(])", r"\1", text, flags=re.ASCII)
    text = re.sub(r"(?<=[\w)])\*\*(?=[\w(-])", "^", text, flags=re.ASCII).replace("**", "")
    text = re.sub(r"\\\\|\\(?:begin|end)\{[a-z*]+\}", "\n", text.translate(SIGNS))
    text = re.sub(r"\\(?:text|mathrm|mathbf|boxed|operatorname)\{([^{}]*)\}", r" \1 ", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda m: SYMBOLS.get(m[1], m[0]), text)
    text = re.sub(r"\\[()\[\],;! ]|\\?\$|&(?==)", " ", text.replace("{,}", ","))
    for old, new in (
        *(("\\%", "%"), ("\\{", "{"), ("\\}", "}"), ("^{°}", "°"), ("^°", "°"), ("<=", "≤")),
        *((">=", "≥"), (" !=", "≠"), ("=>", "→"), ("->", "→"), ("==", "="), ("根号", "√")),
    ):
        text = text.replace(old, new)
    grouped = r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d)"
    return re.sub(" +", " ", re.sub(grouped, lambda m: m[0].replace(",", ""), text))


def parse(text: str) -> Tree:
    """The tree of one expression, already made plain."""
    if len(text) > MAX_FORMULA:
        raise MathsError(f"That formula is too long: the limit is {MAX_FORMULA} characters.")
    for word in re.findall("[A-Za-z]{2,}", re.sub(rf"\\frac|{FUNCTIONS}|pi", " ", text)):
        if is_word(word):
            raise MathsError(f"I cannot read “{word}” as maths.")
    text = re.sub(r"(?<=\d) x (?=\d)|(?<=\d)x(?=\d\d|[4-9])", "*", text)
    text = re.sub(
        r"(?<![\w.^/])(\d+)(?: (\d+)/(\d+)(?![\w.^])| ?\\frac\{(\d+)\}\{(\d+)\})", _mixed, text
    )
    reader = _Reader(TOKEN.findall(text))
    if len(reader.tokens) > MAX_SYMBOLS:
        raise MathsError(f"That formula is too long: the limit is {MAX_SYMBOLS} symbols.")
    try:
        tree = reader.sum()
    except RecursionError:
        raise MathsError("That formula is nested too deeply.") from None
    if reader.peek():
        raise MathsError(f"I cannot read “{reader.peek()}” there.")
    return tree


def _mixed(match: re.Match[str]) -> str:
    whole, top, bottom = (part for part in match.groups() if part)
    return f"({whole}+{top}/{bottom})" if int(top) < int(bottom) else match[0]


def is_word(letters: str) -> bool:
    """Tells "is" and "cm" from products such as "xy" and "ac"."""
    return len(letters) > 1 and not re.fullmatch(
        "[abc]{1,3}|[abckm]?[xyz]{1,3}e?|mn|pq|uv", letters
    )


def read(text: str) -> Tree | None:
    try:
        return parse(text)
    except MathsError:
        return None


def nodes(tree: Tree) -> Iterator[Tree]:
    yield tree
    for part in tree[1:]:
        if isinstance(part, list):
            yield from nodes(part)


def letters(*trees: Tree) -> set[str]:
    return {node[1] for tree in trees for node in nodes(tree) if node[0] == "var"}


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.in_bars = False

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self) -> str:
        if not self.tokens:
            raise MathsError("The formula ends too early.")
        return self.tokens.pop()

    def skip(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def sum(self) -> Tree:
        tree = self.product()
        while self.peek() in ("+", "-"):
            tree = [self.take(), tree, self.product()]
        return tree

    def product(self) -> Tree:
        tree = self.quotient()
        while self.peek() in ("*", "÷"):  # 1/2 ÷ 3/4 divides two fractions
            tree = ["*" if self.take() == "*" else "/", tree, self.quotient()]
        return tree

    def quotient(self) -> Tree:
        tree = self.signed()
        while True:
            if self.skip("/"):
                tree = ["/", tree, self.signed()]
            elif self.follows():
                tree = ["*", tree, self.power()]
            else:
                return tree

    def follows(self) -> bool:
        """Whether a factor comes next with no sign before it."""
        token = self.peek()
        return token[:1].isalpha() or (
            token in (*CLOSING, "√", "\\frac", "" if self.in_bars else "|") and bool(token)
        )

    def signed(self) -> Tree:
        if self.skip("-"):
            return ["neg", self.signed()]
        self.skip("+")
        return self.power()

    def power(self) -> Tree:
        tree = self.atom()
        while self.peek() in ("!", "%", "°"):
            tree = [self.take(), tree]
        return ["^", tree, self.signed()] if self.skip("^") else tree

    def group(self, closing: str) -> Tree:
        outer, self.in_bars = self.in_bars, closing == "|"
        tree = self.sum()
        self.in_bars = outer
        if not self.skip(closing):
            raise MathsError(f"A closing “{closing}” is missing.")
        return tree

    def argument(self) -> Tree:
        if self.peek().isdigit() and len(digits := self.peek()) > 1:  # \frac12
            self.tokens[-1:] = [digits[1:], digits[0]]
        return self.atom()

    def function(self, name: str) -> Tree:
        base = self.atom() if name == "log" and self.skip("_") else None
        power = self.atom() if self.skip("^") else None
        if self.peek() in CLOSING:
            inner = self.atom()
        else:
            inner = self.signed()
            while re.fullmatch("[a-zα-ω]", self.peek()):
                inner = ["*", inner, self.power()]
            if self.peek() == "/":
                if ["π"] not in nodes(inner):
                    raise MathsError(f"Put brackets around the argument of {name}.")
                inner = [self.take(), inner, self.power()]
        if power and power[0] != "num":
            raise MathsError("Write an inverse function as arcsin, arccos or arctan.")
        tree = ["/", ["ln", inner], ["ln", base]] if base else [name, inner]
        return ["^", tree, power] if power else tree

    def atom(self) -> Tree:
        token = self.take()
        if re.match(r"\.?[0-9]", token):
            if re.search(r"e[+-]?\d{4}", token):
                raise MathsError("That number is too large to work out.")
            return ["num", token]
        if token in CLOSING or token == "|":
            return self.group(CLOSING[token]) if token != "|" else ["abs", self.group("|")]
        if token == "\\frac":
            return ["/", self.argument(), self.argument()]
        if token in ("sqrt", "√"):
            if self.skip("["):
                degree = self.group("]")
                return ["^", self.atom(), ["/", ["num", "1"], degree]]
            return ["sqrt", self.atom()]
        if re.fullmatch(FUNCTIONS, token):
            return self.function(token)
        if token in ("π", "pi", "e", "i", "∞"):
            return ["π" if token == "pi" else token]
        if re.match("[A-Za-zα-ωΔ]", token):
            return ["var", re.sub("[{}]", "", token)]
        raise MathsError(f"I cannot read “{token}” there.")
