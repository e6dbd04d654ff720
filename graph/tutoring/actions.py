"""Asking, coaching and handing off, as actions."""

from pydantic import Field

from graph.actions.arguments import Arguments, Refusal
from graph.actions.declaration import Action, Step, Words, reads_no_words
from graph.context.turn import Turn
from graph.flow import Flow
from graph.texts import shorten
from graph.tutoring.open_problem import open_problem
from graph.tutoring.state import TutoringState

MAX_QUESTION = 1500


class _Coach(Arguments):
    problem: str = Field("", description="If new, in full", max_length=8000)
    attempt: str = Field("", description="Their final answer", max_length=8000)
    correct: bool | None = None
    solution: bool = False


async def _coach(turn: Turn, given: _Coach) -> list[Step]:
    problem = await turn.services.database.read(open_problem, turn)
    if not given.problem and problem is None:
        raise Refusal(turn.texts("no_open_problem"))
    is_new = problem is None or given.problem not in ("", problem["text"])
    tried = bool(given.attempt) or (not is_new and problem is not None and problem["attempted"])
    if given.solution and turn.classes.policy == "attempt" and not tried:
        raise Refusal(turn.texts("attempt_first"))
    state = TutoringState(
        flow="coach_reply",
        question=given.problem,
        problem_id="" if is_new or problem is None else problem["id"],
        work=given.attempt,
        coaching={"correct": given.correct, "solution": given.solution},
    )
    return [Step(state)]


async def _hand_off(turn: Turn, words: Words) -> list[Step]:
    question = words.text or turn.incoming.own_words
    if not turn.classes:
        raise Refusal(turn.texts("handoff_no_class"))
    if len(question) > MAX_QUESTION:
        raise Refusal(turn.texts("too_long", length=len(question), limit=MAX_QUESTION))
    change = turn.texts("will_hand_off", question=shorten(question, MAX_QUESTION))
    return [
        Step(TutoringState(flow="hand_off", handoff={"question": question, "tried": ""}), change)
    ]


FLOW = Flow(
    actions=(
        Action(
            name="ask",
            node="ask",
            commands=("ask", "提问", "问"),
            takes_text=True,
            reads=reads_no_words,
            counts=True,
            keeps_nothing=True,
            intent="academic",
        ),
        Action(
            name="coach",
            node="coach_reply",
            description="Record a new exercise, a final answer, or that you give the solution. "
            "Write your reply with the call.",
            arguments=_Coach,
            prepare=_coach,
            needs_text=True,
            role="students",
            keeps_nothing=True,
            intent="academic",
        ),
        Action(
            name="ask_tutor",
            node="tutor",
            description="the question for a human",
            prepare=_hand_off,
            commands=("tutor", "找老师", "老师"),
            takes_text=True,
            role="students",
            confirm="always",
        ),
    ),
)
