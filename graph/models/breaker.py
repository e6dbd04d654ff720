"""Keeps turns from waiting on a provider that has just failed."""

from schedules.present import Clock

FIRST_PAUSE = 30
LONGEST_PAUSE = 300
LONGEST_ASKED_PAUSE = 3600


class Breaker:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._pause = 0.0
        self._until = 0.0
        self._probe: object | None = None

    @property
    def blocks(self) -> bool:
        return bool(self._pause) and (self._probe is not None or self._clock.now() < self._until)

    def enter(self, caller: object) -> None:
        """The first caller after a pause is the probe, and the rest stay out until it leaves."""
        if self._pause:
            self._probe = caller

    def leave(self, caller: object) -> None:
        if self._probe is caller:
            self._probe = None

    def answered(self, caller: object) -> None:
        if self._probe is caller:
            self._pause = 0

    def failed(self, caller: object, retry_after: float | None = None) -> None:
        # Requests that were in flight together are one failure, so they do not double the pause.
        if self._pause and self._probe is not caller:
            return
        self._pause = min(2 * self._pause, LONGEST_PAUSE) or FIRST_PAUSE
        asked = retry_after and min(max(retry_after, 1), LONGEST_ASKED_PAUSE)
        self._until = self._clock.now() + (asked or self._pause)
