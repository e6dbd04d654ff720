"""The operator's virus scanner, if there is one."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path, PurePosixPath

from knowledge.errors import BadFile
from knowledge.readers import SUFFIXES
from knowledge.readers.child import environment

SECONDS = 120


def scan(content: bytes, name: str, command: str) -> None:
    """Runs `command` with a copy's path appended. A file that was not passed is refused."""
    if not command.strip():
        return
    refused = f"{name} was refused: the virus scan"
    suffix = PurePosixPath(name).suffix.lower()
    try:
        words = [word.strip('"') for word in shlex.split(command, posix=os.name != "nt")]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "upload" + (suffix if suffix in SUFFIXES else ""))
            path.write_bytes(content)
            status = subprocess.call(
                [*words, str(path)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment(),
                timeout=SECONDS,
            )
    except subprocess.TimeoutExpired:
        raise BadFile(f"{refused} took more than {SECONDS} seconds.") from None
    except FileNotFoundError:
        raise BadFile(f"{refused} program was not found.") from None
    except OSError as error:
        raise BadFile(f"{refused} could not be started: {error.strerror}.") from None
    except ValueError:
        raise BadFile(f"{refused} command has an unclosed quote.") from None
    if status:
        raise BadFile(f"{refused} did not pass it (exit status {status}).")
