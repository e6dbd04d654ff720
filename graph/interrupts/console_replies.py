"""Answers that tutors give in the console or through the API, and not in a chat.

Such an event is filed under the chat where the flow began, which may be a student's private one.
So nothing that is meant for the tutor may go to the event's chat.
"""

from adapters.messages import Outgoing
from graph.interrupts import send as asking
from graph.turn import CONSOLE, Turn

# Answer values that no button has. An edit's text is a JSON list of `retouching.Edit`.
EDIT, EDIT_AND_APPROVE, FEEDBACK = "edit", "edit_and_approve", "feedback"
REPLY, REPLY_AND_KEEP = "reply", "reply_and_keep"


def came(turn: Turn) -> bool:
    return turn.event.event_id.startswith(CONSOLE)


def tell_sender(turn: Turn, text: str) -> None:
    """In the console, the page shows the result."""
    if not came(turn):
        turn.send(turn.to_sender(text))


async def note_on_cards(turn: Turn, class_id: str | None, key: str) -> None:
    """Say who dealt with a card that is in the tutors' private chats. A group sees for itself."""
    if came(turn) and class_id and turn.chat.private:
        note = turn.texts(key, tutor=turn.event.sender.name, name=turn.student.name)
        await asking.tell_tutors(turn, class_id, Outgoing(turn.chat, note))
