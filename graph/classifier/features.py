"""Turns a message into the features that the intent classifier weighs."""

import re
import tomllib
import unicodedata
from functools import cache
from itertools import pairwise
from pathlib import Path

FOLDER = Path(__file__).parent
# Only this many characters at each end of a long message are read. The request is usually there.
_ENDS = 70

_TOKEN = re.compile(r"[a-z]+|\d+(?:\.\d+)?|[一-鿿]|[=+^$%\\?]")
_SPELLED = {"u": "you", "ur": "your", "r": "are", "im": "i", "whats": "what", "wat": "what"}
_SHAPES = {
    "clock": re.compile(r"\d\s*[ap]m\b|\d:\d\d|\bat \d|[\d一两三四五六七八九十]点"),
    "maths": re.compile(r"[=^\\√∫]|\d\s*[+*/×÷]\s*\d|\d[xy]\b"),
    "amount": re.compile(r"\d.*(?:how (?:many|much|long|far)|多少|几|求)"),
    "self": re.compile(r"\b(?:i|im|me|my|myself)\b|我|自己"),
    "impersonal question": re.compile(
        r"^(?!.*(?:\b(?:i|im|me|my|you|your|u|ur)\b|[我你您]))"
        r".*(?:\b(?:what|who|when|where|which|why|how)\b|什么|哪|谁|多少|何|啥)"
    ),
}


def features(text: str) -> dict[str, float]:
    """Each feature with its strength, scaled so that length alone adds no confidence."""
    if len(text) > 2 * _ENDS:
        text = f"{text[:_ENDS]} {text[-_ENDS:]}"
    text = re.sub(r"['’]|\s+(?=\s)", "", unicodedata.normalize("NFKC", text).lower())
    text = text.replace("\n", " ")
    tokens = ["0" if t[0].isdigit() else _SPELLED.get(t, t) for t in _TOKEN.findall(text)]
    pairs = list(pairwise(["<", *tokens, ">"]))
    found = dict.fromkeys(tokens, 1.0) | {f"{a} {b}": 0.7 for a, b in pairs}
    for word in tokens:
        if len(word) > 3:
            # Four-letter pieces still match when a word is inflected or misspelt.
            edged = f"<{word}>"
            found |= {f"~{edged[at : at + 4]}": 0.4 for at in range(len(word) - 1)}
    kinds = _kinds()
    chinese = [a + b for a, b in pairs if a > "z"]
    chinese += [a + b + c for (a, b), (_, c) in pairwise(pairs) if a > "z"]
    for word in (*tokens, *chinese):
        if kind := kinds.get(word) or kinds.get(word.removesuffix("s")):
            found[f"#{kind}"] = 2.0
    found |= {f"#{name}": 1.2 for name, shape in _SHAPES.items() if shape.search(text)}
    found[f"#length {min(len(tokens).bit_length(), 6)}"] = 1.0
    scale = sum(strength**2 for strength in found.values()) ** -0.5
    return {name: strength * scale for name, strength in found.items()}


@cache
def _kinds() -> dict[str, str]:
    lists = tomllib.loads((FOLDER / "words.toml").read_text("utf-8"))
    return {word: kind for kind, words in lists.items() for word in words.split()}
