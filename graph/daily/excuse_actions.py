"""Excuses as actions. A student's own comes from the model through `check_in`."""

from datetime import date

from pydantic import Field

from graph.actions.arguments import Arguments, Refusal
from graph.actions.declaration import Action, Step, Words
from graph.context.turn import Turn
from graph.daily.excuse import ExcuseState
from graph.daily.excused_students import Whom, by_name
from graph.flow import Flow
from graph.texts import shorten
from schedules.parsing.excuse_request import read_excuse
from schedules.school_year import excuses
from schedules.school_year.changes import Unfit

MAX_STUDENTS = 50


class _Students(Arguments):
    names: list[str] = Field(min_length=1, max_length=MAX_STUDENTS)
    first: date | None = Field(None, description="Today if omitted")
    last: date | None = None
    back: bool = Field(False, description="They are back from `first`")


def own_excuse(turn: Turn, first: date, last: date | None) -> Step:
    days = _days(turn, first, last)
    return Step(ExcuseState(flow="excuse", text="", excuse_days=days, excuse_ends=bool(last)))


def _days(turn: Turn, first: date, last: date | None) -> list[str]:
    days = [str(first), str(last or first)]
    try:
        excuses.check(days[0], days[1], str(turn.local_now.date()))
    except Unfit as why:
        raise Refusal(turn.texts(why.key, **why.values)) from None
    return days


async def _excuse_students(turn: Turn, given: _Students) -> list[Step]:
    days = _days(turn, given.first or turn.local_now.date(), given.last)[: 2 - given.back]
    state = ExcuseState(flow="excuse", text="", excuse_days=days)
    sure, doubtful = list[Whom](), []
    for name in dict.fromkeys(given.names):
        whom, choice = await by_name(turn, name)
        if not whom:
            raise Refusal(turn.texts("excuse_no_such_student", name=shorten(name, 40)))
        if choice:
            doubtful.append(Step(state | ExcuseState(excuse_whom=whom, excuse_choice=True)))
        else:
            sure += whom
    # The flow asks for confirmation itself, as it does for the command.
    return [Step(state | ExcuseState(excuse_whom=sure))] * bool(sure) + doubtful


async def _back(turn: Turn, _words: Words) -> list[Step]:
    return [Step(ExcuseState(flow="end_excuse", text="", excuse_days=[str(turn.local_now.date())]))]


def _reads(turn: Turn, text: str) -> bool:
    """Words besides the days go to the model, since they may be more than a reason."""
    found = read_excuse(text, turn.local_now.date())
    return found is not None and not found.rest


FLOW = Flow(
    actions=(
        Action(
            name="excuse_students",
            node="excuse",
            description="Days off for named students, as for illness.",
            arguments=_Students,
            prepare=_excuse_students,
            role="tutors",
            intent="planning",
        ),
        Action(
            name="excuse",
            node="excuse",
            commands=("excuse", "请假"),
            takes_text=True,
            reads=_reads,
            intent="planning",
        ),
        Action(
            name="end_excuse",
            node="end_excuse",
            description="",
            prepare=_back,
            commands=("back", "销假"),
            takes_text=True,
            reads=_reads,
            intent="planning",
        ),
    ),
)
