"""`Tool`: a function that a model may call."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    # A JSON schema of its arguments. They come from a model, so `run` trusts none of them.
    parameters: dict[str, Any]
    run: Callable[[dict[str, Any]], Awaitable[str]]
    seconds: float = 8
