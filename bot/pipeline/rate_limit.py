"""Keeps sends within a platform's rates, and keeps a share of each rate free for replies."""

import asyncio
from collections import deque

from adapters.base import Pace
from adapters.messages import Chat
from schedules.app_clock import Clock

# The share of each rate that reminders and drafts may use.
SPARE = 0.7


class RateLimiter:
    def __init__(self, pace: Pace, clock: Clock) -> None:
        self._pace = pace
        self._clock = clock
        limits = (*pace.private, *pace.group, *pace.overall)
        self._memory = max((seconds for _, seconds in limits), default=0)
        self._most = max((count for count, _ in limits), default=0)
        # The recent send times of each chat, with the least recently used chat first.
        self._chats: dict[str, deque[float]] = {}
        self._overall: deque[float] = deque(maxlen=self._most)
        self._queues = {True: asyncio.Lock(), False: asyncio.Lock()}

    async def take(self, chat: Chat, *, bulk: bool = False) -> None:
        """Wait until the limits allow one more message to this chat, and count it."""
        if not self._most:
            return
        while (delay := self._chat_delay(chat, bulk)) > 0:
            await self._clock.sleep(delay)
        async with self._queues[bulk]:
            while (delay := self._delay(self._overall, self._pace.overall, bulk)) > 0:
                await self._clock.sleep(delay)
            self._note(chat)

    def take_spare(self, chat: Chat) -> bool:
        """Count a send and return True, if the `SPARE` share of the limits allows one now."""
        if max(self._chat_delay(chat, True), self._delay(self._overall, self._pace.overall, True)):
            return False
        self._note(chat)
        return True

    def _chat_delay(self, chat: Chat, bulk: bool) -> float:
        limits = self._pace.private if chat.private else self._pace.group
        return self._delay(self._chats.get(chat.key, deque()), limits, bulk)

    def _delay(
        self, sent: deque[float], limits: tuple[tuple[int, float], ...], bulk: bool
    ) -> float:
        delay = 0.0
        for count, seconds in limits:
            allowed = max(1, int(count * SPARE)) if bulk else count
            if len(sent) >= allowed:
                delay = max(delay, sent[-allowed] + seconds - self._clock.now())
        return delay

    def _note(self, chat: Chat) -> None:
        if not self._most:
            return
        now = self._clock.now()
        sent = self._chats.pop(chat.key, None) or deque(maxlen=self._most)
        sent.append(now)
        self._overall.append(now)
        self._chats[chat.key] = sent
        while now - self._chats[oldest := next(iter(self._chats))][-1] > self._memory:
            del self._chats[oldest]
