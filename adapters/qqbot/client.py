"""The SDK, set up for one bot and kept away from nonebot's global state and webhook routes."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from nonebot.adapters.qq import Adapter, Bot
from nonebot.adapters.qq.config import BotInfo, Config, Intents
from nonebot.adapters.qq.exception import ActionFailed, ApiNotAvailable
from nonebot.adapters.qq.models import Payload
from nonebot.drivers import HTTPClientSession, Request, Response, httpx, websockets

from adapters.base import SetupError
from adapters.nonebot_host import host

# An unknown app, a wrong secret, and a bot that does not exist.
_BAD_CREDENTIALS = (100007, 100016, 10004)
_ADDRESS_NOT_LISTED = 11298


class Refused(Exception):
    """QQ's error code, without its message, which can repeat what a student wrote."""

    def __init__(self, code: int) -> None:
        super().__init__(f"QQ error {code}")
        self.code = code


def error_code(content: str | bytes | None) -> int:
    try:
        body = json.loads(content or "{}")
        return int(body.get("code") or body.get("err_code") or 0)
    except (ValueError, TypeError, AttributeError):
        return 0


class _Bot(Bot):
    async def handle_event(self, event: Any) -> None:
        """Events go to our sink, not to nonebot's matchers."""


class Client(Adapter):
    bot: Bot
    _stand_in = False
    _session: HTTPClientSession | None = None

    @classmethod
    def of(cls, app_id: str, secret: str, api_url: str) -> "Client":
        root = api_url.rstrip("/")
        bases = {"qq_api_base": f"{root}/", "qq_auth_base": f"{root}/app/getAppAccessToken"}
        client = host(cls, httpx.Mixin, websockets.Mixin)
        # Replaced whole, so that nonebot's own environment variables cannot redirect the secret.
        client.qq_config = Config.model_validate(bases if root else {})
        client._stand_in = bool(root)
        wanted = ("c2c_group_at_messages", "interaction", "group_members")
        intents = Intents(**{name: name in wanted for name in Intents.model_fields})
        client.bot = _Bot(client, app_id, BotInfo(id=app_id, secret=secret, intent=intents))
        return client

    @staticmethod
    def data_to_payload(bot: Bot, data: str | bytes) -> Payload:
        """Drops half surrogates. The SDK refuses them, and QQ would resend the event for ever."""
        whole = json.dumps(json.loads(data), ensure_ascii=False).encode(errors="ignore")
        return Adapter.data_to_payload(bot, whole)

    @asynccontextmanager
    async def keep_alive(self) -> AsyncIterator[None]:
        """Shares connections between calls. The SDK would open a new one for each."""
        async with httpx.Session() as self._session:
            try:
                yield
            finally:
                self._session = None

    def bot_connect(self, bot: Any) -> None:
        """Nothing is registered with nonebot."""

    async def request(self, setup: Request) -> Response:
        """Tells wrong settings from an outage, which the SDK reports alike."""
        setup.timeout = 20
        send = self._session.request if self._session else super().request
        response = await send(setup)
        code = error_code(response.content)
        if setup.url == self.get_auth_base():
            if code in _BAD_CREDENTIALS or response.status_code == 401:
                raise SetupError(
                    "QQ refused HOMEROOM_QQ_APP_ID and HOMEROOM_QQ_APP_SECRET; "
                    "copy both again from q.qq.com."
                )
            if self._stand_in and response.status_code in (404, 405):
                raise SetupError("HOMEROOM_QQ_API_URL must be the root of a QQ bot API server.")
        elif code == _ADDRESS_NOT_LISTED:
            raise SetupError(
                "This computer's address is not on the IP allow-list of HOMEROOM_QQ_APP_ID; "
                "add it at q.qq.com."
            )
        return response

    async def post(self, path: tuple[str, ...], body: dict[str, Any]) -> dict[str, Any]:
        """The SDK's typed calls drop a file's name, a message's quote index and errors in a 200."""
        request = Request("POST", self.get_api_base().joinpath(*path), json=body)
        answer: dict[str, Any] = await self.bot._request(request) or {}
        if code := answer.get("code") or answer.get("err_code"):
            raise Refused(int(code))
        return answer

    async def answers(self) -> bool:
        """Whether QQ itself can be reached. A refusal is an answer too."""
        try:
            await self.bot._request(Request("GET", self.get_api_base() / "users/@me"))
        except ActionFailed as failure:
            return failure.status_code < 500
        except Exception as failure:
            return isinstance(failure, ApiNotAvailable)
        return True
