"""A tutor's /homework with no model: new work, or an order about work that is set."""

import re
from collections.abc import Sequence
from itertools import islice

from graph.actions.arguments import Refusal
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.homework.setting import attached, changing, drafts, finding, missing, proposing
from graph.homework.setting.drafts import Attached, Change, Order, SettingState
from graph.practice import quiz, quiz_request
from graph.practice.state import PracticeState
from graph.roster import pupils, which
from graph.texts import shorten
from knowledge import bank
from memory.people.roster import Class
from schedules.parsing.deadline import read_time, take_deadline
from schedules.parsing.typed_text import trim

_KEY = r"answer key|key|answers?|solutions?|rubric|mark scheme|(?:参考|标准)?答案|评分标准"
_ORDERS = {
    "missing": r"who|missing|未交|谁还?没交",
    "closed": r"close|关闭|结束",
    "cancelled": r"cancel|取消|撤销",
    "remind": r"remind|催交|提醒",
    "due": r"extend|deadline|延期|改期",
    "title": r"rename|改名",
    "key": _KEY,
}
_ORDER = re.compile(
    "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _ORDERS.items()) + ")(?![a-z])", re.I
)
# From here on, the words are a key. Taking too much costs less than announcing a key.
_KEY_STARTS = re.compile(
    rf"(?<![a-z])(?:the )?(?:{_KEY})"
    r"(?:\s?(?:[:：=\n]|(?:is|are)\b|如下|依次|分别|[是为])[:：是为]?"
    r"|(?=\s?\d+[.、-]\s?(?:\d+\s?)?(?-i:[A-H])|\s?(?-i:[A-H]{3})))",
    re.I,
)
_OPENER = re.compile(
    r"^(?:(?:布置|今天|今晚|今日|周末|家庭|回家|的)*作业(?:是|如下|[:：\s])[:：]?|布置(?:作业)?"
    r"|(?:set )?(?:to(?:day|night)['’]s |your |the )?(?:homework|hw|assignment)(?: is\b|:))\s*",
    re.I,
)
_ADDRESSED = re.compile(r"(?:给|for |to )?([^:：\n]{1,80})[:：](?!\d\d)\s*(.*)", re.I | re.S)
_EVERYONE = re.compile(r"@(?:全体成员|全体|所有人|everyone\b|all\b)", re.I)
_TAGS = re.compile(r"(?:#[a-z0-9]{4}\s*)+")
# Words that are more than a title: whom it is for, or what a model would understand better.
_MORE = re.compile(
    r"[给班道,，;；:：\n]|同学|满分|\b(?:for|class|questions? on|out of|marks)\b", re.I
)


def reads(turn: Turn, text: str) -> bool:
    """Whether code understands all of it. A student's words are their work."""
    if not turn.taught:
        return True
    if order := _ORDER.match(text):
        return order.end() == len(text)
    has_files = bool(getattr(turn.event, "attachments", ()))
    rest = take_deadline(text, turn.local_now).rest
    return not (has_files or _MORE.search(rest) or _KEY_STARTS.search(text) or len(rest) > 40)


async def homework(state: SettingState, runtime: Run) -> None:
    turn = runtime.context
    if not turn.taught:
        turn.later.insert(0, SettingState(flow="my_homework", text=state["text"]))
        return
    try:
        text = state["text"].strip()
        turn.later.insert(0, await about_set_work(turn, text) or await new_work(turn, text))
    except Refusal as refusal:
        turn.say(refusal.args[0])


async def new_work(turn: Turn, text: str) -> SettingState:
    """With neither words nor files, it shows who is missing."""
    files = await attached.of_message(turn)
    if not (text or files):
        return SettingState(flow=missing.NODE, text="")
    return SettingState(flow=proposing.NODE, work_orders=await _orders(turn, text, files))


async def about_set_work(turn: Turn, text: str) -> SettingState | None:
    """None if it is no such order. "Close reading of chapter 3, due Friday" is new work."""
    if not (order := _ORDER.match(text)):
        return None
    name, words, change = order.lastgroup, text[order.end() :].strip(), Change()
    if name in ("title", "key"):
        tags = _TAGS.match(words)
        words, given = (tags[0], words[tags.end() :]) if tags else _before_colon(words)
        given = given.lstrip(" :：")
        change = Change(title=given) if name == "title" else await _key(turn, given)
    elif name == "due":
        words, change = _new_deadline(turn, words)
    elif name != "missing":
        change = (
            Change(remind=True)
            if name == "remind"
            else Change(status="closed" if name == "closed" else "cancelled")
        )
    several = await turn.services.database.read(finding.named, turn.taught, words, turn.now)
    is_new = not several and len(take_deadline(text, turn.local_now).times) > 0
    if name != "due" and (is_new or (name == "key" and _is_a_title(turn, text))):
        return None
    if name == "missing":
        return SettingState(flow=missing.NODE, text=words)
    if not several:
        key = "assign_no_match" if words else "assign_none_open"
        raise Refusal(turn.texts(key, words=shorten(words, 40)))
    return SettingState(flow=changing.NODE, work_ids=[w.id for w in several], work_change=change)


def _is_a_title(turn: Turn, text: str) -> bool:
    """As "answer questions 1 to 5" is. A key has a colon, a tag or a file, or opens as keys do."""
    has_files = bool(getattr(turn.event, "attachments", ()))
    alone = _ORDER.fullmatch(text) or _KEY_STARTS.match(text) or _TAGS.search(text)
    return not (
        alone
        or re.search("[:：]", text)
        or (has_files and not take_deadline(text, turn.local_now).times)
    )


def _before_colon(words: str) -> tuple[str, str]:
    *which_one, given = re.split("[:：]", words, maxsplit=1)
    return "".join(which_one), given


async def _key(turn: Turn, words: str) -> Change:
    change = Change(rubric=words) if words else Change()
    if files := await attached.of_message(turn, ["key"]):
        change["files"] = files
    if not change:
        raise Refusal(turn.texts("assign_key_example"))
    return change


def _new_deadline(turn: Turn, words: str) -> tuple[str, Change]:
    """The words that say which work, and the time that follows them."""
    for start in islice(re.finditer(r"^|\s|(?=[改延]?到)", words), 20):
        if len(times := read_time(words[start.end() :], turn.local_now)) == 1:
            return words[: start.start()], Change(due_at=times[0].timestamp())
        if times:
            break
    raise Refusal(turn.texts("assign_due_example"))


async def _orders(turn: Turn, text: str, files: list[Attached]) -> list[Order]:
    """Lines that each start with a class and a colon are different work for each."""
    mine = [g for g in turn.student.classes if turn.services.teaches(turn.student, g.id)]
    parts: list[list[str]] = [["", ""]]
    for line in _OPENER.sub("", text).split("\n"):
        if (to := _ADDRESSED.match(line.strip())) and _are_classes(mine, to[1]):
            parts.append([to[1], to[2]])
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
    text, *key = _KEY_STARTS.split(text.strip(), maxsplit=1)
    text, everyone = _EVERYONE.subn("", text)
    due = take_deadline(text.strip(), turn.local_now)
    text, times = due.rest, due.times
    if key and not times and (after := take_deadline(key[0], turn.local_now)).times:
        key, times = [after.rest], after.times
    order = Order(title="", due=[at.timestamp() for at in times], classes=classes, files=files)
    order["rubric"], order["everyone"] = "".join(key).strip(), bool(everyone)
    if to := _ADDRESSED.match(text):
        names, others = pupils.in_words(known, to[1])
        if names and not re.sub(r"\W|\band\b|[和与及]", "", others):
            order["students"], text = names, to[2]
    lines = list(filter(None, map(trim, text.split("\n")))) or [
        f["name"] for f in files if f["role"] == "sheet"
    ]
    order["title"] = turn.texts.plain("assign_between").join(lines)
    if len(order["title"]) > drafts.LENGTHS["title"]:
        order["title"], order["instructions"] = shorten(lines[0], 60), text.strip()
    return order


async def class_test(state: PracticeState, runtime: Run) -> None:
    """Several questions for the whole class. With no deadline given, it is tomorrow night."""
    turn, texts = runtime.context, runtime.context.texts
    due, given = take_deadline(state.get("text", ""), turn.local_now), state.get("quiz")
    wanted = quiz_request.Request(**given, for_class=True) if given else quiz_request.read(due.rest)
    if not turn.taught:
        turn.say(texts("poll_tutors_only"))
        return
    times = [at.timestamp() for at in due.times] or [proposing.tomorrow_night(turn)]
    try:
        order = test_order(
            turn, wanted.topic, quiz.COUNT if wanted.count is None else wanted.count, times
        )
    except Refusal as refusal:
        turn.say(refusal.args[0])
        return
    turn.later.insert(0, SettingState(flow=proposing.NODE, work_orders=[order]))


def test_order(turn: Turn, topic: str, count: int, due: list[float]) -> Order:
    if not 1 <= count <= drafts.MAX_QUESTIONS:
        raise Refusal(turn.texts("assign_count", limit=drafts.MAX_QUESTIONS))
    title = turn.texts.plain("assign_test_on" if topic else "assign_test", topic=shorten(topic, 60))
    subject = topic if bank.subject_named(topic) else ""
    return Order(title=title, due=due, topic=topic, count=count, subject=subject)


FLOW = Flow(nodes={"homework": homework, "class_test": class_test}, state=SettingState)
