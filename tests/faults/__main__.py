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

from tests.faults.installation import OUTAGE, Installation
from tests.faults.traffic import Traffic
from tests.support.fakes.telegram import FakeTelegram

EVENTS_A_ROUND = 2000
# Longer than Homeroom's longest wait between two tries.
PATIENCE = 40
ALLOWED = ("repeated in the window", "drafts left in doubt")
COUNTS = ("lost", *ALLOWED, "repeated outside it", "out of order", "misdelivered")
COUNTS += ("decided twice", "unexpected", "not drained", "tracebacks")


async def run(options, folder):
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    began, rounds = time.monotonic(), max(options.events // EVENTS_A_ROUND, 1)
    logs = Path(tempfile.mkdtemp(prefix="faults-", dir=options.logs or folder))
    async with contextlib.AsyncExitStack() as stack:
        tg = await stack.enter_async_context(FakeTelegram())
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
        faults += [each for _ in range(rounds - 1) for each in order.sample(faults, len(faults))]
        for number, fault in enumerate(faults):
            name = fault.__name__.replace("_", " ")
            print(f"{time.monotonic() - began:4.0f} s  {name}", flush=True)
            await _strike(traffic, fault, traffic.errands[number :: len(faults)])
            await site.whole()
            await _settle(traffic, 60, 3)
        await _settle(traffic, 0, PATIENCE)
        await asyncio.sleep(1)  # For a late repeat.
        await site.whole()
        found = traffic.count(site.window)
        found["not drained"] = site.undrained
        found["tracebacks"] = [node.folder.name for node in site.nodes if "Traceback" in node.log]
    sent = ", ".join(f"{count} {name}" for name, count in traffic.sent.items())
    plans = sum(kind == "card" for _, kind in traffic.owed)
    print(f"{time.monotonic() - began:4.0f} s  {sum(traffic.sent.values())} events: {sent}")
    print(f"plans: {plans}")
    for name in COUNTS:
        print(f"{name}: {len(found[name])}")
        for example in found[name][:5] if name not in ALLOWED else ():
            print(f"    {example!r:.300}")
    return any(found[name] for name in COUNTS if name not in ALLOWED)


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


async def _settle(traffic, at_most, patience):
    """Wait until few replies are owed, or none has come for `patience` seconds."""
    seen, since = 0, time.monotonic()
    while time.monotonic() - since < patience:
        await asyncio.sleep(0.1)
        if len(traffic.waiting) <= at_most:
            return
        if len(traffic.tg.sent) != seen:
            seen, since = len(traffic.tg.sent), time.monotonic()


def main():
    parser = argparse.ArgumentParser("python -m tests.faults", description=__doc__)
    parser.add_argument("--mode", choices=("embedded", "cluster"), default="embedded")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--events", type=int, default=EVENTS_A_ROUND)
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
