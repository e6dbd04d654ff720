"""Whether a message shows danger, given that it may be a command."""

from graph.care.signs import Concern, concern
from graph.commands import takes_keywords


def message_concern(text: str) -> Concern:
    """After a command such as /quiz the words are keywords, so only an explicit cue counts."""
    return concern(text, cues_only=takes_keywords(text))


def in_danger(text: str) -> bool:
    return bool(message_concern(text))
