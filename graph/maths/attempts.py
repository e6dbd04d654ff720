"""Reads a student's attempt, as it is typed on a phone, into steps of maths."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

from graph.maths.answers import LEAD, OR, signs
from graph.maths.notation import MAX_FORMULA, RELATION, plain, read
from graph.maths.prose import DECORATION, digits, formulas, spoken, trim

MAX_STEPS = 60
JOINS = re.compile(
    r"(?i)\b(?:so|then|therefore|hence|thus)\b|[→⇒，；;。∴]|=>|->|\\(?:Rightarrow|implies)|所以|然后|,\s"
)
_VALUE = r"[-±]?[\d√π][\d./√π]*"
_HEDGE = re.compile(
    r"(?i)(?:\b(?:i (?:think|guess)|right|correct|maybe|lol)|对不对|对[吗吧]|[吧吗呀啊 .,?])+$"
)
# Where one equation may end and the next begin, with only a space between them.
_GAP = re.compile(
    r"(?<=[\w)])(?<!sin|cos|tan|qrt)(?<!ln) (?!sin|cos|tan|ln)(?=[\w(√]|-\S)", re.ASCII
)


class Work(NamedTuple):
    """`line` counts the steps from 1; with one step a line, it is the line."""

    verdict: Literal["right", "wrong", "unfinished", "unknown"]
    line: int = 0
    text: str = ""


UNKNOWN = Work("unknown")


@dataclass
class Step:
    line: int
    text: str
    maths: list[str]
    # False if a word runs into the maths or stands for a side, so that only a part was read.
    whole: bool = True

    def wrong(self) -> Work:
        return Work("wrong", self.line, self.text) if self.whole else UNKNOWN


def _tidy(part: str, names: Collection[str]) -> str:
    text = re.sub(r"(?i)^(?:step ?\d+[:.]?|\d+[.)] |\d+、(?=.*=))", "", plain(part).strip())
    text = re.sub(r"(?<![a-z])([xy])(?:_\{?[12]\}?|[12])(?= ?=)", r"\1", text)
    text = re.sub(r"(?<![a-z])([xyt])(?=sin|cos|tan|ln)", r"\1 ", text)
    for name in names:
        if name.swapcase() not in names:  # a phone starts a message with a capital
            text = re.sub(rf"(?<![A-Za-z]){name.swapcase()}(?![A-Za-z])", name, text)
        text = re.sub(
            rf"(?<![A-Za-z])({name}) ?(?:is(?: equal to)?|equals|(?:should|must|would) be"
            rf"|(?:的值)?(?:应该)?(?:是|为|等于)) ?"
            rf"(?={_VALUE}(?: ?$|[,?!]| (?:or|and|right|i)\b|[或和对吧吗]))",
            r"\1=",
            text,
        )
    # "x = 2 or 3" gives two values of x.
    more = rf"([a-z])( ?= ?{_VALUE}) ?(?:{OR}|\band\b|[,、和]) ?(?={_VALUE}(?: ?$|[,?、或和]| or))"
    for _ in range(3):
        text = re.sub(more, r"\1\2 or \1=", text)
    return _HEDGE.sub("", text) if len(text) <= MAX_FORMULA else text


def _maths(text: str) -> tuple[list[str], bool]:
    said = spoken(digits(LEAD.sub("", text))).replace("等于", "=") if len(text) <= 60 else text
    if said != text and all(read(side) for side in RELATION.split(said)[::2]):
        text = said
    spans = [(a, b) for a, b in formulas(text) if re.search("[=≈<>≤≥]", text[a:b])]
    if spans:
        touching = any(re.match(r"\S[A-Za-z]", text[b - 1 : b + 1]) for _, b in spans)
        headless = any(text[:a].strip() and text[a:b].lstrip()[0] == "=" for a, b in spans)
        return [trim(text[a:b]) for a, b in spans], not (touching or headless)
    bare = re.split(rf"{OR}|\band\b|[,、和]", LEAD.sub("", text))
    return bare if all(read(signs(run)[0]) for run in bare) else [], True


def steps_of(work: str, names: Collection[str] = (), *, factorials: bool = False) -> list[Step]:
    """`names` are the problem's unknowns. `line` counts lines, or steps if there is one line."""
    work = DECORATION.sub(" ", work if factorials else re.sub("[!！]+(?!=)", " ", work))
    lines = work.strip().splitlines()
    steps: list[Step] = []
    for number, line in enumerate(lines, 1):
        for part in filter(None, map(str.strip, JOINS.split(line))):
            place = number if len(lines) > 1 else len(steps) + 1
            steps.append(Step(place, part, *_maths(_tidy(part, names))))
            if len(steps) > MAX_STEPS:
                return steps
    return steps


def _parted(work: str, which: int) -> str:
    """With a break at a gap between each two relations: the first gap, or the last."""

    def part(between: re.Match[str]) -> str:
        gaps = [gap.start() for gap in _GAP.finditer(between[0])]
        if not gaps or re.search(r"[A-Za-z]{3}|\bor\b", re.sub("sin|cos|tan|sqrt", "", between[0])):
            return between[0]
        return f"{between[0][: gaps[which]]};{between[0][gaps[which] :]}"

    return re.sub(r"(?<=[=<>≤≥＝])[^=<>≤≥＝,，;；\n]{3,80}(?=[=<>≤≥＝])", part, work)


def readings(work: str) -> list[str]:
    """The ways to part steps that have only a space between them, as in "2x=8 x=4"."""
    # A dash at the start of a line is a bullet, or a minus sign.
    signed = re.sub(r"(?m)^(\$?)- ", r"\1-", work)
    found = [_parted(work, 0), _parted(work, -1), _parted(signed, 0)]
    # A space may also stand for ×, though never between two numbers.
    return list(
        dict.fromkeys(
            found if re.search(r"=[^=]*\d \d[^=]*=", work[:MAX_FORMULA]) else [*found, work]
        )
    )


def loose_readings(work: str) -> list[str]:
    """What careless notation may have meant. They show only that a step need not be wrong."""
    text = _parted(plain(work), 0)
    found = [
        # "11 - 3 = 8 / 2 = 4" carries on from each result.
        re.sub(r"= ?([\d.]+)(?= ?[-+*/÷][^=;\n]{1,40}=)", r"=\1;\1", text),
        # In "2x = 8 = x = 4", every second sign means "so".
        re.sub(r"(=[^=;\n]{1,40})=(?=[^=;\n]{1,40}=)", r"\1;", text),
        # "2x = 8 ÷2" notes the next move.
        re.sub(r"(?m)(?<=\d)(?: [-+*/÷][\d.]+[a-z]?)+(?= ?(?:;|$))", "", text),
        spoken(digits(text)),
    ]
    return [each for each in dict.fromkeys(found) if each != text]
