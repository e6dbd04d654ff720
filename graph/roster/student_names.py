"""Finds the student whom a tutor names. A doubtful name is never guessed."""

import difflib
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

MAX_OFFERED = 8
MAX_NAME = 64


@dataclass(frozen=True, slots=True)
class Named:
    # The id of the only student with just that name, or "".
    sure: str
    # Otherwise the ids of those who may be meant, for the tutor to choose from.
    maybe: list[str]


def named(name: str, names: Mapping[str, str]) -> Named:
    """`names` gives each candidate's name by their id. Case, width and spaces do not count."""
    wanted = folded(name[: 2 * MAX_NAME])
    known = {key: folded(each) for key, each in names.items()}
    if not wanted:
        return Named("", [])
    if same := [key for key, each in known.items() if wanted == each or name.strip() == key]:
        return Named(same[0], []) if len(same) == 1 else Named("", same)
    # "小王" and "王同学" are usual ways to speak of anyone whose family name is 王.
    part = re.sub(r"^小(?=.$)|(?<=.)同学$", "", wanted)
    holding = [key for key, each in known.items() if part in each]
    close = difflib.get_close_matches(wanted, list(known.values()), MAX_OFFERED, 0.6)
    alike = [key for each in close for key in known if known[key] == each]
    return Named("", list(dict.fromkeys(holding or alike))[:MAX_OFFERED])


def folded(name: str) -> str:
    return re.sub(r"[\s@\"“”「」]", "", unicodedata.normalize("NFKC", name)).casefold()
