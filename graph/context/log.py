"""`Log`: what a turn records for the conversation's history, the metrics and its trace."""

from dataclasses import dataclass, field
from typing import Any

from graph.models import Call
from graph.traces.spans import Trace


@dataclass(slots=True)
class Log:
    intent: str = ""
    # Stored with the turn: its sources, its checks and the like.
    detail: dict[str, Any] = field(default_factory=dict)
    # Leave this message and its reply out of the history, as when one holds a secret.
    unlogged: bool = False
    # A provider refused the message for its content.
    refused: bool = False
    calls: list[Call] = field(default_factory=list)
    trace: Trace = field(default_factory=Trace)
