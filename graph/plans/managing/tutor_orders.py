"""What a tutor wants done to a class's plan or to one student's, and which plans may be meant."""

import re
from typing import Literal, NotRequired, TypedDict

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.plans.state import PlanState
from graph.plans.subcommands import OF_CLASS
from graph.roster import pupils as roster_pupils
from graph.roster.pupils import Pupil
from graph.roster.student_names import folded
from schedules.study_plans import class_plans, plan_store
from schedules.study_plans.plan_store import SavedPlan

Deed = Literal["change", "pause", "resume", "stop", "export", "retime"]


class Order(TypedDict):
    do: Deed
    # The changes, the pause's end, the new time or the export's forms, as they were typed.
    words: str
    # Whose plan it is, as the tutor named them. With none, it is the class's.
    student: NotRequired[str]
    # A plan's tag or subject, or a class's name.
    which: NotRequired[str]


class OrderState(PlanState, total=False):
    order: Order


def start(order: Order) -> OrderState:
    return OrderState(flow="tutor_order", order=order)


def pupils(sql: Connection, turn: Turn) -> list[Pupil]:
    """The students of the sender's classes, or in a group those of that class."""
    return roster_pupils.of_classes(sql, turn.taught, turn.services.tutors)


def of_classes(sql: Connection, turn: Turn) -> list[SavedPlan]:
    """The running plans of the sender's classes."""
    return class_plans.running(sql, [each.id for each in turn.taught], str(turn.local_now.date()))


def of_student(sql: Connection, turn: Turn, person_id: str) -> list[SavedPlan]:
    """A student's plans that belong to the sender's classes, and may be shown here."""
    taught = {group.id for group in turn.taught}
    return [
        saved
        for saved in plan_store.live(sql, person_id)
        if saved.class_id in taught and may_show(turn.chat, saved.chat_key)
    ]


async def handed_on(turn: Turn, do: Deed, words: str, *, has_own: bool) -> bool:
    """Whether a command's words are about other people's plans. If so, that flow is queued.

    A tutor with no plan of their own means the class's, whether or not they say so.
    """
    rest, marked = OF_CLASS.subn(" ", words, count=1)
    if not turn.taught:
        if refused := bool(marked) and do != "export":
            turn.say(turn.texts("class_plan_not_yours"))
        return refused
    read, order = turn.services.database.read, Order(do=do, words=rest.strip(" :：,，"))
    if not marked:
        name, after = leading_name(words, await read(pupils, turn))
        if name:
            order = Order(do=do, words=after, student=name)
        elif has_own or not await read(of_classes, turn):
            return False
    turn.later.insert(0, start(order))
    return True


def leading_name(words: str, known: list[Pupil]) -> tuple[str, str]:
    """The longest student's name that the words begin with, and the words after it."""
    words = re.sub(r"^\s*(?:for\s+|[给为帮替])?@?", "", words, flags=re.I)
    names = set(map(folded, roster_pupils.spellings(known)))
    for end in range(min(len(words), 64), 0, -1):
        splits_word = re.fullmatch(r"[A-Za-z0-9]{2}", words[end - 1 : end + 1])
        if not splits_word and folded(words[:end]) in names:
            after = re.sub(
                r"^(?:同学)?(?:['’]s\b|的)?(?:\s*plan\b|计划)?[\s:：,，]*", "", words[end:]
            )
            return words[:end].strip(), after
    return "", words
