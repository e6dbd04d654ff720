"""/homework with no model: whose command it is, and a tutor's orders about work that is set."""

import re
from itertools import islice

from graph.actions.arguments import Refusal
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.homework.setting import attached, changing, finding, missing, typed_work
from graph.homework.setting.drafts import Change, SettingState
from graph.texts import shorten
from schedules.parsing.deadline import read_time, take_deadline

_ORDERS = {
    "missing": r"who|missing|未交|谁还?没交",
    "closed": r"close|关闭|结束",
    "cancelled": r"cancel|取消|撤销",
    "remind": r"remind|催交|提醒",
    "due": r"extend|deadline|延期|改期",
    "title": r"rename|改名",
    "key": typed_work.KEY,
}
_ORDER = re.compile(
    "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _ORDERS.items()) + ")(?![a-z])", re.I
)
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
    return not (
        has_files or _MORE.search(rest) or typed_work.KEY_STARTS.search(text) or len(rest) > 40
    )


async def homework(state: SettingState, runtime: Run) -> None:
    turn = runtime.context
    if not turn.taught:
        turn.later.insert(0, SettingState(flow="my_homework", text=state["text"]))
        return
    try:
        text = state["text"].strip()
        turn.later.insert(
            0, await about_set_work(turn, text) or await typed_work.new_work(turn, text)
        )
    except Refusal as refusal:
        turn.say(refusal.args[0])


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
    alone = _ORDER.fullmatch(text) or typed_work.KEY_STARTS.match(text) or _TAGS.search(text)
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


FLOW = Flow(nodes={"homework": homework}, state=SettingState)
