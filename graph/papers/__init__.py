"""Plans as pictures and files. Every function blocks, so a node calls it in a thread."""

from graph.papers.chart import progress_png
from graph.papers.documents import plan_docx, plan_ics, plan_markdown
from graph.papers.months import calendar_png

__all__ = ["calendar_png", "plan_docx", "plan_ics", "plan_markdown", "progress_png"]
