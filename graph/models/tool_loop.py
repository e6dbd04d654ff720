"""Runs the tools that a model asks for during one reply, within bounds."""

import asyncio
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from adapters.messages import clean
from graph.models.meter import Call, record
from graph.models.reading import read_value
from graph.models.reply import Reply, ToolCall
from graph.tools.base import Tool
from schedules.app_clock import Clock

log = logging.getLogger(__name__)

MAX_ROUNDS = 4
MAX_CALLS = 8
MAX_RESULT = 4000
_MAX_DETAIL = 200


@dataclass(frozen=True, slots=True)
class Round:
    """One reply's tool calls, after they have been run."""

    text: str
    # Each call's name, and what the model is told of it. A failure begins with "Error:".
    results: list[tuple[str, str]]


class Toolbox:
    def __init__(self, tools: Sequence[Tool], role: str, clock: Clock) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._role = role
        self._clock = clock
        self._rounds = 0
        self._runs: dict[tuple[str, str], asyncio.Task[str]] = {}
        # The rounds so far as chat messages, and as prose for a server that takes no tools.
        self.messages: list[dict[str, Any]] = []
        self.notes: list[str] = []
        # By index in `messages`: the endpoint that wrote it, and the message with that provider's
        # own fields.
        self._originals: dict[int, tuple[str, dict[str, Any]]] = {}

    @property
    def schemas(self) -> dict[str, dict[str, Any]]:
        return {name: tool.parameters for name, tool in self._tools.items()}

    def messages_for(self, source: str) -> list[dict[str, Any]]:
        """The messages, with only the extra fields that `source` attached. It may refuse others."""
        own = {at: said for at, (writer, said) in self._originals.items() if writer == source}
        return [own.get(at, message) for at, message in enumerate(self.messages)]

    def on_offer(self) -> list[dict[str, Any]]:
        if self._rounds >= MAX_ROUNDS or len(self._runs) >= MAX_CALLS:
            return []
        return [
            _function(name=tool.name, description=tool.description, parameters=tool.parameters)
            for tool in self._tools.values()
        ]

    async def serve(self, reply: Reply) -> Round:
        self._rounds += 1
        given = await asyncio.to_thread(lambda: list(map(_arguments, reply.calls)))
        results = await asyncio.gather(*map(self._result, reply.calls, given))
        asked: list[dict[str, Any]] = []
        said = {"role": "assistant", "content": reply.content, "tool_calls": asked}
        signed: list[dict[str, Any]] = []
        original = {**reply.attached, **said, "tool_calls": signed}
        self._originals[len(self.messages)] = reply.source, original
        self.messages.append(said)
        for number, (call, result) in enumerate(zip(reply.calls, results, strict=True)):
            # Mistral takes only ids of nine letters and digits.
            its_id = call.id or f"call{self._rounds:02}{number:03}"
            # Servers parse the arguments that are sent back, and refuse broken ones.
            arguments = json.dumps(given[number] or {}, ensure_ascii=False)
            function = _function(name=call.name or "unknown", arguments=arguments)
            asked.append({"id": its_id, **function})
            signed.append({**call.attached, **asked[-1]})
            self.messages.append({"role": "tool", "tool_call_id": its_id, "content": result})
            self.notes.append(f"{call.name}({arguments}):\n{result}")
        names = [call.name for call in reply.calls]
        return Round(reply.content, list(zip(names, results, strict=True)))

    async def _result(self, call: ToolCall, arguments: dict[str, Any] | None) -> str:
        same = call.arguments if arguments is None else json.dumps(arguments, sort_keys=True)
        if (key := (call.name, same)) in self._runs:
            self._record(call, arguments, self._clock.monotonic(), "repeated")
        elif len(self._runs) >= MAX_CALLS:
            self._record(call, arguments, self._clock.monotonic(), "over limit")
            return "Error: no more tool calls are allowed."
        else:
            self._runs[key] = asyncio.create_task(self._run(call, arguments))
        return await self._runs[key]

    async def _run(self, call: ToolCall, arguments: dict[str, Any] | None) -> str:
        started, outcome = self._clock.monotonic(), "cancelled"
        try:
            outcome, result = await self._try(call, arguments)
        finally:
            self._record(call, arguments, started, outcome)
        result = result if len(result) <= MAX_RESULT else f"{result[: MAX_RESULT - 1]}…"
        return clean(result) or "(no result)"

    async def _try(self, call: ToolCall, arguments: dict[str, Any] | None) -> tuple[str, str]:
        if call.cut_off and arguments is None:
            return "bad arguments", "Error: the call was incomplete, so it was not run."
        if not (tool := self._tools.get(call.name)):
            return "unknown tool", f"Error: no such tool. There are: {', '.join(self._tools)}."
        if arguments is None:
            return "bad arguments", "Error: the arguments must be one JSON object."
        try:
            async with self._clock.timeout(tool.seconds):
                return "ok", await tool.run(arguments)
        except TimeoutError:
            return "timeout", f"Error: no result within {tool.seconds:g} seconds."
        except Exception as error:
            # An exception's text can hold an address with a key in it.
            log.warning("The tool %s failed with %s.", tool.name, type(error).__name__)
            return "error", f"Error: the tool failed ({type(error).__name__})."

    def _record(
        self, call: ToolCall, arguments: dict[str, Any] | None, started: float, outcome: str
    ) -> None:
        shown = call.arguments if arguments is None else json.dumps(arguments, ensure_ascii=False)
        name, detail = clean(call.name[:64]), clean(shown[:_MAX_DETAIL])
        seconds = self._clock.monotonic() - started
        began = self._clock.now() - seconds
        record(Call("tool", name, self._role, began, seconds, 0, 0, outcome, detail))


def _function(**fields: object) -> dict[str, Any]:
    return {"type": "function", "function": fields}


def _arguments(call: ToolCall) -> dict[str, Any] | None:
    if not call.arguments.strip():
        return None if call.cut_off else {}
    found = read_value(call.arguments, call.cut_off)
    if isinstance(found, str):  # Some models encode the object twice.
        found = read_value(found, call.cut_off)
    return found if isinstance(found, dict) else None
