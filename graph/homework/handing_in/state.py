"""What a student has sent, and the prompts with which Homeroom waits for more."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict, cast

from langgraph.types import Command
from sqlalchemy import Connection

from adapters.messages import Chat
from graph.context.turn import Turn
from graph.interrupts.prompt import new_prompt
from graph.interrupts.resume import supersede
from graph.state import DAY, CommonState
from memory.messaging import interrupts
from memory.messaging.interrupts import StoredPrompt

# The intent that these turns are logged under.
HOMEWORK = "homework"
# What is sent within this time of the last page belongs with it.
ROW_SECONDS = 600
HOUR = 3600.0

Step = Literal["list", "ask", "which", "question", "receipt"]
_LASTS: dict[Step, float] = {
    "list": DAY,
    "ask": 2 * HOUR,
    "which": 6 * HOUR,
    "question": 7 * DAY,
    "receipt": HOUR,
}

Exit = Command[Literal["await_homework", "__end__"]]
DONE: Exit = Command(goto="__end__")


class Page(TypedDict):
    """A photo, file or voice note in `file_store`."""

    id: str
    kind: str
    name: str
    size: int
    question: str


class Work(TypedDict):
    """What one message brought, or all that a hand-in holds."""

    text: str
    pages: list[Page]
    given: dict[str, str]
    # When it arrived.
    at: float


class Waiting(TypedDict):
    """Under "work" in a prompt."""

    step: Step
    assignment_id: NotRequired[str]
    question: NotRequired[str]
    # What waits for its assignment to be chosen, or what the receipt is for.
    sent: NotRequired[Work]
    # In a receipt: what was held until then, and the version that is held since.
    before: NotRequired[Work | None]
    version: NotRequired[int]


class HandInState(CommonState, total=False):
    assignment_id: str
    # The id of the question that is being answered.
    question_id: str
    sent_work: Work
    # They said that they were handing in, and did not just send more.
    handing_in: bool
    # Words that may name the assignment.
    work_title: str
    work_files: list[str]


def asked(sql: Connection, turn: Turn) -> list[tuple[StoredPrompt, Waiting]]:
    """The sender's open prompts about their work, newest first."""
    return [
        (each, cast(Waiting, each.prompt["work"]))
        for each in reversed(interrupts.open_for(sql, turn.student.id))
        if "work" in each.prompt and each.expires_at > turn.now
    ]


def ask(turn: Turn, text: str, options: Sequence[tuple[str, str]], waiting: Waiting) -> Exit:
    """Wait with this prompt in place of earlier ones, apart from a list or one that holds work."""
    step = waiting["step"]

    def close_earlier(sql: Connection) -> None:
        for stored, earlier in asked(sql, turn):
            if earlier["step"] not in ("list", "which"):
                supersede(sql, turn, stored.id)

    if step != "list":
        turn.write(close_earlier)
    prompt = new_prompt(turn, _with_preface(turn, text), options, lasts=_LASTS[step])
    prompt["work"] = dict(waiting)
    prompt["listing"] = "numbers" if step in ("list", "which") else "words"
    prompt["optional"] = step in ("list", "receipt")
    prompt["resumes_on_expiry"] = step == "which"
    return Command(goto="await_homework", update=HandInState(prompt=prompt))


def tell(turn: Turn, text: str) -> Exit:
    turn.say(_with_preface(turn, text))
    return DONE


def go_on_in_private(turn: Turn, state: HandInState) -> None:
    turn.log.intent = turn.log.intent or HOMEWORK
    if turn.chat.private:
        turn.later.insert(0, state)
    else:
        turn.staged.handed_over.append((turn.student, Chat.private_with(turn.student.id), state))


def _with_preface(turn: Turn, text: str) -> str:
    """Left alone, a preface or a note would wait for a reply where the work was sent."""
    replies = turn.replies
    lines, replies.preface = [*replies.preface, text], []
    if turn.chat.key != turn.event.chat.key:
        lines, replies.notes = [*lines, *replies.notes], []
    return "\n\n".join(lines)
