"""What an answer costs, beside a bot on the same stack that has no features.

    python -m benchmarks.load [cpu] [crowd] [group] [full]
    python -m benchmarks.load workers    # needs redis-server and PostgreSQL's programs
    python -m benchmarks.load soak --minutes 20

Both bots run as real processes, in turn, under the load driver in `--tools`, which plays the QQ
client and the model. Homeroom runs as shipped, apart from `LIMITS=off`. Exits 1 on a missed target.
"""

import argparse
import asyncio
import contextlib
import importlib
import json
import os
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import seeding

Report = dict[str, Any]

TOKEN = "benchmark"
SCENARIOS = ("cpu", "crowd", "group", "full")
# The driver's first group. Its first student is 50,000 further on.
ID_BASE = 100_000
# Every tenth turn is distilled just after it. A round that ended on one would count that work or
# not by chance, and might leave it running in the other bot's round.
STEADY = {"users": 50, "groups": 50, "turns": 25}


@dataclass(frozen=True, slots=True)
class Bot:
    pid: int
    url: str
    is_homeroom: bool


class Bench:
    def __init__(self, tools: Path, folder: Path, rounds: int) -> None:
        self.tools, self.folder, self.rounds = tools, folder, rounds
        self.missed = False
        self._llm_port = _free_port()
        sys.path.insert(0, str(tools))
        self.driver = importlib.import_module("onebot_load")
        self._mock = self.driver.MockLLM()
        # The addresses of stores that are on servers.
        self.stores: dict[str, str] = {}

    async def ingest(self) -> None:
        corpus = self.folder / "corpus"
        await _output(str(self.tools / "bare_bot.py"), "--write-corpus", str(corpus))
        async with self._mock.serve(self._llm_port):
            env = self._settings(self.folder / "ingested", 0)
            await _output(*_HOMEROOM, "ingest", str(corpus), env=env, cwd=self.folder)

    def store(self) -> Path:
        """A new data folder that holds the materials and nothing else."""
        return shutil.copytree(self.folder / "ingested", self.folder / str(time.time_ns()))

    @contextlib.asynccontextmanager
    async def homeroom(self, data: Path | None = None) -> AsyncIterator[Bot]:
        port = _free_port()
        env = self._settings(data or self.store(), port)
        async with _process(*_HOMEROOM, "serve", env=env, cwd=self.folder) as process:
            # The driver brings its own model, but Homeroom looks for one as it starts.
            async with self._mock.serve(self._llm_port):
                await _listening(port, process)
                await self.driver.settle(process.pid)
            yield Bot(process.pid, f"ws://127.0.0.1:{port}/onebot/v11/ws", True)

    @contextlib.asynccontextmanager
    async def worker(self) -> AsyncIterator[int]:
        env = self._settings(self.folder / "worker", 0)
        async with _process(*_HOMEROOM, "worker", env=env, cwd=self.folder) as process:
            async with self._mock.serve(self._llm_port):
                await self.driver.settle(process.pid)
            yield process.pid

    @contextlib.asynccontextmanager
    async def baseline(self) -> AsyncIterator[Bot]:
        port, script = _free_port(), str(self.tools / "bare_bot.py")
        ports = ("--port", str(port), "--llm-port", str(self._llm_port))
        env = {**os.environ, "TMPDIR": str(self.folder)}
        async with _process(script, *ports, env=env) as process:
            await _listening(port, process)
            yield Bot(process.pid, f"ws://127.0.0.1:{port}/ws", False)

    async def drive(self, bot: Bot, id_base: int = ID_BASE, **load: int) -> Report:
        options = {"ws": bot.url, "token": TOKEN, "pid": bot.pid, "llm_port": self._llm_port}
        options |= {"id_base": id_base, "timeout": 30, **load}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        report: Report = json.loads(await _output(str(self.tools / "onebot_load.py"), *flags))
        wrong = {name: report[name] for name in ("duplicates", "misrouted") if report[name]}
        calls = report["llm_calls_per_msg"], report["embedding_calls_per_msg"]
        if wrong or min(calls) < 1:
            raise SystemExit(f"Work was skipped or repeated, so this run does not count: {report}")
        print(
            f"  {'Homeroom' if bot.is_homeroom else 'baseline'}: {report['replies']} answers, "
            f"{1000 * report['bot_cpu_s_per_msg']:.1f} ms of CPU, {calls[0]} model and {calls[1]} "
            f"embedding calls each; {report['msgs_per_s']} a second, p95 {report['p95_ms']} ms, "
            f"{report['bot_rss_mib']['after']} MiB",
            flush=True,
        )
        if late := report["users_gave_up"]:
            print(f"  {late} gave up after 30 s, and {report['unanswered']} got no answer later.")
        return report

    async def in_turn(self, one: Bot, other: Bot, **load: int) -> tuple[list[Report], list[Report]]:
        """Each round has students and groups of its own."""
        ones, others = [], []
        for number in range(1, self.rounds + 1):
            ones.append(await self.drive(one, number * ID_BASE, **load))
            others.append(await self.drive(other, number * ID_BASE, **load))
        return ones, others

    def judge(self, measure: str, figure: float, most: float) -> None:
        self.missed |= figure > most
        verdict = "MISSED" if figure > most else "met"
        print(f"{measure}: {round(figure, 2):g} (target: at most {most:g}) {verdict}", flush=True)

    def _settings(self, data: Path, port: int) -> dict[str, str]:
        own = {"DATA_DIR": str(data), "ONEBOT_TOKEN": TOKEN, "LIMITS": "off", **self.stores}
        own |= {"PORT": str(port)} if port else {}
        for kind in ("LLM", "EMBEDDING"):
            own[f"{kind}_BASE_URL"] = f"http://127.0.0.1:{self._llm_port}/v1"
            own |= {f"{kind}_API_KEY": "none", f"{kind}_MODEL": "mock-model"}
        kept = {name: value for name, value in os.environ.items() if "HOMEROOM_" not in name}
        return kept | {f"HOMEROOM_{name}": value for name, value in own.items()}


async def cpu(bench: Bench) -> None:
    async with bench.homeroom() as ours, bench.baseline() as bare:
        reports = await bench.in_turn(ours, bare, **STEADY)
    bench.judge("CPU an answer, to the baseline's", _ratio(reports, "bot_cpu_s_per_msg"), 1.25)


async def crowd(bench: Bench) -> None:
    async with bench.homeroom() as ours, bench.baseline() as bare:
        reports = await bench.in_turn(ours, bare, users=200, groups=200, turns=3, llm_ms=1000)
    bench.judge("Unanswered, of 200 at once", sum(each["unanswered"] for each in reports[0]), 0)
    bench.judge("Their p95, to the baseline's", _ratio(reports, "p95_ms"), 1.25)


async def group(bench: Bench) -> None:
    async with bench.homeroom() as ours:
        reports = [
            await bench.drive(ours, number * ID_BASE, users=30, groups=1, turns=1, llm_ms=1000)
            for number in range(1, bench.rounds + 1)
        ]
    bench.judge("Seconds to the last of 30 in one group", max(r["wall_s"] for r in reports), 2.5)


async def full(bench: Bench) -> None:
    data = bench.store()
    async with bench.homeroom(data) as ours:
        await bench.drive(ours, seeding.SAMPLE_GROUP, users=1, turns=1, warmup=0)
    bases = [number * ID_BASE for number in range(1, bench.rounds + 1)]
    seats = [(base + seat, base + 50_000 + seat) for base in bases for seat in range(50)]
    seeding.fill(data / "homeroom.db", seats)
    async with bench.homeroom(data) as filled, bench.homeroom() as empty:
        print("  The full store, then the empty one:")
        reports = await bench.in_turn(filled, empty, **STEADY)
    bench.judge("Time an answer, to an empty store's", _ratio(reports, "wall_s"), 1.1)
    bench.judge("CPU an answer, to an empty store's", _ratio(reports, "bot_cpu_s_per_msg"), 1.1)


async def workers(bench: Bench) -> None:
    """One serve and one worker, with each store on a server. It has no target."""
    servers = importlib.import_module("tests.faults.servers")
    bench.folder.chmod(0o711)  # PostgreSQL may run as another user.
    postgres = servers.Postgres(bench.folder / "postgres", bench.folder)
    chroma = servers.Chroma(bench.folder / "chroma", bench.folder)
    redis = importlib.import_module("tests.support.services").RedisServer()
    async with contextlib.AsyncExitStack() as stack:
        for server in (postgres, chroma):
            stack.push_async_callback(server.stop)
        await asyncio.gather(postgres.create(), chroma.start())
        redis.start()
        stack.callback(redis.stop)
        stores = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url, "CHROMA_URL": chroma.url}
        bench.stores |= stores
        stack.callback(bench.stores.clear)
        await bench.ingest()
        pids = {
            "The worker": await stack.enter_async_context(bench.worker()),
            "serve": (ours := await stack.enter_async_context(bench.homeroom())).pid,
            "PostgreSQL": int((bench.folder / "postgres/postmaster.pid").read_text().split()[0]),
            "Redis": redis.process.pid,
        }
        await bench.drive(ours, users=5, groups=5, turns=2)
        before = {name: bench.driver.tree_usage(pid)[0] for name, pid in pids.items()}
        answers = 0
        for number in range(2, bench.rounds + 2):
            answers += (await bench.drive(ours, number * ID_BASE, **STEADY))["replies"]
        for name, pid in pids.items():
            spent = bench.driver.tree_usage(pid)[0] - before[name]
            print(f"{name}: {1000 * spent / answers:.1f} ms of CPU an answer", flush=True)


async def soak(bench: Bench, minutes: int) -> None:
    """Each minute brings 50 new students. The first quarter of the time lets caches fill."""
    sizes = []
    async with bench.homeroom() as ours:
        for minute in range(1, minutes + 1):
            load = {"users": 50, "groups": 5, "turns": 10**6, "llm_ms": 1000, "max_seconds": 58}
            report = await bench.drive(ours, minute * ID_BASE, **load)
            sizes.append(report["bot_rss_mib"]["after"])
            print(f"Minute {minute}: {sizes[-1]} MiB", flush=True)
    bench.judge("Memory at the end, to a quarter in", sizes[-1] / sizes[minutes // 4], 1.1)


_HOMEROOM = (str(Path(sys.executable).with_name("homeroom")),)


def _ratio(reports: tuple[list[Report], list[Report]], name: str) -> float:
    ours, theirs = (median(float(report[name]) for report in side) for side in reports)
    return ours / theirs


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.asynccontextmanager
async def _process(*command: str, **options: Any) -> AsyncIterator[asyncio.subprocess.Process]:
    with tempfile.TemporaryFile("w+") as log:
        process = await asyncio.create_subprocess_exec(
            sys.executable, *command, stdout=log, stderr=log, **options
        )
        try:
            yield process
        except BaseException:
            log.seek(0)
            print(log.read()[-3000:], file=sys.stderr)
            raise
        finally:
            if process.returncode is None:
                process.terminate()
            await process.wait()


async def _output(*command: str, **options: Any) -> bytes:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, *command, stdout=pipe, stderr=pipe, **options
    )
    output, errors = await process.communicate()
    # The driver reports unanswered questions, and exits with 1 as well.
    if process.returncode and not output.startswith(b"{"):
        raise SystemExit(f"{' '.join(command)} failed:\n{errors.decode()[-3000:]}")
    return output


async def _listening(port: int, process: asyncio.subprocess.Process) -> None:
    while process.returncode is None:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        await asyncio.sleep(0.1)
    raise SystemExit("The bot stopped as it started.")


async def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenarios", nargs="*", metavar="scenario")
    parser.add_argument("--tools", type=Path, default=Path("../shared/tools"))
    parser.add_argument("--rounds", type=int, default=3, help="runs of each bot; medians count")
    parser.add_argument("--minutes", type=int, default=20, help="the length of the soak")
    args = parser.parse_args()
    runs: dict[str, Any] = {"cpu": cpu, "crowd": crowd, "group": group, "full": full}
    runs["workers"] = workers
    runs["soak"] = lambda bench: soak(bench, args.minutes)
    if unknown := set(args.scenarios) - runs.keys():
        parser.error(f"no scenario is called {min(unknown)}; there are {', '.join(runs)}")
    if min(args.rounds, args.minutes) < 1:
        parser.error("--rounds and --minutes must be at least 1")
    if not (args.tools / "onebot_load.py").is_file():
        parser.error(f"{args.tools} has no onebot_load.py; give its folder with --tools")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.tools.resolve(), Path(folder), args.rounds)
        await bench.ingest()
        for name in args.scenarios or SCENARIOS:
            print(f"\n{name}", flush=True)
            await runs[name](bench)
    return int(bench.missed)


if __name__ == "__main__":
    raise SystemExit(asyncio.run(main()))
