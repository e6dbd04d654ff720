"""How a language model is asked to look for danger, and how its verdict is read."""

from typing import Any

from graph.care.signs import CONCERNS
from graph.context.incoming import Signal
from graph.models import Models

TOOL = "raise_concern"
_MARK = "[[DANGER]]"


def in_a_field(models: Models) -> str:
    """For the system prompt of a structured reply that has a `danger` field."""
    return models.instructions("danger", then="set `danger` to true")


def in_place_of_text(models: Models) -> str:
    """For the system prompt of a written reply, which `raised` then reads."""
    return models.instructions("danger", then=f"reply with only {_MARK}")


def by_tool(models: Models) -> str:
    """For a call that offers the tool. A server may turn out to take no tools, hence the mark."""
    return models.instructions("danger", then=f"call {TOOL} (with no tools, reply only {_MARK})")


def raised(reply: str | None) -> bool:
    return _MARK in (reply or "")


def alert_from(arguments: dict[str, Any]) -> Signal:
    """The alert that a call of the tool raises. A concern is never refused for its arguments."""
    kind = arguments.get("kind")
    return Signal("alert", kind if kind in CONCERNS else "")
