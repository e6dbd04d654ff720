"""The terminal adapter, in which one person plays everyone in a class's chats."""

import asyncio
import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from adapters.base import Adapter, Part, Sink
from adapters.messages import Chat, File, MessageReceived, Outgoing, Person, clean
from adapters.text import numbered, plain


class TerminalAdapter(Adapter):
    platform = "terminal"

    def __init__(self, people: Sequence[Person], title: str) -> None:
        self.people = {person.id: person for person in people}
        self.group = Chat(self.platform, "sample", title=title)
        self.console = Console(highlight=False)
        # The ids of those who have been asked something in private. Its reader clears it.
        self.asked_in_private: set[str] = set()
        self._numbers = itertools.count(1)
        self._folder = tempfile.TemporaryDirectory(prefix="homeroom-")

    def message(self, sender: Person, text: str, private: bool = False) -> MessageReceived:
        """What someone typed. All of it is addressed to the bot, with or without "@bot"."""
        text = text.removeprefix("@bot ")
        chat = Chat(self.platform, sender.id, private=True) if private else self.group
        return MessageReceived(
            event_id=str(next(self._numbers)), chat=chat, sender=sender, text=text
        )

    async def run(self, sink: Sink) -> None:
        self.connected = True
        await asyncio.Event().wait()

    async def render(self, message: Outgoing) -> Sequence[Part]:
        saved = [f"📎 {await asyncio.to_thread(self._save, file)}" for file in message.files]
        text = clean("\n".join([*saved, plain(message.text)]))
        return [
            Part(
                text, mentions=message.mentions, choices=message.choices, everyone=message.everyone
            )
        ]

    def _save(self, file: File) -> Path:
        """Write a sent file to a temporary folder, which lasts until the terminal chat ends."""
        path = Path(tempfile.mkdtemp(dir=self._folder.name)) / Path(file.name).name
        path.write_bytes(file.data)
        return path

    async def send(self, chat: Chat, part: Part) -> str:
        readers = [self.people[chat.id]] if chat.private else part.mentions
        heading = Text("Homeroom", "bold green")
        if part.everyone:
            readers = list(self.people.values())
        if readers:
            names = ", ".join(person.name for person in readers)
            heading.append(f" → {names}{' 🔒' if chat.private else ''}", "not bold green")
        if chat.private and part.choices:
            self.asked_in_private.add(chat.id)
        body = Text(part.text)
        if part.choices and part.choices.options and (menu := numbered(part.choices)):
            body.append(f"\n\n{clean(menu)}", "cyan")
        self.console.print(heading)
        self.console.print(Padding(body, (0, 0, 0, 2), expand=False))
        self.console.print()
        return f"m{next(self._numbers)}"

    async def thumbs_up(self, chat: Chat, message_id: str) -> None:
        self.console.print("  👍\n")

    async def admins(self, chat: Chat) -> Sequence[Person]:
        return [person for person in self.people.values() if person.admin]
