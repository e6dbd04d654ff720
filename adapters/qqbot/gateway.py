"""Keeps the WebSocket up. The SDK's own loop gives up for good if its first call fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from nonebot.adapters.qq.models import Dispatch, InvalidSession, Reconnect
from nonebot.drivers import Request
from nonebot.exception import WebSocketClosed

from adapters.base import SetupError
from adapters.qqbot.client import Client

log = logging.getLogger(__name__)

FIRST_WAIT = 1.0
_LONGEST_WAIT = 60.0
_BAD_TOKEN = 4004
_BAD_INTENTS = (4013, 4014)
_BANNED = (4914, 4915)
_SESSION_LOST = (4006, 4007, *range(4900, 4914))


async def listen(
    client: Client,
    handle: Callable[[Dispatch], Awaitable[None]],
    set_connected: Callable[[bool], None],
) -> None:
    """Runs until cancelled. Raises only `SetupError`."""
    wait = FIRST_WAIT
    clock = asyncio.get_running_loop().time
    while True:
        started = clock()
        try:
            await _session(client, handle, set_connected)
        except SetupError:
            raise
        except WebSocketClosed as closed:
            _after_close(client, closed.code)
            log.warning("QQ closed the connection (%s); reconnecting.", closed.code)
        except Exception as error:
            if isinstance(error.__cause__, SetupError):
                raise error.__cause__ from None
            log.warning("QQ cannot be reached (%s); trying again.", type(error).__name__)
        finally:
            set_connected(False)
        # QQ rations new sessions, so only one that lasted earns a quick reconnection.
        if clock() - started > _LONGEST_WAIT:
            wait = FIRST_WAIT
        await asyncio.sleep(wait)
        wait = min(wait * 2, _LONGEST_WAIT)


def _after_close(client: Client, code: int) -> None:
    intents = client.bot.bot_info.intent
    if code in _BANNED:
        raise SetupError("QQ has withdrawn or banned the bot in HOMEROOM_QQ_APP_ID; see q.qq.com.")
    if code in _BAD_INTENTS:
        if not intents.group_members:
            raise SetupError(
                "The bot in HOMEROOM_QQ_APP_ID may not receive group and private messages; "
                "turn them on at q.qq.com."
            )
        intents.group_members = False
    if code == _BAD_TOKEN:
        client.bot._access_token = None
    if code in _SESSION_LOST:
        client.bot.reset()


async def _session(
    client: Client,
    handle: Callable[[Dispatch], Awaitable[None]],
    set_connected: Callable[[bool], None],
) -> None:
    bot = client.bot
    gateway = await bot.shard_url_get()
    async with client.websocket(Request("GET", gateway.url, timeout=20)) as socket:
        async with asyncio.timeout(20):
            interval = await client._hello(bot, socket)
            if not interval:
                raise ConnectionError
            if not await client._authenticate(bot, socket, (0, 1)):
                # QQ may refuse an intent this way too, and hearing who left is optional.
                bot.bot_info.intent.group_members = False
                bot._access_token = None
                raise ConnectionRefusedError
        heartbeat = asyncio.create_task(client._heartbeat(bot, socket, interval))
        set_connected(True)
        try:
            while True:
                stored = bot._sequence
                payload = await client.receive_payload(bot, socket)
                if isinstance(payload, Dispatch):
                    # A session resumes after this number, so it moves once the event is stored.
                    bot._sequence = stored
                    await handle(payload)
                    bot._sequence = payload.sequence or stored
                elif isinstance(payload, InvalidSession):
                    bot.reset()
                    return
                elif isinstance(payload, Reconnect):
                    return
        finally:
            heartbeat.cancel()
