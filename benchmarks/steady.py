"""What `serve` costs between answers: python -m benchmarks.steady [start|chatter|reminders]

Each figure comes from a real process on SQLite, with OneBot, a local model server and 1,001
passages. The load driver and the passages are those in ../shared/tools.
"""

import asyncio
import contextlib
import os
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from pathlib import Path
from typing import Any

import aiohttp
from sqlalchemy import Connection, func, insert, select, update

from adapters.messages import Chat, Person
from memory import tables
from memory.db.database import Database
from memory.people import roster
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.timer_store import Addressee

TOOLS = Path(__file__).resolve().parents[2] / "shared" / "tools"
HOMEROOM = Path(sys.executable).with_name("homeroom")
TOKEN = "benchmark-token"
STUDENTS, GROUPS, FIRST_GROUP, FIRST_STUDENT = 10_000, 300, 700_000, 800_000
REMARKS, REMARKS_A_SECOND = 400, 50
# How long before they are due the scheduler can see the pushes. On a real morning it has longer.
NOTICE_SECONDS = 240
# Each plan runs for this many days, of which so many have passed.
PLAN_DAYS, PAST_DAYS = 160, 14


@dataclass
class Served:
    pid: int
    qq: Any
    ready_seconds: float


class Site:
    """A data folder with the passages in it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.load = folder, import_module("onebot_load")
        self.port, self.model_port = _free_port(), _free_port()
        self.database, self.model = Database.in_folder(folder), self.load.MockLLM()
        settings = {"DATA_DIR": folder, "PORT": self.port, "ONEBOT_TOKEN": TOKEN}
        # Those who ask are guests, and ask more than their shared budget would allow.
        settings["GUEST_DAILY_TOKENS"] = 0
        for role in ("LLM", "EMBEDDING"):
            settings[f"{role}_BASE_URL"] = f"http://127.0.0.1:{self.model_port}/v1"
            settings[f"{role}_MODEL"] = self.load.MODEL
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith("HOMEROOM_")}
        self._environment |= {f"HOMEROOM_{key}": str(value) for key, value in settings.items()}

    async def stock(self) -> None:
        corpus = self.folder / "corpus"
        for command in (
            (sys.executable, TOOLS / "bare_bot.py", "--write-corpus", corpus),
            (HOMEROOM, "ingest", corpus),
        ):
            if await (await self._run(*command)).wait():
                raise SystemExit(f"{command[1]} failed.")

    @contextlib.asynccontextmanager
    async def serve(self) -> AsyncIterator[Served]:
        """Yields once a first question has been answered and the process is quiet."""
        started, address = time.monotonic(), f"127.0.0.1:{self.port}"
        process = await self._run(HOMEROOM, "serve")
        try:
            async with aiohttp.ClientSession() as http, asyncio.timeout(60):
                while True:
                    with contextlib.suppress(aiohttp.ClientError):
                        async with http.get(f"http://{address}/healthz", raise_for_status=True):
                            break
                    await asyncio.sleep(0.02)
            served = Served(process.pid, self.load.QQClient(), time.monotonic() - started)
            async with served.qq.connect(f"ws://{address}/onebot/v11/ws", TOKEN):
                await self.load.settle(process.pid)
                await self.answer_seconds(served, 0)
                await self.load.settle(process.pid)
                yield served
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.terminate()
            await process.wait()

    async def answer_seconds(self, served: Served, number: int) -> float:
        question = await served.qq.ask(600_000 + number, 500_000 + number)
        if not await question.wait(60):
            raise SystemExit("A question went unanswered.")
        return float(question.replied_at[0] - question.sent_at)

    async def _run(self, *command: str | Path) -> asyncio.subprocess.Process:
        quiet = asyncio.subprocess.DEVNULL
        with (self.folder / "log").open("a") as log:
            return await asyncio.create_subprocess_exec(
                *command, env=self._environment, cwd=self.folder, stdout=quiet, stderr=log
            )


async def start(site: Site) -> None:
    async with site.serve() as served:
        _report("Start to ready", served.ready_seconds, 4, "s")
        megabytes = site.load.tree_usage(served.pid)[1] * 2**20 / 1e6
        _report("Idle memory after a first answer", megabytes, 260, "MB")


async def chatter(site: Site) -> None:
    """The process's whole CPU time, its idle ticking included."""

    async def measure(name: str) -> None:
        await site.load.settle(served.pid)
        before = site.load.tree_usage(served.pid)[0]
        for number in range(REMARKS):
            seat = FIRST_GROUP + number % 5, FIRST_STUDENT + number % 150
            await served.qq.push(served.qq.group_message(*seat, site.load.CHATTER, mention=False))
            await asyncio.sleep(1 / REMARKS_A_SECOND)
        spent = site.load.tree_usage(served.pid)[0] - before
        _report(name, spent * 1000 / REMARKS, 1, "ms of CPU")

    async with site.serve() as served:
        await measure("Group talk")
        await site.database.write(_enrol, 150, 5, True)
        await _flood(site, 150, True)
        await measure("Group talk under an open push")


async def reminders(site: Site) -> None:
    """Sends are paced as shipped, so the outbox drains far more slowly than it fills.

    Each question that is asked meanwhile costs one call of each model. Any other call fails it.
    """

    async def ask() -> None:
        while not flooded.is_set():
            waits.append(await site.answer_seconds(served, len(waits) + 1))
            await asyncio.sleep(0.5)

    waits: list[float] = []
    flooded = asyncio.Event()
    for name, pushes, behind, notice in (
        ("reminders in private", False, 0, 0),
        (f"pushes in {GROUPS} groups", True, 0, 0),
        ("pushes, every student a day behind", True, 1, NOTICE_SECONDS),
        ("pushes, a day behind and overdue as after an outage", True, 1, 0),
    ):
        await site.database.write(_enrol, STUDENTS, GROUPS, pushes, behind)
        async with site.serve() as served:
            site.model.reset()
            flooded.clear()
            asking = asyncio.create_task(ask())
            before = site.load.tree_usage(served.pid)[0]
            seconds = await _flood(site, STUDENTS, pushes, notice)
            spent = site.load.tree_usage(served.pid)[0] - before
            flooded.set()
            await asking
        for kind in ("llm_calls", "embedding_calls"):
            if (more := site.model.counts[kind] - len(waits)) > 0:
                raise SystemExit(f"The {name} made {more} {kind.replace('_', ' ')}.")
        _report(f"{STUDENTS:,} {name}", seconds, 20, "s")
        slowest = f"the slowest in {max(waits):.2f} s" if waits else "MISSED"
        print(f"  {spent:.1f} s of CPU; {len(waits)} questions answered meanwhile, {slowest}")
        waits.clear()


async def _flood(site: Site, students: int, pushes: bool, notice: float = 0) -> float:
    """Seconds from everything's falling due, `notice` from now, until all are in the outbox."""
    outbox, kind = tables.outbox, tables.reminders.c.plan_id.is_not(None) == pushes

    def addressed(sql: Connection) -> int:
        if not pushes:
            return sql.scalar(select(func.count()).where(outbox.c.bulk)) or 0
        mentions = func.json_array_length(outbox.c.message, "$.mentions")
        return sql.scalar(select(func.sum(mentions)).where(outbox.c.bulk)) or 0

    due = update(tables.reminders).where(kind, tables.reminders.c.purpose == Purpose.REGULAR)
    at, started = time.time() + notice, time.monotonic() + notice
    await site.database.write(lambda sql: sql.execute(due.values(due_at=at)))
    await asyncio.sleep(notice)
    async with asyncio.timeout(300):
        while (count := await site.database.read(addressed)) < students:  # noqa: ASYNC110
            await asyncio.sleep(0.25)
    if count != students:
        raise SystemExit(f"{count} were addressed instead of {students}.")
    return time.monotonic() - started


def _enrol(sql: Connection, students: int, groups: int, pushes: bool, behind: int = 0) -> None:
    """Each has a reminder, or a plan whose past days are done but for the last `behind`."""
    for table in (tables.outbox, tables.prompts, tables.reminders, tables.progress, tables.plans):
        sql.execute(table.delete())
    now, reminder_rows, plan_rows = time.time(), [], []
    today = datetime.now(UTC).date()
    plan = _plan(today)
    done = [day["date"] for day in plan["days"] if day["date"] < str(today - timedelta(behind))]
    for number in range(students):
        person = Person(str(FIRST_STUDENT + number), f"Student {number}")
        group, key = Chat("qq", str(FIRST_GROUP + number % groups)), f"qq:{person.id}"
        if number < groups:
            roster.add_class(sql, roster.Class(group.key, "qq", group.id, "", "en", "UTC"))
        roster.add_person(sql, key, person.name)
        roster.join(sql, group.key, key, False)
        chat = group if pushes else Chat("qq", person.id, private=True)
        origin = {"chat": asdict(chat), "sender": asdict(person)}
        to = Addressee(key, chat.key, origin, "UTC")
        one = timer_store.new(
            Purpose.REGULAR, to, id=key, due_at=None, created_at=now, text="Revise"
        )
        if pushes:
            one = replace(one, plan_id=key, repeat={"time": "07:30", "weekdays": list(range(7))})
            where = {"id": key, "person_id": key, "class_id": chat.key, "chat_key": chat.key}
            plan_rows.append({**where, "status": "active", "version": 1, "created_at": now})
        reminder_rows.append(asdict(one))
    sql.execute(update(tables.people).values(options={"quiet": []}))
    sql.execute(insert(tables.reminders), reminder_rows)
    if plan_rows:
        for row in plan_rows:
            sql.execute(insert(tables.plans), {**row, "plan": plan})
        answer = {"outcome": "done", "recorded_at": now}
        answers = [
            {"plan_id": row["id"], "day": day, **answer} for row in plan_rows for day in done
        ]
        sql.execute(insert(tables.progress), answers)


def _plan(today: date) -> dict[str, Any]:
    """90 minutes a day on 40 topics, with its past days and its coming week filled in."""
    support = import_module("tests.support.enrolment")
    rest = [(today + timedelta(2)).weekday()]
    first = today - timedelta(PAST_DAYS)
    plan = support.a_plan(first, PLAN_DAYS, topics=40, minutes=90, rest_days=rest)
    return dict(support.filled_in(plan, PAST_DAYS + 7))


def _report(name: str, figure: float, target: float, unit: str) -> None:
    verdict = "" if figure < target else " MISSED"
    print(f"{name}: {figure:.2f} {unit} (target: under {target}){verdict}", flush=True)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


async def main(names: list[str]) -> None:
    parts = {part.__name__: part for part in (start, chatter, reminders)}
    if not set(names) <= parts.keys():
        raise SystemExit(f"Choose from: {', '.join(parts)}.")
    if not TOOLS.is_dir():
        raise SystemExit(f"The load driver is not in {TOOLS}.")
    sys.path.insert(0, str(TOOLS))
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        async with site.model.serve(site.model_port):
            await site.stock()
            for name in names or parts:
                await parts[name](site)
        site.database.close()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
