"""/exams: a tutor lists the exams whose marks were imported, or removes one."""

import re
from typing import Literal

from langgraph.types import Command

from adapters.messages import MessageReceived, escape
from graph.actions.declaration import Action
from graph.class_sheets import wording
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.roster import which
from graph.state import CommonState
from graph.texts import shorten
from memory.learner import exam_marks
from memory.learner.exam_marks import Exam
from memory.people.roster import Class

LISTED = 12
_REMOVE = re.compile(r"(?:remove|delete|删除|移除)\s*(.*)", re.I | re.S)

_Next = Command[Literal["import_sheet", "await_exam_removal", "__end__"]]


class ExamsState(CommonState, total=False):
    # Pairs of a class's id and an exam's name.
    exams_to_remove: list[list[str]]


async def exams(state: ExamsState, runtime: Run) -> _Next:
    turn, texts = runtime.context, runtime.context.texts
    if not turn.taught:
        turn.say(texts("tutors_command", command="exams"))
    elif isinstance(turn.event, MessageReceived) and turn.event.attachments:
        return Command(goto="import_sheet", update=CommonState(text=f"marks {state['text']}"))
    elif not which.moved_to_private(turn, state, "exams"):
        read, turn.log.unlogged = turn.services.database.read, True
        found = [
            (group, exam)
            for group in which.taught(turn, state)
            for exam in await read(exam_marks.of_class, group.id)
        ]
        found.sort(key=lambda pair: -pair[1].at)
        if removal := _REMOVE.fullmatch(state["text"].strip()):
            return _ask(turn, found, removal[1])
        lines = [escape(f"{_label(*pair)}: {wording.averages(texts, pair[1])}") for pair in found]
        listing = [texts("exams_title"), *lines[:LISTED], texts("exams_how", count=len(found))]
        turn.say("\n\n".join(listing) if found else f"{texts('exams_none')} {texts('sheet_how')}")
    return Command(goto="__end__")


def _label(group: Class, exam: Exam) -> str:
    return f"{wording.title(group)} · {exam.name}"


def _ask(turn: Turn, found: list[tuple[Class, Exam]], name: str) -> _Next:
    texts, wanted = turn.texts, name.strip("“”\"' ").casefold()
    named = [
        pair for pair in found if wanted in (pair[1].name.casefold(), _label(*pair).casefold())
    ]
    named = named or [pair for pair in found if wanted in _label(*pair).casefold()]
    if not named or len({exam.name for _, exam in named}) > 1:
        names = texts.series(dict.fromkeys(exam.name for _, exam in (named or found)[:LISTED]))
        turn.say(
            texts("exams_which", name=shorten(name, 60), names=names)
            if found
            else texts("exams_none")
        )
        return Command(goto="__end__")
    question = texts("exams_confirm_removal", names=texts.series(_label(*pair) for pair in named))
    prompt = new_prompt(turn, question, [texts.option("remove"), texts.option("cancel")])
    chosen = [[group.id, exam.name] for group, exam in named]
    return Command(
        goto="await_exam_removal", update=ExamsState(prompt=prompt, exams_to_remove=chosen)
    )


async def take_removal(state: ExamsState, runtime: Run) -> None:
    turn, chosen = runtime.context, state["exams_to_remove"]
    taught = all(turn.services.teaches(turn.student, class_id) for class_id, _ in chosen)
    if state["answer"]["value"] != "remove" or not taught:
        turn.say(turn.texts("not_confirmed"))
        return
    for class_id, name in chosen:
        turn.write(exam_marks.remove, class_id, name)
    turn.say(turn.texts("exams_removed", name=chosen[0][1]))


FLOW = Flow(
    nodes={"exams": exams, "take_exam_removal": take_removal},
    pauses={"await_exam_removal": "take_exam_removal"},
    state=ExamsState,
    actions=(
        Action(
            name="import_sheet",
            node="import_sheet",
            description="a spreadsheet of students, sent now or waiting: 'list' (then its class) "
            "or 'marks' (then the exam's name, only if they say one)",
            commands=("import", "导入"),
            takes_text=True,
            keywords=True,
            role="tutors",
            private=True,
        ),
        Action(
            name="exam_marks",
            node="exams",
            description="none lists imported exams and averages; 'remove NAME'",
            commands=("exams", "成绩"),
            takes_text=True,
            keywords=True,
            role="tutors",
            private=True,
        ),
    ),
)
