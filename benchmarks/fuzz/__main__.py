"""Prints the longest that a text holds the event loop, for each reader and for whole turns.

Exits with 1 if any text holds it for 100 ms of CPU, or crashes a reader.
"""

import argparse
import asyncio
import gc
import importlib
import random
import sys

from benchmarks.fuzz import patterns
from bot.cli import GC_THRESHOLD

# The readers' modules compile their patterns on import, so they are imported after this.
patterns.watch()
readers = importlib.import_module("benchmarks.fuzz.readers")
search = importlib.import_module("benchmarks.fuzz.search")
turns = importlib.import_module("benchmarks.fuzz.turns")


def show(seconds: float, name: str, text: object) -> None:
    mark = "  OVER" if seconds >= search.TARGET else ""
    print(f"{seconds * 1000:6.0f} ms  {name:42}  {str(text)[:70]}{mark}", flush=True)


async def fuzz_readers(names: list[str], arguments: argparse.Namespace) -> bool:
    await readers.warm_up()
    patterns.stop_watching()
    places = tuple(place for name in names for place in readers.READERS[name].places)
    slow = patterns.superlinear(("",) if arguments.patterns else places, arguments.seed)
    print(f"{len(patterns.found)} patterns, {len({each.place for each in slow})} suspects")
    for each in slow if arguments.patterns else ():
        print(f"{each.seconds * 1000:6.0f} ms  {each.place}  {each.pump}")
    gc.set_threshold(GC_THRESHOLD)
    gc.freeze()
    passed = True
    for name in names:
        chance = random.Random(f"{arguments.seed} {name}")
        found = await search.search(readers.READERS[name], slow, arguments.effort, chance)
        for at, (seconds, pump) in enumerate(found.worst(6)):
            if not at or seconds >= search.TARGET:
                show(seconds, name, pump)
            passed &= seconds < search.TARGET
        for place, text in found.crashes.items():
            print(f"    crash  {name}: {place}, on {text[:100]!r}", flush=True)
            passed = False
    return passed


async def fuzz_turns(platform: str, arguments: argparse.Namespace) -> bool:
    chance, worst, passed = random.Random(f"{arguments.seed} {platform}"), {}, True
    async for turn in turns.turns(platform, arguments.effort, chance):
        worst[turn.name] = max(turn, worst.get(turn.name, turn))
        if turn.error:
            print(f"    crash  {platform}, {turn.name}: {turn.error}, on {turn.pump}", flush=True)
        passed &= turn.seconds < search.TARGET and not turn.error
    for turn in worst.values():
        show(turn.seconds, f"{platform}: {turn.name}", turn.pump)
    return passed


async def main(arguments: argparse.Namespace) -> bool:
    names = arguments.readers or ([] if arguments.turns else list(readers.READERS))
    passed = not names or await fuzz_readers(names, arguments)
    for platform in arguments.turns or ([] if arguments.readers else turns.STAGES):
        passed &= await fuzz_turns(platform, arguments)
    return passed


parser = argparse.ArgumentParser(prog="python -m benchmarks.fuzz", description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--effort", type=int, default=1, help="multiplies the number of random texts")
parser.add_argument("--readers", nargs="+", choices=readers.READERS, help="only these readers")
parser.add_argument("--turns", nargs="+", choices=turns.STAGES, help="only these platforms' turns")
parser.add_argument("--patterns", action="store_true", help="list every suspect pattern")
sys.exit(0 if asyncio.run(main(parser.parse_args())) else 1)
