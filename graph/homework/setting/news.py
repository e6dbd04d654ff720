"""Tells an assignment's students of it: in the group if it is for all, and else each in private."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from langgraph.types import Command

from adapters.messages import Chat, File, Outgoing
from graph.context.announcing import to_class
from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.daily.work_due import deadline
from graph.flow import Flow
from graph.homework.setting import timers
from graph.homework.setting.drafts import SettingState
from graph.interrupts.options import choices_of
from graph.interrupts.prompt import new_prompt
from graph.practice.question_text import literal
from graph.state import Prompt
from graph.texts import Texts
from memory.people import roster
from memory.people.roster import Class
from schedules.assignments.types import Assignment


async def tell(
    turn: Turn,
    group: Class,
    work: Assignment,
    person_ids: Collection[str],
    heading: str,
    files: Sequence[File] = (),
    *,
    everyone: bool = False,
) -> None:
    """`heading` is the key of the first line."""
    # Where options are typed, a new prompt would come between the day's tasks and their "1".
    offered = work.status == "open" and group.platform in turn.services.streams
    prompt_id = new_id()

    def worded(message: Outgoing, language: str, zone: str) -> Outgoing:
        choices = choices_of(prompt_id, _button(turn, work, language)) if offered else None
        return replace(message, text=_text(Texts(language), work, heading, zone), choices=choices)

    if work.for_everyone:
        message = to_class(group, "", everyone=everyone, files=files)
        turn.send(worded(message, group.language, group.timezone))
    read = turn.services.database.read
    private = await read(roster.private_ids, group.id)
    for student in (await read(roster.profiles, person_ids)).values():
        chat = Chat.private_with(private.get(student.id, student.id))
        message = worded(
            Outgoing(chat, "", files=tuple(files)),
            student.language or group.language,
            student.timezone or group.timezone,
        )
        turn.replies.queue(message, student.id, None, "", None)
    if offered:
        prompt = _button(turn, work, group.language)
        prompt["id"], prompt["each_of"] = prompt_id, list(person_ids) or ["*"]
        turn.later.append(SettingState(flow="offer_work_button", prompt=prompt, work_ids=[work.id]))


def _text(texts: Texts, work: Assignment, heading: str, zone: str) -> str:
    lines: list[str] = [texts(heading, title=literal(work.title))]
    if work.status == "open":
        lines.append(texts("assign_due", due=deadline(texts, work.due_at, zone)))
        lines += [f"\n{literal(work.instructions)}"] * bool(work.instructions)
        how = "assign_how_questions" if work.questions else "assign_how"
        lines.append(f"\n{texts(how, count=len(work.questions))}")
    return "\n".join(lines)


def _button(turn: Turn, work: Assignment, language: str) -> Prompt:
    option = Texts(language).option("assign_start" if work.questions else "assign_hand_in")
    prompt = new_prompt(turn, work.title, [option], lasts=timers.closing_time(work) - turn.now)
    prompt["answerer"], prompt["language"], prompt["listing"] = "", language, "words"
    prompt["each_of"], prompt["asides"] = ["*"], [option[0]]
    prompt["optional"] = prompt["sent_apart"] = True
    return prompt


async def offer_work_button(
    state: SettingState, runtime: Run
) -> Command[Literal["await_work_button"]]:
    return Command(goto="await_work_button")


async def take_button(state: SettingState, runtime: Run) -> None:
    turn = runtime.context
    turn.language = turn.student.language or turn.language
    turn.later.append(SettingState(flow="begin_work", text="", assignment_id=state["work_ids"][0]))


FLOW = Flow(
    nodes={"offer_work_button": offer_work_button, "take_work_button": take_button},
    pauses={"await_work_button": "take_work_button"},
    state=SettingState,
)
