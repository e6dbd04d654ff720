"""Takes note of a check-in, a vote or the like without a message in the group."""

from dataclasses import asdict

from adapters.messages import MessageReceived, Outgoing
from graph.context.replies import CONSOLE
from graph.context.turn import Turn
from memory.messaging import outbox


def acknowledge(turn: Turn, text: str, *, reacts: bool = True) -> None:
    """Say `text` in private. In a group a message gets a thumbs-up, and a press has had its toast.

    The history and the trace keep `text` either way. Where nothing was recorded, `reacts` is off.
    """
    event, replies = turn.event, turn.replies
    # The console shows no reactions.
    if event.chat.private or event.chat.platform == "web" or event.event_id.startswith(CONSOLE):
        turn.send(replies.to_sender(text))
        return
    replies.said.append(text)
    replies.sent.append(text)
    if (
        reacts
        and isinstance(event, MessageReceived)
        and (event.message_id or event.chat.platform == "terminal")
    ):
        key, chat = f"{event.key}/react", event.chat
        reaction = asdict(Outgoing(chat, "", reply_to=event.message_id))
        turn.write(
            outbox.add, key, chat.key, reaction, turn.now, action="react", person_id=turn.student.id
        )
        replies.chats.add(chat.key)
