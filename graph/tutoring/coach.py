"""Coaching by buttons: Hint, Next step, Check my work and Full solution."""

import hashlib
from typing import Literal

from langgraph.types import Command
from pydantic import BaseModel, Field

from graph import checks, maths
from graph.checks import without_forged_notes
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.maths.answers import read_answer
from graph.state import DAY, TYPED
from graph.texts import Markdown, shorten
from graph.tutoring import answer, hint_ladder
from graph.tutoring.open_problem import has_sure_answer
from graph.tutoring.state import TutoringState
from memory.learner import coached_problems
from memory.learner.coached_problems import Problem
from schedules.progress import mistake_book
from schedules.progress.mistake_book import Item

LADDER_DAYS = 7

Exit = Command[Literal["await_rung", "await_feedback", "search", "__end__"]]


class _Review(BaseModel):
    correct: bool
    first_wrong_step: str = ""
    why: str = ""
    cause: str | None = Field("", description=f"If it is wrong, one of {mistake_book.CAUSES}")


async def coach(state: TutoringState, runtime: Run) -> Exit:
    turn = runtime.context
    turn.log.intent = "coaching"
    problem = await hint_ladder.build(turn, state)
    if work := state.get("work"):
        return await check_attempt(turn, problem, work)
    return offer(turn, problem, next_hint(turn, problem))


async def continue_coaching(state: TutoringState, runtime: Run) -> Exit:
    turn, answer = runtime.context, state["answer"]
    turn.log.intent, texts = "coaching", turn.texts
    problem = await turn.services.database.read(coached_problems.get, state["problem_id"])
    if problem is None:
        turn.say(texts("prompt_expired"))
        return Command(goto="__end__")
    if answer["value"] == TYPED:
        return await check_attempt(turn, problem, answer["text"])
    if (
        answer["value"] == "solution"
        and turn.classes.policy == "attempt"
        and not problem["attempted"]
    ):
        return offer(turn, problem, texts("attempt_first"))
    if answer["value"] != "check":
        problem = await hint_ladder.worked_out(turn, problem)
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
        prompt = new_prompt(turn, texts("send_work"), [], "work")
        return Command(goto="await_rung", update=TutoringState(prompt=prompt))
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
    prompt = new_prompt(turn, text, options, lasts=LADDER_DAYS * DAY)
    prompt["optional"], prompt["listing"] = True, "words"
    return Command(goto="await_rung", update=TutoringState(prompt=prompt, problem_id=problem["id"]))


def save(turn: Turn, problem: Problem) -> None:
    turn.log.detail |= {"question": problem["text"], "topic": problem["topic"]}
    turn.write(coached_problems.save, problem, turn.event.conversation, turn.student.id, turn.now)


async def check_attempt(turn: Turn, problem: Problem, work: str) -> Exit:
    if not has_sure_answer(problem):
        problem = await hint_ladder.worked_out(turn, problem)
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
            mistake_book.note,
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
    turn.write(mistake_book.amend, turn.student.id, turn.chat.key, _item(problem))


def _item(problem: Problem) -> Item:
    """The problem as an entry in the mistake book, with no answer until the problem is closed.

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
    """The outcome ("right", "wrong" or "open"), the remark to send, and an error's likely cause."""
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
    review = await turn.models.structured("main", [("system", task), ("user", work)], _Review, 25)
    if review and review.correct and not (sure and matches is False):
        turn.replies.close_with(texts("by_model"))
        return "right", texts("work_seems_right"), ""
    if review and not review.correct:
        # Only the student's own words are quoted as the step, so that it can give nothing away.
        step = review.first_wrong_step.strip()
        lines = [
            texts("wrong_step", step=shorten(step, 200))
            if step and step in work
            else texts("work_wrong")
        ]
        if not await maths.leaks(review.why, answer, problem["text"]):
            lines.append(Markdown(without_forged_notes(review.why)))
        turn.replies.close_with(texts("by_model"))
        return "wrong", "\n".join(filter(None, lines)), review.cause or ""
    if sure and (matches is False or len(last) <= 4):
        return "wrong", texts("answer_wrong"), ""
    return "open", texts("cannot_check", why=turn.why_no_model), ""


async def give_solution(turn: Turn, problem: Problem) -> Exit:
    texts, sure = turn.texts, has_sure_answer(problem)
    problem["closed"] = True
    save(turn, problem)
    state = TutoringState(question=problem["text"], query=problem["text"], problem_id="")
    state["key"] = problem["answer"] if sure else ""
    steps = "\n".join(f"{n}. {step}" for n, step in enumerate(problem["solution"], 1))
    text = texts("solution", steps=Markdown(steps), answer=Markdown(problem["answer"]))
    outcome, notes = "passed", [texts(f"answer_{problem['basis']}")] if sure else []
    if steps and not sure:
        verdict = await checks.check(turn.models, problem["text"], text, [])
        outcome = verdict.outcome
        notes = [] if outcome == "passed" else [texts("unchecked")]
    item = _item(problem)
    if outcome == "failed":
        item["answer"] = item["analysis"] = ""
    turn.write(mistake_book.amend, turn.student.id, turn.chat.key, item)
    if not steps or outcome == "failed":
        return Command(goto="search", update=state)
    reply = await answer.send(turn, state, checks.as_sent(text), outcome, notes)
    return Command(goto=reply.goto, update={**state, **reply.update} if reply.update else None)


FLOW = Flow(
    nodes={"coach": coach, "climb": continue_coaching},
    pauses={"await_rung": "climb"},
    state=TutoringState,
)
