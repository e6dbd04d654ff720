"""The model's calls during one reply: each is checked here, and none runs until the reply ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic import ValidationError

from graph.actions import rights
from graph.actions.arguments import Arguments, Refusal
from graph.actions.declaration import Action, Step, Words
from graph.actions.registry import ACTIONS, BY_NAME
from graph.actions.schema import schema_of
from graph.models import Round
from graph.models.toolbox import MAX_CALLS, MAX_ROUNDS
from graph.state import State
from graph.texts import shorten
from graph.tools.base import Tool
from graph.turn import Turn

# The tool that is shared by the actions with no typed arguments.
RUN = "run"
# Called through it, beside an action, by a model that cannot write and call at once.
THEN_REPLY = "then_reply"
CHECK_SECONDS = 30


@dataclass(slots=True)
class Calls:
    turn: Turn
    # Whether the message seems to ask several things, so that a call alone cannot be all of it.
    compound: bool = False
    # The names of the tools that were called and are no actions.
    looked_up: set[str] = field(default_factory=set)
    # In the order of calling. A refused call has no steps.
    _calls: list[tuple[Action, list[Step]]] = field(default_factory=list)
    # By tool: why its last call failed, in words for the sender.
    _refusals: dict[str, str] = field(default_factory=dict)
    _lookups: frozenset[str] = frozenset()
    _action_tools: frozenset[str] = frozenset()
    # What the model wrote beside actions, for when its last round has only a mended call.
    _text: str = ""
    _more: bool = False
    _rounds: int = 0
    _count: int = 0

    def tools(self, lookups: Sequence[Tool]) -> list[Tool]:
        """The sender's actions, and then the tools that only look something up."""
        offered = [a for a in ACTIONS if a.description is not None and rights.is_for(a, self.turn)]
        shared = [action for action in offered if action.arguments is Words]
        listed = "; ".join(
            f"{each.name}: {each.description}" for each in shared if each.description
        )
        what = {"type": "string", "enum": [*(action.name for action in shared), THEN_REPLY]}
        fields = {"what": what, "text": {"type": "string"}}
        schema = {"type": "object", "properties": fields, "required": ["what"]}
        tools = [
            Tool(
                action.name,
                action.description or "",
                schema_of(action.arguments_for(self.turn)),
                partial(self._call, action.name, action),
                CHECK_SECONDS,
            )
            for action in offered
            if action not in shared
        ]
        tools.append(
            Tool(
                RUN, f"Other actions. `text` for {listed}", schema, self._call_shared, CHECK_SECONDS
            )
        )
        self._action_tools = frozenset(tool.name for tool in tools)
        self._lookups = frozenset(tool.name for tool in lookups)
        return [*tools, *lookups]

    def is_last(self, served: Round) -> bool:
        """Whether the reply is complete, with nothing to mend and no result to read."""
        self._rounds += 1
        self._count += len(served.results)
        self.looked_up |= self._lookups & {name for name, _ in served.results}
        failed = {name for name, result in served.results if result.startswith("Error:")}
        mended = {name for name, _ in served.results} - failed - self._lookups
        if mended:
            self._refusals = {name: why for name, why in self._refusals.items() if name in failed}
        for name in failed - self._lookups:
            self._refusals.setdefault(name, self._why_unknown(name))
        if served.text and not any(name in self._lookups for name, _ in served.results):
            self._text = served.text
        more, self._more = self._more, False
        if self._count > MAX_CALLS:
            return True
        if failed or any(name in self._lookups for name, _ in served.results):
            return False
        if self.compound and self._rounds == self._count == 1 and not served.text:
            return False
        return not more

    def settled(self, answered: bool) -> list[tuple[Action, Step]]:
        """What is to run. Nothing is, if the model went on calling until it was stopped."""
        looped = self._count > MAX_CALLS or (self._rounds >= MAX_ROUNDS and not answered)
        if looped and self._calls:
            self._calls.clear()
            self._refusals = {RUN: self.turn.texts("too_many_calls", limit=MAX_CALLS)}
        steps = [(action, step) for action, steps in self._calls for step in steps]
        return [each for at, each in enumerate(steps) if each not in steps[:at]]

    @property
    def earlier_text(self) -> str:
        """It may speak of a call as if it had gone through, so it is dropped if one did not."""
        return "" if self._refusals else self._text

    @property
    def not_done(self) -> list[str]:
        """A line for each refusal that the model did not mend."""
        reasons = dict.fromkeys(self._refusals.values())
        return [self.turn.texts("not_done", why=why) for why in reasons]

    async def _call_shared(self, given: dict[str, Any]) -> str:
        action = BY_NAME.get(name := str(given.get("what")))
        if name == THEN_REPLY:
            self._more = True
            return "Write your reply now."
        if action is None or action.description is None or action.arguments is not Words:
            self._refusals[RUN] = self._why_unknown(name)
            return f"Error: `what` cannot be {shorten(name, 40)}."
        return await self._call(RUN, action, {k: v for k, v in given.items() if k != "what"})

    async def _call(self, tool: str, action: Action, given: dict[str, Any]) -> str:
        turn, steps = self.turn, list[Step]()
        self._calls.append((action, steps))
        try:
            if not rights.is_for(action, turn):
                raise Refusal(self._why_unknown(action.name))
            if barred := rights.barred_by_message(action, turn):
                raise Refusal(barred)
            arguments = action.arguments_for(turn).model_validate(given)
            steps += await (action.prepare or partial(_as_command, action))(turn, arguments)
        except ValidationError as error:
            tutors = not turn.taught and _fits(action.tutor_arguments, given)
            self._refusals[tool] = turn.texts("call_tutors_only" if tutors else "call_unclear")
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return f"Error: {turn.instructions('call_refused', why='; '.join(faults))}"
        except Refusal as refusal:
            self._refusals[tool] = refusal.args[0]
            return f"Error: {turn.instructions('call_refused', why=refusal.args[0])}"
        return turn.instructions("call_accepted")

    def _why_unknown(self, name: str) -> str:
        action = BY_NAME.get(name)
        if action and action.role == "tutors" and not self.turn.taught:
            return self.turn.texts("call_tutors_only")
        return self.turn.texts("call_unclear" if name in self._action_tools else "call_unknown")


async def _as_command(action: Action, turn: Turn, words: Any) -> list[Step]:
    state = State(flow=action.node, text=words.text if action.takes_text else "")
    changes = action.confirm != "never"
    return [Step(state, turn.texts(f"menu_{action.commands[0]}") if changes else "")]


def _fits(shape: type[Arguments] | None, given: dict[str, Any]) -> bool:
    try:
        return shape is not None and bool(shape.model_validate(given))
    except ValidationError:
        return False
