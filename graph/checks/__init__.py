"""Checks an answer: by code first, and by a judge model only when that leaves doubt."""

from graph.checks.judge import check
from graph.checks.local import check_locally
from graph.checks.verdict import Verdict, cited, with_footer, without_labels

__all__ = ["Verdict", "check", "check_locally", "cited", "with_footer", "without_labels"]
