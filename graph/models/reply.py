"""`Reply`: a chat completion, put together from the bytes of a stream or of one JSON body."""

import json
from dataclasses import dataclass, field
from typing import Any

MAX_REPLY = 16_000
MAX_CALLS_READ = 32
_MAX_BYTES = 2**26
_MAX_REASONING = 8 * MAX_REPLY
# Held to JSON, a model can go on writing white space for ever.
_MAX_BLANK = 1000
# What providers attach to a message and want back with the results of its tool calls.
_THOUGHTS = ("reasoning_content", "reasoning")
_BLOCKS = ("reasoning_details", "thinking_blocks")
_SEALS = ("extra_content", "encrypted_content", "reasoning_opaque", "thought_signature")
_CALL_FIELDS = ("index", "id", "type", "function")


@dataclass(slots=True)
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    # The provider's own fields, such as Gemini's thought signature.
    attached: dict[str, Any] = field(default_factory=dict)
    # The reply ended inside this call, so some of its arguments may be missing.
    cut_off: bool = False


@dataclass(slots=True)
class Reply:
    content: str = ""
    reasoning: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    usage: dict[str, Any] = field(default_factory=dict)
    # Why it ended; empty while it has not.
    finish: str = ""
    # Grows whenever output arrives. Keep-alive comments and empty chunks do not count.
    written: int = 0
    streamed: bool = False
    _by_index: dict[object, ToolCall] = field(default_factory=dict)
    _unread: bytes = b""
    _body: list[bytes] = field(default_factory=list)
    _size: int = 0
    # The setting of the endpoint that wrote it.
    source: str = ""
    # Whether the model thought first, in any form.
    thought: bool = False
    # The provider's own fields of the message.
    attached: dict[str, Any] = field(default_factory=dict)
    # An error that came in place of a chunk.
    error: object = None
    # When the first and the last output came, and how much came in the first.
    first_at: float | None = None
    last_at: float = 0
    first_written: int = 0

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
        """Whether the model is writing without end. Only silence is timed, so this must stop it."""
        size = len(self.content) + sum(len(call.arguments) for call in self.calls)
        blank = len(self.content) > _MAX_BLANK and self.content[-_MAX_BLANK:].isspace()
        endless = self.written > 4 * MAX_REPLY + _MAX_REASONING
        return size > 4 * MAX_REPLY or len(self.reasoning) > _MAX_REASONING or blank or endless

    @property
    def reasoning_tokens(self) -> int:
        details = self.usage.get("completion_tokens_details")
        count = details.get("reasoning_tokens") if isinstance(details, dict) else 0
        return count if isinstance(count, int) else 0

    def _take(self, event: bytes) -> None:
        chunk = json.loads(event.decode(errors="replace"))
        if chunk.get("error"):
            self.finish, self.error = "error", chunk["error"]
            return
        if isinstance(usage := chunk.get("usage"), dict):
            self.usage = usage
            self.thought |= self.reasoning_tokens > 0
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
        self.thought |= bool(thought.strip())
        self.written += len(content) + len(thought)
        self._take_attached(delta)
        for fragment in delta.get("tool_calls") or ():
            self._take_call(fragment)
        self.finish = self.finish or str(choices[0].get("finish_reason") or "")

    def _take_attached(self, delta: dict[str, Any]) -> None:
        for name in _THOUGHTS:
            # DeepSeek wants `reasoning_content` back even when there was none.
            if delta.get(name) or (name == "reasoning_content" and name in delta):
                self.attached[name] = self.attached.get(name, "") + (delta[name] or "")
        for name in _BLOCKS:
            for piece in delta.get(name) or ():
                _join(self.attached.setdefault(name, []), piece, self.streamed)
                self.written += 1
        self.attached |= {name: delta[name] for name in _SEALS if delta.get(name)}

    def _take_call(self, fragment: dict[str, Any]) -> None:
        index, its_id = fragment.get("index"), str(fragment.get("id") or "")
        function = fragment.get("function") or {}
        call = self._by_index.get(index) if self.streamed else None
        # Some servers give every call the same index, or none, and some give no id either.
        if (
            call is None
            or (its_id and call.id and its_id != call.id)
            or (not its_id and function.get("name") and index is None)
        ):
            call = self._by_index[index] = ToolCall(its_id)
            if len(self.calls) < MAX_CALLS_READ:
                self.calls.append(call)
        arguments = function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call.name = call.name or str(function.get("name") or "")
        call.arguments += arguments
        call.attached |= {k: v for k, v in fragment.items() if v and k not in _CALL_FIELDS}
        self.written += len(arguments) or 1


def _join(blocks: list[dict[str, Any]], piece: dict[str, Any], streamed: bool) -> None:
    """Merge a streamed piece into its block of thinking, as the signature covers the whole."""
    last = blocks[-1] if blocks and streamed else None
    if (
        last is None
        or last.get("signature")
        or "data" in piece
        or any(last.get(key) != piece.get(key) for key in ("type", "index"))
    ):
        blocks.append(dict(piece))
        return
    for key, value in piece.items():
        if key in ("text", "summary", "thinking"):
            last[key] = (last.get(key) or "") + (value or "")
        elif value:
            last[key] = value
