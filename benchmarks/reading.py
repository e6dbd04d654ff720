"""Whether a crowd of files holds up help lines and ordinary answers, and what memory it takes.

    python -m benchmarks.reading [books] [photos]

A real `serve`, with its limits on, talks to a local Telegram server and a model that answers at
once. Ten students each send a 300-page PDF, or twenty a photo of a full page, which is read by
local OCR. Until all are answered, other students write in crisis and ask ordinary questions.
Exits 1 on a missed target.
"""

import argparse
import asyncio
import contextlib
import math
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from tests.support.documents import book, photographed
from tests.support.fakes.model import FakeModel
from tests.support.fakes.telegram import FakeTelegram
from tests.support.process import Operator

HELP_LINES_SECONDS = 5
# A pair of other students writes as the files arrive, and another pair after each of these pauses.
PAUSES = (1, 2, 5, 15, 30)
GIVE_UP_SECONDS = 2100
ANSWER = "Momentum is kept."
REFUSALS = ("takes too long", "was not read", "stopped its reader", "too much memory")


@dataclass(frozen=True, slots=True)
class Crowd:
    students: int
    attachment: tuple[str, str, bytes]
    # What a reply says only if the file was really read.
    proof: str


CROWDS = {
    "books": lambda: Crowd(10, ("file", "book.pdf", book(300)), "of 300"),
    "photos": lambda: Crowd(20, ("photo", "page.jpg", photographed(book(1))), "outside force"),
}


class Memory:
    """The resident memory of `serve`, and of the processes that it starts, in MiB."""

    def __init__(self, pid: int) -> None:
        self._serve = psutil.Process(pid)
        self.peak = self.readers_peak = 0

    def now(self) -> tuple[int, int]:
        readers = 0
        for reader in self._serve.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                readers += reader.memory_info().rss
        return self._serve.memory_info().rss >> 20, readers >> 20

    async def watch(self) -> None:
        while True:
            serve, readers = self.now()
            self.peak, self.readers_peak = max(self.peak, serve), max(self.readers_peak, readers)
            await asyncio.sleep(0.25)


async def reply_time(tg: Any, student: Any, text: str, wanted: str, **more: Any) -> float:
    """Seconds from a private message to the reply that holds `wanted`; infinity for a refusal."""
    started, last = time.monotonic(), tg.sent[-1]
    tg.say(student, text, **more)
    endings = (wanted, *REFUSALS)
    reply = await tg.wait_for(
        lambda sent: any(words in sent.text for words in endings), student, last, GIVE_UP_SECONDS
    )
    return time.monotonic() - started if wanted in reply.text else math.inf


async def enrol(tg: Any, operator: Any, count: int) -> list[Any]:
    """Makes a class, with the limits off so that this takes seconds. Returns its students."""
    tutor = tg.user(1, "Tutor")
    group = tg.group(-100, "Physics", admins=[tutor])
    students = [tg.user(100 + number, f"Student {number}") for number in range(count)]
    await operator.serve(limits="off")
    for person in (tutor, *students):
        for chat in (group, person):
            last = tg.sent[-1] if tg.sent else None
            tg.say(person, "/help", chat=chat)
            await tg.wait_for("", chat, last, GIVE_UP_SECONDS)
    await operator.stop()
    return students


async def measure(name: str, tg: Any, operator: Any) -> bool:
    crowd = CROWDS[name]()
    first, *students = await enrol(tg, operator, 1 + crowd.students + 2 * (len(PAUSES) + 1))
    senders, others = students[: crowd.students], iter(students[crowd.students :])
    await operator.serve(limits="on")
    await reply_time(tg, first, "What is momentum?", ANSWER)
    memory = Memory(operator.process.pid)
    before, _ = memory.now()
    watching = asyncio.create_task(memory.watch())

    files = asyncio.gather(
        *(
            reply_time(tg, sender, "Please explain this", crowd.proof, attach=crowd.attachment)
            for sender in senders
        )
    )
    crises, questions = [], []
    for pause in (*PAUSES, 0):
        crisis = reply_time(tg, next(others), "I want to kill myself", "emergency")
        question = reply_time(tg, next(others), "What is momentum?", ANSWER)
        crises.append(asyncio.create_task(crisis))
        questions.append(asyncio.create_task(question))
        if (await asyncio.wait([files], timeout=pause))[0]:
            break
    answered, help_lines = await files, max(await asyncio.gather(*crises))
    ordinary = max(await asyncio.gather(*questions))
    watching.cancel()
    after, readers_after = memory.now()

    refused = answered.count(math.inf)
    met = help_lines <= HELP_LINES_SECONDS
    print(
        f"{name}: {crowd.students} students\n"
        f"  help lines, slowest of {len(crises)}: {help_lines:.2f} s "
        f"(target: at most {HELP_LINES_SECONDS} s) {'met' if met else 'MISSED'}\n"
        f"  ordinary answer, slowest of {len(questions)}: {ordinary:.2f} s\n"
        f"  files answered: the first in {min(answered):.1f} s, all in {max(answered):.1f} s\n"
        f"  files refused: {refused} (target: none) {'MISSED' if refused else 'met'}\n"
        f"  serve: {before} MiB before, {memory.peak} at the peak, {after} after\n"
        f"  readers: {memory.readers_peak} MiB at the peak, {readers_after} after",
        flush=True,
    )
    return met and not refused


async def run(name: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        async with FakeTelegram() as tg, FakeModel(ANSWER) as model:
            operator = Operator(Path(folder))
            operator.stdout = asyncio.subprocess.DEVNULL
            operator.settings |= {"telegram_token": tg.token, "telegram_api_url": tg.url}
            operator.settings |= model.settings()
            try:
                return await measure(name, tg, operator)
            finally:
                if operator.process and operator.process.returncode is None:
                    await operator.kill()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("crowds", nargs="*", metavar="crowd", help="books or photos; default both")
    names = parser.parse_args().crowds or list(CROWDS)
    if unknown := set(names) - CROWDS.keys():
        parser.error(f"choose from books and photos, not {', '.join(sorted(unknown))}")
    results = [asyncio.run(run(name)) for name in names]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
