"""What commands and button data look like, on every platform."""

import re

_COMMAND = re.compile(r"[/／](\w++)(?!/)")
# A prompt's id and an option's index.
BUTTON = re.compile(r"([A-Za-z0-9]{1,16}):([0-9]{1,3})")


def as_command(text: str) -> str:
    """The text with a plain slash and a lower-case name if it is a command, and else ""."""
    found = _COMMAND.match(text)
    return f"/{found[1].lower()}{text[found.end() :]}" if found else ""
