"""A small linear model that finds weak signals in wording that the cue patterns miss."""

import json
import re
import tomllib
from functools import cache
from itertools import combinations

from graph.care.cues import FOLDER
from graph.classifier import Weights, chances
from graph.classifier.features import features as wording

WEIGHTS = FOLDER / "weights.json"

_EVERYDAY = {"school", "play", "asking", "computing", "lore", "homely"}
# Kinds of word (see words.toml) that are too common to count as grave when only one appears.
_SLIGHT = {"friend", "wish", "self", "coercion", "food", "body"}
# The probability needed for a weak signal, by whether the text has a grave word and names a person.
_NEEDED = {(True, True): 0.6, (True, False): 0.8, (False, True): 0.85}
_EXERCISE = re.compile(r"[=$^]|__|\*\*|\b1\d{3}\b|\( *\)|\(\s*\d+ ?分\)|\b(?:kg|m/s)\b")


def weigh(text: str, personal: bool) -> int:
    """0 for no concern, else 1 to 3 for self-harm, abuse or danger.

    `personal` is whether the text names the student or a friend.
    """
    kinds = _kinds_in(text) - _EVERYDAY
    grave = len(kinds) > 1 or not kinds <= _SLIGHT
    if not (grave or personal) or _EXERCISE.search(text):
        return 0
    fine, *odds = chances(features(text), _shipped())
    sure = 1 - fine >= _NEEDED[grave, personal]
    return 1 + odds.index(max(odds)) if sure else 0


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
