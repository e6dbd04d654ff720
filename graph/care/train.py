"""`python -m graph.care.train` makes the weights from the model-labelled examples."""

import json
import random
from collections import defaultdict

from graph.care.cues import FOLDER, Sentence, sentences
from graph.care.model import WEIGHTS, features
from graph.care.signs import CONCERNS
from graph.classifier import chances
from graph.classifier.train import examples as intents

_PASSES = 10
_RATE = 0.4
_DECAY = 0.004


def train() -> dict[str, list[float]]:
    labelled = [
        (line, kind)
        for kind in CONCERNS
        for line in (FOLDER / "examples" / f"{kind or 'fine'}.txt").read_text("utf-8").splitlines()
    ]
    labelled += [
        (line, "")
        for at, (line, intent) in enumerate(intents())
        if intent != "emotional" or not at % 3
    ]
    rows = [
        (features(" ".join(Sentence(each).text for each in sentences(line))), kind)
        for line, kind in labelled
    ]
    weights: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(CONCERNS))
    order = random.Random(0)
    for _ in range(_PASSES):
        for found, kind in sorted(rows, key=lambda _: order.random()):
            guessed = zip(CONCERNS, chances(found, weights), strict=True)
            steps = [_RATE * ((each == kind) - chance) for each, chance in guessed]
            for name, strength in found.items():
                weights[name] = [
                    weight * (1 - _DECAY * strength) + step * strength
                    for weight, step in zip(weights[name], steps, strict=True)
                ]
    rounded = {name: [round(weight, 2) for weight in weights[name]] for name in sorted(weights)}
    return {name: row for name, row in rounded.items() if max(map(abs, row)) >= 0.03}


if __name__ == "__main__":
    WEIGHTS.write_text(
        json.dumps(train(), ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8"
    )
