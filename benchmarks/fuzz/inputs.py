"""Hard inputs that no single pattern suggests, and random ones."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.fuzz.pumps import Pump

# Runs of one character. NFKC makes 18 characters of "ﷺ", and four of "㍿".
_RUNS = " \n-=?!.,:*_`$\\|#>[({<\"'1ax好三我的ﷺ㍿…½²٣😀\u0301\u200b"
# Many small things, each of which costs a little.
_MANY = (
    "a\n|a. |a,|1 |1,|x |好。|好，|好 |我，|i, |a a\n\n|- a\n|1. a\n|> a\n|# a\n|*a* |**a**|`a` "
    "|[S1]|$x$ |$$x$$\n|\\(x\\)|$\\frac{1}{2}$|[a](http://a.b) |@a |x=1\n|x=1,|1+1=2. |1+1=3\n"
    "|1=|x+|2x=8 |(x+1)^2=x^2+2x+1;|9^999=9^998*9;|999!=998!*999;|400!/399!*|x<1,|±1,|3 cm |one "
    "|三百|A. a B. b |d/dx x^2=2x;|the derivative is the limit, |牛顿第二定律，|i want to "
    "|i'm in year 9, |at 7 |7pm, |tomorrow |明天|周一|monday, |1 day |每天1小时，|3月5日，"
    "|2027-06-07 |every day |maths, |数学和|more maths, |except sunday |<think>|</think>"
    '|<tool_call>|{}|{"a":1}|"a",|\\n|\\nu '
)
_NESTED = ("()", "[]", "{}", ("\\frac{", "}{2}"), ("\\sqrt{", "}"), ("x^{", "}"), ("*a ", " a*"))
_NESTED += (("[", "](http://a.b)"), ('{"a":', "}"), ("\\left(", "\\right)"), ("![", "]"))

KINDS = [
    *(Pump("x", unit, "z") for unit in _RUNS),
    *(Pump("", unit) for unit in _MANY.split("|")),
    *(Pump("", opener, "", closer, "1") for opener, closer in _NESTED),
    Pump("", "-"),
    Pump("", "A.("),
    Pump("", " 工作日"),
    Pump("", "move好提醒."),
    Pump("1+1=2 ", "-"),
    Pump("x = ", "9"),
    Pump("", "> ", "a"),
    Pump("", "- ", "a"),
    Pump("|a|b|\n|-|-|\n", "|1|2|\n"),
    Pump("", "|a", "\n" + "|1\n" * 200, "|-", "\n"),
    Pump("\\begin{tabular}{c}", "a&", "\\end{tabular}"),
    Pump("|", "a", "", "|1|2|3|\n", "|b|c|\n|-|-|-|\n"),
    Pump("\\begin{tabular}{c}", "\\multicolumn{99}{c}{a}&", "\\end{tabular}"),
    Pump("", "\\begin{cases}", "z", "\t"),
    Pump("```\n", "a\n"),
    Pump('{"a":[', "1,", "]}"),
    Pump('{"a":"', 'a "', "}"),
    Pump("{a:[", "a ", "]}"),
    Pump('{"a":', "[", "}"),
]

_NUMBERS = "0 1 2 7 12 13 24 25 29 30 31 32 59 60 99 100 730 999 2027 9999 999999999 0.5 0.001 00"
_NUMBERS += " 1e999 1e-999 -1 ٣ ² ① ½ 〇 零 两 十 百 万 半 ９ 𝟗 ⑩ twenty a"
_TIMES = (
    "#|#|in # days|in # years|# weeks from|# months ago|# hours|# minutes before|at #|#:#|#pm"
    "|#.#|#-#-#|#/#|#/#/#|feb #|# dec #|#th|#年#月#日|#月#号|#点#分|#天后|#个月后|#年后|#周"
    "|每天#小时|提前#天|9999-12-31|0001-01-01|0000-00-00|2028-02-29|every|until|from|to|for|by"
    "|next|last|tomorrow|monday|下下周|月底|周末|到|每|后|开始|休息|remind me|提醒我|exam|maths"
    "|extend by|start|a day|off|,|earlier"
)
_MATHS = (
    "#|#|#|#|x|x|y|e|i|π|∞|+|-|*|/|^|^|=|=|<|≥|≈|(|)|(#)|!|%|°|,|;|±|√|\\frac|{#}|sin|ln|log_"
    "|exp|tan|9^999|999!|10^400|0^0|1/0|#/#|#^#|#.#|# #/#|#又#/#|#分之#|# million|cm|km/h|or|\n"
    "|solve|d/dx|A"
)
_MARKUP = (
    "$|$$|\\(|\\)|\\[|\\]|{|}|{}|^|_|&|\\\\|\\frac|\\sqrt|\\left|\\right|\\text|\\begin{cases}"
    "|\\end{cases}|\\begin{tabular}{c}|\\end{tabular}|\\multicolumn{#}{c}{|\\not|\\vec|\\overset"
    '|\\boxed{|#|x|**|*|`|```|\n|\n\n|> |- |#. |[|](http://a.b)|<|>|[S#]|{"name":|"arguments":|"'
    "|:|,|\\u|\\ud800|NaN|null|]"
)
_ODD = "\ud800\0\x1c\x85\u2028\u202e\ufeff\ufdd0\ue000İßǅﬁ\U0010ffff\U0001f468\u200d\u0338"
_MOMENTS = (
    *("9999-12-31", "0001-01-01", "2027-02-30", "2027-06-07", "24:00"),
    *("9999-12-31 23:59", "0001-01-01 00:00", "2027-03-02 19:00"),
)
VOCABULARIES = [words.split("|") for words in (_TIMES, _MATHS, _MARKUP)]


def phrase(chance: random.Random, words: Sequence[str]) -> str:
    """A few of the words in any order, with odd numbers and characters among them."""
    parts = chance.choices(words, k=chance.randint(1, 9))
    if chance.random() < 0.1:
        parts.insert(chance.randrange(len(parts)), chance.choice(_ODD))
    first, *rest = chance.choice(["", " "]).join(parts).split("#")
    numbers = [*_NUMBERS.split(), "9" * chance.choice([20, 400, 4400])]
    return first + "".join(chance.choice(numbers) + part for part in rest)


def of_schema(chance: random.Random, schema: Mapping[str, Any]) -> object:
    """A value that has the shape which a tool's JSON schema asks for, and odd contents."""
    if options := schema.get("anyOf"):
        return of_schema(chance, chance.choice(options))
    if "enum" in schema:
        return chance.choice(schema["enum"])
    match schema.get("type"):
        case "object":
            return {
                name: of_schema(chance, part)
                for name, part in schema.get("properties", {}).items()
                if name in schema.get("required", ()) or chance.random() < 0.4
            }
        case "array":
            return [of_schema(chance, schema["items"]) for _ in range(chance.choice([0, 1, 1, 7]))]
        case "integer" | "number":
            return chance.choice([0, -1, 1, 7, 30, 60, 60, 2**31, 10**30, 10**400])
        case "boolean":
            return chance.random() < 0.5
    words = phrase(chance, chance.choice(VOCABULARIES))
    return chance.choice([words, words, "", "calculus", *_MOMENTS])
