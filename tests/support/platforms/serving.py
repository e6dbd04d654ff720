"""A whole Homeroom in this process, on one stage."""

import asyncio
import contextlib
import socket

import uvicorn
from starlette.applications import Starlette

from bot.app import running
from bot.settings import Settings


@contextlib.asynccontextmanager
async def served(folder, stage, adapter, clock=None, **settings):
    settings = Settings(data_dir=folder, embedding_model="none", limits="off", **settings)
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=adapter.routes()), log_config=None))
    server.capture_signals = contextlib.nullcontext
    listener = socket.create_server(("127.0.0.1", 0))
    async with running(settings, [adapter], clock=clock, grace=0) as app:
        web = asyncio.create_task(server.serve([listener]))
        receiving = asyncio.create_task(adapter.run(app.intake))
        try:
            await stage.attach(listener.getsockname()[1])
            yield app
        finally:
            receiving.cancel()
            server.should_exit = True
            await asyncio.gather(receiving, web, return_exceptions=True)
