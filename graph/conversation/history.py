"""What this person has seen in this chat, as the model's messages."""

import re
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from graph.state import DAY
from graph.texts import moment
from graph.turn import FOOTERS, Turn
from memory.learner.session import Exchange
from memory.messaging import outbox
from memory.messaging.interrupts import Shown

HISTORY_TOKENS = 4000
MAX_NEWS = 4
NEWS_SECONDS = 2 * DAY
# Code's own words are marked, or the model would learn from them to say that a thing is done.
MARK = re.compile(r"</?\s*(?:sent|situation)\b[^>\n]{0,60}>", re.I)
# Stands for the person before a message that they did not prompt. Some providers need one.
_SILENCE = "(no message)"
_TAUGHT = ("academic", "coaching", "emotional")

News = list[tuple[float, str]]


def news(sql: Connection, turn: Turn, shown: Sequence[Shown]) -> News:
    """The pushes, reminders and decisions that came unasked, with their times, oldest first."""
    since = max(turn.now - NEWS_SECONDS, turn.fresh_since)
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
    return turn.so_far([(said, replied) for _, said, replied in ordered], HISTORY_TOKENS)


def is_from(quoted: str, said: Iterable[str]) -> bool:
    """Whether a quotation begins as a part of one of these texts does, markup aside."""
    start = "".join(re.findall(r"\w", quoted))[:12]
    return any(start in "".join(re.findall(r"\w", text)) for text in said)


def _reply(past: Exchange) -> str:
    whole = past["replied"]
    own = past.get("written", len(whole) if past["intent"] in _TAUGHT else 0)
    return f"{whole[:own]}\n{_marked(whole[own:])}".strip()


def _marked(text: str, when: str = "") -> str:
    text = MARK.sub("", FOOTERS.sub("", text)).strip()
    return f"<sent{when}>\n{text}\n</sent>" if text else ""
