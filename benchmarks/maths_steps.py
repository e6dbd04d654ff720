"""How many solvable problems get worked steps, and how often right work is called wrong.

Usage: python -m benchmarks.maths_steps steps PROBLEMS.jsonl... [--formulas] [--show]
       python -m benchmarks.maths_steps checks MATHDIAL.jsonl [--show]
"""

import argparse
import asyncio
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graph import maths
from graph.maths.notation import plain
from graph.maths.prose import formulas, trim

FIELDS = ("problem", "question", "text")


def problems(row: dict[str, Any], *, within: bool) -> Iterator[str]:
    """A row's problem or, `within` a dialogue, each sum and equation that someone wrote."""
    if not within:
        yield from (row[field] for field in FIELDS if field in row)
        return
    for text in map(plain, [*row["solution"], *(said for _, said in row["turns"])]):
        for formula in (trim(text[start:end]) for start, end in formulas(text)):
            left = formula.partition("=")[0]
            if "=" in formula:
                yield formula if any(map(str.isalpha, left.replace(" x ", ""))) else left.strip()


async def steps(texts: list[str], *, show: bool) -> None:
    counts, times = Counter[int](), []
    for text in texts:
        if (answer := await maths.solve(text)) is None:
            continue
        start = time.perf_counter()
        found = await maths.worked_steps(text, "en")
        times.append(time.perf_counter() - start)
        counts[min(len(found), 2)] += 1
        if show and not found:
            print(f"none: {text} => {answer}")
    print(f"{len(texts)} texts, {counts.total()} solved, {counts[1] + counts[2]} with steps,")
    print(f"{counts[2]} with more than one; median {statistics.median(times or [0]) * 1000:.0f} ms")


async def checks(rows: list[dict[str, Any]], *, show: bool) -> None:
    references = [(row["problem"], "\n".join(row["solution"])) for row in rows]
    turns = [
        (row["problem"], said) for row in rows for who, said in row["turns"] if who == "student"
    ]
    for name, cases in (("reference solutions", references), ("students' turns", turns)):
        verdicts = [await maths.check_work(*case) for case in cases]
        print(name, dict(Counter(each.verdict for each in verdicts)))
        for each in verdicts if show else ():
            if each.verdict == "wrong":
                print("  wrong:", (await maths.claims(each.text)).wrong, each.text[:300])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("measure", choices=["steps", "checks"])
    options.add_argument("files", type=Path, nargs="+")
    options.add_argument("--formulas", action="store_true", help="take the sums in dialogues")
    options.add_argument("--every", type=int, default=1, help="take only every Nth problem")
    options.add_argument("--show", action="store_true", help="print each case that falls short")
    args = options.parse_args()
    rows = [
        json.loads(line) for path in args.files for line in path.read_text("utf-8").splitlines()
    ]
    if args.measure == "checks":
        asyncio.run(checks(rows, show=args.show))
        return
    texts = dict.fromkeys(text for row in rows for text in problems(row, within=args.formulas))
    asyncio.run(steps(list(texts)[:: args.every], show=args.show))


if __name__ == "__main__":
    main()
