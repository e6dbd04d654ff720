"""`Models`, the client that nodes use: it tries each model of a role until one answers."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, SecretStr

from graph.models.endpoint import ORDER, Endpoint, Role, stands_in
from graph.models.instruction_files import prompt
from graph.models.job import Job, Messages, Preview
from graph.models.provider import Provider
from graph.models.reading import Shape, read_shape
from graph.models.silence import ServerQueue
from graph.models.tool_loop import Round, Toolbox
from graph.tools.base import Tool
from schedules.app_clock import Clock

if TYPE_CHECKING:
    import httpx2

# Ollama on a CPU reads about 15 tokens a second, so a full 4k context is over four minutes.
PATIENCE_SECONDS = 600
# A structured job that is expected to take no longer than this asks for no thinking.
SHORT_JOB_SECONDS = 30
BACKGROUND_AT_ONCE = 2


class Models:
    def __init__(
        self,
        endpoints: Mapping[Role, Endpoint],
        timeout: float = PATIENCE_SECONDS,
        clock: Clock | None = None,
        prompts: Path | None = None,
        silence: float = 10,
    ) -> None:
        """Only silence is timed, so a model that keeps producing is never cut off.

        A model may be silent for `silence` seconds if another can stand in, else for `timeout`.
        """
        self.endpoints = endpoints
        # Limits background work, such as summaries, so that it cannot fill a slow model's queue.
        self.background = asyncio.Semaphore(BACKGROUND_AT_ONCE)
        self._timeout = timeout
        self._clock = clock or Clock()
        self._prompts = prompts
        self._silence = silence
        self._providers: dict[Role, Provider] = {}
        self._connecting: asyncio.Task[None] | None = None
        self._http: httpx2.AsyncClient | None = None

    def instructions(self, name: str, /, **values: object) -> str:
        """The operator's instructions, or else the shipped ones, with each `{value}` filled in."""
        text = prompt(name, self._prompts)
        return re.sub(r"\{(\w+)\}", lambda at: str(values.get(at[1], at[0])), text)

    def has(self, role: Role) -> bool:
        return any(choice in self.endpoints for choice in ORDER[role])

    def takes_tools(self, role: Role) -> bool:
        """False once every model of this role has been found to refuse tools."""
        known = [self._providers.get(choice) for choice in ORDER[role] if choice in self.endpoints]
        return any(provider is None or provider.takes_tools for provider in known)

    async def text(
        self,
        role: Role,
        messages: Messages,
        preview: Preview | None = None,
        tools: Sequence[Tool] = (),
        is_last: Callable[[Round], bool] | None = None,
    ) -> str | None:
        """`preview` is given the reply so far, again and again, as it is written.

        `is_last` is asked after each round of tool calls. If it agrees, the model is not asked
        again, and the text that came with those calls is returned, which may be "".
        """
        providers = await self._choices(role)
        job = self._job(role, messages, preview, tools)
        for provider in self._in_turn(job, providers):
            while reply := await provider.ask(job, alone=len(providers) == 1):
                if not reply.calls:
                    return reply.content
                served = await job.toolbox.serve(reply)
                if is_last and is_last(served):
                    return reply.content
                job.last_word = self.instructions("no_more_tools")
        return None

    async def structured(
        self,
        role: Role,
        messages: Messages,
        shape: type[Shape],
        seconds: float = 15,
        preview: Preview | None = None,
        tools: Sequence[Tool] = (),
    ) -> Shape | None:
        """A reply that fits `shape`. The model gets one more try if its first does not.

        `seconds` is how long a fast model would need, and is not a deadline: a job of up to
        `SHORT_JOB_SECONDS` asks for no thinking. `preview` is given the JSON text so far.
        """
        providers = await self._choices(role)
        (_, task), *rest = messages
        messages = [("system", f"{task}\n{self.instructions('json')}{_schema(shape)}"), *rest]
        job = self._job(role, messages, preview, tools)
        # Some providers refuse a JSON format beside tools.
        job.as_json = not tools
        job.short |= seconds <= SHORT_JOB_SECONDS
        for provider in self._in_turn(job, providers):
            while reply := await provider.ask(job, alone=len(providers) == 1):
                if reply.calls and tools:
                    await job.toolbox.serve(reply)
                    job.last_word = self.instructions("no_more_tools")
                    continue
                cut_off = reply.finish == "length"
                found = await asyncio.to_thread(read_shape, reply.content, shape, cut_off)
                if found is not None or job.messages is not messages:
                    return found
                job.schema = shape.model_json_schema()
                job.messages = [
                    *messages,
                    ("assistant", reply.content[:2000]),
                    ("user", self.instructions("mend")),
                ]
        return None

    async def provider(self, role: Role) -> Provider:
        """A configured role's first choice, which holds what has been learnt about it."""
        return (await self._choices(role))[0]

    async def check(self) -> None:
        """Log a wrong address or key now, not at a student's first question. Costs no tokens."""
        providers = {each for role in self.endpoints for each in await self._choices(role)}
        await asyncio.gather(*(provider.check() for provider in providers))

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()

    def _job(
        self, role: Role, messages: Messages, preview: Preview | None, tools: Sequence[Tool] = ()
    ) -> Job:
        silence = self._silence * (2 if role == "vision" else 1)
        patience, toolbox = max(self._timeout, silence), Toolbox(tools, role, self._clock)
        return Job(role, messages, patience, silence, None, toolbox, preview, short=role == "fast")

    def _in_turn(self, job: Job, providers: list[Provider]) -> Iterator[Provider]:
        """Each provider in order, then again any that was passed over for one that failed."""
        roles = [role for role in ORDER[job.role] if role in self._providers]
        for role, provider in zip(roles, providers, strict=True):
            others = [other for other in roles if stands_in(self.endpoints, other, role)]
            job.has_stand_in = any(self._providers[other].available for other in others)
            yield provider
        job.has_stand_in = False
        for provider in providers:
            if provider.endpoint.setting in job.passed_over and not job.waited_out:
                yield provider

    async def _choices(self, role: Role) -> list[Provider]:
        if not self.has(role):
            return []
        self._connecting = self._connecting or asyncio.create_task(asyncio.to_thread(self._connect))
        await asyncio.shield(self._connecting)
        return [self._providers[choice] for choice in ORDER[role] if choice in self._providers]

    def _connect(self) -> None:
        """Runs in a thread, as the imports take seconds."""
        import httpx2
        import openai
        from langchain_openai import ChatOpenAI

        # Idle connections are let go before the five seconds after which many servers drop them.
        limits = httpx2.Limits(max_connections=1000, keepalive_expiry=4)
        self._http = openai.DefaultAioHttpClient(limits=limits)
        queues = {each.base_url: ServerQueue(self._clock) for each in self.endpoints.values()}
        for role, endpoint in self.endpoints.items():
            chat = ChatOpenAI(
                base_url=endpoint.base_url,
                # Left empty, the client would send whatever OPENAI_API_KEY holds.
                api_key=SecretStr(endpoint.api_key or "none"),
                model=endpoint.model,
                max_retries=0,
                http_async_client=self._http,
            )
            self._providers[role] = Provider(
                endpoint, chat.root_async_client, self._clock, queues[endpoint.base_url]
            )


@cache
def _schema(shape: type[BaseModel]) -> str:
    return json.dumps(shape.model_json_schema())
