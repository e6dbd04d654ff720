"""Applies a reply's coaching moves to copies of the open problems. Nothing is stored here."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from graph.actions.arguments import tag
from graph.context.turn import Turn
from graph.texts import shorten
from graph.tutoring import progress, verdicts, which_problem
from graph.tutoring.exercise import Exercise, is_the_same
from graph.tutoring.state import Move, Verdict
from memory.learner.coached_problems import Miss, Part, Problem, open_parts, parts_of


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
    # The verdict that is recorded on their message, if it is an attempt.
    verdict: Verdict | None = None
    # It is about a question of an open assignment, so no solution may be shown.
    is_set_work: bool = False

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

    def drop(self, problem: Problem) -> None:
        self.problems.remove(problem)
        del self.before[problem["id"]]

    def show(self, turn: Turn, problem: Problem, parts: Sequence[Part], reply: str) -> None:
        for part in parts:
            if progress.may_reveal(turn, part) and not self.is_set_work:
                progress.reveal(problem, part, reply)
                self.shown.append(part)


async def follow(turn: Turn, exercise: Exercise, moves: Sequence[Move], reply: str) -> Lesson:
    lesson = Lesson(deepcopy(exercise.problems), is_set_work=bool(exercise.assigned))
    for each in lesson.problems:
        # To restate a problem, with its options, is not to put an answer forward.
        if not await is_the_same(each, exercise.work):
            progress.hear(each, exercise.work)
    alone = sum(map(which_problem.is_marked, moves)) <= 1
    for move in moves:
        problem = await which_problem.of_move(
            turn, exercise, lesson.problems, move, reply, first=not lesson.before
        )
        if not problem:
            continue
        lesson.turn_to(problem)
        if which_problem.is_unstated(turn, problem, move, reply):
            lesson.postscript = problem["text"]
        # Nobody has tried a problem that this reply sets, so a verdict is on the one before it.
        earlier = [each for each in lesson.problems if each.get("opened_by") != turn.event.key]
        sets_it = which_problem.is_marked(move) and which_problem.is_set(turn, exercise, problem)
        if sets_it and earlier:
            await _apply(turn, exercise, lesson, earlier[0], move, reply, alone=alone)
            lesson.turn_to(problem)
        else:
            await _apply(turn, exercise, lesson, problem, move, reply, alone=alone)
    return lesson


async def _apply(
    turn: Turn,
    exercise: Exercise,
    lesson: Lesson,
    problem: Problem,
    move: Move,
    reply: str,
    *,
    alone: bool,
) -> None:
    """`alone` says that no other move has a verdict on this message."""
    work = _work(turn, exercise, problem, move, alone=alone)
    number, tried = move.get("part", 0), None
    progress.reach_part(problem, number)
    if 0 < number <= len(parts_of(problem)):
        tried = [part for n, part in open_parts(problem).items() if n == number]
    asked = list(open_parts(problem).values()) if tried is None else tried
    if work and tried is None and move.get("verdict") in (None, "right"):
        others = [each for each in lesson.problems if each is not problem]
        sure = "verdict" in move
        if found := await which_problem.answered(turn, problem, others, work, sure=sure):
            problem, tried = found
    if problem["closed"]:
        return
    progress.hear(problem, work or "")
    lesson.turn_to(problem)
    if work is not None:
        for part in asked[:1] if tried is None else tried:
            await _judge(turn, lesson, problem, part, move, work, reply)
    if move.get("solution"):
        still = [part for part in open_parts(problem).values() if any(part is p for p in asked)]
        lesson.show(turn, problem, still, reply)


def _work(
    turn: Turn, exercise: Exercise, problem: Problem, move: Move, *, alone: bool
) -> str | None:
    """The student's words that a move judges. None if they have offered nothing to judge.

    It is "" if they are somewhere in a message that holds other things too.
    """
    quoted, typed = move.get("attempt", ""), exercise.work
    # A model may put words in their mouth, and the guard lets a student's own words through.
    theirs = which_problem.numbers(f"{problem.get('said', '')}\n{typed}")
    if quoted and (turn.incoming.photos or which_problem.numbers(quoted) <= theirs):
        return quoted
    unread = turn.incoming.photos and not turn.incoming.file_text
    if not unread and verdicts.offers_nothing(problem, typed):
        return None
    # The whole message can be an attempt only at a problem that was open when it was written.
    was_open = any(problem["text"] == each["text"] for each in exercise.problems)
    return typed if was_open and alone and problem.get("opened_by") != turn.event.key else ""


async def _judge(
    turn: Turn, lesson: Lesson, problem: Problem, part: Part, move: Move, work: str, reply: str
) -> None:
    theirs = move.get("verdict")
    checked = await verdicts.calculated(problem, part, work)
    tried = bool(theirs or move.get("attempt"))
    if checked.verdict != "right" and not tried:
        return
    if theirs != "wrong" and await verdicts.is_aside(turn, problem, checked, work):
        return
    verdict, why = await verdicts.weigh(problem, part, work, theirs, checked, reply)
    if why:
        lesson.fault = (
            f"Its verdict is wrong. By calculation for exercise {tag(problem['id'])}, {why}. "
            "If they are answering another problem, call coach with that problem."
        )
        lesson.last_resort = verdicts.remark(turn.texts, checked, work)
    named = move.get("misconception", "") if theirs == "wrong" else ""
    miss = Miss(given=work, cause=move.get("cause", ""), misconception=named)
    earnest = verdict != "guess" if theirs else verdict == "so_far" or verdicts.shows_working(work)
    lesson.verdict = verdict
    progress.mark(problem, part, verdict or "guess", miss, earnest=earnest)
    if verdict == "right" and not part["answer"] and verdicts.is_bare(work):
        part["answer"] = shorten(work, 200)
