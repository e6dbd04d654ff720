"""Keeps sends within a platform's rates, with room left for replies and for urgent messages."""

import asyncio
from collections import deque
from typing import Literal

from adapters.base import Pace
from adapters.messages import Chat
from schedules.app_clock import Clock

# The share of each rate that reminders may use, and that drafts may.
SPARE = 0.7
DRAFT_SHARE = 0.5
# For urgent messages, this share of a chat's rate is always free, or will be within so long.
RESERVED = 0.15
URGENT_SECONDS = 2

Traffic = Literal["urgent", "reply", "bulk", "draft"]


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
        # The lines for the overall rate.
        self._queues = {traffic: asyncio.Lock() for traffic in ("urgent", "reply", "bulk")}

    async def take(self, chat: Chat, *, bulk: bool = False, urgent: bool = False) -> None:
        """Wait until the limits allow one more message to this chat, and count it."""
        traffic: Traffic = "urgent" if urgent else "bulk" if bulk else "reply"
        while (delay := self._chat_delay(chat, traffic)) > 0:
            await self._clock.sleep(delay)
        async with self._queues[traffic]:
            while True:
                if not urgent and self._queues["urgent"].locked():
                    async with self._queues["urgent"]:
                        continue
                if (delay := self._overall_delay(traffic)) <= 0:
                    break
                await self._clock.sleep(delay)
            self._note(chat)

    def take_at_once(self, chat: Chat, traffic: Traffic) -> bool:
        """Count a send and return True, if it needs no wait and passes nobody who is waiting."""
        waited_for = any(self._queues[line].locked() for line in ("urgent", "reply"))
        if waited_for or (traffic == "bulk" and self._queues["bulk"].locked()):
            return False
        if max(self._chat_delay(chat, traffic), self._overall_delay(traffic)):
            return False
        self._note(chat)
        return True

    def take_spare(self, chat: Chat) -> bool:
        """Count a draft and return True, if its share of the limits allows one now."""
        return self.take_at_once(chat, "draft")

    def _chat_delay(self, chat: Chat, traffic: Traffic) -> float:
        sent, delay = self._chats.get(chat.key, deque()), 0.0
        for count, seconds in self._pace.private if chat.private else self._pace.group:
            delay = max(delay, self._delay(sent, _share(count, traffic), seconds))
            if traffic != "urgent":
                unreserved = count - max(1, int(count * RESERVED))
                delay = max(delay, self._delay(sent, unreserved, seconds - URGENT_SECONDS))
        return delay

    def _overall_delay(self, traffic: Traffic) -> float:
        limits = [(_share(count, traffic), seconds) for count, seconds in self._pace.overall]
        return max((self._delay(self._overall, *limit) for limit in limits), default=0)

    def _delay(self, sent: deque[float], allowed: int, seconds: float) -> float:
        allowed = max(1, allowed)
        if len(sent) < allowed:
            return 0
        return max(0, sent[-allowed] + seconds - self._clock.monotonic())

    def _note(self, chat: Chat) -> None:
        if not self._most:
            return
        now = self._clock.monotonic()
        sent = self._chats.pop(chat.key, None) or deque(maxlen=self._most)
        sent.append(now)
        self._overall.append(now)
        self._chats[chat.key] = sent
        while now - self._chats[oldest := next(iter(self._chats))][-1] > self._memory:
            del self._chats[oldest]


def _share(count: int, traffic: Traffic) -> int:
    return int(count * {"bulk": SPARE, "draft": DRAFT_SHARE}.get(traffic, 1))
