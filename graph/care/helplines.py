"""Whom to call: a class's own help lines, or those of the student's country."""

from functools import cache
from importlib.resources import files

from graph.context.turn import Turn
from graph.texts import Markdown

_LANGUAGES = {"CN": "zh", "US": "en"}


def for_student(turn: Turn) -> Markdown:
    """The class's own help lines, or else a country's."""
    texts = turn.texts
    lines = [texts("helplines_own", lines=each) for each in _own(turn)]
    lines = lines or [texts(f"helplines_{country}") for country in _likely_countries(turn)]
    return Markdown("\n".join([*lines, texts("helplines_anywhere")]))


def in_brief(turn: Turn) -> str:
    """Whom to talk to, as plain text for the middle of a sentence."""
    usual = (turn.texts.plain(f"talk_line_{country}") for country in _likely_countries(turn))
    return turn.texts.series([" ".join(each.split()) for each in _own(turn)] or usual)


def _own(turn: Turn) -> list[str]:
    chosen = (group.options.get("helplines") for group in turn.classes if not group.guest)
    return list(dict.fromkeys(filter(None, chosen)))


def _likely_countries(turn: Turn) -> list[str]:
    """One country if the student's time zone and language both point to it, or else all known."""
    country = _countries().get(turn.zone, "")
    known = [country] if _LANGUAGES.get(country) == turn.language else _LANGUAGES
    return [each.lower() for each in known]


@cache
def _countries() -> dict[str, str]:
    table = files("tzdata").joinpath("zoneinfo").joinpath("zone.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {row[2]: row[0] for row in rows}
