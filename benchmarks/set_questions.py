"""How often a set question is recognised in a copy of it, and wrongly in another question.

python -m benchmarks.set_questions questions.jsonl
"""

import json
import random
import sys
from pathlib import Path

from graph.maths.options import listed
from graph.retrieval.same_question import is_in, traits

LONGEST = 900
LOST = 0.03


def main(path: Path) -> None:
    rows = (json.loads(line)["question"] for line in path.read_text("utf-8").splitlines())
    texts = [text for text in rows if len(text) < LONGEST]
    questions, chance = [listed(text.replace("．", ". ")) for text in texts], random.Random(1)
    copies = {
        "Pasted whole": texts,
        "Without its options": [stem for stem, _ in questions],
        f"With {LOST:.0%} of its characters lost, other than digits": [
            "".join(each for each in text if each.isdigit() or chance.random() > LOST)
            for text in texts
        ],
    }
    for name, typed in copies.items():
        found = sum(is_in(traits(text), *own) for text, own in zip(typed, questions, strict=True))
        print(f"{name}: {found} of {len(texts)}")
    wrong = sum(
        is_in(traits(text), *other)
        for place, text in enumerate(texts)
        for other in (*questions[:place], *questions[place + 1 :])
    )
    print(f"Taken for another question: {wrong} of {len(texts) * (len(texts) - 1)} pairs")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
