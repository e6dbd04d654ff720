"""Ingest time, search latency and memory as a library grows, with vectors from a local endpoint.

Usage: python -m benchmarks.search [--sizes 1000 10000 100000] [--keep FOLDER] [--keywords-only]

The text is half Chinese and half English, with words drawn by Zipf's law, in eight classes and the
shared library. A query is a few words of one passage. Linux and macOS only.
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
import zlib
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate
from pathlib import Path
from unittest.mock import patch

from bot.evals.report import percentile
from knowledge.embedders.endpoint import Endpoint
from knowledge.library import EmbeddingSettings, Library
from memory.db.database import Database

PER_FILE = 200
CLASSES = [None, *(f"telegram:-{number}" for number in range(1, 9))]
WORDS = 50_000
ZIPF = list(accumulate(1 / rank for rank in range(1, WORDS + 1)))


@cache
def vocabulary(chinese: bool) -> list[str]:
    """Real function words first, then made-up ones from 3,755 common characters or syllables."""
    draw = random.Random(chinese)
    if chinese:
        common = "的 是 在 了 和 有 为 与 中 这 一个 可以 我们 函数 因此 如果"
        parts = [bytes([0xB0 + n // 94, 0xA1 + n % 94]).decode("gb2312") for n in range(3755)]
        draw.shuffle(parts)
        weights, lengths = ZIPF[9 : 9 + len(parts)], (1, 2, 2, 2, 2, 3, 4)
        weights = [weight - ZIPF[8] for weight in weights]
    else:
        common = "the of and a to in is that for it as with be on by this"
        parts = [a + b + c for a in "bcdfglmnprstv" for b in "aeiou" for c in ("", "n", "r", "l")]
        weights, lengths = list(range(1, len(parts) + 1)), (2, 2, 3, 3, 4)
    words = dict.fromkeys(common.split())
    while len(words) < WORDS:
        words["".join(draw.choices(parts, cum_weights=weights, k=draw.choice(lengths)))] = None
    return list(words)


def passage(number: int) -> tuple[str, list[str]]:
    """What joins its words, and the words: about 300 Chinese characters or 120 English words."""
    draw, chinese = random.Random(number), number // PER_FILE % 2 == 1
    words = draw.choices(vocabulary(chinese), cum_weights=ZIPF, k=150 if chinese else 120)
    return "" if chinese else " ", words


def document(first: int) -> str:
    sections = []
    for number in range(first, first + PER_FILE):
        space, words = passage(number)
        stop = ". " if space else "。"
        body = stop.join(space.join(words[at : at + 15]) for at in range(0, len(words), 15))
        sections.append(f"## {space.join(words[:3])}\n\n{body}{stop}\n")
    return "\n".join(sections)


class Embeddings(BaseHTTPRequestHandler):
    """384 dimensions: the sum of a fixed random direction for each few bytes of the text."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        rows = []
        for text in texts:
            pieces = [part for word in text.split() for part in _pieces(word)]
            vector = _directions()[[zlib.crc32(p.encode()) % 4096 for p in pieces]].sum(axis=0)
            rows.append({"embedding": vector.tolist()})
        body = json.dumps({"data": rows}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _pieces(word: str) -> list[str]:
    return [word] if word.isascii() else list(word)


@cache
def _directions():  # type: ignore[no-untyped-def]
    import numpy

    return numpy.random.default_rng(0).integers(-9, 10, (4096, 384), "int16")


def serve(ports: "multiprocessing.Queue[int]") -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Embeddings)
    ports.put(server.server_port)
    server.serve_forever()


async def grow(library: Library, folder: Path, size: int) -> str:
    have = len(await library.documents(None)) * PER_FILE
    wall, cpu = time.perf_counter(), time.process_time()
    for first in range(have, size, PER_FILE):
        path = folder / "notes.md"
        path.write_text(document(first), "utf-8")
        await library.ingest(path, CLASSES[first // PER_FILE % len(CLASSES)], f"{first}.md")
    await library.settle()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    if size <= have:
        return f"opened in {wall:.1f} s"
    each = 1000 / (size - have)
    return f"ingest {wall * each:.2f} ms a new passage ({cpu * each:.2f} CPU)"


async def ask(library: Library, settings: EmbeddingSettings, size: int, count: int) -> str:
    draw, queries = random.Random(size), []
    for number in (draw.randrange(size) for _ in range(count)):
        (space, words), start = passage(number), draw.randrange(100)
        own = CLASSES[number // PER_FILE % len(CLASSES)] or CLASSES[1]
        name = f"{number // PER_FILE * PER_FILE}.md"
        queries.append((space.join(words[start : start + draw.randint(5, 14)]), own, name))
    # Embedded beforehand, so that the call is left out of the time.
    endpoint = Endpoint(settings)
    await endpoint.load()
    vectors = {text: (await endpoint.embed([text]))[0] for text, _, _ in queries}
    await endpoint.close()

    async def recall(_: Endpoint, texts: list[str], query: bool = False) -> list[bytes]:
        return [vectors[text] for text in texts]

    walls, cpus, found = [], [], 0
    with patch.object(Endpoint, "embed", recall):
        await library.search(queries[0][0], None)
        for text, own, name in queries:
            wall, cpu = time.perf_counter(), time.process_time()
            hits = await library.search(text, [own])
            walls.append((time.perf_counter() - wall) * 1000)
            cpus.append((time.process_time() - cpu) * 1000)
            found += any(hit.source == name for hit in hits)
    p50, p95, cpu50, cpu95 = (percentile(ms, p) for ms in (walls, cpus) for p in (0.5, 0.95))
    return (
        f"search p50 {p50:.1f} ms ({cpu50:.1f} CPU), p95 {p95:.1f} ms ({cpu95:.1f} CPU), "
        f"right file in {found / count:.0%}"
    )


async def measure(args: argparse.Namespace, folder: Path, url: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)  # noqa: ASYNC240
    database = Database.in_folder(folder)
    database.migrate()
    settings = EmbeddingSettings(url, "", "none" if args.keywords_only else "benchmark")
    library = Library(database, folder, settings, models_folder=folder / "models")
    try:
        for size in sorted(args.sizes):
            ingest = await grow(library, folder, size)
            search = await ask(library, settings, size, args.queries)
            passages = sum(found.passages for found in await library.documents(None))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
            print(f"{passages} passages: {ingest}; {search}; peak {megabytes:.0f} MB", flush=True)
    finally:
        await library.close()
        database.close()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    options.add_argument("--queries", type=int, default=400)
    options.add_argument("--keep", type=Path, help="build the library here, and use it again")
    options.add_argument("--keywords-only", action="store_true")
    args = options.parse_args()
    ports: multiprocessing.Queue[int] = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=(ports,), daemon=True).start()
    with tempfile.TemporaryDirectory() as scratch:
        url = f"http://127.0.0.1:{ports.get()}/v1"
        asyncio.run(measure(args, args.keep or Path(scratch), url))


if __name__ == "__main__":
    main()
