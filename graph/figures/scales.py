"""The range and the ticks of an axis, for number lines and graphs."""

import math
from dataclasses import dataclass
from fractions import Fraction

from graph.figures.items import Item, written

MAX_TICKS = 100
MIN_RANGE = 1e-4


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float
    step: float
    # The step as the model wrote it. Ticks at a step of 1/4 or π/2 are named in that form.
    form: str = ""

    @property
    def ticks(self) -> list[float]:
        first, last = self.low / self.step - 1e-6, self.high / self.step + 1e-6
        return [n * self.step for n in range(math.ceil(first), math.floor(last) + 1)]

    def named(self, room: float, needed: float) -> list[float]:
        """Every so many ticks, so that on an axis `room` long each has `needed` for its name."""
        apart = room * self.step / (self.high - self.low)
        parts = self._parts
        choices = [n for n in range(1, parts) if parts % n == 0]
        choices += [parts * n for n in (1, 2, 5, 10, 20, 50, 100)]
        every = next((n for n in choices if n * apart >= needed), MAX_TICKS)
        return [tick for tick in self.ticks if round(tick / self.step) % every == 0]

    def name(self, tick: float) -> str:
        if "π" in self.form:
            turns = Fraction(tick / math.pi).limit_denominator(MAX_TICKS)
            top = {0: "0", 1: "π", -1: "-π"}.get(turns.numerator, f"{turns.numerator}π")
            return top if turns.denominator == 1 else f"{top}/{turns.denominator}"
        top_number = round(tick * self._parts)
        return f"{top_number}/{self._parts}" if top_number % self._parts else written(tick)

    @property
    def _parts(self) -> int:
        """The denominator of a step that was written as a fraction."""
        top, _, bottom = self.form.partition("/")
        return int(bottom) if top.isdecimal() and bottom.isdecimal() and len(bottom) < 4 else 1


def given(item: Item) -> Scale:
    low, high, *step = item.numbers("axis from to step", 2, 3)
    if high - low < MIN_RANGE:
        raise item.fault(f"an axis runs from a lower number to one at least {MIN_RANGE} higher.")
    if not step:
        return covering(low, high)
    if not (high - low) / MAX_TICKS <= step[0] * 1.000001 or step[0] > high - low:
        raise item.fault(f"the step must divide the axis into 1 to {MAX_TICKS} parts.")
    return Scale(low, high, step[0], item.words[-1].replace("pi", "π"))


def covering(low: float, high: float) -> Scale:
    """A scale with a round step."""
    least = (high - low) / 12
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * n for n in (1, 2, 5, 10) if power * n >= least)
    return Scale(low, high, max(step, 1) if high - low >= 3 else step)
