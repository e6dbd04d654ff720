"""What a node is given: who is speaking, the stores and models, and ways to reply and write."""

import re
import secrets
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any, Concatenate, ParamSpec
from zoneinfo import ZoneInfo

from langgraph.runtime import Runtime
from sqlalchemy import Connection

from adapters.messages import Chat, Event, File, MessageReceived, Outgoing, Person
from graph.context.quotas import Quotas
from graph.models import Call, Models, estimate_tokens
from graph.models.speech import Speech
from graph.specialists import Specialists
from graph.state import DAY, Accepts, Prompt, State
from graph.texts import Markdown, Texts, shorten
from graph.tools.mcp import McpServers
from graph.tools.web import Web
from graph.traces.live import Sign, Watchers
from graph.traces.spans import Trace, Tracing
from knowledge.library import Library
from memory.db.database import Database
from memory.learner.session import Exchange, Sessions
from memory.messaging import inbox, outbox
from memory.messaging.interrupts import Stored
from memory.people.roster import REHEARSAL, Class, Profile
from memory.people.usage import Usage
from schedules.app_clock import Clock

P = ParamSpec("P")

HISTORY_TOKENS = 2000
# Platforms punish frequent edits with long waits, which would hold up the answer itself.
DRAFT_SECONDS = 2.0
# Starts the id of an event from the console, whose sender is not looking at its chat.
CONSOLE = "console-"
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
# The lines under an answer that only code may write, so a model neither sees nor sends them.
FOOTERS = re.compile(r"^[ *_]*(?:📖|🌐|☑️|ℹ️|❔).*\n?", re.M)


def _no_typesetter(_markdown: str) -> bytes:
    raise RuntimeError("No typesetter was set up.")


@dataclass(frozen=True, slots=True)
class Services:
    database: Database
    sessions: Sessions
    library: Library
    models: Models
    clock: Clock
    # Tutors of every class, as `platform:id`.
    tutors: frozenset[str]
    language: str
    timezone: str
    speech: Speech
    specialists: Specialists
    web: Web
    mcp: McpServers
    quotas: Quotas
    # How long raw conversations are kept; 0 for ever.
    retention_days: int
    # The hosts that may be sent what a student writes.
    providers: tuple[str, ...]
    # Tells the courier that these chats have something new in the outbox.
    deliver: Callable[[Iterable[str]], None] = lambda _: None
    # The platforms on which an answer can be shown as it is written.
    streams: frozenset[str] = frozenset()
    watchers: Watchers = field(default_factory=Watchers)
    tracing: Tracing = field(default_factory=Tracing)
    # Where people reach the console.
    public_url: str = ""
    # Markdown as a PDF. It blocks, and raises if it fails.
    to_pdf: Callable[[str], bytes] = _no_typesetter
    # Told of each turn and its outcome once it is committed.
    observe: Callable[["Turn", str], None] = lambda _turn, _outcome: None

    def teaches(self, person: Profile, class_id: str | None) -> bool:
        if class_id is None:
            return False
        everywhere = person.id in self.tutors and not class_id.startswith(REHEARSAL)
        return everywhere or class_id in person.admin_of

    def language_for(self, person: Profile, chat: Chat) -> str:
        groups = classes_in(person, chat)
        return person.language or (groups[0].language if groups else self.language)


def classes_in(person: Profile, chat: Chat) -> list[Class]:
    """The classes that a chat draws on: a group's own, or in private all of the person's."""
    return [group for group in person.classes if chat.private or group.id == chat.key]


def new_id() -> str:
    """Short enough for any button, and without the letters that look like digits."""
    number = secrets.randbelow(31**12)
    return "".join(_ID_LETTERS[number // 31**place % 31] for place in range(12))


@dataclass(slots=True)
class Turn:
    """One event being handled.

    Nothing said or written here takes effect until the whole turn is committed, at once.
    """

    services: Services
    event: Event
    # Whose flow this is and where it began. The event may be a tutor's press in another chat.
    student: Profile
    chat: Chat
    language: str
    history: list[Exchange] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    # The chats that have something new in the outbox once the turn is committed.
    chats: set[str] = field(default_factory=set)
    # What the student said aloud, and what was read from their photos and files.
    heard: str = ""
    shown: str = ""
    # Markdown to go before and after the first reply.
    preface: list[str] = field(default_factory=list)
    postscript: list[str] = field(default_factory=list)
    # Leave this message and its reply out of the log, as when one holds a secret.
    unlogged: bool = False
    # Whether the message's files are kept for a flow that pauses, which then discards them.
    keeps_uploads: bool = False
    # To go with the next reply.
    files: list[File] = field(default_factory=list)
    # To go with every copy of a prompt, by its id.
    prompt_files: dict[str, tuple[File, ...]] = field(default_factory=dict)
    # The other requests of a compound message, each to be run as a flow of its own.
    later: list[State] = field(default_factory=list)
    # How the turn is logged.
    intent: str = ""
    detail: dict[str, Any] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    trace: Trace = field(default_factory=Trace)
    # The text of every message, to whichever chat.
    sent: list[str] = field(default_factory=list)
    # What the student used today before this turn, what this turn uses, and which limit on
    # tokens, if any, has taken the models away.
    used: Usage | None = None
    spent: Usage = field(default_factory=Usage)
    rationed: str = ""
    # The key of the event whose draft the first reply replaces, if not this one's.
    draft_of: str = ""
    # To be run once the turn is committed, before its replies go out. A crash skips them.
    afterwards: list[Callable[[], Awaitable[object]]] = field(default_factory=list)
    # What the sender typed or said, less any command, quotation or file.
    own_words: str = ""
    # When the conversation was last started afresh, if that is still in its window.
    fresh_since: float = 0.0
    # The input of `answer_prompt`, if the local rules take the message for a prompt's answer.
    typed_answer: State | None = None
    # The ids of the prompts that this turn answers, and those still to resume, with checkpoints.
    answered: set[str] = field(default_factory=set)
    resumes: list[tuple[Stored, bytes]] = field(default_factory=list)
    # The key of the text on why the model gave no reply, after which the turn goes on without it.
    model_fault: str = ""
    # A provider refused the message for its content.
    refused: bool = False
    _drafted_at: float = 0.0
    _writes: list[Callable[[Connection], object]] = field(default_factory=list)

    @property
    def texts(self) -> Texts:
        return Texts(self.language)

    @property
    def classes(self) -> list[Class]:
        return classes_in(self.student, self.chat)

    @property
    def class_ids(self) -> list[str]:
        """Their own classes, then those whose materials a rehearsal borrows, to be read only."""
        borrowed = filter(None, (group.options.get("borrows") for group in self.classes))
        return [*(group.id for group in self.classes), *borrowed]

    def shelves(self, class_id: str | None) -> list[str]:
        """The classes whose materials serve one of them."""
        own = [group.options.get("borrows") for group in self.classes if group.id == class_id]
        return list(filter(None, [class_id, *own]))

    @property
    def taught(self) -> list[Class]:
        return [group for group in self.classes if self.services.teaches(self.student, group.id)]

    @property
    def holders(self) -> list[str]:
        """Whose quotas this turn draws on: the student's, then their class's."""
        return [self.student.id, *(f"class/{class_id}" for class_id in self.class_ids[:1])]

    @property
    def quota_day(self) -> str:
        return str(datetime.fromtimestamp(self.now, ZoneInfo(self.services.timezone)).date())

    @property
    def policy(self) -> str:
        """In private, the strictest of the student's classes."""
        chosen = [group.options.get("policy", "hints") for group in self.classes]
        return min(chosen, key=("attempt", "hints", "direct").index, default="hints")

    @property
    def is_out_of_requests(self) -> bool:
        limit = 0 if self.taught else self.services.quotas.requests
        return self.used is not None and 0 < limit <= self.used.requests

    def may_show(self, chat_key: str) -> bool:
        """A group hears only of what was made in it."""
        return self.chat.private or chat_key == self.chat.key

    @property
    def why_no_model(self) -> Markdown:
        if self.rationed:
            return self.texts("model_rationed")
        if self.model_fault:
            return self.texts(self.model_fault)
        return self.texts("model_down" if self.services.models.has("main") else "no_model")

    def instructions(self, name: str, /, **values: object) -> str:
        language = self.texts.plain("language_name")
        return self.services.models.instructions(name, language=language, **values)

    @property
    def zone(self) -> str:
        inherited = self.classes[0].timezone if self.classes else self.services.timezone
        return self.student.timezone or inherited

    @property
    def now(self) -> float:
        return self.services.clock.now()

    @property
    def local_now(self) -> datetime:
        return datetime.fromtimestamp(self.now, ZoneInfo(self.zone))

    @property
    def person(self) -> Person:
        return Person(self.student.id.partition(":")[2], self.student.name)

    @property
    def origin(self) -> dict[str, Any]:
        return {"chat": asdict(self.chat), "sender": asdict(self.person)}

    def so_far(
        self, exchanges: Sequence[tuple[str, str]] | None = None, tokens: int = HISTORY_TOKENS
    ) -> list[tuple[str, str]]:
        """The window, or these exchanges: the last ones whole, and how the older ones began."""
        if exchanges is None:
            exchanges = [(past["said"], past["replied"]) for past in self.history]
        messages: list[tuple[str, str]] = []
        room, longest = tokens, tokens * 3 // 4
        for said, replied in reversed(exchanges):
            said, replied = said[:longest], FOOTERS.sub("", replied).strip()[:longest]
            # The last exchange is what a follow-up leans on, so it may take more than its share.
            spare = room - (tokens // 4 if messages else 0)
            if estimate_tokens(said + replied) > spare:
                limit = 40 if messages else tokens // 3
                said, replied = shorten(said, limit), shorten(replied, limit)
            room -= estimate_tokens(said + replied)
            if room < 0:
                break
            if said and replied:
                messages[:0] = [("user", said), ("assistant", replied)]
        return messages

    def option(self, key: str) -> tuple[str, str]:
        return key, self.texts.plain(key)

    def prompt(
        self,
        text: str,
        options: Sequence[tuple[str, str]],
        accepts: Accepts = "",
        lasts: float = DAY,
    ) -> Prompt:
        """A question for the student."""
        return Prompt(
            text=text,
            options=[list(option) for option in options],
            accepts=accepts,
            answerer=self.student.id,
            class_id=None,
            language=self.language,
            lasts=lasts,
        )

    def to_student(self, text: str) -> Outgoing:
        """In a group, a reply to the student's message if there is one, and else a mention."""
        if self.chat.private:
            return Outgoing(self.chat, text)
        event = self.event
        if isinstance(event, MessageReceived) and event.person_key == self.student.id:
            return self.to_sender(text)
        return Outgoing(self.chat, text, mentions=(self.person,))

    def to_sender(self, text: str) -> Outgoing:
        event = self.event
        if event.chat.private:
            return Outgoing(event.chat, text)
        if isinstance(event, MessageReceived) and event.message_id:
            return Outgoing(event.chat, text, reply_to=event.message_id)
        return Outgoing(event.chat, text, mentions=(event.sender,))

    def say(self, text: str) -> None:
        self.send(self.to_student(text))

    def send(
        self,
        message: Outgoing,
        fallback: Outgoing | None = None,
        name: str = "",
        offered_to: str | None = None,
    ) -> None:
        """Queue a message. Of an event's messages with one `name`, only the first is sent."""
        self.chats.add(message.chat.key)
        replaces = None
        if message.chat.key == self.event.chat.key:
            if not self.said and not message.minor and self.streams:
                replaces = self._draft_key
                self.write(outbox.end_draft, replaces)
            self.said.append(message.text or "\n".join(self.postscript))
            cause = self.event.event_id if self.event.kind in ("message", "press", "joined") else ""
            text = "\n\n".join(filter(None, [*self.preface, message.text, *self.postscript]))
            message = replace(message, text=text, cause=cause, files=(*self.files, *message.files))
            self.preface, self.postscript, self.files = [], [], []
        self.sent.append(message.text)
        self.write(
            outbox.add,
            f"{self.event.key}/{name or len(self._writes)}",
            message.chat.key,
            asdict(message),
            self.now,
            prompt_id=message.choices.prompt_id if message.choices else None,
            fallback=asdict(fallback) if fallback else None,
            bulk=self.event.kind == "due",
            replaces=replaces,
            person_id=self.student.id,
            offered_to=offered_to,
        )

    @property
    def streams(self) -> bool:
        event = self.event
        if event.event_id.startswith(CONSOLE):
            return False
        return event.chat.platform in self.services.streams and event.kind in ("message", "press")

    @property
    def _draft_key(self) -> str:
        return f"{self.draft_of or self.event.key}/draft"

    async def show(self, text: str, *, at_once: bool = False) -> None:
        """Show work in progress now, where messages can be edited. The first reply replaces it."""
        self.services.watchers.publish(
            Sign(self.event.key, "text", {"text": text, "status": at_once})
        )
        self._drafted_at = self._drafted_at or self.now
        if not self.streams or (self.now - self._drafted_at < DRAFT_SECONDS and not at_once):
            return
        self._drafted_at = self.now
        message = self.to_sender(f"{text} …")

        def draft(sql: Connection) -> None:
            if inbox.status(sql, self.event.key) == "pending":
                outbox.draft(sql, self._draft_key, message.chat.key, asdict(message), self.now)

        await self.services.database.write(draft)
        self.services.deliver([message.chat.key])

    def write(
        self, work: Callable[Concatenate[Connection, P], object], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        self._writes.append(lambda sql: work(sql, *args, **kwargs))

    def apply(self, sql: Connection) -> None:
        for write in self._writes:
            write(sql)


Run = Runtime[Turn]
