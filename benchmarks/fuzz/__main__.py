"""Prints the longest that a text holds the event loop, for each reader and for whole turns.

python -m benchmarks.fuzz [--seed N] [--effort N] [--only NAME ...] [--patterns] [--no-turns]

Exits with 1 if any text holds it for 100 ms of CPU, or crashes a reader.
"""

import argparse
import asyncio
import importlib
import random
import sys

from benchmarks.fuzz import patterns

# The readers' modules compile their patterns on import, so they are imported after this.
patterns.watch()
readers = importlib.import_module("benchmarks.fuzz.readers")
search = importlib.import_module("benchmarks.fuzz.search")


async def main(arguments: argparse.Namespace) -> bool:
    await readers.warm_up()
    patterns.stop_watching()
    slow = patterns.superlinear(random.Random(arguments.seed))
    print(f"{len(patterns.found)} patterns; {len({each.place for each in slow})} are suspects")
    if arguments.patterns:
        for each in slow:
            print(f"{each.seconds * 1000:6.0f} ms  {each.place}  {each.pump}")
    passed = True
    for name in arguments.only or readers.READERS:
        chance = random.Random(f"{arguments.seed} {name}")
        found = await search.search(readers.READERS[name], slow, arguments.effort, chance)
        for at, (seconds, pump) in enumerate(found.worst(6)):
            if not at or seconds >= search.TARGET:
                print(f"{seconds * 1000:6.0f} ms  {name:18}  {str(pump)[:100]}", flush=True)
            passed &= seconds < search.TARGET
        for place, text in found.crashes.items():
            print(f"    crash  {name:18}  {place}: {text[:100]!r} ({len(text)})", flush=True)
            passed = False
    return passed


parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--effort", type=int, default=1, help="multiplies the random texts")
parser.add_argument("--only", nargs="+", choices=readers.READERS, metavar="READER")
parser.add_argument("--patterns", action="store_true", help="list the suspect patterns")
sys.exit(0 if asyncio.run(main(parser.parse_args())) else 1)
