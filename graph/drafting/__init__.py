"""A plan's content, and what feedback changes. Models propose; code decides.

Whatever a model writes can end up on a tutor's card, so the drafter and the reviewers are given
only what the card shows, and no private words.
"""

from graph.drafting.feedback import Revision, revise, rework
from graph.drafting.loop import from_tomorrow, laid_out

__all__ = ["Revision", "from_tomorrow", "laid_out", "revise", "rework"]
