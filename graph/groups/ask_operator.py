"""The buttons with which an operator admits or dismisses a group, in private.

In a chat, the operators are the people named in HOMEROOM_TUTORS.
"""

from typing import Literal

from langgraph.types import Command

from adapters.messages import ReminderDue
from graph.actions.declaration import Action
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.groups import admission
from graph.interrupts.prompt import new_prompt
from graph.state import DAY, CommonState
from graph.texts import shorten
from memory.people import groups, roster, tutors
from memory.people.groups import Summary
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose

ASKED_DAYS = 14
MAX_LISTED = 20
MAX_NAMED = 5
# The order of the list: what needs a decision comes first.
_ORDER = ("guest", "earlier", "queried", "admitted", "dismissed")

Next = Command[Literal["await_group", "await_admission", "__end__"]]


class AdmissionState(CommonState, total=False):
    group_id: str
    was_guest: bool


async def ask_operator(state: AdmissionState, runtime: Run) -> Next:
    turn = runtime.context
    assert isinstance(turn.event, ReminderDue)
    read = turn.services.database.read
    timer = await read(timer_store.get, turn.event.reminder_id)
    if timer is None or turn.student.id not in turn.services.tutors:
        return Command(goto="__end__")
    if not timer.text:
        earlier = [
            each for each in await read(groups.summaries) if each.group.standing == "queried"
        ]
        return _list(turn, "groups_look_through", earlier) if earlier else Command(goto="__end__")
    group = await read(roster.get_class, timer.text)
    if group is None or group.standing != "guest":
        return Command(goto="__end__")
    return _ask(turn, await read(groups.summary, group))


async def list_groups(state: AdmissionState, runtime: Run) -> Next:
    turn = runtime.context
    if turn.student.id not in turn.services.tutors or not turn.chat.private:
        turn.say(turn.texts("groups_operator_only"))
        return Command(goto="__end__")
    known = await turn.services.database.read(groups.summaries)
    wanted = tutors.matching({each.group.id: each.group.title for each in known}, state["text"])
    found = [each for each in known if each.group.id in wanted] if state["text"] else known
    if len(found) > 1:
        return _list(turn, "groups_listed", found)
    if found:
        return _ask(turn, found[0])
    turn.say(turn.texts("groups_no_match" if known else "groups_none"))
    return Command(goto="__end__")


async def take_group(state: AdmissionState, runtime: Run) -> Next:
    turn, chosen = runtime.context, state["answer"]["value"]
    read = turn.services.database.read
    if turn.student.id not in turn.services.tutors:
        turn.say(turn.texts("groups_operator_only"))
    elif chosen == "groups_keep_all":
        turn.write(admission.keep_earlier)
        turn.say(turn.texts("groups_kept"))
    elif group := await read(roster.get_class, chosen):
        return _ask(turn, await read(groups.summary, group))
    return Command(goto="__end__")


async def take_admission(state: AdmissionState, runtime: Run) -> None:
    turn, services, class_id = runtime.context, runtime.context.services, state["group_id"]
    group, chosen = (
        await services.database.read(roster.get_class, class_id),
        state["answer"]["value"],
    )
    if group is None or turn.student.id not in services.tutors:
        turn.say(turn.texts("groups_operator_only"))
        return
    if group.guest != state["was_guest"]:
        # Someone else has decided since. "Keep as guest" must not dismiss a class.
        now = turn.texts(
            "group_is_guest" if group.guest else "group_is_class", title=group.title or group.id
        )
        turn.say(f"{turn.texts('already_answered')} {now}")
        return
    if chosen == "admit":
        turn.write(admission.admit, class_id, services.tutors, turn.now)
    else:
        turn.write(admission.dismiss, class_id, turn.now)
    turn.replies.chats.add(class_id)
    done = "group_is_class" if chosen == "admit" else "group_is_guest"
    turn.say(turn.texts(done, title=group.title or group.id))


def _list(turn: Turn, opening: str, found: list[Summary]) -> Next:
    texts = turn.texts
    shown = sorted(found, key=lambda each: _ORDER.index(each.group.standing))[:MAX_LISTED]
    blocks = [texts(opening), "\n".join(f"- {_described(turn, each)}" for each in shown)]
    if len(found) > len(shown):
        blocks.append(texts("groups_more", count=len(found) - len(shown)))
    options = [(each.group.id, shorten(each.group.title or each.group.id, 40)) for each in shown]
    if len(found) == len(shown) and any(each.group.standing == "queried" for each in shown):
        options.append(texts.option("groups_keep_all"))
    prompt = new_prompt(turn, "\n\n".join(blocks), options, lasts=ASKED_DAYS * DAY)
    # The list stays open, so that several groups can be looked at.
    prompt["asides"] = [each.group.id for each in shown]
    return Command(goto="await_group", update=AdmissionState(prompt=prompt))


def _ask(turn: Turn, found: Summary) -> Next:
    texts, is_guest = turn.texts, found.group.guest
    question = texts("group_admit_question" if is_guest else "group_dismiss_question")
    options = [
        ("admit", texts.plain("group_admit" if is_guest else "group_keep_class")),
        # "remove" is a value that only the person, and not the model, may pick.
        ("remove", texts.plain("group_keep_guest" if is_guest else "group_dismiss")),
    ]
    text = f"{_described(turn, found)}\n\n{question}"
    prompt = new_prompt(turn, text, options, lasts=ASKED_DAYS * DAY)
    state = AdmissionState(prompt=prompt, group_id=found.group.id, was_guest=is_guest)
    return Command(goto="await_admission", update=state)


def _described(turn: Turn, found: Summary) -> str:
    texts, group = turn.texts, found.group
    names = [f"{name} ({key})" if name else key for key, name in found.leaders.items()]
    leaders = texts.series(names[:MAX_NAMED]) or texts.plain("none")
    if len(names) > MAX_NAMED:
        leaders = texts.plain("and_more", some=leaders, count=len(names) - MAX_NAMED)
    return texts(
        "group_described",
        title=group.title or group.id,
        id=group.id,
        standing=texts.plain(f"standing_is_{group.standing}"),
        people=found.people,
        leaders=leaders,
    )


FLOW = Flow(
    nodes={
        "ask_operator": ask_operator,
        "list_groups": list_groups,
        "take_group": take_group,
        "take_admission": take_admission,
    },
    pauses={"await_group": "take_group", "await_admission": "take_admission"},
    timers={Purpose.ADMISSION: "ask_operator"},
    state=AdmissionState,
    actions=(
        Action(
            name="groups",
            node="list_groups",
            description="admit or dismiss a group: its name, or nothing to list them",
            commands=("groups", "群组"),
            takes_text=True,
            keywords=True,
            role="tutors",
            private=True,
        ),
    ),
)
