"""The requests that start a flow with no model. A rule reads a request from its first word.

A phrase in the middle of a sentence starts nothing: "how do I delete my data in Excel" is a
question. Mend a false start by making a rule stricter, not by listing the exception.
"""

from collections.abc import Iterator
from datetime import date

from schedules.clock import FoundClock
from schedules.constraints import EXAM
from schedules.cues import Delay, find_groups
from schedules.edits import read_edit
from schedules.remarks import KNOWN, asks_to_study, is_academic
from schedules.requests import read_plan_request
from schedules.words import GAP, NUMBER, Sheet, fold, peel, rx

# Whether words name a date does not depend on today's.
_ANY_DAY = date(2000, 1, 1)
# A request stands in the first few clauses, and a longer text is never understood whole.
_MOST_CLAUSES = 6
_LONGEST = 400

_POLITE = (
    r"(?:please|pls|plz|hi|hey|hello|ok|okay|so|and|also|now|just|then|let'?s|help me(?: to\b)?"
    r"|(?:can|could|will|would) (?:you|u)|(?:can|could) i"
    r"|i(?: would|'d) like(?: you)? to|i (?:want|need)(?: you)? to|i wanna)\b"
    r"|你好|老师好?(?=[,!\s]|帮|请|能|我)|请(?!假)你?|麻烦你?|你?(?:能不能|可不可以|可以|能)"
    r"|[帮给替]我|帮忙|我想要?|我需?要|你来|那就?|再"
)
_THANKS = (
    r"\b(?:please|pls|plz|thanks|thank you|thx|now|for me|lol)|谢谢|好吗|可以吗|行吗|[吧吗呗啊呀哦]"
    r"|[^\x00-\x7f一-鿿]"
)
_BREAK = (
    r"[,;!?。\n]|\.\s|\s(?=[帮请])|\s(?:so|and)\s(?=(?:i\s)?(?:need|want)\b|please\b|can\s[yu])"
)
# After these, the words of a request are somebody else's, or are the matter of an exercise.
_REPORTS = (
    r"[\"“”「『:](?!\d)|\b(?:sa(?:id|ys?)|told|wr[io]te|translate|sentence|means?|if|suppose)\b"
    r"|说|翻译|句|如果|假如"
)
_ASKS = r"\b(?:what|why|how|who|which|where|whether)\b|什么|[为是]啥|怎[么样]|如何|多少|哪|谁"

_STUDY = r"(?:study(?:ing)?|revis\w{2,4}|review|learning|prep|cram|exam)|学习|复习|备考|冲刺"
_MY_PLAN = rf"(?:my|the) (?:(?:{_STUDY}|{KNOWN}) ){{0,2}}plans?"
_ZH_PLAN = rf"(?:一下)?我?的?(?:{_STUDY}|{KNOWN}|的){{0,3}}计划"
_MY_DATA = r"(?:all )?(?:of )?my (?:personal )?data|我的(?:全部|所有|个人){0,2}的?数据"
_HOW = r"(?:how (?:do|can) i |怎么|如何)?"
_APP = r"(?:qq|telegram|tg|discord|other|two|and|my|我的?|另一个|[和与的]| )"
_SHOW = r"(?:(?:show|see|list|view|what'?s|what (?:is|are)|how'?s)(?: me)? |看看?|查看|显示|列出)"
# Each must match all of the message. These erase, hand out or halt something.
_ALONE = {
    "link": rf"[a-z2-9]{{4}}(?:-[a-z2-9]{{4}}){{2}}|{_HOW}(?:(?:un)?link my|绑定|解绑){_APP}{{0,8}}"
    r"(?:accounts?|账号|qq号?)(?: (?:to|with|on) (?:my )?(?:qq|telegram|discord))?",
    "export": rf"{_HOW}(?:export|download|导出) (?:{_MY_DATA})",
    "forget": rf"{_HOW}(?:delete|erase|删除|清除) (?:{_MY_DATA})|forget (?:about )?me|忘[记了掉]我",
    "pause": rf"(?:pause (?:all )?(?:{_MY_PLAN}|plans?)|暂停{_ZH_PLAN})"
    rf"(?:,? (?:until\b|till\b|for\b|直?[到至]|{NUMBER}).{{1,30}})?",
}
# Each must match from the start of a clause to the end of the message. The first that fits decides.
_CLAUSES = {
    "resume": rf"(?:resume|unpause) (?:{_MY_PLAN}|plans?)|(?:恢复|继续){_ZH_PLAN}",
    "amend": rf"(?:change|adjust|edit|update|lighten) (?=my){_MY_PLAN}"
    r"(?: (?:[,:;.-]|(?:to|so|by|a bit|and)\b|\d).*)?"
    rf"|(?:修改|调整|改){_ZH_PLAN}(?:(?:[,:;。\s为成到]|每天).*)?|把{_ZH_PLAN}改.*",
    "show_plan": rf"(?:export|download) {_MY_PLAN}(?: (?:as|to|in)\b.{{1,20}})?"
    rf"|{_SHOW}?(?:my (?:full|whole) plan|我?的?完整的?计划)|(?:导出|下载){_ZH_PLAN}.{{0,10}}",
    "quiz": r"(?:(?:quiz|test) (?:me|the class)\b|来?考考我|考一?下我"
    r"|[出来][几一两三五\d]+道.{0,12}题"
    r"|give me (?:a quiz|(?:some|a few|\d+) (?:practice )?questions)).*",
    "review": r"(?:review my mistakes|复习一?下?错题).*",
    "mistakes": rf"(?:{_SHOW}|export )my mistakes|.{{0,6}}错题本",
    "tutor": r"(?:talk|speak) to (?:a|my|the) (?:human|real person|tutor)"
    r"|ask (?:my|the) (?:tutor|teacher)|(?:找|问问?)(?:真人)?老师|转人工.*",
    "profile": rf"what do (?:you|u) (?:know|remember) about me|{_SHOW}?(?:my profile|我的档案)"
    r"|你都?(?:记得|了解|知道)我的?(?:什么|哪些).{0,4}",
    "progress": rf"{_SHOW}?(?:my (?:progress|streak)\b|我的(?:学习)?进度).{{0,12}}"
    r"|how am i doing\b.{0,12}",
    "mark": r"(?:(?:mark|grade|score) (?:my|this)\b|批改|(?:[给帮].{0,8})?打个?分).*",
    "prepare": r"(?:prepare an? (?:lesson|worksheet|report)\b|备课).*",
    "class": rf"(?:how(?:'s| is) (?:my|the) class doing|{_SHOW}?班级(?:情况|进度)).{{0,12}}",
    "reminders": rf"{_SHOW}?(?:all )?(?:my |the |我的|所有的?)(?:reminders|提醒)"
    rf"|{_SHOW}(?:reminders|提醒)"
    r"|(?:what|which) reminders\b.{0,20}|(?:cancel|delete|remove|stop) (?:all )?(?:my )?reminders"
    r"|我?都?(?:有|设了)(?:哪些|什么|啥)提醒"
    rf"|(?:stop|cancel) {_MY_PLAN}|(?:停止|取消|停掉){_ZH_PLAN}",
    "today": r"what\b.{0,20}\b(?:i|my)\b.{0,15}\b(?:do|study|plan|tasks?)\b.{0,8}\btoday"
    rf"|{_SHOW}?(?:today'?s (?:tasks?|plan)|今日任务)|{_SHOW}(?:(?=my){_MY_PLAN}|(?=我){_ZH_PLAN})"
    r"|我?今天.{0,5}(?:学什么|学啥|做什么|任务|复习什么).{0,4}",
}

_REMIND = (
    r"remind (?:me|us)\b|(?:(?:set|add|create|make|need|want)(?: up)?(?: me)? )?(?:an? )?(?:new )?"
    rf"reminder(?= (?:\Z|{GAP}|(?:to|for|about|at)\b|:))|(?:记得|别忘了)?提醒(?:一?下)?我"
)
# These mean a reminder only beside a time: "call me at 7", but not "call me Sam".
_WAKE = (
    r"(?:wake|ping|nudge|notify|alert|buzz|text|message|call) me\b(?: up\b)?|wake me|get me up"
    r"|(?:tell me|remember) to\b|let me know|(?:don'?t|do not) let me forget"
    r"|(?:(?:set|add|create)(?: me)? )?(?:an? )?(?:new )?(?:alarm|timer)"
    rf"(?= (?:\Z|{GAP}|(?:to|for|at)\b))"
    r"|(?:记得|别忘了)?(?:[叫喊催戳]|叫醒|唤醒|通知|remind|ping|call)我|别让我忘|提醒一?下"
    rf"|(?:[设定加建]|设置|添加)一?个?(?:{GAP}|的){{0,20}}(?:提醒|闹[钟铃])"
)
_BESIDE_TIME = rf"(?:{GAP}|\s|(?:on|at|in|by)\b|的时候|[之以]前|左右|准时|[在请都]|[帮给]我|提前)"

_ASKS_FOR_A_PLAN = (
    r"(?:(?:i )?(?:make|create|build|give|get|draft|write|need|want|draw up|set up|put together)"
    r"(?: me| us)? |i(?:'d| would) like )?(?:an?|my)? (?P<en>(?:[\w+-]+\s){0,3}?)"
    r"(?:plan|timetable|schedule)(?=\Z|:| (?:for|to|on|in|until|by|before|with|and|so|because)\b).*"
    r"|(?:plan|organi[sz]e|sort out)(?: out)?\s(?P<en_verb>.+)"
    r"|(?P<zh>.{0,40}?)(?:计划表?|规划|时间表|plan)(?:一下)?(?:[:\s].*)?"
    r"|(?:安排|规划)(?P<zh_verb>.+)|(?P<zh_how>.+)(?:怎么|如何|咋)(?:安排|规划)"
)
_ZH_MAKE = r"(?:制[定订]|生成|安排|设计|[做定排出列整搞弄来写])一?[个份下]?|一?[个份]"


def flow_of(text: str) -> str:
    """The flow that a message plainly asks for, or "" if no rule is sure."""
    whole = _plain(text)
    for flow, pattern in _ALONE.items():
        if rx(pattern).fullmatch(whole):
            return flow
    if read_edit(text):
        return "reminders"
    for at, request in enumerate(_requests(text)):
        plain = _plain(request)
        for flow, pattern in _CLAUSES.items():
            if rx(pattern).fullmatch(plain):
                return flow
        if _asks_for_a_reminder(plain):
            return "remind"
        if _asks_for_a_plan(request) or (at == 0 and _describes_a_plan(text)):
            return "plan"
    return ""


def _plain(text: str) -> str:
    return peel(" ".join(fold(text).split()), _POLITE, _THANKS)


def _requests(text: str) -> Iterator[str]:
    """The message, then what follows each of its first clauses: "I'm behind, change my plan"."""
    yield text
    folded = fold(text[:_LONGEST])
    for _, match in zip(range(_MOST_CLAUSES), rx(_BREAK).finditer(folded), strict=False):
        if rx(f"{_REPORTS}|{_ASKS}").search(folded, 0, match.start()):
            return
        yield text[match.end() :]


def _asks_for_a_reminder(plain: str) -> bool:
    if not rx(r"remind|alarm|timer|\bme\b|remember|提醒|闹|我").search(plain[:80]):
        return False
    sheet = Sheet(plain)
    groups = find_groups(plain, _ANY_DAY)
    for group in groups:
        sheet.cross(group[0].start, group[-1].end)
    exact = any(isinstance(cue, FoundClock | Delay) for group in groups for cue in group)
    # Only the time may come first. Words glued before an hour are a day that the flow asks about.
    lead = rf"(?:[一-鿿]{{0,6}}{GAP}|{_BESIDE_TIME}{{0,80}})" if exact else ""
    opening = rf"{lead}{_BESIDE_TIME}{{0,80}}?(?:(?:please|can you)\s)?"
    ask = rx(rf"(?:{opening})(?:(?P<sure>{_REMIND})|{_WAKE})").match(_shortened(sheet.text))
    if not ask or rx(rf"{_REPORTS}|[他她妈爸师别不没]").search(ask[0].partition(GAP)[0][:-4]):
        return False
    rest = ask.string[ask.end() :].strip()
    if exact and (GAP in ask[0] or rx(rf"(?:for|at|on|,)? {GAP}").match(rest)):
        return True
    # "Remind me what we did on Monday" asks to be told now.
    if rx(rf"(?:about|of)? (?:{_ASKS}|when\b)").match(rest) or (
        not rest.isascii() and rx(_ASKS).search(rest)
    ):
        return False
    task = bool(rx(r"(?:to|2)\b|\Z").match(rest))
    if not groups:
        return bool(ask["sure"]) and task
    if not ask["sure"] and not rx("forget|忘").search(ask[0]):
        return exact
    return (
        task
        or exact
        or not rest.isascii()
        or bool(rx(rf"(?:about|that|my)\b|(?:for|on)? {GAP}").match(rest))
        or GAP in ask[0]
    )


def _shortened(crossed: str) -> str:
    """Each crossed-out stretch as one mark, so that patterns need not count its letters."""
    return rx(f"{GAP}+").sub(GAP, crossed)


def _asks_for_a_plan(request: str) -> bool:
    clause = _plain(rx(_BREAK).split(fold(request[:_LONGEST]), maxsplit=1)[0])
    asked = rx(_ASKS_FOR_A_PLAN).fullmatch(clause)
    if not asked:
        return False
    about = asked[asked.lastgroup or 0].strip()
    if asked.lastgroup in ("en", "zh"):
        made = rx(rf"(?:.{{0,12}}[帮给替]我)?(?:{_ZH_MAKE})").match(about) or clause.isascii()
        if (
            rx(rf"(?:{_STUDY})的?\Z").search(about)
            and made
            and not rx(f"{_ASKS}|{_REPORTS}").search(about)
        ):
            return True
        if not rx(_ZH_MAKE).sub("", about) and rx(r"(?:plan|timetable|计划)\Z").search(clause):
            return True
    # "Plan" alone may be an essay's or an experiment's: all that it is for must be schoolwork.
    wanted = read_plan_request(clause, _ANY_DAY)
    if (
        asked.lastgroup != "en"
        and asked.lastgroup != "zh"
        and rx(rf"(?:my )?(?:{_STUDY})(?:\Z| for\b)").match(about)
    ):
        return True
    named = all(rx(rf"(?:{KNOWN})\Z").search(fold(name)) for name in wanted.subjects)
    return (
        not wanted.unread
        and named
        and bool(wanted.subjects or wanted.exam or rx(_STUDY).search(about))
    )


def _describes_a_plan(text: str) -> bool:
    """Whether it gives a plan's terms and nothing else: "maths exam on 7 June, an hour a day"."""
    folded = fold(text)
    if len(text) > _LONGEST or rx(_ASKS).search(folded):
        return False
    if not (asks_to_study(folded) or rx(EXAM).search(folded)):
        return False
    wanted = read_plan_request(text, _ANY_DAY)
    mine = rx(r"\b(?:i|my|me)\b|我|想").search(folded)
    if wanted.unread or not (mine or all(is_academic(fold(name)) for name in wanted.subjects)):
        return False
    daily = wanted.minutes is not None and rx(r"day|daily|week|evening|night|[每天]").search(folded)
    wish = rx(r"\b(?:want|need|like) to (?:learn|master)\b|想.{0,8}学").search(folded)
    return bool(daily or (wish and wanted.subjects and wanted.end))
