"""`python -m graph.classifier.train` makes the weights from the examples, the same every time."""

import json
import random
from collections.abc import Sequence

from graph.classifier import INTENTS, WEIGHTS, chances
from graph.classifier.features import FOLDER, features

_PASSES = 20
_RATE = 0.6
_DECAY = 0.002


def examples() -> list[tuple[str, str]]:
    """Each example's text and intent."""
    return [
        (line, path.name.partition(".")[0])
        for path in sorted((FOLDER / "examples").glob("*.txt"))
        for line in path.read_text("utf-8").splitlines()
        if line.strip()
    ]


def train(labelled: Sequence[tuple[str, str]]) -> dict[str, list[float]]:
    rows = [(features(text), intent) for text, intent in labelled]
    weights = {name: [0.0] * len(INTENTS) for found, _ in rows for name in found}
    order = random.Random(0)
    for _ in range(_PASSES):
        for found, intent in sorted(rows, key=lambda _: order.random()):
            guessed = zip(INTENTS, chances(found, weights), strict=True)
            steps = [_RATE * ((each == intent) - chance) for each, chance in guessed]
            for name, strength in found.items():
                kept = 1 - _DECAY * strength
                row = weights[name]
                for at, step in enumerate(steps):
                    row[at] = row[at] * kept + step * strength
    rounded = {name: [round(weight, 2) for weight in weights[name]] for name in sorted(weights)}
    return {name: row for name, row in rounded.items() if max(map(abs, row)) >= 0.03}


if __name__ == "__main__":
    text = json.dumps(train(examples()), ensure_ascii=False, separators=(",", ":"))
    WEIGHTS.write_text(f"{text}\n", "utf-8")
