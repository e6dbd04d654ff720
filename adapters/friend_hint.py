"""QQ refuses private messages until the bot is a friend, so each invitation there must say so."""

import re
from functools import cache

import locales
from adapters.messages import Outgoing

# Finds the invitations among the English sentences in `locales`, so that a new one is not missed.
_INVITES = re.compile(
    r"\b(?:write to|written to|send|ask|tell|message) me\b[^.]*\b(?:private(?:ly)?|there)\b"
    r"|\bprivate chat with me\b",
    re.IGNORECASE,
)


def with_friend_hint(message: Outgoing) -> Outgoing:
    """Add "add me as a friend" to a group message that asks someone to write in private."""
    if not message.chat.private:
        for words, language in _invitations():
            if words in message.text:
                return message.with_notes([locales.text(language, "friend_hint")])
    return message


@cache
def _invitations() -> list[tuple[str, str]]:
    """The longest fixed run of words in each invitation, and its language."""
    keys = [key for key, text in locales.catalogue("en").items() if _INVITES.search(text)]
    return [
        (max(re.split(r"\{[^}]*\}", locales.catalogue(language)[key]), key=len).strip(), language)
        for language in locales.LANGUAGES
        for key in keys
    ]
