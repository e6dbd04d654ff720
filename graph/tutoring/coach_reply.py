"""Sends the model's own hint or feedback on an exercise, and keeps that exercise's record."""

from typing import Literal

from langgraph.types import Command

from graph import maths
from graph.state import State
from graph.texts import Markdown
from graph.turn import Run, Turn
from graph.tutoring import coach as coaching
from graph.tutoring import hint_ladder as ladders
from graph.tutoring.open_problem import has_sure_answer
from memory.learner import coached_problems as problems
from memory.learner.coached_problems import Problem

Exit = Command[Literal["await_rung", "await_feedback", "search", "__end__"]]


async def coach_reply(state: State, runtime: Run) -> Exit:
    turn, draft, work = runtime.context, state["draft"], state.get("work", "")
    turn.intent, said = "coaching", state.get("coaching", {})
    problem = await _problem(turn, state)
    problem["attempted"] |= bool(said.get("tried"))
    leaks = await maths.leaks(draft, problem["answer"], f"{problem['text']}\n{work}")
    if work:
        outcome = await _outcome(problem, work, said.get("correct"))
        unfit = not draft or (leaks and outcome != "right" and not said.get("solution"))
        if outcome is None or unfit:
            return await coaching.check_attempt(turn, problem, work)
        coaching.record_attempt(turn, problem, work, outcome)
    if said.get("solution") and not problem["closed"]:
        if not await _reaches_answer(draft, problem):
            return await coaching.give_solution(turn, await ladders.worked_out(turn, problem))
        problem["closed"], problem["solution"] = True, problem["solution"] or [draft]
        coaching.amend_book(turn, problem)
    if problem["closed"]:
        coaching.save(turn, problem)
        turn.say(draft)
        return Command(goto="__end__")
    # A step of the student's own may hold the answer, and `converse` has allowed for that.
    if not draft or (leaks and not state["problem_id"]):
        problem = await ladders.worked_out(turn, problem)
        draft = coaching.next_hint(turn, problem)
    return coaching.offer(turn, problem, draft)


async def _problem(turn: Turn, state: State) -> Problem:
    if problem := await turn.services.database.read(problems.get, state["problem_id"]):
        return problem
    if "analysis" in state:
        turn.preface.append(
            turn.texts("bank_question", source=state["brief"], text=Markdown(state["question"]))
        )
    problem = await ladders.begin(turn, state)
    # Under the strictest policy, code must know the answer before any hint goes out.
    strict = turn.policy == "attempt" and not problem["answer"]
    return await ladders.worked_out(turn, problem) if strict else problem


async def _reaches_answer(draft: str, problem: Problem) -> bool:
    sure = has_sure_answer(problem)
    return bool(draft) and (not sure or await maths.leaks(draft, problem["answer"], ""))


async def _outcome(problem: Problem, work: str, correct: bool | None) -> str | None:
    """ "right", "wrong" or "open". None if calculation contradicts the model's verdict."""
    theirs = "open" if correct is None else "right" if correct else "wrong"
    if not has_sure_answer(problem):
        return theirs
    verdict: str = (await maths.check_work(problem["text"], work)).verdict
    if verdict not in ("right", "wrong"):
        same = await maths.same(work.strip().splitlines()[-1], problem["answer"])
        verdict = theirs if same is None else "right" if same else "wrong"
    return verdict if theirs in ("open", verdict) else None


NODES = (coach_reply,)
