"""Reads new work from a tutor's words with no model: its classes, students, key and deadline."""

import re
from collections.abc import Sequence

from graph.context.turn import Turn
from graph.homework.setting import attached, drafts, missing, proposing
from graph.homework.setting.drafts import Attached, Order, SettingState
from graph.roster import pupils, which
from graph.texts import shorten
from memory.people.roster import Class
from schedules.parsing.deadline import take_deadline
from schedules.parsing.typed_text import trim

KEY = r"answer key|key|answers?|solutions?|rubric|mark scheme|(?:参考|标准)?答案|评分标准"
# From here on, the words are a key. Taking too much costs less than announcing a key.
KEY_STARTS = re.compile(
    rf"(?<![a-z对写求抄看的])(?<![a-z] (?=the answer is))(?<!the )(?:the )?(?:{KEY})"
    r"(?:\s?(?:[:：=\n]|(?:is|are)\b|如下|依次|分别|[是为])[:：是为]?"
    r"|(?=\s?\d+[.、-]\s?(?:\d+\s?)?(?-i:[A-H])|\s?(?-i:[A-H]{3})))",
    re.I,
)
_OPENER = re.compile(
    r"^(?:(?:布置|今天|今晚|今日|周末|家庭|回家|的)*作业(?:是|如下|[:：\s])[:：]?|布置(?:作业)?"
    r"|(?:set )?(?:to(?:day|night)['’]s |your |the )?(?:homework|hw|assignment)(?: is\b|:))\s*",
    re.I,
)
_ADDRESSED = re.compile(r"(给|for )?([^:：\n]{1,80})[:：](?!\d\d)\s*(.*)", re.I | re.S)
_EVERYONE = re.compile(r"@(?:全体成员|全体|所有人|everyone\b|all\b)", re.I)
_THE_CLASS = re.compile(r"全班(?:同学)?|大家|同学们|every(?:one|body)|the (?:whole )?class", re.I)


async def new_work(turn: Turn, text: str) -> SettingState:
    """With neither words nor files, it shows who is missing."""
    files = await attached.of_message(turn)
    if not (text or files):
        return SettingState(flow=missing.NODE, text="")
    return SettingState(flow=proposing.NODE, work_orders=await _orders(turn, text, files))


async def _orders(turn: Turn, text: str, files: list[Attached]) -> list[Order]:
    """Lines that each start with a class and a colon are different work for each."""
    mine = [g for g in turn.student.classes if turn.services.teaches(turn.student, g.id)]
    parts: list[list[str]] = [["", ""]]
    for line in _OPENER.sub("", text).split("\n"):
        if (to := _ADDRESSED.match(line.strip())) and _are_classes(mine, to[2]):
            parts.append([to[2], to[3]])
        else:
            parts[-1][1] += f"\n{line}"
    known = await turn.services.database.read(pupils.of_classes, turn.taught, turn.services.tutors)
    common = take_deadline(parts[0][1].strip(), turn.local_now)
    if len(parts) == 1:
        return [_order(turn, "", parts[0][1], files, known)]
    orders = [_order(turn, to, f"{common.rest}\n{own}", files, known) for to, own in parts[1:]]
    # A deadline above or below them all is for those that have none.
    last = orders[-1]["due"] if "\n" in parts[-1][1].strip() else []
    for order in orders:
        order["due"] = order["due"] or [at.timestamp() for at in common.times] or last
    return orders


def _are_classes(groups: Sequence[Class], words: str) -> bool:
    """The subject in "Maths: page 45" may be a class's title too, which does no harm."""
    return not words.strip().isdecimal() and bool(which.named_classes(groups, words))


def _order(
    turn: Turn, classes: str, text: str, files: list[Attached], known: Sequence[pupils.Pupil]
) -> Order:
    text, *key = KEY_STARTS.split(text.strip(), maxsplit=1)
    text, everyone = _EVERYONE.subn("", text)
    due = take_deadline(text.strip(), turn.local_now)
    text, times = due.rest, due.times
    if key and not times and (after := take_deadline(key[0], turn.local_now)).times:
        key, times = [after.rest], after.times
    order = Order(title="", due=[at.timestamp() for at in times], classes=classes, files=files)
    order["rubric"], order["everyone"] = "".join(key).strip(), bool(everyone)
    if to := _ADDRESSED.match(text):
        names, others = pupils.in_words(known, to[2])
        unknown = list(filter(None, map(str.strip, re.split(r"[,，、和与及&]|\band\b", others))))
        if _THE_CLASS.fullmatch(to[2].strip()):
            text = to[3]
        elif to[1] or (names and not unknown):
            # A name that is misspelt must not be announced as part of a title.
            order["students"], text = [*names, *unknown], to[3]
    lines = list(filter(None, map(trim, text.split("\n")))) or [
        f["name"] for f in files if f["role"] == "sheet"
    ]
    order["title"] = turn.texts.plain("assign_between").join(lines)
    if len(order["title"]) > drafts.LENGTHS["title"]:
        order["title"], order["instructions"] = shorten(lines[0], 60), text.strip()
    return order
