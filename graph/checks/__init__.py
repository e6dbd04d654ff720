"""Checks an answer: by code first, and by a judge model only when that leaves doubt."""

from graph.checks.judge import check
from graph.checks.local import check_locally
from graph.checks.verdict import Verdict, as_sent, cited, without_forged_notes, without_labels

__all__ = [
    "Verdict",
    "as_sent",
    "check",
    "check_locally",
    "cited",
    "without_forged_notes",
    "without_labels",
]
