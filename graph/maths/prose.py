"""Finds the maths inside sentences: formulas, number words and units."""

import re
from collections.abc import Iterator
from fractions import Fraction

from graph.maths.notation import FUNCTIONS, is_word

_SCALES = {
    "length": {
        "mm 毫米": "1/1000",
        "cm 厘米": "1/100",
        "dm 分米": "1/10",
        "m 米 metres meters": "1",
        "km 千米 公里": "1000",
    },
    "mass": {"mg 毫克": "1/1000", "g 克 grams": "1", "kg 千克 公斤": "1000"},
    "time": {"s 秒 seconds": "1", "min 分钟 minutes": "60", "h 小时 hour hours": "3600"},
    "volume": {"ml mL 毫升": "1", "L 升 litres liters": "1000"},
    "speed": {"m/s": "1", "km/h": "5/18"},
    "angle": {"° 度 degrees": "1"},
}
UNITS = {
    name: (kind, Fraction(size))
    for kind, sizes in _SCALES.items()
    for names, size in sizes.items()
    for name in names.split()
}
SMALL = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
NUMBERS = {
    **{word: n for n, word in enumerate(SMALL)},
    **{word: 20 + 10 * n for n, word in enumerate(TENS)},
    **{word: n for n, word in enumerate("零一二三四五六七八九十")},
    **{"两": 2, "百": 100, "千": 1000, "万": 10_000, "hundred": 100, "thousand": 1000},
}
PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6}
PARTS |= {"seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10, "twelfth": 12}
_WORD = "(?:" + "|".join(word for word in NUMBERS if word.isascii()) + r")\b"
_HAN = "零一二两三四五六七八九"
PIECE = re.compile(r"\\frac|[A-Za-z]+|[^\dA-Za-zα-ωΔ+\-*/÷^=≈≠≤≥<>(){}\[\]|√%°!._±∞' ]|[.!](?= |$)")


def _count(match: re.Match[str]) -> str:
    total = group = digit = 0
    for word in re.findall(r"[a-z]+|[^\x00-~]", match[0].lower()):
        n = NUMBERS.get(word, 0)
        if n == 10_000 or word == "thousand":
            total, group, digit = total + (group + digit or 1) * n, 0, 0
        elif n >= 100 or word == "十":
            group, digit = group + (digit or 1) * n, 0
        else:
            digit += n
    return str(total + group + digit)


def digits(text: str) -> str:
    """Number words as digits: "minus three quarters" and "负四分之三" become -3/4."""
    text = text.replace("百分之", "100分之").replace("一半", "1/2")
    text = re.sub(rf"(?i)\b{_WORD}(?:(?:[ -]|(?<=hundred) and ){_WORD}){{0,9}}", _count, text)
    text = re.sub(
        f"(?<=[{_HAN}十]点)[{_HAN}]+", lambda m: "".join(str(NUMBERS[c]) for c in m[0]), text
    )
    text = re.sub(f"[{_HAN}十](?:[{_HAN}十百万]|千(?![米克])){{0,15}}", _count, text)
    text = re.sub(r"(?<=\d)(?:点| point )(?=\d)", ".", text)
    text = re.sub(r"(\d{1,9})分之([\d.]+)", r"\2/\1", text)
    text = re.sub(
        rf"\b(\d+|a)[ -]({'|'.join(PARTS)})s?\b",
        lambda m: f"{m[1].replace('a', '1')}/{PARTS[m[2]]}",
        text,
    )
    text = re.sub(r"(?i)(?:负|negative |(?<!\d )minus )(?=\d)", "-", text)
    return re.sub(r" ?per ?cent\b", "%", text)


def formulas(text: str) -> Iterator[tuple[int, int]]:
    """Where each unbroken run of maths starts and ends, in text already made plain."""
    start = 0
    for piece in PIECE.finditer(text + "\n"):
        word = piece[0]
        rest = re.sub(rf"\\frac|^(?:{FUNCTIONS}|pi)(?=[xy]?$)", "", word)
        if not rest or (rest.isascii() and rest.isalpha() and not is_word(rest)):
            continue
        if text[start : piece.start()].strip():
            yield start, piece.start()
        start = piece.end()


def trim(formula: str) -> str:
    """Drops brackets and bullets that belong to the sentence."""
    formula = re.sub(r"^(?:[-*>] |\d+\) )", "", formula.strip()).rstrip(" .(")
    if formula.count("(") > formula.count(")"):
        return formula.removeprefix("(")
    return formula.removesuffix(")") if formula.count(")") > formula.count("(") else formula
