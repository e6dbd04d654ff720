"""A message that might be a sign of trouble: a model reads it, or else help is gently offered."""

from typing import Any

from graph.actions.tool_schema import schema_of
from graph.care import crisis, helplines, model_check, tutor_alerts
from graph.care.cues import ends
from graph.context.incoming import Signal
from graph.context.turn import Turn
from graph.models import Round
from graph.retrieval.recent import fit
from graph.tools.base import Tool
from memory.learner import weak_signals
from memory.learner.weak_signals import WeakSignal

# After the gentle line, further weak signals go without it for this long.
QUIET_SECONDS = 6 * 3600
_HISTORY_TOKENS = 1000
_MAX_READ = 4000
_TOOL_SECONDS = 5


async def attend(turn: Turn, answering: str = "") -> bool:
    """Deal with a weak signal in a message that code handles. True if a model raises a concern.

    `answering` is the text of the prompt that the message answers, if any.
    """
    if turn.incoming.signal.level != "weak":
        return False
    if turn.models.has("main") and not turn.allowance.is_out_of_requests:
        turn.incoming.signal = await _ask_model(turn, answering) or turn.incoming.signal
    await offer_help(turn)
    return turn.incoming.signal.level == "alert"


async def offer_help(turn: Turn) -> None:
    """Record a weak signal that no model has read, and add the gentle line to the next reply."""
    if turn.incoming.signal.level != "weak":
        return
    turn.incoming.signal = Signal()
    read, person, key = turn.services.database.read, turn.student.id, turn.event.key
    due = not await read(weak_signals.offered_help_since, person, turn.now - QUIET_SECONDS)
    classes = [] if turn.event.sender.anonymous else await tutor_alerts.classes_to_tell(turn)
    for class_id in [group.id for group in classes] or [""]:
        noted = WeakSignal(f"{key}/{class_id}", class_id or None, person, turn.now, due)
        turn.write(weak_signals.add, noted)
    if due:
        turn.incoming.gentle_line = turn.texts("gentle_line", lines=helplines.in_brief(turn))
        turn.replies.notes.append(turn.incoming.gentle_line)


async def finish(turn: Turn) -> None:
    """Offer help even if the turn was refused, failed, or had no reply to put the line under."""
    await offer_help(turn)
    if turn.incoming.gentle_line in turn.replies.notes:
        turn.replies.notes = []
        turn.send(turn.replies.to_sender(turn.incoming.gentle_line))


async def _ask_model(turn: Turn, answering: str) -> Signal | None:
    """The model's reading of the message, after what came before. None if it gives no reply."""
    raised: list[Signal] = []

    async def note(arguments: dict[str, Any]) -> str:
        raised.append(model_check.alert_from(arguments))
        return "Noted."

    def is_last(served: Round) -> bool:
        # A call whose arguments are no JSON never reaches `note`, and counts all the same.
        if model_check.TOOL in dict(served.results):
            raised.append(Signal("alert"))
        return bool(raised)

    action, models = crisis.RAISE_CONCERN, turn.models
    about = action.description or ""
    tool = Tool(action.name, about, schema_of(action.arguments), note, _TOOL_SECONDS)
    told = [model_check.by_tool(models), turn.instructions("weak_signal")]
    told.append(turn.instructions("second_look"))
    before = [(past["said"], past["replied"]) for past in turn.history]
    if answering and not any(answering in replied for _, replied in before[-1:]):
        before.append(("(no message)", answering))
    messages = [
        ("system", "\n".join(told)),
        *fit(before, _HISTORY_TOKENS),
        ("user", ends(crisis.all_words(turn), _MAX_READ)),
    ]
    reply = await models.text("main", messages, tools=[tool], is_last=is_last)
    if raised or model_check.raised(reply):
        return raised[0] if raised else Signal("alert")
    return Signal() if reply else None
