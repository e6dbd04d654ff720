"""What a model is told of the student: their profile, a summary, and related past exchanges."""

import re
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from graph.checks import without_forged_notes
from graph.context.turn import Turn
from graph.context.visibility import visible_scope
from graph.models import estimate_tokens
from graph.texts import shorten
from knowledge.index import tokenize
from memory.learner import facts, long_term
from memory.learner.facts import Fact
from memory.learner.long_term import PastTurn
from memory.learner.session import WINDOW

PROFILE_TOKENS = 600
RECALL_TOKENS = 400
RECALLED = 3
_LABELS = {"weak": "weak point"}


async def notes(turn: Turn, question: str, profile_tokens: int = PROFILE_TOKENS) -> str:
    """What is remembered of the student and may be used in this chat, for a system prompt."""
    if turn.event.sender.anonymous or not turn.models.has("main"):
        return ""
    database, who, place = turn.services.database, turn.student.id, visible_scope(turn.chat)
    window = {each["event_key"] for each in turn.history}

    known, summaries = await database.read(long_term.known, who, place)
    lines = _profile(turn, facts.current(known), profile_tokens)
    if len(turn.history) >= WINDOW:
        here = (each.text for each in summaries if each.conversation == turn.event.conversation)
        lines += [f"Earlier in this conversation:\n{text}" for text in here if text]
    if any(each.first_key and each.first_key not in window for each in summaries):
        terms = tokenize.content_words(question[:500])
        matches = await database.read(long_term.matching, who, place, terms) if terms else []
        ordered = sorted(summaries, key=lambda each: each.through)
        latest = {(each.person_id, each.place): each.through for each in ordered if each.first_key}
        near = await turn.services.library.recollections.near(question, latest)
        found = {each.id: each for each in matches}
        if lacking := set(near) - found.keys():
            found |= {
                each.id: each for each in await database.read(long_term.by_id, who, place, lacking)
            }
        ranked = [found[key] for key in dict.fromkeys([*near, *found]) if key in found]
        lines += _recalled(turn, [each for each in ranked if each.event_key not in window])
    return f"{turn.instructions('remembered')}\n{quoted(lines)}" if lines else ""


def quoted(lines: Sequence[str]) -> str:
    inert = re.sub(r"<(?=\s*+/?\s*+(?:memory|passage))", "‹", "\n".join(lines), flags=re.I)
    # A passage's label from an old answer would be taken for one of today's.
    return "<memory>\n{}\n</memory>".format(re.sub(r"\[S\d+\]", "", inert))


def gist(text: str, limit: int) -> str:
    return shorten(without_forged_notes(text[: 4 * limit]), limit)


def day(turn: Turn, at: float) -> str:
    return str(datetime.fromtimestamp(at, ZoneInfo(turn.zone)).date())


def _profile(turn: Turn, known: Sequence[Fact], room: int) -> list[str]:
    """Goals first, then the newest of each other kind, and so on while there is room."""

    def rank(fact: Fact) -> int:
        peers = [each for each in known if each.kind == fact.kind]
        return -1 if fact.kind == "goal" and fact.stated else peers.index(fact)

    lines = [
        f"{_LABELS.get(fact.kind, fact.kind)} (said {day(turn, fact.said_at)}): {fact.text}"
        for fact in sorted(known, key=rank)
    ]
    return _within(lines, room)


def _recalled(turn: Turn, found: Sequence[PastTurn]) -> list[str]:
    distinct = {each.said: each for each in reversed(found)}
    lines = [
        f"On {day(turn, each.created_at)} the student wrote: {gist(each.said, 160)}\n"
        f"You replied: {gist(each.replied, 200)}"
        for each in [each for each in found if distinct[each.said] is each][:RECALLED]
    ]
    return _within(lines, RECALL_TOKENS)


def _within(lines: Sequence[str], room: int) -> list[str]:
    kept = []
    for line in lines:
        if (cost := estimate_tokens(line)) <= room:
            kept.append(line)
            room -= cost
    return kept
