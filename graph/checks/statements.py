"""Splits text into statements: the words, numbers and symbols that carry meaning, in order."""

import re
import unicodedata
from dataclasses import dataclass

from graph.texts import BRACKETED_MATHS
from knowledge.index.tokenize import is_chinese, stem

Tokens = tuple[str, ...]

_MATHS = rf"\$\$.{{1,600}}?\$\$|\$[^$\n]{{1,600}}\$|{BRACKETED_MATHS}"
_SENTENCE = re.compile(
    rf"(?:{_MATHS}|[^\n。！？；.!?;]|[.!?](?![\s*\"”]|$))+(?:[。！？；.!?;]+\**)?", re.S
)
_LEAD_IN = re.compile(r"[:：]\**[^\S\n]*\n\s*+(?=\$|\\\[)")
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

# A tutor's pleasantries and stock phrases, which make no claim.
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
# A lead-in or a link that adds nothing to the clauses around it.
_LINKS = re.compile(
    r"\b(?:here(?:'s| is) an? (?:\w+ )?example|the (?:key|main|important) (?:point|thing)"
    r"|(?:the|its) formula(?: is)?(?=:| ?$)|in symbols|(?:that|which) is why|(?:we )?writ(?:e|ten)"
    r"|(?<=is )(?:given|formed) (?:by|with)|(?<=each other) out|must be)\b"
    r"|需要注意的是|(?:我们)?来?看一?个例子|比如说|的内容是|(?:步骤|方法)?如下|其中(?=,)"
    r"|(?:用|写成)?公式(?:表示)?就?[是为]?(?=[:,]| ?$)|记作|保持(?=不变)"
    r"|(?<=\W)即(?![使便])|^即(?![使便])",
    re.I,
)
# A sentence that only invites a reply or sets a task.
_INVITES = re.compile(
    r"\W*(?:(?:quick check|(?:now )?(?:it's )?your turn|check yourself|想一想|思考一下|考考你)\W+)?"
    r"(?:(?:would you like|do you want|want|shall we|can you (?:try|think of|find|work out|give)"
    r"|does th(?:at|is) (?:make|help)|(?=.*\d)(?:what|how (?:much|many|far|fast|long)))\b.*[?？]"
    r"|(?:要不要|想不想|需要我|明白了|你能再?[试举算求]).*[?？]|(?=.*\d)[^，,]*(?:，[^，,]*)?多[少大]呢?？"
    r"|(?:now )?try \w+ing (?:\$[^$]+\$ ?)(?:yourself|next|on your own)?"
    r"|试着?[求算做]一?下? ?\$[^$]+\$ ?(?:的\w{1,3})?吧?"
    r"|(?:if (?:anything|something) is unclear, )?(?:just|feel free to) ask"
    r"(?: (?:me )?(?:if you (?:want|need|have)|for) "
    r"(?:any |more |other )*(?:examples|questions|help))?"
    r"|(?:如果)?还?有(?:不明白|不懂|不清楚)的?(?:地方)?，?(?:可以|欢迎)?(?:继续|随时|再)?问我?[哦吧]?)\W*$",
    re.I,
)
_LONGEST_INVITATION = 400
# What makes a question take something for granted.
_PRESUMES = re.compile(
    r"\b(?:why|because|since|(?<!does )that|given|know|always|never|only)\b"
    r"|为什么|因为|既然|知道|总是",
    re.I,
)
_FILLER = """
a an the is are be being of to in on at as it its this that these those we you your so then and
just simply also now here remember note recall say says state states mean means example called do
does s by with for which really actually basically therefore thus hence imagine picture there
的 地 了 是 就 啦 呢 吧 哦 呀 啊 也 都 这 个 它 你 再 把 与 和 为 例 做
"""
_IGNORED = frozenset(_FILLER.split())
_SAME = {"never": "not", "equals": "equal", "multiplied": "times", "multiply": "times"}
_SAME |= {"remains": "stays", "remain": "stays", "magnitude": "size", "body": "object"}
_SAME |= {"maintains": "keeps", "maintain": "keeps", "closer": "close", "when": "if"}
_SAME |= {"whenever": "if", "outside": "external", "resultant": "net", "substitution": "substitute"}
_SAME_ZH = {"受到": "受", "所受": "受", "乘以": "乘", "乘上": "乘", "或者": "或", "用来": "用于"}
_SAME_ZH |= {"称为": "叫", "叫作": "叫", "叫做": "叫", "称作": "叫", "如果": "若", "一样": "相同"}
_REWORDED = re.compile("|".join(_SAME_ZH))
# "With no friction, ..." is a condition, and 当 adds nothing to a clause that ends in 时.
_CONDITION = re.compile(r"^\W*with\b|\b(?:as long as|provided that)\b", re.I)
_WHILE = re.compile(r"(?:^|(?<=\W))当(?=[^,]{0,200}时(?:,|$))")
_CLAUSE_ENDS = frozenset(",:")


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    clauses: tuple[Tokens, ...]
    tokens: Tokens


def statements(text: str) -> list[Statement]:
    """Each sentence that holds more than pleasantries."""
    found = []
    # Keep a formula in one statement with the words that introduce it. Checked separately, any
    # formula from the passage would pass under any name.
    for sentence in _SENTENCE.findall(_LEAD_IN.sub(": ", _NUMBERING.sub("", text))):
        if clauses := _clauses(sentence):
            tokens = tuple(token for clause in clauses for token in clause)
            found.append(Statement(sentence.strip(), clauses, tokens))
    return found


def is_number(token: str) -> bool:
    return token[0].isdecimal()


def is_word(token: str) -> bool:
    return token.isalpha() and (len(token) > 1 or is_chinese(token))


def only_invites(sentence: str) -> bool:
    invites = len(sentence) <= _LONGEST_INVITATION and _INVITES.match(sentence)
    return bool(invites) and not _PRESUMES.search(sentence)


def _clauses(sentence: str) -> tuple[Tokens, ...]:
    clauses: list[list[str]] = [[]]
    plain = unicodedata.normalize("NFKC", sentence.translate(_ALIKE))
    # One Arabic sign stands for four words.
    sentence = plain if len(plain) <= 4 * len(sentence) else sentence
    sentence = _CONDITION.sub("if", sentence)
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
    part = _LINKS.sub(" ", part)
    if not part.isascii():
        part = _WHILE.sub("", _REWORDED.sub(lambda word: _SAME_ZH[word[0]], part))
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
