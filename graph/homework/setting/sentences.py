"""With no model, a tutor's sentence about homework. It sets nothing: it offers, or points."""

import re

from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.homework.setting import missing, typed_work
from graph.homework.setting.drafts import SettingState
from graph.practice import quiz_request
from graph.tutoring.message_kind import is_question
from schedules.parsing.deadline import take_deadline

_WORK = re.compile(
    r"作业|布置|[没未]交|交齐|\b(?:homework|hw|assignments?|hand(?:ed)? (?:it )?in)\b", re.I
)
_WHO = re.compile(
    r"谁|哪些|哪几|名单|多少人|几个人|[没未]交|交齐|\b(?:who|how many|anyone|missing)\b", re.I
)
_PLAN = re.compile(r"计划|\bplans?\b", re.I)
_OWN_STUDY = re.compile(r"每天|我[想要]|\b(?:(?:a|per|every) day|i (?:want|need|have) to)\b", re.I)


def is_about_work(turn: Turn, text: str) -> bool:
    """Only for words that would otherwise start a plan, a search or small talk."""
    if not turn.taught or _PLAN.search(text):
        return False
    if _WORK.search(text):
        return bool(_WHO.search(text)) or not is_question(text)
    if is_question(text) or _OWN_STUDY.search(text):
        return False
    return _is_a_test(turn, text) or bool(take_deadline(text, turn.local_now, marked=True).times)


def _is_a_test(turn: Turn, text: str) -> bool:
    wanted = quiz_request.read(take_deadline(text, turn.local_now).rest)
    return wanted.for_class and wanted.count is not None and wanted.is_short


async def offer(state: SettingState, runtime: Run) -> None:
    turn, text = runtime.context, state["text"]
    if _is_a_test(turn, text):
        turn.later.insert(0, SettingState(flow="class_test", text=text))
    elif take_deadline(text, turn.local_now).times and not _WHO.search(text):
        turn.later.insert(0, await typed_work.new_work(turn, text))
    elif _WHO.search(text):
        turn.later.insert(0, SettingState(flow=missing.NODE, text=""))
    else:
        texts = turn.texts
        turn.say("\n".join(map(texts, ("assign_unsure", "assign_example", "assign_commands"))))


FLOW = Flow(nodes={"offer_work": offer}, state=SettingState)
