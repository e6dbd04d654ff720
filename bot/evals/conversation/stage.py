"""The class in which one case is played: its own Homeroom, database, clock and three people."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from adapters.base import Adapter, Part, Sink
from adapters.messages import Attachment, ButtonPressed, Chat, MessageReceived, Outgoing, Person
from bot.app import Homeroom, running
from bot.cli.material_commands import add_files
from bot.evals.conversation.cases import Case, Step, Who
from bot.settings import Settings
from bot.stores import open_stores
from graph.texts import Texts
from knowledge.library import SAMPLE
from locales import LANGUAGES, catalogue
from memory.people import roster
from schedules.app_clock import Clock
from schedules.timers import timer_store

PLATFORM = "rehearsal"
GROUP = Chat(PLATFORM, "class")
PEOPLE: tuple[Who, ...] = ("a", "b", "tutor")
ZONE = ZoneInfo("Asia/Shanghai")
START = datetime(2027, 3, 1, 10, tzinfo=ZONE)  # a Monday
MORNING = time(8)
# A flow may ask for its own confirmation after the general one.
MAX_CONFIRMATIONS = 3
# The texts of the buttons that say yes in those flows.
_CONFIRMING_KEYS = ("stop_plan", "forget_all", "send_it", "remove")


class NoSuchButton(Exception):
    """A step names a button that its speaker was never shown."""


class StoppedClock(Clock):
    """Moves only when told to, so that "in 20 minutes" is one time however slow the model is."""

    def __init__(self) -> None:
        super().__init__()
        self._at = START.timestamp()

    def now(self) -> float:
        return self._at

    def advance(self, seconds: float) -> None:
        self._at += seconds
        super().advance(seconds)


@dataclass(frozen=True, slots=True)
class Sent:
    id: str
    # "group", or whose private chat.
    place: str
    part: Part

    @property
    def labels(self) -> tuple[str, ...]:
        return self.part.choices.options if self.part.choices else ()

    @property
    def confirming(self) -> str | None:
        """The label that says yes, if this message is a yes-or-no confirmation."""
        own = (catalogue(name).get(key) for name in LANGUAGES for key in _CONFIRMING_KEYS)
        yes = {"Confirm", "确认", *(own if len(self.labels) <= 2 else ())}
        return next((label for label in self.labels if label in yes), None)


class _Chats(Adapter):
    platform = PLATFORM
    shows_maths = True

    def __init__(self) -> None:
        self.sent: list[Sent] = []
        self.uploads: dict[str, bytes] = {}
        self.everyone: list[Person] | None = None

    async def members(self, chat: Chat) -> Sequence[Person] | None:
        return self.everyone

    async def run(self, sink: Sink) -> None:
        await asyncio.Event().wait()

    async def render(self, message: Outgoing) -> Sequence[Part]:
        part = Part(message.text, choices=message.choices, files=message.files)
        return [] if message.minor else [part]

    async def send(self, chat: Chat, part: Part) -> str:
        self.sent.append(Sent(f"m{len(self.sent)}", chat.id if chat.private else "group", part))
        return self.sent[-1].id

    async def thumbs_up(self, chat: Chat, message_id: str) -> None:
        await self.send(chat, Part("👍"))

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        return self.uploads[attachment.ref]


def isolated(settings: Settings, folder: Path, language: str = "en") -> Settings:
    """Settings that keep the chat models and prompts, and turn off every other outside service."""
    off = dict.fromkeys(("rerank_model", "web_search", "otlp_url", "scan_command"), "")
    fixed = {"embedding_model": "none", "limits": "off", "mcp_config": None}
    local = {"language": language, "timezone": ZONE.key}
    return settings.apart(folder).model_copy(update=off | fixed | local)


def without_models(settings: Settings) -> Settings:
    parts = ("_base_url", "_api_key", "_model")
    names = (name for name, _ in settings if name.startswith("llm") and name.endswith(parts))
    return settings.model_copy(update=dict.fromkeys(names, ""))


async def stock(settings: Settings, folder: Path) -> None:
    """Make the data folder with the sample materials, of which each case gets a copy."""
    async with open_stores(isolated(settings, folder)) as (_, library):
        async for _name, outcome in add_files(library, [SAMPLE], GROUP.key):
            if isinstance(outcome, Exception):
                raise outcome


class Stage:
    app: Homeroom

    def __init__(self, case: Case) -> None:
        self.case = case
        self.clock = StoppedClock()
        self.transcript: list[str] = []
        self._chats = _Chats()
        self._texts = Texts(case.language)
        if case.silent:
            silent = (Person(f"s{n}", name, False) for n, name in enumerate(case.silent))
            self._chats.everyone = [*map(self._person, PEOPLE), *silent]
        self._numbers = itertools.count()
        self._enrolled = False
        # What the bot sent in response to the latest step.
        self._latest: list[Sent] = []

    @contextlib.asynccontextmanager
    async def open(self, settings: Settings) -> AsyncIterator[None]:
        """Start Homeroom. It may be started again on the same store, with other models."""
        async with running(settings, [self._chats], clock=self.clock, grace=0) as self.app:
            if not self._enrolled:
                await self.app.services.database.write(self._enrol)
                self._enrolled = True
            yield

    async def play(self, step: Step) -> list[Sent]:
        """Take a step, and return all that the bot sends because of it."""
        who, before = self.case.speaker(step), len(self._chats.sent)
        if step.next_morning:
            await self._next_morning()
        elif step.say:
            await self._say(who, step, step.say)
        elif step.press:
            await self._press(who, self._showing(who, step.press), step.press)
        for _ in range(MAX_CONFIRMATIONS if step.confirm else 0):
            asking = [each for each in self._latest if each.place in ("group", who)]
            if not (offers := [(each, yes) for each in asking if (yes := each.confirming)]):
                break
            for offer, label in offers:
                await self._press(who, offer, label)
        return self._chats.sent[before:]

    def _enrol(self, sql: Connection) -> None:
        title, language = self._texts.plain("room_title"), self.case.language
        roster.add_class(
            sql, roster.Class(GROUP.key, PLATFORM, GROUP.id, title, language, ZONE.key)
        )
        for who in PEOPLE:
            person_id = f"{PLATFORM}:{who}"
            roster.add_person(sql, person_id, self._person(who).name)
            roster.join(sql, GROUP.key, person_id, who == "tutor")
            roster.change_own_options(sql, person_id, {"told": True})

    def _person(self, who: Who) -> Person:
        name = self.case.names.get(who) or self._texts.plain(f"room_{who}")
        return Person(who, name, who == "tutor")

    def _showing(self, who: Who, label: str) -> Sent:
        for each in reversed(self._chats.sent):
            if each.place in ("group", who) and label in each.labels:
                return each
        raise NoSuchButton(f'{who} was shown no button "{label}"')

    async def _say(self, who: Who, step: Step, text: str) -> None:
        number, place = str(next(self._numbers)), step.chat or self.case.chat
        target = self._showing(who, step.reply_to) if step.reply_to else None
        attachments = []
        if step.file:
            self._chats.uploads[number] = step.file.text.encode()
            attachments.append(Attachment("file", number, step.file.name))
        message = MessageReceived(
            event_id=number,
            chat=_chat(who, place),
            sender=self._person(who),
            text=text,
            message_id=f"u{number}",
            reply_to=target.id if target else "",
            quoted=step.quote or (target.part.text if target else ""),
            attachments=tuple(attachments),
        )
        quote = f" (quoting: {step.quote})" if step.quote else ""
        file = f" (file: {step.file.name})" if step.file else ""
        self.transcript.append(f"{who} in {place}: {text}{quote}{file}")
        await self._hand_in(message)

    async def _press(self, who: Who, message: Sent, label: str) -> None:
        assert message.part.choices
        self.transcript.append(f"{who} presses: {label}")
        press = ButtonPressed(
            event_id=str(next(self._numbers)),
            chat=_chat(who, message.place),
            sender=self._person(who),
            prompt_id=message.part.choices.prompt_id,
            option=message.labels.index(label),
        )
        await self._hand_in(press)

    async def _hand_in(self, event: MessageReceived | ButtonPressed) -> None:
        # Stored rows are ordered by their times, so no two steps may share one.
        self.clock.advance(1)
        before = len(self._chats.sent)
        await self.app.intake.accept(event)
        await self.app.settle()
        self._note(before)

    async def _next_morning(self) -> None:
        """Move the clock to tomorrow morning, stopping at each timer so that none fires late."""
        clock, before = self.clock, len(self._chats.sent)
        tomorrow = datetime.fromtimestamp(clock.now(), ZONE).date() + timedelta(1)
        morning = datetime.combine(tomorrow, MORNING, ZONE).timestamp()
        while due := await self.app.services.database.read(timer_store.due, morning, 1):
            clock.advance(max(0, (due[0].due_at or 0) - clock.now()))
            await self.app.settle()
        clock.advance(morning - clock.now())
        await self.app.settle()
        self.transcript.append(f"(it is now {tomorrow} {MORNING:%H:%M})")
        self._note(before)

    def _note(self, since: int) -> None:
        self._latest = self._chats.sent[since:]
        for each in self._latest:
            extras = [*each.labels, *(file.name for file in each.part.files)]
            shown = "".join(f" [{extra}]" for extra in extras)
            self.transcript.append(f"bot to {each.place}: {each.part.text}{shown}")


def _chat(who: Who, place: str) -> Chat:
    return GROUP if place == "group" else Chat(PLATFORM, who, private=True)
