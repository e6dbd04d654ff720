"""A problem's ladder: Hint, Next step, Check my work, Full solution."""

import hashlib
from typing import Literal

from langgraph.types import Command
from pydantic import BaseModel, Field

from graph import checks, maths
from graph.maths.answers import read_answer
from graph.state import DAY, TYPED, State
from graph.texts import Markdown, shorten
from graph.turn import FOOTERS, Run, Turn
from graph.tutoring import answer as answering
from graph.tutoring import hint_ladder as ladders
from graph.tutoring.open_problem import has_sure_answer
from memory.learner import coached_problems as problems
from memory.learner.coached_problems import Problem
from schedules.progress import mistake_book as mistakes
from schedules.progress.mistake_book import Item

LADDER_DAYS = 7

Exit = Command[Literal["await_rung", "await_feedback", "search", "__end__"]]


class _Review(BaseModel):
    correct: bool
    first_wrong_step: str = ""
    why: str = ""
    cause: str | None = Field("", description=f"If it is wrong, one of {mistakes.CAUSES}")


async def coach(state: State, runtime: Run) -> Exit:
    turn = runtime.context
    turn.intent = "coaching"
    problem = await ladders.build(turn, state)
    if work := state.get("work"):
        return await check_attempt(turn, problem, work)
    return offer(turn, problem, next_hint(turn, problem))


async def climb(state: State, runtime: Run) -> Exit:
    turn, answer = runtime.context, state["answer"]
    turn.intent, texts = "coaching", turn.texts
    problem = await turn.services.database.read(problems.get, state["problem_id"])
    if problem is None:
        turn.say(texts("prompt_expired"))
        return Command(goto="__end__")
    if answer["value"] == TYPED:
        return await check_attempt(turn, problem, answer["text"])
    if answer["value"] == "solution" and turn.policy == "attempt" and not problem["attempted"]:
        return offer(turn, problem, texts("attempt_first"))
    if answer["value"] != "check":
        problem = await ladders.worked_out(turn, problem)
    if answer["value"] == "hint":
        return offer(turn, problem, next_hint(turn, problem))
    if answer["value"] == "step" and problem["steps"]:
        problem["steps_given"] += 1
        step = Markdown(problem["steps"].pop(0))
        return offer(turn, problem, texts("step_given", number=problem["steps_given"], text=step))
    if answer["value"] == "step":
        return offer(turn, problem, texts("last_step" if problem["steps_given"] else "no_steps"))
    if answer["value"] == "check":
        problem["expects_work"] = True
        save(turn, problem)
        prompt = turn.prompt(texts("send_work"), [], "work")
        return Command(goto="await_rung", update=State(prompt=prompt))
    return await give_solution(turn, problem)


def next_hint(turn: Turn, problem: Problem) -> str:
    texts = turn.texts
    if problem["hints"]:
        return texts("hint_given", text=Markdown(problem["hints"].pop(0)))
    return texts("hints_used_up" if problem["steps"] else "no_more_hints")


def offer(turn: Turn, problem: Problem, text: str) -> Exit:
    problem["expects_work"] = False
    save(turn, problem)
    options = [
        (rung, turn.texts.plain(f"rung_{rung}")) for rung in ("hint", "step", "check", "solution")
    ]
    prompt = turn.prompt(text, options, lasts=LADDER_DAYS * DAY)
    prompt["optional"], prompt["listing"] = True, "words"
    return Command(goto="await_rung", update=State(prompt=prompt, problem_id=problem["id"]))


def save(turn: Turn, problem: Problem) -> None:
    turn.detail |= {"question": problem["text"], "topic": problem["topic"]}
    turn.write(problems.save, problem, turn.event.conversation, turn.student.id, turn.now)


async def check_attempt(turn: Turn, problem: Problem, work: str) -> Exit:
    if not has_sure_answer(problem):
        problem = await ladders.worked_out(turn, problem)
    outcome, remark, cause = await _assess(turn, problem, work)
    record_attempt(turn, problem, work, outcome, cause)
    if outcome != "right":
        return offer(turn, problem, remark)
    save(turn, problem)
    turn.say(remark)
    return Command(goto="__end__")


def record_attempt(turn: Turn, problem: Problem, work: str, outcome: str, cause: str = "") -> None:
    """`outcome` is "right", "wrong" or "open"."""
    problem["attempted"] = True
    problem["closed"] |= outcome == "right"
    if outcome == "right" and not problem["answer"]:
        problem["answer"] = shorten(work, 200)
    if outcome != "open":
        item = _item(problem)
        turn.write(
            mistakes.note,
            key=f"{turn.event.key}/{item['id']}",
            person_id=turn.student.id,
            chat_key=turn.chat.key,
            item=item,
            correct=outcome == "right",
            given=work,
            cause=cause,
            now=turn.now,
        )
        amend_book(turn, problem)


def amend_book(turn: Turn, problem: Problem) -> None:
    turn.write(mistakes.amend, turn.student.id, turn.chat.key, _item(problem))


def _item(problem: Problem) -> Item:
    """The problem for the mistake book, which is not given the answer until it is closed.

    Its id comes from its words, so that bringing it again adds no second entry.
    """
    closed, words = problem["closed"], "".join(problem["text"].split())
    return Item(
        id=f"problem/{hashlib.sha256(words.encode(errors='replace')).hexdigest()[:20]}",
        stem=problem["text"],
        options={},
        answer=problem["answer"] if closed else "",
        analysis="\n".join(problem["solution"]) if closed else "",
        topic=problem["topic"],
        source=problem["source"],
        open=not closed,
        unverified=not has_sure_answer(problem),
    )


async def _assess(turn: Turn, problem: Problem, work: str) -> tuple[str, str, str]:
    """ "right", "wrong" or "open", what to tell the student, and a miss's likely cause."""
    texts, answer = turn.texts, problem["answer"]
    checked = await maths.check_work(problem["text"], work)
    bare = "\n" not in work.strip() and work.count("=") < 2 and read_answer(work) is not None
    if bare and checked.verdict in ("right", "wrong"):
        return checked.verdict, texts(f"answer_{checked.verdict}"), ""
    if checked.verdict == "wrong":
        remark = texts("first_wrong_step", number=checked.line, step=shorten(checked.text, 200))
        # A bare answer shows nothing of how it was reached.
        return "wrong", remark, "calculation" if "\n" in work.strip() else ""
    if checked.verdict == "right":
        return "right", texts("work_right"), ""
    if checked.verdict == "unfinished" and problem["basis"] == "computed":
        return "open", texts("work_unfinished"), ""
    last = work.strip().splitlines()[-1]
    matches = await maths.same(last, answer) if answer else None
    if matches is None and answer:
        matches = await maths.gives(last, answer, problem["text"]) or None
    sure = has_sure_answer(problem)
    if matches and sure:
        return "right", texts("answer_right"), ""
    task = turn.instructions(
        "review_work", problem=problem["text"], solution="\n".join([*problem["solution"], answer])
    )
    review = await turn.services.models.structured(
        "main", [("system", task), ("user", work)], _Review, 25
    )
    if review and review.correct and not (sure and matches is False):
        return "right", f"{texts('work_seems_right')}\n{texts('by_model')}", ""
    if review and not review.correct:
        # Only the student's own words are quoted as the step, so that it can give nothing away.
        step = review.first_wrong_step.strip()
        lines = [
            texts("wrong_step", step=shorten(step, 200))
            if step and step in work
            else texts("work_wrong")
        ]
        if not await maths.leaks(review.why, answer, problem["text"]):
            lines.append(Markdown(FOOTERS.sub("", review.why)))
        return "wrong", "\n".join([*filter(None, lines), texts("by_model")]), review.cause or ""
    if sure and (matches is False or len(last) <= 4):
        return "wrong", texts("answer_wrong"), ""
    return "open", texts("cannot_check", why=turn.why_no_model), ""


async def give_solution(turn: Turn, problem: Problem) -> Exit:
    texts, sure = turn.texts, has_sure_answer(problem)
    problem["closed"] = True
    save(turn, problem)
    state = State(question=problem["text"], query=problem["text"], problem_id="")
    state["key"] = problem["answer"] if sure else ""
    steps = "\n".join(f"{n}. {step}" for n, step in enumerate(problem["solution"], 1))
    text = texts("solution", steps=Markdown(steps), answer=Markdown(problem["answer"]))
    outcome, footer = "passed", [texts(f"answer_{problem['basis']}")] if sure else []
    if steps and not sure:
        verdict = await checks.check(turn.services.models, problem["text"], text, [])
        outcome = verdict.outcome
        footer = [] if outcome == "passed" else [texts("unchecked")]
    item = _item(problem)
    if outcome == "failed":
        item["answer"] = item["analysis"] = ""
    turn.write(mistakes.amend, turn.student.id, turn.chat.key, item)
    if not steps or outcome == "failed":
        return Command(goto="search", update=state)
    reply = await answering.send(turn, state, checks.with_footer(text, footer), outcome)
    return Command(goto=reply.goto, update={**state, **reply.update} if reply.update else None)


NODES = (coach,)
PAUSES = {"await_rung": climb}
