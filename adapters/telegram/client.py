"""The SDK's client, set up so that the token stays out of logs and failures can be told apart."""

import json
import logging
import re
import warnings
from datetime import timedelta
from typing import Any

import httpx
import telegram as tg
from telegram import error
from telegram.request import HTTPXRequest
from telegram.warnings import PTBDeprecationWarning

from adapters.base import (
    PROXY_DOUBTS,
    Moved,
    OutcomeUnknown,
    RetryLater,
    SetupError,
    TopicGone,
    Undeliverable,
    Unreachable,
)

WRONG_TOKEN = "HOMEROOM_TELEGRAM_TOKEN is not a working bot token; copy it again from @BotFather."
WRONG_URL = (
    "HOMEROOM_TELEGRAM_API_URL must be the root of a Bot API server, such as "
    "http://127.0.0.1:8081, without /bot; leave it empty for Telegram's own."
)

_OFFICIAL = "https://api.telegram.org"
# Telegram never got the whole request.
_NEVER_LEFT = (
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.PoolTimeout,
    httpx.ProxyError,
    httpx.UnsupportedProtocol,
    httpx.WriteError,
    httpx.WriteTimeout,
)
_TOPIC_GONE = re.compile(r"thread not found|topic_(closed|deleted|id_invalid)", re.IGNORECASE)
# A group that bans only files may still take text.
_CHAT_GONE = re.compile(
    r"(chat|user) not found|rights to send(?! (?:photos|documents|voice))|write_forbidden"
    r"|chat_restricted|peer_id_invalid",
    re.IGNORECASE,
)


class NotBotApi(error.TelegramError):
    """Something answered that is no Bot API server: another site, or a proxy's error page."""

    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status} from something other than the Bot API")
        self.status = status


class _Request(HTTPXRequest):
    async def do_request(self, *args: Any, **kwargs: Any) -> tuple[int, bytes]:
        # Left to the SDK, a page like this is logged whole, with a traceback and maybe the URL.
        status, payload = await super().do_request(*args, **kwargs)
        try:
            body = json.loads(payload.decode("utf-8", "replace"))
        except ValueError:
            body = None
        if not isinstance(body, dict) or "ok" not in body:
            raise NotBotApi(status)
        return status, payload


class _Redactor(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self.tokens: set[str] = set()

    def clean(self, text: str) -> str:
        for token in self.tokens:
            text = text.replace(token, "<token>")
        return text

    def filter(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if (cleaned := self.clean(message)) != message:
            record.msg, record.args = cleaned, None
        return True


_redactor = _Redactor()


def new_bot(token: str, api_url: str) -> tuple[tg.Bot, HTTPXRequest]:
    """A client that can send at once, and the connection pool to shut down after it."""
    if not re.fullmatch(r"[\w:-]+", token, re.ASCII):
        raise SetupError(WRONG_TOKEN)
    root = api_url.rstrip("/") or _OFFICIAL
    try:
        url = httpx.URL(root)
    except httpx.InvalidURL:
        raise SetupError(WRONG_URL) from None
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise SetupError(WRONG_URL)
    # The token is part of every URL, and these two log URLs.
    _redactor.tokens.add(token)
    for name in ("httpx", "telegram.Bot"):
        logging.getLogger(name).addFilter(_redactor)
    try:
        request = _Request(connect_timeout=10, read_timeout=15, write_timeout=15, pool_timeout=5)
    except (RuntimeError, ValueError):
        raise SetupError(
            "Telegram cannot be reached through the proxy in ALL_PROXY or HTTPS_PROXY; "
            "give an http:// proxy."
        ) from None
    bot = tg.Bot(token, f"{root}/bot", f"{root}/file/bot", request, get_updates_request=request)
    return bot, request


def describe(failure: Exception) -> str:
    """What went wrong, fit for a log."""
    return _redactor.clean(str(failure)).rstrip(": ") or type(failure).__name__


def wait_of(failure: error.RetryAfter) -> float:
    with warnings.catch_warnings(action="ignore", category=PTBDeprecationWarning):
        wait = failure.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


def send_error(failure: error.TelegramError) -> Exception:
    """The error of `adapters.base` that says what became of a message."""
    reason = describe(failure)
    match failure:
        case error.RetryAfter():
            return RetryLater(reason, wait_of(failure))
        case error.ChatMigrated():
            return Moved(str(failure.new_chat_id))
        case error.Forbidden():
            return Unreachable(reason)
        case error.BadRequest() if _TOPIC_GONE.search(reason):
            return TopicGone(reason)
        case error.BadRequest():
            return Unreachable(reason) if _CHAT_GONE.search(reason) else Undeliverable(reason)
        case NotBotApi(status=status) if status == 200 or status in PROXY_DOUBTS:
            return OutcomeUnknown(reason)
    if failure.__cause__ and not isinstance(failure.__cause__, _NEVER_LEFT):
        return OutcomeUnknown(reason)
    # That includes a refused token: the message should outlive the operator's mending it.
    return RetryLater(reason)
