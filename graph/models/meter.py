"""Records the model requests and tool calls that a piece of work makes, and estimates tokens."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

# The outcome of a request that a provider's content filter refused.
CONTENT_REFUSED = "content refused"


@dataclass(frozen=True, slots=True)
class Call:
    kind: Literal["model", "tool"]
    name: str
    # The role that was asked for, whichever endpoint stood in for it.
    role: str
    started: float
    seconds: float
    tokens_in: int
    tokens_out: int
    # "ok" or a short cause.
    outcome: str
    # A tool's arguments, or the name of an endpoint's settings.
    detail: str = ""


_meters: ContextVar[tuple[list[Call], ...]] = ContextVar("meters", default=())


@contextmanager
def metering() -> Iterator[list[Call]]:
    """Collect every attempt made inside, by child tasks and under inner meters too."""
    calls: list[Call] = []
    token = _meters.set((*_meters.get(), calls))
    try:
        yield calls
    finally:
        _meters.reset(token)


def record(call: Call) -> None:
    for calls in _meters.get():
        calls.append(call)


def estimate_tokens(text: str) -> int:
    """Four ASCII characters to a token, and a token for any other, such as a Chinese one."""
    narrow = len(text.encode("ascii", "ignore"))
    return (narrow + 3) // 4 + len(text) - narrow


def how_many_fit(texts: Iterable[str], tokens: int) -> int:
    """How many texts, from the start, fit in `tokens`. The first always counts as fitting."""
    totals = accumulate(map(estimate_tokens, texts))
    return sum(place == 0 or total <= tokens for place, total in enumerate(totals))
