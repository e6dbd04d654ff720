"""Classifies a message's intent by logistic regression, with no download or extra library."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal

from graph.classifier.features import FOLDER, features

Intent = Literal["academic", "planning", "emotional", "other"]
Weights = Mapping[str, Sequence[float]]

INTENTS: tuple[Intent, ...] = ("academic", "planning", "emotional", "other")
WEIGHTS = FOLDER / "weights.json"


def classify(text: str) -> dict[Intent, float]:
    """The chance of each intent."""
    return dict(zip(INTENTS, chances(features(text), _shipped()), strict=True))


def chances(found: Mapping[str, float], weights: Weights) -> list[float]:
    a = b = c = d = 0.0
    for name, strength in found.items():
        if row := weights.get(name):
            a += row[0] * strength
            b += row[1] * strength
            c += row[2] * strength
            d += row[3] * strength
    odds = [math.exp(score) for score in (a, b, c, d)]
    total = sum(odds)
    return [odd / total for odd in odds]


@cache
def _shipped() -> Weights:
    weights: Weights = json.loads(WEIGHTS.read_bytes())
    return weights
