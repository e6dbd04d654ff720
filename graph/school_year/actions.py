"""Reading and changing the class's calendar, as actions."""

from datetime import date

from pydantic import Field

from graph.actions.arguments import Arguments, Refusal
from graph.actions.declaration import Action, Step
from graph.context.turn import Turn
from graph.flow import Flow
from graph.school_year.command import CalendarState
from graph.texts import shorten
from schedules.parsing.calendar_change import read_change
from schedules.school_year import changes
from schedules.school_year.changes import Change, Edit, EditKind, Unfit
from schedules.school_year.regions import find_region
from schedules.timers.push_policy import local_day


class _Edit(Arguments):
    kind: EditKind = Field(
        description="holiday: no tasks or pushes. makeup: a day off that is a school day (调休). "
        "usual: calls either off. vacation (寒暑假): study goes on. "
        "remove: deletes a term or vacation"
    )
    first: date | None = Field(None, description="Omit to mean the entry of that name")
    last: date | None = None
    name: str = ""
    weekday: int | None = Field(None, ge=1, le=7, description="A makeup's lessons; 1 is Monday")


class _Calendar(Arguments):
    changes: list[_Edit] = Field([])
    region: str = Field("", description="Whose public holidays: CN, GB-SCT… or none")
    class_name: str = Field("", description="If they teach several")


async def _change(turn: Turn, given: _Calendar) -> list[Step]:
    wanted, groups = given.class_name.casefold(), turn.taught
    if len(groups) > 1:
        exact = [each for each in groups if wanted == each.title.casefold()]
        groups = exact or [each for each in groups if wanted and wanted in each.title.casefold()]
    if len(groups) != 1:
        titles = "; ".join(each.title for each in turn.taught)
        raise Refusal(turn.texts("calendar_which_class"), f"Ask which class: {titles}")
    change = Change(edits=list(map(_edit, given.changes)))
    if given.region:
        region = "" if given.region == "none" else find_region(given.region)
        if region is None:
            raise Refusal(turn.texts("calendar_no_such_region", name=shorten(given.region, 40)))
        change["region"] = region
    [group] = groups
    today = local_day(turn.now, group.timezone)
    try:
        changes.changed(group, changes.dated(change, group, today), today)
    except Unfit as why:
        raise Refusal(turn.texts(why.key, **why.values)) from None
    # The flow asks for confirmation itself, since it says what happens to the class's plans.
    return [Step(CalendarState(flow="calendar", calendar_of=group.id, calendar_change=change))]


def _edit(given: _Edit) -> Edit:
    first, last = str(given.first or ""), str(given.last or "")
    edit = Edit(kind=given.kind, first=first, last=last, name=given.name)
    if given.weekday:
        edit["weekday"] = given.weekday - 1
    return edit


async def _showing() -> list[Step]:
    return [Step(CalendarState(flow="calendar", text=""))]


FLOW = Flow(
    actions=(
        Action(
            name="change_calendar",
            node="calendar",
            description="The whole class's holidays, make-up days and terms.",
            arguments=_Calendar,
            prepare=_change,
            role="tutors",
            intent="planning",
        ),
        Action(
            name="class_calendar",
            node="calendar",
            description="",
            prepare=lambda _turn, _words: _showing(),
            commands=("calendar", "校历"),
            takes_text=True,
            keywords=True,
            reads=lambda turn, text: read_change(text, turn.local_now.date()) is not None,
            intent="planning",
        ),
    ),
)
