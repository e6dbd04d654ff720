"""Loads a model's instructions: the operator's own file if there is one, else the shipped one."""

import logging
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

from knowledge.errors import BadFile
from knowledge.readers.encoding import decode

log = logging.getLogger(__name__)

MAX_BYTES = 100_000
# Instructions that have been renamed. An operator's file under the old name still counts.
_OLD_NAMES = {"specialist": "ladder"}


@cache
def shipped(name: str) -> str:
    return files("graph").joinpath("instructions", f"{name}.md").read_text("utf-8")


def prompt(name: str, folder: Path | None) -> str:
    if folder is None:
        return shipped(name)
    path = folder / f"{name}.md"
    try:
        if name in _OLD_NAMES and not path.exists():
            path = folder / f"{_OLD_NAMES[name]}.md"
        found = path.stat()
    except FileNotFoundError:
        return shipped(name)
    except OSError:
        return _own(path, 0, 0) or shipped(name)
    return _own(path, found.st_size, found.st_ctime_ns) or shipped(name)


@lru_cache(maxsize=256)
def _own(path: Path, size: int, _changed: int) -> str | None:
    """Cached for each version of a file, so an edit counts at once and a fault is logged once."""
    try:
        if size > MAX_BYTES:
            raise BadFile(f"{path.name} is over {MAX_BYTES // 1000} kB.")
        if (text := decode(path.read_bytes(), path.name)).strip():
            return text
        problem = f"{path.name} is empty."
    except BadFile as error:
        problem = str(error)
    except OSError as error:
        problem = f"{path.name} cannot be read: {error.strerror}."
    log.warning("Using the shipped prompt instead of the one in %s. %s", path.parent, problem)
    return None
