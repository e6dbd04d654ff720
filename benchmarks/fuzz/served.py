"""`homeroom serve`, which answers each line of input with its event loop's longest stretch."""

import asyncio
import gc
import os
import sys

from benchmarks.fuzz.cpu import Stretches
from bot import logs
from bot.app import Homeroom
from bot.cli import GC_THRESHOLD, _settings
from bot.serve import serve


async def main() -> None:
    settings, loop, lines = _settings(), asyncio.get_running_loop(), asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
    logs.set_up(timestamps=True, settings=settings)

    async def report(app: Homeroom) -> None:
        with Stretches() as stretches:
            while await lines.readline():
                await app.settle()
                print(stretches.take(), flush=True)
        os._exit(0)

    async def ready(app: Homeroom) -> None:
        reports.append(asyncio.create_task(report(app)))

    reports: list[asyncio.Task[None]] = []
    await serve(settings, ready)


gc.set_threshold(GC_THRESHOLD)
asyncio.run(main())
