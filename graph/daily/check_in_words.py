"""Reads a message that is nothing but a check-in, or a wish to start the day's tasks.

A reading is not yet a check-in: "小明做完了" reads as a task called 小明, and no day has one.
"""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

LONGEST = 80  # characters


@dataclass(frozen=True, slots=True)
class Claim:
    status: Literal["done", "partly"] = "done"
    day: Literal["", "today", "yesterday"] = ""
    # What they call the tasks that are done, and those that are not. None named means all.
    done: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    # It speaks of checking in or of the day, so it cannot be about a problem or a drill.
    explicit: bool = False
    # The month and day that it is headed with, as "03-02".
    date: str = ""


# What a push's first two options claim.
BY_NUMBER = {"1": Claim(explicit=True), "2": Claim("partly", explicit=True)}


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\n\s*", "", source))


# Every message in a group is tried against this first.
_CUE = re.compile(
    r"done|did|finish|complet|check|part|ｄ|完|卡|搞定|[做写学背看读刷练][了好]", re.I
)
_DOUBT = re.compile(r"[?？¿❓❔❌✗✘@\"“”]")
_BREAK = _pattern(r"[,.;:!~、。…\n]+| (?=but )|(?<=[了啦卡成]) |(?=但是?|不过)")
_DAYS = {
    "yesterday": _pattern(
        r"昨[天日晚]的?|补(?=打?卡)|\b(?:for |from )?(?:yesterday|last night)(?:'?s)?\b"
    ),
    "today": _pattern(r"今[天日晚]份?的?|\b(?:for )?(?:today|tonight)(?:'?s)?\b|\bfor the day\b"),
}
_DAY_NUMBER = _pattern(r"第[\d一二三四五六七八九十]{1,4}天|\bday ?\d{1,3}\b")
_DATE = _pattern(r"(\d{1,2})[月./](\d{1,2})[日号]?")
# "+1" after a classmate's check-in, and words that are said twice.
_ECHO = _pattern(r"\+1$|(?<=^(.{3}))\1$")
_POLITE = r"ok(?:ay)?|yes|yep|yeah|yay|phew|hi|sir|miss|teacher|thanks|thank you|thx|lol|finally"
_POLITE_ZH = r"老师好?|报告|好的|嗯+|耶|哈哈+|谢谢|终于"
_AROUND = _pattern(
    rf"""^(?:(?:{_POLITE}|and|but)\b ?|(?:{_POLITE_ZH}|但是?|不过) ?)+
    |(?: ?\b(?:{_POLITE}|now|already|too|as well)| ?(?:{_POLITE_ZH}))+$"""
)
_ALL = _pattern(
    r"""(?:all ?)?(?:of )?(?:my |the )?(?:it|them|mine|everything|both|rest|tasks?|work|homework|hw
    |study(?:ing)?|revision|plan)?(?: all| of them| tasks)?
    |我?的?(?:全部|所有|两[个项]|剩下|其余)?的?(?:学习)?(?:任务|作业|计划|[题題]目?)?"""
)
_HOW = r"(?:我|也|都|全部?|已[经經]?|终于|刚刚?|才|只|就|来|先){0,4}"
_FINISH = r"(?:完成|搞定|(?:[做写学背看读刷练搞弄]|复习|学习)(?:完[成毕]?|好))"
_SO = r"[了啦咯喽哦噢呀啊哈滴]{0,3}"
_I = r"(?:(?:i|i'?ve|i'?m|have|am|just|only|also|finally|already|all) ){0,4}"
_CHECKS_IN = _pattern(
    rf"""{_HOW}(?:完成)?(?:学习|任务|作业)?(?:(?:打[个一]?卡){{1,3}}|卡(?=$))(?:完成|完毕|成功|一下)?{_SO}
    |{_I}check(?:ed|ing)?[ -]?in"""
)
_PARTLY = _pattern(
    rf"""{_HOW}(?:部分完成|(?:{_FINISH}|[做写学])了?(?:一半|一?部分|一些)){_SO}
    |{_I}(?:(?:partly|partially|half|half ?way) (?:done|finished)|partly
    |(?:did|done|finished) (?:about )?(?:half|some|part)(?: of (?:it|them))?)"""
)
_LEFT = [
    _pattern(rf"(?P<name>.{{1,30}}?)(?:还?没有?(?:{_FINISH}|[做写学背看])?|未完成)呢?"),
    _pattern(r"(?:还[差剩]|还?没[做写])(?P<name>.{1,30})"),
    _pattern(r"(?:not|(?:i )?(?:didn'?t do|haven'?t done)) (?P<name>.{1,50}?)(?: yet)?"),
]
_DONE = [
    _pattern(rf"{_HOW}把?(?P<name>.{{0,30}}?) ?{_HOW}(?:{_FINISH}|打卡){_SO}"),
    _pattern(rf"{_HOW}(?:{_FINISH}了?|[做写学背看读刷练]了|打卡) ?(?P<name>.{{1,30}}?){_SO}"),
    _pattern(rf"{_HOW}(?P<name>.{{1,30}}?|(?<=都)){_HOW}[做写]了"),
    _pattern(rf"{_I}got (?P<name>.{{1,50}}?) done"),
    _pattern(rf"{_I}(?:done+|finished|completed?)(?: (?P<name>(?!with\b).{{1,50}}))?"),
    _pattern(rf"{_I}(?:did|done with(?= (?:my |the )?tasks)) (?P<name>.{{1,50}})"),
    _pattern(r"(?P<name>.{1,50}?)(?:'s| is| are)? (?:all |also )?(?:done|finished|completed?)"),
]
_AND = re.compile(r" and | & |[和跟]")
_NOT = re.compile(r"\b(?:not|no|never|almost|nearly)\b|n't\b|[没未不快]")
_START = _pattern(
    r"""(?:let'?s )?(?:start|begin)(?: (?:my |the )?(?:tasks?|questions|work))?
    |(?:continue|where are|open|show me) (?:my |the )?(?:\d+ )?(?P<en>questions)
    |我?要?(?:开始(?:做题|答题|学习|任务)?|继续(?:做题|答题|任务))[吧啦了]?
    |(?:\d+|[十几两三四五六八]{1,2})?道?(?P<zh>题)目?(?:在哪[里儿]?呢?|呢)"""
)
_CAPTION = _pattern(
    r"""(?:\b(?:here(?:'?s)?|is|are|it|you|go|this|my|the|for|work(?:ing)?|homework|hw|answers|notes
    |tasks?|proof|photo|pic)\b|这是|我的|我|[做写]的|提?交|作业|任务|练习|笔记|照片
    |请?查收|[了啦 ])*"""
)


def read(text: str) -> Claim | None:
    """None unless every clause of the message reports on the day's tasks, or is only polite."""
    if len(text) > LONGEST or not _CUE.search(text) or _DOUBT.search(text):
        return None
    words = _ECHO.sub("", _plain(text).removeprefix("/"))
    dated = _DATE.match(words)
    words, day = _without_day(words[dated.end() :] if dated else words)
    done: list[str] = []
    left: list[str] = []
    statuses, explicit = set(), bool(day)
    for clause in _clauses(words):
        if _CHECKS_IN.fullmatch(clause) and (clause != "卡" or day == "yesterday"):
            explicit = True
        elif _PARTLY.fullmatch(clause):
            statuses.add("partly")
        elif (name := _name(_LEFT, clause)) is not None:
            left += _AND.split(name)
        elif day and clause in ("did", "i did"):
            statuses.add("all")
        elif (name := _name(_DONE, clause)) is None or _NOT.search(name):
            return None
        elif _ALL.fullmatch(name):
            statuses.add("all")
            explicit |= bool(name) and name != "it"
        else:
            done += _AND.split(name)
    if not (statuses or done or (explicit and _clauses(words))) or (left and not done):
        return None
    if len(statuses) + bool(done) > 1:
        return None
    status: Literal["done", "partly"] = "partly" if "partly" in statuses else "done"
    date = f"{dated[1]:0>2}-{dated[2]:0>2}" if dated else ""
    return Claim(status, day, tuple(done), tuple(left), explicit, date)


def asks_to_start(text: str) -> bool:
    if len(text) > LONGEST:
        return False
    words, day = _without_day(_plain(text))
    found = _START.fullmatch(" ".join(_clauses(words)))
    # "Where are the questions?" could be about any questions.
    return bool(found and day != "yesterday" and (day or not (found["en"] or found["zh"])))


def is_caption(text: str) -> bool:
    """Whether it says no more than "here is my work", if it says anything."""
    if len(text) > LONGEST or _DOUBT.search(text):
        return False
    words, day = _without_day(_plain(text))
    return day != "yesterday" and all(map(_CAPTION.fullmatch, _clauses(words)))


def _plain(text: str) -> str:
    """Lower case, with no emoji, and no QQ face such as [胜利]."""
    words = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return re.sub(r"\[[一-鿿]{1,4}\]|[^\w\n,.;:!~、。…'&/+-]", " ", words).strip()


def _without_day(words: str) -> tuple[str, Literal["", "today", "yesterday"]]:
    """A message that names both days keeps one of them, and so is not understood."""
    words = _DAY_NUMBER.sub("", words)
    if _DAYS["yesterday"].search(words):
        return _DAYS["yesterday"].sub("", words), "yesterday"
    rest = _DAYS["today"].sub("", words)
    return rest, "" if rest == words else "today"


def _clauses(words: str) -> list[str]:
    bare = (_AROUND.sub("", " ".join(part.split())) for part in _BREAK.split(words))
    return [clause for clause in bare if clause]


def _name(patterns: list[re.Pattern[str]], clause: str) -> str | None:
    found = next(filter(None, (pattern.fullmatch(clause) for pattern in patterns)), None)
    return (found["name"] or "").strip() if found else None
