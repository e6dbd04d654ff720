"""What a week of 300 students in six classes asks of their one tutor.

    python -m benchmarks.school_week [--size 50] [--show]

The school is that of `tests/support/school_week.py`. Exits 1 if a day takes more than 25 taps or
messages apart from marking, something is left waiting, a brief is longer than two screens, or a
student who has stopped working goes unmentioned for more than two days.
"""

import argparse
import asyncio
import logging
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from graph.brief.wording import lines_taken
from tests.support.school_week import TUTOR, Day, name_of, school_week

# Monday to the next Monday, whose brief tells of Friday's work too.
DAYS = 8
MOST_TAPS, MOST_UNMENTIONED, TWO_SCREENS = 25, 2, 60


def report(day: Day) -> bool:
    marking = day.taps.pop("marking", 0)
    taps, lines = day.taps.total(), lines_taken(day.brief)
    parts = ", ".join(f"{purpose} {count}" for purpose, count in day.taps.items())
    print(
        f"{day.date}: {taps} taps and messages ({parts}); {marking} for marking; "
        f"a brief of {lines} lines; {day.handed} hand-ins; {day.received} messages to the tutor, "
        f"and at most {day.in_group} in a group" + f"; LEFT WAITING: {day.left}" * bool(day.left),
        flush=True,
    )
    return taps <= MOST_TAPS and lines <= TWO_SCREENS and not day.left


def unmentioned(days: list[Day], student: int, stopped: int) -> int:
    """The most days from their stopping, or from one mention, to the next or to the week's end."""
    named = [at for at, day in enumerate(days) if at > stopped and name_of(student) in day.brief]
    return max(b - a for a, b in pairwise([stopped, *named, len(days)]))


async def main() -> bool:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--size", type=int, default=50, help="students in each class, 7 to 150")
    options.add_argument("--show", action="store_true", help="print what the tutor is sent")
    given = options.parse_args()
    # Students who have never written cannot be reminded in private, and each refusal is a warning.
    logging.disable(logging.WARNING)
    met, shown = [], 0
    with tempfile.TemporaryDirectory() as folder:
        async with school_week(Path(folder), given.size) as week:
            for _ in range(DAYS):
                try:
                    met.append(report(await week.next_day()))
                finally:
                    for each in week.qq.sent[shown:] if given.show else ():
                        if each["user"] == TUTOR:
                            print(f"---\n{each['text']}")
                    shown = len(week.qq.sent)
    longest = max(unmentioned(week.days, *each) for each in week.stopped.items())
    print(f"{len(week.stopped)} stopped working. None went unmentioned for over {longest} days.")
    return all(met) and longest <= MOST_UNMENTIONED


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
