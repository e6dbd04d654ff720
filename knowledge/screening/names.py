"""Whether a few words are a person's name. It is enough to know some of the names in a class."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from knowledge.index.tokenize import is_chinese

_BESIDE_A_NAME = re.compile(" |的?(?:妈妈|爸爸|家长|同学)$")


def is_name(words: str) -> bool:
    if is_chinese(words):
        return _is_chinese_name(_BESIDE_A_NAME.sub("", words))
    parts = words.replace("-", " ").split()
    known = [part.casefold() in _lists()["latin"] for part in parts]
    # "Alice has" and "Will it" begin sentences.
    alike = all(part[0].isupper() for part in parts) or (words.islower() and len(parts) < 3)
    return len(parts) <= 4 and alike and any(known)


def is_like_full_name(words: str) -> bool:
    """Two or three capitalised words, which in a column of names need not be known ones."""
    parts = words.split()
    return 2 <= len(parts) <= 3 and all(part[0].isupper() for part in parts)


def _is_chinese_name(word: str) -> bool:
    import rjieba

    surnames = _lists()["chinese"]
    if not (2 <= len(word) <= 3 and word[0] in surnames):
        return len(word) in (3, 4) and word[:2] in surnames
    # Many ordinary words begin with a surname, as 方程 and 周长 do.
    tags = [tag for _, tag in rjieba.tag(word)]
    return len(tags) > 1 or tags[0].startswith(("nr", "x"))


@cache
def _lists() -> dict[str, frozenset[str]]:
    lists = tomllib.loads(files(__package__).joinpath("names.toml").read_text("utf-8"))
    return {script: frozenset(names.split()) for script, names in lists.items()}
