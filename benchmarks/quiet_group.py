"""How many messages a group gets in a week in which 45 students check in.

    python -m benchmarks.quiet_group [telegram] [onebot] [discord] [qqbot] [--plans class own]

The class is that of `tests/support/class_week.py`, with no model. Exits 1 if a day has more than
four messages, a check-in is lost, or a student is mentioned who has nothing to do.
"""

import argparse
import asyncio
import logging
import sys
import tempfile
from pathlib import Path

from tests.support.class_week import PLANS, class_week, faults
from tests.support.platforms.crowded import CROWDED

STUDENTS = 45


async def run(platform: str, plans: str, days: int, show: bool) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        async with class_week(Path(folder), platform, plans, STUDENTS) as week:
            past = [await week.next_day() for _ in range(days)]
    counts = " ".join(str(len(day.in_group)) for day in past)
    longest = max(len(seen.text) for day in past for seen in day.in_group)
    finished, private = (
        sum(len(getattr(day, name)) for day in past) for name in ("finished", "in_private")
    )
    print(
        f"{platform}, {plans}: {counts} messages a day, the longest of {longest} characters; "
        f"{finished} days finished; {private} messages in private",
        flush=True,
    )
    for day in past:
        for seen in day.in_group if show else ():
            print(f"--- {day.date}, mentioning {len(seen.notified)}\n{seen.text}")
        for fault in faults(day, platform):
            print(f"  MISSED on {day.date}: {fault}")
    return not any(faults(day, platform) for day in past)


async def main() -> bool:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("platforms", nargs="*", help=", ".join(CROWDED))
    options.add_argument("--plans", nargs="+", choices=PLANS, default=list(PLANS))
    options.add_argument("--days", type=int, default=7)
    options.add_argument("--show", action="store_true", help="print the group's messages")
    given = options.parse_args()
    if not set(given.platforms) <= CROWDED.keys():
        options.error(f"Choose from: {', '.join(CROWDED)}.")
    # Most of the class cannot be written to in private, and each refusal is a warning.
    logging.disable(logging.WARNING)
    met = [
        await run(platform, plans, given.days, given.show)
        for platform in given.platforms or CROWDED
        for plans in given.plans
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
