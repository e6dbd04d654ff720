"""Runs a parser in a process of its own, so that a bad file costs only that process."""

import faulthandler
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

from knowledge.errors import BadFile, Reason
from knowledge.readers.limits import broken, check_text, unreadable

MAX_MEMORY_MEGABYTES = 2500
SECONDS = 180
OCR_SECONDS = 1200
SCANNED_BOOK_SECONDS = 3600

_INHERITED = (
    *("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR"),
    *("LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONHOME", "OMP_NUM_THREADS"),
)
_running = threading.BoundedSemaphore(2)


def environment() -> dict[str, str]:
    """The environment variables that a program needs to start, without the operator's keys."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}


def isolated(parser: str, content: bytes, name: str, seconds: float) -> Any:
    """Run `parser` ("module:function") and return its result through JSON. Raises `BadFile`."""
    command = [sys.executable, "-P", "-m", __name__, parser, json.dumps(name), str(seconds)]
    root = {"PYTHONPATH": str(Path(__file__).parents[2])}
    try:
        with _running, tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as returned:
            given.write(content)
            given.seek(0)
            with subprocess.Popen(
                command,
                stdin=given,
                stdout=returned,
                stderr=subprocess.DEVNULL,
                env=environment() | root,
            ) as process:
                _watch(process, name, seconds)
            returned.seek(0)
            reply = json.load(returned)
    except OSError as error:
        raise unreadable(name, error) from error
    except ValueError:
        raise BadFile.of("file_reader_stopped", name=name, limit=MAX_MEMORY_MEGABYTES) from None
    if "error" in reply:
        raise BadFile(*reply["error"])
    return reply["result"]


def _watch(process: "subprocess.Popen[bytes]", name: str, seconds: float) -> None:
    import psutil

    deadline = time.monotonic() + seconds
    family: list[psutil.Process] = []
    try:
        while process.poll() is None:
            with suppress(psutil.Error):
                child = psutil.Process(process.pid)
                # On Windows an environment's python.exe only starts the real one.
                family = [child, *(child.children() if os.name == "nt" else ())]
                if sum(one.memory_info().rss for one in family) > MAX_MEMORY_MEGABYTES * 2**20:
                    raise _out_of_memory(name)
            if time.monotonic() > deadline:
                raise BadFile.of("file_too_slow", name=name, seconds=seconds)
            time.sleep(0.02)
    finally:
        if process.poll() is None:
            for one in family[1:]:
                with suppress(psutil.Error):
                    one.kill()
            process.kill()


def _out_of_memory(name: str) -> BadFile:
    return BadFile.of("file_too_much_memory", name=name, limit=MAX_MEMORY_MEGABYTES)


def _main(parser: str, name: str, seconds: float) -> None:
    # This ends the process even if its parent was killed.
    faulthandler.dump_traceback_later(seconds + 5, exit=True)
    # What a library prints must not mix with the reply.
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        result = pkgutil.resolve_name(parser)(sys.stdin.buffer.read(), name)
        reply = json.dumps({"result": result}, default=astuple, ensure_ascii=False)
        check_text(len(reply) // 2, name)
    except BadFile as error:
        reply = json.dumps({"error": error.reason})
    except MemoryError:
        reply = json.dumps({"error": _out_of_memory(name).reason})
    except ImportError as error:
        reason = Reason.of("file_missing_component", name=name, cause=error)
        reply = json.dumps({"error": reason})
    except Exception:
        reply = json.dumps({"error": broken(name).reason})
    with out:
        out.write(reply.encode(errors="replace"))


if __name__ == "__main__":
    _main(sys.argv[1], json.loads(sys.argv[2]), float(sys.argv[3]))
