"""CPU for a streamed model call with 200 in flight: python -m benchmarks.model_client"""

import asyncio
import multiprocessing
import time
from collections.abc import AsyncIterator
from importlib import import_module
from multiprocessing.connection import Connection

from graph.models import Endpoint, Models

IN_FLIGHT, ROUNDS, CHUNKS = 200, 3, 20


def serve(pipe: Connection) -> None:
    async def pieces(_: object) -> AsyncIterator[str]:
        for _ in range(CHUNKS):
            await asyncio.sleep(0.05)
            yield "Factor it, then solve. "

    async def run() -> None:
        async with import_module("tests.support.fakes.model").FakeModel(pieces) as fake:
            pipe.send((fake.url, fake.key))
            await asyncio.to_thread(pipe.recv)

    asyncio.run(run())


async def measure(url: str, key: str) -> None:
    models = Models({"main": Endpoint(url, key, "m", "HOMEROOM_LLM")})
    await models.check()

    async def preview(_: str) -> None:
        pass

    async def student() -> None:
        for _ in range(ROUNDS):
            if not await models.text("main", [("user", "Why? " * 600)], preview):
                raise RuntimeError("A call failed.")

    started = time.process_time()
    await asyncio.gather(*(student() for _ in range(IN_FLIGHT)))
    print(f"{(time.process_time() - started) * 1000 / IN_FLIGHT / ROUNDS:.1f} ms of CPU a call")
    await models.close()


if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,)).start()
    try:
        asyncio.run(measure(*ours.recv()))
    finally:
        ours.send(None)
