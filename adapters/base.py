"""What an adapter must do, what it is given, and the ways in which a send can fail."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Protocol

from adapters.messages import Attachment, Chat, Choices, Event, File, Outgoing, Person, Unmentioned

if TYPE_CHECKING:
    from starlette.routing import BaseRoute


class SetupError(Exception):
    """A setting is wrong. The message is one sentence that names it and holds no secret."""


class RetryLater(Exception):
    """The send failed and is safe to retry. `seconds` is the wait, if the platform gives one."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Undeliverable(Exception):
    """The platform refuses this message, and would refuse it again."""


class Unreachable(Undeliverable):
    """The chat takes no messages from the bot: blocked, removed, or never started."""


class TopicGone(Undeliverable):
    """The topic or thread is deleted or closed; its chat may still be there."""


class Held(Exception):
    """For now the platform allows only replies in this chat, not messages that the bot starts."""


class Moved(Exception):
    """The group has a new id, to which the message may be sent."""

    def __init__(self, new_id: str) -> None:
        super().__init__(new_id)
        self.new_id = new_id


class TooLarge(Exception):
    """An attachment is over our limit or the platform's."""


class Unavailable(Exception):
    """An attachment could not be downloaded. The message holds no address."""


class OutcomeUnknown(Exception):
    """The message may have arrived, so sending it again could repeat it."""


# The statuses with which a proxy reports on a request that it may have passed on.
PROXY_DOUBTS = (500, 502, 504, 520, 524)


class Outcome(Enum):
    """What became of an event."""

    ACCEPTED = auto()
    # A press that answers nothing: the prompt is closed, or is somebody else's.
    REFUSED = auto()
    # The platform had delivered it before.
    REPEATED = auto()


class Receipt(str):
    """An event's outcome, with plain text to show only to the person who pressed a button."""

    outcome: Outcome

    def __new__(cls, text: str = "", outcome: Outcome = Outcome.ACCEPTED) -> "Receipt":
        receipt = super().__new__(cls, text)
        receipt.outcome = outcome
        return receipt


class Sink(Protocol):
    """Where an adapter hands its events."""

    async def accept(self, event: Event) -> Receipt:
        """Store the event; only then may the adapter acknowledge it to the platform.

        Waits for no conversation and no model. Raises if the event could not be stored. A
        repeated event changes nothing, and a message that is not `addressed` is dropped unless
        it answers an open prompt.
        """


@dataclass(frozen=True, slots=True)
class KnownGroup:
    id: str
    # False for a guest group.
    is_class: bool
    # The ids of those who ran it when that was last seen.
    admins: frozenset[str]


class Records(Protocol):
    """What Homeroom stores about one platform, for its adapter. Ids are the platform's own."""

    async def groups(self) -> Sequence[KnownGroup]:
        """The groups in which the bot has been used."""

    async def private_channel(self, person_id: str) -> str:
        """The platform's id for the private chat with a person, or "" if none is stored."""

    async def keep_private_channel(self, person_id: str, channel_id: str) -> None: ...

    async def ask_for_friendship(self, person_id: str, group_id: str) -> None:
        """Tell a person in a group, at most once a day, to add the bot as a friend."""


@dataclass(frozen=True, slots=True)
class Part:
    """One platform message: within the platform's limits, and valid on its own."""

    # In the platform's own markup.
    text: str
    # The same words with no markup, for when the platform rejects `text`.
    plain: str = ""
    reply_to: str = ""
    mentions: tuple[Person, ...] = ()
    choices: Choices | None = None
    files: tuple[File, ...] = ()
    # Delivery fills in the next three. `key` is the same each time this part is tried; `cause` and
    # `minor` are copied from the `Outgoing`.
    key: str = ""
    cause: str = ""
    minor: bool = False
    # It notifies the whole group.
    everyone: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Pace:
    """How fast a platform may be sent to. Each limit is (messages, seconds), and all must hold."""

    private: tuple[tuple[int, float], ...] = ()
    group: tuple[tuple[int, float], ...] = ()
    overall: tuple[tuple[int, float], ...] = ()


class Adapter(ABC):
    """One connection to one platform."""

    platform: str
    # True while events are being received.
    connected: bool = False
    pace = Pace()
    # Whether `edit` works, so that an answer can be shown as it is written.
    edits = False
    # Whether `show_working` shows anything in a group.
    types_in_groups = False
    # Whether the platform shows LaTeX well. If not, complex formulas are sent as pictures.
    shows_maths = False
    # Set by `Delivery`. Returns the keys of the chats that were last written to, latest first.
    written_to: Callable[[], Awaitable[Sequence[str]]] | None = None
    # Set by the app before `run`.
    records: Records | None = None

    @abstractmethod
    async def run(self, sink: Sink) -> None:
        """Receive events until cancelled, reconnecting as needed. Raises only `SetupError`."""

    @abstractmethod
    async def render(self, message: Outgoing) -> Sequence[Part]:
        """Lay a message out. Always gives the same parts, so delivery can resume after a crash."""

    @abstractmethod
    async def send(self, chat: Chat, part: Part) -> str:
        """Send one part and return its message id, or raise one of this module's errors."""

    def routes(self) -> Sequence["BaseRoute"]:
        """The HTTP or WebSocket routes that this adapter needs on Homeroom's port."""
        return ()

    async def check(self) -> str:
        """Try the settings without `run`, and say what was found. Raises only `SetupError`."""
        return "Nothing to check."

    async def edit(self, chat: Chat, message_id: str, part: Part) -> str:
        """Show a part in place of a sent text, and return its id. Raises as `send` does.

        If that text is gone, or cannot become this part, the part is sent anew in its place.
        """
        return await self.send(chat, part)

    async def rewrite(self, chat: Chat, message_id: str, part: Part) -> None:
        """Like `edit`, but nothing is ever sent anew. Raises as `send` does."""
        return

    async def bars_everyone(self, chat: Chat) -> Unmentioned:
        """What is known to keep the bot from mentioning everyone here. Raises as `send` does."""
        return ""

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        """Download at most `limit` bytes. Raises `TooLarge` or `Unavailable`."""
        raise Unavailable("this platform has no files")

    async def remove_buttons(self, chat: Chat, message_id: str) -> None:
        """Take the buttons off a sent message, where that is possible. Raises as `send` does."""
        return

    async def show_working(self, chat: Chat) -> None:
        """Show for a few seconds that an answer is on its way. Never raises."""
        return

    async def react(self, chat: Chat, message_id: str, working: bool = True) -> bool:
        """Mark a message as being worked on, or take the mark off. Never raises.

        False if the platform or the chat has no reactions, or refused this one.
        """
        return False

    async def thumbs_up(self, chat: Chat, message_id: str) -> None:
        """React to a message for good, where that is possible. `react` never takes this off.

        Raises as `send` does.
        """
        return

    async def admins(self, chat: Chat) -> Sequence[Person] | None:
        """Who runs a group, read afresh. None if the platform cannot say. Never raises."""
        return None

    async def members(self, chat: Chat) -> Sequence[Person] | None:
        """Everyone in a group but bots, each with `admin` set. Otherwise as `admins`."""
        return None

    async def head_count(self, chat: Chat) -> int | None:
        """For a platform that cannot list a group: its size, less this bot. Never raises."""
        return None
