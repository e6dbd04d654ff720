"""Tells the sender what came with their message that its platform did not let Homeroom read."""

from adapters.messages import MessageReceived
from graph.context.turn import Turn


def tell(turn: Turn, message: MessageReceived) -> bool:
    """Say so ahead of the answer. True if nothing else came, so that this is the whole reply."""
    if not message.unread:
        return False
    keys = [*(f"unread_{what}" for what in message.unread), "unread_instead"]
    notice = "\n".join(map(turn.texts, keys))
    if message.text or message.quoted or message.attachments:
        turn.replies.preface.append(notice)
        return False
    turn.say(notice)
    return True
