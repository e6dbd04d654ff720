"""Helpers shared by the parsers: normalising text, patterns, numbers and `UnreadText`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice

GAP = "\0"  # stands in for each character that has been read
HAN = "[\u4e00-\u9fff]"
# The characters that are read of a request. Every word costs time, on the event loop.
MAX_READ = 2000
MAX_CLAUSES = 100

_VARIANTS = str.maketrans(
    "點時鐘個週後禮號兩幫記計劃畫複復習試減這間訂學為數給請準備節國慶勞動兒軍農曆臘閏聖誕陽親陰俩’〇–—",
    "点时钟个周后礼号两帮记计划划复复习试减这间订学为数给请准备节国庆劳动儿军农历腊闰圣诞阳亲阴两'零--",
)
_ZH_DIGITS = {"两": 2} | {char: value for value, char in enumerate("零一二三四五六七八九")}
_ZH_UNITS = {"十": 10, "百": 100}
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_EN_VALUES = {word: value for value, word in enumerate(f"{_ONES}|{_TEENS}".split("|"), 1)} | {
    word: 10 * value for value, word in enumerate(_TENS.split("|"), 2)
}

ZH_NUMBER = "(?<![零一二两三四五六七八九十百])[零一二两三四五六七八九十百]{1,5}"
EN_NUMBER = rf"\b(?:(?:{_TENS})(?:[\s-](?:{_ONES}))?|{_TEENS}|{_ONES})\b"
NUMBER = rf"(?:(?<!\d)(?<!\d\.)\d{{1,9}}(?:\.\d{{1,3}})?(?!\d)|{ZH_NUMBER}|{EN_NUMBER})"
# One to 59. It may follow a numeral directly, as the hour does in 周五七点.
SMALL = r"(?:(?<!\d)\d{1,2}(?!\d)|[二三四五]?十[一二三四五六七八九]?|零?[零一二两三四五六七八九])"

Span = tuple[int, int]

_EDGES = " \t\r\n\0,.;:!?~-，。；：！？～、…"
_CLAUSE_END = re.compile(r"[\n,;!?，。；！？]|\.\s")


@cache
def rx(pattern: str) -> re.Pattern[str]:
    """Compile a pattern for folded text. A space in the pattern matches zero to three spaces.

    The bound keeps matching linear. Word boundaries are ASCII, so they hold beside Chinese.
    """
    return re.compile(pattern.replace(" ", r"\s{0,3}"), re.ASCII)


def fold(text: str) -> str:
    """Make text lower case, half width and simplified, keeping every character's position."""
    return text.lower() if text.isascii() else "".join(map(_folded, text))


@lru_cache(maxsize=10_000)
def _folded(char: str) -> str:
    plain = unicodedata.normalize("NFKC", char).lower()
    return (plain if len(plain) == 1 else char).translate(_VARIANTS)


def number(word: str) -> float:
    """The value of a match of `NUMBER` or `SMALL`."""
    if word[0].isascii() and word[0].isdigit():
        return float(word)
    if word.isascii():
        return sum(_EN_VALUES[part] for part in re.split(r"[\s-]", word))
    total = digit = 0
    for char in word:
        if char in _ZH_UNITS:
            total, digit = total + (digit or 1) * _ZH_UNITS[char], 0
        else:
            digit = _ZH_DIGITS[char]
    return total + digit * (10 if word[-2:-1] == "百" else 1)  # 一百二 is 120


def trim(text: str) -> str:
    return text.strip(_EDGES)


def within_limit(text: str) -> tuple[str, str]:
    """The whole clauses that `MAX_READ` and `MAX_CLAUSES` allow, and the rest."""
    ends = [mark.end() for mark in islice(_CLAUSE_END.finditer(text, 0, MAX_READ), MAX_CLAUSES)]
    if len(text) <= MAX_READ and len(ends) < MAX_CLAUSES:
        return text, ""
    cut = max(ends, default=0)
    return text[:cut], text[cut:]


def quoted(parts: Iterable[str]) -> str:
    """Parts of a message as one line, without repeats."""
    kept = list(dict.fromkeys(filter(None, map(trim, parts))))
    return ("; " if all(map(str.isascii, kept)) else "；").join(kept)


def peel(text: str, before: str, after: str) -> str:
    """`text` as typed, less the punctuation and the given words at either end."""
    text = trim(text)
    for _ in range(12):
        if head := rx(before).match(fold(text[:60])):
            text = trim(text[head.end() :])
        elif tail := rx(rf"(?:{after})\Z").search(ending := fold(text[-60:])):
            text = trim(text[: len(text) - len(ending) + tail.start()])
        else:
            break
    return text


class UnreadText:
    """Typed text in which each parser crosses out what it has understood, so others skip it."""

    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.text = fold(typed)

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return rx(pattern).finditer(self.text)

    def cross(self, start: int, end: int) -> None:
        self.text = self.text[:start] + GAP * (end - start) + self.text[end:]

    def take(self, pattern: str) -> list[re.Match[str]]:
        matches = list(self.find(pattern))
        for match in matches:
            self.cross(*match.span())
        return matches

    def before(self, position: int, pattern: str) -> re.Match[str] | None:
        """A match that ends at `position`, give or take spaces."""
        return rx(rf"(?:{pattern}) \Z").search(self.text, max(position - 60, 0), position)

    def after(self, position: int, pattern: str) -> re.Match[str] | None:
        return rx(f" (?:{pattern})").match(self.text, position)

    def rest(self) -> list[str]:
        """The stretches that are not crossed out, as typed."""
        return [self.typed[match.start() : match.end()] for match in self.find(f"[^{GAP}]+")]
