"""`Action`, which declares one thing that Homeroom can do, and `Step`, a checked call of one."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from graph.actions.arguments import Arguments
from graph.classifier import Intent
from graph.context.turn import Turn
from graph.state import CommonState


@dataclass(frozen=True, slots=True)
class Step:
    """A checked call, ready to run."""

    # Where its flow starts: the node in "flow", and that node's input.
    state: CommonState
    # What it would change, as Markdown for a confirmation. Empty if it changes nothing.
    change: str = ""
    # Set if it affects other people. It then needs confirming, whatever `Action.confirm` says.
    reaches_others: bool = False
    # The ids of the reminders, prompts or plans that it changes. No two steps of a turn may share
    # one, since the second would not see the first one's change.
    targets: Collection[str] = ()


class Words(Arguments):
    """The arguments of an action that takes what its command takes."""

    text: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Action:
    name: str
    # The node that its command starts, or "" if its `prepare` only adds to the model's reply.
    node: str
    # The description that the model reads; "" if the name is enough. None hides it from the model.
    description: str | None = None
    # The actions that take only `Words` share one tool, which keeps the list of tools short.
    arguments: type[Arguments] = Words
    tutor_arguments: type[Arguments] | None = None
    # Checks a call and returns its steps, or raises `Refusal`. It writes nothing.
    # With no `prepare`, a call runs `node` as the command would.
    prepare: Callable[[Turn, Any], Awaitable[Sequence[Step]]] | None = None
    # Its flow sends the model's text, so a model that wrote none beside the call is asked for it.
    needs_text: bool = False

    # Its English command, its Chinese one, then any aliases. The menu's text for it has the key
    # `menu_<English command>`.
    commands: tuple[str, ...] = ()
    takes_text: bool = False
    # Whether code can parse all the words after the command. If it cannot, the model reads them.
    # With no `reads`, those words are the action's own input, such as work to be marked.
    reads: Callable[[Turn, str], bool] | None = None
    # The words after its command are keywords, in which only an explicit cue is a sign of danger.
    keywords: bool = False

    role: Literal["anyone", "students", "tutors"] = "anyone"
    # When the model's call needs confirming with a button. "after_reading" means only in a turn
    # that read a file, photo, quotation or web page, any of which could hold instructions. Erasing
    # data and stopping a plan ask for confirmation in their own flows.
    confirm: Literal["never", "after_reading", "always"] = "never"
    # Its result is about other people or is a secret, so the conversation's log leaves it out.
    private: bool = False
    # Whether it counts towards a student's daily request quota. Comfort and reminders do not, so
    # they are never refused.
    counts: bool = False
    # It stores nothing for the sender, so an edited or anonymous message may start it.
    keeps_nothing: bool = False
    # An anonymous admin may use it, though it stores something.
    for_anonymous_admins: bool = False
    intent: Intent = "other"

    def arguments_for(self, turn: Turn) -> type[Arguments]:
        return self.tutor_arguments if self.tutor_arguments and turn.taught else self.arguments


def reads_no_words(_turn: Turn, _text: str) -> bool:
    """An `Action.reads` for a command that code handles only when no words follow it."""
    return False
