"""Notices a hint that gives the answer away."""

import re

from graph.maths.answers import LEAD, agree, matches, read_answer, signs
from graph.maths.notation import RELATION, Tree, letters, nodes, plain, read
from graph.maths.prose import digits, formulas, trim
from graph.maths.values import literal, rounds, value

ANNOUNCES = (
    r"(?i:(?:answer|result|solution|root|value|total|\b[a-z])s? "
    r"(?:is|are|(?:must|should|will|would) be)"
    r"|answer|equals?|\bgets?|gives?(?: you| us)?|leaves|comes to"
    r"|答案|结果|等于|得到?|[解根值a-z] ?[是为])"
    r"(?:[ :是为应该就]|just|about)*"
)
NUMBERING = re.compile(
    r"(?im)^ *(?:\d{1,2}[.)、](?!\d)|\(\d\))|\b(?:step|hint|part|question|page|p\.) ?\d+|\[\d+\]"
    r"|第 ?\d+|(?:步骤|提示) ?\d+"
)
IDIOMS = re.compile(
    r"(?i)\b(?:this|that|which|each|the) one\b|\bone (?=side|step|more|of|way|at|by|term|another)"
    r"|\btwo (?=sides|numbers|terms|roots|factors|equations)"
    r"|一(?=[下步些起样般定次元个边点种想试看算])|两(?=[边侧个根数式])|二(?=[次元])|三角|四边|十字"
)


def _says_choice(text: str, choice: str) -> bool:
    option = r"[ ,、和]*(?:and )?".join(choice)
    option = rf"(?<![A-Za-z])\(?{option}\)?(?![A-Za-z])"
    before = r"(?<![不别])选[择 :]*|(?i:choose|pick|select|go with|it's|it is|correct \w+ is) "
    after = r" ?(?:选?项)?(?:is (?:the )?(?:correct|right|answer|best)|是?正确|是对的)"
    named = rf"(?:{before}|{ANNOUNCES})(?i:option |choice |选项 ?)?{option}"
    pattern = rf"{named}|{option}{after}|^\W*{option}\W*$"
    return bool(re.search(pattern, text))


def _says_words(text: str, answer: str, problem: str) -> bool:
    words = re.findall(r"[一-鿿]|[^\W一-鿿]+", re.sub(r"(?i)^(?:an?|the) ", "", answer))
    if not words:
        return False
    phrase = r"(?i:(?<![a-z0-9])" + r"\W*".join(words) + r"(?:e?s)?(?![a-z0-9]))"
    return bool(re.search(ANNOUNCES + phrase if re.search(phrase, problem) else phrase, text))


def _is(tree: Tree, target: Tree) -> bool:
    if letters(target):
        return bool(letters(tree)) and matches(tree, target)
    exact = value(target)
    if exact is None or letters(tree):
        return False
    near = rounds(tree, exact) and abs(exact - (value(tree) or 0)) < abs(exact) / 50
    # "Work out 8/2" is a hint, where "2/4" for a half is the answer.
    finished = literal(tree) and not (tree[0] == "/" and exact == round(exact.real))
    return (finished or not literal(target)) and (near or matches(tree, target))


def _shape(tree: Tree) -> list[str]:
    return sorted(node[1] if node[0] in ("num", "var") else node[0] for node in nodes(tree))


async def leaks(text: str, answer: str, problem: str) -> bool:
    """Whether `text` states the answer, as opposed to restating the problem."""
    text, problem = plain(text), plain(problem)
    bare = LEAD.sub("", plain(answer[:2000]).strip()).strip(" .。")
    if choice := re.fullmatch(r"(?:选 ?)?\(?([A-H]{1,4})(?:[).、:] ?(.*))?", bare):
        listed = re.search(rf"\b{choice[1]}[).、:] ?(.+?)(?=\s+\(?[A-H][).、:]|\n|$)", problem)
        content = choice[2] or (listed[1] if listed else "")
        return _says_choice(text, choice[1]) or (
            bool(content) and await _states(text, content, problem)
        )
    return await _states(text, bare, problem)


async def _states(text: str, answer: str, problem: str) -> bool:
    wanted = read_answer(re.sub(r"\+ ?C$", "", answer))
    if not wanted:
        return _says_words(text, answer, problem)
    text = NUMBERING.sub(
        ";", digits(IDIOMS.sub(";", re.sub("第[一二三四五六七八九十]", ";", text)))
    )
    text = re.sub(
        r"(?i) (?:is )?(greater|more|less) than |([大小])于",
        lambda m: "<" if m[1] == "less" or m[2] == "小" else ">",
        text,
    )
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
    if not wanted.values:
        pattern = r"[(\[][^,()\[\]]{1,30},[^,()\[\]]{1,30}[)\]]"
        found = re.findall(pattern, text) + [trim(text[a:b]) for a, b in formulas(text)]
        # An equivalent inequality is only a step, until the unknown stands alone.
        alone = r"(?:^|[<>≤≥≠]) ?[a-z] ?(?:[<>≤≥≠]|$)|,"
        for candidate in [f for f in found if re.search(alone, f)][:10]:
            if (said := read_answer(candidate)) and said.ranges:
                for ranges in wanted.ranges:
                    if await agree(said, type(said)(ranges=[ranges])):
                        return True
        return False
    for start, end in formulas(text):
        formula = re.sub(
            r"^[aI] (?=\d)|(?<=\d)°| [msghNJWVL](?:/s)?(?:\^\S+)?$|\+ ?C$",
            "",
            trim(text[start:end]),
        )
        sides = re.split("[=≈]", formula)
        announced = re.search(f"(?:{ANNOUNCES})$", text[max(0, start - 40) : start])
        # The right side of "2x + 1 = 4" is no result; that of "x = 4" or "8/2 = 4" is.
        first = read(sides[0])
        solved = not first or first[0] == "var" or not letters(first)
        for i, side in enumerate(sides):
            stated = solved if i else announced and len(sides) == 1
            for tree in filter(None, map(read, signs(side))):
                for _, target in wanted.values:
                    if not _is(tree, target):
                        continue
                    if not literal(target):
                        rewriting = any(matches(target, other) for other in given)
                        if not rewriting or _shape(tree) == _shape(target):
                            return True
                    elif stated or (
                        (solved or len(sides) == 1) and not any(matches(n, target) for n in numbers)
                    ):
                        return True
    return False
