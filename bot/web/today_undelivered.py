"""Today's "Not delivered" section: one line for each class, kind of message and reason."""

from dataclasses import dataclass

from sqlalchemy import Connection

from adapters import keys
from adapters.keys import Key
from bot.web.access import Viewer
from graph.context.services import Services
from graph.state import DAY
from graph.texts import shorten
from memory.learner import alerts
from memory.messaging import undelivered
from memory.messaging.undelivered import WAITING, Kind, Reason, Row
from memory.people import roster

SHOWN_DAYS = 14
MAX_NAMES = 8
MAX_NOTE = 120
# The first of these need a tutor most.
_ORDER = ("help_lines", "alert", "reply", "decision", "question", "plan")


@dataclass(frozen=True, slots=True)
class Line:
    id: str
    kind: Kind
    reason: Reason
    private: bool
    # The class or guest group, by name; empty for someone who is in none of the viewer's.
    group: str
    guest: bool
    names: list[str]
    # How many more people there are than `names` holds.
    more: int
    count: int
    # The time, the time zone and the row of the latest message.
    at: float
    zone: str
    last_id: int
    # What the platform said. Only for a group, since it can quote the message.
    note: str

    @property
    def waits(self) -> bool:
        return self.reason in WAITING


def load(sql: Connection, services: Services, viewer: Viewer) -> list[Line]:
    by_line = _by_line(sql, viewer, services.clock.now())
    people = roster.profiles(sql, {_who(row) for rows in by_line.values() for row in rows} - {""})
    lines = []
    for (class_id, kind, reason, private), rows in by_line.items():
        group, last = roster.get_class(sql, class_id), rows[-1]
        ids = [each for each in dict.fromkeys(map(_who, reversed(rows))) if each]
        # A group's shared messages, such as its pushes, belong to nobody who has a name.
        names = [people[each].name or each for each in ids if private or people[each].name]
        line = Line(
            id=_line_id(class_id, kind, reason, private),
            kind=kind,
            reason=reason,
            private=private,
            group=(group.title or group.id) if group else "",
            guest=group.guest if group else not any(each in services.tutors for each in ids),
            names=names[:MAX_NAMES],
            more=len(names[MAX_NAMES:]),
            count=len(rows),
            at=max(row.refusal["at"] for row in rows if row.refusal),
            zone=group.timezone if group else services.timezone,
            last_id=last.id,
            note="" if private else shorten(last.note, MAX_NOTE),
        )
        lines.append(line)
    return sorted(lines, key=lambda line: (line.guest, _rank(line.kind), -line.at))


def dismiss(sql: Connection, viewer: Viewer, line_id: str, up_to: int, now: float) -> bool:
    """Hide a line's messages, but not those that came after the viewer's page was drawn.

    False if the viewer has no such line.
    """
    for line, rows in _by_line(sql, viewer, now).items():
        if _line_id(*line) == line_id:
            undelivered.dismiss(sql, [row for row in rows if row.id <= up_to])
            return True
    return False


def _by_line(
    sql: Connection, viewer: Viewer, now: float
) -> dict[tuple[str, Kind, Reason, bool], list[Row]]:
    found: dict[tuple[str, Kind, Reason, bool], list[Row]] = {}
    own, known_closed = set(viewer.class_ids), set()
    for row in undelivered.since(sql, now - SHOWN_DAYS * DAY):
        assert row.refusal is not None
        kind, reason, class_ids = (
            row.refusal["kind"],
            row.refusal["reason"],
            row.refusal["class_ids"],
        )
        chat = Key.parse(row.chat_key)
        if row.refusal.get("dismissed"):
            # Someone who blocks the bot must not come back with each morning's push.
            if reason in WAITING and kind in ("push", "reminder", "notice"):
                known_closed.add((row.chat_key, kind))
            continue
        if (row.chat_key, kind) in known_closed and reason in WAITING:
            continue
        if kind == "alert" and not _is_unseen(sql, row.person_id, class_ids):
            continue
        shared = [each for each in class_ids if each in own]
        to_viewer = chat.private and keys.make(chat.platform, chat.id) == viewer.id
        if shared or to_viewer or viewer.operator:
            class_id = next(iter(shared or (class_ids if viewer.operator else ())), "")
            found.setdefault((class_id, kind, reason, chat.private), []).append(row)
    return found


def _is_unseen(sql: Connection, student_id: str | None, class_ids: list[str]) -> bool:
    """Whether an alert about this student has yet to be marked as seen in the console."""
    return any(alert.person_id == student_id for alert in alerts.open_in(sql, class_ids))


def _who(row: Row) -> str:
    """Whose card it was, or else who should have read it."""
    chat = Key.parse(row.chat_key)
    is_card = row.refusal is not None and row.refusal["kind"] in ("question", "plan")
    return (
        keys.make(chat.platform, chat.id) if chat.private and not is_card else row.person_id or ""
    )


def _line_id(class_id: str, kind: Kind, reason: Reason, private: bool) -> str:
    return f"{class_id}/{kind}/{reason}/{private:d}"


def _rank(kind: Kind) -> int:
    return _ORDER.index(kind) if kind in _ORDER else len(_ORDER)
