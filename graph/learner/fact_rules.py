"""What a student plainly says of themselves, read by rule so that no model is needed."""

import re

from graph.texts import shorten
from memory.learner.facts import MAX_TEXT
from schedules.parsing.typed_text import within_limit

_I_AM = r"i(?:['’]?m|\s+am)\s+(?:now\s+|currently\s+|really\s+|very\s+|still\s+|so\s+|also\s+)*"
_EXAM = r"(?:exams?|tests?|finals?|midterms?|mocks?|sat|gaokao|ielts|toefl|gcses?|a-levels?)"
_MONTH = r"\b(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)"
_WHEN = rf"(?=.*(?:\d|day\b|tomorrow|week|month|{_MONTH}))"
_REST = r"[^，,]"
_WO = r"我(?:现在|今年|目前|已经|也|还|一直|比较|最|更|特别)*"
_KAO = r"(?:考试|高考|中考|期末|期中|月考|模考|[一二三]模|会考|雅思|托福|[四六]级)"
_SHI = r"(?:\d|[一二三四五六七八九十]月|周|星期|[明后]天|下个?月)"
_RULES = {
    "grade": rf"""
        {_I_AM}(?:in|an?)\s+(?:the\s+)?((?:grade|year|yr|form)\s*\d\d?\b
            |\d\d?(?:st|nd|rd|th)[\s-]+grade|(?:freshman|sophomore|junior|senior)\b(?!\s+(?!in|y)\w))
        | {_WO}(?:是|在?[读上念]|升)?(?:一?[名个])?
            ([高初][一二三123]|大[一二三四]|(?:小学)?[一二三四五六七八九1-9]年级)
            (?=$|[\W了的学生啦呀文理])(?!的?时)""",
    "goal": rf"""
        my\s+(?:\w+\s+){{0,2}}?(?:goal|aim|target|dream|ambition)
            (?:\s+(?:for|in|this|now)[\w ]{{0,25}}?)?
            (?:\s+is(?:\s+now)?\s|\s*:)\s*(.+)
        | (?:{_I_AM}aiming|i\s+aim)\s+(?:for|at|to)\s+(.+)
        | i\s+(?:really\s+)?(?:want|hope|need)\s+to\s+((?:get\s+into|become|score|major\s+in|pass
            |get\s+an?\s+[a-c1-9]\b|study\s+\w+\s+at\s+(?![\dn]|home)).*)
        | (?:我的?.{{0,6}}?(?:目标|理想|梦想)|目标)(?:大学|院校|分数)?
            (?:就?是|[:：]|改[成为]了?)(.+)
        | {_WO}(?:想要?|要|希望能?|打算)((?:考(?![考虑试一你我])|成为){_REST}+)""",
    "exam": rf"""
        (my\s+(?:[\w-]+\s+){{0,3}}{_EXAM}\s+(?:(?:is|are|will\s+be|starts?)\s+(?:now\s+)?
            (?:on|in|next|this|tomorrow|(?=\d))|(?:\w+\s+){{0,2}}moved\s+to)
            (?:(?<=tomorrow)|{_WHEN}).*)
        | i(?:\s+have|['’]ve\s+got)\s+((?:an?|my)\s+(?:[\w-]+\s+){{0,3}}{_EXAM}\b{_WHEN}.*)
        | 我们?的?({_REST}{{0,8}}{_KAO}(?:时间|日期)?(?:是|在|定在|改[到在]){_REST}*{_SHI}{_REST}*)
        | 我们?({_REST}{{0,3}}{_SHI}{_REST}{{0,12}}{_KAO})""",
    "weak": rf"""
        (?:{_I_AM}(?:bad|weak|terrible|poor|not\s+(?:very\s+)?good)\s+(?:at|in|with)
            |(?:i\s+(?:always\s+|really\s+|often\s+)?struggle|{_I_AM}struggling)\s+with
            |i\s+(?:really\s+)?suck\s+at|my\s+(?:weakness|weak(?:est)?\s+\w+)\s+is)\s+(?!this|that|it\b)([^,]+)
        | (?:{_WO}(?:不太?擅长|学不好)|我的(?:弱项|短板|薄弱点|弱点)是)({_REST}+)
        | 我的?((?:(?!心情|身体|睡|状态|关系|觉得|这|今天|最近){_REST}){{2,10}}?)
            (?:学得|一直|比较|特别|很|太|有点)*(?:不太?好|薄弱|[差弱])(?=$|\W)""",
    "preference": rf"""
        i\s+(?:prefer|learn\s+(?:best|better))\s+([^,]+)
        | i\s+like\s+([^,]*(?:examples|explanations|answers|diagrams|steps)[^,]*)
        | {_WO}(?:喜欢|偏好|习惯)({_REST}*(?:讲|例|解释|步骤|图|学习|复习|回答){_REST}*)""",
}
# A fact must start a clause, so "why does he say my goal is to win" states none.
_START = (
    r"(?:^|[,，:：]|\b(?:and|but|so|because|btw|also|actually|now|hi|remember(?:\s+that)?)\s"
    r"|其实|另外|而且|但是|因为|记住|老师|你好)\s*"
)
_PATTERNS = {kind: re.compile(f"{_START}(?:{rule})", re.I | re.X) for kind, rule in _RULES.items()}
_CUE = re.compile(r"\b(?:i|im|my)\b|我|目标", re.I)
_NOT_THEIRS = re.compile(
    r"translat|proofread|grammar of|my essay|翻译|[英中]文怎么|造句|作文[:：]", re.I
)
_QUOTED = re.compile(r'"[^"]{12,300}"|“[^”]{6,300}”|「[^」]{6,300}」')
_SENTENCE = re.compile(r"[。！!？?；;\n]|\.(?=\s|$)")
_NEXT_CLAUSE = re.compile(
    r"(?:,|\s(?:and|but|so))\s+(?:and\s+|but\s+|so\s+)?(?:i|my|can|could|what|how|please)\b"
    r"|[，,]\s*(?:我|你|请|帮|怎么|该|但|能)",
    re.I,
)
_ASKS = re.compile(r"^(?:what|to\s+(?:solve|find|prove)\b)|什么|多少|[啥哪]|吗$|^[求证]", re.I)
_CLAUSE = re.compile(r"[。！!？?；;，,\n]|\.(?=\s|$)|\s(?:and|but|so|because)\s", re.I)
_PAUSE = re.compile(r"([，,。]|\.\s|\s(?:n|&)\s|(?<=[一-鿿])\s+(?=[\d一-鿿]))")
_SOMEONE = re.compile(
    r"[你他她我这那]|同[学桌]|朋友|[爸妈哥姐弟妹]|(?:his|her|their|your|the|this)\b", re.I
)
_GREETING = re.compile(r"\W*+(?:hi|hello|hey|btw|thanks|[你您]好|老师好?|谢谢)?\W*", re.I)
_STUDY = re.compile(
    r"school|college|universit|get into|stud[yi]|exam|test|grade|score|mark"
    r"|pass\b(?! away)|become a"
    r"|math|algebra|geometr|trig|calculus|physics|chemi|biolog|english|histor|essay|vector|equation"
    r"|考|[数大化力]学|\d分|及格|成绩|物理|生物|英语|语文|历史|地理|政治|几何|函数|作文|名次|985|211",
    re.I,
)


def is_plain(text: str) -> bool:
    """Whether a message only states facts about study, and so expresses no feeling."""
    if within_limit(text)[1]:
        return False
    clauses = _CLAUSE.split(_with_subjects(text))
    return all(_is_of_study(each) for each in clauses if not _GREETING.fullmatch(each))


def speaks_of_self(text: str) -> bool:
    return _CUE.search(text) is not None


def read(text: str) -> list[tuple[str, str]]:
    """Each fact as its kind and the student's own words."""
    if not speaks_of_self(text) or _NOT_THEIRS.search(text):
        return []
    return _stated(_with_subjects(_QUOTED.sub(" ", within_limit(text)[0])))


def _with_subjects(text: str) -> str:
    """Put back the "my" that people drop after one fact: "I'm in year 11, exam is on Friday"."""
    pieces, begun = _PAUSE.split(text), False
    for at in range(0, len(pieces), 2):
        if _stated(pieces[at]):
            whole = pieces[at]
        else:
            whole = ("my " if pieces[at].isascii() else "我") + pieces[at].strip()
            if not begun or _SOMEONE.match(pieces[at].strip()) or not _is_of_study(whole):
                continue
        if begun:
            pieces[at - 1], pieces[at] = "; ", whole
        begun = True
    return "".join(pieces)


def _is_of_study(clause: str) -> bool:
    found = _stated(clause)
    return bool(found) and all(
        kind not in ("goal", "weak") or _STUDY.search(words) for kind, words in found
    )


def _stated(text: str) -> list[tuple[str, str]]:
    found = []
    for sentence in filter(speaks_of_self, _SENTENCE.split(text)):
        for kind, pattern in _PATTERNS.items():
            if match := pattern.search(" ".join(sentence.split())[:600]):
                words = _NEXT_CLAUSE.split(match[match.lastindex or 0])[0].strip(" ,，:：")
                if words and not _ASKS.search(words):
                    found.append((kind, shorten(words, MAX_TEXT)))
    return found[:10]
