"""Offers actions to the model as tools, and checks its calls. None runs until its reply ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic import ValidationError

from adapters.messages import clean
from graph.actions import rights
from graph.actions.arguments import Arguments, Redirect, Refusal
from graph.actions.declaration import Action, Step, Words
from graph.actions.tool_schema import schema_of
from graph.care import model_check
from graph.context import photos
from graph.context.turn import Turn
from graph.models import Round
from graph.models.tool_loop import MAX_CALLS, MAX_ROUNDS
from graph.registry import ACTIONS, BY_NAME, SECRET_NODES
from graph.state import CommonState
from graph.texts import shorten
from graph.tools.base import Tool

# The tool that is shared by the actions with no typed arguments.
RUN = "run"
# A pseudo-action of `run`. A model that cannot write and call tools at once adds it to its calls to
# get another round in which to write.
THEN_REPLY = "then_reply"
# An argument of each action that needs text. Many models write nothing beside a call, and this
# saves asking them again.
REPLY = "reply"
CHECK_SECONDS = 30
_WRITE = "Noted. Write your reply now."


@dataclass(slots=True)
class Calls:
    turn: Turn
    # Whether the message seems to ask several things, so that a call alone cannot be all of it.
    compound: bool = False
    # The names of the look-up tools that were called.
    looked_up: set[str] = field(default_factory=set)
    # In the order of calling. A refused call has no steps.
    _calls: list[tuple[Action, list[Step]]] = field(default_factory=list)
    # Each failed call that the model has not yet corrected: its tool, and the reason for the
    # sender.
    _refusals: list[tuple[str, str]] = field(default_factory=list)
    # Maps the error that the model was given to the reason for the sender.
    _reasons: dict[str, str] = field(default_factory=dict)
    # The errors that only told the model what to do instead.
    _redirects: set[str] = field(default_factory=set)
    # The tool of each call that was accepted in this round.
    _accepted: list[str] = field(default_factory=list)
    _lookups: frozenset[str] = frozenset()
    _action_tools: frozenset[str] = frozenset()
    # The text that came with earlier calls, used if the last round has only a corrected call.
    _text: str = ""
    # The text that came in a call, as its `reply`.
    _given_text: str = ""
    _more: bool = False
    _needs_text: bool = False
    _rounds: int = 0
    _count: int = 0

    def tools(self, lookups: Sequence[Tool], *, draws: bool = True) -> list[Tool]:
        """The sender's actions, and then the tools that only look something up."""
        offered = [a for a in ACTIONS if a.description is not None and rights.is_for(a, self.turn)]
        offered = [action for action in offered if draws or action.name != "draw"]
        shared = [action for action in offered if action.arguments is Words]
        hints = (f"{each.name}: {each.description}" for each in shared if each.description)
        about = f"Other actions. `text` for {'; '.join(hints)}"
        what = {"type": "string", "enum": [*(action.name for action in shared), THEN_REPLY]}
        fields = {"what": what, "text": {"type": "string"}}
        schema = {"type": "object", "properties": fields, "required": ["what"]}
        tools = [
            Tool(
                action.name,
                action.description or "",
                _schema(action, self.turn),
                partial(self._call, action.name, action),
                CHECK_SECONDS,
            )
            for action in offered
            if action not in shared
        ]
        tools.append(Tool(RUN, about, schema, self._call_shared, CHECK_SECONDS))
        self._action_tools = frozenset(tool.name for tool in tools)
        self._lookups = frozenset(tool.name for tool in lookups)
        return [*tools, *lookups]

    def is_last(self, served: Round) -> bool:
        """Whether the reply is complete, with nothing to mend and no result to read."""
        self._rounds += 1
        self._count += len(served.results)
        self.looked_up |= self._lookups & {name for name, _ in served.results}
        failed = [(name, result) for name, result in served.results if result.startswith("Error:")]
        refused = [each for each in failed if each[1] not in self._redirects]
        self._note_refusals([each for each in refused if each[0] not in self._lookups])
        text = max(served.text, self._given_text, key=len)
        if len(refused) < len(failed):
            # That text announces what will not happen.
            self._text = ""
        elif text and not any(name in self._lookups for name, _ in served.results):
            self._text = text
        more, self._more = self._more or (self._needs_text and not self._text), False
        self._needs_text = False
        if model_check.TOOL in dict(failed):
            # Its arguments were no JSON. That must not cost the alert.
            self.turn.incoming.signal = model_check.alert_from({})
        if self._count > MAX_CALLS or self.turn.incoming.signal.level == "alert":
            return True
        if failed or any(name in self._lookups for name, _ in served.results):
            self._given_text = ""
            return False
        if self.compound and self._rounds == self._count == 1 and not text:
            return False
        return not more

    def settled(self, answered: bool) -> list[tuple[Action, Step]]:
        """The steps to run: none if the model kept calling tools until it hit a limit."""
        looped = self._count > MAX_CALLS or (self._rounds >= MAX_ROUNDS and not answered)
        if looped and self._calls:
            self._calls.clear()
            self._refusals = [(RUN, self.turn.texts("too_many_calls", limit=MAX_CALLS))]
        steps = [(action, step) for action, steps in self._calls for step in steps]
        return [each for at, each in enumerate(steps) if each not in steps[:at]]

    @property
    def made_any(self) -> bool:
        return bool(self._calls)

    @property
    def earlier_text(self) -> str:
        """The text that came with earlier calls, or "" if one was refused.

        That text may speak of the refused call as done.
        """
        return "" if self._refusals else self._text

    def reply(self, draft: str | None) -> str:
        """`draft` is the last round's text. Beside a call that holds a reply, it is an aside."""
        return max(draft or "", self._given_text, key=len) or self.earlier_text

    @property
    def not_done(self) -> list[str]:
        """A line for each refusal that the model did not mend."""
        reasons = dict.fromkeys(why for _, why in self._refusals)
        return [self.turn.texts("not_done", why=why) for why in reasons]

    def _note_refusals(self, failed: list[tuple[str, str]]) -> None:
        """A new try with a tool replaces one earlier refusal of it, or of an unknown tool."""
        for tool in [*self._accepted, *(name for name, _ in failed)]:
            for refusal in self._refusals:
                if refusal[0] == tool or refusal[0] not in self._action_tools:
                    self._refusals.remove(refusal)
                    break
        self._accepted.clear()
        self._refusals += [
            (name, self._reasons.get(result) or self._why_unknown(name)) for name, result in failed
        ]

    def _refuse(self, why: str, for_model: str = "") -> str:
        result = clean(f"Error: {self.turn.instructions('call_refused', why=for_model or why)}")
        self._reasons[result] = why
        return result

    async def _call_shared(self, given: dict[str, Any]) -> str:
        action = BY_NAME.get(name := str(given.get("what")))
        if name == THEN_REPLY:
            self._more = True
            return _WRITE
        if action and name == model_check.TOOL:
            return await self._call(RUN, action, {"kind": given.get("kind", given.get("text"))})
        if action is None or action.description is None or action.arguments is not Words:
            return self._refuse(self._why_unknown(name), f"`what` cannot be {shorten(name, 40)}.")
        return await self._call(RUN, action, {k: v for k, v in given.items() if k != "what"})

    async def _call(self, tool: str, action: Action, given: dict[str, Any]) -> str:
        turn, steps = self.turn, list[Step]()
        if action.name == model_check.TOOL:
            # It takes the place of the reply and of every other call, so it needs no step.
            turn.incoming.signal = model_check.alert_from(given)
            return turn.instructions("call_accepted")
        self._calls.append((action, steps))
        reply = given.get(REPLY) if action.needs_text else None
        if action.needs_text:
            given = {name: value for name, value in given.items() if name != REPLY}
        # Keep text out of the trace, which would hold the arguments even of a refused call.
        turn.log.trace.secret |= action.node in SECRET_NODES
        try:
            if not rights.is_for(action, turn):
                raise Refusal(self._why_unknown(action.name))
            if barred := rights.barred_by_message(action, turn):
                raise Refusal(barred)
            arguments = action.arguments_for(turn).model_validate(given)
            prepared = await (action.prepare or partial(_as_command, action))(turn, arguments)
            if self._clashes(prepared):
                raise Refusal(turn.texts("one_change_at_a_time"))
        except ValidationError as error:
            tutors = not turn.taught and _fits(action.tutor_arguments, given)
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            why = turn.texts("call_tutors_only" if tutors else "call_unclear")
            return self._refuse(why, shorten("; ".join(faults), 1000))
        except Redirect as instead:
            self._redirects.add(result := clean(f"Error: {instead.args[0]}"))
            return result
        except Refusal as refusal:
            return self._refuse(*refusal.args)
        steps += prepared
        self._accepted.append(tool)
        if action.needs_text:
            self._needs_text = True
            if isinstance(reply, str):
                self._given_text = photos.without_copy(turn, clean(reply).strip())
            return _WRITE
        return turn.instructions("call_accepted")

    def _clashes(self, new: Sequence[Step]) -> bool:
        """Whether a new step changes the same thing as an earlier step.

        Writes commit together, so the second change would not see the first.
        """
        earlier = [step for _, steps in self._calls for step in steps]
        return any(
            step != old and {*step.targets} & {*old.targets} for step in new for old in earlier
        )

    def _why_unknown(self, name: str) -> str:
        action = BY_NAME.get(name)
        if action and action.role == "tutors" and not self.turn.taught:
            return self.turn.texts("call_tutors_only")
        return self.turn.texts("call_unclear" if name in self._action_tools else "call_unknown")


def _schema(action: Action, turn: Turn) -> dict[str, Any]:
    schema = schema_of(action.arguments_for(turn))
    if not action.needs_text:
        return schema
    return {**schema, "properties": {**schema["properties"], REPLY: {"type": "string"}}}


async def _as_command(action: Action, turn: Turn, words: Any) -> list[Step]:
    state = CommonState(flow=action.node, text=words.text if action.takes_text else "")
    changes = action.confirm != "never"
    return [Step(state, turn.texts(f"menu_{action.commands[0]}") if changes else "")]


def _fits(shape: type[Arguments] | None, given: dict[str, Any]) -> bool:
    try:
        return shape is not None and bool(shape.model_validate(given))
    except ValidationError:
        return False
