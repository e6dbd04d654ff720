"""A chat completion, put together from the bytes of a stream or of one JSON body."""

import json
from dataclasses import dataclass, field
from typing import Any

MAX_REPLY = 16_000
_MAX_BYTES = 2**25
_MAX_CALLS = 32


@dataclass(slots=True)
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass(slots=True)
class Reply:
    content: str = ""
    reasoning: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    usage: dict[str, Any] = field(default_factory=dict)
    # Why it ended; empty while it has not.
    finish: str = ""
    # Grows with each sign of life. Keep-alive comments and empty chunks are none.
    written: int = 0
    streamed: bool = False
    _by_index: dict[object, ToolCall] = field(default_factory=dict)
    _unread: bytes = b""
    _body: list[bytes] = field(default_factory=list)
    _size: int = 0

    def feed(self, data: bytes) -> None:
        self._size += len(data)
        if self._size > _MAX_BYTES:
            raise ValueError("The response is too large.")
        *lines, self._unread = (self._unread + data).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                self.streamed = True
                if (event := line[5:].strip()) == b"[DONE]":
                    self.finish = self.finish or "stop"
                elif event:
                    self._take(event)
            elif not self.streamed:
                self._body.append(line)

    def end(self) -> None:
        self.feed(b"\n")
        if not self.streamed:
            self._take(b"\n".join(self._body))
            self.finish = self.finish or "stop"

    @property
    def overlong(self) -> bool:
        return len(self.content) > 4 * MAX_REPLY

    def _take(self, event: bytes) -> None:
        chunk = json.loads(event.decode(errors="replace"))
        if chunk.get("error"):
            self.finish = "error"
            return
        if isinstance(usage := chunk.get("usage"), dict):
            self.usage = usage
        if not (choices := chunk.get("choices") if self.streamed else chunk["choices"]):
            return
        delta = choices[0].get("delta") or choices[0].get("message") or {}
        content = delta.get("content") or ""
        thought = delta.get("reasoning_content") or delta.get("reasoning") or ""
        if isinstance(content, list):
            self.written += len(content)
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        self.content += content
        self.reasoning += thought
        self.written += len(content) + len(thought)
        for fragment in delta.get("tool_calls") or ():
            self._take_call(fragment)
        self.finish = self.finish or choices[0].get("finish_reason") or ""

    def _take_call(self, fragment: dict[str, Any]) -> None:
        index, its_id = fragment.get("index"), str(fragment.get("id") or "")
        call = self._by_index.get(index) if self.streamed else None
        # Some servers give every call the same index, or none.
        if call is None or (its_id and call.id and its_id != call.id):
            call = self._by_index[index] = ToolCall(its_id)
            if len(self.calls) < _MAX_CALLS:
                self.calls.append(call)
        function = fragment.get("function") or {}
        arguments = function.get("arguments") or ""
        call.name = call.name or str(function.get("name") or "")
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        self.written += 1
