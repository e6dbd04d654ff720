"""Answers that tutors give in the console or through the API, and not in a chat.

Such an event is filed under the chat where the flow began, which may be a student's private one.
So nothing that is meant for the tutor may go to the event's chat.
"""

from adapters.messages import Outgoing
from graph.context.replies import CONSOLE
from graph.context.turn import Turn
from graph.interrupts import send

# Answer values that no button has. An edit's text is a JSON list of `manual_edits.Edit`.
EDIT, EDIT_AND_APPROVE, FEEDBACK = "edit", "edit_and_approve", "feedback"
REPLY, REPLY_AND_KEEP = "reply", "reply_and_keep"


def is_from_console(turn: Turn) -> bool:
    return turn.event.event_id.startswith(CONSOLE)


def tell_sender(turn: Turn, text: str) -> None:
    """Reply to the sender, unless they are in the console, whose page shows the result."""
    if not is_from_console(turn):
        turn.send(turn.replies.to_sender(text))


async def note_on_cards(turn: Turn, class_id: str | None, key: str) -> None:
    """Tell the tutors, in private, who dealt with a card from the console.

    A card in a group needs no note, as the group sees the result.
    """
    if is_from_console(turn) and class_id and turn.chat.private:
        note = turn.texts(key, tutor=turn.event.sender.name, name=turn.student.name)
        await send.tell_tutors(turn, class_id, Outgoing(turn.chat, note))
