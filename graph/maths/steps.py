"""Checks a student's attempt step by step."""

import asyncio
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from graph.maths.answers import LEAD, OR, read_answer, signs
from graph.maths.assertions import arithmetic, claims
from graph.maths.child import ask
from graph.maths.notation import MAX_TEXT, RELATION, MathsError, Tree, letters, nodes, plain, read
from graph.maths.problems import Problem, relations, understand
from graph.maths.prose import formulas, trim
from graph.maths.values import close, derives, equal, guard, literal, rounds, value

MAX_STEPS = 60
MAX_FORMULAS = 200
JOINS = re.compile(
    r"(?i)\b(?:so|then|therefore|hence|thus)\b|[→⇒，；;。∴]|=>|->|\\(?:Rightarrow|implies)|所以|然后|,\s"
)


class Work(NamedTuple):
    """`line` counts the steps from 1; with one step a line, it is the line."""

    verdict: Literal["right", "wrong", "unfinished", "unknown"]
    line: int = 0
    text: str = ""


@dataclass
class Step:
    line: int
    text: str
    maths: list[str]

    def wrong(self) -> Work:
        return Work("wrong", self.line, self.text)


def _steps(work: str) -> list[Step]:
    lines = work.strip().splitlines()
    steps: list[Step] = []
    for number, line in enumerate(lines, 1):
        for part in filter(None, map(str.strip, JOINS.split(line))):
            text = re.sub(r"(?i)^(?:step ?\d+[:.]?|\d+[.)] |\d+、)", "", plain(part).strip())
            text = re.sub(r"(?<![a-z])([xy])(?:_\{?[12]\}?|[12])(?= ?=)", r"\1", text)
            runs = [trim(text[start:end]) for start, end in formulas(text)]
            maths = [run for run in runs if re.search("[=≈<>≤≥]", run)]
            if not maths:
                bare = re.split(rf"{OR}|\band\b", LEAD.sub("", text).rstrip(" .?"))
                maths = bare if all(read(signs(run)[0]) for run in bare) else []
            steps.append(Step(number if len(lines) > 1 else len(steps) + 1, part, maths))
            if len(steps) > MAX_STEPS:
                return steps
    return steps


def _slips(trees: list[Tree], about: bool) -> bool:
    return any(sign == "=" and arithmetic(a, b, about) is False for sign, a, b in trees)


def _final(tree: Tree) -> bool:
    """Whether a number is worked out as far as it goes."""
    number = value(tree)
    if number is None:
        return False
    if tree[0] == "/" and literal(tree):
        return value(tree[2]) == getattr(number, "denominator", 0) != 1
    return literal(tree) or not hasattr(number, "denominator")


async def _equations(task: Problem, steps: list[Step]) -> Work:
    roots = await ask("solutions", task.trees, task.names)
    wanted = [dict(zip(task.names, root, strict=True)) for root in roots]
    # Squaring or clearing a denominator may bring in roots, to be struck out at the end.
    widening = any(
        node[0] in ("sqrt", "abs", "ln", "lg", "log", "/") and letters(node[-1])
        for tree in task.trees
        for node in nodes(tree)
    )
    reached: set[int] = set()
    answered: set[tuple[int, str]] = set()
    narrowed, unsure = None, False
    for step in steps:
        kept: set[int] = set()
        relevant = False
        for text in (option for run in step.maths for option in signs(run)):
            await asyncio.sleep(0)
            if (
                not re.search("[=≈]", text)
                and len(task.names) == 1
                and not letters(read(text) or ["π"])
            ):
                text = f"{task.names[0]}={text}"
            try:
                trees = relations(text)
            except MathsError:
                unsure = True
                continue
            if _slips(trees, "≈" in text):
                return step.wrong()
            names, first, last = letters(*trees), trees[0][1], trees[-1][2]
            if not names or names - set(task.names) or any(t[0] != "=" for t in trees):
                unsure |= bool(names) and first[0] != "var"
                continue
            relevant = True
            fits = {i for i, at in enumerate(wanted) if all(_holds(t, at) for t in trees)}
            if widening and not fits:
                unsure = True
            elif not fits:
                return step.wrong()
            elif len(task.names) == 1 and not widening and first[0] != "var":
                try:
                    if len(await ask("solutions", trees, task.names)) > len(fits):
                        return step.wrong()
                except MathsError:
                    unsure = True
            kept |= fits
            for name, number in ((first, last), (last, first)):
                if name[0] == "var" and _final(number):
                    answered |= {(i, name[1]) for i in fits}
        if relevant and len(kept) < len(wanted):
            narrowed, reached = narrowed or step, reached | kept
    if narrowed and len(reached) < len(wanted) and not unsure:
        return narrowed.wrong()
    if unsure or not wanted or not any(step.maths for step in steps):
        return Work("unknown")
    return Work("right" if len(answered) == len(wanted) * len(task.names) else "unfinished")


def _holds(relation: Tree, at: dict[str, float]) -> bool:
    a, b = value(relation[1], at), value(relation[2], at)
    if a is None or b is None:
        return False
    return close(a, b) or abs(a - b) < 1e-9 or (rounds(relation[2], a) and close(a, b, 0.01))


async def _inequality(task: Problem, steps: list[Step]) -> Work:
    (name,), done = task.names, None
    for step in (step for step in steps if step.maths):
        await asyncio.sleep(0)
        options = [relations(run) for run in step.maths]
        trees = [tree for option in options for tree in option]
        if letters(*trees) != {name} or any(tree[0] == "=" for tree in trees):
            continue
        for tree in trees:
            guard(tree)
        if not re.search(OR, step.text):
            options = [trees]
        if not await ask("same_solutions", [task.trees], options, name):
            # One part of a system, or one branch, is no mistake.
            whole = (
                len(task.trees) == 1
                and (step is steps[-1] or "^" not in str(task.trees))
                and "abs" not in str(task.trees)
            )
            return step.wrong() if whole else Work("unknown")
        done = all(["var", name] in tree and any(map(_final, tree[1:])) for tree in trees)
    return Work("unknown" if done is None else "right" if done else "unfinished")


def _expression(task: Problem, steps: list[Step]) -> Work:
    given, last, unsure = task.trees[0], None, False
    for step in steps:
        for run in step.maths:
            texts = re.split("[=≈]", re.sub(r"\+ ?C\b", "", run))
            led = not texts[0].strip() or re.fullmatch(r"[fy]'(?:\(x\))?|dy/dx", texts[0].strip())
            sides = [read(text) for text in texts[bool(led) :]]
            trees = [side for side in sides if side]
            if len(trees) < len(sides) or letters(*trees) - set(task.names):
                unsure = True
                continue
            if any(_follows(a, b, "≈" in run) is False for a, b in pairwise(trees)):
                return step.wrong()
            if task.verb == "diff":
                follows = derives(given, trees[0], task.names[0])
            elif task.verb == "integrate":
                follows = derives(trees[0], given, task.names[0])
            else:
                follows = _follows(given, trees[0], "≈" in run)
            if follows:
                last = trees[-1]
            elif follows is None:
                unsure = True
            elif led or (len(trees) == 1 and step is steps[-1]):
                return step.wrong()
            elif step is steps[-1] and not last:
                unsure = True  # true in itself, but it may be a side sum or a wrong method
    if unsure or not last:
        return Work("unknown")
    if task.verb == "factor":
        done = last[0] in ("*", "^", "neg") and last != given
    elif task.verb == "expand":
        done = not any(n[0] in ("*", "^") and {n[1][0], n[2][0]} & {"+", "-"} for n in nodes(last))
    elif task.verb in ("diff", "integrate"):
        done = True
    else:
        done = len(list(nodes(last))) < len(list(nodes(given))) if task.names else _final(last)
    return Work("right" if done else "unfinished")


def _follows(a: Tree, b: Tree, about: bool) -> bool | None:
    return equal(a, b) if letters(a, b) else arithmetic(a, b, about)


async def is_try(problem: str, text: str) -> bool:
    """Whether bare maths, sent while a problem is open, is a try at it and not the next problem."""
    if answer := read_answer(text):
        # "7*8" is a sum to do, where "56" and "3x^2" are answers.
        done = all(letters(tree) or _final(tree) or literal(tree) for _, tree in answer.values)
        if done and not answer.ranges:
            return True
    step, posed = plain(text).replace(" ", ""), plain(problem)
    sides = re.split("[=<>≤≥]", step.removeprefix("="))
    if len(sides) > MAX_FORMULAS or not all(map(read, sides)):
        return False
    if step in posed.replace(" ", ""):
        return False
    if (await check_work(problem, text)).verdict in ("right", "unfinished") or step[0] == "=":
        return True
    return await asyncio.to_thread(_is_slip, step, posed)


def _is_slip(step: str, posed: str) -> bool:
    """A slip keeps some of the problem's numbers, and the next exercise keeps its form."""
    form, *forms = (
        re.sub(r"[\d.]+", "0", each.replace(" ", "")).replace("-", "+").removeprefix("+")
        for each in (step, *(posed[start:end] for start, end in formulas(posed)))
    )
    shared = set(re.findall(r"\d+", step)) & set(re.findall(r"\d+", posed))
    return bool(shared and re.search("[=<>≤≥]", step)) and form not in forms


async def check_work(problem: str, work: str) -> Work:
    """The first step that does not follow. Of a word problem, only the arithmetic is checked."""
    if len(work) > MAX_TEXT or not re.search(r"[\d=^]", work):
        return Work("unknown")
    steps = await asyncio.to_thread(_steps, work)
    formula_count = sum(len(RELATION.findall(run)) or 1 for step in steps for run in step.maths)
    if len(steps) > MAX_STEPS or formula_count > MAX_FORMULAS:
        return Work("unknown")
    try:
        task = understand(problem)
        if task.verb == "solve":
            if all(tree[0] == "=" for tree in task.trees):
                return await _equations(task, steps)
            if len(task.names) == 1:
                return await _inequality(task, steps)
        elif not task.bounds and (len(task.names) == 1 or task.verb not in ("diff", "integrate")):
            return await asyncio.to_thread(_expression, task, steps)
    except MathsError:
        pass  # the arithmetic can still be checked
    for step in steps:
        if (await claims(step.text.rstrip("?？"))).wrong:
            return step.wrong()
    return Work("unknown")
