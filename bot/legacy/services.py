"""`Services` as it was released, when it needed no table of commands."""

from dataclasses import dataclass, field

from graph.commands import COMMANDS
from graph.context import services
from graph.context.command_table import CommandTable


@dataclass(frozen=True, slots=True)
class Services(services.Services):
    commands: CommandTable = field(default=COMMANDS, kw_only=True)
