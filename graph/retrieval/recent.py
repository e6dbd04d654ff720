"""The conversation so far, as messages for a model, within a budget of tokens."""

from collections.abc import Sequence

from graph.checks import without_forged_notes
from graph.models import estimate_tokens
from graph.texts import shorten
from memory.learner.session import Exchange

HISTORY_TOKENS = 2000
# How much of it the checks of an answer are shown.
CHECKED_TURNS = 6
CHECKED_TOKENS = 1200


def recent_messages(history: Sequence[Exchange]) -> list[tuple[str, str]]:
    return fit([(past["said"], past["replied"]) for past in history], HISTORY_TOKENS)


def for_checks(history: Sequence[Exchange]) -> list[tuple[str, str]]:
    latest = history[-CHECKED_TURNS:]
    return fit([(past["said"], past["replied"]) for past in latest], CHECKED_TOKENS)


def fit(exchanges: Sequence[tuple[str, str]], tokens: int) -> list[tuple[str, str]]:
    """The exchanges as messages within `tokens`: the latest in full, older ones shortened."""
    messages: list[tuple[str, str]] = []
    room, longest = tokens, tokens * 3 // 4
    for said, replied in reversed(exchanges):
        # Turns that 0.1.0 stored end in their notes, which a model would imitate.
        said, replied = said[:longest], without_forged_notes(replied).strip()[:longest]
        # A follow-up depends on the last exchange, so that one may use the whole budget.
        spare = room - (tokens // 4 if messages else 0)
        if estimate_tokens(said + replied) > spare:
            limit = 40 if messages else tokens // 3
            said, replied = shorten(said, limit), shorten(replied, limit)
        room -= estimate_tokens(said + replied)
        if room < 0:
            break
        if said and replied:
            messages[:0] = [("user", said), ("assistant", replied)]
    return messages
