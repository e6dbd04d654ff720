"""Sends the model's own hint or feedback on an exercise, and keeps that exercise's record."""

from typing import Literal

from langgraph.types import Command

from graph import maths
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.texts import Markdown
from graph.tutoring import coach, hint_ladder
from graph.tutoring.open_problem import has_sure_answer
from graph.tutoring.state import TutoringState
from memory.learner import coached_problems
from memory.learner.coached_problems import Problem

Exit = Command[Literal["await_rung", "await_feedback", "search", "__end__"]]


async def coach_reply(state: TutoringState, runtime: Run) -> Exit:
    turn, draft, work = runtime.context, state["draft"], state.get("work", "")
    turn.log.intent, said = "coaching", state.get("coaching", {})
    problem = await _problem(turn, state)
    problem["attempted"] |= bool(said.get("tried"))
    # A source's heading can give the answer away too.
    notes = state.get("notes", [])
    leaks = await maths.leaks(
        "\n".join([draft, *notes]), problem["answer"], f"{problem['text']}\n{work}"
    )
    if work:
        outcome = await _outcome(problem, work, said.get("correct"))
        unfit = not draft or (leaks and outcome != "right" and not said.get("solution"))
        if outcome is None or unfit:
            return await coach.check_attempt(turn, problem, work)
        coach.record_attempt(turn, problem, work, outcome)
    if said.get("solution") and not problem["closed"]:
        if not await _reaches_answer(draft, problem):
            return await coach.give_solution(turn, await hint_ladder.worked_out(turn, problem))
        problem["closed"], problem["solution"] = True, problem["solution"] or [draft]
        coach.amend_book(turn, problem)
    if problem["closed"]:
        coach.save(turn, problem)
        turn.replies.close_with(*notes)
        turn.say(draft)
        return Command(goto="__end__")
    # For a problem that is already open, `converse` has checked for leaks, allowing an answer that
    # the student wrote themselves. So only a new problem is checked here.
    if not draft or (leaks and not state["problem_id"]):
        problem = await hint_ladder.worked_out(turn, problem)
        return coach.offer(turn, problem, coach.next_hint(turn, problem))
    turn.replies.close_with(*notes)
    return coach.offer(turn, problem, draft)


async def _problem(turn: Turn, state: TutoringState) -> Problem:
    if problem := await turn.services.database.read(coached_problems.get, state["problem_id"]):
        return problem
    if "analysis" in state:
        turn.replies.preface.append(
            turn.texts(
                "bank_question", source=state["bank_source"], text=Markdown(state["question"])
            )
        )
    problem = await hint_ladder.begin(turn, state)
    # Under the strictest policy, code must know the answer before any hint goes out.
    strict = turn.classes.policy == "attempt" and not problem["answer"]
    return await hint_ladder.worked_out(turn, problem) if strict else problem


async def _reaches_answer(draft: str, problem: Problem) -> bool:
    sure = has_sure_answer(problem)
    return bool(draft) and (not sure or await maths.leaks(draft, problem["answer"], ""))


async def _outcome(problem: Problem, work: str, correct: bool | None) -> str | None:
    """The outcome: "right", "wrong" or "open". None if calculation contradicts the model."""
    theirs = "open" if correct is None else "right" if correct else "wrong"
    if not has_sure_answer(problem):
        return theirs
    verdict: str = (await maths.check_work(problem["text"], work)).verdict
    if verdict not in ("right", "wrong"):
        same = await maths.same(work.strip().splitlines()[-1], problem["answer"])
        verdict = theirs if same is None else "right" if same else "wrong"
    return verdict if theirs in ("open", verdict) else None


FLOW = Flow(nodes={"coach_reply": coach_reply}, state=TutoringState)
