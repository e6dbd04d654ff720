"""Chat commands and their Chinese aliases."""

import re

from adapters.messages import MenuItem
from graph.actions.registry import BY_COMMAND
from graph.texts import Texts

ALIASES = {name: action.commands[1:] for name, action in BY_COMMAND.items()}
_NAMES = {alias: name for name, aliases in ALIASES.items() for alias in (name, *aliases)}
# Chinese is written without spaces, so its commands need none after them.
_CHINESE = "|".join(sorted((name for name in _NAMES if not name.isascii()), key=len, reverse=True))
_COMMAND = re.compile(rf"[/／]({_CHINESE}|[a-z_]+(?![a-z_0-9/])|[\u3400-\u9fff]+)[\s:：]*", re.I)


def split_command(text: str) -> tuple[str, str]:
    """The command's English name, or its own if unknown, or "" if there is none; and the rest."""
    text = text.strip()
    found = _COMMAND.match(text)
    if not found:
        return "", text
    typed = found[1].lower()
    return _NAMES.get(typed, typed), text[found.end() :]


def takes_keywords(text: str) -> bool:
    action = BY_COMMAND.get(split_command(text)[0])
    return action is not None and action.keywords


def may_be_slow(text: str) -> bool:
    """Whether a model may have to read it or work on it."""
    command, rest = split_command(text)
    action = BY_COMMAND.get(command)
    return not command or (action is not None and (action.counts or bool(rest and action.reads)))


def menu() -> list[MenuItem]:
    return [
        MenuItem(
            name,
            action.commands[1],
            Texts("en").plain(f"menu_{name}"),
            Texts("zh").plain(f"menu_{name}"),
            takes_text=action.takes_text,
            for_tutors=action.role == "tutors",
        )
        for name, action in BY_COMMAND.items()
    ]
