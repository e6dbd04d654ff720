"""The maths engine: calculates, solves, checks and plots. No function raises on any text."""

from graph.maths.answers import same
from graph.maths.assertions import Claims, claims
from graph.maths.hints import leaks
from graph.maths.problems import calculate, plot, solve
from graph.maths.steps import Work, check_work

__all__ = ["Claims", "Work", "calculate", "check_work", "claims", "leaks", "plot", "same", "solve"]
