"""One open socket to the OneBot client, nonebot's API calls over it, and whether it answers."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

from nonebot.adapters.onebot import v11
from nonebot.adapters.onebot.store import ResultStore
from nonebot.drivers import Request
from nonebot.drivers.fastapi import FastAPIWebSocket
from starlette.websockets import WebSocket

from adapters.base import OutcomeUnknown, RetryLater
from adapters.nonebot_host import host
from adapters.onebot.parse import Json
from adapters.onebot.refusal import Refused

# When a call has waited this long, the client is asked for its status. If that waits as long, the
# client is frozen. Both fit inside a send's time, so a message's second try is not wasted on it.
PATIENCE_SECONDS = 5.0


class Link:
    def __init__(
        self, socket: WebSocket, me: str, changed: Callable[[], None] = lambda: None
    ) -> None:
        """`changed` is called when the client freezes or thaws."""
        self.socket, self.me = socket, me
        # True while the socket is open but nothing is answered.
        self.frozen = False
        self._changed = changed
        self._is_closed = False
        self._probe: asyncio.Task[None] | None = None
        sdk = host(v11.Adapter)
        # By default all connections in the process share one store.
        self._results = sdk._result_store = ResultStore()
        request = Request("GET", "ws://homeroom/")
        sdk.connections[me] = FastAPIWebSocket(request=request, websocket=socket)
        self._bot = v11.Bot(sdk, me)

    async def call(self, action: str, seconds: float = 10, /, **params: Any) -> Any:
        """Raises `Refused`, `OutcomeUnknown`, or `RetryLater` if the request never left."""
        if self.frozen:
            raise RetryLater("the OneBot client has stopped answering")
        doubt = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._doubt)
        try:
            return await self._call(action, seconds, **params)
        except OutcomeUnknown:
            self._doubt()
            raise
        finally:
            doubt.cancel()

    async def _call(self, action: str, seconds: float, /, **params: Any) -> Any:
        try:
            # nonebot's own limit leaves out the writing, which blocks if the client reads nothing.
            async with asyncio.timeout(seconds):
                return await self._bot.call_api(action, _timeout=seconds, **params)
        except v11.ActionFailed as failure:
            raise Refused(failure.info) from None
        except (v11.NetworkError, TimeoutError):
            raise OutcomeUnknown("the OneBot client did not answer") from None
        except Exception as failure:
            raise RetryLater(f"the OneBot socket is closed ({type(failure).__name__})") from None

    def _doubt(self) -> None:
        if not self._is_closed and (self._probe is None or self._probe.done()):
            self._probe = asyncio.create_task(self._ask_until_answered())

    async def _ask_until_answered(self) -> None:
        with contextlib.suppress(Refused, RetryLater):
            while True:
                try:
                    await self._call("get_status", PATIENCE_SECONDS)
                    return
                except OutcomeUnknown:
                    self._set_frozen(True)

    def _set_frozen(self, frozen: bool) -> None:
        if frozen != self.frozen:
            self.frozen = frozen
            self._changed()

    def answered(self, result: Json) -> None:
        self._set_frozen(False)
        echo = str(result.get("echo"))
        waiting = self._results._futures.get(int(echo)) if echo.isdecimal() else None
        if waiting and not waiting.done():
            waiting.set_result(result)

    def closed(self) -> None:
        """Fail the calls that are under way, which would otherwise wait out their time."""
        self._is_closed = True
        if self._probe:
            self._probe.cancel()
        for waiting in self._results._futures.values():
            if not waiting.done():
                waiting.set_exception(v11.NetworkError())
