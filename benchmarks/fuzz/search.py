"""Gives a reader hard texts, and keeps the worst."""

import asyncio
import random
import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field

from benchmarks.fuzz import inputs, patterns, readers
from benchmarks.fuzz.cpu import Stretches, at_most
from benchmarks.fuzz.pumps import Pump, example
from benchmarks.fuzz.readers import Reader

TARGET = 0.1
# A text that needs more CPU than this in all is a miss, even if it lets the loop run meanwhile.
MOST_SECONDS = 3
_SHORT, _LONG, _MOST_MISSES = 300, 30, 5


@dataclass
class Findings:
    # The longest stretch of each text, in seconds, with the text's recipe.
    stretches: list[tuple[float, Pump]] = field(default_factory=list)
    # By the place that raised.
    crashes: dict[str, str] = field(default_factory=dict)

    def worst(self, count: int) -> list[tuple[float, Pump]]:
        return sorted(self.stretches, reverse=True)[:count]


async def search(
    reader: Reader, slow: Sequence[patterns.Slowest], effort: int, chance: random.Random
) -> Findings:
    """Short random texts find crashes, and long repetitive ones find slowness."""
    found = Findings()
    own = [each for each, place in patterns.found.items() if place.startswith(reader.places)]
    examples = [example(each, chance) for each in own for _ in range(4)]
    vocabularies = [*inputs.VOCABULARIES, examples + chance.choice(inputs.VOCABULARIES)]

    def phrase() -> str:
        # Intake drops half surrogates. Whole turns are tried with them.
        return inputs.phrase(chance, chance.choice(vocabularies)).replace("\ud800", "")

    short = [chance.choice(reader.frames).replace("…", phrase()) for _ in range(_SHORT * effort)]
    known = [each.pump for each in slow if each.place.startswith(reader.places)] + inputs.KINDS
    long = [_framed(pump, frame) for pump in known for frame in reader.frames]
    for _ in range(_LONG * effort):
        pump = Pump(phrase()[:30], phrase()[: chance.randint(1, 30)] or " ", phrase()[:30])
        long.append(_framed(pump, chance.choice(reader.frames)))
    with Stretches() as loop:
        for text in short:
            if (stretch := await _stretch(reader, text[: reader.limit], loop, found)) > TARGET / 2:
                found.stretches.append((stretch, Pump("", text)))
        for pump in long:
            stretch = await _stretch(reader, pump.text(reader.limit), loop, found)
            if TARGET / 2 < stretch < 3 * TARGET:
                # It may be noise. A shorter text is in no cache.
                again = await _stretch(reader, pump.text(reader.limit - 50), loop, found)
                stretch = min(stretch, again)
            found.stretches.append((stretch, pump))
            if sum(seconds > TARGET for seconds, _ in found.stretches) > _MOST_MISSES:
                break
    return found


def _framed(pump: Pump, frame: str) -> Pump:
    before, _, after = frame.partition("…")
    return pump._replace(start=before + pump.start, end=pump.end + after)


async def _stretch(reader: Reader, text: str, loop: Stretches, found: Findings) -> float:
    await asyncio.sleep(0)
    loop.take()
    started = time.process_time()
    try:
        with at_most(MOST_SECONDS):
            await readers.run(reader, text)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [each for each in frames if each.filename.startswith(str(patterns.ROOT))][-1]
        place = f"{type(error).__name__} at {last.filename.rpartition('/')[2]}:{last.lineno}"
        found.crashes[place] = min(found.crashes.get(place, text), text, key=len)
        return 0
    spent = time.process_time() - started
    return spent if spent >= MOST_SECONDS else loop.take()
