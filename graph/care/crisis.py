"""A student who is in danger: help lines for them, and an alert for their tutors."""

from adapters.messages import ReminderDue
from graph.care import helplines, tutor_alerts
from graph.care.signs import concern
from graph.context.turn import Run
from graph.flow import Flow
from graph.state import CommonState
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose


async def crisis(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    kind = concern(state["text"])
    # If a model noticed the danger, another flow has begun. Drop what it added to the reply.
    turn.log.intent, turn.replies.preface, turn.replies.notes = "emotional", [], []
    # Classmates read a group, so the reply there does not say what kind of trouble it is.
    opening = f"crisis_{kind or 'unclear'}" if turn.chat.private else "crisis_in_group"
    tutors = await tutor_alerts.raise_alert(turn, kind, state["text"])
    turn.say("\n\n".join([turn.texts(opening), helplines.for_student(turn), tutors]))


async def follow_up_alert(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    assert isinstance(turn.event, ReminderDue)
    if reminder := await turn.services.database.read(timer_store.get, turn.event.reminder_id):
        await tutor_alerts.follow_up(turn, reminder)


FLOW = Flow(
    nodes={"crisis": crisis, "follow_up_alert": follow_up_alert},
    timers={Purpose.ALERT: "follow_up_alert"},
)
