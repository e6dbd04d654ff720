"""The look-up tools that a model may call while it writes one answer, and what they found."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from adapters.messages import File
from graph import maths
from graph.context.turn import Turn
from graph.retrieval import sources
from graph.retrieval.sources import Source
from graph.specialists import Specialist
from graph.texts import moment
from graph.tools.base import Tool
from memory.messaging import group_messages

MAX_SOURCES = 12
MAX_PLOTS = 2
_NOTHING = "Nothing was found."


def _takes(name: str, about: str, **more: object) -> dict[str, Any]:
    properties = {name: {"type": "string", **({"description": about} if about else {})}, **more}
    return {"type": "object", "properties": properties, "required": [name]}


@dataclass(slots=True)
class LookupTools:
    turn: Turn
    # Both grow as tools are used, so that an answer is checked against all that its writer saw.
    sources: list[Source]
    computed: list[str] = field(default_factory=list)

    def offered(self, specialist: Specialist, *, plots: bool = True) -> list[Tool]:
        """`plots` is for a model that is not given the `draw` action."""
        turn, number = self.turn, {"type": "number"}
        words = _takes("query", "")
        tools = [
            Tool("materials", "Search the class's materials.", words, self._materials),
            Tool(
                "calculator",
                "Exact arithmetic and algebra: solve, simplify, factor, diff, integrate, limit.",
                _takes("expression", "Such as: solve x^2-5x+6=0"),
                self._calculate,
                12,
            ),
            Tool(
                "plot",
                "Draw functions of x for the student.",
                _takes("functions", "Separated by ;", low=number, high=number),
                self._plot,
                15,
            ),
        ]
        tools = [tool for tool in tools if plots or tool.name != "plot"]
        if turn.services.web.enabled:
            tools.append(Tool("web", "Search the web.", words, self._web))
        if any(group.options.get("keeps_messages") for group in turn.classes):
            about = "Search what was said earlier in the class's group. No words gives the latest."
            tools.append(Tool("group_messages", about, words, self._talk))
        tools += map(self._noting, turn.services.mcp.tools)
        return [tool for tool in tools if specialist.allows(tool.name)]

    def _noting(self, tool: Tool) -> Tool:
        async def run(arguments: dict[str, Any]) -> str:
            return self.note(await tool.run(arguments))

        return replace(tool, run=run)

    def note(self, result: str) -> str:
        """Keep a tool's result for the check of the answer."""
        self.computed.append(result[:4000])
        return result

    def _add(self, found: list[Source]) -> str:
        new = [each for each in found if each not in self.sources][
            : MAX_SOURCES - len(self.sources)
        ]
        self.sources += new
        return sources.quoted(new, len(self.sources) - len(new) + 1) or "Nothing new was found."

    async def _materials(self, arguments: dict[str, Any]) -> str:
        return self._add((await sources.find(self.turn, str(arguments["query"])))[:2])

    async def _web(self, arguments: dict[str, Any]) -> str:
        pages = await self.turn.services.web.search(str(arguments["query"]), self.turn.language)
        return self._add(await sources.keyless(self.turn, list(map(sources.of_page, pages))))

    async def _calculate(self, arguments: dict[str, Any]) -> str:
        expression = str(arguments["expression"])
        return self.note(f"{expression[:300]} → {await maths.calculate(expression)}")

    async def _plot(self, arguments: dict[str, Any]) -> str:
        given = arguments["functions"]
        functions = list(map(str, given)) if isinstance(given, list) else str(given).split(";")
        low, high = float(arguments.get("low", -5)), float(arguments.get("high", 5))
        drawn = await maths.plot(functions, low, high)
        if isinstance(drawn, str):
            return drawn
        self.turn.replies.files = [*self.turn.replies.files, File.of("photo", "graph.png", drawn)][
            -MAX_PLOTS:
        ]
        return "The graph will be shown with your answer."

    async def _talk(self, arguments: dict[str, Any]) -> str:
        turn = self.turn
        words = re.findall(
            r"[\u3400-\u9fff]{2}|[^\W\u3400-\u9fff]{3,}", str(arguments.get("query", ""))
        )
        lines = [
            f"{moment(remark.created_at, turn.zone)} {remark.name}: {remark.text[:300]}"
            for class_id in turn.classes.ids
            for remark in await turn.services.database.read(
                group_messages.search, class_id, turn.chat.topic, words[:8]
            )
        ]
        return self.note("\n".join(lines)) if lines else _NOTHING
