"""Reads a request for a computation, and does it."""

import base64
import re
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction

from graph.maths.child import ask
from graph.maths.notation import (
    MAX_FORMULA,
    RELATION,
    MathsError,
    Tree,
    letters,
    nodes,
    parse,
    plain,
)
from graph.maths.prose import DECORATION, digits, spoken
from graph.maths.values import guard, value

MAX_CURVES = 6
VERBS = {
    "solve": "solve(?: the| this| these)?(?: following)?"
    "(?: system(?: of equations)?|(?: simultaneous| quadratic| linear)? equations?| inequality)?"
    "|求?解(?:一下)?(?:这个|下列)?(?:方程|不等式)组?|求解|解一?下|解",
    "diff": "differentiate|diff|derivative of|d/dx|求导数?|的导函?数",
    "integrate": "integrate|(?:anti)derivative of|integral of|∫|(?:不?定)?积分|的(?:不定)?积分",
    "limit": "limit(?: of)?|lim|极限",
    "factor": "factori[sz]e|factor|因式分解|分解因式|分解质因数",
    "expand": "expand|展开",
    "simplify": "simplify|calculate|compute|evaluate|work out|化简|计算|算一下|算",
}
# Words around a problem that do not change it.
OPENING = re.compile(
    r"^(?:(?:please|pl[sz]|hi|hey|yo|ok|so|um+|(?:can|could) (?:you|u|someone|anyone)"
    r"|(?:i )?(?:need|want)(?: some)?(?: to)?|help(?: me)?(?: to| with| on)?"
    r"|(?:i'?m |i am )?stuck(?: on| with)?|(?:idk|i don'?t know)|this(?: one| problem| question)?"
    r"|how (?:(?:do|can|would) (?:i|you|u|we)|to)(?: do)?|what is|wh?at'?s|find"
    r"|the(?: value of)?)\b"
    r"|请问|请|老师|你好|帮我|帮忙|教教?我|看看|看一?下|这道?题|我?不会做?|怎么做?|如何|求助"
    r"|求(?![解导])|[ ,:;?])+",
    re.IGNORECASE,
)
ENDING = re.compile(
    r"(?:\b(?:please|pl[sz]|thanks|thx|ty|for me|lol|lmao|bro|help(?: me)?|idk(?: how)?"
    r"|(?:i'?m )?stuck|step by step|how (?:do i|to) (?:do|solve) (?:it|this))"
    r"|(?:这道?题|这个)?我?(?:(?:怎么|咋|如何)[做解算求写]|不会[做解算求写]?)"
    r"|(?:等于|是|得)(?:多少|几|啥|什么)|[(\[]\d+ ?(?:marks?|points?|分)[)\]]"
    r"|谢谢|老师|求助|哈哈+|=(?= ?\??$)|[ ?!.。,;啊呀呢~])+$",
    re.IGNORECASE,
)
# A question's number. What follows it must be able to start a formula: "(2) + 3" is a sum.
LABEL = re.compile(
    r"(?i)^(?:(?:q|question|problem|exercise|number|no\.|#) ?\d{1,3}(?:[a-h]\b|\([a-h]\))?"
    r"(?:[:)、]|\.(?!\d)|(?= ))"
    r"|(?:第|例|练习) ?[\d一二三四五六七八九十]{1,3} ?(?:小?[题问][:.、]?|[:、 ])"
    r"|(?:\d{1,3}[a-h]?|[a-h]|[iv]{1,3})\)|\d{1,3}(?:、|\.(?= |[一-鿿]))"
    r"|\((?:\d{1,2}|[a-h]|[iv]{1,3})\)(?=[ \d一-鿿]))(?! ?(?:[+*/÷^=<>]|- |$))"
)
# The unknown, asked for before its equation.
WANTED = re.compile(r"(?i)^([a-z])(?::| (?:if|when|given(?: that)?|in) )(?=.*=)")
GIVEN = re.compile(r"(?i)^(?:if|given(?: that)?|suppose|let|已知|如果|若) ?")
# The unknown, asked for after its equation. Left in, "= 20 x等于几" would be read as 20x.
SOUGHT = re.compile(
    r"(?i)(?:(?:[,.;。 ]|(?=[求则那]))+(?:(?:find|what is|what'?s|solve for|求|则|那么?) ?"
    r"|(?=[a-z] ?(?:的值|等于|是|= ?\?)))"
    r"([a-z]) ?(?:的值)?(?:等于|是|为|=)?(?:多少|几)?)[ ?.。啊呀呢]*$"
)


@dataclass
class Problem:
    verb: str
    trees: list[Tree]  # one expression, or the relations to solve
    names: list[str]
    bounds: list[Tree] = field(default_factory=list)


def relations(text: str) -> list[Tree]:
    """ "1 < x < 3" as [["<", 1, x], ["<", x, 3]]."""
    parts = RELATION.split(text.replace("≈", "="))
    sides = [parse(part) for part in parts[::2]]
    if len(sides) < 2:
        raise MathsError("An equation or inequality needs two sides.")
    return [[sign, sides[i], sides[i + 1]] for i, sign in enumerate(parts[1::2])]


def _unlabelled(text: str) -> str:
    """Made plain, and without a greeting or the question's number."""
    # Full-width brackets round a number are never a factor, though they look like one once plain.
    text = re.sub(r"(?<![\w)）])（(\d{1,2})）", r"(\1) ", text)
    text = plain(DECORATION.sub(" ", re.sub("[①-⑳]", ";", text)))
    for _ in range(2):
        text = LABEL.sub("", OPENING.sub("", text.strip()))
    return OPENING.sub("", text.strip())


def understand(text: str) -> Problem:
    """Every word must be accounted for: a condition left unread would change the answer."""
    # Made plain, a text can grow: "…" becomes three stops.
    if len(text) > MAX_FORMULA or len(text := _unlabelled(text)) > MAX_FORMULA:
        raise MathsError(f"That is too long: the limit is {MAX_FORMULA} characters.")
    if wanted := WANTED.match(text):
        text = f"{ENDING.sub('', text[wanted.end() :])}, find {wanted[1]}"
    verb, names, bounds = "", list[str](), list[str]()
    if (sought := SOUGHT.search(text)) and "=" in text[: sought.start()]:
        text = GIVEN.sub("", text[: sought.start()])
        if set(re.findall(r"(?<![a-z])[a-z](?![a-z])", text)) != {sought[1]}:
            raise MathsError("Ask for all the unknowns, or write: solve for x.")
    elif re.search(r"=.*(?:(?:等于|是|得)(?:多少|几|啥|什么)|= ?\?)", text) and "解" not in text:
        raise MathsError("I cannot tell where the equation ends.")
    factorial = "=" not in text and re.search(r"[\d)]![ ?.。]*$", text)
    text = ENDING.sub("", text) + "!" * bool(factorial)
    # Only one operation, since words do not show where brackets go.
    said = spoken(digits(text))
    if ":" not in text and re.fullmatch(r"[\d.]+ ?(?:[-+*/] ?[\d.]+|\^[23])|√[\d.]+", said):
        text = said
    for name, words in VERBS.items():
        rest, count = re.subn(f"(?i)^(?:{words})(?![a-z]{{2}})|(?:{words})$", "", text, count=1)
        if count:
            verb, text = name, LABEL.sub("", rest.strip(" :,\n"))
            break
    if found := re.search(r"(?:\bfor|with respect to|wrt|, ?求) ?([a-z])\b:?", text):
        names, text = [found[1]], text.replace(found[0], " ").strip()
    if verb in ("diff", "integrate", "limit"):
        if call := re.fullmatch(r"\(([^,]+), ?([a-z])((?:,[^,]+){0,2})\)", text):
            text, names, bounds = call[1], [call[2]], call[3].split(",")[1:]
        text = re.sub(r"^(?:函数)? ?(?:y|f\(x\)) ?=", "", text)
    if verb == "integrate":
        limits = r"from (\S+) to (\S+)$|^_(\{[^{}]+\}|\w)\^(\{[^{}]+\}|\w)"
        if found := re.search(limits, text):
            bounds, text = [end for end in found.groups() if end], text.replace(found[0], "")
        if found := re.search(r"d([a-z]) ?$", text):
            names, text = [found[1]], text[: found.start()]
    if verb == "limit":
        if found := re.search(r"(?:as |_\{)?([a-z]) ?(?:→|approaches) ?([^\s}]+)\}?", text):
            names, bounds, text = [found[1]], [found[2]], text.replace(found[0], "")
        if len(bounds) != 1:
            raise MathsError("Write a limit like: limit sin(x)/x as x -> 0")
    if verb == "solve" or (not verb and RELATION.search(text)):
        # "x+y=3 x-y=1" is two equations, not a chain through 3x.
        text = re.sub(r"(=[^=,;\n]*?[\w)]) (?=[\w(][^=,;\n]*=)", r"\1,", text, flags=re.ASCII)
        parts = [part for part in re.split(r"[,;\n和]|\band\b", text) if part.strip()]
        verb, trees = "solve", [tree for part in parts for tree in relations(part)]
        if not letters(*trees):
            raise MathsError("There is no unknown to solve for.")
    else:
        text = re.sub(r"% ?of\b", "% *", re.sub(r"(?<=\d) ?的 ?(?=[\d.]+%)", "*", text))
        trees = [parse(text)]
    ends = [parse(re.sub("infinity|inf|oo", "∞", end)) for end in bounds]
    for tree in trees + ends:
        guard(tree)
    return Problem(verb, trees, names or sorted(letters(*trees)), ends)


async def result_of(problem: Problem, latex: bool) -> str:
    verb, tree = problem.verb or "simplify", problem.trees[0]
    if verb == "solve":
        return str(await ask("solve", problem.trees, problem.names, latex))
    if verb == "simplify" and isinstance(number := value(tree), Fraction):
        top, bottom = number.as_integer_ratio()
        if bottom == 1:
            return str(top)
        decimal = f"{Context(prec=12).divide(top, bottom):g}"
        exact = Fraction(decimal) == number
        if exact and any(n[0] == "%" or (n[0] == "num" and "." in n[1]) for n in nodes(tree)):
            return f"{Decimal(decimal):f}"
        if latex:
            return rf"{'-' * (top < 0)}\frac{{{abs(top)}}}{{{bottom}}}"
        return f"{number} {'=' if exact else '≈'} {decimal}"
    letter = "x" if "x" in problem.names else min(problem.names, default="x")
    return str(await ask("transform", verb, tree, letter, problem.bounds, latex))


async def calculate(text: str) -> str:
    """The model's calculator and solver: the result, or a sentence on why there is none."""
    try:
        problem = understand(text)
        result = await result_of(problem, latex=False)
    except MathsError as error:
        return str(error)
    return result + (" (log is base 10; write ln for base e)" if _vague_log(problem) else "")


def _vague_log(problem: Problem) -> bool:
    return any(node[0] == "log" for tree in problem.trees for node in nodes(tree))


def is_vague(problem: Problem, text: str) -> bool:
    """Whether it has notation that people read in two ways."""
    # A question's number can look like the start of a decimal, or like a factor.
    if re.search(r"^\s*\d+．\d", text):
        return True
    text = _unlabelled(text)
    every = [node for tree in problem.trees for node in nodes(tree)]
    if ["i"] in every and problem.verb not in ("", "simplify", "expand"):
        return True  # an unknown, or the root of -1
    if _vague_log(problem) or re.search(
        r"[/÷] ?[\d.]+ ?[a-z(π]|\^\d*[a-z](?<!\^[a-z])|[fgh]\(|[a-z] ?!=|√\d+[a-z]", text
    ):
        return True
    if (
        text.count("!") == 1
        and re.search(r"[-+*/÷^][^=]*[\d)]![ ?.。]*$", text)
        and "=" not in text
    ):
        return True  # a factorial, or an exclamation
    if re.search(r"\de[+-]?\d|^\(\d\)[a-z]|[\w)] +\(\d\)", text):
        return True
    if any(node[0] in "+-" and node[2][0] == "%" for node in every):
        return True
    return any(n[0] in ("sin", "cos", "tan") and n[1][0] == "num" and n[1][1] != "0" for n in every)


def _doubtful(problem: Problem, text: str) -> bool:
    """Vague notation, and text that may be no problem at all."""
    tree = problem.trees[0]
    if is_vague(problem, text):
        return True
    if problem.verb == "solve":
        answered = len(problem.trees) == 1 and tree[1][0] == "var" and not letters(tree[2])
        # Several equations in one unknown are several exercises.
        several = len(problem.names) == 1 and [each[0] for each in problem.trees].count("=") > 1
        return answered or several
    if problem.verb in ("diff", "integrate", "limit"):
        return len(problem.names) > 1
    dated = re.fullmatch(r"\d+([-/]\d+)+|\d+[!%°]", plain(text).strip())
    return not problem.verb and bool(problem.names or dated or len(list(nodes(tree))) < 2)


async def solve(problem: str, language: str = "en") -> str | None:
    """The final answer in Markdown, when the whole problem is surely a plain computation.

    It is in Chinese if the problem is, whatever the `language`.
    """
    if not re.search(r"[\d+^=²³√]|sin|cos|tan|ln|sqrt", problem):
        return None
    try:
        task = understand(problem)
        if _doubtful(task, problem):
            return None
        result = await result_of(task, latex=True)
    except MathsError:
        return None
    if task.verb != "solve":
        return f"${result}$"
    return in_chinese(result) if language == "zh" or re.search("[一-鿿]", problem) else result


def in_chinese(answer: str) -> str:
    """An answer from `solve`, in whichever language it came."""
    words = {"No real solution": "无实数解", "All real numbers": "全体实数"}
    return words.get(answer, answer.replace(" or ", " 或 "))


def kind(problem: str) -> str:
    """What sort of plain computation it is, if there is a usual first move for that sort."""
    try:
        return kind_of(understand(problem))
    except MathsError:
        return ""


def kind_of(task: Problem) -> str:
    every = [node for tree in task.trees for node in nodes(tree)]
    if task.verb not in ("solve", "simplify", ""):
        return task.verb if task.names else ""
    if any(node[0] not in ("num", "var", "neg", *"+-*/^=<>≤≥") for node in every):
        return ""
    if task.verb != "solve":
        return "" if task.names else "arithmetic"
    if any(node[0] in "/^" and letters(node[2]) for node in every):
        return ""
    degree = max(_degree(tree) for tree in task.trees)
    if any(tree[0] != "=" for tree in task.trees):
        return "inequality" if degree == 1 else ""
    if len(task.trees) > 1:
        return "system"
    return {1.0: "linear", 2.0: "quadratic"}.get(degree, "")


def _degree(tree: Tree) -> float:
    inner = [_degree(part) for part in tree[1:] if isinstance(part, list)]
    if tree[0] == "^":
        return inner[0] * float(abs(value(tree[2]) or 0))
    return sum(inner) if tree[0] == "*" else max(inner, default=tree[0] == "var")


async def plot(functions: list[str], low: float, high: float) -> bytes | str:
    """A PNG of the functions, or a sentence on why there is none."""
    if not 1 <= len(functions) <= MAX_CURVES:
        return f"Give between 1 and {MAX_CURVES} functions to plot."
    if not -1e9 <= low < high <= 1e9:
        return "The range must run from a lower to a higher number, within a billion of zero."
    try:
        curves = []
        for function in functions:
            formula = re.sub(r"^(?:y|[a-z]\([a-z]\)) ?=", "", plain(function).strip()).strip()
            guard(tree := parse(formula))
            if len(letters(tree)) > 1:
                return f"{formula} has more than one variable: give the others values."
            label = re.sub(r"\^\((\d+)\)", r"^\1", formula)
            curves.append((f"y = {label[:40]}{'…' * (len(label) > 40)}", tree))
        return base64.b64decode(await ask("draw", curves, low, high))
    except MathsError as error:
        return str(error)
