"""Finds the maths inside sentences: formulas, number words and units."""

import re
from collections.abc import Iterator
from decimal import Decimal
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
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {
    **{word: n for n, word in enumerate(_SMALL.split())},
    **{word: 20 + 10 * n for n, word in enumerate(_TENS.split())},
    **{word: n for n, word in enumerate("零一二三四五六七八九十")},
    **{"两": 2, "百": 100, "千": 1000, "万": 10_000, "hundred": 100, "thousand": 1000},
}
_TIMES = {"dozen": 12, "hundred": 100, "thousand": 1000, "万": 10**4, "million": 10**6}
_TIMES |= {"亿": 10**8, "billion": 10**9}
PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6}
PARTS |= {"seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10, "twelfth": 12}
_WORD = "(?:" + "|".join(word for word in NUMBERS if word.isascii()) + r")\b"
_DIGIT = "(?:" + "|".join(_SMALL.split()[:10]) + r")\b"
_HAN = "零一二两三四五六七八九"
_CAPITALS = str.maketrans("壹贰叁肆伍柒捌玖佰仟〇", "一二三四五七八九百千零")
# Emoji, and the circled numbers with which equations are labelled.
DECORATION = re.compile("[①-⑳\u2600-\u2714\u2718-\u2794\ufe0f\u200d\U0001f300-\U0001faff]")
PIECE = re.compile(r"\\frac|[A-Za-z]+|[^\dA-Za-zα-ωΔ+\-*/÷^=≈≠≤≥<>(){}\[\]|√%°!._±∞' ]|[.!](?= |$)")
_NAMED = re.compile(rf"\\frac|^(?:{FUNCTIONS}|pi)(?=[xy]?$)")

# Maths as it is said aloud, once its numbers are digits. The order matters.
_SPOKEN = [
    (re.compile(words, re.I), signs)
    for words, signs in (
        (r" ?(?:\bsquared\b|的?平方(?![根厘分千米]))", "^2"),
        (r" ?(?:\bcubed\b|的?立方(?![根厘分千米]))", "^3"),
        (r" to the (?:power (?:of )?)?(\d+)|的 ?(\d+) ?次[方幂]", r"^\1\2"),
        (r"(?:the )?(?:square )?\broot (?:of )?(?=\d)|倍的?√", "√"),
        (r"(?<![\d.])([\d.]+) ?的(?:算术)?平方根", r"√\1"),
        (r"(?<=\d)(?:派|倍的?π)", "π"),
        (r"plus or minus |正负", "±"),
        (r"(?<=\w) (?:over|out of|divided by) (?=\w)|(?<=\d) ?[比:] ?(?=\d)|除以", "/"),
        (r" plus |加上?", "+"),
        (r" minus |减去?", "-"),
        (r" times |乘以?", "*"),
        (r"\b([a-z]) [a-z ]{0,12}between (-?[\d./]+) and (-?[\d./]+)", r"\2<\1<\3"),
        (r"([a-z]) ?[在介]于? ?(-?[\d./]+) ?[和与到] ?(-?[\d./]+) ?之间", r"\2<\1<\3"),
        (
            r"(?:greater|more) than or equal to|at least|no less than"
            r"|大于或?等于|不小于|至少[是为]?",
            "≥",
        ),
        (
            r"less than or equal to|at most|no more than|小于或?等于|不大于|不超过|[至最]多[是为]?",
            "≤",
        ),
        (r"(?:greater|more|bigger|larger) than|\b(?:above|exceeds)\b|大于|超过", ">"),
        (r"(?:less|smaller) than|\b(?:below|under)\b|小于", "<"),
        (r"(?: is| (?:must|should|has to|needs to) be|必须|应该?|要) ?(?=[<>≤≥])", ""),
    )
]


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
    # 两千五 is 2500: a last digit stands one place below the word before it.
    if short := re.search(f"([百千万])[{_HAN}]$", match[0]):
        digit *= NUMBERS[short[1]] // 10
    return str(total + group + digit)


def _decimals(match: re.Match[str]) -> str:
    return "".join(str(NUMBERS[word]) for word in re.findall("[a-z]+|[^ ]", match[0].lower()))


def _scaled(match: re.Match[str]) -> str:
    return f"{(Decimal(match[1] or 1) * _TIMES[match[2]]).normalize():f}"


def digits(text: str) -> str:
    """Number words as digits: "minus three quarters" and "负四分之三" become -3/4."""
    text = text.translate(_CAPITALS).replace("零下", "负").replace("百分之", "100分之")
    text = text.replace("一半", "1/2")
    text = re.sub(rf"(?<=[{_HAN}十]点)[{_HAN}]+", _decimals, text)
    text = re.sub(rf"(?i)(?<=\bpoint ){_DIGIT}(?: {_DIGIT}){{0,9}}", _decimals, text)
    times = "|".join(_TIMES)
    text = re.sub(rf"(?<![\d.])(\d{{1,9}}(?:\.\d{{1,9}})?) ?({times})", _scaled, text)
    joint = "[ -]|(?<=hundred) and |(?<=thousand) and "
    text = re.sub(
        rf"(?i)\b(?:a (?=hundred|thousand))?{_WORD}(?:(?:{joint}){_WORD}){{0,9}}", _count, text
    )
    text = re.sub(f"[{_HAN}十](?:[{_HAN}十百万]|千(?![米克])){{0,15}}", _count, text)
    text = re.sub(r"(?<=\d)(?:点| point )(?=\d)", ".", text)
    text = re.sub(r"(?<!\bthe )(?<!\bat )\bpoint (?=\d)", "0.", text)
    text = re.sub(rf"(?:\ba|(?<![\d.])(\d{{1,9}}(?:\.\d{{1,9}})?)) ?({times})", _scaled, text)
    text = re.sub(r"(\d{1,9})分之([\d.]+)", r"\2/\1", text)
    parts = "|".join(PARTS)
    # Only in words is it a mixed number: "1 and 1/2" may be two roots.
    text = re.sub(rf"(?<=\d) and (?=(?:\d+|a)[ -](?:{parts}))", "又", text)
    text = re.sub(
        rf"(?:\b|(?<=又))(\d+|a)[ -]({parts})s?\b",
        lambda m: f"{m[1].replace('a', '1')}/{PARTS[m[2]]}",
        text,
    )
    text = re.sub(
        r"\bhalf(?: an? (?=hour|minute)|(?=[.,!?]|$))|(?<!\d个)半个?(?=小时|分钟)", "0.5 ", text
    )
    text = re.sub(r"(?<![\d/.])(\d{1,6})又(\d{1,6})/([1-9]\d{0,5})", _mixed, text)
    text = re.sub(r"(?<![\d.])([1-9]\d?)折", r"0.\1", text)
    text = re.sub(r"(?i)(?:负的?|negative |(?<!\d )minus )(?=\d)", "-", text)
    return re.sub(r" ?per ?cent\b", "%", text)


def _mixed(match: re.Match[str]) -> str:
    whole, top, bottom = map(int, match.groups())
    top += whole * bottom
    return str(Decimal(top) / bottom) if 1000 % bottom == 0 else f"{top}/{bottom}"


def spoken(text: str) -> str:
    """Operations in words as signs: "3 x squared" and "x 不小于 3" become 3 x^2 and x ≥ 3."""
    for words, signs in _SPOKEN:
        text = words.sub(signs, text)
    return text


def formulas(text: str) -> Iterator[tuple[int, int]]:
    """Where each unbroken run of maths starts and ends, in text already made plain."""
    start = 0
    for piece in PIECE.finditer(text + "\n"):
        word = piece[0]
        rest = _NAMED.sub("", word)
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
