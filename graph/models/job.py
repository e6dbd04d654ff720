"""`Job`: one call to a model, which may take several requests to several providers."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from graph.models import overflow
from graph.models.endpoint import Role
from graph.models.pictures import WithPictures
from graph.models.tool_loop import Toolbox
from graph.tools.base import Tool
from schedules.app_clock import Clock

log = logging.getLogger(__name__)

Messages = Sequence[tuple[str, Any]]
Preview = Callable[[str], Awaitable[None]]

# Ollama sends nothing of a tool call until it is whole, so such a pause may be this much longer.
_TOOL_CALL_FACTOR = 6


@dataclass(eq=False, slots=True)
class Job:
    role: Role
    messages: Messages
    # Seconds of silence allowed: `seconds` if no other provider can take over, else `silence`.
    seconds: float
    silence: float
    # Only programs written for 0.1.0 give one, so that its expiry is not recorded as cancelled.
    deadline: asyncio.Timeout | None
    toolbox: Toolbox
    preview: Preview | None = None
    as_json: bool = False
    # What the model is told when it has used tools and gets no more.
    last_word: str = ""
    # How many steps of compression each endpoint has needed, by its setting.
    squeezed: dict[str, int] = field(default_factory=dict)
    _shown: str = ""
    # Set for the second try at JSON, so that a server which can enforce it does.
    schema: dict[str, Any] | None = None
    # A short job asks for no thinking.
    short: bool = False
    # Whether another provider could take over from the one that is being asked.
    has_stand_in: bool = False
    # The settings of endpoints that were given up on only because they had a stand-in.
    passed_over: set[str] = field(default_factory=set)
    # Whether a provider has been silent for the whole of the long wait.
    waited_out: bool = False

    @property
    def first_wait(self) -> float:
        # A picture has to be uploaded and taken in first.
        silence = self.silence * (2 if self.pictures else 1)
        return min(silence, self.seconds) if self.has_stand_in else self.seconds

    @property
    def pictures(self) -> WithPictures | None:
        return next((each for _, each in self.messages if isinstance(each, WithPictures)), None)

    def next_wait(self, offers_tools: bool) -> float:
        return min(self.first_wait * (_TOOL_CALL_FACTOR if offers_tools else 1), self.seconds)

    def trial_of_tools(self) -> "Job":
        """A request that nothing but its one tool could make a server refuse."""

        async def run(_: dict[str, Any]) -> str:
            return "OK"

        text = {"type": "object", "properties": {"text": {"type": "string"}}}
        return self.trial("Reply: OK", [Tool("note", "Keeps a note.", text, run)])

    def trial(self, question: str | WithPictures, tools: Sequence[Tool] = ()) -> "Job":
        """A small request of Homeroom's own, to find out what a server takes."""
        toolbox = Toolbox(tools, self.role, Clock())
        trial = Job(self.role, [("user", question)], self.seconds, self.silence, None, toolbox)
        trial.has_stand_in, trial.short = self.has_stand_in, True
        return trial

    def extras(self) -> list[str]:
        """The optional fields that this job would use, the least important first."""
        wanted = {
            "json_schema": self.schema,
            "stream_options": True,
            "response_format": self.as_json,
            "tools": self.toolbox.messages or self.toolbox.on_offer(),
        }
        return [name for name, used in wanted.items() if used]

    def body(
        self, model: str, extras: Sequence[str], step: int = 0, setting: str = ""
    ) -> dict[str, Any]:
        messages = [
            {"role": role, "content": each.parts() if isinstance(each, WithPictures) else each}
            for role, each in self.messages
        ]
        messages = overflow.shortened(messages, step)
        body: dict[str, Any] = {"model": model, "messages": messages, "stream": True}
        if "stream_options" in extras:
            body["stream_options"] = {"include_usage": True}
        if "response_format" in extras:
            body["response_format"] = {"type": "json_object"}
        if "json_schema" in extras:
            enforced = {"name": "reply", "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": enforced}
        notes = [overflow.trimmed(note, step) for note in self.toolbox.notes]
        if "tools" in extras:
            messages += [
                {**each, "content": overflow.trimmed(each["content"], step)}
                for each in self.toolbox.messages_for(setting)
            ]
            notes = []
            if tools := self.toolbox.on_offer():
                body["tools"] = tools
        if self.toolbox.messages and "tools" not in body:
            messages.append({"role": "user", "content": "\n\n".join([*notes, self.last_word])})
        return body

    async def show(self, text: str) -> None:
        if not self.preview or not text or text == self._shown:
            return
        self._shown = text
        try:
            await self.preview(text)
        except Exception as error:  # The chat's fault must not count against the model.
            log.warning("A preview failed with %s; the reply comes whole.", type(error).__name__)
            self.preview = None
