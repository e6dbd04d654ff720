"""What the model is told of a drill that is on, and what code makes of the student's answer."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.context.visibility import visible_scope
from graph.models import how_many_fit
from graph.practice import grading, spelling
from graph.practice.spelling import Comparison
from graph.texts import Texts
from memory.learner import drills
from memory.learner.drills import Asked, Drill
from schedules.progress import mistake_book

# A drill lapses this long after its last move, or after a day if that move is still in the history.
IDLE_SECONDS, LONGEST_SECONDS = 3 * 3600, 24 * 3600
MAX_DUE = 5
# Token budgets.
USED_ROOM, DUE_ROOM, MISSED_ROOM = 500, 200, 80


@dataclass(frozen=True, slots=True)
class Drilling:
    # The conversation's latest drill, which may be over.
    stored: Drill | None = None
    on: bool = False
    # The last thing that the bot said to this person was a move of the drill.
    current: bool = False
    # Lines to add to the situation.
    lines: list[str] = field(default_factory=list)

    @property
    def asked(self) -> Asked | None:
        return self.stored["asked"] if self.stored and self.on else None


def load(sql: Connection, turn: Turn) -> Drilling:
    drill = None if turn.event.sender.anonymous else drills.latest(sql, turn.event.conversation)
    if drill is None:
        return Drilling()
    keys = [past["event_key"] for past in turn.history]
    lasts = LONGEST_SECONDS if drill["event_key"] in keys else IDLE_SECONDS
    if drill["ended"] or turn.now - drill["at"] > lasts:
        return Drilling(drill)
    lines = [*_record(turn, drill), *_due(sql, turn, drill)]
    return Drilling(drill, True, keys[-1:] == [drill["event_key"]], lines)


def given(turn: Turn) -> str:
    """The student's answer: typed, spoken or in a photo."""
    return f"{turn.incoming.own_words}\n{turn.incoming.file_text}".strip()


def compared(turn: Turn, asked: Asked) -> Comparison:
    """A transcript's spelling is not the student's, so it is never found wrong."""
    words, case = given(turn), (asked["answer"], asked["kind"])
    found = spelling.compare(words, *case)
    if "same" in (found.outcome, spelling.compare(grading.unhedged(words), *case).outcome):
        return Comparison("same")
    incoming = turn.incoming
    is_transcript = incoming.voice_text or incoming.file_text or incoming.photos
    return Comparison("within") if is_transcript else found


def _record(turn: Turn, drill: Drill) -> list[str]:
    right, missed = drill["right"], drill["missed"]
    language = Texts(drill["language"]).plain("language_name")
    lines = [f"Drill on: {drill['topic']} ({drill['kind']}), asked for in {language}."]
    if right or missed:
        lines[0] += f" Score before this message: {right} of {right + len(missed)}."
    if missed:
        lines.append(f"Missed in it: {_latest(missed, MISSED_ROOM)}")
    if drill["used"]:
        lines.append(f"Asked before: {_latest(drill['used'], USED_ROOM)}")
    if drill["kind"] == "listen" and not turn.services.speech.speaker:
        lines.append("No sound can be sent here: use spell.")
    if asked := drill["asked"]:
        lines += [f"Open item: {asked['ask']}", f"Its answer: {asked['answer']}"]
        lines += ["They have missed it once."] * asked["missed"]
        found = compared(turn, asked)
        if found.outcome == "same":
            lines.append("By comparison, their message is that answer exactly.")
        elif found.outcome == "near":
            lines.append(f"By comparison, their message has slips: {found.named(Texts('en'))}.")
    return lines


def _latest(names: list[str], room: int) -> str:
    return " | ".join(names[-how_many_fit((f"{name} | " for name in reversed(names)), room) :])


def _due(sql: Connection, turn: Turn, drill: Drill) -> list[str]:
    until = mistake_book.day_end(turn.now, turn.zone)
    book = mistake_book.book(sql, turn.student.id, visible_scope(turn.chat))
    being_asked = drill["asked"]["answer"] if drill["asked"] else ""
    due = [
        each.item
        for each in sorted(book, key=lambda each: each.due_at or until)
        if "drill" in each.item
        and (each.due_at or until) < until
        and each.item["answer"] != being_asked
    ]
    # Lines of verse must not crowd the words out of a vocabulary drill, nor the other way round.
    due.sort(
        key=lambda item: (
            (item["drill"] == "recite") != (drill["kind"] == "recite"),
            item["topic"] != drill["topic"],
        )
    )
    lines = [
        f"Due again, {item['drill']}, {item['topic']}. ask: {item['stem']} "
        f"expected: {item['answer']}"
        for item in due[:MAX_DUE]
    ]
    return lines[: how_many_fit(lines, DUE_ROOM)]
