"""Tells the quantity that a problem asks for from another that happens to have the same value."""

import re

from graph.maths.mentions import Mention, mentions
from graph.maths.notation import letters
from graph.maths.prose import UNITS

# Each name of a measure, and the measure.
_MEASURES = {name.lower(): f"{kind} {size}" for name, (kind, size) in UNITS.items()} | {
    name: names.split()[0]
    for names in (
        "money dollar dollars bucks euros yuan 元 块钱",
        "cent cents pence",
        "percent %",
        "day days 天",
        "week weeks 周 星期",
        "month months 个月",
        "year years 年 岁",
        "mile miles",
        "foot feet",
        "inch inches",
    )
    for name in names.split()
}
_MEASURE = re.compile(
    " ?(" + "|".join(sorted(map(re.escape, _MEASURES), key=len, reverse=True)) + r")(?![a-z/])",
    re.I,
)
_SCALES = {"in thousands": 1000, "in millions": 10**6, "多少万": 10**4, "多少亿": 10**8}
_COUNTERS = "人只本次倍张条件名支棵辆盒箱袋页瓶排组"
# What a tutor counts when speaking of the work itself.
_ABOUT_THE_WORK = re.compile(
    r"(?i) ?(?:[a-z]+ )?(?:(?:step|way|thing|part|term|side|number|mistake|case|method|option|hint"
    r"|equation|idea)s)\b| ?(?:步|种[方情]|个(?:步骤|条件|方程|问题|未知数|提示|地方))"
)
_PART_OF_THE_WORK = re.compile(
    r"(?i)(coefficient|exponent|constant|denominator|numerator|discriminant|derivative"
    r"|系数|指数|常数项|分母|分子|判别式|导数)(?: term| here| of \S+)? ?(?:is|=|是|为|等于) ?$"
)
_SMALL_WORDS = """a an the of to in on at for and or but is are was were be been has have had do
does did he she it they we you i his her their its your this that there how what which many much
will would can could should must with by from as if so not then than only still just find
的 了 是 有 在 和 个 多 少 几 求 问 请 他 她 你 我 这 那 就 还 要 吗 呢"""
_SMALL = frozenset(_SMALL_WORDS.split())
_FIRST = re.compile(r"(?i)^\W*first\b|先")
_ONWARD = re.compile(r"(?i)^\W*(?:(?:now|next|then)\b|再|接下来|然后)")
_QUESTION = re.compile(r"(?i)\b(?:how|what|which|find|calculate|determine|solve)\b|多少|几|求")


def _words(text: str) -> list[str]:
    """Stems of the words that carry meaning. Names do not tell one quantity from another."""
    found = re.findall(r"\b[a-z]{2,}|[一-鿿]", text)
    return [word.removesuffix("s")[:5] for word in found if word not in _SMALL]


def _near(mention: Mention) -> set[str]:
    before, after = mention.clause
    return {*_words(before)[-4:], *_words(after)[:4]}


def _nouns(after: str) -> list[str]:
    """What a number counts, from the words that follow it."""
    if counter := re.match(f" ?([{_COUNTERS}])", after):
        return [counter[1]]
    nouns: list[str] = []
    found = re.match(
        r"(?: (?:more|extra|additional|total|fewer))?((?: [a-z-]+){0,2})", after.lower()
    )
    for word in found[1].split() if found else ():
        if word in _SMALL:
            break
        nouns += _words(word)[-1:] if word.endswith("s") or word == "people" else []
    return nouns


def _measure(after: str) -> str:
    found = _MEASURE.match(re.sub(r"^ (?:more|extra|additional|total|fewer)\b", "", after))
    return _MEASURES.get(found[1].lower(), "") if found else ""


def _label(mention: Mention, priced: set[str]) -> str:
    after = mention.after
    return "money" if mention.written in priced else _measure(after) or "".join(_nouns(after)[:1])


def prices(raw: str) -> set[str]:
    """The numbers that a text writes only with a currency sign, which `plain` drops."""
    if re.search(r"\$(?!\d)", raw):  # LaTeX
        return set()
    found = re.findall(r"([$£€¥]?)(\d+(?:\.\d+)?)", raw.replace(",", ""))
    return {n for sign, n in found if sign} - {n for sign, n in found if not sign}


class Question:
    """What a problem gives and what it asks. `text` is plain, with its numbers in digits."""

    def __init__(self, text: str, priced: set[str]) -> None:
        self.text, self.priced = text, priced
        self.givens = mentions(text)
        self.letters = letters(*(given.tree for given in self.givens if given.tree))
        self.is_equation = bool(self.letters and re.search(r"(?i)\bsolve\b|解方程|解不等式", text))
        self.counted = {noun for given in self.givens for noun in _nouns(given.after)}
        last = [*_QUESTION.finditer(text)][-1:]
        start = last[0].start() if last else len(text)
        if last and not last[0][0].isascii():  # Chinese asks in the middle of its clause
            start = max(text.rfind(mark, 0, start) for mark in ",。;?") + 1
        self.asked = re.split(r"[?。]|\.(?!\d)", text[start:])[0]
        many = re.search(r"(?i)how many|多少|几", self.asked)
        rest = self.asked[many.end() :] if many else ""
        self.counts = bool(many)
        # Asked "in millions", the answer 3 is also given by "3 million".
        self.scale = next((size for word, size in _SCALES.items() if word in self.asked), 0)
        self.measure = _measure(rest)
        if re.search(r"(?i)what (?:is the )?percent|what ?%|100分之[几多]", self.asked):
            self.measure = "percent"
        elif priced and re.search(r"(?i)how much (?:money|d[oi]|is|will|would)|多少钱", self.asked):
            self.measure = "money"
        elif named := re.search(r"\bin(?= )", self.asked):
            self.measure = self.measure or _measure(self.asked[named.end() :])
        self.words, self.vocabulary = set(_words(self.asked)), set(_words(text))
        inside = {
            noun for given in self.givens if given.start > start for noun in _nouns(given.after)
        }
        self.head = _nouns(rest)
        self.sought = self.words - inside | set(self.head)
        self.counts_given = {(given.written, *_nouns(given.after)) for given in self.givens}

    def is_other(self, mention: Mention, unit: str, priced: set[str]) -> bool:
        """Whether the mention counts or measures something that was not asked for."""
        written, after = mention.written, mention.after
        if (part := _PART_OF_THE_WORK.search(mention.before[-50:])) and part[1] not in self.text:
            return True
        wanted = _measure(unit) or self.measure
        if measure := "money" if written in priced else _measure(after):
            if wanted:
                return measure != wanted
            return self.counts and not set(_words(after)[:1]) & self.words
        nouns = set(_nouns(after))
        if nouns & {*self.sought, *_words(unit), *unit}:
            return False
        if _ABOUT_THE_WORK.match(after):
            return True
        # A small number is there by chance more often, so less is needed to explain it.
        small = written.isdigit() and len(written) == 1
        if not nouns & (self.vocabulary if small else self.counted):
            return False
        if wanted or not self.head:
            return bool(wanted)
        # "80 cars" may be the customers that were asked for, unless something shows otherwise.
        following = mention.text[mention.end + len(after) :][:40]
        onward = _FIRST.search(mention.before) or _ONWARD.search(following)
        given = (written, *nouns) in self.counts_given
        return bool(onward or ((small or given) and not mention.is_result))

    def repeated_by(
        self, mention: Mention, givens: list[Mention], unit: str, priced: set[str]
    ) -> list[Mention]:
        """The givens that it may be. If miles are asked, "3 miles" is not the given "3 hours"."""
        own = _label(mention, priced)
        if not own or own not in (_measure(unit), self.measure, *self.head):
            return givens
        in_words = (given for given in givens[:20] if given.place == "prose")
        return [given for given in in_words if _label(given, self.priced) in ("", own)]

    def asks_for(self, formula: str) -> bool:
        """Whether the problem has this expression with no value, as in "find a + b"."""
        if formula.isalpha():
            return bool(re.search(rf"(?<![A-Za-z\d(]){formula}(?![A-Za-z)^]| ?= ?\d)", self.asked))
        pattern = rf"(?<![-+*/^(\d]){re.escape(formula.replace(' ', ''))}(?![-+*/^<>≤≥]|=[-\w(\\])"
        return bool(re.search(pattern, self.text.replace(" ", "").replace("_", "?"), re.ASCII))

    def is_subject_of(self, mention: Mention) -> bool:
        """Whether the words just before it are the question's last, which name what is asked."""
        return bool({*_words(mention.clause[0])[-2:]} & {*_words(self.asked)[-6:]})

    def leaning(self, mention: Mention, givens: list[Mention]) -> int:
        """Above 0 if the words around a number are the question's, below if they are a given's."""
        near = _near(mention)
        given = {word for each in givens[:20] for word in _near(each)}
        return len(near & self.words - given) - len(near & given - self.words)
