"""The CPU time of each of the console's pages, in an empty class and in a large one.

    python -m benchmarks.pages [--students 300]

The large class has a class list, two weeks of plans, five exams, and 22 assignments that nearly
everyone has handed in. Each figure is the median of three requests after a first. The server runs
in this process, and so does the client, whose CPU time is included.
"""

import argparse
import asyncio
import contextlib
import gc
import importlib
import re
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from bot.cli import GC_THRESHOLD
from memory.learner import exam_marks
from memory.people.students import of_class

_ID = re.compile(r"telegram(?::|%3A)-?\d+|listed\d+|(?<=/plans/)[\w-]+")
# Links that are not pages, or are more of a page that is measured already.
_SKIPPED = re.compile(r"/static/|/files/|/download|/passages|/work/old(?!1\b)|/materials.")


async def walk(client: Any) -> dict[str, float]:
    """Follows the links from Today, and times one page of each kind."""
    seconds: dict[str, float] = {}
    waiting = ["/"]
    for address in waiting:
        if (kind := _ID.sub("<id>", address)) in seconds or _SKIPPED.search(address):
            continue
        times = []
        for _ in range(4):
            started = time.process_time()
            response = await client.get(address)
            times.append(time.process_time() - started)
        if response.is_redirect:
            waiting.append(response.headers["location"])
            continue
        response.raise_for_status()
        seconds[kind] = statistics.median(times[1:])
        if "html" in response.headers["content-type"]:
            waiting += re.findall(r'href="(/[^"#&]*)["#]', response.text)
    return seconds


def add_exams(sql: Connection, class_id: str, now: float) -> None:
    own = [exam_marks.Mark(f"Subject {number}", "72", 72, 100) for number in range(9)]
    marks = dict.fromkeys(of_class(sql, class_id, ()), own)
    for number in range(5 if marks else 0):
        exam_marks.save(sql, class_id, f"Exam {number}", marks, now)


async def measure(students: int, folder: Path) -> dict[str, float]:
    support, console, crowd, busy_class = (
        importlib.import_module(f"tests.support.{name}")
        for name in ("school", "console", "crowd", "busy_class")
    )
    async with support.FakeTelegram() as telegram, contextlib.AsyncExitStack() as stack:
        school = support.School(telegram, folder)
        await school.start()
        stack.push_async_callback(school.stop)
        await school.stock()
        served = console.Console(school, stack)
        await served.start()
        client = await served.client(console.TUTOR)
        # The garbage collector is set as `serve` sets it.
        gc.set_threshold(GC_THRESHOLD)
        gc.freeze()
        if students:
            await crowd.fill(school, students)
        await busy_class.fill(school, students)
        await school.app.services.database.write(add_exams, crowd.CLASS, school.clock.now())
        await school.app.settle()
        return await walk(client)


async def compare(students: int, folder: Path) -> None:
    empty, full = await measure(0, folder / "empty"), await measure(students, folder / "full")
    print(f"{'Seconds of CPU':<52}{'empty':>7}{students:>7}")
    for kind in sorted(empty | full):
        figures = (f"{each[kind]:.3f}" if kind in each else "-" for each in (empty, full))
        print(f"{kind:<52}{next(figures):>7}{next(figures):>7}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("--students", type=int, default=300)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(compare(options.parse_args().students, Path(folder)))


if __name__ == "__main__":
    main()
