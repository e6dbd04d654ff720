"""Memory on the reply's path: what a prompt is told of the student, and what a turn leaves."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Executable

from adapters.messages import MessageReceived, Person
from graph.care import in_danger
from graph.commands import split_command
from graph.learner import fact_rules as self_reports
from graph.models import estimate_tokens
from graph.texts import shorten
from graph.turn import FOOTERS, Turn, new_id
from knowledge.index import tokenize as words
from memory import tables
from memory.db.database import Upsert, prepared
from memory.learner import facts
from memory.learner import long_term as past
from memory.learner.facts import Fact
from memory.learner.long_term import Past
from memory.learner.session import WINDOW
from schedules.timers.timer_store import Reminder

# Fewer than the window holds, so that no turn is in neither the window nor the summary.
BATCH = 10
LATER_SECONDS = 30 * 60
PROFILE_TOKENS = 600
RECALL_TOKENS = 400
RECALLED = 3
_CONVERSATIONS_COUNTED = 20_000
_LABELS = {"weak": "weak point"}


def place_of(turn: Turn) -> str:
    return facts.PRIVATE if turn.chat.private else turn.chat.key


def memorable(intent: str, said: str) -> bool:
    """Feelings and crises are never kept, and nor are commands that say nothing of study."""
    return (
        intent in ("academic", "coaching", "planning", "other")
        and split_command(said)[0] in ("", "ask", "plan")
        and not in_danger(said)
    )


async def notes(turn: Turn, question: str, profile_tokens: int = PROFILE_TOKENS) -> str:
    """What is remembered of the student and may be used in this chat, for a system prompt."""
    if turn.event.sender.anonymous or not turn.services.models.has("main"):
        return ""
    database, who, place = turn.services.database, turn.student.id, place_of(turn)
    window = {each["event_key"] for each in turn.history}

    known, summaries = await database.read(past.known, who, place)
    lines = _profile(turn, facts.current(known), profile_tokens)
    if len(turn.history) >= WINDOW:
        here = (each.text for each in summaries if each.conversation == turn.event.conversation)
        lines += [f"Earlier in this conversation:\n{text}" for text in here if text]
    if any(each.first_key and each.first_key not in window for each in summaries):
        terms = words.content_words(question[:500])
        matches = await database.read(past.matching, who, place, terms) if terms else []
        ordered = sorted(summaries, key=lambda each: each.through)
        latest = {(each.person_id, each.place): each.through for each in ordered if each.first_key}
        near = await turn.services.library.recollections.near(question, latest)
        found = {each.id: each for each in matches}
        if lacking := set(near) - found.keys():
            found |= {
                each.id: each for each in await database.read(past.by_id, who, place, lacking)
            }
        ranked = [found[key] for key in dict.fromkeys([*near, *found]) if key in found]
        lines += _recalled(turn, [each for each in ranked if each.event_key not in window])
    return f"{turn.instructions('remembered')}\n{quoted(lines)}" if lines else ""


def quoted(lines: Sequence[str]) -> str:
    inert = re.sub(r"<(?=\s*/?\s*(?:memory|passage))", "‹", "\n".join(lines), flags=re.I)
    # A passage's label from an old answer would be taken for one of today's.
    return "<memory>\n{}\n</memory>".format(re.sub(r"\[S\d+\]", "", inert))


def gist(text: str, limit: int) -> str:
    return shorten(FOOTERS.sub("", text[: 4 * limit]), limit)


def day(turn: Turn, at: float) -> str:
    return str(datetime.fromtimestamp(at, ZoneInfo(turn.zone)).date())


def after_turn(turn: Turn) -> None:
    """Note at once what was plainly stated, and now and then ask for the rest to be distilled."""
    event = turn.event
    if turn.texts("fresh_start") in turn.said:
        turn.write(past.start_afresh, event.conversation)
    said = f"{event.text}\n{turn.heard}" if isinstance(event, MessageReceived) else ""
    if stated := self_reports.read(split_command(said)[1]):
        turn.write(_note, said, [stated_fact(turn, kind, text) for kind, text in stated])
    counts = turn.services.sessions.undistilled
    count, due_at = counts.pop(event.conversation, (0, 0.0))
    if due_at <= turn.now:
        count, due_at = 0, turn.now + LATER_SECONDS
        turn.write(book, distil_at(turn, event.conversation, "later", due_at))
    if count + 1 == BATCH:
        turn.write(book, distil_at(turn, event.conversation, "soon", turn.now))
    counts[event.conversation] = (count + 1) % BATCH, due_at
    if len(counts) > _CONVERSATIONS_COUNTED:
        del counts[next(iter(counts))]


def _note(sql: Connection, said: str, stated: Sequence[Fact]) -> None:
    # The router often takes a bare "my goal is ..." for a feeling.
    intent = "other" if self_reports.is_plain(said) else past.intent_of(sql, stated[0].event_key)
    if memorable(intent, said):
        for fact in stated:
            facts.learn(sql, fact)


def stated_fact(turn: Turn, kind: str, text: str) -> Fact:
    return Fact(
        new_id(), turn.student.id, place_of(turn), kind, text, True, turn.event.key, turn.now
    )


def distil_at(turn: Turn, conversation: str, name: str, due_at: float) -> Reminder:
    """It comes from nobody in a topic of its own, so that no question or push waits behind it."""
    chat = replace(turn.chat, topic=f"distil {conversation}")
    return Reminder(
        id=f"distil/{name}/{conversation}",
        person_id=turn.student.id,
        chat_key=chat.key,
        origin={"chat": asdict(chat), "sender": asdict(Person("0", anonymous=True))},
        text="",
        plan_id=None,
        repeat=None,
        timezone=turn.zone,
        due_at=due_at,
        cancelled=False,
        created_at=turn.now,
        purpose="distil",
    )


def book(sql: Connection, reminder: Reminder) -> None:
    sql.execute(prepared(sql, tables.reminders, _booking), asdict(reminder))


def _booking(statement: Upsert) -> Executable:
    again = {"due_at": statement.excluded.due_at, "cancelled": False}
    return statement.on_conflict_do_update(index_elements=["id"], set_=again)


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


def _recalled(turn: Turn, found: Sequence[Past]) -> list[str]:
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
