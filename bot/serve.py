"""`homeroom serve`: every configured platform, the scheduler and the web app, in one process."""

import asyncio
import contextlib
import logging
import math
import os
import signal
import socket
import sys
import time
from collections.abc import Awaitable, Callable, Generator

import uvicorn
from fastapi import FastAPI

from adapters.base import Adapter, SetupError, Sink
from adapters.web import WebAdapter
from bot.app import Homeroom, running, stop_signal
from bot.cli.auth import invitation
from bot.cluster.leader_election import LeaderElection
from bot.platforms import platforms
from bot.preload import preload
from bot.settings import Settings
from bot.stores import open_database
from bot.web import web_app
from memory.db import leases
from memory.people import credentials

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Generator[None]:
        # Uvicorn would raise the signal again when it stops, before our own work has drained.
        yield


async def serve(
    settings: Settings, ready: Callable[[Homeroom], Awaitable[None]] | None = None
) -> None:
    """Runs until interrupted, or until every platform has refused its settings.

    `ready` is awaited once the port is bound, before anything is served. If it is given, it must
    print the sign-in link itself.
    """
    adapters, stop = [*platforms(settings), WebAdapter()], stop_signal()
    async with contextlib.AsyncExitStack() as stack:
        listener, lead, deposed = None, None, None
        if settings.on_postgresql:
            listener = stack.enter_context(_listen(settings))
            database = open_database(settings)
            stack.callback(database.close)
            lead = LeaderElection(database, settings)
            if not await _wait_for_lead(lead, settings, listener, stop):
                return
            stack.push_async_callback(lead.release)
            stack.callback((deposed := asyncio.create_task(lead.keep())).cancel)
        may_send = lead.is_sure if lead else lambda: True
        app = await stack.enter_async_context(running(settings, adapters, may_send=may_send))
        listener = listener or stack.enter_context(_listen(settings))
        server = _server(web_app(app, settings))
        stack.callback(preload().cancel)
        _introduce(settings)
        database = app.services.database
        if ready:
            await ready(app)
        elif not await database.read(credentials.operator_has_signed_in):
            # On standard output, apart from the log.
            print(await invitation(database, settings, app.services.clock.now()), flush=True)
        if lead and settings.clustered and sys.platform != "win32":
            stack.callback(asyncio.create_task(_watch_for_freeze(lead)).cancel)
        web = asyncio.create_task(server.serve([listener]))
        connections = asyncio.create_task(_connect(adapters, app.intake))
        stopped = asyncio.create_task(stop.wait())
        ends = [web, connections, stopped, *filter(None, [deposed])]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        if deposed and deposed.done():
            _start_again("This serve has been replaced by another")
        if stop.is_set():
            await app.drain()
        server.should_exit = True
        stopped.cancel()
        connections.cancel()
        await web
        with contextlib.suppress(asyncio.CancelledError):
            await connections
    log.info("Stopped.")


async def _watch_for_freeze(lead: LeaderElection) -> None:
    """Restart if the process was frozen past its lease, so as not to repeat a new leader's sends.

    The loop keeps putting the alarm off, so it fires only if the event loop has stalled. Its
    handler then runs before the loop can go on with a send.
    """

    def woken(*_: object) -> None:
        if not lead.is_sure():
            _start_again("This serve stood still for longer than its lease")

    signal.signal(signal.SIGALRM, woken)
    try:
        while True:
            signal.setitimer(signal.ITIMER_REAL, leases.SECONDS - leases.RENEW_SECONDS - 1, 0.2)
            await asyncio.sleep(1)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _start_again(why: str) -> None:
    """Restart the whole process, as the platforms' libraries cannot be started twice in one."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, 0)  # The timer would outlive the exec.
    log.warning("%s, so it starts again.", why)
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _server(web: FastAPI) -> _Server:
    return _Server(uvicorn.Config(web, log_config=None, timeout_graceful_shutdown=2))


async def _wait_for_lead(
    lead: LeaderElection, settings: Settings, listener: socket.socket, stop: asyncio.Event
) -> bool:
    """Stand by until this process leads. False if it is stopped first."""
    if await lead.take():
        return True
    standby = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    standby.get("/healthz")(lambda: {"status": "standby", "connected": {}})
    standby.get("/{path:path}", status_code=503)(lambda: {"status": "standby"})
    server = _server(standby)
    web = asyncio.create_task(server.serve([listener.dup()]))
    if settings.clustered:
        log.info("Another serve holds the platforms, so this one stands by.")
    # Outside a cluster there is no standby, so wait only for a dead process's lease to run out.
    until = math.inf if settings.clustered else time.monotonic() + leases.SECONDS + 1
    try:
        while not stop.is_set():
            await asyncio.sleep(0.5)
            if await lead.take():
                return True
            if time.monotonic() > until:
                raise SetupError(
                    "Another Homeroom is already running on this HOMEROOM_DATABASE_URL."
                )
        return False
    finally:
        server.should_exit = True
        await web


async def _connect(adapters: list[Adapter], sink: Sink) -> None:
    # Stop once every real platform has failed. The web adapter never fails, so it does not count.
    working = {adapter for adapter in adapters if not isinstance(adapter, WebAdapter)}

    async def connect(adapter: Adapter) -> None:
        try:
            await adapter.run(sink)
        except SetupError as error:
            working.remove(adapter)
            if not working:
                raise
            log.error("%s", error)

    await asyncio.gather(*map(connect, adapters))
    await asyncio.Event().wait()


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0].lower()
        raise SetupError(
            f"Cannot listen on HOMEROOM_HOST {settings.host} "
            f"and HOMEROOM_PORT {settings.port}: {reason}."
        ) from None


def _introduce(settings: Settings) -> None:
    log.info("Homeroom is up at http://%s:%d/healthz.", settings.host, settings.port)
    log.info("Data is in %s. New classes keep %s time.", settings.data_dir, settings.timezone)
    if not settings.has_platform:
        log.warning("No platform is set up, so no chat can reach it: see .env.example.")
    if not settings.endpoints():
        log.info("No model is set up (HOMEROOM_LLM_BASE_URL), so answers quote the materials.")
