"""Marking and the tools of tutors, as actions."""

from adapters.messages import MessageReceived
from graph.actions.arguments import Arguments
from graph.actions.declaration import Action, Step, Words, only_alone
from graph.state import State
from graph.turn import Turn


async def _mark(turn: Turn, words: Words) -> list[Step]:
    return [Step(State(flow="mark", text=words.text or turn.own_words))]


async def _class_report(_turn: Turn, _given: Arguments) -> list[Step]:
    return [Step(State(flow="overview", text=""))]


async def _materials(turn: Turn, words: Words) -> list[Step]:
    files = isinstance(turn.event, MessageReceived) and turn.event.attachments
    return [Step(State(flow="offer_files" if files else "materials", text=words.text))]


ACTIONS = (
    Action(
        name="mark",
        node="mark",
        description="work to score, unless in this message",
        prepare=_mark,
        commands=("mark", "批改"),
        takes_text=True,
        counts=True,
        intent="academic",
    ),
    Action(
        name="class_report",
        node="overview",
        description="Send the tutor, in private, how the class and each student are doing.",
        arguments=Arguments,
        prepare=_class_report,
        commands=("class", "班级"),
        reads=only_alone,
        role="tutors",
        private=True,
    ),
    Action(
        name="class_files",
        node="materials",
        description="none lists them or adds attached ones, or 'remove NAME'",
        prepare=_materials,
        commands=("materials", "资料"),
        takes_text=True,
        keywords=True,
        role="tutors",
    ),
    Action(
        name="prepare",
        node="prepare",
        description="lesson, worksheet or report (a Word file), then the topic",
        commands=("prepare", "备课"),
        takes_text=True,
        role="tutors",
        counts=True,
        intent="academic",
    ),
    Action(
        name="console_link",
        node="console",
        description="",
        commands=("console", "控制台"),
        role="tutors",
        confirm="after_reading",
        private=True,
        secret_nodes=("console",),
    ),
)
