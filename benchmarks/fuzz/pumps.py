"""Builds a pattern's worst inputs from its own parts: a start, a repeated unit, and an end."""

import random
import re
from collections.abc import Iterator
from re import _parser  # the standard library has no public parser of patterns
from typing import Any, NamedTuple

# What a class of characters is tried with, besides the characters that it names.
_USUAL = " a1\n好-.,(_*A\t$\\<{x=?"
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


class Pump(NamedTuple):
    start: str
    unit: str
    end: str = ""
    # Repeated after `unit`, as often: closing brackets, or a second run.
    closer: str = ""
    middle: str = ""

    def text(self, length: int) -> str:
        room = length - len(self.start + self.middle + self.end)
        count = max(room // len(self.unit + self.closer), 1)
        return f"{self.start}{self.unit * count}{self.middle}{self.closer * count}{self.end}"

    def __str__(self) -> str:
        parts = [(self.start, ""), (self.unit, "*n"), (self.middle, ""), (self.closer, "*n")]
        return " + ".join(f"{text!r}{times}" for text, times in [*parts, (self.end, "")] if text)


def pumps(pattern: re.Pattern[str], chance: random.Random) -> list[Pump]:
    """For each repeat in the pattern: a long run of it, and many starts of it, that then fail."""
    found = set()
    tree = _parser.parse(pattern.pattern, pattern.flags)
    for _ in range(3):
        for before, unit in _repeats(tree, "", chance):
            if not unit:
                continue
            for end in ("", "§z"):
                found.add(Pump(before or "z", unit, end))
                found.add(Pump("", before + unit, end))
            found.add(Pump("", before or unit, "\nz"))
            found.add(Pump("", before + unit * 40, "§z"))
            found.add(Pump("", before or "z", "§z", closer=unit))
    return sorted(found)


def example(pattern: re.Pattern[str], chance: random.Random) -> str:
    """A short text that the pattern is likely to match."""
    return _sample(_parser.parse(pattern.pattern, pattern.flags), chance)


def _repeats(tree: Any, before: str, chance: random.Random) -> Iterator[tuple[str, str]]:
    """The text that leads up to each long repeat, with each unit that it can repeat."""
    for node in tree:
        kind, value = node[0].name, node[1]
        if kind.endswith("REPEAT") and value[1] > 4:
            for unit in _units(value[2], chance):
                yield before, unit
        for inner in _inside(kind, value):
            yield from _repeats(inner, before, chance)
        before += _sample([node], chance)


def _inside(kind: str, value: Any) -> list[Any]:
    if kind == "BRANCH":
        return list(value[1])
    if kind == "ATOMIC_GROUP":
        return [value]
    return [value[-1]] if kind.endswith(("REPEAT", "SUBPATTERN", "ASSERT", "ASSERT_NOT")) else []


def _units(tree: Any, chance: random.Random) -> list[str]:
    if len(tree) == 1:
        kind, value = tree[0][0].name, tree[0][1]
        if characters := _characters(kind, value):
            return characters[:3] + chance.sample(characters, min(3, len(characters)))
        if inner := _inside(kind, value):
            return [unit for each in inner for unit in _units(each, chance)]
    return [_sample(tree, chance) for _ in range(3)]


def _sample(tree: Any, chance: random.Random) -> str:
    text = ""
    for operation, value in tree:
        kind = operation.name
        if characters := _characters(kind, value):
            text += chance.choice(characters[:4])
        elif kind.endswith("REPEAT"):
            times = max(value[0], chance.randint(0, 1))
            text += "".join(_sample(value[2], chance) for _ in range(times))
        elif kind == "ASSERT":
            behind = _sample(value[1], chance) if value[0] < 0 else ""
            text += "" if text.endswith(behind) else behind
        elif kind != "ASSERT_NOT" and (inner := _inside(kind, value)):
            text += _sample(chance.choice(inner), chance)
    return text


def _characters(kind: str, value: Any) -> list[str]:
    if kind == "LITERAL":
        return [chr(value)]
    if kind in ("ANY", "NOT_LITERAL"):
        return [each for each in _USUAL if ord(each) != (value or 10)]
    if kind != "IN":
        return []
    members = [(member.name, each) for member, each in value]
    named = [chr(each) for member, each in members if member == "LITERAL"]
    named += [chr(each[0]) for member, each in members if member == "RANGE"]
    negated = members[0][0] == "NEGATE"
    return [
        character
        for character in dict.fromkeys([*_USUAL, *named])
        if any(_holds(member, each, character) for member, each in members) != negated
    ]


def _holds(member: str, value: Any, character: str) -> bool:
    if member == "CATEGORY":
        holds = re.match(_CATEGORIES[value.name.rpartition("_")[2]], character)
        return bool(holds) != ("NOT" in value.name)
    if member == "RANGE":
        return bool(value[0] <= ord(character) <= value[1])
    return member == "LITERAL" and value == ord(character)
