"""The formats of commands and button data, which every platform shares."""

import re

_COMMAND = re.compile(r"[/／](\w++)(?!/)")
# A prompt's id and an option's index.
BUTTON = re.compile(r"([A-Za-z0-9]{1,16}):([0-9]{1,3})")


def as_command(text: str) -> str:
    """A command with its slash made ASCII and its name lower case, or "" if it is no command."""
    found = _COMMAND.match(text)
    return f"/{found[1].lower()}{text[found.end() :]}" if found else ""
