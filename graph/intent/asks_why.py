"""Whether a message asks about the last thing that was said, and brings up nothing new."""

import re

from graph.tutoring import message_kind

# "What about energy?" leans on the last turn too, but only for its verb.
_TURNS_TO = re.compile(r"(?i)\b(?:what|how) +(?:about|abt|if)\b|如果|要是|呢\W*$")


def asks_why(text: str) -> bool:
    if message_kind.has_topic(text):
        return message_kind.is_follow_up(text) and not _TURNS_TO.search(text)
    if message_kind.is_follow_up(text) or message_kind.wants(text) == "solution":
        return True
    return message_kind.is_empty(text) and message_kind.is_question(text)
