"""The retrieval suite: how well real ingest and search find the passage that answers a query."""

import asyncio
import hashlib
import re
import tempfile
import time
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from statistics import fmean

from adapters.base import SetupError
from bot.evals import rows
from bot.evals.report import Result, fingerprint, percentile
from bot.settings import Settings
from bot.stores import open_stores
from knowledge.errors import BadFile
from knowledge.library import Hit, Library
from knowledge.readers import SUFFIXES

SETTINGS = ("embedding_", "rerank")
DEPTH = 10
CORPUS = "corpus.jsonl"
QUERIES = ("queries.jsonl", "queries.csv")


@dataclass(frozen=True, slots=True)
class Material:
    # What a query calls it: a corpus id, or a path within the folder.
    label: str
    path: Path
    # Its name in the library. A hit gives only the last part of a path, so that must be unique.
    name: str


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    relevant: frozenset[str]
    pages: frozenset[int]


def run(settings: Settings, folder: Path, queries: Path | None) -> list[Result]:
    if not folder.is_dir():
        raise SetupError(f"{folder} is not a folder.")
    asked = _queries_in(queries) if queries and queries.is_dir() else queries
    if queries and not asked:
        raise SetupError(f"{queries} has no {' or '.join(QUERIES)}.")
    folders = [folder] if asked or _queries_in(folder) else sorted(folder.iterdir())
    sets = [(found, file) for found in folders if (file := asked or _queries_in(found))]
    if not sets:
        raise SetupError(f"Neither {folder} nor a folder in it has {' or '.join(QUERIES)}.")
    with tempfile.TemporaryDirectory(prefix="homeroom-eval-", ignore_cleanup_errors=True) as made:
        # Every row is checked before the slow part begins.
        jobs = []
        for number, (found, file) in enumerate(sets):
            scratch, name = Path(made, str(number)), found.resolve().name
            scratch.mkdir()
            if queries and file.resolve().parent != found.resolve():
                name = f"{queries.resolve().name} -> {name}"
            is_corpus = (found / CORPUS).is_file()
            materials = _corpus(found / CORPUS, scratch) if is_corpus else _files(found, file)
            jobs.append((name, scratch, materials, _queries(file, materials)))
        return [asyncio.run(_evaluate(settings, *job)) for job in jobs]


async def _evaluate(
    settings: Settings, name: str, scratch: Path, materials: list[Material], queries: list[Query]
) -> Result:
    stores = open_stores(settings.apart(scratch / "data"), settings.data_dir / "models")
    async with stores as (_, library):
        off = settings.embedding_model.lower() == "none"
        return await _measure(library, name, materials, queries, off)


def _queries_in(folder: Path) -> Path | None:
    return next((folder / name for name in QUERIES if (folder / name).is_file()), None)


def _corpus(path: Path, scratch: Path) -> list[Material]:
    materials: dict[str, Material] = {}
    for row in rows.read(path):
        label, title = row.text("id", "_id"), " ".join(" ".join(row.values("title")).split())
        if label in materials:
            raise row.fault(f"the id {label!r} is used twice")
        file = scratch / f"d{len(materials)}.md"
        file.write_text((f"# {title}\n\n" if title else "") + row.text("text"), "utf-8")
        materials[label] = Material(label, file, file.name)
    return list(materials.values())


def _files(folder: Path, queries: Path) -> list[Material]:
    materials = []
    seen: Counter[str] = Counter()
    for path in sorted(folder.rglob("*")):
        inner = path.relative_to(folder)
        hidden = any(part.startswith((".", "~$")) for part in inner.parts)
        if hidden or path.suffix.lower() not in SUFFIXES or not path.is_file():
            continue
        # The query file is not a material, or each query would match itself.
        if path.name not in QUERIES and path.resolve() != queries.resolve():
            stem = path.stem.encode(errors="replace").decode() + " " * seen[path.name]
            seen[path.name] += 1
            materials.append(Material(inner.as_posix(), path, stem + path.suffix))
    if not materials:
        raise SetupError(f"{folder} has no {CORPUS} and no file of a type that Homeroom reads.")
    return materials


def _queries(path: Path, materials: list[Material]) -> list[Query]:
    def key(label: str) -> str:
        return unicodedata.normalize("NFC", PureWindowsPath(label).as_posix())

    known: dict[str, list[str]] = {}
    for material in materials:
        known.setdefault(key(material.label).rpartition("/")[2], []).append(material.label)
    known |= {key(material.label): [material.label] for material in materials}
    queries = []
    for row in rows.read(path):
        text = row.text("text", "query", "question", "问题")
        named = row.values("relevant", "file", "source", "文件")
        if not named:
            raise row.fault('"file" (or "relevant") is missing')
        for label in named:
            if len(found := known.get(key(label), [])) != 1:
                problem = f"could be {' or '.join(found)}" if found else "is not in the materials"
                raise row.fault(f"{label!r} {problem}")
        pages = row.values("page", "页码")
        if not all(re.fullmatch(r"[1-9]\d{0,5}(\.0)?", page) for page in pages):
            raise row.fault('"page" must be a whole number from 1')
        relevant = frozenset(known[key(label)][0] for label in named)
        queries.append(Query(text, relevant, frozenset(int(float(page)) for page in pages)))
    return queries


async def _measure(
    library: Library, name: str, materials: list[Material], queries: list[Query], off: bool
) -> Result:
    notes, contents, passages = [], [], 0
    for material in materials:
        try:
            passages += (await library.ingest(material.path, None, material.name)).passages
            contents.append(hashlib.sha256(material.path.read_bytes()).hexdigest())
        except BadFile as error:
            notes.append(f"{material.label} was left out. {error}")
    await library.settle()
    # An untimed search loads the dictionaries, which a running bot would have loaded already.
    await library.search(queries[0].text, None, DEPTH, threshold=False)

    labels = {material.name: material.label for material in materials}
    ranks, times = [], []
    problems: Counter[str] = Counter()
    misses: list[dict[str, str | int | None]] = []
    for query in queries:
        started = time.perf_counter()
        hits = await library.search(query.text, None, DEPTH, threshold=False)
        times.append((time.perf_counter() - started) * 1000)
        if problem := library.keywords_only:
            problems[problem] += 1
        ranks.append(_ranks(query, hits, labels))
        if ranks[-1][:1] != [1]:
            misses.append(
                {
                    "query": query.text,
                    "wanted": ", ".join(sorted(query.relevant)),
                    "rank": min(ranks[-1], default=None),
                    "first": labels[hits[0].source] if hits else None,
                    "first_page": hits[0].page if hits else None,
                }
            )

    metrics = {
        f"recall@{k}": fmean(
            sum(rank <= k for rank in found) / len(query.relevant)
            for query, found in zip(queries, ranks, strict=True)
        )
        for k in (1, 5, DEPTH)
    }
    metrics[f"mrr@{DEPTH}"] = fmean(1 / found[0] if found else 0 for found in ranks)
    metrics |= {"p50_ms": percentile(times, 0.5), "p95_ms": percentile(times, 0.95)}
    notes += [f"{count} of {len(queries)} queries: {why}" for why, count in problems.items()]
    vectors = {0: "yes", len(queries): "failed"}.get(problems.total(), "partly")
    asked = [(query.text, sorted(query.relevant), sorted(query.pages)) for query in queries]
    return Result(
        name=name,
        data=fingerprint([contents, asked]),
        facts={"queries": len(queries), "passages": passages, "vectors": "off" if off else vectors},
        metrics={metric: round(value, 4) for metric, value in metrics.items()},
        notes=notes,
        misses=misses,
    )


def _ranks(query: Query, hits: list[Hit], labels: dict[str, str]) -> list[int]:
    """The rank of each relevant file's first hit. Ranks count passages, not files."""
    ranks: dict[str, int] = {}
    for rank, hit in enumerate(hits, 1):
        if labels[hit.source] in query.relevant and (not query.pages or hit.page in query.pages):
            ranks.setdefault(hit.source, rank)
    return list(ranks.values())
