"""Asking, coaching and handing off, as actions."""

from typing import Literal, cast

from pydantic import Field

from graph.actions.arguments import Arguments, Refusal, tagged
from graph.actions.declaration import Action, Step, Words, reads_no_words
from graph.context import photo_words, photos
from graph.context.open_problems import open_problems
from graph.context.turn import Turn
from graph.flow import Flow
from graph.tutoring import progress
from graph.tutoring.exercise import is_the_same
from graph.tutoring.state import Move, TutoringState, Verdict
from memory.learner import coached_problems
from memory.learner.coached_problems import open_parts

MAX_QUESTION = 1500
# How many of the latest problems an id is looked for among.
MAX_NAMED = 20


class _Coach(Arguments):
    problem: str = Field("", description="If new, in full", max_length=8000)
    id: str = Field("", description="To go back to one, or correct its wording")
    part: int = Field(0, ge=0, le=progress.MAX_PARTS)
    attempt: str = Field("", description="Their try, quoted", max_length=8000)
    verdict: Verdict | None = Field(None, description="right: the final answer. guess: a wild one")
    misconception: str = Field("", description="If wrong; they see it", max_length=500)
    cause: Literal["concept", "calculation", "misread"] | None = None
    solution: bool = Field(False, description="Your reply gives it")


async def _coach(turn: Turn, given: _Coach) -> list[Step]:
    problems = await turn.services.database.read(open_problems, turn)
    named = next((each for each in problems if tagged(given.id, each["id"])), None)
    problem = named or next(iter(problems), None)
    if given.id and not named:
        # It may be finished, or that of an old button. An id that is nobody's is ignored.
        stored = await turn.services.database.read(
            coached_problems.recent, turn.event.conversation, 0, MAX_NAMED
        )
        named = next((each for each in stored if tagged(given.id, each["id"])), None)
        problem = named or problem
    if problem and not named and given.problem and not await is_the_same(problem, given.problem):
        problem = None
    if given.verdict == "wrong" and not (given.problem or problem):
        raise Refusal(turn.texts("no_open_problem"))
    if given.solution and given.verdict in (None, "guess") and turn.classes.policy == "attempt":
        asked = open_parts(problem) if problem else {}
        if not any(part["attempted"] for n, part in asked.items() if given.part in (0, n)):
            raise Refusal(turn.texts("attempt_first"))
    move = cast(
        Move, given.model_dump(exclude_defaults=True) | {"id": named["id"] if named else ""}
    )
    return [Step(TutoringState(flow="coach_reply", move=move))]


async def _hand_off(turn: Turn, words: Words) -> list[Step]:
    question = words.text or turn.incoming.own_words
    if not turn.classes:
        raise Refusal(turn.texts("handoff_no_class"))
    if len(question) > MAX_QUESTION:
        raise Refusal(turn.texts("too_long", length=len(question), limit=MAX_QUESTION))
    await photo_words.read(turn)
    question = f"{question}\n\n{turn.incoming.file_text}".strip()
    change = turn.texts("will_hand_off", question=photos.quotable(turn, question, MAX_QUESTION))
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
            description="Record an exercise (theirs, or one you set), a try at it, or its "
            "solution. A specialist works it out for you. Reply with the call.",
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
