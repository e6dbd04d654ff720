"""The formats of commands, button data and away messages, which platforms share."""

import re

_COMMAND = re.compile(r"[/／](\w++)(?!/)")
# A prompt's id and an option's index.
BUTTON = re.compile(r"([A-Za-z0-9]{1,16}):([0-9]{1,3})")

_AWAY = re.compile(r"[\[【［] ?(?:自[动動]回[复復覆]|auto(?:matic)?[- ]?reply) ?[\]】］]", re.I)


def is_away_message(text: str) -> bool:
    """Whether QQ wrote this for someone who is away or busy. Only its opening label says so."""
    return bool(_AWAY.match(text))


def as_command(text: str) -> str:
    """A command with its slash made ASCII and its name lower case, or "" if it is no command."""
    found = _COMMAND.match(text)
    return f"/{found[1].lower()}{text[found.end() :]}" if found else ""
