"""The school's web app on loopback, with clients and a real browser that are signed in to it."""

import asyncio
import contextlib
import os
import shutil
import socket

import httpx
import pytest
import uvicorn

from bot.settings import Settings
from bot.web import web_app
from bot.web.access import COOKIE
from memory.people import credentials
from memory.people.credentials import OPERATOR

TUTOR = "telegram:3"
PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 860}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Console:
    def __init__(self, school, stack):
        self.school, self._stack = school, stack
        self._browser = None
        # What pages complained of: script errors and breaches of the security policy.
        self.errors = []

    async def start(self):
        listener = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.web = web_app(self.school.app, Settings(**self.school.settings | {"port": port}))
        server = uvicorn.Server(
            uvicorn.Config(self.web, log_config=None, timeout_graceful_shutdown=1)
        )
        server.capture_signals = contextlib.nullcontext
        self._stack.push_async_callback(
            asyncio.wait, [asyncio.create_task(server.serve([listener]))]
        )
        self._stack.callback(setattr, server, "should_exit", True)

    async def secret(self, kind, who=OPERATOR):
        database, now = self.school.app.services.database, self.school.clock.now()
        return await database.write(credentials.issue, kind, who, now)

    async def client(self, who=OPERATOR):
        """With a session, its CSRF token and an API token; for None, with nothing."""
        headers = {}
        if who:
            session = await self.secret("session", who)
            headers = {
                "Cookie": f"{COOKIE}={session}",
                "X-CSRF-Token": credentials.digest(f"csrf/{session}"),
                "Authorization": f"Bearer {await self.secret('token', who)}",
            }
        client = httpx.AsyncClient(base_url=self.url, headers=headers, timeout=60, trust_env=False)
        return await self._stack.enter_async_context(client)

    async def page(self, who=OPERATOR, **options):
        """A Playwright page. `options` are a context's: viewport, locale, color_scheme."""
        from playwright.async_api import async_playwright

        if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
        if self._browser is None:
            playwright = await self._stack.enter_async_context(async_playwright())
            self._browser = await playwright.chromium.launch(executable_path=chromium, args=_QUIET)
            self._stack.push_async_callback(self._browser.close)
        context = await self._browser.new_context(
            base_url=self.url, **{"viewport": DESKTOP} | options
        )
        if who:
            session = await self.secret("session", who)
            await context.add_cookies([{"name": COOKIE, "value": session, "url": self.url}])
        page = await context.new_page()
        page.on("pageerror", self.errors.append)
        page.on(
            "console",
            lambda said: "Content Security" in said.text and self.errors.append(said.text),
        )
        return page


@pytest.fixture
async def console(school):
    """Ask for it after `model`: it serves the Homeroom that is running at the time."""
    async with contextlib.AsyncExitStack() as stack:
        console = Console(school, stack)
        await console.start()
        yield console
    assert console.errors == []
