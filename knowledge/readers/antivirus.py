"""The operator's virus scanner, if there is one."""

import os
import shlex
import subprocess
import tempfile
import threading
from pathlib import Path, PurePosixPath

from knowledge.errors import BadFile
from knowledge.readers import SUFFIXES, child

SECONDS = 120


def scan(content: bytes, name: str, command: str, stop: threading.Event | None = None) -> None:
    """Runs `command` with a copy's path appended. Raises `BadFile` unless it exits with 0."""
    if not command.strip():
        return

    suffix = PurePosixPath(name).suffix.lower()
    try:
        words = [word.strip('"') for word in shlex.split(command, posix=os.name != "nt")]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "upload" + (suffix if suffix in SUFFIXES else ""))
            path.write_bytes(content)
            status = child.run([*words, str(path)], SECONDS, stop)
    except subprocess.TimeoutExpired:
        raise BadFile.of("file_scan_too_slow", name=name, seconds=SECONDS) from None
    except FileNotFoundError:
        raise BadFile.of("file_scan_not_found", name=name) from None
    except OSError as error:
        raise BadFile.of("file_scan_not_started", name=name, cause=error.strerror) from None
    except ValueError:
        raise BadFile.of("file_scan_bad_command", name=name) from None
    if status:
        raise BadFile.of("file_scan_failed", name=name, status=status)
