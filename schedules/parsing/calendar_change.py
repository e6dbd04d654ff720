"""Reads a tutor's change to the class's calendar, for when there is no model.

It gives the whole change or nothing, and the tutor confirms what it gives.
"""

import re
from datetime import date

from schedules.parsing.dates import DATE_WORD, weekdays_in
from schedules.parsing.day_spans import spelt_out, take_span
from schedules.parsing.typed_text import MAX_READ, fold, rx, trim
from schedules.school_year.changes import Change, Edit, EditKind
from schedules.school_year.regions import find_region

# Words of two kinds stop the reading.
_KINDS: dict[EditKind, str] = {
    "remove": r"删除|删掉|\b(?:remove|delete)\b",
    "usual": r"不放假|不休息|不[补调][课休]|取消(?:放假|补课|调休)?|(?:照常|正常)(?:上课|推送)?"
    r"|\b(?:cancel|no holiday|not a holiday|(?:as )?usual(?: day)?|normal day)\b",
    "makeup": r"补课|调休(?:上课)?|\bmake.?up(?: day)?\b",
    "holiday": r"放假|停课|不上课|休息|(?:暂停|停止|停|不)推送"
    r"|\b(?:no (?:school|lessons|pushes)|days? off|off)\b|^ holiday\b",
    "vacation": r"^ (?:假期|vacation\b)",
    "term": r"^ (?:学期|term\b)",
}
# Names that say what they are, where nothing else does.
_NAMES: dict[EditKind, str] = {
    "vacation": r"[寒暑]假|\b(?:summer|winter) (?:vacation|holidays?)\b",
    "holiday": r"\b(?:(?:spring|autumn|summer) )?half.?term\b|\binset day\b"
    r"|\b(?:(?:bank|school|public|easter|christmas|spring|fall|winter) )?(?:holidays?|break)\b",
    "term": r"(?:[本这上下]个?|[春秋]季|第[一二三])学期|\b(?:spring|summer|autumn|fall) term\b",
}
_FESTIVALS = (
    r"(?:元旦|春节|除夕|元宵|清明|劳动|五一|端午|中秋|国庆|圣诞)节?"
    r"|\b(?:easter(?: monday)?|christmas(?: day)?|thanksgiving|good friday|may day)\b"
)
_LESSONS = (
    r"[补上按]上?((?:周|星期|礼拜)[一二三四五])的?课表?(?:上课)?"
    r"|\b(?:as|like|with) (?:a )?(mon|tue|wed|thu|fri)[a-z]*(?:'s)?(?: lessons| timetable)?"
)
_PADDING = (
    r"\b(?:is|are|will|be|the|an?|our|we|have|there|whole|class|please|add|runs)\b"
    r"|全班|我们班?|学校|请|添加|期间|[是的了都要]"
)
# A word that a name does not have, and that may turn the meaning round.
_NOT_A_NAME = (
    rf"{DATE_WORD}|\d|[不别除只没半上下吗?]"
    r"|\b(?:no|not|next|this|last|each|every|except|only|but|half|morning|afternoon)\b"
)
# As in "Sports Day", "Reading Week" and 艺术节.
_ENDS_A_NAME = r"(?<=[a-z']\s)(?:day|week)$|节$"
_REGION = r"(?:region|country|地区|国家) [:=]? (.+)"
_TOPIC = (
    r"放假|停课|不上课|调休|补课|[补上](?:周|星期)[一二三四五]的?课|[寒暑]假|校历"
    r"|\b(?:half.?term|inset day|no school|holidays?|make.?up day)\b"
)
_ASKS = r"[?吗呢]|什么|怎么|几[天号]|提醒|计划|作业|通知|[写出]|\b(?:wh\w+|how|remind|plan|write)\b"


def is_about_the_calendar(text: str) -> bool:
    """Whether a tutor's sentence sets out to change it. At worst, this leads to a question."""
    words = fold(text)
    if len(text) > 120 or not rx(_TOPIC).search(words) or rx(_ASKS).search(words):
        return False
    return bool(rx(f"{DATE_WORD}|{_FESTIVALS}").search(words.replace("放假", "")))


def read_change(text: str, today: date) -> Change | None:
    """Several changes go on lines of their own, or between semicolons."""
    if len(text) > MAX_READ:
        return None
    if found := rx(_REGION).fullmatch(fold(text).strip()):
        region = "" if found[1] in ("none", "off", "无", "关") else find_region(found[1])
        return None if region is None else Change(edits=[], region=region)
    edits = [_edit(line, today) for line in re.split(r"[\r\n;；]", text) if trim(line)]
    return Change(edits=[each for each in edits if each]) if edits and all(edits) else None


def _edit(text: str, today: date) -> Edit | None:
    sheet = spelt_out(text)
    lessons = sheet.take(_LESSONS)
    kinds = [kind for kind, pattern in _KINDS.items() if sheet.take(pattern)]
    kinds = ["makeup"] if lessons and not kinds else kinds
    if rx(r" (?:取消|cancel\b)").match(fold(text)):
        kinds = ["usual"]
    names = []
    for kind, pattern in (*_NAMES.items(), (None, _FESTIVALS)):
        for match in sheet.take(pattern):
            names.append(sheet.typed[match.start() : match.end()])
            kinds = kinds or ([kind] if kind else [])
    span = take_span(sheet, today)
    sheet.take(_PADDING)
    names += filter(None, map(trim, sheet.rest()))
    rest = [fold(each) for each in map(trim, sheet.rest()) if each]
    if span is None or len(kinds) != 1 or len(names) > 1 or (lessons and kinds != ["makeup"]):
        return None
    if any(rx(_NOT_A_NAME).search(rx(_ENDS_A_NAME).sub("", each)) for each in rest):
        return None
    # Unknown words at the start may say who it is for, and a calendar is for the whole class.
    if rest and fold(text).strip().startswith(rest[0]):
        return None
    # In "国庆放假三天", the days are not counted from today.
    if span.from_today:
        return None
    first, last = str(span.first or ""), str(span.last or "")
    edit = Edit(kind=kinds[0], first=first, last=last, name="".join(names))
    if lessons:
        edit["weekday"] = weekdays_in(lessons[0][1] or lessons[0][2])[0]
    return edit if first or names else None
