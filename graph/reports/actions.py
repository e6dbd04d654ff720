"""Reports on a class or on one student, as an action."""

from typing import Literal

from pydantic import Field

from graph.actions.arguments import Arguments
from graph.actions.declaration import Action, Step
from graph.context.turn import Turn
from graph.flow import Flow
from graph.reports import class_report, student_report
from graph.reports.student_report import ReportState


class _Report(Arguments):
    student: str = Field("", description="As the tutor named them", max_length=100)
    kind: Literal["check_ins", "for_parent"] | None = None
    classes: str = Field("", description="Only if named", max_length=200)


async def _report(turn: Turn, given: _Report) -> list[Step]:
    if given.student or given.kind == "for_parent":
        state = ReportState(
            flow=student_report.NODE,
            text=given.student,
            for_parent=given.kind == "for_parent",
            report_classes=given.classes,
            report_wishes=turn.incoming.own_words,
        )
        return [Step(state)]
    only = given.kind == "check_ins"
    return [Step(ReportState(flow="overview", text=given.classes, only_check_ins=only))]


FLOW = Flow(
    actions=(
        Action(
            name="class_report",
            node="overview",
            description="Send the tutor, in private, how the class or a student is doing, who "
            "missed check-ins, or a draft report for a student's parent.",
            arguments=_Report,
            prepare=_report,
            commands=("class", "班级"),
            takes_text=True,
            reads=class_report.reads,
            role="tutors",
            private=True,
        ),
    ),
)
