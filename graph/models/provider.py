"""Requests to one endpoint, and what is learnt about it."""

import asyncio
import contextlib
import json
import logging
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from adapters.messages import clean
from graph.models import overflow
from graph.models.breaker import Breaker
from graph.models.endpoint import Endpoint
from graph.models.job import Job
from graph.models.meter import Call, estimate_tokens, record
from graph.models.reply import MAX_REPLY, Reply
from graph.reasoning import ends_thinking, safe_so_far, thinks_aloud, without_reasoning
from schedules.present import Clock

if TYPE_CHECKING:
    from openai import AsyncOpenAI

log = logging.getLogger(__name__)

_QUICK = 1
_PICTURE_TOKENS = 1000
_BROKEN_OFF = ("", "error", "content_filter", "insufficient_system_resource")


@dataclass
class _Fault(Exception):
    cause: str
    problem: str
    # The provider is at fault, not this one request.
    down: bool = False
    # Asking again at once may well work.
    passing: bool = False
    retry_after: float | None = None
    # The server's words, when it refused the request as malformed.
    refusal: str | None = None


class Provider:
    def __init__(self, endpoint: Endpoint, client: "AsyncOpenAI", clock: Clock) -> None:
        self._endpoint = endpoint
        self._client = client
        self._clock = clock
        self._breaker = Breaker(clock)
        # Silence for all of a short deadline proves no hang, so it keeps out only short calls.
        self._hurried = Breaker(clock)
        self._accepts: set[str] = set()
        self._refuses: set[str] = set()
        self._thinks_aloud = False
        self._complaint = ""

    @property
    def takes_tools(self) -> bool:
        return "tools" not in self._refuses

    async def check(self) -> None:
        import httpx2
        import openai

        try:
            async with self._clock.timeout(10):
                await self._client.get("/models", cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            # Not every server lists its models, so only a refusal proves anything.
            if error.status_code == 401:
                self._complain(self._endpoint.complaint(401))
        except Exception:
            self._complain(self._endpoint.complaint(None))

    async def ask(self, job: Job, alone: bool) -> Reply | None:
        """Text without reasoning, or tool calls. With no other provider, it may try twice."""
        breakers = [self._breaker, *([self._hurried] if job.seconds <= job.silence else [])]
        started = self._clock.now()
        if any(breaker.blocks for breaker in breakers):
            self._record(job, started, "skipped")
            return None
        for breaker in breakers:
            breaker.enter(job)
        try:
            try:
                reply = await self._negotiate(job)
            except _Fault as fault:
                if not (alone and fault.passing) or (fault.retry_after or 0) > _QUICK:
                    raise
                await self._clock.sleep(fault.retry_after or 0)
                reply = await self._negotiate(job)
        except _Fault as fault:
            self._complain(fault.problem)
            # A closed port costs a turn nothing, and its server is often just restarting.
            closed = fault.cause == "unreachable" and self._clock.now() - started < 0.5
            if fault.down and not closed:
                self._breaker.failed(job, fault.retry_after)
            else:
                self._breaker.answered(job)
            return None
        else:
            self._complaint = ""
            for breaker in breakers:
                breaker.answered(job)
            return reply
        finally:
            for breaker in breakers:
                breaker.leave(job)

    async def _negotiate(self, job: Job) -> Reply:
        """Leave out optional fields until the server takes the request."""
        extras = [extra for extra in job.extras() if extra not in self._refuses]
        dropped = None
        while True:
            try:
                reply = await self._fit(job, extras)
            except _Fault as fault:
                if fault.refusal is None:
                    raise
                named = [extra for extra in extras if extra in fault.refusal]
                unproven = [extra for extra in extras if extra not in self._accepts]
                # Another provider's tool calls may be refused by a server that takes its own.
                foreign = ["tools"] if job.toolbox.messages and "tools" in extras else []
                if not (suspects := named or unproven or foreign):
                    raise
                extras.remove(dropped := suspects[0])
            else:
                self._accepts.update(extras)
                if dropped and dropped not in self._accepts and not job.toolbox.messages:
                    log.info("%s_MODEL takes no %s.", self._endpoint.setting, dropped)
                    self._refuses.add(dropped)
                return reply

    async def _fit(self, job: Job, extras: list[str]) -> Reply:
        """Compress in steps while the server finds the request too long."""
        setting, refused = self._endpoint.setting, None
        for step in range(job.squeezed.get(setting, 0), overflow.STEPS + 1):
            if (body := job.body(self._endpoint.model, extras, step)) == refused:
                continue
            job.squeezed[setting] = step
            try:
                return await self._attempt(job, body)
            except _Fault as fault:
                if fault.cause != "overflow":
                    raise
                refused = body
        raise _Fault("overflow", f"{setting}_MODEL has too small a context for some questions.")

    async def _attempt(self, job: Job, body: dict[str, Any]) -> Reply:
        started, outcome, reply = self._clock.now(), "cancelled", Reply()
        spent = None
        try:
            await self._request(job, body, reply)
            spent = _tokens(body, reply)
            self._settle(reply, "tools" in body)
            outcome = "ok"
            return reply
        except _Fault as fault:
            outcome = fault.cause
            raise
        except asyncio.CancelledError:
            if job.deadline.expired():
                outcome = "deadline"
                waited = self._clock.now() - started
                if reply.written:
                    self._breaker.answered(job)
                    self._hurried.answered(job)
                elif job.seconds <= job.silence and waited > job.seconds / 2:
                    self._hurried.failed(job)
            raise
        finally:
            if spent is None and (reply.written or outcome == "cancelled"):
                spent = _tokens(body, reply)
            self._record(job, started, outcome, spent or (0, 0))

    async def _request(self, job: Job, body: dict[str, Any], reply: Reply) -> None:
        import httpx2

        try:
            async with self._clock.timeout(job.silence) as quiet:
                response = await self._client.post(
                    "/chat/completions",
                    cast_to=httpx2.Response,
                    content=json.dumps(body).encode(),
                    stream=True,
                )
                try:
                    async for data in response.aiter_bytes():
                        before = reply.written, reply.finish
                        reply.feed(data)
                        if reply.overlong:
                            reply.finish = "length"
                            return
                        if (reply.written, reply.finish) != before:
                            await self._progress(job, reply, quiet)
                finally:
                    await response.aclose()
            reply.end()
        except Exception as error:  # A body that is no chat completion raises all sorts.
            if not reply.finish:
                raise self._fault(error, job, reply) from None

    async def _progress(self, job: Job, reply: Reply, quiet: asyncio.Timeout) -> None:
        # Thinking leaks untagged most often after a tool call, so that reply is shown only whole.
        if job.preview and not reply.calls and not job.toolbox.messages:
            quiet.reschedule(None)
            await job.show(safe_so_far(clean(reply.content), self._thinks_aloud))
        # After the finish, only the count of tokens is still to come.
        wait = _QUICK if reply.finish else job.silence
        quiet.reschedule(asyncio.get_running_loop().time() + wait)

    def _settle(self, reply: Reply, offered_tools: bool) -> None:
        if reply.finish in _BROKEN_OFF:
            raise self._cut()
        model = f"{self._endpoint.setting}_MODEL"
        if reply.calls and not offered_tools:
            raise _Fault("no answer", f"{model} asks for tools when it has to answer.")
        text = clean(reply.content)
        self._thinks_aloud |= thinks_aloud(text)
        if reply.finish == "length" and self._thinks_aloud and not ends_thinking(text):
            text = ""
        reply.content = without_reasoning(text)[:MAX_REPLY]
        if not reply.content and not reply.calls:
            raise _Fault("empty", f"{model} gave an empty reply.", passing=True)

    def _fault(self, error: Exception, job: Job, reply: Reply) -> _Fault:
        import aiohttp
        import httpx2
        import openai

        setting, complaint = self._endpoint.setting, self._endpoint.complaint
        if isinstance(error, TimeoutError):
            problem = (
                f"{complaint(None)} It was silent for {job.silence:g} s; "
                "if it is only slow, raise HOMEROOM_LLM_SILENCE."
            )
            return _Fault("silent", problem, down=True)
        if isinstance(error, openai.APIStatusError):
            cause, problem = f"http {error.status_code}", complaint(error.status_code)
            if overflow.is_overflow(error.status_code, error.message):
                return _Fault("overflow", problem)
            # Some local servers answer a field that they do not know with 500 or 501.
            words = error.message
            unsupported = error.status_code == 500 and "tools param" in words
            if error.status_code in (400, 422, 501) or unsupported:
                return _Fault(cause, problem, refusal=words)
            busy = error.status_code == 429 or error.status_code >= 500
            wait = _retry_after(error.response.headers.get("retry-after", ""))
            return _Fault(cause, problem, busy or error.status_code in (401, 402), busy, wait)
        origin: BaseException = error
        while origin.__cause__ and not isinstance(origin, aiohttp.ClientError):
            origin = origin.__cause__
        # A kept connection that the server has just closed is no sign that it is down.
        if reply.streamed or isinstance(origin, aiohttp.ServerDisconnectedError):
            return self._cut()
        if isinstance(error, openai.APIConnectionError | httpx2.TransportError):
            return _Fault("unreachable", complaint(None), down=True, passing=True)
        return _Fault("malformed", f"What {setting}_BASE_URL returns is not a chat completion.")

    def _cut(self) -> _Fault:
        problem = f"The model server at {self._endpoint.setting}_BASE_URL broke off a reply."
        return _Fault("cut", problem, passing=True)

    def _record(
        self, job: Job, started: float, outcome: str, tokens: tuple[int, int] = (0, 0)
    ) -> None:
        model, setting = self._endpoint.model, self._endpoint.setting
        seconds = self._clock.now() - started
        record(Call("model", model, job.role, started, seconds, *tokens, outcome, setting))

    def _complain(self, problem: str) -> None:
        if problem != self._complaint:
            log.warning(problem)
        self._complaint = problem


def _tokens(body: dict[str, Any], reply: Reply) -> tuple[int, int]:
    read, wrote = reply.usage.get("prompt_tokens"), reply.usage.get("completion_tokens")
    if isinstance(read, int) and isinstance(wrote, int) and read > 0 and wrote >= 0:
        return read, wrote
    read = estimate_tokens(str(body.get("tools", "")))
    for message in body["messages"]:
        content = message["content"]
        for part in [{"text": content}] if isinstance(content, str) else content:
            read += estimate_tokens(part["text"]) if "text" in part else _PICTURE_TOKENS
    calls = "".join(call.name + call.arguments for call in reply.calls)
    return read, estimate_tokens(reply.reasoning + reply.content + calls)


def _retry_after(header: str) -> float | None:
    """Seconds, from a number or a date."""
    with contextlib.suppress(ValueError):
        return seconds if (seconds := float(header)) > 0 else None
    with contextlib.suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0) or None
    return None
