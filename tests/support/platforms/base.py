"""One class on one platform, as its people see it. The contract suite runs on every stage."""

import asyncio
from abc import ABC, abstractmethod
from dataclasses import dataclass, field


@dataclass(eq=False)
class Seen:
    """One message from the bot, as it looks now."""

    text: str
    # "group", or whose private chat it is in.
    place: str
    # The labels of its buttons, or of its numbered choices.
    options: list = field(default_factory=list)
    # Who was notified; "everyone" if the whole group was.
    notified: list = field(default_factory=list)
    # (kind, name, bytes)
    files: list = field(default_factory=list)
    # The fake server's own record of it.
    raw: object = field(default=None, repr=False)


class Stage(ABC):
    """An async context manager. The people are "student", "classmate" and "tutor"."""

    # Homeroom's settings for this platform.
    settings: dict
    # Oldest first.
    seen: list

    @abstractmethod
    async def attach(self, port):
        """Wait until a Homeroom that was just started on this port can be talked to."""

    @abstractmethod
    async def say(self, who, text, *, private=False, reply_to=None, attach=None):
        """Address the bot. `reply_to` is a `Seen`, and `attach` is (kind, name, bytes)."""

    @abstractmethod
    async def choose(self, who, message, label):
        """Pick an option as one does here, even from a screen that is out of date.

        Returns what the platform showed to that person alone, or "".
        """

    @abstractmethod
    async def changed(self):
        """Wait until the bot next sends or edits something."""

    async def wait_for(self, wanted, after=None):
        """The first message, later than `after`, that holds the text or meets the predicate."""
        try:
            async with asyncio.timeout(60):
                while True:
                    for seen in self.seen[self.seen.index(after) + 1 if after else 0 :]:
                        if wanted(seen) if callable(wanted) else wanted in seen.text:
                            return seen
                    await self.changed()
        except TimeoutError:
            shown = "\n".join(repr(seen.text) for seen in self.seen)
            raise AssertionError(f"Waited in vain for {wanted!r}. The bot sent:\n{shown}") from None
