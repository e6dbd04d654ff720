"""/tutors: lists a class's tutors, and lets one of them add or remove another by name."""

import re
from typing import Literal

from langgraph.types import Command
from sqlalchemy import Connection

from graph.actions.declaration import Action
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.flow import Flow
from graph.groups import naming, private_code
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.state import CommonState
from graph.texts import shorten
from memory.people import roster, tutors
from memory.people.roster import Class

MAX_OFFERED = 10
MAX_CLASSES = 20
ASKED_SECONDS = 3600
_CHANGE = re.compile(
    r"(?:(?P<add>add\b|添加|增加)|remove\b|移除|删除)[\s:：]*+(?P<name>.*)", re.I | re.S
)

Next = Command[Literal["await_tutor_choice", "await_tutor_change", "__end__"]]


class TutorsState(CommonState, total=False):
    adding_tutor: bool
    # The class's id and the person's, with a space between.
    tutor_choice: str


async def tutors_command(
    state: TutorsState, runtime: Run
) -> Command[Literal["await_tutor_choice", "await_tutor_change", "private_code", "__end__"]]:
    turn, text = runtime.context, state["text"].strip()
    if private_code.is_meant(text):
        return Command(goto="private_code")
    taught = await turn.services.database.read(_taught, turn)
    if not (wanted := _CHANGE.fullmatch(text)):
        await _list(turn, taught)
    elif not taught:
        turn.say(turn.texts("tutors_command", command="tutors"))
    else:
        chosen = await _choose(turn, taught, wanted["name"], bool(wanted["add"]))
        return Command(goto=chosen.goto, update=chosen.update)
    return Command(goto="__end__")


async def take_tutor_choice(state: TutorsState, runtime: Run) -> Next:
    turn, choice = runtime.context, state["answer"]["value"]
    if choice == "cancel":
        turn.say(turn.texts("tutors_unchanged"))
        return Command(goto="__end__")
    return await _confirm(turn, choice, state["adding_tutor"])


async def take_tutor_change(state: TutorsState, runtime: Run) -> None:
    turn, adding = runtime.context, state["adding_tutor"]
    class_id, _, person_id = state["tutor_choice"].rpartition(" ")
    if state["answer"]["value"] != CONFIRM:
        turn.say(turn.texts("tutors_unchanged"))
    elif await _is_possible(turn, class_id, person_id, adding):
        by = turn.student.name or turn.student.id
        turn.write(naming.change, class_id, person_id, adding, by, turn.now)
        turn.replies.chats.add(class_id)
        if turn.chat.private:
            turn.say(turn.texts("tutors_changed"))


def _taught(sql: Connection, turn: Turn) -> list[Class]:
    """`Turn.taught`, and for a configured tutor in private, the classes that they are not in."""
    if turn.student.id not in turn.services.tutors:
        return turn.taught
    return [group for group in roster.real_classes(sql) if may_show(turn.chat, group.id)]


async def _list(turn: Turn, taught: list[Class]) -> None:
    texts, blocks = turn.texts, list[str]()
    for group in (taught or turn.classes)[:MAX_CLASSES]:
        found = await turn.services.database.read(tutors.of_class, group, turn.services.tutors)
        lines: list[str] = [
            texts("tutors_of" if found else "tutors_none", title=group.title or group.id)
        ]
        for tutor in found:
            name = tutor.name or tutor.id
            source, reach = texts(f"tutor_is_{tutor.source}"), texts(f"tutor_{tutor.reach}")
            line = texts("tutor_line", name=name, source=source, reach=reach)
            lines.append(f"- {line if taught else texts('verbatim', text=name)}")
        blocks.append("\n".join(lines))
    closing = "tutors_how" if taught else "tutors_to_ask" if blocks else "tutors_no_class"
    turn.say("\n\n".join([*blocks, texts(closing)]))


async def _choose(turn: Turn, taught: list[Class], typed: str, adding: bool) -> Next:
    options = []
    for group in taught:
        names = await turn.services.database.read(
            naming.candidates, group, adding, turn.services.tutors
        )
        where = f" · {shorten(group.title or group.id, 16)}" if len(taught) > 1 else ""
        options += [
            (f"{group.id} {key}", f"{shorten(name, 20)} ({shorten(key, 24)}){where}")
            for key, name in (tutors.matching(names, typed) if typed else names).items()
        ]
    if len(options) == 1:
        return await _confirm(turn, options[0][0], adding)
    if not options or len(options) > MAX_OFFERED:
        key = "tutors_too_many" if options else "tutors_no_member" if adding else "tutors_no_tutor"
        turn.say(turn.texts(key, name=shorten(typed, 40)))
        return Command(goto="__end__")
    question = turn.texts("tutors_add_which" if adding else "tutors_remove_which")
    prompt = new_prompt(turn, question, [*options, turn.texts.option("cancel")], "", ASKED_SECONDS)
    return Command(
        goto="await_tutor_choice", update=TutorsState(prompt=prompt, adding_tutor=adding)
    )


async def _confirm(turn: Turn, choice: str, adding: bool) -> Next:
    class_id, _, person_id = choice.rpartition(" ")
    if not await _is_possible(turn, class_id, person_id, adding):
        return Command(goto="__end__")
    person, group = await turn.services.database.read(
        lambda sql: (roster.profile(sql, person_id), roster.get_class(sql, class_id))
    )
    question = turn.texts(
        "tutors_add_question" if adding else "tutors_remove_question",
        name=person.name,
        id=person.id,
        title=(group and group.title) or class_id,
    )
    options = [(CONFIRM, turn.texts.plain("confirm_action")), turn.texts.option("cancel")]
    prompt = new_prompt(turn, question, options, lasts=ASKED_SECONDS)
    state = TutorsState(prompt=prompt, adding_tutor=adding, tutor_choice=choice)
    return Command(goto="await_tutor_change", update=state)


async def _is_possible(turn: Turn, class_id: str, person_id: str, adding: bool) -> bool:
    """Whether the sender may make this change now. If not, they are told why."""
    services = turn.services
    if not services.teaches(turn.student, class_id):
        turn.say(turn.texts("tutors_command", command="tutors"))
        return False
    why = await services.database.read(
        naming.obstacle, class_id, person_id, adding, services.tutors
    )
    if why:
        turn.say(turn.texts(why))
    return not why


def _is_whole(_turn: Turn, text: str) -> bool:
    return bool(_CHANGE.fullmatch(text)) or private_code.is_meant(text)


FLOW = Flow(
    nodes={
        "tutors": tutors_command,
        "take_tutor_choice": take_tutor_choice,
        "take_tutor_change": take_tutor_change,
    },
    pauses={"await_tutor_choice": "take_tutor_choice", "await_tutor_change": "take_tutor_change"},
    state=TutorsState,
    actions=(
        Action(
            name="tutors",
            node="tutors",
            description="`add NAME`, `remove NAME`, or nothing to list the class's tutors",
            commands=("tutors", "老师名单"),
            takes_text=True,
            keywords=True,
            reads=_is_whole,
            role="tutors",
            private=True,
        ),
    ),
)
