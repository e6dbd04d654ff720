"""What a fault run breaks: its own disk, PostgreSQL, Chroma and Homeroom processes."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import aiohttp

from tests.support.process import Operator
from tests.support.services import free_port

# SIGUSR1 sets the process's wall clock back an hour, and SIGUSR2 puts it right.
LAUNCH = """
import signal, time, time_machine
clock = time_machine.travel(time.time()).start()
signal.signal(signal.SIGUSR1, lambda *_: clock.shift(-3600))
signal.signal(signal.SIGUSR2, lambda *_: clock.shift(3600))
from bot.cli import main
main()
"""


async def until(condition, what, seconds=120):
    try:
        async with asyncio.timeout(seconds):
            while not (result := await _value(condition())):  # noqa: ASYNC110
                await asyncio.sleep(0.1)
    except TimeoutError:
        raise AssertionError(f"Waited {seconds} s in vain for {what}.") from None
    return result


async def _value(result):
    return await result if asyncio.iscoroutine(result) else result


class Disk:
    """A small tmpfs, or a plain folder and the reason where mounting is refused."""

    def __init__(self, folder, megabytes):
        self.folder = folder
        folder.mkdir()
        command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=755", "tmpfs", folder]
        try:
            result = subprocess.run(command, capture_output=True, text=True)
            self.refusal = (result.stderr or "refused").splitlines()[0] if result.returncode else ""
        except OSError as error:
            self.refusal = str(error)

    def fill(self):
        assert os.path.ismount(self.folder)
        with (self.folder / "ballast").open("ab", buffering=0) as ballast:
            for size in (2**20, 4096):
                with contextlib.suppress(OSError):
                    while True:
                        ballast.write(bytes(size))

    def free(self):
        (self.folder / "ballast").unlink()

    def close(self):
        if not self.refusal:
            subprocess.run(["umount", "--lazy", self.folder], check=True)


def postgres_programs():
    found = sorted(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), key=lambda path: float(path.parts[-3])
    )
    program = found[-1] if found else shutil.which("pg_ctl")
    return program and Path(program).parent


class Postgres:
    def __init__(self, folder, logs):
        self._folder, self._log, self._port = folder, logs / "postgres.txt", free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        # PostgreSQL refuses to run as root.
        self._owner = {"user": "postgres", "group": "postgres"} if os.getuid() == 0 else {}
        folder.mkdir()
        if self._owner:
            shutil.chown(folder, **self._owner)

    async def _run(self, program, *arguments):
        with self._log.open("ab") as log:
            command = [postgres_programs() / program, "-D", self._folder, *arguments]
            process = await asyncio.create_subprocess_exec(
                *command, stdout=log, stderr=log, cwd="/", **self._owner
            )
        return await process.wait()

    async def create(self):
        assert await self._run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8") == 0
        await self.start()

    async def start(self):
        """Unless it is running."""
        options = f"-p {self._port} -h 127.0.0.1 -k '' -c max_wal_size=64 -c min_wal_size=32"
        if await self._run("pg_ctl", "status"):
            assert await self._run("pg_ctl", "-o", options, "-w", "start") == 0

    async def stop(self):
        """As a crash does: with no checkpoint, and no goodbye to clients."""
        await self._run("pg_ctl", "-m", "immediate", "stop")


class Chroma:
    def __init__(self, folder, logs):
        self._folder, self._log, self._port = folder, logs / "chroma.txt", free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self._process = None

    async def start(self):
        command = [Path(sys.executable).with_name("chroma"), "run", "--path", self._folder]
        command += ["--host", "127.0.0.1", "--port", str(self._port)]
        with self._log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                *command, stdout=log, stderr=log, env=os.environ | {"ANONYMIZED_TELEMETRY": "0"}
            )
        await until(lambda: _get(f"{self.url}/api/v2/heartbeat"), "Chroma")

    async def stop(self):
        if self._process and self._process.returncode is None:
            self._process.kill()
            await self._process.wait()


class Node(Operator):
    """A `serve` or a `worker`, with a log, a port and a data folder of its own."""

    def __init__(self, command, folder, settings):
        folder.mkdir()
        super().__init__(folder)
        self.command = command
        self.settings |= settings
        self._starts = 0

    async def start(self):
        launch = [sys.executable, "-c", LAUNCH, self.command]
        with (self.folder / "log").open("ab") as log:
            self._starts = self.log.count("The worker is ready")
            self.process = await asyncio.create_subprocess_exec(
                *launch, stdout=log, stderr=log, **self._options({})
            )

    async def state(self):
        """Is "leading", "standby" or "working" once the process is up."""
        assert self.process.returncode is None, f"{self.folder.name} ended: {self.log[-500:]}"
        if self.command == "worker":
            return self.log.count("The worker is ready") > self._starts and "working"
        health = await _get(f"http://127.0.0.1:{self.settings['port']}/healthz")
        return health and ("standby" if health["status"] == "standby" else "leading")

    async def close(self):
        if self.process and self.process.returncode is None:
            await self.kill()


async def _get(url):
    with contextlib.suppress(aiohttp.ClientError, TimeoutError):
        async with asyncio.timeout(2), aiohttp.request("GET", url) as response:
            return await response.json()
    return None
