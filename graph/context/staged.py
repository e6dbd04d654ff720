"""`Staged`: the writes and other work that a turn holds back until it is committed."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from sqlalchemy import Connection

from adapters.messages import Chat
from graph.state import CommonState
from memory.messaging.interrupts import StoredPrompt
from memory.people.roster import Profile


@dataclass(slots=True)
class Staged:
    writes: list[Callable[[Connection], object]] = field(default_factory=list)
    # To be run after the commit and before the replies go out. A crash skips them.
    afterwards: list[Callable[[], Awaitable[object]]] = field(default_factory=list)
    # The keys of the events of the background work that it starts.
    background: list[str] = field(default_factory=list)
    # The ids of the prompts that this turn answers.
    answered: set[str] = field(default_factory=set)
    # The answered prompts whose flows are still to be resumed, each with its checkpoint.
    resumes: list[tuple[StoredPrompt, bytes]] = field(default_factory=list)
    # Flows that go on as another person's, each with their chat and its first state.
    handed_over: list[tuple[Profile, Chat, CommonState]] = field(default_factory=list)

    def apply(self, sql: Connection) -> None:
        for write in self.writes:
            write(sql)
