"""Checks a student's attempt step by step. Its verdict overrules a model, so doubt is "unknown"."""

import asyncio
import re
from dataclasses import replace
from fractions import Fraction

from graph.maths import forms
from graph.maths.answers import OR, agree, read_answer, signs
from graph.maths.assertions import arithmetic, claims
from graph.maths.attempts import MAX_STEPS, UNKNOWN, Step, Work, loose_readings, readings, steps_of
from graph.maths.child import ask
from graph.maths.notation import MAX_TEXT, RELATION, MathsError, Tree, letters, nodes, plain, read
from graph.maths.problems import Problem, is_vague, kind_of, relations, result_of, understand
from graph.maths.prose import formulas
from graph.maths.values import (
    close,
    guard,
    is_final,
    literal,
    rounds,
    value,
)

MAX_FORMULAS = 200
# A value that is only being tried out is not a wrong step, and one that is denied is no answer.
_SUPPOSED = re.compile(
    r"(?i)\b(?:if|when|tr(?:y|ied|ying)|test\w*|guess(?:ed)|suppose|let|gives?|plug\w*|too)\b"
    r"|如果|假[设如]|试|[若当令]|代入"
)
_DENIED = re.compile(
    r"(?i)\b(?:not?|wrong|wait|oops|sorry|instead|reject\w*|(?:do|does|did|is|ca|wo)nt)\b|n['’]t"
    r"|(?<![对是])不|[错舍]"
)
# Words that set a task or ask a question, where working would only state.
_ASKS = re.compile(
    r"(?i)\b(?:solve|find|why|how|explain|help|expand|factori[sz]e|simplify|evaluate|about)\b"
    r"|求(?![得出])|为什么|为啥|怎么|解方程|解不等式|化简(?!得)|计算(?!得)"
)


def _slips(trees: list[Tree], about: bool) -> bool:
    return any(sign == "=" and arithmetic(a, b, about) is False for sign, a, b in trees)


async def _is_on_the_way(task: Problem, sum_: Tree) -> bool:
    """Whether a true sum gives a number of the usual working, so that it is surely of use."""
    try:
        moves = await ask("work", task.verb, task.trees, task.names, task.bounds)
    except MathsError:
        return False
    lines = " ".join(each for move in moves[:-1] for option in move["line"] for each in option)
    number = value(sum_[2])
    return number is not None and abs(number) in map(Fraction, re.findall(r"\d+(?:\.\d+)?", lines))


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
    narrowed, unsure, deducing = None, False, False
    # What has come since the last line about the unknowns: true sums, and lines on other things.
    aside: list[Tree] = []
    for place, step in enumerate(steps):
        kept: set[int] = set()
        relevant: list[Tree] = []
        for text in (option for run in step.maths for option in signs(run)):
            await asyncio.sleep(0)
            if bare := read(text):
                if any("=" in run for later in steps[place + 1 :] for run in later.maths):
                    continue
                fitting = any(_holds(["=", ["var", task.names[0]], bare], at) for at in wanted)
                if len(task.names) > 1 or letters(bare) or not (fitting or _is_number(bare)):
                    return UNKNOWN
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
                unsure |= bool(names) and (first[0] != "var" or first[1] in task.names)
                aside.append(trees[-1])
                continue
            relevant, aside = trees, []
            fits = {i for i, at in enumerate(wanted) if all(_holds(t, at) for t in trees)}
            rough = any(rounds(last, value(first, at) or 0) for at in wanted)
            if not fits and (widening or rough or not wanted):
                unsure = True
            elif not fits:
                return step.wrong()
            elif len(task.names) == 1 and not widening and first[0] != "var":
                try:
                    if len(await ask("solutions", trees, task.names)) > len(fits):
                        unsure = True  # as after squaring
                except MathsError:
                    unsure = True
            kept |= fits
            for name, number in ((first, last), (last, first)):
                if name[0] == "var" and is_final(number):
                    answered |= {(i, name[1]) for i in fits}
        if relevant and len(kept) < len(wanted):
            narrowed, reached = narrowed or step, reached | kept
        elif relevant and not narrowed:
            # A root is lost if a line is said to follow from one that still had it. After a
            # product, it is only the first of the cases.
            deducing = relevant[0][1][0] != "*" or value(relevant[0][2]) != 0
    if unsure or not wanted:
        return UNKNOWN
    if len(answered) == len(wanted) * len(task.names):
        return Work("right")
    if narrowed and deducing and len(reached) < len(wanted):
        return narrowed.wrong()
    if not aside:
        return Work("unfinished") if any(step.maths for step in steps) else UNKNOWN
    used = [value(node) for node in nodes(aside[-1]) if literal(node)]
    found = any(close(number or 0, each) for number in used for root in roots for each in root)
    if letters(aside[-1]):
        return UNKNOWN
    if not found:
        return Work("unfinished") if await _is_on_the_way(task, aside[-1]) else UNKNOWN
    # "11 - 3 = 8, 8 / 2 = 4" solves it without writing x. Other sums may meet the root by chance.
    _, left, right = aside[-1]
    ends_there = len(roots) == len(task.names) == 1 and close(value(right) or 0, roots[0][0])
    return Work("right") if ends_there and left[0] == "/" and is_final(right) else UNKNOWN


def _is_number(tree: Tree) -> bool:
    return literal(tree) or is_final(tree)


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
        solved = all(["var", name] in tree and any(map(is_final, tree[1:])) for tree in trees)
        if not await ask("same_solutions", [task.trees], options, name):
            # One part of a system, one case or one of two intervals is no mistake.
            linear = len(task.trees) == 1 and kind_of(task) == "inequality"
            whole = linear or (solved and len(trees) > 1 and step is steps[-1])
            rounded = any(n[0] == "num" and "." in n[1] for tree in trees for n in nodes(tree))
            return step.wrong() if whole and not rounded else UNKNOWN
        done = solved
    return UNKNOWN if done is None else Work("right" if done else "unfinished")


async def _bare_answer(task: Problem, work: str) -> Work:
    """An answer with no steps that only the key can judge: a limit, an interval or a pair."""
    mine = read_answer(work)
    key = mine and read_answer(await result_of(task, latex=True))
    if not (mine and key):
        return UNKNOWN
    if task.bounds:
        comparable = len(mine.values) == 1 and _is_number(mine.values[0][1])
    elif key.ranges:
        comparable = bool(mine.ranges) and not RELATION.search(plain(work))
    else:
        comparable = mine.ordered and len(mine.values) == len(key.values) == len(task.names) > 1
        mine = replace(mine, ranges=[])
    same = await agree(mine, key) if comparable else None
    return UNKNOWN if same is None else Work("right") if same else Work("wrong", 1, work.strip())


async def _check(task: Problem | None, work: str) -> Work:
    factorials = task is None or any(n[0] == "!" for tree in task.trees for n in nodes(tree))
    steps = await asyncio.to_thread(
        steps_of, work, task.names if task else (), factorials=factorials
    )
    formula_count = sum(len(RELATION.findall(run)) or 1 for step in steps for run in step.maths)
    if len(steps) > MAX_STEPS or formula_count > MAX_FORMULAS:
        return UNKNOWN
    try:
        keyed = task and (task.bounds or (task.verb == "solve" and "," in plain(work)))
        if task and keyed and (found := await _bare_answer(task, work)) != UNKNOWN:
            return found
        if task and task.verb == "solve":
            if all(tree[0] == "=" for tree in task.trees):
                return await _equations(task, steps)
            if len(task.names) == 1:
                return await _inequality(task, steps)
        elif task and not task.bounds and (len(task.names) == 1 or task.verb not in forms.CALCULUS):
            return await forms.check(task, steps)
    except MathsError:
        pass  # the arithmetic can still be checked
    for step in steps:
        if (await claims(step.text.rstrip("?？"))).wrong:
            return step.wrong()
    return UNKNOWN


def _task(problem: str) -> Problem | None:
    try:
        task = understand(problem)
    except MathsError:
        return None
    return None if is_vague(task, problem) else task


async def check_work(problem: str, work: str) -> Work:
    """The first step that does not follow. Of a word problem, only the arithmetic is checked."""
    task = _task(problem)
    if len(work) > MAX_TEXT or not (task or re.search(r"[\d=^]", work)):
        return UNKNOWN
    first, *others = await asyncio.to_thread(readings, work)
    found = await _check(task, first)
    for reading in others:
        if found.verdict == "wrong" and (other := await _check(task, reading)).verdict != "wrong":
            found = other
    if task and found.verdict != "unfinished" and _DENIED.search(work):
        return UNKNOWN
    if found.verdict != "wrong":
        return found
    if task and _SUPPOSED.search(work) and re.search(r"(?<![\da-z)])[a-z] ?=", found.text, re.I):
        return UNKNOWN
    for reading in await asyncio.to_thread(loose_readings, work):
        other = await _check(task, reading)
        if other.verdict != "wrong":
            return UNKNOWN
    return found


async def is_try(problem: str, text: str) -> bool:
    """Whether maths, sent while a problem is open, is a try at it and not the next problem."""
    if answer := read_answer(text):
        # "7*8" is a sum to do, where "56" and "3x^2" are answers.
        done = all(letters(tree) or _is_number(tree) for _, tree in answer.values)
        if done and not answer.ranges:
            return True
    step, posed, task = plain(text).replace(" ", ""), plain(problem), _task(problem)
    if len(text) > MAX_TEXT or len(RELATION.findall(step)) > MAX_FORMULAS:
        return False
    if not step or step in posed.replace(" ", ""):
        return False
    bare = all(map(read, re.split("[=<>≤≥]", step.removeprefix("="))))
    if not bare and (task is None or _ASKS.search(text)):
        return False
    verdict = (await check_work(problem, text)).verdict
    if verdict in ("right", "unfinished") or (bare and step[0] == "="):
        return True
    if not bare and verdict != "wrong":
        return False
    return await asyncio.to_thread(_is_slip, text, posed, task.names if task else [])


def _is_slip(text: str, posed: str, names: list[str]) -> bool:
    """A slip ends in an answer or keeps some of the numbers. The next exercise keeps the form."""
    runs = [run for step in steps_of(readings(text)[0], names) for run in step.maths]
    if not runs:
        return bool(read_answer(text))
    sides = [read(side) for side in RELATION.split(runs[-1])[::2]]
    solved = all(side and (side[0] == "var" or not letters(side)) for side in sides)
    if solved and len(sides) > 1 and any(["var", name] in sides for name in names):
        return True
    form, *forms = (
        re.sub(r"[\d.]+", "0", each.replace(" ", "")).replace("-", "+").removeprefix("+")
        for each in (runs[0], *(posed[start:end] for start, end in formulas(posed)))
    )
    shared = set(re.findall(r"\d+", runs[0])) & set(re.findall(r"\d+", posed))
    return bool(shared and RELATION.search(runs[0])) and form not in forms
