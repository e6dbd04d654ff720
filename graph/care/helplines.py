"""Whom to call: a class's own help lines, or those of the student's country."""

from functools import cache
from importlib.resources import files

from graph.context.turn import Turn
from graph.texts import Markdown

_LANGUAGES = {"CN": "zh", "US": "en"}


def for_student(turn: Turn) -> Markdown:
    """The class's own help lines, or else a country's.

    A country is chosen only if the student's time zone and language both point to it. Otherwise
    every known country's lines are given.
    """
    texts = turn.texts
    own = dict.fromkeys(filter(None, (group.options.get("helplines") for group in turn.classes)))
    lines = [texts("helplines_own", lines=each) for each in own]
    if not lines:
        country = _countries().get(turn.zone, "")
        known = [country] if _LANGUAGES.get(country) == turn.language else _LANGUAGES
        lines = [texts(f"helplines_{each.lower()}") for each in known]
    return Markdown("\n".join([*lines, texts("helplines_anywhere")]))


@cache
def _countries() -> dict[str, str]:
    table = files("tzdata").joinpath("zoneinfo").joinpath("zone.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {row[2]: row[0] for row in rows}
