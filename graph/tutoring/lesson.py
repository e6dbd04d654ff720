"""Applies a reply's coaching moves to copies of the open problems. Nothing is stored here."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from graph import maths
from graph.actions.arguments import tag
from graph.context.turn import Turn
from graph.texts import Markdown, shorten
from graph.tutoring import progress, verdicts
from graph.tutoring.exercise import Exercise, is_the_same, overlap
from graph.tutoring.state import Move, TutoringState
from memory.learner.coached_problems import Miss, Part, Problem, open_parts, parts_of

# From this share of a problem's words, a text is taken to state it.
_COPIED = 0.8


@dataclass(slots=True)
class Lesson:
    """What a reply would do to the record, if it were sent."""

    # Every open problem as the reply leaves it, the one that it is about first.
    problems: list[Problem]
    # By id, each problem that the reply is about, as it was before this turn's verdicts. A reply
    # that is written again starts from these.
    before: dict[str, Problem] = field(default_factory=dict)
    # The parts whose solutions the reply gives.
    shown: list[Part] = field(default_factory=list)
    # A problem that the model set in its call but left out of its reply.
    postscript: str = ""
    # Why the reply may not be sent, and code's words for when no rewrite mends that.
    fault: str = ""
    last_resort: str = ""
    leaks: bool = False

    @property
    def touched(self) -> list[Problem]:
        """The current one last."""
        return [problem for problem in self.problems[::-1] if problem["id"] in self.before]

    @property
    def unmarked(self) -> list[Problem]:
        return [self.before[problem["id"]] for problem in self.touched]

    def turn_to(self, problem: Problem) -> None:
        others = [each for each in self.problems if each["id"] != problem["id"]]
        self.problems = [problem, *others]
        self.before.setdefault(problem["id"], deepcopy(problem))

    def show(self, turn: Turn, problem: Problem, parts: Sequence[Part], reply: str) -> None:
        for part in parts:
            if progress.may_reveal(turn, part):
                progress.reveal(problem, part, reply)
                self.shown.append(part)


async def follow(turn: Turn, exercise: Exercise, moves: Sequence[Move], reply: str) -> Lesson:
    lesson = Lesson(deepcopy(exercise.problems))
    for each in lesson.problems:
        # To restate a problem, with its options, is not to put an answer forward.
        if not await is_the_same(each, exercise.work):
            progress.hear(each, exercise.work)
    for move in moves:
        if not (problem := await _problem(turn, exercise, lesson, move, reply)):
            continue
        # The message can be an attempt only at a problem that was open when it was written.
        was_open = any(problem["text"] == each["text"] for each in exercise.problems)
        work = move.get("attempt") or (exercise.work if was_open and len(moves) == 1 else "")
        progress.hear(problem, move.get("attempt", ""))
        progress.reach_part(problem, number := move.get("part", 0))
        lesson.turn_to(problem)
        if problem.get("origin") == "bot" and not _is_stated(turn, move.get("problem", ""), reply):
            lesson.postscript = problem["text"]
        parts = open_parts(problem)
        named = [parts[number]] if number in parts else []
        if not named and 0 < number <= len(parts_of(problem)):
            continue
        for part in named or await _attempted(problem, move, work):
            await _judge(turn, lesson, problem, part, move, work, reply)
        if move.get("solution"):
            asked = [part for part in named or parts.values() if part["state"] == "open"]
            lesson.show(turn, problem, asked, reply)
    return lesson


async def _problem(
    turn: Turn, exercise: Exercise, lesson: Lesson, move: Move, reply: str
) -> Problem | None:
    """The problem that a move is about. It is new, or reworded, if the move states it."""
    text, known = move.get("problem", ""), exercise.known
    named = next((each for each in lesson.problems if each["id"] == move.get("id")), None)
    # The model may have reworded it, and the key belongs to the student's own words.
    if known and not named and not lesson.before:
        problem = await progress.begin(turn, known)
        if "bank_source" in known:
            source, stem = known["bank_source"], Markdown(known["question"])
            turn.replies.preface.append(turn.texts("bank_question", source=source, text=stem))
        return problem
    if not text:
        return named or next(iter(lesson.problems), None)
    key = await maths.solve(text) or ""
    for each in lesson.problems:
        corrected = each is named and "".join(text.split()) != "".join(each["text"].split())
        if not corrected and await is_the_same(each, text, key):
            return each
    problem = await progress.begin(turn, TutoringState(question=text, key=key))
    if named:
        # It keeps its id, so that its photo and its buttons stay with it.
        problem["id"], problem["origin"] = named["id"], named.get("origin", "student")
    elif not (turn.incoming.photos or any(past.get("read") for past in turn.history[-3:])):
        theirs = "\n".join([exercise.work, *(past["said"] for past in turn.history)])
        ours = "\n".join([reply, *(past["replied"] for past in turn.history)])
        if overlap(text, ours) > overlap(text, theirs) or not _has_numbers(theirs, text):
            problem["origin"] = "bot"
    elif overlap(text, reply) >= _COPIED and overlap(text, exercise.work) < _COPIED:
        problem["origin"] = "bot"
    return problem


def _is_stated(turn: Turn, text: str, reply: str) -> bool:
    return _has_numbers("\n".join([reply, *(past["replied"] for past in turn.history[-1:])]), text)


def _has_numbers(talk: str, text: str) -> bool:
    """Whether most of a problem's numbers, or else its words, come up in the talk."""
    return not text or overlap(" ".join(re.findall(r"\d+", text)) or text, talk) >= 0.5


async def _attempted(problem: Problem, move: Move, work: str) -> list[Part]:
    """The parts that an attempt is at, when the model names none."""
    parts = list(open_parts(problem).values())
    if move.get("verdict") == "right" and len(parts) > 1:
        answered = [p for p in parts if p["answer"] and await maths.reaches(work, p["answer"])]
        return answered or parts[:1]
    return parts[:1]


async def _judge(
    turn: Turn, lesson: Lesson, problem: Problem, part: Part, move: Move, work: str, reply: str
) -> None:
    theirs = move.get("verdict")
    checked = await verdicts.calculated(problem, part, work)
    tried = bool(theirs or move.get("attempt"))
    if checked.verdict != "right" and not tried:
        return
    verdict, why = await verdicts.weigh(problem, part, work, theirs, checked, reply)
    if why:
        lesson.fault = (
            f"Its verdict is wrong. By calculation for exercise {tag(problem['id'])}, {why}. "
            "If they are answering another problem, call coach with that problem."
        )
        lesson.last_resort = verdicts.remark(turn.texts, checked, work)
    named = move.get("misconception", "") if theirs == "wrong" else ""
    # The mistake book shows it while the part is open.
    if named and part["answer"] and await maths.leaks(named, part["answer"], problem["text"]):
        named = ""
    miss = Miss(given=work, cause=move.get("cause", ""), misconception=named)
    earnest = verdict != "guess" if theirs else verdict == "so_far" or verdicts.shows_working(work)
    progress.mark(problem, part, verdict or "guess", miss, earnest=earnest)
    if verdict == "right" and not part["answer"] and verdicts.is_bare(work):
        part["answer"] = shorten(work, 200)
