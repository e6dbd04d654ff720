"""How many of a group have done the day's tasks. It names nobody.

Where messages can be edited, it is the last line of the day's push. Elsewhere it is part of the
evening's message.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select

from adapters.messages import Chat, Outgoing, load_outgoing
from graph.context.turn import Turn
from graph.daily import agenda
from graph.daily.agenda import RunningPlan
from graph.texts import Texts
from memory.messaging import outbox
from memory.tables import members
from schedules.timers.purposes import Purpose

# Fewer would single a student out, or tell the group that nobody has begun.
FEWEST = 2


@dataclass(frozen=True, slots=True)
class Tally:
    done: int
    partly: int
    # Those with tasks that day. The excused, the paused and the resting are not among them.
    total: int

    def line(self, texts: Texts, key: str = "tally") -> str:
        """Empty while there is too little to tell."""
        if self.done < FEWEST:
            return ""
        if self.done == self.total:
            return texts(f"{key}_all", total=self.total)
        line = texts(key, done=self.done, total=self.total)
        return texts("tally_partly", tally=line, count=self.partly) if self.partly else line


def refresh(turn: Turn, day: str = "") -> None:
    """Have the tallies of this student's groups counted again, for `day` or else today."""
    day = day or str(turn.local_now.date())
    for group in turn.student.classes:
        if group.platform in turn.services.streams:
            where = asdict(Outgoing(Chat(group.platform, group.chat_id), ""))
            turn.write(outbox.recount, f"tally/{group.id}/{day}", group.id, where, turn.now)
            turn.replies.chats.add(group.id)


def count(sql: Connection, chat_key: str, day: str) -> Tally:
    people = sql.scalars(select(members.c.person_id).filter_by(class_id=chat_key))
    return of(agenda.load_all(sql, dict.fromkeys(people, day)).values(), chat_key)


def of(students: Iterable[list[RunningPlan]], chat_key: str) -> Tally:
    """Only plans that were made in the group count. A student is done when all of theirs are."""
    done = partly = total = 0
    for courses in students:
        outcomes = {
            each.outcome
            for each in courses
            if each.saved.chat_key == chat_key and each.day and each.outcome != "paused"
            if each.saved.status == "active" or each.outcome in ("done", "partly")
        }
        total += bool(outcomes)
        done += outcomes == {"done"}
        partly += outcomes != {"done"} and bool(outcomes & {"done", "partly"})
    return Tally(done, partly, total)


def in_push(sql: Connection, item: outbox.Item) -> tuple[outbox.Item, Outgoing] | None:
    """The day's push to the most students, and its wording with the tally. None if unchanged."""
    chat_key, day = load_outgoing(item.message).chat.key, item.key.rpartition("/")[2]
    # The day has not begun anywhere before this.
    since = datetime.combine(date.fromisoformat(day) - timedelta(1), time(), ZoneInfo("UTC"))
    pushes = [
        (sent, prompt)
        for sent, prompt in outbox.of_timers(sql, chat_key, since.timestamp())
        if (terms := prompt.get("terms")) and terms["purpose"] == Purpose.REGULAR
        if any(sent.message_ids) and any(reader["day"] == day for reader in terms["readers"])
    ]
    if not pushes:
        return None
    # Once a push has the tally, it keeps it.
    push, prompt = max(
        pushes, key=lambda each: (bool(each[0].message.get("notes")), len(each[1]["each_of"]))
    )
    old = load_outgoing(push.message)
    if not old.text:
        return None  # It named someone who has since been erased, so its words are gone.
    line = count(sql, chat_key, day).line(Texts(prompt["language"]))
    new = replace(old, text=old.body, notes=()).with_notes([line] if line else [])
    return (push, new) if new != old else None
