"""The `drill` action, and its node, which serves the turns that no model's call does.

A model leads a drill from `converse`. Its calls are settled in `drill_moves`.
"""

from typing import Literal, cast

from pydantic import Field

from graph.actions.arguments import Arguments, Refusal
from graph.actions.declaration import Action, Step, reads_no_words
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.practice import drill_briefing, drill_fallback, drill_moves, spelling
from graph.practice.quiz import PRACTICE
from graph.practice.state import DrillCall, PracticeState
from graph.state import CommonState

MAX_ASK, MAX_ANSWER = 1000, 600


class _Drill(Arguments):
    topic: str = Field("", max_length=200)
    kind: Literal["quiz", "spell", "listen", "recite", "roleplay", "end"] | None = None
    ask: str = Field("", max_length=MAX_ASK)
    # Models take an argument named "answer" for the student's, and leave it out when they ask.
    answer: str = Field("", alias="expected", max_length=MAX_ANSWER)
    correct: bool | None = None


async def _prepare(turn: Turn, given: _Drill) -> list[Step]:
    now = await turn.services.database.read(drill_briefing.load, turn)
    kind = given.kind or (now.stored["kind"] if now.on and now.stored else "quiz")
    if kind not in ("roleplay", "end") and bool(given.ask) != bool(given.answer):
        # An answer alone mends the open item's, as when the student's variant is right too.
        words, asked = drill_briefing.given(turn), now.asked
        mends = asked and given.answer and spelling.shows(words, given.answer, asked["kind"])
        if not (mends or (asked and given.answer == asked["answer"])):
            raise Refusal(turn.texts("drill_needs_both"))
    call = cast(DrillCall, given.model_dump(exclude_defaults=True))
    return [Step(PracticeState(flow="drill", drill_call=call))]


async def drill(state: PracticeState, runtime: Run) -> None:
    """/drill by itself, or the end of a drill by /stop, or an answer while the model is away."""
    turn, texts = runtime.context, runtime.context.texts
    now = await turn.services.database.read(drill_briefing.load, turn)
    call = state.get("drill_call")
    if call is None and turn.models.has("main"):
        turn.later.append(CommonState(flow="converse", text=texts.plain("drill_wanted")))
        return
    turn.log.intent = PRACTICE
    lines: list[str] = []
    if call is not None and (move := drill_moves.settle(turn, now, [call])):
        if asked := now.asked if move.marks else None:
            lines.append(drill_moves.verdict(texts, asked, drill_briefing.compared(turn, asked)))
        lines.append(await drill_moves.keep(turn, move) or texts("drill_over"))
    if not turn.models.has("main"):
        lines.append(await drill_fallback.without_model(turn))
    turn.say("\n".join(lines))


async def ending(turn: Turn, *, answered: bool = False) -> PracticeState | None:
    """The flow that ends the drill, if it is the last thing that the bot said.

    With `answered`, only if the message is an answer that code can mark.
    """
    now = await turn.services.database.read(drill_briefing.load, turn)
    found = drill_briefing.compared(turn, now.asked).outcome if now.asked else ""
    if not now.current or (answered and found not in ("same", "near")):
        return None
    return PracticeState(flow="drill", drill_call={"kind": "end"}, intent="other")


FLOW = Flow(
    nodes={"drill": drill},
    state=PracticeState,
    actions=(
        Action(
            name="drill",
            node="drill",
            description="Log a drill item: a stand-alone ask, with its expected answer",
            arguments=_Drill,
            prepare=_prepare,
            needs_text=True,
            commands=("drill", "练习", "背单词", "听写", "默写"),
            takes_text=True,
            reads=reads_no_words,
            intent="academic",
        ),
    ),
)
