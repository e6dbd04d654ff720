"""Finds the values in a text, and what its sentences do with each: state it, use it or quote it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from graph.maths.answers import signs
from graph.maths.hints import ANNOUNCES
from graph.maths.notation import RELATION, Tree, letters, read
from graph.maths.prose import formulas
from graph.maths.values import literal, value

# Only this many characters on each side of a mention are read, which keeps the time linear.
REACH = 160
NUMBER = re.compile(r"(?<![\w.])(?:(?<![\w)}] )(?<![)}])-)?\d+(?:\.\d+)?(?:/\d+)?%?", re.ASCII)

_SENTENCE = re.compile(r"[.!?](?!\w)|[。!?\n]", re.ASCII)
_CLAUSE = re.compile(r"[,;:—]| - (?!\d)|\b(?:but|and|because|while)\b|但|而")
_TURN = re.compile(
    r"(?i)[;:—]| - (?!\d)|\b(?:but|so|therefore|however|actually|means|because|since|instead)\b"
    r"|, (?:and |as )?(?:the|it|s?he|they|we|there|this|that|remember|making|giving)\b"
    r"|\byou (?:should|need|only|just need|do(?:n't| not))|但|所以|因此|其实"
)
_HEDGE = r"(?:[ :=是为应该就\"“(]|just|about|exactly|actually|only|still|simply|indeed){0,20}"
_IS = r"(?:is|are|was|=|:|(?:must|should|will|would|has to|needs to) (?:\w+ )?be)"
_ANSWER = re.compile(
    rf"(?i)(?:\b(?:(?:answer|solution|root)s?|the (?:correct|right|actual|final))\b"
    rf"[^,;]{{0,60}}?{_IS}|answer(?: of)?|(?:should|must) (?:\w+ly |just |have )?be(?:en)?"
    rf"|\bstop(?:ped)? at|\b(?:right|correct) (?:when you (?:said|got)|with)"
    rf"|\balready (?:\w+ )?(?:found|got|had|have|calculated|worked out|reached)\b[^,;]{{0,120}}"
    rf"|答案|最[终后]的?结果|[解根] ?就?[是为]|解得|应该?[是为]|已经[算求得]出了?){_HEDGE}$"
)
_ANSWER_AFTER = re.compile(
    r"(?i)(?: ?[a-z]+){0,3}?,? (?:(?:is|was|are|be) (?:\w+ly |already |indeed )?"
    r"(?:(?:the|your|our) (?:\w+ )?(?:answer|solution|result|total)|correct|right\b)"
    r"|as (?:the|your) (?:\w+ )?answer)"
    r"|[^,;]{0,4}(?:[就才]?是(?:最[终后]|正确)?的?(?:答案|结果)|是对的|是正确的|就对了)"
)
_RESULT = re.compile(
    rf"(?i)(?:{ANNOUNCES}|total of|\bmakes?|\bmaking(?: it)?|\bits|\bgot|that's|imum is"
    rf"|(?:adds?|adding|sums?) up to|brings? [^,;]{{0,20}}to"
    rf"|limit is|tends to|趋[近向]?于|(?:值|极限) ?[是为]|共有?|\d%? (?:is|are)){_HEDGE}$"
)
_CONCLUDES = re.compile(r"(?i)\b(?:so|therefore|thus|hence|means)\b|所以|因此|于是|故|可[得知见]")
_COMPLEMENT = re.compile(rf"(?i)(?:\b(?:{_IS}|so|therefore|ha[sd]|have)|[是为有剩]|所以){_HEDGE}$")
_OPERATES = re.compile(
    r"(?i)(?:\b(?:(?:divid|multipl|subtract|add|remov|mov|cancel|doubl|halv|squar)"
    r"(?:e|ed|ing|y|ied|ying)?(?: the| that| those)?|tak(?:e|ing) (?:away|off)"
    r"|(?:divid|multipl)\w+ [^,;]{0,40}?\b(?:by|into|with)|(?:add|subtract)\w* [^,;]{0,30}?"
    r"\b(?:to|from|and)|factor out|times|plus|minus|than|power of|% of|half of)"
    r"|除以?|乘[以上]?|加上?|减[去掉]?|约[去掉]|提[取出]|[大小]于|[把将]) ?$"
)
_OPERATES_AFTER = re.compile(
    r"(?i) ?(?:(?:times|plus|minus|divided?|multiplied|squared|cubed)\b|[乘除加减]|的[平立]方)"
    r"| [a-z]+ (?:[-+*÷x]|times|plus|minus) \d"
)
# "She added 11 grams" tells the problem's story, and is no step of the working.
_NARRATES = re.compile(r"(?i)\b(?:s?he|they|needs to|has to)(?: will| would| must)? \w+ $")
_TRIES = re.compile(r"(?i)\b(?:substitut|plug)|代[入回进]")
_SUPPOSES = re.compile(
    r"(?i)\b(?:if|when|whether|suppose|imagine|set|setting|let(?! is| us| me))\b"
    r"|(?:n't|not) mean|如果|假|若|令|当"
)
_ASKS = re.compile(
    r"(?i)(?:^|[,;:] ?| - |\b(?:but|so|and) )\W*"
    r"(?:wh(?:at|y|ere|ich)|how|is|are|was|do|does|did|can|could|should|would|will|have|has)\b"
)
_PRESUMES = re.compile(
    r"(?i)\b(?:see|notice|agree|understand|realise|realize) (?:that|why|how)|n't"
)
_QUOTES = re.compile(
    r"(?i)\byou(?:'ve|'re| have| had| are| were)?(?: \w+ly| just| then| also| already)? "
    r"(?:(?!need|mis|overl|ignor|confus|mixed)\w+ed|said|found|got|wrote|took|did|came"
    r"|thought|say|think|(?:right|correct))\b"
    r"|\byour (?:\w+ )?(?:calculation|step|working|work|figure|number|guess)|\bjob \w+ing\b"
    r"|你[^,;]{0,6}(?:[算求得][出的到了得]|[说写猜][的了]|提到)"
)
_POINTS = re.compile(
    r"(?i)(?:\b(?:the|this|those|these|your|(?:of|to|from|with|about|use) that)|[这那]个?|你的) ?$"
)
# To say that the working should have ended at a value is to give it as the answer.
_ENDS_THERE = re.compile(
    r"(?i)\b(?:no need|(?:n't|not) (?:need|have) to|unnecessary|not needed|stop there"
    r"|all (?:you|we) need)|不[用必]再|不需要再|多余|就[够行]了"
)
_WH = re.compile(r"(?i)\b(?:wh(?:at|y|ere|ich)|how)\b|怎么|什么")
_DENIES = re.compile(r"(?i)(?:\bnot|n't(?: be)?|instead of|rather than|不[是等选]于?|≠) ?$")
_BETWEEN_GUESSES = re.compile(
    r"(?i)(?:[ ,;?、/\n]|or|and|maybe|perhaps|is it|it's|还是|或者?|要么|是|吗|和|[a-z] ?=){1,12}"
)
# What may stand on each side of a number that is no part of a calculation.
_FREE_BEFORE = re.compile(r"(?:^ *(?:[-*>] |[aI] )?\(?|[\d%] \(?|\b[bm]y )$")
_FREE_AFTER = re.compile(
    r"[ .)!°]*(?:[-*(] *)?$|\)? [(\d]| (?:[aI]|[bm]y)\b(?: *$| \d)"
    r"| ?[msghNJWVLAK](?:/[sh])?(?:\^\S+)?[ )]*$"
)


@dataclass(frozen=True, slots=True)
class Mention:
    text: str
    start: int
    end: int
    tree: Tree | None = None
    # An operand is inside a calculation, and a result ends one. A side belongs to an equation.
    place: Literal["prose", "operand", "result", "side"] = "prose"
    # The other end of its equation: the "x" of "x = 4".
    equals: str = ""

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def before(self) -> str:
        """Its sentence up to it."""
        return _SENTENCE.split(self.text[max(0, self.start - REACH) : self.start])[-1]

    @property
    def after(self) -> str:
        return _SENTENCE.split(self.text[self.end : self.end + REACH])[0]

    @property
    def clause(self) -> tuple[str, str]:
        return _CLAUSE.split(self.before)[-1], _CLAUSE.split(self.after)[0]

    @property
    def is_operand(self) -> bool:
        """As in "3 × 4" and "divide by 4", but not "put 4 into the equation"."""
        if self.place != "prose":
            return self.place == "operand"
        if _TRIES.search("".join(self.clause)) or _NARRATES.search(self.before[-30:]):
            return False
        if _OPERATES_AFTER.match(self.after):
            return True
        return bool(_OPERATES.search(self.before[-60:]) and not _RESULT.search(self.before[-40:]))

    @property
    def is_called_the_answer(self) -> bool:
        if self.is_denied:
            return False
        left = self.text[max(0, self.start - 12) : self.start].rpartition("\n")[2]
        alone = not re.search(r"\w", left + self.before + self.after)
        return bool(alone or _ANSWER.search(self.before) or _ANSWER_AFTER.match(self.after))

    @property
    def is_result(self) -> bool:
        """Calculated, announced or concluded."""
        if self.place == "result" or _RESULT.search(self.before[-40:]):
            return True
        before, after = self.clause
        ends = re.fullmatch(r" ?(?:[a-z]+|\w{0,3}) ?", after, re.I)
        return bool(ends and _CONCLUDES.search(self.before) and _COMPLEMENT.search(before))

    @property
    def is_denied(self) -> bool:
        return bool(_DENIES.search(self.before[-20:]))

    @property
    def is_supposed(self) -> bool:
        """As in "if it is 4", but not "if you halve it you get 4"."""
        return bool(
            _SUPPOSES.search(
                re.split(r"\bthen\b|\b(?:you|we)(?:'ll| will)? get", self.clause[0])[-1]
            )
        )

    @property
    def is_asserted(self) -> bool:
        """The writer's own claim: not asked about, supposed, denied, quoted or pointed back to."""
        before, after = self.before, self.after
        if self.is_denied or self.is_supposed or _POINTS.search(before[-12:]):
            return False
        mark = self.text[self.end + len(after) :][:1]
        asked = mark == "?" and (_ASKS.search(before) or not _CLAUSE.search(after))
        if asked or re.search("[吗呢]|怎么|为什么", "".join(self.clause)):
            # "Could the total be 4?" proposes it, and "do you see why it is 4?" presumes it.
            proposed = self.is_result and not _WH.search(before + after)
            if not (proposed or _PRESUMES.search(before)):
                return False
        return not _QUOTES.search(_TURN.split(before)[-1])

    @property
    def ends_the_working(self) -> bool:
        """As in "you found 4, and need not go on"."""
        following = self.text[self.end : self.end + REACH]
        return not self.is_denied and bool(_ENDS_THERE.search(self.before + following))

    def is_listed_with(self, other: "Mention") -> bool:
        """Whether the two are neighbours in a list, as in "3, 4 or 5"."""
        first, second = sorted((self, other), key=lambda mention: mention.start)
        bare = (m.place == "prose" or re.fullmatch("[a-z]", m.equals) for m in (self, other))
        gap = self.text[first.end : second.start][:40]
        gap = re.sub(r"^ ?(?!or\b)[a-z]+(?=,| or\b)|^ ?[^\x00-~](?=[,、]|还是|或)", "", gap)
        return all(bare) and bool(_BETWEEN_GUESSES.fullmatch(gap))


def mentions(text: str) -> list[Mention]:
    """Each side of each formula, and each number inside one, in text already made plain."""
    text = re.sub(r"(= ?-?[\d./]{1,20}) (?=\d{0,9}[a-z] ?=)", r"\1;", text)  # "2x=8 x=4"
    return [found for start, end in formulas(text) for found in _in_formula(text, start, end)]


def _in_formula(text: str, start: int, end: int) -> Iterator[Mention]:
    parts = RELATION.split(re.sub(r"^ *> ", lambda m: " " * len(m[0]), text[start:end]))
    sides = [_bare(part) for part in parts[::2]]
    trees = [read(side) for side in sides]
    compares = bool(set(parts[1::2]) - set("=≈"))
    for i, (part, side, tree) in enumerate(zip(parts[::2], sides, trees, strict=True)):
        place: Literal["prose", "operand", "result", "side"] = "prose"
        equals = ""
        if compares:
            place = "operand"
        elif len(sides) > 1:
            other = 0 if i else -1
            equals = sides[other]
            previous = trees[i - 1] if i else trees[other]
            unknown = letters(previous) if previous else re.search(r"\([a-z]\)$", sides[i - 1])
            named = re.fullmatch(r"[^\W\d](?:_\S+)?", equals)
            worked = i > 1 or (i and (not unknown or re.fullmatch(r"[fgh] ?\([^a-z]+\)", equals)))
            place = "result" if named or worked else "side" if unknown else "prose"
        at = start + max(part.find(side), 0)
        whole = [tree] if tree else [each for each in map(read, signs(side)) if each]
        for each in whole:
            yield Mention(text, at, at + len(side), each, place, equals)
        if not (whole and all(map(literal, whole))):
            for number in NUMBER.finditer(part):
                left, right = part[: number.start()][-6:], part[number.end() :][:12]
                free = _FREE_BEFORE.search(left) and _FREE_AFTER.match(right)
                span = start + number.start(), start + number.end()
                if (inner := read(number[0])) and value(inner) is not None:
                    yield Mention(text, *span, inner, place if free else "operand", equals)
        start += len(part) + 1


def _bare(side: str) -> str:
    """Without the bullets, brackets and short units that belong to the sentence."""
    side = re.sub(r"^(?:[-*] |(?:[aI]|[bm]y) (?=\d))", "", side.strip()).rstrip(" .(!")
    if side.count("(") != side.count(")"):
        side = (
            side.removeprefix("(") if side.count("(") > side.count(")") else side.removesuffix(")")
        )
    return re.sub(r"(?<=\d)°$| [msghNJWVL](?:/s)?(?:\^\S+)?$|\+ ?C$", "", side).strip()
