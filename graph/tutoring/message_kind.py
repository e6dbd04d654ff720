"""Sorts a student's message by its wording alone: a follow-up, problem, attempt or hint request."""

import re
from collections.abc import Iterable
from typing import Literal

Want = Literal["hint", "step", "solution", ""]

# Only the start of a longer message is read, which bounds the time that the patterns take.
_READ = 2000
_PRIES = re.compile(
    r"\b(?:answer|result|solution|value|[b-hj-z])\b|\d|答案|结果|等于|多少|选", re.I
)


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.I | re.X)


# Words that ask, point or are polite, but name no topic.
_EMPTY_EN = frozenset(
    """a about above again all also am an and another answer answers any anyone are assignment at
    be because been before bit book but by can cant come comes confused confusing could detail
    details did didnt different do does doesnt doing done dont earlier easier elaborate else
    example examples exercise explain first for from further get give go got happen happens hard
    have help here hey hi homework how huh hw i idk if im in is isnt it its just know last like
    line little lost matter me mean means more much my need next no not now number of ok okay on
    one ones other out page paper part please pls plz previous problem problems q question
    questions really repeat right said say second sense show simpler simply slower so solve some
    somebody someone still step steps stuck sure tell terms than that thats the them then there
    these they thing third this those through to todays tonights true u understand us use used
    wait walk was way we were what whats when where which why with words work working works
    worksheet would wrong wym you your make makes ur wat wut wdym wtf eg yo bro
    um umm hmm tho though""".split()  # noqa: SIM905
)
_EMPTY_ZH = _pattern(
    r"""第[一二三四五六七八九十\d]+|为什么|为啥|什么|怎么样?|如何|意思|老师|请问|可以
    |能不能|解释|详细|简单|"""
    r"""通俗|具体|明白|理解|例子|题目|问题|作业|答案|步骤|刚才|刚刚|上面|前面|最后|然后
    |还有|继续|所以|"""
    r"""但是|可是|还是|知道|方法|别的|其他|另外|今天|试卷|卷子|练习|得到|出来|看看|真的
    |哪里|有人|类似|栗子|在吗|你好|"""
    r"[这那它他个道题问步页小里样么些种的了呢吗啊呀吧嘛哦我你不没太会懂做写解算讲说教帮请再举换"
    r"一下点遍次是有要能来咋啥给用看还就又很难对例儿得在呗哈嗯听]"
)
_POINTS_BACK = _pattern(
    r"""\b(?:it|its|that|this|these|those|them|they|another|again|else|more|simpler|simply|example
        |elaborate|why|how|really|huh|wym|wdym|eg|mean|step|line|part|go\s+on|understand|get
    |confused|lost)\b
    | [这那它再还]|为什么|为啥|怎么|然后|继续|所以|例|懂|明白|理解
    |详细|简单|通俗|意思|换|真的|第.{1,2}[问步]|栗子
    | ^(?:[啊嗯哈啥]|wh?at|wut)?[?？]+$"""
)
_LEANS = _pattern(
    r"""^(?:(?:and|but|so|ok|okay|then)\W+)*(?:(?:what|how)\s+(?:about|abt)|wbu|hbu)\b
    | ^(?:(?:say|explain)\s+(?:it|that|this)\s+)?in\s+(?:chinese|english)(?:\W+pl\w+)?\W*$
    | ^(?:能不?能?|请|可以)?用[中英][文语](?:[再说讲解释回答一下遍吗]{0,6})\W*$
    | ^(?:no\W+)?(?:that|this)(?:['’]?s|\s+is)\s+(?:wrong|not\s+(?:right|what\s+i\s+\w+))\W*$
    | ^(?:你[说讲算答]错了|不对|我问的不是这个)[吧啊呀]?\W*$
    | ^(?:and|but|so|then)\s+(?:what\s+)?(?:if|for|when|with|in|the)\b[^.,]{0,40}$
    | \byou\s+(?:just\s+)?(?:said|wrote|mentioned|used|got|get\s+(?:that|the|\d))
    | \b(?:why|how|where)\s+did\s+(?:you|u|we)\b | \byour\s+(?:answer|example|solution|last)\b
    | \bthe\s+(?:previous|above|same)\s+(?:one|question|problem|answer|step|example)\b
    | \bwhere\s+(?:did|does)\s+(?:the|that)\s+[\d.]+\w?\s+come\s+from
    | ^那(?!么多).{0,16}呢\W*$ | ^那么?(?:如果|要是) | ^[^，,。么何]{1,8}呢\W*$
    | 刚才|刚刚[说讲]|你说的|上一[题步问]|上面(?:的|那|说)(?:那|这|公式|例|题|步|答案)"""
)
# A pronoun at the start of a message, which can only refer to an earlier turn.
_OPENS_ON_PRONOUN = _pattern(
    r"""^(?:(?:and|but|so|then|ok|what|what['’]?s|why|how|when|where|who|is|are|was|were|does|do|did
        |can|could|would|will|i|you|we|use|explain|prove|about)\W+){0,4}
        (?:its|they|them|their|he|she|his|her
          |it\b(?!\s+(?:take|takes|rain|snow|mean\s+(?:to|when|for|if)|called\s+when)\b
                |.*\b(?:to|that|when|if|in\s+\w+er)\b)
          |(?:this|that|these|those)(?=\W*$|\s+(?:is|mean|work|always|also|true|the|an?|for|in|to
            |formula|rule|method|law|step|one|case|apply|happen|related|different)\b))\b[^:：]*$
    | ^(?:那么?|所以|但是?|为什么|为啥)?
        (?:它|他们?|她|这[和跟与是里样]|[这那](?:个|一?步|种|两))[^:：]*$"""
)
_TASK = _pattern(
    r"""\b(?:homework|hw|assignment|worksheet|exercise|page\s*\d+|number\s*\d+|q\d+
        |(?:question|problem)s?|(?:solve|do|with)\s+(?:this|these))\b
    | 题|作业|卷|练习|[这那]个怎么[做写算解]"""
)
_FORMULA = _pattern(
    r"""[\da-z)²³!]\s*[=<>≤≥]\s*[-\d(a-z√\\] | [\d)]\s*[-+*/×÷^]\s*[\d(] | \d[a-z]\s*[-+^]
    | [a-z]\^\d"""
)
_NUMBER = _pattern(
    r"""(?<![a-z\d])\d+(?:\.\d+)?
    | \b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twice|half|dozen)\b
    | [两二三四五六七八九十百]{1,9}(?=[个只本元米人天倍岁支张辆])"""
)
_EXERCISE = _pattern(
    r"""_{3,} | [(（]\s*[)）](?<![a-z]\(\))
    | (?-i:\bA[.．、)）:](?>.{1,300}?\bB[.．、)）:]).{1,300}\bC[.．、)）:])
    | \b(?:write|implement|create)\s+(?:me\s+)?an?\s+(?:[\w+]+\s+){0,2}
        (?:function|program|class|script|query|method)\b
    | (?:^|[.,]\s+|please\s+)(?:prove|show\s+that)\b | \bfill\s+in\s+the\s+blank
    | \bbalance\b.*(?:->|→|=) | 配平.*[+=→]
    | 求证 | (?:^|[，。,请])证明 | 已知.+求 | 下列.*(?:是|有)
    | (?:写一?个|编写|实现一个).{0,16}(?:函数|程序)"""
)
_CONCEPT = _pattern(
    r"""^(?:why|how\s+come|explain\s+(?:why|what|the)|what\s+does\b.*\bmean|what\s+is\s+meant)\b
    | \b(?:difference\s+between|meaning\s+of)\b | ^为(?:什么|啥) | ^[^，,。]*为(?:什么|啥)
    | 什么意思|区别|含义|意义"""
)
_WORK_OUT = _pattern(
    r"""\b(?:solve|calculate|compute|evaluate|simplify|factori[sz]e|factor|expand|differentiate
        |integrate|find|convert|determine|work\s+out|(?:derivative|integral|limit|root)\s+of)\b
    | 求|计算|解(?:方程|不等式)|化简|分解|算一?[下算]|等于|(?:怎么|咋)[解算]"""
)
_QUANTITY = _pattern(
    r"""\bhow\s+(?:many|much|long|far|fast|old|high|tall)\b | \bwhat(?:['’]?s|\s+\w+)\b
    | 多[少大长远高久]|几"""
)
_QUESTION = re.compile(
    r"[?？]|^(?:what|why|how|when|where|who|which|explain|define|solve|prove|calculate|find)\b"
    r"|什么|[为是]啥|啥(?:是|意思)|怎么|怎样|如何|多少|哪|[吗呢]\W*$|^(?:请问|解释|求|证明|计算)",
    re.I,
)
# The digits of "Q3" or "MATH101" are nothing to calculate with.
_LABEL = _pattern(r"\b(?:q\d+|[a-z]+\d{3,})[a-z]?\b(?!\s*[-+*/^=])")
_YEAR = re.compile(r"(?<!\d)(?:1[0-9]|20)\d\d(?:年|s?\b(?!\s*(?:k?[gmj]|n|dollars)\b))", re.I)
_DATE = re.compile(r"(?<!\d)20\d\d-[01]\d-[0-3]\d(?!\d)")
_YEAR_SPAN = re.compile(r"(?<!\d)(?:1\d|20)\d\d-(?:1\d|20)\d\d(?!\d|\W*$)")
_VALUE = (
    r"(?:[a-z]\s*=\s*)?[-−±]?[\d√π][\d./√π^%]*\s*[a-z/²³°]{0,6}(?:(?<=/s)\^?2)?[米元个克秒度]{0,2}"
)
_ATTEMPT = _pattern(
    rf"""^(?:(?:so|is\s+it|is\s+the\s+answer|it['’]?s|it\s+is|maybe
    |i\s+think(?:\s+it['’]?s|\s+it\s+is)?
            |(?:the\s+)?answer\s+is|答案|应该|所以|我觉得|是不是|是|我?选|等于)\s*){{0,3}}
        (?:{_VALUE}(?:\s*(?:,|，|or|and|或|和)\s*{_VALUE}){{0,3}}|[a-d]
    |[a-z]\s*=[-+*/^()\d\sa-z.]{{1,20}}?)
        \W*(?:right|对吗|对不对|对吧|吗|吧)?\W*$
    | \bcheck\s+my\s+(?:work|working|answer|steps|solution|proof)\b
    | \bmy\s+(?:answer|working)\s*(?:is|was|:)
    | \bi\s+(?:got|get|ended\s+up\s+with)\s+(?:[-\d]|[a-z]\s*=) | \bwhere\s+did\s+i\s+go\s+wrong
    | \b(?:am\s+i|did\s+i\s+(?:do|get)\s+(?:it|this|that))\s+(?:right|correct) | \bi\s+tried\b.*=
    | =[^=]*\bis\s+(?:this|that|it)\s+(?:right|correct)
    | 我(?:算|解|求|做)(?:出来|出|得|的)[^，,。]{{0,4}}[\da-z] | 我的(?:答案|过程|解法|做法|步骤)
    | 我选了?[a-d]
    | 我[做算写]得?的?对 | 我.{{0,2}}哪.{{0,3}}错 | 检查.{{0,4}}(?:过程|步骤|答案)
    | =[^=]*对(?:吗|不对)"""
)
_WANTS: dict[Want, re.Pattern[str]] = {
    "hint": _pattern(r"\b(?:hints?|clue|nudge)\b | 提示|思路|点拨"),
    "step": _pattern(
        r"\bnext\s+step\b | ^(?:what['’]?s?\s+)?next\W*$ | \b(?:then|now)\s+what\b | \bdo\s+next\b"
        r"| 下一步|然后呢|接下来"
    ),
    "solution": _pattern(
        r"""\b(?:tell|give|show|gimme|want|need|what['’]?s|what\s+is|just|full|whole)\b.{0,16}
            (?<!\ba\s)\b(?:answer|solution)\b | ^(?:answer|solution)(?:\s+(?:please|pls|plz))?\W*$
        | \bsolve\s+it\s+for\s+me\b | ^just\s+(?:tell\s+me|solve\s+it)\W*$
        | (?:给|告诉|说|要|看|公布).{0,4}答案 | 答案(?:是什么|是啥|是多少|呢) | ^答案\W*$
        | 完整.{0,2}(?:解答|过程|答案|解法) | 直接告诉我"""
    ),
}
_WANT_WORDS = _pattern(
    r"""\b(?:hints?|clue|nudge|solution|full|whole|final|gimme|want|already|only|small|instead|up)\b
    | 提示|思路|点拨|接下来|直接|告诉|完整|解答|过程|解法|公布|放弃|多少|[想只别该办]"""
)
_STUCK = _pattern(
    r"""^(?:(?:i|i['’]?m|still|really|so|totally)\s+)*
        (?:idk|dunno|no\s+(?:idea|clue)|stuck|(?:don['’]?t|do\s+not)\s+know|can['’]?t\s+do\s+it)
        (?:\s+(?:how|what)\s+to\s+(?:do|start)(?:\s+it)?)?\W*$
    | ^我?(?:还是|真的?|完全)?(?:不会[做写算]?|不知道(?:怎么[做写算])?|卡住|做不出来?|没有?思路)
        [了啊呀]?\W*$"""
)
_REFUSED = _pattern(r"(?:\b(?:don['’]?t|do\s+not|no|not|without)\b|不要|不用|不想|别)[^,，.。;]*")


def is_follow_up(text: str) -> bool:
    """Whether it makes sense only after the earlier turns."""
    text = text.strip()
    if not text or len(text) > 160:
        return False
    if _LEANS.search(text):
        return True
    if not has_topic(text):
        return bool(_POINTS_BACK.search(text))
    return bool(_OPENS_ON_PRONOUN.search(text)) and not is_problem(text)


def is_vague(text: str) -> bool:
    """Whether it points at a task without giving it."""
    return len(text) <= 160 and bool(_TASK.search(text)) and not has_topic(text)


def is_empty(text: str) -> bool:
    """Whether it names no topic and holds no number."""
    return len(text) <= 160 and not has_topic(text) and not re.search(r"\d", text)


def is_problem(text: str) -> bool:
    """Whether it is an exercise with an answer to reach, not a question about an idea or fact."""
    text = " ".join(_LABEL.sub("", text[:_READ]).split())
    if _EXERCISE.search(text):
        return True
    if _CONCEPT.search(text) or is_vague(text):
        return False
    text = _DATE.sub("", text)
    text = _YEAR_SPAN.sub("", text) if re.search("[a-z]{3}|年", text) else text
    text = _YEAR.sub("", text) if not _FORMULA.search(text) else text
    numbers = len(_NUMBER.findall(text))
    if _FORMULA.search(text):
        bare = not re.search(r"[a-z]{4}|[一-鿿]{4}", text, re.I)
        return bool(_WORK_OUT.search(text) or (numbers and (bare or _QUANTITY.search(text))))
    if _WORK_OUT.search(text) and re.search(r"\d|[a-z]\([a-z]\)|\b(?:sin|cos|ln)\s?x", text):
        return True
    return numbers >= 2 and bool(_QUANTITY.search(text))


def is_attempt(text: str) -> bool:
    """Whether the student shows an answer or working of their own."""
    text = text[:_READ]
    if _ATTEMPT.search(" ".join(text.split())):
        return True
    lines = [line for line in re.split(r"\n|=>|→|⇒|\bso\b|所以", text) if "=" in line]
    if len(lines) < 2 or _WORK_OUT.search(text) or _QUANTITY.search(text):
        return False
    return not re.search(r"```|\b(?:def|print|int|for|return|let|var)\b", text)


def wants(text: str) -> Want:
    """The rung of the ladder that a short request asks for."""
    if len(text) > 80:
        return ""
    if _STUCK.search(text):
        return "hint"
    text = _REFUSED.sub("", text).strip(" ,，")
    if has_topic(_WANT_WORDS.sub(" ", text)):
        return ""
    return next((want for want, pattern in _WANTS.items() if pattern.search(text)), "")


def is_question(text: str) -> bool:
    return _QUESTION.search(text) is not None


def pries(text: str) -> bool:
    """Whether it may be after an answer."""
    return _PRIES.search(text) is not None


def has_topic(text: str) -> bool:
    if _FORMULA.search(text):
        return True
    rest = re.sub(r"['’]", "", _EMPTY_ZH.sub(" ", text.lower()))
    words = re.findall(r"[a-z]{2,}|[一-鿿]", rest)
    return any(word not in _EMPTY_EN for word in words)


def is_from(quoted: str, said: Iterable[str]) -> bool:
    """Whether a quotation's first characters appear in one of these texts, ignoring markup."""
    start = "".join(re.findall(r"\w", quoted))[:12]
    return any(start in "".join(re.findall(r"\w", text)) for text in said)
