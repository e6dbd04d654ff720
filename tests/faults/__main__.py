"""The fault run: `python -m tests.faults --mode embedded|cluster`.

See docs/developers/faults.md.
"""

import argparse
import asyncio
import contextlib
import os
import signal
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from tests.faults.breaking import BreakingTelegram
from tests.faults.installation import OUTAGE, Installation
from tests.faults.traffic import Traffic

EVENTS_A_ROUND = 2000
ALLOWED = ("repeated after a broken connection", "repeated in the window", "drafts left in doubt")
COUNTS = ("lost", *ALLOWED, "repeated for no reason", "out of order", "misdelivered")
COUNTS += ("decided twice", "stored wrongly", "unexpected", "held up by the clock")
COUNTS += ("not drained", "tracebacks")


async def run(options, folder):
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    began, rounds = time.monotonic(), max(options.events // EVENTS_A_ROUND, 1)
    logs = Path(tempfile.mkdtemp(prefix="faults-", dir=options.logs or folder))
    async with contextlib.AsyncExitStack() as stack:
        tg = await stack.enter_async_context(BreakingTelegram())
        traffic = Traffic(tg, Random(options.seed), options.events)
        site = Installation(traffic, Random(options.seed))
        await site.open(stack, folder, logs, options.mode == "cluster", 256 + 64 * rounds)
        if options.break_outbox:
            await site.break_outbox()
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        stack.callback(tasks.create_task(traffic.follow()).cancel)
        faults, order = site.faults, Random(options.seed)
        if site.disk.refusal:
            print(f"skipped: fill disk ({site.disk.refusal})")
            faults.remove(site.fill_disk)
        if strange := {*options.only, *options.skip} - {each.__name__ for each in site.faults}:
            print(f"This mode has no fault called {', '.join(sorted(strange))}.")
            return True
        faults = [each for each in faults if each.__name__ in (options.only or [each.__name__])]
        faults = [each for each in faults if each.__name__ not in options.skip]
        faults += [each for _ in range(rounds - 1) for each in order.sample(faults, len(faults))]
        for number, fault in enumerate(faults):
            name = fault.__name__.replace("_", " ")
            print(f"{time.monotonic() - began:4.0f} s  {name}", flush=True)
            await _strike(traffic, fault, traffic.errands[number :: len(faults)])
            await site.whole()
            await site.patiently(lambda: len(traffic.waiting) <= 60, 3)
        await site.patiently(lambda: not traffic.waiting)
        await asyncio.sleep(1)  # For a late repeat.
        await site.whole()
        found = traffic.count(site.window)
        for name, on_qq in site.qq.count().items():
            found[name] += on_qq
        found["stored wrongly"] = await site.stored_wrongly()
        found["not drained"], found["held up by the clock"] = site.undrained, site.held_up
        found["tracebacks"] = [node.folder.name for node in site.nodes if "Traceback" in node.log]
    sent = traffic.sent + site.qq.sent
    plans = sum(kind == "card" for _, kind in traffic.owed)
    print(f"{time.monotonic() - began:4.0f} s  {sent.total()} events: {_listed(sent)}")
    print(f"plans: {plans}")
    print(f"sends broken before they arrived: {tg.broken.total()} ({_listed(tg.broken)})")
    for name in COUNTS:
        print(f"{name}: {len(found[name])}")
        for example in found[name][:5] if name not in ALLOWED else ():
            print(f"    {example!r:.300}")
    return any(found[name] for name in COUNTS if name not in ALLOWED)


def _listed(counts):
    return ", ".join(f"{count} {name}" for name, count in counts.items())


async def _strike(traffic, fault, errands):
    """Half of the errands are being answered when the fault strikes, and half come during it."""
    before, during = errands[::2], errands[1::2]

    async def trickle():
        for errand in during:
            traffic.send(errand)
            await asyncio.sleep(OUTAGE / len(during))

    enough = len(traffic.tg.sent) + len(before) // 8
    for errand in before:
        traffic.send(errand)
    await traffic.tg.until(lambda: len(traffic.tg.sent) >= enough, 120)
    await asyncio.gather(fault(), trickle())


def main():
    parser = argparse.ArgumentParser("python -m tests.faults", description=__doc__)
    parser.add_argument("--mode", choices=("embedded", "cluster"), default="embedded")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--events", type=int, default=EVENTS_A_ROUND)
    parser.add_argument("--only", nargs="+", default=[], metavar="FAULT", help="such as freeze_qq")
    parser.add_argument("--skip", nargs="+", default=[], metavar="FAULT")
    parser.add_argument("--break-outbox", action="store_true", help="show that the run can fail")
    parser.add_argument("--logs", type=os.path.abspath, help="a folder to keep the logs in")
    options = parser.parse_args()
    # A developer's own settings must not aim the run at a real platform or database.
    for name in [name for name in os.environ if name.startswith("HOMEROOM_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="homeroom-faults-") as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as another user.
        return int(asyncio.run(run(options, Path(folder))))


if __name__ == "__main__":
    sys.exit(main())
