"""Markdown with LaTeX, made readable for chats that show neither."""

from adapters.messages import Choices
from adapters.text.markdown import parse
from adapters.text.runs import Run, clipped, split, text_of, units

__all__ = ["Run", "clipped", "numbered", "parse", "plain", "split", "text_of", "units"]


def plain(markdown: str) -> str:
    """The words with no markup: formulas in Unicode, and each link's address after its label."""
    return text_of(parse(markdown), addresses=True)


def numbered(choices: Choices) -> str:
    """The options as a list followed by the hint, in plain text."""
    if choices.listing == "none":
        return ""
    lines = [f"{number}. {option}" for number, option in enumerate(choices.options, 1)]
    if choices.listing == "words" and lines:
        lines = [" / ".join(choices.options)]
    return "\n".join([*lines, choices.hint] if choices.hint else lines)
