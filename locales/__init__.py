"""All of Homeroom's wording for students and tutors: in chats, in the console and about files.

Each language has a folder of TOML files. A key is unique across the files of its language.
"""

import tomllib
from functools import cache
from importlib.resources import files

LANGUAGES = ("en", "zh")


@cache
def catalogue(language: str) -> dict[str, str]:
    topics = files(__package__).joinpath(language).iterdir()
    return tomllib.loads("\n".join(topic.read_text("utf-8") for topic in topics))


def text(language: str, key: str, /, **values: object) -> str:
    """A sentence as plain text, with its blanks filled in."""
    return catalogue(language)[key].format(**values)
