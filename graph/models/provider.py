"""`Provider`: sends requests to one endpoint, and remembers its quirks and failures."""

import asyncio
import json
import logging
import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from adapters.messages import clean
from graph.models import faults, markup, overflow, pictures, strip_reasoning
from graph.models.breaker import Breaker, Failure
from graph.models.endpoint import Endpoint
from graph.models.faults import Fault
from graph.models.fields import Fields
from graph.models.job import Job
from graph.models.meter import CONTENT_REFUSED, Call, estimate_tokens, record
from graph.models.pictures import Sight, WithPictures
from graph.models.reply import MAX_REPLY, Reply
from graph.models.silence import ServerQueue
from schedules.app_clock import Clock

if TYPE_CHECKING:
    from openai import AsyncOpenAI

log = logging.getLogger(__name__)

_QUICK = 1
_CONNECT_SECONDS = 15
# For a server that reports no usage. Providers count 1,000 to 2,700 for a photo of this size.
_PICTURE_TOKENS = 1500
# Each preview reads the whole reply again, so a long reply is previewed in longer steps.
_PREVIEW_GROWTH = 1.005


@dataclass(frozen=True, slots=True)
class Speed:
    """The speed of one reply. Thinking that the server sent counts towards its tokens."""

    first_token_seconds: float
    # None if the reply came all at once.
    tokens_a_second: float | None


class Provider:
    def __init__(
        self,
        endpoint: Endpoint,
        client: "AsyncOpenAI",
        clock: Clock,
        queue: ServerQueue | None = None,
    ) -> None:
        """`queue` is shared by the endpoints that are on one server."""
        self.endpoint = endpoint
        self.fields = Fields(endpoint, self._send)
        self.sight = Sight(endpoint)
        # What went wrong last, until a request works.
        self.complaint = ""
        # Of the last reply; None until there has been one.
        self.speed: Speed | None = None
        self._client = client
        self._clock = clock
        self._queue = queue or ServerQueue(clock)
        self._breaker = Breaker(clock)
        self._heard_at = -math.inf
        self._thinks_aloud = False
        # Whether it has ever answered without untagged thinking, keyed by whether that answer came
        # after a tool call.
        self._plain = {False: False, True: False}

    @property
    def takes_tools(self) -> bool:
        return "tools" not in self.fields.refuses

    @property
    def available(self) -> bool:
        return not self._breaker.blocks_last_choice

    async def check(self) -> None:
        import httpx2
        import openai

        try:
            async with self._clock.timeout(10):
                await self._client.get("/models", cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            # Not every server lists its models, so only a refusal proves anything.
            if error.status_code == 401:
                self._complain(self.endpoint.complaint(401))
        except Exception:
            self._complain(self.endpoint.complaint(None))

    async def ask(self, job: Job, alone: bool) -> Reply | None:
        """Text without reasoning, or tool calls. With no other provider, it may try twice."""
        started = self._clock.monotonic()
        if job.pictures and self.sight.is_blind:
            return None
        if not self.available or (job.has_stand_in and self._breaker.blocks):
            if self.available:
                job.passed_over.add(self.endpoint.setting)
            self._record(job, started, "skipped")
            return None
        self._breaker.enter(job)
        try:
            try:
                reply = await self.fields.negotiate(job)
            except Fault as fault:
                if not (alone and fault.passing) or (fault.retry_after or 0) > _QUICK:
                    raise
                await self._clock.sleep(fault.retry_after or 0)
                reply = await self.fields.negotiate(job)
        except Fault as fault:
            self._failed(job, fault, started)
            return None
        else:
            self.complaint = ""
            self._breaker.answered(job)
            return reply
        finally:
            self._breaker.leave(job)

    def _failed(self, job: Job, fault: Fault, started: float) -> None:
        self._complain(fault.problem, always=fault.cause == CONTENT_REFUSED)
        failure: Failure = "error"
        if fault.cause == "silent" and job.has_stand_in:
            failure = "slow"
            job.passed_over.add(self.endpoint.setting)
        elif fault.cause == "silent":
            failure = "hung"
            job.waited_out = True
        # A closed port does not trip the breaker: it fails at once, and the server is often just
        # restarting.
        closed = fault.cause == "unreachable" and self._clock.monotonic() - started < 0.5
        if fault.down and not closed:
            self._breaker.failed(job, fault.retry_after, failure)
        else:
            self._breaker.answered(job)

    async def _send(self, job: Job, extras: list[str], added: dict[str, Any]) -> Reply:
        """One request. If it has pictures and fails, find out whether this model sees."""
        if not job.pictures:
            return await self._fit(job, extras, added)
        ask = partial(self._try, job)
        try:
            reply = await self._fit(job, extras, added)
        except Fault as fault:
            await self.sight.refused(fault, ask)
            raise self.sight.fault if self.sight.is_blind else fault from None
        if pictures.MISSING in reply.content:
            await self.sight.test(ask)
            raise Fault("no pictures", f"{self.endpoint.setting}_MODEL did not see a photo.")
        return reply

    async def _try(self, job: Job, question: str | WithPictures) -> str:
        return (await self._fit(job.trial(question), [], {})).content

    async def _fit(self, job: Job, extras: list[str], added: dict[str, Any]) -> Reply:
        """Compress in steps while the server finds the request too long."""
        endpoint, setting, refused = self.endpoint, self.endpoint.setting, None
        for step in range(job.squeezed.get(setting, 0), overflow.STEPS + 1):
            own = job.body(endpoint.model, extras, step, setting)
            if (body := {**endpoint.extra_body, **own, **added}) == refused:
                continue
            job.squeezed[setting] = step
            try:
                return await self._attempt(job, body)
            except Fault as fault:
                if fault.cause != "overflow":
                    raise
                refused = body
        raise Fault("overflow", f"{setting}_MODEL has too small a context for some questions.")

    async def _attempt(self, job: Job, body: dict[str, Any]) -> Reply:
        started, outcome, spent = self._clock.monotonic(), "cancelled", None
        reply = Reply(source=self.endpoint.setting)
        try:
            await self._request(job, body, reply)
            spent = _tokens(body, reply)
            await asyncio.to_thread(self._settle, job, reply, "tools" in body)
            self.speed = _speed(started, reply, spent[1])
            outcome = "ok"
            return reply
        except Fault as fault:
            outcome = fault.cause
            raise
        finally:
            if spent is None and (reply.written or outcome == "cancelled"):
                spent = _tokens(body, reply)
            if job.deadline and job.deadline.expired():
                outcome = "deadline"
            self._record(job, started, outcome, spent or (0, 0))

    async def _request(self, job: Job, body: dict[str, Any], reply: Reply) -> None:
        import httpx2

        previewed = 0
        try:
            async with self._queue.waiting(job.first_wait) as wait:
                response = await self._client.post(
                    "/chat/completions",
                    cast_to=httpx2.Response,
                    content=json.dumps(body).encode(),
                    stream=True,
                    options={"timeout": httpx2.Timeout(None, connect=_CONNECT_SECONDS)},
                )
                try:
                    async for data in response.aiter_bytes():
                        before = reply.written, reply.finish
                        reply.feed(data)
                        if reply.overlong:
                            reply.finish = "length"
                            break
                        if (reply.written, reply.finish) == before:
                            continue
                        self._heard(job, reply)
                        grown = len(reply.content) > previewed * _PREVIEW_GROWTH
                        if job.preview and grown and not reply.calls:
                            previewed = len(reply.content)
                            # Time spent showing the preview must not count as the model's silence.
                            wait.deadline.reschedule(None)
                            await job.show(self._so_far(job, reply))
                        # After the finish, only the count of tokens is still to come.
                        gap = _QUICK if reply.finish else job.next_wait("tools" in body)
                        self._queue.heard(wait, gap)
                    else:
                        reply.end()
                finally:
                    await response.aclose()
        except Exception as error:  # A body that is no chat completion raises all sorts.
            if not reply.finish and wait.deadline.expired():
                raise self._silent(job, wait.seconds) from None
            if not reply.finish:
                raise faults.of_error(error, self.endpoint, reply, bool(self.speed)) from None
        if reply.first_at is None:
            self._heard(job, reply)

    def _heard(self, job: Job, reply: Reply) -> None:
        reply.last_at = self._heard_at = self._clock.monotonic()
        if reply.first_at is None:
            reply.first_at, reply.first_written = reply.last_at, reply.written
            if reply.written:
                self._breaker.answered(job)

    def _silent(self, job: Job, seconds: float) -> Fault:
        setting = "HOMEROOM_LLM_SILENCE" if job.has_stand_in else "HOMEROOM_LLM_TIMEOUT"
        problem = (
            f"{self.endpoint.complaint(None)} It was silent for {seconds:g} s; "
            f"if it is only slow, raise {setting}."
        )
        # One lost request does not mark the provider as down while it is answering others.
        return Fault("silent", problem, down=self._clock.monotonic() - self._heard_at > seconds / 2)

    def _so_far(self, job: Job, reply: Reply) -> str:
        text = clean(reply.content)
        if job.as_json:
            return strip_reasoning.without_reasoning(text)
        after_tool = bool(job.toolbox.messages)
        plain, apart = self._plain[after_tool], bool(reply.reasoning)
        # Thinking leaks untagged most often after a tool call, so it is expected there at first.
        expected = self._thinks_aloud or (after_tool and not plain and not apart)
        text = strip_reasoning.safe_so_far(text, expected, plain, apart)
        return markup.shown_so_far(pictures.shown_so_far(text) if job.pictures else text)

    def _settle(self, job: Job, reply: Reply, offered_tools: bool) -> None:
        if fault := faults.of_ending(reply, self.endpoint):
            raise fault
        model, cut_off = f"{self.endpoint.setting}_MODEL", reply.finish == "length"
        text = clean(reply.content)
        reply.thought |= strip_reasoning.has_thinking(text)
        self._thinks_aloud |= strip_reasoning.thinks_aloud(text)
        if cut_off and self._thinks_aloud and not strip_reasoning.ends_thinking(text):
            text = ""
        if cut_off and reply.calls:
            reply.calls[-1].cut_off = True
        text = strip_reasoning.without_reasoning(text)
        if (shown := job.pictures) and pictures.MISSING not in text:
            text, copy = pictures.split_copy(text)
            if copy and shown.on_copy:
                shown.on_copy(copy)
        if not job.as_json:
            text, written = markup.split(text, job.toolbox.schemas if offered_tools else {})
            text = text[:MAX_REPLY]
            if not reply.calls and (offered_tools or job.toolbox.messages):
                reply.calls = written
        if reply.calls and not offered_tools:
            raise Fault("no answer", f"{model} asks for tools when it has to answer.")
        reply.content = text
        if not text and not reply.calls:
            # A model that used up its length on thinking would take as long to do so again.
            raise Fault("empty", f"{model} gave an empty reply.", passing=not cut_off)
        if not (reply.calls or job.as_json or job.short):
            self._plain[bool(job.toolbox.messages)] = True

    def _record(
        self, job: Job, started: float, outcome: str, tokens: tuple[int, int] = (0, 0)
    ) -> None:
        model, setting = self.endpoint.model, self.endpoint.setting
        seconds = self._clock.monotonic() - started
        began = self._clock.now() - seconds
        record(Call("model", model, job.role, began, seconds, *tokens, outcome, setting))

    def _complain(self, problem: str, always: bool = False) -> None:
        if always or problem != self.complaint:
            log.warning(problem)
        self.complaint = problem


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


def _speed(started: float, reply: Reply, tokens: int) -> Speed:
    first = reply.first_at or started
    if reply.written <= reply.first_written or reply.last_at <= first:
        return Speed(first - started, None)
    # Thinking that was counted but not sent took place before the first token.
    sent = tokens if reply.reasoning else max(tokens - reply.reasoning_tokens, 0)
    later = sent * (1 - reply.first_written / reply.written)
    return Speed(first - started, later / (reply.last_at - first))
