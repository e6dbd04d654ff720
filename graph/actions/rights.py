"""Who may start an action."""

from adapters.messages import MessageReceived
from graph.actions.declaration import Action
from graph.context.turn import Turn


def is_for(action: Action, turn: Turn) -> bool:
    """Whether the action is meant for the sender's role in this chat."""
    return action.role in ("anyone", "tutors" if turn.taught else "students")


def barred_by_message(action: Action, turn: Turn) -> str:
    """Why this message may not start the action, or "".

    An edited message would run it a second time, and an anonymous one has nobody to store it for.
    """
    event = turn.event
    if action.keeps_nothing:
        return ""
    if isinstance(event, MessageReceived) and event.edited:
        return turn.texts("edit_ignored")
    if event.sender.anonymous and not action.for_anonymous_admins:
        return turn.texts("anonymous")
    return ""
