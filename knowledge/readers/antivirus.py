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

    def refused(english: str, chinese: str) -> BadFile:
        return BadFile(
            f"{name} was refused: the virus scan {english}.", f"{name} 被拒收：病毒扫描{chinese}。"
        )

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
        raise refused(f"took more than {SECONDS} seconds", f"超过了 {SECONDS} 秒") from None
    except FileNotFoundError:
        raise refused("program was not found", "程序不存在") from None
    except OSError as error:
        raise refused(
            f"could not be started: {error.strerror}", f"无法启动（{error.strerror}）"
        ) from None
    except ValueError:
        raise refused("command has an unclosed quote", "命令中有未闭合的引号") from None
    if status:
        raise refused(f"did not pass it (exit status {status})", f"未通过（退出状态 {status}）")
