"""Text to statements: the words, numbers and symbols that carry meaning, in their order."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from knowledge.words import is_chinese, stem

Tokens = tuple[str, ...]

_MATHS = r"\$\$.{1,600}?\$\$|\$[^$\n]{1,600}\$|\\\(.{1,600}?\\\)|\\\[.{1,600}?\\\]"
_SENTENCE = re.compile(
    rf"(?:{_MATHS}|[^\n。！？；.!?;]|[.!?](?![\s*\"”]|$))+(?:[。！？；.!?;]+\**)?", re.S
)
_NUMBERING = re.compile(
    r"^[ \t>#*•]*(?:- |\d{1,2}[.)] |\d{1,2}、|[(（]\d[)）]|step \d+[:.]|第.步[:：，])", re.I | re.M
)
# Words in italics are being talked about, so even *the* and the s of *walks* count. A sentence may
# hold only one end of the italics.
_ITALIC = r"(?<![*\w)])\*[A-Za-z][^*$]*(?:\*(?!\*)|$)|^[A-Za-z ,']+[.!?]\*(?!\*)"
_LITERAL = re.compile(f"({_MATHS}|{_ITALIC})", re.S | re.A)
_LAYOUT = re.compile(r"\\(?:left|right|q?quad|text|mathrm|displaystyle)(?![a-z])|\\[,;! ()\[\]]")
_NUMBER = r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?"
_SYMBOL = re.compile(rf"{_NUMBER}|\\[a-zA-Z]+|[^\s$*]|(?<=[\w)])\*(?=[\w(])")
_WORD = re.compile(
    rf"{_NUMBER}|[a-zA-Z]+|(?<![a-zA-Z])-|-(?![a-zA-Z]{{2}})|(?<=\d)[*!]|[^\s*_#`\"“”‘。.!?;、—|-]"
)
_ALIKE = str.maketrans({"²": "^2", "³": "^3", "−": "-", "’": "'"})
_SIGNS = {r"\times": "×", r"\cdot": "×", "·": "×", "*": "×", r"\approx": "≈", r"\dfrac": r"\frac"}

# Tutoring manner, which claims nothing.
_GLUE = re.compile(
    r"\b(?:(?:great|good|nice|excellent) question|(?:i )?hope (?:this|that) helps|good luck"
    r"|(?:now )?(?:try (?:it|one|this)(?: yourself)?|give it a (?:go|try))|no worries|of course"
    r"|let me know if you (?:get stuck|need more help|have (?:any |more )?questions)"
    r"|you(?:'ve| have) got this|don't worry|here(?:'s| is) (?:how|the idea|an example)"
    r"|let's (?:see|break it down|take a look)|step by step|in (?:short|other words|simple terms)"
    r"|(?:according to|from|in) (?:the|your) (?:class )?(?:notes|materials?|textbook|passage)"
    r"|(?:simply put|put simply)|for (?:example|instance)|keep in mind|the key idea|tells us"
    r"|(?:is )?(?:known|defined) as|it works like this)\b"
    r"|好问题|问得很?好|这个问题很好|别担心|别着急|加油|希望对你有帮助|(?:你可以)?(?:自己)?试(?:一?试|一下)看?"
    r"|有问题随时问我?|(?:根据|按照)(?:课本|教材|资料|讲义)|简单[来地]?说|也就是说|换句话说|举个例子"
    r"|例如|比如|记住|注意|告诉我们|指的是|首先|然后|接着|最后(?=,)|所以|因此|其实|我们|可以得到",
    re.I,
)
_OFFER = re.compile(
    r"\W*(?:(?:would you like|do you want|want|shall we|can you try|does th(?:at|is) (?:make|help))"
    r"\b|要不要|想不想|需要我|明白了|你能试)(?:(?!why|because|为什么|因为|=).)*[?？]\W*$",
    re.I,
)
_FILLER = """
a an the is are be of to in on at as it its this that these those we you your so then and just
simply also now here remember note recall say says state states mean means example called do does s
by with for which really actually basically
的 地 了 是 就 啦 呢 吧 哦 呀 啊 也 都 这 个 它 你 再 把 与 和 为 例 做
"""
_IGNORED = frozenset(_FILLER.split())
_SAME = {"never": "not", "equals": "equal", "multiplied": "times", "multiply": "times"}
_SAME |= {"remains": "stays", "remain": "stays", "magnitude": "size", "body": "object"}
_CLAUSE_ENDS = frozenset(",:")


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    clauses: tuple[Tokens, ...]
    tokens: Tokens


def statements(text: str) -> list[Statement]:
    """Each sentence that claims something."""
    found = []
    for sentence in _SENTENCE.findall(_NUMBERING.sub("", text)):
        if not _OFFER.match(sentence) and (clauses := _clauses(sentence)):
            tokens = tuple(token for clause in clauses for token in clause)
            found.append(Statement(sentence.strip(), clauses, tokens))
    return found


# A class asks about the same few passages all day.
remembered = lru_cache(maxsize=512)(statements)


def is_number(token: str) -> bool:
    return token[0].isdecimal()


def is_word(token: str) -> bool:
    return token.isalpha() and (len(token) > 1 or is_chinese(token))


def _clauses(sentence: str) -> tuple[Tokens, ...]:
    clauses: list[list[str]] = [[]]
    sentence = unicodedata.normalize("NFKC", sentence.translate(_ALIKE))
    for at, part in enumerate(_LITERAL.split(sentence)):
        for token in _literal(part) if at % 2 else _prose(part):
            if token in _CLAUSE_ENDS:
                clauses.append([])
            else:
                token = token.replace(",", "")
                clauses[-1].append(_SIGNS.get(token, token))
    return tuple(tuple(clause) for clause in clauses if clause)


def _literal(part: str) -> list[str]:
    if not part.startswith(("$", "\\")):
        return [f"*{word}*" for word in re.findall(r"\w+", part.lower())]
    return _SYMBOL.findall(re.sub(r"([_^])\{(\w)\}", r"\1\2", _LAYOUT.sub(" ", part)))


def _prose(part: str) -> list[str]:
    part = re.sub(r"(?:can't|cannot)\b", "can not", _GLUE.sub(" ", part)).replace("n't", " not")
    part = re.sub(r"(?<=[a-z]{2})'s\b|^\s*(?:Sure|OK|Okay|好的)(?=[,!.。])", "", part)
    tokens: list[str] = []
    words = _WORD.findall(part)
    for at, word in enumerate(words):
        low = word.lower()
        in_formula = len(word) <= 2 and not {*"=+/^×"}.isdisjoint(words[max(at - 1, 0) : at + 2])
        if in_formula and word.isalpha() and word.isascii():
            tokens += word
        elif low not in _IGNORED or (word == "A" and at):
            tokens.append(stem(_SAME.get(low, low)) if len(word) > 1 and word.isalpha() else word)
    return tokens
