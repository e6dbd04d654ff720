"""`homeroom chat`: a throwaway sample class, in which one person plays every part."""

import asyncio
import contextlib
import re
import sys
import tempfile
from collections.abc import AsyncGenerator, Sequence
from datetime import datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from rich.text import Text

from adapters import keys
from adapters.messages import Person
from adapters.terminal import TerminalAdapter
from bot.app import Homeroom, running
from bot.cli.material_commands import add_files
from bot.settings import Settings
from graph.texts import Texts, moment
from knowledge.library import SAMPLE
from memory.people import roster
from schedules.timers import timer_store

MORNING = time(8)
_CONTROL = re.compile(
    r"[/／](as\b|身份|tomorrow$|明天$|private$|私聊$|group$|群聊$|quit$|exit$|退出$)\s*(.*)", re.I
)
_CONTROLS = {
    "身份": "as",
    "明天": "tomorrow",
    "私聊": "private",
    "群聊": "group",
    "退出": "quit",
    "exit": "quit",
}


class Classroom:
    def __init__(self, app: Homeroom, terminal: TerminalAdapter, texts: Texts) -> None:
        self._app = app
        self._terminal = terminal
        self._texts = texts
        self._speaker = terminal.people["a"]
        self._private = False

    @property
    def prompt(self) -> str:
        return f"{self._speaker.name}{' 🔒' if self._private else ''}> "

    def tell(self, key: str, **values: object) -> None:
        self._terminal.console.print(Text(self._texts.plain(key, **values), "yellow"), end="\n\n")

    async def take(self, line: str) -> bool:
        """Act on one typed line, and wait for every reply. False means leave."""
        found = _CONTROL.fullmatch(line)
        match found and _CONTROLS.get(found[1].lower(), found[1].lower()):
            case "quit":
                return False
            case "as" if found:
                self._become(found[2])
            case "private" | "group" as place:
                self._private = place == "private"
            case "tomorrow":
                await self._next_morning()
            case _ if line:
                await self._app.intake.accept(
                    self._terminal.message(self._speaker, line, self._private)
                )
        await self._app.settle()
        if self._speaker.id in self._terminal.asked_in_private and not self._private:
            self.tell("room_answer_in_private")
        self._terminal.asked_in_private.clear()
        if line.lower() in ("/help", "/帮助"):
            self.tell("room_controls")
        return True

    def _become(self, name: str) -> None:
        typed = name.lower().replace(" ", "").removeprefix("student").removeprefix("学生")
        person = self._terminal.people.get({"老师": "tutor", "t": "tutor"}.get(typed, typed))
        if person:
            self._speaker = person
        else:
            self.tell("room_controls")

    async def _next_morning(self) -> None:
        """Move the clock to tomorrow morning, stopping at each timer so that none fires late."""
        services = self._app.services
        clock, zone = services.clock, ZoneInfo(services.timezone)
        tomorrow = datetime.fromtimestamp(clock.now(), zone).date() + timedelta(1)
        morning = datetime.combine(tomorrow, MORNING, zone).timestamp()
        self.tell("room_morning", now=moment(morning, services.timezone))
        while due := await services.database.read(timer_store.due, morning, 1):
            clock.advance(max(0, (due[0].due_at or 0) - clock.now()))
            await self._app.settle()
        clock.advance(morning - clock.now())


async def chat(settings: Settings, materials: Sequence[Path] = ()) -> None:
    texts = Texts(settings.language)
    people = [Person(id, texts.plain(f"room_{id}"), id == "tutor") for id in ("a", "b", "tutor")]
    terminal = TerminalAdapter(people, texts.plain("room_title"))
    with tempfile.TemporaryDirectory(prefix="homeroom-", ignore_cleanup_errors=True) as folder:
        sample = settings.apart(Path(folder))
        async with running(
            sample, [terminal], models_folder=settings.data_dir / "models", grace=0
        ) as app:
            await _enrol(app, terminal)
            async for _, problem in add_files(
                app.services.library, materials or [SAMPLE], terminal.group.key
            ):
                if isinstance(problem, Exception):
                    print(problem, file=sys.stderr)
            room = Classroom(app, terminal, texts)
            exam = datetime.now(ZoneInfo(settings.timezone)).date() + timedelta(60)
            room.tell("room_welcome", exam=exam)
            room.tell("room_controls")
            async with contextlib.aclosing(_lines(room)) as lines:
                async for line in lines:
                    if not await room.take(line.strip()):
                        break


async def _enrol(app: Homeroom, terminal: TerminalAdapter) -> None:
    services, group = app.services, terminal.group
    write = services.database.write
    await write(
        roster.add_class,
        roster.Class(
            group.key, group.platform, group.id, group.title, services.language, services.timezone
        ),
    )
    for person in terminal.people.values():
        await write(roster.add_person, keys.make(group.platform, person.id), person.name)
        await write(roster.join, group.key, keys.make(group.platform, person.id), person.admin)


async def _lines(room: Classroom) -> AsyncGenerator[str]:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(f"{room.prompt}{line.rstrip()}", flush=True)
            yield line
        return
    from prompt_toolkit import PromptSession
    from prompt_toolkit.patch_stdout import patch_stdout

    session: PromptSession[str] = PromptSession()
    while True:
        try:
            # A reminder that falls due while someone types is printed above their line.
            with patch_stdout(raw=True):
                line = await session.prompt_async([("bold", room.prompt)])
        except (EOFError, KeyboardInterrupt):
            return
        yield line
