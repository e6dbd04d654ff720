"""The maths engine: calculates, solves, checks and plots. No function raises on any text."""

from graph.maths.answers import same
from graph.maths.assertions import Claims, claims
from graph.maths.attempts import Work
from graph.maths.guard import leaks
from graph.maths.hints import gives, reaches
from graph.maths.problems import calculate, in_chinese, kind, plot, solve
from graph.maths.steps import check_work, is_try
from graph.maths.worked import WorkedStep, worked_steps

__all__ = [
    "Claims",
    "Work",
    "WorkedStep",
    "calculate",
    "check_work",
    "claims",
    "gives",
    "in_chinese",
    "is_try",
    "kind",
    "leaks",
    "plot",
    "reaches",
    "same",
    "solve",
    "worked_steps",
]
