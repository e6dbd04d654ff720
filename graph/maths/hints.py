"""Finds an answer in a text, outright or in other words. `guard` decides whether that is a leak."""

import asyncio
import re
from fractions import Fraction

from graph.maths import options
from graph.maths.answers import LEAD, Answer, agree, matches, read_answer, signs
from graph.maths.notation import RELATION, Tree, letters, nodes, plain, read
from graph.maths.prose import UNITS, digits, formulas, spoken, trim
from graph.maths.values import literal, rounds, value

MAX_ANSWER = 2000
# A longer answer in words is known by its beginning.
MAX_WORDS = 60
ANNOUNCES = (
    r"(?i:(?:answer|result|solution|root|value|total|\bit|\b[a-z])s? "
    r"(?:is|are|(?:must|should|will|would|has to|needs to) be)"
    r"|answer|equals?(?: to)?|\bgets?|gives?(?: you| us)?|leaves|\bit's|(?:ends? up|left) with"
    r"|(?:comes?|works?|turns?) (?:out )?(?:to be|to|as|at)|arrive at"
    r"|答案|结果|等于|得[到出]?|算出来?|应该?[是为]|[解根值a-z] ?就?[是为])"
    r"(?:[ :是为应该就\"“]|just|about|exactly){0,20}"
)
NUMBERING = re.compile(
    r"(?im)^ *(?:\d{1,2}[.)、](?!\d)|\(\d\))|\b(?:step|hint|part|question|page|p\.) ?\d+|\[\d+\]"
    r"|第 ?\d+|(?:步骤|提示) ?\d+"
)
IDIOMS = re.compile(
    r"(?i)\b(?:this|that|which|each|the) one\b"
    r"|\b(?:the|these|those) two\b(?![ -](?:hundred|thousand))"
    r"|\bone (?=side|step|more|of|way|at|by|term|another)"
    r"|\btwo (?=sides|numbers|terms|roots|factors|equations|cases|steps|ways)"
    r"|(?<!答案是)(?<!共有)(?:一(?=[下步些起样般定次元个边点种想试看算道共直致旦切])"
    r"|两(?=[边侧个根数式种步者]))|(?<=[统逐唯每这那哪同])一|第[一二三四五六七八九十]"
    r"|二(?=[次元])|三角|四[边则舍]|五入|十字|十分(?![之钟])"
)
# Answers that are a set phrase, in any of its wordings.
PHRASES = [
    re.compile(wordings, re.I)
    for wordings in (
        r"\b(?:no|n't have any) (?:real )?(?:solution|root)|empty set|∅"
        r"|(?:无|没有)(?:实数?)?[解根]",
        r"\b(?:all|any|every) real (?:number|value)|(?:全体|任意|一切|所有)实数",
    )
]
DENIES = re.compile(r"(?i)(?:\b(?:not|never)\b|n't|≠|不[是等选])[^,;。\n]*")
MEASURE = re.compile(
    r"(?<![\d./])(\d{1,15}(?:\.\d{1,15})?) {0,2}"
    rf"({'|'.join(sorted(UNITS, key=len, reverse=True))})(?![a-z/^])"
)


def says_choice(text: str, choice: str) -> bool:
    option = r"[ ,、和]*(?:and )?".join(choice)
    option = rf"(?<![A-Za-z])\(?(?:{option}|{option.lower()}(?=\)?(?:[.,!。]|$)))\)?(?![A-Za-z])"
    before = r"(?<![不别])选[择 :]*|(?i:choose|pick|select|go with|correct \w+ is) "
    after = r" ?(?:选?项)?(?:is (?:the )?(?:correct|right|answer|best)|是?正确|是对的)"
    named = rf"(?:{before}|{ANNOUNCES})(?i:option |choice |选项 ?)?{option}"
    pattern = rf"{named}|{option}{after}|^\W*{option}\W*$"
    return bool(re.search(pattern, text))


def phrase_of(answer: str, any_form: bool) -> str:
    """A pattern for an answer in words, with any ending if `any_form`. Empty if it has none."""
    if known := next((phrase for phrase in PHRASES if phrase.search(answer)), None):
        return f"(?i:{known.pattern})"
    words = re.findall(r"[一-鿿]|[^\W一-鿿]+", re.sub(r"(?i)^(?:an?|the) ", "", answer))
    words = words[:MAX_WORDS]
    if not words:
        return ""
    if any_form:
        ending = r"(?<=[a-z]{6})(?:ation|ion|ing|is|ia|um|us|on|e[ds]?|[asy])?$"
        words = [re.sub(ending, "[a-z]{0,5}", word, count=1) for word in words]
    return r"(?i:(?<![a-z0-9])" + r"\W*".join(words) + r"(?:e?s)?(?![a-z0-9]))"


def unspelt(text: str) -> str:
    """With "W-H-O" as "WHO"."""
    return re.sub(r"(?i)\b(?:[a-z][-. ]){2,30}[a-z]\b", lambda m: m[0][::2], text)


def _says_words(text: str, answer: str, problem: str, any_form: bool = False) -> bool:
    if not (phrase := phrase_of(answer, any_form)):
        return False
    text = unspelt(text) if any_form else text
    return bool(re.search(ANNOUNCES + phrase if re.search(phrase, problem) else phrase, text))


def is_value(tree: Tree, target: Tree) -> bool:
    if letters(target):
        return bool(letters(tree)) and matches(tree, target)
    exact = value(target)
    if exact is None or letters(tree):
        return False
    near = rounds(tree, exact) and abs(exact - (value(tree) or 0)) < abs(exact) / 50
    # "Work out 8/2" is a hint, where "2/4" for a half is the answer.
    finished = literal(tree) and not (tree[0] == "/" and exact == round(exact.real))
    finished |= tree[0] == "*" and literal(tree[1]) and tree[2][:2] == ["^", ["num", "10"]]
    return (finished or not literal(target)) and (near or matches(tree, target))


def shape(tree: Tree) -> list[str]:
    return sorted(node[1] if node[0] in ("num", "var") else node[0] for node in nodes(tree))


def made_plain(text: str, answer: str, problem: str) -> tuple[str, str, str]:
    bare = LEAD.sub("", plain(answer[:MAX_ANSWER])[:MAX_ANSWER].strip()).strip(" .。")
    return plain(text), bare, plain(problem)


def choice_of(answer: str) -> re.Match[str] | None:
    return re.fullmatch(r"(?:选 ?)?\(?([A-H](?:[ ,、]{0,2}[A-H]){0,3})(?:[).、:] ?(.*))?", answer)


async def gives(text: str, answer: str, problem: str) -> bool:
    """Whether `text` puts the answer forward as its own. In doubt it does not."""
    text, answer, problem = await asyncio.to_thread(made_plain, text, answer, problem)
    text = text if DENIES.search(answer) else DENIES.sub(";", text)
    if not (choice := choice_of(answer)):
        return await _states(text, answer, problem)
    key = re.sub("[^A-H]", "", choice[1])
    content = choice[2] or options.listed(problem)[1].get(key, "")
    if content and text.strip(" .。?").casefold() == content.casefold():
        return True
    return says_choice(text, key) or await _states(text, content, problem)


async def reaches(text: str, key: str) -> bool:
    """Whether a solution arrives at the key. In doubt it does."""
    text, key, _ = await asyncio.to_thread(made_plain, text, key, "")
    if not (choice := choice_of(key)):
        return await _shows(text, key, "")
    chosen = re.sub("[^A-H]", "", choice[1])
    if says_choice(text, chosen) or await _shows(text, choice[2] or "", ""):
        return True
    named = options.named(text, "", "ABCD")
    return bool(named) and (named <= set(chosen) or named == set("ABCD") - set(chosen))


async def _shows(text: str, answer: str, problem: str) -> bool:
    if await _states(text, answer, problem):
        return True
    if read_answer(answer):
        return False
    # An answer in a sentence, or with a unit that is not known, is told by its numbers.
    quantities = re.sub(r"(?<=[a-z])\^\(?-?\d\)?", "", digits(IDIOMS.sub(";", answer)))
    numbers = re.findall(r"(?<![A-Za-z_\d.])-?\d+(?:[./]\d+)?%?", quantities)
    for number in numbers[:6]:
        if await _states(text, number, problem):
            return True
    return await asyncio.to_thread(_says_words, text, answer, problem, any_form=True)


async def _states(text: str, answer: str, problem: str) -> bool:
    """Whether `text` states the answer, as opposed to restating the problem."""
    wanted = read_answer(re.sub(r"\+ ?C$", "", answer))
    if not wanted:
        return await asyncio.to_thread(_says_words, text, answer, problem)
    if wanted.values:
        return await asyncio.to_thread(_states_value, text, wanted, problem)
    for said in await asyncio.to_thread(_ranges_in, text, wanted.unit, problem):
        for ranges in wanted.ranges:
            if await agree(said, Answer(ranges=[ranges])):
                return True
    return False


def readings(text: str, unit: str, problem: str) -> list[str]:
    """As written, with its spoken signs, and in the answer's unit."""
    text = re.sub(r"(?<=[a-z]{2})'s ", " is ", text, flags=re.I)
    text = NUMBERING.sub(";", digits(IDIOMS.sub(";", text)))
    return list(dict.fromkeys([text, spoken(text), _in_unit(text, unit, problem)]))


def _in_unit(text: str, unit: str, problem: str) -> str:
    """With its measures in the answer's unit, save those that the problem gives."""
    given = set(re.findall(r"[\d.]+", problem))

    def convert(measure: re.Match[str]) -> str:
        kind, size = UNITS[measure[2]]
        if kind != UNITS[unit][0] or measure[1] in given:
            return measure[0]
        return f"{Fraction(measure[1]) * size / UNITS[unit][1]};"

    return MEASURE.sub(convert, text) if unit in UNITS else text


def _ranges_in(text: str, unit: str, problem: str) -> list[Answer]:
    interval = r"[(\[][^,()\[\]]{1,30},[^,()\[\]]{1,30}[)\]]"
    # An equivalent inequality is only a step, until the unknown stands alone.
    alone = r"(?:^|[<>≤≥≠]) ?[a-z] ?(?:[<>≤≥≠]|$)|,"
    candidates = []
    for reading in readings(text, unit, digits(problem)):
        found = re.findall(interval, reading) + [trim(reading[a:b]) for a, b in formulas(reading)]
        candidates += [each for each in found if re.search(alone, each)][:10]
    return [said for said in map(read_answer, dict.fromkeys(candidates)) if said and said.ranges]


def _states_value(text: str, wanted: Answer, problem: str) -> bool:
    problem = digits(problem)
    given = [
        tree
        for start, end in formulas(problem)
        for side in RELATION.split(trim(problem[start:end]))[::2]
        if (tree := read(side))
    ]
    numbers: list[Tree] = [
        ["num", n] for n in re.findall(r"[0-9]{1,50}(?:\.[0-9]{1,50})?", problem)
    ]
    numbers += [n for tree in given for n in nodes(tree) if literal(n)]
    return any(
        _holds(each, wanted, given, numbers) for each in readings(text, wanted.unit, problem)
    )


def _holds(text: str, wanted: Answer, given: list[Tree], numbers: list[Tree]) -> bool:
    """`given` are the problem's formulas, and `numbers` its numbers."""
    for start, end in formulas(text):
        formula = re.sub(
            r"^[aI] (?=\d)|(?<=\d)°| [msghNJWVL](?:/s)?(?:\^\S+)?$|\+ ?C$",
            "",
            trim(text[start:end]),
        )
        sides = re.split("[=≈]", formula)
        if re.fullmatch(r" ?[a-z] ?", sides[-1]):
            sides.reverse()
        # The right side of "2x + 1 = 4" is no result; that of "x = 4" or "8/2 = 4" is.
        first = read(sides[0])
        solved = not first or first[0] == "var" or not letters(first)
        for i, side in enumerate(sides):
            for tree in filter(None, map(read, signs(side))):
                for _, target in wanted.values:
                    if not is_value(tree, target):
                        continue
                    announced = re.search(f"(?:{ANNOUNCES})$", text[max(0, start - 40) : start])
                    stated = solved if i else announced and len(sides) == 1
                    if not literal(target):
                        rewriting = any(matches(target, other) for other in given)
                        if not rewriting or shape(tree) == shape(target):
                            return True
                    elif stated or ((solved or len(sides) == 1) and tree not in numbers):
                        return True
    return False
