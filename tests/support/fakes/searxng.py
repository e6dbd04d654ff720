"""A SearXNG server on loopback."""

import asyncio

from aiohttp import web


class FakeSearxng:
    """`reply` is a list of results, an HTTP status, raw bytes, or None to hang."""

    def __init__(self, reply=()):
        self.reply = reply
        self.requests = []

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get("/{path:.*}", self._search)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()

    async def _search(self, request):
        self.requests.append(dict(request.query))
        if request.path != "/search":
            return web.Response(status=404)
        if self.reply is None:
            await asyncio.Event().wait()
        if isinstance(self.reply, int):
            return web.Response(status=self.reply)
        if isinstance(self.reply, bytes):
            return web.Response(body=self.reply)
        return web.json_response({"query": request.query["q"], "results": list(self.reply)})
