"""Which events go ahead of every queue."""

from adapters.messages import Event, MessageReceived, ReminderDue
from graph.intent.danger import in_danger
from schedules.timers.purposes import Purpose


def is_crisis(event: Event) -> bool:
    return isinstance(event, MessageReceived) and in_danger(event.text)


def is_urgent(event: Event) -> bool:
    """A student in danger, or the timer that follows up their alert."""
    return is_crisis(event) or (isinstance(event, ReminderDue) and event.purpose == Purpose.ALERT)
