"""A circuit breaker, which keeps turns from waiting on a provider that has just failed."""

from typing import Literal

from schedules.app_clock import Clock

FIRST_PAUSE = 30
LONGEST_PAUSE = 300
LONGEST_ASKED_PAUSE = 3600

# "slow": silent for the short time allowed when another provider can take over. "hung": silent for
# the full time-out.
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
        """Whether a caller that has another provider to try should skip this one."""
        return bool(self._pause) and (bool(self._probes) or self._clock.monotonic() < self._until)

    @property
    def blocks_last_choice(self) -> bool:
        """Whether even a caller with no other provider should skip this one."""
        if self._failure == "hung":
            return self.blocks
        # After a "slow" failure nobody is blocked, as the probe may take minutes.
        return (
            self._failure == "error" and bool(self._pause) and self._clock.monotonic() < self._until
        )

    def enter(self, caller: object) -> None:
        """A request after a failure is a probe, whose outcome ends or renews the pause."""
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
        self._until = self._clock.monotonic() + (asked or self._pause)
