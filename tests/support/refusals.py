"""Has the local Telegram server refuse some of the bot's messages for a while."""

import contextlib
from unittest.mock import patch

from tests.support.fakes.telegram_types import Refusal, bad


def refusing(tg, words):
    """Any message that holds these words, as a platform's moderation does."""
    read = tg._content

    def content(*arguments):
        if words in (found := read(*arguments))["text"]:
            raise bad("the message is not allowed")
        return found

    return patch.object(tg, "_content", content)


def muting(tg, group):
    """Every message to a group, from which the bot was removed."""
    find = tg._destination

    def destination(form):
        if int(form["chat_id"]) == group.id:
            raise Refusal(403, "Forbidden: bot was kicked from the supergroup chat")
        return find(form)

    return patch.object(tg, "_destination", destination)


@contextlib.contextmanager
def block(user):
    user.blocked = True
    try:
        yield
    finally:
        user.blocked = False
