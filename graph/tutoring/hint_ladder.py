"""Builds a problem's hint ladder in advance, so that code knows the answer that hints must hide."""

import re

from pydantic import BaseModel, Field

from graph import maths
from graph.checks import without_forged_notes
from graph.context.ids import new_id
from graph.context.turn import Turn
from graph.retrieval import sources
from graph.tutoring.state import TutoringState
from memory.learner.coached_problems import Problem

MAX_RETRIES = 2
MAX_RUNGS = 12
_TOPICLESS = ("arithmetic", "linear", "quadratic", "system", "inequality")


class _Ladder(BaseModel):
    steps: list[str] = Field(min_length=1)
    answer: str | int | float
    hints: list[str] = []
    topic: str = ""


async def begin(turn: Turn, state: TutoringState) -> Problem:
    """A problem's record, with no call to a model."""
    question = state["question"]
    key = state.get("key") or await maths.solve(question) or ""
    found = [] if maths.kind(question) in _TOPICLESS else await sources.find(turn, question)
    return Problem(
        id=new_id(),
        text=question,
        topic=found[0]["section"][:80] if found else "",
        source=found[0]["place"] if found else "",
        hints=[],
        steps=[],
        steps_given=0,
        solution=[],
        answer=key,
        basis=("key" if "analysis" in state else "computed") if key else "",
        attempted=False,
        expects_work=False,
        closed=False,
        unworked=state.get("analysis", ""),
    )


async def worked_out(turn: Turn, problem: Problem) -> Problem:
    if "unworked" not in problem:
        return problem
    state = TutoringState(question=problem["text"], key=problem["answer"])
    if problem["basis"] == "key":
        state["analysis"] = problem["unworked"]
    built = await build(turn, state)
    return {**built, "id": problem["id"], "attempted": problem["attempted"]}


async def build(turn: Turn, state: TutoringState) -> Problem:
    question, key = state["question"], state.get("key", "")
    kind = maths.kind(question)
    # A bare equation shares only "solve" and "x" with any passage that a search finds.
    found = [] if kind in _TOPICLESS else await sources.find(turn, question)
    specialist = turn.services.specialists.choose(question)
    briefing = [turn.instructions("ladder"), specialist.instructions, sources.quoted(found[:2])]
    if key:
        briefing.append(f"The right answer is {key}. {state.get('analysis', '')[:3000]}")
    ladder, objection = None, ""
    for _ in range(MAX_RETRIES + 1):
        retry = turn.instructions("retry", objections=objection) if objection else ""
        messages = [("system", "\n".join([*briefing, retry])), ("user", question)]
        ladder = await turn.models.structured("main", messages, _Ladder, seconds=60)
        if ladder is None or not (objection := await _objection(ladder, key)):
            break
    if ladder is None or objection:
        working = [line for line in state.get("analysis", "").splitlines() if line.strip()]
        ladder = _Ladder.model_construct(steps=working, answer=key, hints=[], topic="")
    answer = key or str(ladder.answer)

    async def is_safe(text: str) -> bool:
        return not await maths.leaks(text, answer, question)

    hints = [without_forged_notes(hint) for hint in ladder.hints[:MAX_RUNGS]]
    hints = [hint for hint in hints if hint.strip() and await is_safe(hint)]
    if not hints:
        lines = [turn.texts(f"hint_{kind or 'general'}")]
        if found and await is_safe(found[0]["place"]):
            lines.append(turn.texts("hint_source", source=found[0]["place"]))
        hints = ["\n".join(lines)]
    solution = [without_forged_notes(step) for step in ladder.steps[: 3 * MAX_RUNGS]]
    steps = []
    for step in solution[:-1][:MAX_RUNGS] if ladder.hints else []:
        if not await is_safe(step):
            break
        steps.append(step)
    return Problem(
        id=new_id(),
        text=question,
        topic=(ladder.topic or (found[0]["section"] if found else ""))[:80],
        source=found[0]["place"] if found else "",
        hints=hints,
        steps=steps,
        steps_given=0,
        solution=solution,
        answer=answer,
        basis=("key" if "analysis" in state else "computed")
        if key
        else "failed"
        if objection
        else "",
        attempted=False,
        expects_work=False,
        closed=False,
    )


async def _objection(ladder: _Ladder, key: str) -> str:
    answer = str(ladder.answer)
    if re.fullmatch("[A-H]+", key):
        chosen = set("".join(re.findall(r"(?<![A-Za-z])[A-H]+(?![a-z])", answer)))
        differs = bool(chosen) and not chosen >= set(key)
    else:
        differs = bool(key) and await maths.same(answer, key) is False
    if differs:
        return f"It does not reach the right answer, {key}."
    wrong = (await maths.claims("\n".join(ladder.steps))).wrong
    return f"These do not hold: {'; '.join(wrong)}" if wrong else ""
