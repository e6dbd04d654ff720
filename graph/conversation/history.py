"""Turns what this person has seen in this chat into the history messages for the model."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.retrieval import recent
from graph.state import DAY
from graph.texts import moment
from memory.learner.session import Exchange
from memory.messaging import outbox
from memory.messaging.interrupts import ShownPrompt

HISTORY_TOKENS = 4000
MAX_NEWS = 4
NEWS_SECONDS = 2 * DAY
# Text that code wrote is wrapped in these tags. Otherwise the model would imitate it, and say that
# something is done without making the call.
MARK = re.compile(r"</?\s*(?:sent|situation)\b[^>\n]{0,60}>", re.I)
# A stand-in user message before one that the bot sent unasked. Some providers need one.
_SILENCE = "(no message)"
_TAUGHT = ("academic", "coaching", "emotional")

News = list[tuple[float, str]]


def news(sql: Connection, turn: Turn, shown: Sequence[ShownPrompt]) -> News:
    """The pushes, reminders and decisions that came unasked, with their times, oldest first."""
    since = max(turn.now - NEWS_SECONDS, turn.incoming.fresh_since)
    found = outbox.unprompted(sql, turn.chat.key, turn.chat.topic, turn.student.id, since)
    for copy in shown:
        if copy.stored.prompt.get("each_of") and copy.at > since:
            found.append((copy.at, copy.stored.prompt["text"]))
    return sorted({text: (at, text) for at, text in sorted(found)}.values())[-MAX_NEWS:]


def messages(turn: Turn, unprompted: News) -> list[tuple[str, str]]:
    dated = [(past.get("at", 0.0), past["said"], _reply(past)) for past in turn.history]
    dated += [
        (at, _SILENCE, _marked(text, f' at="{moment(at, turn.zone)[:16]}"'))
        for at, text in unprompted
    ]
    ordered = sorted(dated, key=lambda each: each[0])
    return recent.fit([(said, replied) for _, said, replied in ordered], HISTORY_TOKENS)


def _reply(past: Exchange) -> str:
    whole = past["replied"]
    own = past.get("written", len(whole) if past["intent"] in _TAUGHT else 0)
    by_code = [whole[own:], *(f"Your figure: {figure}" for figure in past.get("drew", ()))]
    return "\n".join([whole[:own], _marked("\n".join(by_code))]).strip()


def _marked(text: str, when: str = "") -> str:
    text = MARK.sub("", text).strip()
    return f"<sent{when}>\n{text}\n</sent>" if text else ""
