"""The base class of every action's arguments, the `Refusal` exception, and short `#id` tags."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Refusal(Exception):
    """Why an action cannot run, as Markdown in the sender's language.

    The model is told, so that it can mend its call. If it does not, the sender is told. A second
    argument, if any, is what the model is told instead.
    """


class Redirect(Refusal):
    """A refusal that only tells the model what to do instead. The sender never hears of it."""


class Arguments(BaseModel):
    """A field's description is read by the model on every turn, so it is a few words long."""

    # Refuse unknown arguments: ignoring one would silently drop part of the person's request.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Many models send null or "" for an argument that they mean to leave out."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value not in (None, "")}


def tag(stored_id: str) -> str:
    """The short `#id` by which the model refers to a reminder, plan or prompt."""
    return f"#{stored_id[:4]}"


def tagged(given: str, stored_id: str) -> bool:
    return given.removeprefix("#").lower() in (stored_id[:4], stored_id)
