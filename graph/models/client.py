"""Asks the models of a role in turn, until one answers or time is up."""

import asyncio
import json
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel, SecretStr

from adapters.messages import clean
from graph.models.endpoint import ORDER, Endpoint, Role
from graph.models.job import Job, Messages, Preview
from graph.models.prompts import prompt
from graph.models.provider import Provider
from graph.models.toolbox import Round, Toolbox
from graph.tools.base import Tool
from schedules.present import Clock

if TYPE_CHECKING:
    import httpx2

log = logging.getLogger(__name__)

Shape = TypeVar("Shape", bound=BaseModel)


class Models:
    def __init__(
        self,
        endpoints: Mapping[Role, Endpoint],
        timeout: float = 60,
        clock: Clock | None = None,
        prompts: Path | None = None,
        silence: float = 10,
    ) -> None:
        """`timeout` bounds a whole reply, and `silence` each wait for a sign of life."""
        self.endpoints = endpoints
        self._timeout = timeout
        self._clock = clock or Clock()
        self._prompts = prompts
        self._silence = silence
        self._providers: dict[Role, Provider] = {}
        self._connecting: asyncio.Task[None] | None = None
        self._http: httpx2.AsyncClient | None = None

    def instructions(self, name: str, /, **values: object) -> str:
        """The operator's prompt or the one in `graph/instructions`, each `{value}` filled in."""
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
        try:
            async with self._clock.timeout(self._timeout) as deadline:
                job = self._job(role, messages, self._timeout, deadline, tools)
                job.preview = preview
                for provider in providers:
                    while reply := await provider.ask(job, alone=len(providers) == 1):
                        if not reply.calls:
                            return reply.content
                        served = await job.toolbox.serve(reply)
                        if is_last and is_last(served):
                            return reply.content
                        job.last_word = self.instructions("no_more_tools")
        except TimeoutError:
            log.warning("A model did not finish its reply in %g s.", self._timeout)
        return None

    async def structured(
        self, role: Role, messages: Messages, shape: type[Shape], seconds: float = 15
    ) -> Shape | None:
        """A reply that fits `shape`, with one chance to mend it, all within `seconds`."""
        providers = await self._choices(role)
        (_, task), *rest = messages
        messages = [("system", f"{task}\n{self.instructions('json')}{_schema(shape)}"), *rest]
        try:
            async with self._clock.timeout(seconds) as deadline:
                job = self._job(role, messages, seconds, deadline)
                job.as_json = True
                for provider in providers:
                    while reply := await provider.ask(job, alone=len(providers) == 1):
                        found = _read_json(reply.content, shape)
                        if found is not None or job.messages is not messages:
                            return found
                        job.messages = [
                            *messages,
                            ("assistant", reply.content[:2000]),
                            ("user", self.instructions("mend")),
                        ]
        except TimeoutError:
            log.info("A model gave no structured reply in %g s; going on without it.", seconds)
        return None

    async def check(self) -> None:
        """Log a wrong address or key now, not at a student's first question. Costs no tokens."""
        providers = {each for role in self.endpoints for each in await self._choices(role)}
        await asyncio.gather(*(provider.check() for provider in providers))

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()

    def _job(
        self,
        role: Role,
        messages: Messages,
        seconds: float,
        deadline: asyncio.Timeout,
        tools: Sequence[Tool] = (),
    ) -> Job:
        silence = self._silence * (2 if role == "vision" else 1)
        return Job(role, messages, seconds, silence, deadline, Toolbox(tools, role, self._clock))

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
        for role, endpoint in self.endpoints.items():
            chat = ChatOpenAI(
                base_url=endpoint.base_url,
                # Left empty, the client would send whatever OPENAI_API_KEY holds.
                api_key=SecretStr(endpoint.api_key or "none"),
                model=endpoint.model,
                max_retries=0,
                http_async_client=self._http,
            )
            self._providers[role] = Provider(endpoint, chat.root_async_client, self._clock)


@cache
def _schema(shape: type[BaseModel]) -> str:
    return json.dumps(shape.model_json_schema())


def _read_json(reply: str, shape: type[Shape]) -> Shape | None:
    """The first object that fits, whatever fences or prose surround it."""
    # Models often write \sqrt for \\sqrt, which is not JSON.
    reply = re.sub(
        r'\\(["\\/bfnrt]|u[0-9a-fA-F]{4})|\\', lambda at: at[0] if at[1] else "\\\\", reply
    )
    for brace in list(re.finditer(r"\{", reply))[:20]:
        try:
            return shape.model_validate(
                _cleaned(json.JSONDecoder().raw_decode(reply, brace.start())[0])
            )
        except (ValueError, RecursionError):
            continue
    return None


def _cleaned(value: object) -> object:
    """An escape can hold what no store takes, or be LaTeX whose backslash was not doubled."""
    if isinstance(value, str):
        value = re.sub(r"\t(?=imes|heta|ext|an|o\b)", r"\\t", value)
        return clean(value.replace("\f", "\\f").replace("\b", "\\b").replace("\right", "\\right"))
    if isinstance(value, dict):
        return {key: _cleaned(item) for key, item in value.items()}
    return list(map(_cleaned, value)) if isinstance(value, list) else value
