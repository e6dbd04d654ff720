"""A student who is in danger: help lines for them, and an alert for their tutors."""

from dataclasses import replace
from typing import Literal

from adapters.messages import ReminderDue
from graph.actions.arguments import Arguments
from graph.actions.declaration import Action
from graph.care import helplines, model_check, tutor_alerts
from graph.care.cues import MAX_READ, ends
from graph.care.signs import concern, has_explicit_cue
from graph.context.incoming import Signal
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.state import CommonState
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose

# The most of a message that an alert quotes.
MAX_QUOTED_CHARACTERS = 3000


class _Concern(Arguments):
    kind: Literal["self_harm", "abuse", "danger"]


RAISE_CONCERN = Action(
    name=model_check.TOOL,
    node="crisis",
    description="Give help lines and alert a tutor.",
    arguments=_Concern,
    keeps_nothing=True,
    intent="emotional",
)


def start(text: str) -> CommonState:
    """The first state of the crisis flow, for these words."""
    return CommonState(flow="crisis", text=_excerpt(text), intent="emotional")


def all_words(turn: Turn) -> str:
    """What the sender typed, said and showed, for when it is not known which part matters."""
    parts = getattr(turn.event, "text", ""), turn.incoming.voice_text, turn.incoming.file_text
    return "\n".join(filter(None, parts))


async def crisis(state: CommonState, runtime: Run) -> None:
    turn, found = runtime.context, runtime.context.incoming.signal
    kind = found.kind if found.level == "alert" else concern(state["text"], cues_only=True)
    turn.incoming.signal = Signal("alert", kind)
    # If a model noticed the danger, another flow has begun. Drop what it added to the reply.
    turn.log.intent, turn.replies.preface, turn.replies.notes = "emotional", [], []
    give_help_lines(turn, kind, await tutor_alerts.raise_alert(turn, kind, state["text"]))


def give_help_lines(turn: Turn, kind: str, about_tutors: str) -> None:
    # Classmates read a group, so the reply there does not say what kind of trouble it is.
    opening = f"crisis_{kind or 'unclear'}" if turn.chat.private else "crisis_in_group"
    text = "\n\n".join([turn.texts(opening), helplines.for_student(turn), about_tutors])
    turn.send(replace(turn.to_student(text), urgent=True))


async def follow_up_alert(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    assert isinstance(turn.event, ReminderDue)
    if reminder := await turn.services.database.read(timer_store.get, turn.event.reminder_id):
        await tutor_alerts.follow_up(turn, reminder)


def _excerpt(text: str) -> str:
    """Of a long text, the part that holds the cue, or else its two ends."""
    size = MAX_QUOTED_CHARACTERS
    if len(text) <= size:
        return text
    for at in range(0, min(len(text), MAX_READ), size - 300):
        if has_explicit_cue(part := text[at : at + size]):
            return f"{'…' * (at > 0)}{part}{'…' * (at + size < len(text))}"
    return ends(text, size)


FLOW = Flow(
    nodes={"crisis": crisis, "follow_up_alert": follow_up_alert},
    timers={Purpose.ALERT: "follow_up_alert"},
    actions=(RAISE_CONCERN,),
)
