"""The shape of an action: one thing that Homeroom can do, declared once."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from graph.actions.arguments import Arguments
from graph.classifier import Intent
from graph.state import State
from graph.turn import Turn


@dataclass(frozen=True, slots=True)
class Step:
    """A checked call, ready to run."""

    # Where its flow starts: the node in "flow", and that node's input.
    state: State
    # Markdown on what it would change, shown if it has to be confirmed. Empty if it only shows.
    change: str = ""
    # It reaches other people, so it is confirmed whatever its action declares.
    reaches_others: bool = False

    @property
    def targets(self) -> set[str]:
        """The reminder, prompt or plans that it acts on. A new plan goes by its subjects."""
        state = self.state
        named = [state.get("reminder_id"), state.get("prompt_id"), state.get("plan_id")]
        named += state.get("plan_ids", []) if self.change else []
        named += map(str.casefold, state["wishes"]["subjects"]) if "wishes" in state else []
        return set(filter(None, named))


class Words(Arguments):
    """The arguments of an action that takes what its command takes."""

    text: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Action:
    name: str
    # The node that its command starts.
    node: str
    # What the model is told of it, or "" if its name says all. With None, it is not offered.
    description: str | None = None
    # The actions that take only `Words` share one tool, which keeps the list of tools short.
    arguments: type[Arguments] = Words
    tutor_arguments: type[Arguments] | None = None
    # Checks a call and returns its steps, or raises `Refusal`. It writes nothing.
    # With none, a call runs `node` as the command would.
    prepare: Callable[[Turn, Any], Awaitable[Sequence[Step]]] | None = None
    # Its flow sends the model's text, so a model that wrote none beside the call is asked for it.
    needs_text: bool = False

    # Its English command, its Chinese one, then any others. Its wording is `menu_` and the first.
    commands: tuple[str, ...] = ()
    takes_text: bool = False
    # Whether the local reader accounts for every word after the command. If not, the model reads
    # them. With none, those words are the action's own input, such as work to be marked.
    reads: Callable[[Turn, str], bool] | None = None
    # The words after its command are keywords, in which only an explicit cue is a sign of danger.
    keywords: bool = False

    role: Literal["anyone", "students", "tutors"] = "anyone"
    # When the model's call waits for a button. "after_reading" is in a turn that read a file, a
    # photo, a quotation or a web page. Erasing and stopping a plan ask in their own flows.
    confirm: Literal["never", "after_reading", "always"] = "never"
    # Its result is about other people or is a secret, so the conversation's log leaves it out.
    private: bool = False
    # Its nodes that leave no text in a trace: that would be a secret, or outlive what was erased.
    secret_nodes: tuple[str, ...] = ()
    # Whether it is one of a student's daily requests. Feelings and reminders are never refused.
    counts: bool = False
    # It stores nothing for the sender, so an edited or anonymous message may start it.
    keeps_nothing: bool = False
    # An anonymous admin may use it, though it stores something.
    for_anonymous_admins: bool = False
    intent: Intent = "other"

    def arguments_for(self, turn: Turn) -> type[Arguments]:
        return self.tutor_arguments if self.tutor_arguments and turn.taught else self.arguments


def only_alone(_turn: Turn, _text: str) -> bool:
    """The `reads` of a command that has no reader for any words after it."""
    return False
