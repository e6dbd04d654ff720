"""Marking and results, as actions."""

from graph.actions.declaration import Action
from graph.flow import Flow

FLOW = Flow(
    actions=(
        Action(
            name="return_marks",
            node="marking",
            description="check and return handed-in work; a student's name corrects their mark",
            commands=("marking", "阅卷"),
            takes_text=True,
            role="tutors",
            private=True,
        ),
        Action(
            name="homework_results",
            node="work_results",
            description="marks by question, what to reteach, a spreadsheet; a title or class",
            commands=("results", "作业分析"),
            takes_text=True,
            role="tutors",
            private=True,
        ),
    ),
)
