"""Ends an endless exchange with an auto-responder or another bot.

Such a program writes only when it is written to, so a loop ends once its replies are left
unanswered. The more mechanical the messages that follow ours, the fewer in a row are allowed. At
the limit the sender is told, and what comes straight back is ignored.
"""

import math
from collections import deque
from dataclasses import dataclass, field

from adapters.messages import Event, MessageReceived
from bot.pipeline.urgency import is_crisis
from graph.commands import split_command
from memory.people.roster import OWN_PLATFORMS
from schedules.app_clock import Clock

# How many messages in a row of each kind end an exchange.
SAME_STATEMENTS = 5
SAME_MESSAGES = 25
FASTER_THAN_TYPING = 40
ANY_MESSAGES = 200
_LIMITS = SAME_STATEMENTS, SAME_MESSAGES, FASTER_THAN_TYPING, ANY_MESSAGES
# A message that comes this long after our last one starts a new exchange.
BREAK_SECONDS = 120
AT_ONCE_SECONDS = 5
# Nobody types more than a few words, and then this many characters a second.
SHORT_BYTES = 16
CHARACTERS_A_SECOND = 10
# A message of danger is never ignored before help lines have been given this often.
HELP_AT_LEAST = 10
MAX_EXCHANGES = 10_000


@dataclass(frozen=True, slots=True)
class Pause:
    """For so many seconds after each of our messages, what comes back is ignored."""

    seconds: int
    only_repeats: bool


@dataclass(slots=True)
class _Exchange:
    sent_at: float
    # How many of our messages have had no reply. Messages sent in a burst are no loop.
    unanswered: int = 0
    # Hashes of the last few messages each way.
    heard: deque[int] = field(default_factory=lambda: deque(maxlen=4))
    said: deque[int] = field(default_factory=lambda: deque(maxlen=4))
    said_again: bool = False
    # For each limit, how many messages in a row have come under it.
    runs: dict[int, int] = field(default_factory=dict)
    helped: int = 0
    pause: Pause | None = None


class LoopGuard:
    def __init__(self, clock: Clock, limits: bool) -> None:
        self._clock = clock
        # Without limits, a load test may write as fast as it likes. Only repeats are counted.
        self._limits = limits
        # By chat and person, with the least recently used first.
        self._exchanges: dict[tuple[str, str], _Exchange] = {}

    def sent(self, chat_key: str, person_key: str, text: str) -> None:
        now = self._clock.monotonic()
        exchange = self._exchanges.pop((chat_key, person_key), None)
        if exchange is None or now - exchange.sent_at > BREAK_SECONDS:
            exchange = _Exchange(now)
        exchange.sent_at, exchange.said_again = now, hash(text) in exchange.said
        exchange.said.append(hash(text))
        exchange.unanswered += 1
        self._exchanges[chat_key, person_key] = exchange
        if len(self._exchanges) > MAX_EXCHANGES:
            del self._exchanges[next(iter(self._exchanges))]

    def admits(self, event: Event) -> bool | Pause:
        """Whether to handle an event. A `Pause` says no, and that its sender is yet to be told."""
        key = event.chat.key, event.person_key
        exchange = self._exchanges.get(key)
        if exchange is None or event.chat.platform in OWN_PLATFORMS:
            return True
        gap = self._clock.monotonic() - exchange.sent_at
        if isinstance(event, MessageReceived) and gap <= BREAK_SECONDS:
            if is_crisis(event):
                return self._admits_crisis(exchange, event, gap)
            if not exchange.pause:
                return self._count(exchange, event, gap, self._limit_for(exchange, event, gap))
            exempt = exchange.pause.only_repeats or split_command(event.text)[0]
            if gap < exchange.pause.seconds and (
                _fingerprint(event) in exchange.heard or not exempt
            ):
                return False
        del self._exchanges[key]
        return True

    def _admits_crisis(
        self, exchange: _Exchange, event: MessageReceived, gap: float
    ) -> bool | Pause:
        repeated = _fingerprint(event) in exchange.heard and gap < AT_ONCE_SECONDS
        mechanical = repeated or (self._limits and _outruns_typing(event, gap))
        exchange.helped += 1
        if not mechanical or exchange.helped <= HELP_AT_LEAST:
            exchange.heard.append(_fingerprint(event))
            return True
        return not exchange.pause and self._count(exchange, event, gap, SAME_STATEMENTS)

    def _limit_for(self, exchange: _Exchange, event: MessageReceived, gap: float) -> float:
        """How many messages in a row like this one make a loop."""
        text, mark = event.text.strip(), _fingerprint(event)
        if not split_command(text)[0]:
            long, at_once = len(text.encode()) > SHORT_BYTES, gap < AT_ONCE_SECONDS
            if mark in exchange.heard:
                # A student may well ask again, or give the same short answer to many questions.
                if at_once and (long or exchange.said_again) and not text.endswith(("?", "？")):
                    return SAME_STATEMENTS
                if long or (at_once and mark == exchange.heard[-1]):
                    return SAME_MESSAGES
            if self._limits and _outruns_typing(event, gap):
                return FASTER_THAN_TYPING
        return ANY_MESSAGES if self._limits else math.inf

    def _count(
        self, exchange: _Exchange, event: MessageReceived, gap: float, limit: float
    ) -> bool | Pause:
        repeated = _fingerprint(event) in exchange.heard
        exchange.heard.append(_fingerprint(event))
        if not exchange.unanswered:
            return True
        exchange.unanswered -= 1
        exchange.runs = {each: exchange.runs.get(each, 0) + 1 for each in _LIMITS if limit <= each}
        if all(count < each for each, count in exchange.runs.items()):
            return True
        exchange.pause = Pause(
            10 + round(2 * gap), only_repeats=repeated and limit <= SAME_MESSAGES
        )
        return exchange.pause


def _fingerprint(message: MessageReceived) -> int:
    return hash((message.text, *(each.ref for each in message.attachments)))


def _outruns_typing(message: MessageReceived, gap: float) -> bool:
    return len(message.text) > SHORT_BYTES + CHARACTERS_A_SECOND * gap
