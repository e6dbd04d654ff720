"""Compares a typed word or line with the expected one, and names the characters that differ.

Capitals, punctuation and the width of characters never count. Accents do.
"""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from graph.texts import Markdown, Texts, shorten

# The kinds of drill whose answers must be right to the letter.
EXACT = ("spell", "listen", "recite")
# A try that has this much in common with the answer is a slip in it, and not another word.
NEAR = 0.6
MAX_NAMED = 4
# Finding slips can take cubic time, so none are named in a longer answer.
MAX_UNITS = 100
BLANK = "＿＿"
# Scripts that put no spaces between words: Chinese characters and kana.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_UNIT = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_SENSES = re.compile(r"[/;；]")
_PART_OF_SPEECH = re.compile(r"\b(?:n|v[ti]?|adj|adv|prep|conj|pron)\.", re.I)


@dataclass(frozen=True, slots=True)
class Comparison:
    # "within" means that the message holds the answer among other words.
    outcome: Literal["same", "within", "near", "other"]
    # For a near miss, each stretch as it was written and as it should be. Either may be empty.
    slips: tuple[tuple[str, str], ...] = ()

    def named(self, texts: Texts) -> Markdown:
        named = [
            texts(
                "slip_swapped" if wrote and right else "slip_extra" if wrote else "slip_missing",
                wrote=shorten(wrote, 40),
                right=shorten(right, 40),
            )
            for wrote, right in self.slips[:MAX_NAMED]
        ]
        return Markdown(texts.series([*named, *["…"] * (len(self.slips) > MAX_NAMED)]))


def units(text: str) -> list[str]:
    """The words of a text. Each Chinese character is one."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _UNIT.findall(re.sub("['’]", "", folded))


def forms(answer: str, kind: str) -> list[str]:
    """The answers that are right. In a line of verse, "/" is only a line break."""
    if kind == "recite":
        return [answer]
    if kind in EXACT:
        return [answer, *answer.split("/")]
    # Splitting "1/2", "m/s" or a list would accept half of an answer.
    senses = _SENSES.split(_PART_OF_SPEECH.sub("/", answer))
    is_formula = re.search(r"[\d=]|(?<![a-z])[a-z]{1,3}/[a-z]{1,3}(?![a-z])", answer, re.I)
    return [answer] if is_formula else [answer, *senses]


def compare(given: str, answer: str, kind: str) -> Comparison:
    if kind not in EXACT:
        # Signs and points count here, as the answer may be a number.
        return Comparison("same" if _bare(given) == _bare(answer) else "other")
    mine, keys = units(given), [key for form in forms(answer, kind) if (key := units(form))]
    if mine in keys:
        return Comparison("same")
    if any(_holds(mine, key) for key in keys):
        return Comparison("within")
    pairs = [(each, key) for key in keys for each in _tries(given, key)]
    best = max(pairs, key=lambda pair: _matcher(*pair).quick_ratio(), default=None)
    if best and len(best[1]) <= MAX_UNITS and _matcher(*best).ratio() >= NEAR:
        return Comparison("near", _slips(*best))
    return Comparison("other")


def is_a_sense(given: str, answer: str) -> bool:
    """Whether it is one of the meanings that a word's answer lists."""
    return _bare(given) in {_bare(form) for form in forms(answer, "quiz")} - {""}


def shows(text: str, answer: str, kind: str) -> bool:
    found = units(text)
    return any(_holds(found, units(form)) for form in forms(answer, kind))


def blanked(text: str, answer: str, kind: str) -> str:
    """The text with a blank wherever it has the answer."""
    for key in filter(None, map(units, forms(answer, kind))):
        words = ("['’]?".join(map(re.escape, unit)) for unit in key)
        pattern = r"[\W_]*".join(words)
        text = re.sub(rf"(?<![a-z]){pattern}(?![a-z])", BLANK, text, flags=re.I)
    return text


def _bare(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。!")


def _holds(whole: list[str], part: list[str]) -> bool:
    return bool(part) and f" {' '.join(part)} " in f" {' '.join(whole)} "


def _tries(given: str, key: list[str]) -> list[list[str]]:
    """What in the message may be meant as the answer. The limits keep the comparing quick."""
    mine, clauses = units(given), re.split(r"[\s,，。:：;；?？!！]+", given)
    parts = [[unit] for unit in mine] if len(key) == 1 else list(map(units, clauses))
    return [each for each in [mine, *parts[:20]] if 0 < len("".join(each)) <= 2 * len("".join(key))]


def _matcher(mine: list[str], key: list[str]) -> SequenceMatcher[str]:
    """A word or phrase is compared by its letters, and a line by its words."""
    if len(letters := "".join(key)) <= 40:
        return SequenceMatcher(None, "".join(mine), letters, autojunk=False)
    return SequenceMatcher(None, mine[: 2 * MAX_UNITS], key, autojunk=False)


def _slips(mine: list[str], key: list[str]) -> tuple[tuple[str, str], ...]:
    if len(key) == 1:
        return ((_joined(mine), key[0]),)
    changes = SequenceMatcher(None, mine[: 2 * MAX_UNITS], key, autojunk=False).get_opcodes()
    return tuple(
        (_joined(mine[a:b]), _joined(key[c:d])) for how, a, b, c, d in changes if how != "equal"
    )


def _joined(words: list[str]) -> str:
    return re.sub(f"(?<=[{_UNSPACED}]) | (?=[{_UNSPACED}])", "", " ".join(words))
