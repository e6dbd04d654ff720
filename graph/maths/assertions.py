"""Checks the arithmetic and algebra that a text asserts. In doubt it stays silent."""

import asyncio
import re
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from graph.maths.notation import FUNCTIONS, MAX_TEXT, Tree, letters, nodes, plain, read
from graph.maths.prose import UNITS, formulas, trim
from graph.maths.values import Number, close, derives, equal, literal, rounds, value

MAX_CLAIMS = 200
# How much of a sentence is read on each side of a formula.
BESIDE = 100
ASSERTS = re.compile(r"[=≈＝]|approx|derivative|导数")
CODE = re.compile(r"(?s)```.*?(?:```|$)|`[^`\n]*`|~~.*?~~")
DENIED = re.compile(
    r"(?i)\b(?:wrong|mistakes?|errors?|incorrect|not|never|false|wrote|writes?|said|think|suppose"
    r"|assume|if|whether|impossible|contradiction|instead|slip|should be|mod|modulo|binary|base"
    r"|remainder|python|java|integer division|boolean|clock)\b|n't|[错误❌✗?≠余]|不[是对等成能正可]"
    r"|你写|写成|算成|假设|如果|矛盾|进制|应该?[是为]|\.\.\.|\d ?R ?\d"
)
RETRACTED = re.compile(
    r"(?i)^\W*(?:(?:this|that|which|it)\b.{0,20}(?:wrong|false|not|n't|mistake|incorrect)|这.{0,8}(?:错|不对))"
)
EQUATION = re.compile(
    r"(?i)solv|equation|\bwhen\b|\blet\b|\bset\b|given|both sides|方程|解得|已知|[设令当若]|两边"
)
REWRITING = re.compile(r"(?i)expand|simplif|factor|identity|展开|化简|分解|公式")
DERIVATIVE = re.compile(
    r"(?i)(?:d/d[a-z]|\\frac\{d\}\{d[a-z]\}) ?([(\[][^=\n]{1,99}[)\]]|[^=\n+-]{1,99}) ?="
    r"|(?<![\w)+*/-])(\([^=\n']{1,99}\))' ?=|(?<!second )derivative of ([^=\n]{1,99}?) is "
    r"|([a-z\d^()+\-*/ ]{1,99}+)的导数[是为]"
)
_CUT_SHORT = re.compile(r"\.(?:\d{3,}|33|66|67)$")


class Claims(NamedTuple):
    confirmed: int
    wrong: list[str]


class Equality(NamedTuple):
    # None where calculation cannot tell.
    holds: bool | None
    formula: str
    sentence: str
    # The words around it doubt it, suppose it or give it as someone else's.
    denied: bool


def arithmetic(left: Tree, right: Tree, about: bool = False) -> bool | None:
    """Whether two numbers are equal as people write them: rounded, in percent, in degrees."""
    a, b = value(left), value(right)
    if a is None or b is None:
        return None
    if close(a, b) or rounds(right, a) or rounds(left, b):
        return True
    if right[0] == "%" and not literal(left) and arithmetic(left, right[1], about):
        return True
    every = [*nodes(left), *nodes(right)]
    inexact = any(n[0] in ("/", "π", "sqrt") or (n[0] == "num" and "." in n[1]) for n in every)
    shown = value(right[1]) if right[0] == "%" else b
    if inexact and shown and abs(a - b) * abs(shown) <= abs(b) / 2 and (about or right[0] == "%"):
        return True
    if (
        inexact
        and right[0] == "num"
        and b >= 10
        and abs(a - b) < 0.5
        and "." not in right[1]
        and left[0] == "/"
    ):
        return None
    rough = ["π"] in every or any(n[0] == "num" and "." in n[1] for n in nodes(right))
    if about or (rough and not isinstance(a - b, Fraction)):
        if abs(a - b) <= abs(a) * (0.06 if about else 0.005):
            return True
        if about:
            return None
    if _is_loosely_written(left, a, b):
        return None
    for node in every:
        bare_angle = node[0] in ("sin", "cos", "tan") and literal(node[1]) and node[1][0] != "°"
        if bare_angle or node[0] in ("log", "i") or (node[0] in "+-" and node[2][0] == "%"):
            return None
    return None if (left[0] == "°") != (right[0] == "°") else False


def _is_loosely_written(left: Tree, a: Number, b: Number) -> bool:
    """Whether the sum holds if a decimal in it was cut short, or if a/b/c means a ÷ b/c."""
    if left[0] == "/" and left[1][0] == "/":
        other = value(["/", left[1][1], ["/", left[1][2], left[2]]])
        if other is not None and close(other, b):
            return True
    cut = [node[1] for node in nodes(left) if node[0] == "num" and _CUT_SHORT.search(node[1])]
    slack = sum(10 ** -len(text.partition(".")[2]) / (float(text) or 1) for text in cut)
    return bool(abs(a - b) <= abs(a) * min(slack, 0.04))


def _identity(left: Tree, right: Tree, sentence: str, solving: bool) -> bool | None:
    if equal(left, right):
        return True
    names = letters(left)
    if solving or names != letters(right) or "var" in (left[0], right[0]):
        return None
    if {left[0], right[0]} & {"*", "^"} and {left[0], right[0]} & {"+", "-"}:
        # A product against a sum with the same leading term is an expansion, not an equation.
        far = dict.fromkeys(names, 1e7)
        a, b = value(left, far), value(right, far)
        if REWRITING.search(sentence) or (a and b and abs(a) > 1e13 and close(a, b, 1e-4)):
            return equal(left, right)
    return None


def _carries_on(left: Tree, right: Tree) -> bool:
    """The loose chain "3 * 4 = 12 + 1 = 13"."""
    while right[0] in ("+", "-", "*", "/"):
        right = right[1]
        if equal(left, right):
            return True
    return False


def _chain(sentence: str, start: int, end: int, solving: bool) -> list[bool | None]:
    before, after = sentence[max(start - BESIDE, 0) : start].rstrip(), sentence[end : end + BESIDE]
    parts = re.split("([=≈])", trim(sentence[start:end]))[: 2 * MAX_CLAIMS + 1]
    unit = re.search(r"(?<=\d) [msghNJWVL](?:/s)?(?:\^\S+)?$", parts[-1])
    if unit:
        parts[-1] = parts[-1][: unit.start()]
    converts = unit or any(after.startswith(name) for name in UNITS)
    # A side that leans on the words beside it is only part of a side.
    leaning = (
        r"(?i)(?:\b(?:of|times|plus|minus|by|over|root|twice|half)"
        r"|[的加减乘除以倍比]|\\[a-z]+|\d[:,])$"
    )
    attached = re.match(r"[(\[{_]| ?[-+] | ?[+*]", sentence[start:end]) and before[-1:].isalpha()
    counted = sentence[start] == "-" and re.search(r"\d ?[^\W\d]+$", before)
    # In "mg sin 30°", the factor reads as a unit, and so as a word.
    word = re.search("[A-Za-z]*$", before)
    factor = re.match(f" ?(?:{FUNCTIONS})", sentence[start:end]) and word and word[0] in UNITS
    if re.search(leaning, before) or attached or counted or factor:
        parts[0] = ""
    scaled = (
        r"[:,]\d|\\|[万亿千百折成又](?![米克])|(?:million|billion|thousand|hundred|percent"
        r"|dozen|tens|times|plus|minus|squared|and a)\b"
    )
    if re.match(scaled, after) or (re.match(r"[^\W\d]+ ?(?:[-+*/÷]|\d)", after) and converts):
        parts[-1] = ""
    sides = [read(part) for part in parts[::2]]
    found = []
    for i, (left, right) in enumerate(pairwise(sides)):
        if not left or not right or left == right:
            continue
        if letters(left, right):
            found.append(_identity(left, right, sentence, solving))
            continue
        verdict = arithmetic(left, right, about=parts[2 * i + 1] == "≈")
        if verdict is False:
            a, b = value(left) or 1, value(right) or 1
            rescaled = (converts or "cent" in after[:6]) and any(
                close(a * k, b) or close(a, b * k) for k in (10, 60, 100, 1000, 3600, 10_000, 3.6)
            )
            label = left[0] == "num" and (i == 0 or not literal(right))
            if rescaled or label or (i + 2 < len(sides) and _carries_on(left, right)):
                verdict = None
        found.append(verdict)
    return found


def _derivative(sentence: str, match: re.Match[str]) -> bool | None:
    rest = sentence[match.end() :]
    start, end = next(formulas(rest), (1, 0))
    function = read(next(filter(None, match.groups())).split("=")[-1])
    result = read(trim(rest[:end].split("=")[-1])) if start == 0 else None
    if not function or not result or letters(function) != {"x"} or letters(result) - {"x"}:
        return None
    if re.match(r"times|plus|minus|over|multi|divid|at\b|when|[乘加减除\\]", rest[end:]):
        return None
    vague = any(node[0] == "log" for node in nodes(function))
    return None if vague else derives(function, result, "x")


async def claims(text: str) -> Claims:
    """How many asserted equalities hold, and those that surely do not."""
    return await asyncio.to_thread(claims_in, text) if ASSERTS.search(text) else Claims(0, [])


def claims_in(text: str) -> Claims:
    """The same, for a caller that is off the event loop already."""
    found = equalities(text)
    wrong = (each.formula for each in found if each.holds is False and not each.denied)
    return Claims(sum(each.holds is True for each in found), list(dict.fromkeys(wrong)))


def equalities(text: str) -> list[Equality]:
    """Each link of each chain of equalities in a text."""
    text = plain(CODE.sub(";", text[:MAX_TEXT]))
    text = re.sub(r"% ?of (?=\d)", "% * ", re.sub(r"(?<=\d) ?的 ?(?=[\d.]+%)", "*", text))
    text = re.sub(r"\n\s*([=≈])?", lambda gap: f" {gap[1]}" if gap[1] else gap[0], text)
    solving = bool(EQUATION.search(text))
    sentences = re.split(r"(?<=[。\n])|(?<=[^.][.?!]) ", text)
    found: list[Equality] = []
    for previous, sentence, following in zip(
        ["", *sentences], sentences, [*sentences[1:], ""], strict=False
    ):
        if len(found) > MAX_CLAIMS:
            break
        here = [(_derivative(sentence, m), sentence.strip()) for m in DERIVATIVE.finditer(sentence)]
        if not here and not re.search(r"d/d|\{d\}|∫|\\(?:lim|sum)|\blim", sentence):
            for start, end in formulas(sentence):
                if len(here) > MAX_CLAIMS:
                    break
                if re.search("[=≈]", formula := trim(sentence[start:end])):
                    here += [(v, formula) for v in _chain(sentence, start, end, solving)]
        introduced = previous.rstrip().endswith(":") and DENIED.search(previous)
        denied = bool(DENIED.search(sentence) or RETRACTED.search(following) or introduced)
        found += [Equality(holds, formula, sentence, denied) for holds, formula in here]
    return found
