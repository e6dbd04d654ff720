"""One open socket to the OneBot client, and nonebot's API calls over it."""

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


class Link:
    def __init__(self, socket: WebSocket, me: str) -> None:
        self.socket, self.me = socket, me
        sdk = host(v11.Adapter)
        # By default all connections in the process share one store.
        self._results = sdk._result_store = ResultStore()
        request = Request("GET", "ws://homeroom/")
        sdk.connections[me] = FastAPIWebSocket(request=request, websocket=socket)
        self._bot = v11.Bot(sdk, me)

    async def call(self, action: str, seconds: float = 10, /, **params: Any) -> Any:
        """Raises `Refused`, `OutcomeUnknown`, or `RetryLater` if the request never left."""
        try:
            return await self._bot.call_api(action, _timeout=seconds, **params)
        except v11.ActionFailed as failure:
            raise Refused(failure.info) from None
        except v11.NetworkError:
            raise OutcomeUnknown("the OneBot client did not answer") from None
        except Exception as failure:
            raise RetryLater(f"the OneBot socket is closed ({type(failure).__name__})") from None

    def answered(self, result: Json) -> None:
        echo = str(result.get("echo"))
        waiting = self._results._futures.get(int(echo)) if echo.isdecimal() else None
        if waiting and not waiting.done():
            waiting.set_result(result)

    def closed(self) -> None:
        """Fail the calls that are under way, which would otherwise wait out their time."""
        for waiting in self._results._futures.values():
            if not waiting.done():
                waiting.set_exception(v11.NetworkError())
