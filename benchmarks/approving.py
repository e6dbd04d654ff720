"""The time to list many waiting plans and to approve them with one tap.

    python -m benchmarks.approving [--plans 300]

Each is a plan of two subjects over 14 weeks. The whole bot runs in this process with no model, and
so does its local Telegram server, whose CPU time is included.
"""

import argparse
import asyncio
import gc
import importlib
import tempfile
import time
from pathlib import Path

from bot.cli import GC_THRESHOLD


async def measure(count: int, folder: Path) -> None:
    support = importlib.import_module("tests.support.school")
    cards = importlib.import_module("tests.support.cards")
    async with support.FakeTelegram() as telegram:
        school = support.School(telegram, folder)
        await school.start()
        await school.stock()
        await school.say(school.student, support.PLAN)
        # The garbage collector is set as `serve` sets it.
        gc.set_threshold(GC_THRESHOLD)
        gc.freeze()
        await cards.multiply(school, count - 1)
        started = time.process_time()
        listed = await school.whisper(school.tutor, "/pending")
        print(f"/pending: {time.process_time() - started:.2f} s of CPU")
        began, started, longest = time.monotonic(), time.process_time(), 0.0
        await telegram.press(school.tutor, listed, listed.buttons[0])
        receipt = asyncio.create_task(telegram.wait_for(f"Approved ({count})", timeout=300))
        while not receipt.done():
            tick = time.monotonic()
            await asyncio.wait([receipt], timeout=0.01)
            longest = max(longest, time.monotonic() - tick)
        await receipt
        print(
            f"{count} approved: receipt after {time.monotonic() - began:.1f} s, "
            f"{time.process_time() - started:.1f} s of CPU, "
            f"event loop held for at most {longest * 1000:.0f} ms"
        )
        await school.stop()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("--plans", type=int, default=300)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(options.parse_args().plans, Path(folder)))


if __name__ == "__main__":
    main()
