"""A plan's content, and what feedback changes. Models propose; code decides.

Whatever a model writes can end up on a tutor's card, so no model here is given a student's words.
"""

from graph.drafting.feedback import revise
from graph.drafting.loop import from_tomorrow, laid_out

__all__ = ["from_tomorrow", "laid_out", "revise"]
