"""The care check of a message, given that it may be a command."""

from graph.care import signs
from graph.care.signs import Concern
from graph.commands import ALIASES, split_command, takes_keywords
from graph.context.incoming import Signal


def signal_in(text: str) -> Signal:
    return signs.signal(_words(text), keywords=takes_keywords(text))


def in_danger(text: str) -> bool:
    """Whether the message raises an alert by itself. Its cost is bounded, whatever the text."""
    return signs.has_explicit_cue(_words(text))


def message_concern(text: str) -> Concern:
    """The kind of trouble that an explicit cue or a weak signal points to, or ""."""
    return signs.concern(_words(text), cues_only=takes_keywords(text))


def _words(text: str) -> str:
    """An unknown command stays in, as it may be the very word that matters."""
    command, rest = split_command(text)
    return rest if command in ALIASES else text
