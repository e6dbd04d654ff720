"""The patterns that start a flow with no model. Each matches from a request's first word.

A phrase in the middle of a sentence starts nothing: "how do I delete my data in Excel" is a
question. Fix a false match by making the rule stricter, not by listing the exception.
"""

from graph.intent.clauses import STUDY, later_clauses, plain
from graph.intent.plan_rule import asks_for_a_plan, describes_a_plan
from graph.intent.reminder_rule import asks_for_a_reminder
from schedules.parsing.private_remarks import KNOWN
from schedules.parsing.reminder_edit import read_edit
from schedules.parsing.typed_text import NUMBER, rx

_MY_PLAN = rf"(?:my|the) (?:(?:{STUDY}|{KNOWN}) ){{0,2}}plans?"
_ZH_PLAN = rf"(?:一下)?我?的?(?:{STUDY}|{KNOWN}|的){{0,3}}计划"
_MY_DATA = r"(?:all )?(?:of )?my (?:personal )?data|我的(?:全部|所有|个人){0,2}的?数据"
_HOW = r"(?:how (?:do|can) i |怎么|如何)?"
_APP = r"(?:qq|telegram|tg|discord|other|two|and|my|我的?|另一个|[和与的]| )"
_SHOW = r"(?:(?:show|see|list|view|what'?s|what (?:is|are)|how'?s)(?: me)? |看看?|查看|显示|列出)"
# Each must match the whole message, because these flows link, export, erase or pause something.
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
    "quiz": r"(?:(?:quiz|test) (?:me|the class)\b|来?考考我|考我(?!们)|考一?下我"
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


def flow_of(text: str) -> str:
    """The flow that a message plainly asks for, or "" if no rule is sure."""
    if flow := _first_match(_ALONE, plain(text)):
        return flow
    if read_edit(text):
        return "reminders"
    for at, request in enumerate([text, *later_clauses(text)]):
        words = plain(request)
        if flow := _first_match(_CLAUSES, words):
            return flow
        if asks_for_a_reminder(words):
            return "remind"
        if asks_for_a_plan(request, opens=at == 0):
            return "plan"
    return "plan" if describes_a_plan(text) else ""


def _first_match(rules: dict[str, str], words: str) -> str:
    return next((flow for flow, pattern in rules.items() if rx(pattern).fullmatch(words)), "")
