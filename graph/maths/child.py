"""Keeps sympy in a process of its own, because a thread that runs away cannot be stopped."""

import asyncio
import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from graph.maths.notation import MathsError

SECONDS = 3.0
LOADING_SECONDS = 20.0
INHERITED = ("PATH", "SYSTEMROOT", "HOME", "USERPROFILE", "LOCALAPPDATA", "TEMP", "TMPDIR")


class _Child:
    """Served by one thread and no event loop, so any loop on any system can use it."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.thread = ThreadPoolExecutor(1, "maths")
        self.running: threading.Event | None = None

    def kill(self) -> None:
        if process := self.process:
            process.kill()

    def close(self) -> None:
        if process := self.process:
            self.process = None
            with contextlib.suppress(OSError), process:
                process.kill()

    def line(self, seconds: float) -> Any:
        assert self.process and self.process.stdout
        timer = threading.Timer(seconds, self.kill)
        timer.daemon = True
        timer.start()
        try:
            return json.loads(self.process.stdout.readline())
        finally:
            timer.cancel()

    def exchange(self, request: bytes, cancelled: threading.Event) -> Any:
        if self.process and self.process.poll() is not None:
            self.close()
        try:
            self.process = self.process or subprocess.Popen(
                [sys.executable, "-P", "-m", "graph.maths.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={name: os.environ[name] for name in INHERITED if name in os.environ}
                | {"PYTHONPATH": str(Path(__file__).parents[2]), "OPENBLAS_NUM_THREADS": "1"},
            )
            self.running = cancelled
            if cancelled.is_set():
                return None
            assert self.process.stdin
            self.process.stdin.write(request)
            self.process.stdin.flush()
            self.line(LOADING_SECONDS)  # loading libraries does not count against the limit
            return self.line(SECONDS)
        except (OSError, ValueError):
            self.close()
            return {"error": f"The calculator stopped: a job may take {SECONDS:g} seconds at most."}
        finally:
            self.running = None
            if cancelled.is_set():
                self.close()


_child = _Child()
atexit.register(_child.close)


async def ask(job: str, *arguments: Any) -> Any:
    """The result of one of the worker's jobs, or MathsError."""
    request = json.dumps([job, *arguments]).encode() + b"\n"
    cancelled = threading.Event()
    try:
        async with asyncio.timeout(LOADING_SECONDS + SECONDS):
            reply = await asyncio.wrap_future(
                _child.thread.submit(_child.exchange, request, cancelled)
            )
    except (asyncio.CancelledError, TimeoutError) as error:
        cancelled.set()
        if _child.running is cancelled:
            _child.kill()
        if isinstance(error, TimeoutError):
            raise MathsError("The calculator is busy. Try again in a moment.") from None
        raise
    if "error" in reply:
        raise MathsError(reply["error"])
    return reply["result"]
