"""Homeroom as an operator runs it: a real process, set up through its environment."""

import asyncio
import os
import subprocess
import sys

import pytest

from tests.support.paths import ROOT
from tests.support.services import free_port

# The second line moves the process's clock ahead by its first argument.
LAUNCH = """
import sys, time, time_machine
time_machine.travel(time.time() + float(sys.argv.pop(1))).start()
from bot.cli import main
main()
"""


class Operator:
    def __init__(self, folder):
        self.folder = folder
        self.settings = {
            "data_dir": folder / "data",
            "embedding_model": "none",
            "timezone": "UTC",
            "port": free_port(),
        }
        self.process = None
        # Where `serve` prints its sign-in link; by default, to this process's output.
        self.stdout = None

    def _options(self, settings):
        given = {f"HOMEROOM_{k.upper()}": str(v) for k, v in (self.settings | settings).items()}
        return {"cwd": self.folder, "env": {**os.environ, **given, "PYTHONPATH": str(ROOT)}}

    def run(self, *arguments, stdin="", ahead=0, **settings):
        return subprocess.run(
            [sys.executable, "-c", LAUNCH, str(ahead), *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=170,
            **self._options(settings),
        )

    async def serve(self, ahead=0, **settings):
        self.settings |= settings
        with (self.folder / "log").open("ab") as log:
            self.process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-c", LAUNCH, str(ahead), "serve"),
                stdout=self.stdout,
                stderr=log,
                **self._options({}),
            )

    async def kill(self):
        self.process.kill()
        await self.process.wait()

    async def stop(self):
        self.process.terminate()
        return await self.process.wait()

    @property
    def log(self):
        return (self.folder / "log").read_text("utf-8")


@pytest.fixture
async def operator(tmp_path):
    operator = Operator(tmp_path)
    yield operator
    if operator.process and operator.process.returncode is None:
        await operator.kill()
