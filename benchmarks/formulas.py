"""How many exam questions and analyses with formulas are typeset whole, and how fast.

Usage: python -m benchmarks.formulas QUESTIONS.jsonl [--every N] [--save FOLDER]
"""

import argparse
import json
import re
import statistics
import time
from pathlib import Path

from adapters.text.markdown import tree
from adapters.typeset.render import TypesetError, pictures


def missed(text: str) -> list[str]:
    """LaTeX that was taken for prose. It is as bad for the reader as a formula that failed."""
    prose = (node.content for node in tree(text)[0].walk() if node.type == "text")
    return [words for words in prose if re.search(r"\$|\\[a-zA-Z]{2}", words)]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("questions", type=Path)
    options.add_argument("--every", type=int, default=1, help="take only every Nth text")
    options.add_argument("--save", type=Path, help="write each picture and its source here")
    args = options.parse_args()
    rows = map(json.loads, args.questions.read_text("utf-8").splitlines())
    texts = [
        (f"{row['id']}-{part}", row[part])
        for row in rows
        for part in ("question", "analysis")
        if row[part].count("$") > 1
    ][:: args.every]
    times, whole = [], 0
    for name, text in texts:
        start = time.perf_counter()
        try:
            rendered = pictures(text)
        except TypesetError as error:
            print(name, error)
            continue
        times.append((time.perf_counter() - start) * 1000)
        if faults := rendered.degraded + missed(text):
            print(name, repr(faults[0][:120]))
        whole += not faults
        if args.save:
            args.save.mkdir(parents=True, exist_ok=True)
            (args.save / f"{name}.md").write_text(text, "utf-8")
            for number, page in enumerate(rendered.pages, 1):
                (args.save / f"{name}-{number}.png").write_bytes(page)
    print(f"{whole} of {len(texts)} whole ({whole / len(texts):.1%})")
    p95 = statistics.quantiles(times, n=20)[-1]
    print(f"first {times[0]:.0f} ms, median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms")


if __name__ == "__main__":
    main()
