"""Runs a parser in a process of its own, so that a bad file costs only that process."""

import json
import logging
import math
import os
import pkgutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from knowledge.errors import BadFile
from knowledge.readers.limits import unreadable

log = logging.getLogger(__name__)

MAX_MEMORY_MEGABYTES = 2500
SECONDS = 180
OCR_SECONDS = 1200
SCANNED_BOOK_SECONDS = 3600

_INHERITED = (
    *("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR"),
    *("LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONHOME", "OMP_NUM_THREADS"),
)
# How far a reader's priority is below that of the process that started it.
NICENESS = 10
# Whether this process is a reader.
inside = False


class Stopped(Exception):
    """Nobody is waiting for the result any more."""


def environment() -> dict[str, str]:
    """The environment variables that a program needs to start, without the operator's keys."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}


def isolated(
    parser: str,
    content: bytes,
    name: str,
    seconds: float,
    *arguments: object,
    stop: threading.Event | None = None,
) -> Any:
    """Run `parser` ("module:function") and return its result through JSON. Raises `BadFile`.

    It is called with the content, the name and `arguments`. Setting `stop` kills it.
    """
    if inside:
        return pkgutil.resolve_name(parser)(content, name, *arguments)
    request = json.dumps([os.getpid(), seconds, parser, name, *arguments])
    command = [sys.executable, "-P", "-m", "knowledge.readers.worker", request]
    env = environment() | {"PYTHONPATH": str(Path(__file__).parents[2])}
    try:
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as returned:
            given.write(content)
            given.seek(0)
            run(command, seconds, stop, MAX_MEMORY_MEGABYTES, given, returned, env)
            returned.seek(0)
            reply = json.load(returned)
    except subprocess.TimeoutExpired:
        log.warning("A file's reader was stopped after %g seconds.", seconds)
        raise BadFile.of("file_too_slow", name=name, seconds=seconds) from None
    except MemoryError:
        raise out_of_memory(name) from None
    except OSError as error:
        raise unreadable(name, error) from error
    except ValueError:
        log.warning("A file's reader ended without an answer.")
        raise BadFile.of("file_reader_stopped", name=name, limit=MAX_MEMORY_MEGABYTES) from None
    if "error" in reply:
        raise BadFile(*reply["error"])
    return reply["result"]


def run(
    command: list[str],
    seconds: float,
    stop: threading.Event | None,
    megabytes: float = math.inf,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stdout: IO[bytes] | int = subprocess.DEVNULL,
    env: dict[str, str] | None = None,
) -> int:
    """Run a program at low priority, and return its exit status.

    It is killed, with any that it started, on `TimeoutExpired`, `MemoryError` or `Stopped`.
    """
    import psutil

    stop, deadline = stop or threading.Event(), time.monotonic() + seconds
    with subprocess.Popen(
        command,
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        env=env or environment(),
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    ) as process:
        try:
            if os.name != "nt":
                with suppress(psutil.Error):
                    psutil.Process(process.pid).nice(min(psutil.Process().nice() + NICENESS, 19))
            while (status := process.poll()) is None:
                with suppress(psutil.Error):
                    child = psutil.Process(process.pid)
                    # On Windows an environment's python.exe only starts the real one.
                    family = [child, *(child.children() if os.name == "nt" else ())]
                    if sum(one.memory_info().rss for one in family) > megabytes * 2**20:
                        raise MemoryError
                if time.monotonic() > deadline:
                    raise subprocess.TimeoutExpired(command, seconds)
                if stop.wait(0.02):
                    raise Stopped
            return status
        finally:
            if process.poll() is None:
                with suppress(psutil.Error):
                    for one in psutil.Process(process.pid).children(recursive=True):
                        one.kill()
                process.kill()


def out_of_memory(name: str) -> BadFile:
    return BadFile.of("file_too_much_memory", name=name, limit=MAX_MEMORY_MEGABYTES)
