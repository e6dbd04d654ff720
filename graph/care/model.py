"""The linear model that reads wording which the cues miss."""

import json
import re
import tomllib
from functools import cache
from itertools import combinations

from graph.care.cues import FOLDER
from graph.classifier import Weights, chances
from graph.classifier.features import features as wording

WEIGHTS = FOLDER / "weights.json"

_EVERYDAY = {"school", "play", "asking"}
# One of these alone is in too many ordinary sentences to be worth weighing.
_SLIGHT = {"friend", "wish", "self", "coercion", "food", "body"}
_EXERCISE = re.compile(r"[=$^]|__|\*\*|\b1\d{3}\b|\( *\)|\(\s*\d+ ?分\)|\b(?:kg|m/s)\b")


def weigh(text: str) -> list[float]:
    """The chances of no concern, self-harm, abuse and danger."""
    kinds = _kinds_in(text) - _EVERYDAY
    if (len(kinds) < 2 and kinds <= _SLIGHT) or _EXERCISE.search(text):
        return [1.0, 0.0, 0.0, 0.0]
    return chances(features(text), _shipped())


def features(text: str) -> dict[str, float]:
    kinds = sorted(_kinds_in(text))
    pairs = {f"@{a} {b}": 0.25 for a, b in combinations(kinds, 2)}
    return wording(text) | {f"@{kind}": 0.35 for kind in kinds} | pairs


def _kinds_in(text: str) -> set[str]:
    kinds = _kinds()
    words = re.findall("[a-z]+", text)
    words += [word[:-1] for word in words if word.endswith("s")]
    for run in re.findall("[一-鿿]+", text):
        words += [run[at : at + size] for size in (1, 2, 3) for at in range(len(run))]
    return {kinds[word] for word in words if word in kinds}


@cache
def _kinds() -> dict[str, str]:
    lists = tomllib.loads((FOLDER / "words.toml").read_text("utf-8"))
    return {word: kind for kind, words in lists.items() for word in words.split()}


@cache
def _shipped() -> Weights:
    weights: Weights = json.loads(WEIGHTS.read_bytes())
    return weights
