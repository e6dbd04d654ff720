"""Turns a failed model request into a `Fault`, whose description never quotes a student."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from graph.models import overflow
from graph.models.endpoint import Endpoint
from graph.models.meter import CONTENT_REFUSED
from graph.models.reply import Reply
from knowledge.busy_servers import retry_after

if TYPE_CHECKING:
    from openai import APIStatusError

_BROKEN_OFF = ("", "error", "network_error", "insufficient_system_resource")
_FILTERED_FINISH = re.compile(
    r"content_filter|sensitive|safety|prohibited_content|blocklist|refusal", re.I
)
# Zhipu's number, and the names that others use.
_FILTER_CODE = re.compile(
    r"1301|.*(?:content_?(?:filter|policy)|data_?inspection|sensitive_?content).*",
    re.I,
)
_FILTER_WORDS = re.compile(
    r"content exists risk|data_?inspection_?failed|inappropriate content|content management policy"
    r"|ResponsibleAIPolicyViolation|content_?policy_?violation|violates usage guidelines"
    r"|violating our usage policy|considered high risk|requires moderation|PROHIBITED_CONTENT"
    r"|blocked by content filtering|(?:unsafe or )?sensitive content|敏感内容|不安全或敏感",
    re.I,
)


@dataclass
class Fault(Exception):
    cause: str
    problem: str
    # The provider is at fault, not this one request.
    down: bool = False
    # Asking again at once may well work.
    passing: bool = False
    retry_after: float | None = None
    # The server's words, when it refused the request as malformed. They may quote the request.
    refusal: str | None = None


def of_error(error: Exception, endpoint: Endpoint, reply: Reply, has_answered: bool) -> Fault:
    """`has_answered` says that this endpoint has worked, so its address and model are right."""
    import aiohttp
    import httpx2
    import openai

    if isinstance(error, openai.APIStatusError):
        return _of_status(error, endpoint, has_answered)
    origin: BaseException = error
    while origin.__cause__ and not isinstance(origin, aiohttp.ClientError):
        origin = origin.__cause__
    # A kept connection that the server has just closed is no sign that it is down.
    if reply.streamed or isinstance(origin, aiohttp.ServerDisconnectedError):
        return _cut(endpoint)
    if isinstance(error, openai.APIConnectionError | httpx2.TransportError | TimeoutError):
        return Fault("unreachable", endpoint.complaint(None), down=True, passing=True)
    return Fault("malformed", f"What {endpoint.setting}_BASE_URL returns is not a chat completion.")


def of_ending(reply: Reply, endpoint: Endpoint) -> Fault | None:
    """What is wrong with the way in which a reply ended, if anything."""
    if filtered := _FILTERED_FINISH.match(reply.finish):
        return _content_refused(endpoint, f"finish_reason {filtered[0]}")
    if reply.error and (reason := _filter_reason(reply.error)):
        return _content_refused(endpoint, reason)
    return _cut(endpoint) if reply.finish in _BROKEN_OFF else None


def _of_status(error: "APIStatusError", endpoint: Endpoint, has_answered: bool) -> Fault:
    status, words, setting = error.status_code, error.message, endpoint.setting
    cause, problem = f"http {status}", endpoint.complaint(status)
    if reason := _filter_reason(error.body):
        return _content_refused(endpoint, f"HTTP {status}, {reason}")
    if overflow.is_overflow(status, words):
        return Fault("overflow", problem)
    # Some local servers answer a field that they do not know with 500 or 501.
    if status in (400, 422, 501) or (status == 500 and "tools param" in words):
        if named := [name for name in endpoint.extra_body if mentions(words, name)]:
            problem = f"The model server refuses {', '.join(named)} in {setting}_EXTRA_BODY."
        elif has_answered:
            problem = f"The server of {setting}_MODEL refused one request with HTTP {status}."
        elif endpoint.extra_body:
            problem += f" Check {setting}_EXTRA_BODY too."
        if code := _code(error.body):
            problem += f" Its code is {code}."
        return Fault(cause, problem, refusal=words)
    busy = status == 429 or status >= 500
    wait = retry_after(error.response.headers.get("retry-after", ""))
    return Fault(cause, problem, busy or status in (401, 402), busy, wait)


def mentions(words: str, field: str) -> bool:
    return re.search(rf"\b{re.escape(field)}\b", words, re.A) is not None


def _filter_reason(body: object) -> str:
    """The provider's code and stock phrase, if this error comes from its content filter."""
    code = _code(body)
    # Only the phrase is kept, as the rest of the message may quote the question.
    phrase = _FILTER_WORDS.search(str(_error_in(body).get("message") or body))
    if not (phrase or _FILTER_CODE.fullmatch(code)):
        return ""
    return ", ".join(filter(None, [code, phrase[0] if phrase else ""]))


def _error_in(body: object) -> dict[str, object]:
    if isinstance(body, list) and body:  # Gemini wraps its error in a list.
        body = body[0]
    if not isinstance(body, dict):
        return {}
    return inner if isinstance(inner := body.get("error"), dict) else body


def _code(body: object) -> str:
    error = _error_in(body)
    code = str(error.get("code") or error.get("type") or "")
    return code if re.fullmatch(r"[\w.-]{1,60}", code, re.A) else ""


def _content_refused(endpoint: Endpoint, reason: str) -> Fault:
    problem = f"The content filter of {endpoint.setting}_MODEL refused a request ({reason})."
    return Fault(CONTENT_REFUSED, problem)


def _cut(endpoint: Endpoint) -> Fault:
    problem = f"The model server at {endpoint.setting}_BASE_URL broke off a reply."
    return Fault("cut", problem, passing=True)
