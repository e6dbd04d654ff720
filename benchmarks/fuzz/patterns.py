"""Finds the source's patterns, and the pumped text on which each is slowest."""

import ast
import random
import re
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.fuzz.cpu import at_most
from benchmarks.fuzz.pumps import Pump, pumps

ROOT = Path(__file__).parents[2]
PACKAGES = ("adapters", "bot", "graph", "knowledge", "locales", "memory", "schedules")
_CALLS = ("compile", "search", "match", "fullmatch", "sub", "subn", "findall", "finditer", "split")
_TRIAL_LENGTH = 1200
_LENGTH = 16_000
_MOST_PUMPS = 150
_SUSPECT_SECONDS = 0.02

# Each pattern, with the file and line that first used it.
found: dict[re.Pattern[str], str] = {}


class Slowest(NamedTuple):
    seconds: float
    place: str
    pump: Pump


def watch() -> None:
    """Note each pattern that Homeroom uses from now on. Many are put together as it runs."""
    compile_pattern = re._compile

    def noting(source: str, flags: int) -> re.Pattern[str]:
        pattern = compile_pattern(source, flags)
        if pattern not in found and isinstance(pattern.pattern, str):
            frame = sys._getframe(2)
            while frame.f_code.co_name in ("rx", "_pattern", "find", "take", "before", "after"):
                frame = frame.f_back
            path = frame.f_code.co_filename.removeprefix(f"{ROOT}/")
            if path.startswith(PACKAGES):
                found[pattern] = f"{path}:{frame.f_lineno}"
        return pattern

    noting.original = compile_pattern
    re._compile = noting


def stop_watching() -> None:
    """Add the patterns that are written out in the source, as some have not been used yet."""
    re._compile = re._compile.original
    known = {pattern.pattern for pattern in found}
    for path in sorted(path for name in PACKAGES for path in (ROOT / name).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(
                    ast.Attribute(ast.Name("re"), call), [ast.Constant(str(source)), *rest]
                ) if call in _CALLS and source not in known:
                    words = " ".join(map(ast.unparse, [*rest, *node.keywords]))
                    flags = {re.RegexFlag[name] for name in re.findall(r"\bre\.([A-Z]+)\b", words)}
                    place = f"{path.relative_to(ROOT)}:{node.lineno}"
                    found.setdefault(re.compile(source, sum(flags)), place)


def superlinear(places: tuple[str, ...], seed: int) -> list[Slowest]:
    """The patterns that are slow when tried at every place of a long text, slowest first.

    They are only suspects. Many are given short texts, or are tried at one place.
    """
    timed = [
        each
        for pattern, place in list(found.items())
        if place.startswith(places)
        for each in _slowest(pattern, random.Random(f"{seed} {pattern.pattern!a}"))
    ]
    return sorted((each for each in timed if each.seconds > _SUSPECT_SECONDS), reverse=True)


def _slowest(pattern: re.Pattern[str], chance: random.Random) -> list[Slowest]:
    """Try the pumps on a short text, and the two slowest of them on a long one."""
    tried = pumps(pattern, chance)
    trials = []
    for pump in chance.sample(tried, min(len(tried), _MOST_PUMPS)):
        trials.append((_seconds(pattern, pump.text(_TRIAL_LENGTH), 0.02), pump))
        if sum(seconds > 0.003 for seconds, _ in trials) == 6:
            break
    worst = [pump for _, pump in sorted(trials, reverse=True)[:2]]
    return [Slowest(_seconds(pattern, p.text(_LENGTH), 0.06), found[pattern], p) for p in worst]


def _seconds(pattern: re.Pattern[str], text: str, limit: float) -> float:
    started = time.thread_time()
    with at_most(limit):
        pattern.sub("", text)
    return time.thread_time() - started
