"""Keeps turns from waiting on a provider that has just failed."""

from typing import Literal

from schedules.app_clock import Clock

FIRST_PAUSE = 30
LONGEST_PAUSE = 300
LONGEST_ASKED_PAUSE = 3600

# "slow" is silence for the short wait, and "hung" is silence for the long one.
Failure = Literal["error", "slow", "hung"]


class Breaker:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._pause = 0.0
        self._until = 0.0
        self._probes: set[object] = set()
        self._failure: Failure = "error"

    @property
    def blocks(self) -> bool:
        """For a caller who has another provider to go to."""
        return bool(self._pause) and (bool(self._probes) or self._clock.now() < self._until)

    @property
    def blocks_last_choice(self) -> bool:
        """For a caller who has no other provider, and so would rather wait than be skipped."""
        if self._failure == "hung":
            return self.blocks
        # A slow model may take minutes over the probe, so nobody is kept out meanwhile.
        return self._failure == "error" and bool(self._pause) and self._clock.now() < self._until

    def enter(self, caller: object) -> None:
        """A caller who comes after a failure is a probe, whose outcome ends or renews the pause."""
        if self._pause:
            self._probes.add(caller)

    def leave(self, caller: object) -> None:
        self._probes.discard(caller)

    def answered(self, caller: object) -> None:
        if caller in self._probes:
            self._pause = 0
            self._probes.clear()

    def failed(
        self, caller: object, retry_after: float | None = None, failure: Failure = "error"
    ) -> None:
        # Requests that were in flight together are one failure, so they do not double the pause.
        if self._pause and caller not in self._probes:
            return
        self._probes.clear()
        self._failure = failure
        self._pause = min(2 * self._pause, LONGEST_PAUSE) or FIRST_PAUSE
        asked = retry_after and min(max(retry_after, 1), LONGEST_ASKED_PAUSE)
        self._until = self._clock.now() + (asked or self._pause)
