"""Finds the request field with which a provider turns its model's thinking off."""

from collections.abc import Mapping
from typing import Any

Switch = tuple[str, Any]

NO_EFFORT: Switch = ("reasoning_effort", "none")
# Sent one at a time, as DeepSeek refuses `thinking` together with `reasoning_effort`.
SWITCHES: tuple[Switch, ...] = (
    NO_EFFORT,  # OpenAI, Ollama, Gemini, OpenRouter
    ("thinking", {"type": "disabled"}),  # DeepSeek, Zhipu, Kimi
    ("enable_thinking", False),  # DashScope, SiliconFlow
    ("chat_template_kwargs", {"enable_thinking": False}),  # vLLM, llama.cpp
    ("reasoning_effort", "low"),  # The least for a model that has to think.
)
_FIELDS = {name for name, _ in SWITCHES} | {"reasoning", "thinking_budget"}


class Thinking:
    """Finds the switch that works on one endpoint, moving on if one is refused or ignored."""

    def __init__(self, extra_body: Mapping[str, Any]) -> None:
        self._untried = [] if _FIELDS & extra_body.keys() else list(SWITCHES)
        self._refused = False
        # Whether the model has been seen to think.
        self.seen = False
        # The switch under which it last answered without thinking.
        self.working: Switch | None = None

    @property
    def switch(self) -> Switch | None:
        """What a short job should send."""
        # After a refusal, try no more unless the model has been seen to think. A strict server
        # would refuse every switch, for a model that needs none.
        if not self._untried or (self._refused and not self.seen):
            return None
        return self._untried[0]

    def refused(self, switch: Switch) -> None:
        self._refused = True
        if switch in self._untried:
            self._untried.remove(switch)

    def answered(self, switch: Switch | None, thought: bool) -> None:
        self.seen |= thought
        if switch and not thought:
            self.working = switch
        elif switch in self._untried and switch != SWITCHES[-1]:
            self._untried.remove(switch)
