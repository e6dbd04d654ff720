"""Turns the model's `drill` calls into the drill's next record, and checks its reply against it."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field

from graph.context.turn import Turn
from graph.models import estimate_tokens
from graph.practice import drill_briefing, drill_items, spelling
from graph.practice.drill_briefing import Drilling
from graph.practice.state import DrillCall
from graph.texts import Markdown, Texts
from memory.learner import drills
from memory.learner.drills import Asked, Drill
from schedules.progress import mistake_book

MAX_USED = 500
MAX_LISTED = 10
# With no call, a longer message is not taken for a part of the drill, unless that is a role-play.
ASIDE_TOKENS = 10


@dataclass(slots=True)
class Move:
    drill: Drill
    # Each first try that was marked: the item, its topic, and whether it was right.
    marks: list[tuple[Asked, str, bool]] = field(default_factory=list)
    # The item that this reply asks.
    asks: Asked | None = None
    # Where code overruled the model: why, for the model, and the right verdict, for the student.
    objection: str = ""
    correction: str = ""
    # The student left the drill for something else, which the reply is about.
    left: bool = False

    def fault(self, reply: str) -> str:
        """Why the reply should be written again, or ""."""
        if self._gives_away(reply):
            return "It shows the answer of the item that it asks. Ask it without that."
        return self.objection

    def mended(self, reply: str) -> str:
        """The reply with a blank for an answer that it still shows."""
        if self.asks and self._gives_away(reply):
            return spelling.blanked(reply, self.asks["answer"], self.asks["kind"])
        return reply

    def _gives_away(self, reply: str) -> bool:
        asked = self.asks
        if asked is None or asked["missed"]:
            return False
        answer, kind = asked["answer"], asked["kind"]
        # A line of a refrain, or a word with the last one's meaning, is in the feedback too.
        if any(spelling.shows(old["answer"], answer, kind) for old, _, _ in self.marks):
            return False
        # A quiz item may offer its answer as a choice, and a very short one turns up by chance.
        by_chance = len(answer) < (4 if answer.isascii() else 2)
        if kind not in spelling.EXACT and (by_chance or spelling.shows(asked["ask"], answer, kind)):
            return False
        return spelling.shows(reply, answer, kind)


def settle(
    turn: Turn, now: Drilling, calls: Sequence[DrillCall], reply: str = "", *, busy: bool = False
) -> Move | None:
    """None if the turn is no move of a drill. `busy` says that the model made other calls."""
    spent = False
    if not calls:
        if busy or not (now.current and now.stored):
            return None
        exact = now.asked and drill_briefing.compared(turn, now.asked).outcome == "same"
        if not (exact or _is_brief(turn) or now.stored["kind"] == "roleplay"):
            return None
        # A model that tells the answer and makes no call has gone on without the record.
        told = now.asked and spelling.shows(reply, now.asked["answer"], now.asked["kind"])
        calls, spent = [DrillCall()], bool(told)
    move = Move(copy.deepcopy(now.stored) if now.on and now.stored else _new(turn, now.stored))
    for call in calls:
        _take(turn, move, call)
    if spent and (asked := move.drill["asked"]):
        _mark(turn, move, asked, None, moves_on=True)
        move.drill["asked"] = None
    move.left = move.drill["ended"] and not (move.marks or _is_brief(turn))
    move.drill["event_key"], move.drill["at"] = turn.event.key, turn.now
    return move


async def keep(turn: Turn, move: Move) -> str:
    """Stage the move's record and any sound. Returns code's own lines for the reply."""
    texts, drill = Texts(move.drill["language"]), move.drill
    turn.write(drills.save, turn.event.conversation, turn.student.id, drill)
    for asked, topic, correct in move.marks:
        item = drill_items.item_of(asked, topic)
        turn.write(
            mistake_book.note,
            key=f"{turn.event.key}/{item['id']}",
            person_id=turn.student.id,
            chat_key=turn.chat.key,
            item=item,
            correct=correct,
            given=drill_briefing.given(turn),
            cause="",
            now=turn.now,
        )
    lines = [move.correction]
    if move.asks and move.asks["kind"] == "listen":
        if sound := await drill_items.sound(turn, move.asks["answer"]):
            turn.replies.files.append(sound)
        else:
            lines.append(texts("drill_no_sound", clue=move.asks["ask"]))
    if drill["ended"]:
        lines.append(_score(texts, drill))
    return "\n".join(filter(None, lines))


def _is_brief(turn: Turn) -> bool:
    return estimate_tokens(drill_briefing.given(turn)) <= ASIDE_TOKENS


def _new(turn: Turn, before: Drill | None) -> Drill:
    return Drill(
        topic="",
        kind="quiz",
        language=turn.language,
        asked=None,
        right=0,
        missed=[],
        used=before["used"] if before else [],
        ended=False,
        event_key="",
        at=0.0,
    )


def _take(turn: Turn, move: Move, call: DrillCall) -> None:
    drill, kind, ask, answer = move.drill, call.get("kind"), call.get("ask"), call.get("answer")
    # An item that this very reply asks has not been answered yet.
    if (asked := drill["asked"]) and asked is not move.asks:
        if answer and not ask:
            asked["answer"] = answer
        _mark(turn, move, asked, call.get("correct"), moves_on=bool(ask or kind == "end"))
    if kind == "end":
        drill["ended"], drill["asked"], move.asks = True, None, None
        return
    topic = call.get("topic") or drill["topic"]
    if kind and (kind, topic) != (drill["kind"], drill["topic"]):
        # A change of both is another drill. Either alone goes on with the score.
        if kind != drill["kind"] and topic != drill["topic"]:
            drill["right"], drill["missed"], drill["asked"] = 0, [], None
        drill["kind"] = kind
    drill["topic"], drill["ended"] = topic, False
    if not (ask and answer):
        return
    if drill["kind"] == "roleplay":
        if call.get("correct") is False:
            _score_one(move, Asked(kind="quiz", ask=ask, answer=answer, missed=False), False)
        return
    # The cue is shown again in reviews, so it must not hold a spelling.
    cue = spelling.blanked(ask, answer, drill["kind"]) if drill["kind"] in spelling.EXACT else ask
    new = Asked(kind=drill["kind"], ask=cue, answer=answer, missed=False)
    name, old = drill_items.name(new), drill["asked"]
    new["missed"] = bool(old and old["missed"] and drill_items.name(old) == name)
    drill["asked"] = move.asks = new
    drill["used"] = [*(each for each in drill["used"] if each != name), name][-MAX_USED:]


def _mark(turn: Turn, move: Move, asked: Asked, said: bool | None, *, moves_on: bool) -> None:
    """`said` is the model's verdict, which a comparison overrules where it is sure."""
    found, correct = drill_briefing.compared(turn, asked), said
    # Another word for the same meaning may pass in spelling, but not in dictation or recitation.
    unlike = found.outcome == "other" and asked["kind"] in ("listen", "recite")
    if found.outcome == "same":
        correct = True
    elif (said and unlike) or (found.outcome == "near" and (said or moves_on)):
        correct = False
    if correct is None:
        return
    if said is not None and said != correct:
        move.correction = verdict(Texts(move.drill["language"]), asked, found)
        move.objection = (
            f"Your verdict is wrong. By comparison: {verdict(Texts('en'), asked, found)}"
        )
    if not asked["missed"]:
        _score_one(move, asked, correct)
    asked["missed"] = True
    if correct:
        move.drill["asked"] = None


def _score_one(move: Move, asked: Asked, correct: bool) -> None:
    drill = move.drill
    move.marks.append((asked, drill["topic"], correct))
    drill["right"] += correct
    drill["missed"] += [drill_items.name(asked)] * (not correct)


def verdict(texts: Texts, asked: Asked, found: spelling.Comparison) -> Markdown:
    if found.outcome == "same":
        return texts("quiz_right", answer=asked["answer"])
    lines = [texts("quiz_wrong", answer=asked["answer"]), found.named(texts)]
    return Markdown("\n".join(filter(None, lines)))


def _score(texts: Texts, drill: Drill) -> str:
    right, missed = drill["right"], drill["missed"]
    lines = []
    if (right or missed) and drill["kind"] != "roleplay":
        lines.append(texts("quiz_score", right=right, count=right + len(missed)))
    names = list(dict.fromkeys(missed))
    if any(name.endswith("…") for name in names):
        # A cue that has been cut short names nothing.
        lines.append(texts("drill_kept_count", count=len(names)))
    elif names:
        listed = [*names[:MAX_LISTED], *["…"] * (len(names) > MAX_LISTED)]
        lines.append(texts("drill_kept", items=texts.series(listed)))
    return "\n".join(lines)
