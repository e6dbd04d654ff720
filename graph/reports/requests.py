"""Reads a request for a report with no model. It acts only on a sentence that it reads whole."""

import re

from graph.context.turn import Turn
from graph.reports.student_report import NODE, ReportState
from graph.roster import pupils
from graph.roster.student_names import folded

_LATELY = r"(?:最近|近期|[这本]一?个?(?:周|星期|月|学期|段时间)|今天|昨天|这几天|这两天)"
_PLEASE = r"(?:请问?|麻烦)?(?:帮我|给我)?(?:看看|看一?下|查一?下|查查)?"
_THIS_WEEK = r"(?: (?:lately|recently|yet|today|yesterday|these days|this (?:week|month|term)))*"
_CHECK_INS = (
    rf"{_PLEASE}{_LATELY}?[都还有]*(?:谁|哪些(?:人|同学|学生)){_LATELY}?还?(?:没有?|未)打卡[啊呀呢]?"
    rf"|{_PLEASE}{_LATELY}?的?(?:打卡情况|未打卡名单)"
    r"|(?:who|which students) (?:(?:has|have|did)(?:n'?t| not| never) check(?:ed)?[ -]in"
    rf"|missed (?:a |their )?check[ -]?ins?){_THIS_WEEK}"
)
_REPORT = r"(?:一[份个封篇下]|[份个])?(?:学习|学情|情况)?(?:报告|反馈)"
_FOR_PARENT = (
    rf"{_PLEASE}给(.{{1,20}}?)的?(?:家长|妈妈|爸爸|父母)(?:写|生成|起草){_REPORT}",
    rf"{_PLEASE}(?:写|生成|起草)(?:一?[份个])?给?(.{{1,20}}?)的?家长的?{_REPORT}",
    r"(?:please )?(?:write|draft) an? (?:progress )?(?:report|update) (?:for|to) (.{1,40}?)'s? "
    r"(?:parents?|mum|mom|mother|dad|father|family)",
    r"(?:please )?(?:write|draft) an? parent(?:'s)? report (?:for|on|about) (.{1,40})",
)
_HOW_IS = (
    rf"{_PLEASE}(.{{1,20}}?){_LATELY}?的?(?:学[得的习]|表现|成绩|进度|情况|状态){{0,2}}"
    r"(?:怎么样|怎样|如何|咋样)[了啊呀呢]?",
    rf"how(?:'s| is| has) (.{{1,40}}?) (?:been )?(?:doing|getting on){_THIS_WEEK}",
)
# After a name in /progress.
_PARENT_WORD = re.compile(r"\s*(?:的?家长(?:报告)?|(?<!\S)(?:for )?parents?)$", re.I)


def asks_who_checked_in(text: str) -> bool:
    return _whole(f"{_CHECK_INS}|打卡|check[ -]?ins?", text) is not None


async def started_by(turn: Turn, text: str) -> ReportState | None:
    """Anyone else who asks about a student is told by the flow whom to ask."""
    command, words = turn.services.commands.split(text)
    if command == "progress" and words:
        name, for_parent = _PARENT_WORD.subn("", words)
        if turn.taught or await is_a_student(turn, name):
            return ReportState(flow=NODE, text=name, for_parent=bool(for_parent), intent="other")
    if command:
        return None
    if turn.taught and _whole(_CHECK_INS, text):
        return ReportState(flow="overview", text="", only_check_ins=True, intent="other")
    for pattern in (*_FOR_PARENT, *_HOW_IS):
        if (found := _whole(pattern, text)) and await is_a_student(turn, found[1]):
            for_parent = pattern in _FOR_PARENT
            return ReportState(flow=NODE, text=found[1], for_parent=for_parent, intent="other")
    return None


async def is_a_student(turn: Turn, name: str) -> bool:
    """Whether it is a name, or part of one, of somebody else in the sender's classes."""
    known = await turn.services.database.read(pupils.of_classes, turn.classes, turn.services.tutors)
    maybe, sure = pupils.meant(known, name)
    part = folded(name).removeprefix("小").removesuffix("同学")
    others = [each.student for each in maybe if each.student.person_id != turn.student.id]
    return any(sure or (part and part in folded(each.name)) for each in others)


def _whole(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text.replace("’", "'").strip(" \n.?!。？！"), re.I)
