"""Answers that tell nothing term by term: a reaction, a ratio, a list, an electron configuration.

Their numbers are small, and come up in every hint. Only all the terms together are the answer.
"""

import re

_MARKUP = re.compile(r"\\(?:x\w+|overset|stackrel)\{[^{}]{0,40}\}|\\[A-Za-z]+|\((?:aq|[slg])\)")
_SPECIES = r"\d{0,2}(?:[A-Z(][A-Za-z\d()]{0,20})"
_REACTION = re.compile(rf"{_SPECIES}(?: ?[+→=⇌] ?{_SPECIES}){{2,11}}")
_NUMBER = r"-?\d[\d./]{0,15}"
_LIST = re.compile(rf"\[?{_NUMBER}(?:(?: ?: ?{_NUMBER}){{1,9}}|(?: ?, ?{_NUMBER}){{2,19}})\]?")
_SHELLS = re.compile(r"\d[spdf]\d{1,2}(?: \d[spdf]\d{1,2}){1,19}")


def _flat(text: str) -> str:
    """Without the markup, subscripts and signs that change from one writer to the next."""
    text = re.sub(r"\\x(?:longequal|rightarrow)\{[^{}]{0,40}\}", "=", text)
    text = re.sub(r"\^\((\d{1,2})\)", r"\1", _MARKUP.sub("", text))
    text = re.sub(r"(?<=\d) ?(?:∶|比|\bto\b) ?(?=\d)", ":", text)
    return re.sub(r"[_{}^↑↓*]", "", text).strip()


def terms_of(answer: str) -> list[str]:
    """Empty unless the answer, made plain, is of such a kind."""
    flat = _flat(answer)
    if _REACTION.fullmatch(flat) and re.search("[→=⇌]", flat):
        terms = re.split(r" ?[+→=⇌] ?", flat)
        # "F = A + B" is algebra. A reaction has a formula with several atoms.
        return terms if any(re.search(r"[A-Za-z)][\dA-Z]", term) for term in terms) else []
    if _LIST.fullmatch(flat) or _SHELLS.fullmatch(flat):
        return re.split(r"[ ,:]+", flat.strip("[]"))
    return []


def has_all(text: str, terms: list[str]) -> bool:
    """Whether a line has every term: numbers in their order, and a reaction's in any."""
    own = [rf"(?<![\da-z./]){re.escape(term.lower())}(?![\da-z/]|\.\d)" for term in terms]
    text = _flat(text).lower()
    if any(character.isupper() for character in "".join(terms)):
        return any(all(re.search(each, line) for each in own) for line in text.splitlines())
    return re.search(r"(?:[ ,:<>、]|and){1,6}".join(own), text) is not None
