"""Works out what code can know of a message's exercise, before the model replies."""

from dataclasses import dataclass, field

from graph import maths
from graph.context.turn import Turn
from graph.retrieval import audience
from graph.texts import shorten
from graph.tutoring import message_kind
from graph.tutoring.ask import problem_and_work
from graph.tutoring.open_problem import has_sure_answer, may_concern_it
from graph.tutoring.state import TutoringState
from memory.learner.coached_problems import Problem

MAX_NAMED = 6
MAX_ANALYSIS = 1500


@dataclass(slots=True)
class Exercise:
    # Lines to add to the situation that the model is told.
    lines: list[str] = field(default_factory=list)
    # The answer, from a bank or a calculation, that a reply which solves it must reach.
    key: str = ""
    # The open problem, if the reply must not give its answer away.
    guarded: Problem | None = None
    # The input of `coach_reply`, where code can tell that the message is about an exercise.
    # Its record is then kept even if the model makes no call.
    found: TutoringState | None = None
    # False if the reply must be checked first: a streamed draft cannot be taken back.
    may_stream: bool = True

    async def is_given_away(self, reply: str) -> bool:
        problem = self.guarded
        return bool(problem and await maths.leaks(reply, problem["answer"], problem["text"]))

    async def is_missed(self, reply: str) -> bool:
        return 0 < len(self.key) <= 40 and not await maths.leaks(reply, self.key, "")

    def move(self, called: list[TutoringState], *, busy: bool) -> TutoringState | None:
        """The input for `coach_reply`, from the model's `coach` calls or from `found`; else None.

        `busy` says that the model took the message for some other action.
        """
        if not called:
            return None if busy or self.found is None else self.found.copy()
        call = called[-1]
        if self.found and "key" in self.found and not call["problem_id"]:
            # The model may have reworded it, and the key belongs to the student's own words.
            return {**call, **self.found}
        return call


async def find(turn: Turn, typed: str, whole: str, problem: Problem | None) -> Exercise:
    """`whole` is the typed words with their quotation and attachments."""
    coached = turn.classes.policy != "direct" and not turn.taught
    exercise = Exercise(may_stream=not coached or turn.classes.policy != "attempt")
    work = f"{typed}\n{turn.incoming.file_text}".strip()
    trying = problem is not None and await maths.is_try(problem["text"], work)
    new = await _named(exercise, turn, typed) or (None if trying else await _solved(whole))
    if problem and new and await maths.same(new["key"], problem["answer"]):
        new = None
    if not new:
        if problem:
            await _go_on(exercise, turn, problem, work, trying=trying)
        return exercise
    if new["key"]:
        working = new.get("analysis", "")[:MAX_ANALYSIS]
        exercise.lines.append(f"The right answer is {new['key']}. {working}".strip())
    if "work" in new:
        await _is_right(exercise, new["question"], new["work"])
    if coached or ("work" in new and not turn.taught):
        exercise.found, exercise.may_stream = {**new, "problem_id": ""}, False
    elif not turn.taught:
        exercise.key = new["key"]
    return exercise


async def _named(exercise: Exercise, turn: Turn, typed: str) -> TutoringState | None:
    """A question of the bank, as in "paper 2, question 3"."""
    named = await audience.named_questions(turn, typed)
    if len(named) == 1:
        [entry] = named
        exercise.lines.append(f"They name this question, from {entry.source}: {entry.text}")
        known = entry.question
        return TutoringState(
            question=entry.text, key=known.answer, analysis=known.analysis, bank_source=entry.source
        )
    if named:
        stems = (f"{each.source}: {shorten(each.question.stem, 60)}" for each in named[:MAX_NAMED])
        exercise.lines.append(f"They may mean any of these. Ask which: {' | '.join(stems)}")
    return None


async def _solved(text: str) -> TutoringState | None:
    if message_kind.is_attempt(text):
        parts = problem_and_work(text)
        key = await maths.solve(parts[0]) if parts else None
        return TutoringState(question=parts[0], work=parts[1], key=key) if parts and key else None
    key = await maths.solve(text) if message_kind.is_problem(text) else None
    return TutoringState(question=text, key=key) if key else None


async def _go_on(
    exercise: Exercise, turn: Turn, problem: Problem, work: str, *, trying: bool
) -> None:
    line = f"Open exercise: {shorten(problem['text'], 100)}"
    if problem["answer"]:
        line += f" (its answer: {shorten(problem['answer'], 60)})"
    exercise.lines.append(line + " They have made an attempt." * problem["attempted"])
    on_it = TutoringState(question="", problem_id=problem["id"])
    if has_sure_answer(problem) and await _is_right(exercise, problem["text"], work):
        exercise.found = {**on_it, "work": work}
        return
    if trying or message_kind.is_attempt(work):
        # It may answer the model's own question about one step, so it is not marked right or wrong.
        exercise.found = {**on_it, "coaching": {"tried": True}}
    elif message_kind.wants(work):
        exercise.found = on_it
    if problem["answer"] and (exercise.found or may_concern_it(turn, work)):
        exercise.may_stream = False
        # What the student has written themselves is not given away.
        if not await maths.leaks(work, problem["answer"], problem["text"]):
            exercise.guarded = problem


async def _is_right(exercise: Exercise, problem: str, work: str) -> bool:
    """Whether the work is right. What calculation is sure of is also added to `exercise.lines`."""
    checked = await maths.check_work(problem, work)
    if checked.verdict == "right":
        exercise.lines.append("By calculation, their message has the right answer.")
    elif checked.verdict == "wrong" and "=" in checked.text:
        step = shorten(checked.text, 80)
        exercise.lines.append(f"By calculation, their first step that does not hold is: {step}")
    return checked.verdict == "right"
