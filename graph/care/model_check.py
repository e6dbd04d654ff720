"""Instructions that make a model also check for danger, during a call that is made anyway."""

from graph.models import Models

_MARK = "[[DANGER]]"


def in_a_field(models: Models) -> str:
    """For the system prompt of a structured reply that has a `danger` field."""
    return models.instructions("danger", then="set `danger` to true")


def in_place_of_text(models: Models) -> str:
    """For the system prompt of a written reply, which `raised` then reads."""
    return models.instructions("danger", then=f"reply with only {_MARK}")


def raised(reply: str | None) -> bool:
    return _MARK in (reply or "")
