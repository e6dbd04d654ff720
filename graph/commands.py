"""The table of chat commands and their Chinese aliases, and the command menu."""

from adapters.messages import MenuItem
from graph.context.command_table import CommandTable
from graph.registry import BY_COMMAND
from graph.texts import Texts

ALIASES = {name: action.commands[1:] for name, action in BY_COMMAND.items()}


def takes_keywords(text: str) -> bool:
    action = BY_COMMAND.get(split_command(text)[0])
    return action is not None and action.keywords


def may_be_slow(text: str) -> bool:
    """Whether handling this message may need a model call."""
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


COMMANDS = CommandTable(menu, ALIASES)


def split_command(text: str) -> tuple[str, str]:
    return COMMANDS.split(text)
