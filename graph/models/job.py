"""One caller's question, which may take several requests to several providers."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from graph.models import overflow
from graph.models.endpoint import Role
from graph.models.toolbox import Toolbox

log = logging.getLogger(__name__)

Messages = Sequence[tuple[str, Any]]
Preview = Callable[[str], Awaitable[None]]


@dataclass(eq=False, slots=True)
class Job:
    role: Role
    messages: Messages
    seconds: float
    silence: float
    deadline: asyncio.Timeout
    toolbox: Toolbox
    preview: Preview | None = None
    as_json: bool = False
    # What the model is told when it has used tools and gets no more.
    last_word: str = ""
    # How many steps of compression each endpoint has needed, by its setting.
    squeezed: dict[str, int] = field(default_factory=dict)
    _shown: str = ""

    def extras(self) -> list[str]:
        """The fields it would use that a server may refuse, the least missed first."""
        wanted = {
            "stream_options": True,
            "response_format": self.as_json,
            "tools": self.toolbox.messages or self.toolbox.on_offer(),
        }
        return [name for name, used in wanted.items() if used]

    def body(self, model: str, extras: Sequence[str], step: int = 0) -> dict[str, Any]:
        messages = [{"role": role, "content": content} for role, content in self.messages]
        messages = overflow.shortened(messages, step)
        body: dict[str, Any] = {"model": model, "messages": messages, "stream": True}
        if "stream_options" in extras:
            body["stream_options"] = {"include_usage": True}
        if "response_format" in extras:
            body["response_format"] = {"type": "json_object"}
        notes = [overflow.trimmed(note, step) for note in self.toolbox.notes]
        if "tools" in extras:
            messages += [
                {**each, "content": overflow.trimmed(each["content"], step)}
                for each in self.toolbox.messages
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
