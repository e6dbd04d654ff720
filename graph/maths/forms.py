"""Checks an attempt at an expression: that each form follows, and whether the last is finished."""

import asyncio
import re
from itertools import combinations, pairwise

from graph.maths.assertions import arithmetic
from graph.maths.attempts import UNKNOWN, Step, Work
from graph.maths.child import ask
from graph.maths.notation import Tree, letters, nodes, plain, read
from graph.maths.problems import Problem, result_of
from graph.maths.values import close, derives, equal, is_final, literal, points, value

CALCULUS = ("diff", "integrate")


def _follows(a: Tree, b: Tree, about: bool) -> bool | None:
    return equal(a, b) if letters(a, b) else arithmetic(a, b, about)


def _reaches(task: Problem, given: Tree, tree: Tree, about: bool) -> bool | None:
    """Whether `tree` is what the task makes of `given`."""
    if task.verb == "diff":
        return derives(given, tree, task.names[0])
    if task.verb == "integrate":
        return derives(tree, given, task.names[0])
    return _follows(given, tree, about)


def _last_form(task: Problem, steps: list[Step]) -> Work | Tree:
    """The last form of the whole expression, if every step holds."""
    given, last, unsure = task.trees[0], None, False
    pieces = [node for node in nodes(given) if node is not given and len(list(nodes(node))) > 1]
    for step in steps:
        for run in step.maths:
            texts = re.split(
                "[=≈]", re.sub(r"\+ ?[Cc]\b", "", run) if "c" not in task.names else run
            )
            named = re.fullmatch(r"[fy]'(?:\(x\))?|dy/dx", texts[0].strip())
            led, about = not texts[0].strip() or named, "≈" in run
            sides = [read(text) for text in texts[bool(led) :]]
            trees = [side for side in sides if side]
            if len(trees) < len(sides) or letters(*trees) - set(task.names):
                unsure = True
                continue
            # "x² = 2x" is a common way to write a derivative.
            calculus = task.verb in CALCULUS
            if calculus and len(trees) > 1 and _reaches(task, trees[0], trees[1], about):
                trees = trees[1:]
            if any(_follows(a, b, about) is False for a, b in pairwise(trees)):
                return step.wrong()
            follows = _reaches(task, given, trees[0], about)
            alone = len(trees) == len(step.maths) == 1 and step is steps[-1]
            if follows and not (trees[0] in pieces and len(trees) > 1 and not calculus):
                last = trees[-1]
            elif follows is None:
                unsure = True
            elif not named and any(_reaches(task, each, trees[0], about) for each in pieces):
                if step is steps[-1]:
                    return Work("unfinished") if len(trees) > 1 and not unsure else UNKNOWN
            elif (led or alone) and (letters(trees[0]) or not task.names or calculus):
                return step.wrong()
            elif step is steps[-1] and not last:
                unsure = True  # true in itself, but it may be a side sum or a wrong method
    return UNKNOWN if unsure or not last else last


def _terms(tree: Tree) -> list[Tree]:
    return [*_terms(tree[1]), *_terms(tree[2])] if tree[0] in ("+", "-") else [tree]


def _has_like_terms(tree: Tree) -> bool:
    for a, b in combinations(_terms(tree), 2):
        ratios = [value(["/", a, b], at) for at in points(a, b)]
        if ratios[0] and all(each and close(each, ratios[0]) for each in ratios):
            return not is_final(["/", a, b]) if not letters(a, b) and not literal(a) else True
    return False


def _has_bracket(node: Tree) -> bool:
    return node[0] in ("*", "^", "neg") and any(part[0] in ("+", "-") for part in node[1:])


def _size(tree: Tree) -> int:
    return sum(node[0] in ("num", "var") for node in nodes(tree))


async def check(task: Problem, steps: list[Step]) -> Work:
    last, given = await asyncio.to_thread(_last_form, task, steps), task.trees[0]
    if isinstance(last, Work):
        return last
    if task.verb == "factor":
        done = await ask("is_factorised", last)
    elif task.verb == "integrate":
        done = any(re.search(r"\+ ?[Cc]\b", run) for run in steps[-1].maths)
    elif task.verb == "diff":
        done = True
    elif not task.names and (literal(last) or not is_final(last)):
        done = is_final(last)
    elif (
        last == given
        or (task.names and _has_like_terms(last))
        or (task.verb == "expand" and any(map(_has_bracket, nodes(last))))
    ):
        done = False
    else:
        key = read(plain(await result_of(task, latex=True))) or given
        surds = all(n in nodes(key) for n in nodes(last) if n[0] == "sqrt" and not letters(n))
        done = surds and _size(last) <= _size(key)
        if surds and not done and (task.verb == "expand" or _size(last) < _size(given)):
            return UNKNOWN  # there is more than one simplest form
    return Work("right" if done else "unfinished")
