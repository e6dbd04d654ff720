"""Finds what may still name a day once a reminder's time has been read, so that it is asked about.

There are two tests. Words of the calendar count wherever they stand as a date would, and any
words at all count if they stand between the request and its task, where the time belongs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, islice
from typing import Literal

from schedules.parsing.dates import DATE_WORD
from schedules.parsing.festivals import chinese_festival, is_holiday
from schedules.parsing.plan_limits import EXAM
from schedules.parsing.typed_text import GAP, HAN, NUMBER, SMALL, Span, UnreadText, rx

# How much of the day the words that were read fix: none of it ("at 5pm"), a part ("on Friday",
# "every day"), or all of it ("tomorrow", "in ten minutes").
Fixed = Literal["none", "part", "all"]

_LONG_NAMES = "tomorrow|january|february|september|october|november|december|weekend"
_DAY_NAMES = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
_UNIT = r"(?:day|week|wk|fortnight|month|year|yr|(?:half[\s-]?)?term|semester|quarter)s?"
_CALENDAR = (
    rf"(?:{_LONG_NAMES}|[a-z]{{2,9}}days?|mon|tues?|weds?|thu(?:rs?)?|fri|sat|jan|feb|apr|july?|aug"
    r"|sept?|oct|nov|dec|days?|weeks?|wks?|weekends|fortnights?|months?|years?|yrs?|half[\s-]?term"
    r"|semester|vacation|(?:spring|summer|winter|fall) break|hols|eve|festival|anniversary"
    r"|christmas|xmas|easter|halloween|thanksgiving)"
)
# These are names and everyday words too, so they are dates only after a word like "in".
_HOMONYM = (
    r"(?:mar|march|april|may|june?|august|sun|spring|summer|autumn|fall|winter|term|quarter|qtr"
    r"|break|20[2-9]\d)"
)
_ORDINAL = (
    r"(?:(?:twenty|thirty)[\s-])?"
    r"(?:\d\d?(?:st|nd|rd|th)|first|second|third|[a-z]{3,8}(?:teen|tie)th"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf)th|last)"
)
_INTRODUCES = (
    r"(?:on|in|by|until|till?|after|before|during|over|next|nxt|this|coming|following|early|late"
    r"|mid|of|current)"
)
_CLOSES = (
    rf"(?= (?:\Z|[{GAP},.;:!?)]|(?:to|at|on|in|of|from|after|before|and|or|the|next|this|that|i"
    r"|when|please|pls|ago|hence|later|time|morning|afternoon|evening|night|starts?|ends?)\b))"
)
_MONTH = (
    r"(?:(?:jan|feb|apr|aug|sep|oct|nov|dec)(?:[a-z]{0,3}(?:ary|il|ust|ber))?"
    r"|mar(?:ch)?|may|june?|july?)"
)
_FIGURE = rf"(?:{_ORDINAL}|\d{{1,4}})"
_ENGLISH = (
    rf"\b{_CALENDAR}\b{_CLOSES}"
    rf"|\b{_INTRODUCES}[\s-](?:the\s)?{_HOMONYM}\b{_CLOSES}"
    rf"|\b(?:next|nxt|following|coming)\s(?:{_CALENDAR}|{_HOMONYM})\b(?!')"
    rf"|\b(?:on|by|until|before|after)\s(?:the\s)?(?:{_ORDINAL}|(?<=the\s)\d\d?)\b{_CLOSES}"
    rf"|\b\d\d?(?:st|nd|rd|th)\b{_CLOSES}|(?<!the\s)\bsun\b{_CLOSES}"
    # A month with a number on either side.
    rf"|\b(?:{_FIGURE}(?:\sof)?[\s/.-]{{1,2}}{_MONTH}|{_MONTH},?[\s/.-](?:the\s)?{_FIGURE})"
    rf"(?:,?[\s/.-]\d{{2,4}})?\b{_CLOSES}"
    rf"|\bafter\s(?:next\b{_CLOSES}|(?:the\s|my\s)?(?:{EXAM}))"
    r"|\bwhen\s[a-z]+\s(?:starts|begins|ends|resumes)\b"
)
# In "revise for Friday" and "plan my week" the date is what the task is about.
_TOPIC = r"(?:\babout|(?<=[a-z]\s)for)\s(?:(?:the|my|next|this|[a-z]+'s)\s){0,2}"
_PHRASE_WORD = rf"(?:{_CALENDAR}|{_HOMONYM}|{_ORDINAL}|{_UNIT}|{NUMBER}|[a-z]+'s)"
_GLUE = (
    rf"(?:{_INTRODUCES}|the|my|from|an?|few|couple|some|end|start|beginning|middle|every|other"
    r"|half|bank|new)"
)
_CHINESE = (
    rf"(?:[下上本这每]{{1,3}}个?|第{SMALL}个?|最后一个?)(?:周|星期|礼拜|月|学期|季度|工作日|天)"
    rf"|[上下前后这再]{SMALL}个?(?:天|周|星期|礼拜|月|年)"
    r"|(?:周|星期|礼拜)[一二三四五六日天末1-7]|工作日"
    rf"|(?:{NUMBER}|[半几])个?多?半?(?:天|周|星期|礼拜|月|年)[之以]?[后前内]|过[两几些]天"
    rf"|(?<![\d第]){SMALL}(?:月份?|[号日](?![\d线楼馆门厅记]))|20[2-9]\d年"
    r"|大{0,2}[今明后昨前改隔次翌][天日]|[今明][早晚]|[今明后去来]年|[月年][初中底末]|[上中下]旬"
    rf"|[农阴]历|[正腊]月|大年|小年|过年|[跨新]年|年三十|初(?:[四五六七八九十]|[一二三](?={GAP}))"
    r"|[寒暑放长]假|假期|开学|生日|学期[初中末]|纪念日|[春夏秋冬]天|双(?:十[一二]|1[12])|五一|六一"
    rf"|(?:{EXAM})(?:[之以]?后|完试?|结束)"
    rf"|{HAN}{HAN}(?<![\d一二三四五六七八九十这那本每章小细环情音关调季字两几礼时])节(?![课目选奏约省点])"
)
_ZH_TAIL = (
    rf"(?:[之以]?[前后](?:{SMALL}个?[天周月]|夕)?|[的初中底末份旬]|期间|时候|[那当]天|[上中下]旬"
    rf"|第{SMALL}个?|最后一个?|{SMALL}[号日]|(?<=[月初]){SMALL}|(?:周|星期)[一二三四五六日天])"
)
_ZH_OPENS = rf"(?:\A|[{GAP}\s,;。])(?:记得|等到?|[我要得到从于]){{0,2}}|(?<!现)在"
_ZH_THING = r"的(?!时候|第|最后)[^\0]|作业|礼物|作文|计划|试卷|真题|快乐|晚会|蛋糕|贺卡"
_ZH_COUNTED = rf"[那当]天|[前后](?:一|{SMALL})天(?!的)"
_NUMERIC = (
    r"(?<![a-z\d.:/第-])(?:\d{4}[-/.])?(0?[1-9]|[12]\d|3[01])([-/.])(0?[1-9]|[12]\d|3[01])"
    r"(?:\2\d{2,4})?(?![\d:%]|[-/.]\d)"
)
_NUMBERING = (
    r"\b(?:problem|question|exercise|page|chapter|section|verse|unit|lesson|example|task|part|ex"
    r"|line|step|level|room|no|pp?|q|ch|do|read|revise|review|finish|solve)s?\.?|[题页章节例习课做看读第=+]"
)
_COUNTS = r"(?!to\b|at\b|please\b)[a-z]|[题页章节课个道遍次小分米倍的=+]|[*^]"
_PART_OF_AN_HOUR = (
    rf"\b(?:{NUMBER}|(?:a\s)?quarter|half)(?:\smin[a-z]*)?\s(?:past|after|to|till?)(?= {GAP})"
    rf"|(?<={GAP}\s)past\s{NUMBER}(?: [ap]m\b)?|(?<={GAP})差{NUMBER}(?:刻|分钟?)"
    rf"|(?<={GAP}\s)(?:to|thru|through|till|until)\s\d\d?(?= {GAP})"
)
_MOST = 40  # dates in one request
_OPENS_TASK = r"[\s,]{0,4}(?:(?:to|that|about|abt|for)\b|:)"
_SAYS_WHEN = r"(?:on|next|when|once|after|before|during|the (?:day|night|morning))\b"
_SMALL_TALK = (
    r"\b(?:i|i'm|you|u|we|me|hi|hey|hello|ok|okay|so|and|also|again|just|please|pls|bot|thanks"
    r"|yes|oh|now|then|sharp|exactly|around|about)\b|[我你个]\Z|忘|你好|老师|好的|对了|还有|另外|然后"
)


@dataclass(frozen=True, slots=True)
class UnreadDate:
    start: int
    end: int
    # It is surely part of the time. If not, it may belong to the task.
    certain: bool


def unread_dates(
    sheet: UnreadText, ask: Span, fixed: Fixed, unused: list[Span]
) -> list[UnreadDate]:
    """`sheet` has the time crossed out, and the words that `ask` for a reminder.

    `unused` are dates that were read, but left in the task.
    """
    pieces = [m.span() for m in sheet.find(f"[^{GAP}]+") if any(map(str.isalnum, m[0]))]
    found = list(_where_the_time_belongs(sheet, pieces, ask, fixed))
    found += [UnreadDate(*match.span(), certain=True) for match in sheet.find(_PART_OF_AN_HOUR)]
    for match in sheet.find(rf"(?<![\w.-])\d\d?(?=\s{GAP})"):
        # "Call Sam 8 this evening", but not "read chapter 8 this evening".
        tonight = rx(r"\s(?:this\s|tonight)").match(sheet.typed, match.end())
        if tonight and not sheet.before(match.start(), rf"{_NUMBERING}|\b(?:to|and)"):
            found.append(UnreadDate(*match.span(), certain=False))
    read = [(a, b) for a, b in unused if sheet.text[a:b].isascii() or _is_adverb(sheet, a, b)]
    for start, end in islice(chain(read, _calendar_words(sheet)), _MOST):
        if any(each.start <= start and end <= each.end for each in found):
            continue
        start, end = _whole_phrase(sheet, start, end)
        touches = _touches_the_time(sheet, start, end, ask)
        # A second weekday cannot change which Friday is meant, but "next month" can.
        vague = not rx(rf"{_DAY_NAMES}|to(?:day|morrow)|[今明后]天|(?<![下个])(?:周|星期)").search(
            sheet.text, start, end
        )
        if touches or fixed == "none" or (fixed == "part" and vague):
            found.append(UnreadDate(start, end, certain=touches))
    return sorted(found, key=lambda each: each.start)


def _calendar_words(sheet: UnreadText) -> Iterator[Span]:
    """The words of the calendar that stand as a date would, and not as part of a thing's name."""
    for match in sheet.find(_ENGLISH):
        topic = sheet.before(match.start(), _TOPIC)
        own = rx(r"(?:day|week|month|year)\b").match(match[0]) and sheet.before(
            match.start(), r"\b(?:my|your|good|nice)"
        )
        if not (topic or own or sheet.typed[match.start() : match.end()] == "SAT"):
            yield match.span()
    for match in sheet.find(rf"\b(?:on|after|before|during)\s([a-z']+(?:\s[a-z']+)??){_CLOSES}"):
        if is_holiday(match[1]):
            yield match.span()
    for match in sheet.find(rf"\b[a-z]{{5,10}}\b{_CLOSES}"):
        if _misspelt(match[0]):
            yield match.span()
    for match in sheet.find(_NUMERIC):
        start, end = match.span()
        dated = min(int(match[1]), int(match[3])) <= 12
        decimal = match[2] == "." and not rx(HAN).search(sheet.text) and match[0].count(".") == 1
        decimal = decimal and not (sheet.before(start, GAP) or sheet.after(end, rf"\.\s{GAP}"))
        if dated and not (decimal or sheet.before(start, _NUMBERING) or sheet.after(end, _COUNTS)):
            yield start, end
    if not rx(HAN).search(sheet.text):
        return
    for match in sheet.find(rf"(?:(?:{chinese_festival()}|{_CHINESE}){_ZH_TAIL}{{0,4}}){{1,3}}"):
        if _is_adverb(sheet, *match.span()):
            yield match.span()
    for match in sheet.find(rf"{HAN}{{0,6}}?(?:{_ZH_COUNTED})"):
        yield match.span()


def _is_adverb(sheet: UnreadText, start: int, end: int) -> bool:
    """Chinese puts a time first, or adds it last. In "写寒假作业" it is part of the task."""
    if sheet.after(end - (sheet.text[end - 1] == "的"), _ZH_THING):
        return False
    return bool(sheet.before(start, _ZH_OPENS) or sheet.after(end, rf"[。!]?\Z|[{GAP},]"))


def _misspelt(word: str) -> bool:
    names = [name for name in f"{_LONG_NAMES}|{_DAY_NAMES}".split("|") if name[0] == word[0]]
    return word not in names and bool(get_close_matches(word, names, 1, cutoff=0.83))


def _whole_phrase(sheet: UnreadText, start: int, end: int) -> Span:
    """The span grown over the rest of its phrase, as "may" is to "the first week of may"."""
    word = rf"(?:{_PHRASE_WORD}|{_GLUE})"
    if head := sheet.before(start, rf"(?:\bat\s)?(?:\b{word}[\s-]){{1,6}}|(?<!现)在"):
        start = head.start()
    counted = r"\s(?:before|after|of)\s(?:the\s|my\s)?(?!to\b)[a-z]+\b"
    if tail := rx(rf"(?:{counted}|\s{word}\b){{1,6}}").match(sheet.text, end):
        end = tail.end()
    return start, end


def _touches_the_time(sheet: UnreadText, start: int, end: int, ask: Span) -> bool:
    before, after = sheet.before(start, GAP), sheet.after(end, GAP)
    return bool((before and before.start() + 1 != ask[1]) or (after and after.end() - 1 != ask[0]))


def _where_the_time_belongs(
    sheet: UnreadText, pieces: list[Span], ask: Span, fixed: Fixed
) -> Iterator[UnreadDate]:
    """Words that come ahead of the task, or that go on from the time, known or not."""
    opens = [bool(rx(_OPENS_TASK).match(sheet.text, start)) for start, _ in pieces]
    last_to = max((start for start, _ in pieces if sheet.after(start, r"to\b")), default=0)
    for index, (start, end) in enumerate(pieces[:6]):
        follows = start > 0 and not opens[index]
        to = rx(r"\b(?:to|that|about)\b|,").search(sheet.text, start + 1, end)
        stop = to.start() if to else end
        if follows and not any(opens[:index]) and to and to[0] != "," and stop - start < 40:
            # "at 5pm after half term to apply"
            if (dated := _is_dated(sheet, start, stop)) or sheet.after(
                start, rf"{_SAYS_WHEN}|in\b"
            ):
                yield UnreadDate(start, stop, dated)
        elif follows and start != ask[1] and (more := sheet.after(start, r"[-/]\d+|[之以]后")):
            yield UnreadDate(*more.span(), certain=True)
        elif follows and fixed == "none" and sheet.after(start, rf"{_SAYS_WHEN}(?! (?:my|the)\b)"):
            yield UnreadDate(start, stop, _is_dated(sheet, start, stop))
        elif end < len(sheet.text) and not any(opens[: index + 1]):
            # Words that stand alone and apart are the task: "吃药 晚上8点提醒我".
            ahead = index + 1 < len(pieces) or (end < ask[0] and sheet.text[end - 1] != " ")
            yield from _leading(sheet, (start, end), ask, fixed, ahead, end < max(last_to, ask[1]))
        elif end < len(sheet.text) and end != ask[0]:
            # "to apply the first Monday at 5pm"
            counts = rf"\b(?:the\s)?(?:{_ORDINAL}|following|previous)"
            day = UnreadText(sheet.typed).after(
                end, r"(?:mon|tue|wed|thu|fri|sat|sun|week|[a-z]{3,9}\s\d)"
            )
            if day and (head := sheet.before(end, counts)):
                yield UnreadDate(head.start(), end, certain=True)


def _leading(
    sheet: UnreadText, piece: Span, ask: Span, fixed: Fixed, ahead: bool, announced: bool
) -> Iterator[UnreadDate]:
    """The words just before the time or the request, unless they are the task or small talk.

    `ahead` says that more words follow, and `announced` that "to" or the request does.
    """
    start, end = piece
    clause = rx(r"[^,;。!?]{1,40}\Z").search(sheet.text[:end].rstrip(), max(start, end - 44))
    if not clause or not (words := clause[0].strip()):
        return
    if rx(r"\b(?:i|i'm|my|we|is)\b|[我有]").search(words) and len(words.split()) != 1:
        return
    after_time = start > 0 and start != ask[1]
    if _is_dated(sheet, *clause.span()):
        whole = rx(rf"(?:(?:{_PHRASE_WORD}|{_GLUE})\b ){{1,8}}|[下上大第].?个?").fullmatch(words)
        if ahead or whole or end < ask[0]:
            yield UnreadDate(clause.start(), end, certain=True)
    elif words.isascii() and is_holiday(words) and end < ask[0]:
        yield UnreadDate(clause.start(), end, certain=True)
    elif not ahead or after_time or rx(_SMALL_TALK).search(words):
        return
    elif not words.isascii():
        if rx(r"[后前时]\Z|时候|完|结束").search(words) or fixed == "none":
            yield UnreadDate(clause.start(), end, certain=False)
    elif rx(r"\b(?:after|before|when)\b").search(words) or (
        fixed == "none" and ((announced and len(words.split()) <= 3) or is_holiday(words))
    ):
        yield UnreadDate(clause.start(), end, certain=False)


def _is_dated(sheet: UnreadText, start: int, end: int) -> bool:
    """Whether words that stand where the time belongs hold anything of the calendar."""
    words = sheet.text[start:end].strip()
    loose = (
        rf"{DATE_WORD}|{_CHINESE}|{_NUMERIC}|(?:{EXAM})之?前|\A[下上大第].?个?\Z|\A[\d\s]+\Z"
        rf"|\b(?:{_CALENDAR}|{_ORDINAL}|next|following|previous|20[2-9]\d)\b"
    )
    if rx(HAN).search(words):
        return bool(rx(f"{loose}|{chinese_festival()}").search(words))
    if (named := rx(r"(?:on|after|before|during)\s(.+)").fullmatch(words)) and is_holiday(named[1]):
        return True
    # In "call May at 5pm to ask", the month is not where a phrase of time would have it.
    led = rx(rf"(?:{_PHRASE_WORD}|{_GLUE})\b|\d").match(words) or len(words.split()) == 1
    return bool(led and (rx(loose).search(words) or any(map(_misspelt, words.split()))))
