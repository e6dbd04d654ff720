import asyncio
import logging
import threading
from types import SimpleNamespace

import pytest

from knowledge.index import rerank
from knowledge.types import RerankSettings

QUESTION = "why does ice float?"
PLAIN, RERANKED = ["fact.txt", "reason.txt"], ["reason.txt", "fact.txt"]


@pytest.fixture
def with_ice(open_library, note):
    async def with_ice(settings):
        library = await open_library(reranker=settings)
        await library.ingest(note("fact.txt", "Ice floats."), None)
        await library.ingest(note("reason.txt", "Ice floats because it is less dense."), None)
        await library.ingest(note("theirs.txt", "Ice floats because of a secret."), "other")
        return library

    return with_ice


@pytest.fixture
async def reranked(with_ice, endpoint):
    return await with_ice(RerankSettings(endpoint.url, endpoint.api_key, "reasons"))


async def sources(library, top_k=5):
    return [hit.source for hit in await library.search(QUESTION, [], top_k)]


def warnings(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


def scored(*scores):
    return 200, {"results": [{"index": at, "relevance_score": s} for at, s in enumerate(scores)]}


async def test_the_reranker_chooses_among_more_than_top_k(reranked):
    assert await sources(reranked, top_k=1) == ["reason.txt"]


async def test_it_is_sent_no_small_talk_and_no_other_class(reranked, endpoint):
    assert await reranked.search("hello, ice cream for lunch at the canteen?", []) == []
    await sources(reranked)

    [request] = endpoint.reranked
    assert (request["query"], len(request["documents"])) == (QUESTION, 2)
    assert "secret" not in str(request)


async def test_raw_scores_are_brought_between_0_and_1(reranked, endpoint):
    endpoint.fault = scored(-2000, 7.5)

    hits = await reranked.search(QUESTION, [])

    assert [(hit.source, round(hit.score, 2)) for hit in hits] == [(RERANKED[0], 1), (PLAIN[0], 0)]


@pytest.mark.parametrize(
    ("fault", "setting"),
    [
        ((401, {}), "API_KEY"),
        ((404, {}), "MODEL"),
        ((503, {}), "BASE_URL"),
        ((200, ["hello"]), "BASE_URL"),
        (scored(0.5), "BASE_URL"),
        (scored(0.5, float("nan")), "BASE_URL"),
    ],
)
async def test_a_fault_is_told_once_and_passes(
    reranked, endpoint, caplog, monkeypatch, fault, setting
):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(rerank, "time", clock)
    endpoint.fault = fault
    for now in (0, 100):  # noqa: B007
        assert await sources(reranked) == PLAIN
    [sentence] = warnings(caplog)
    assert f"HOMEROOM_RERANK_{setting}" in sentence

    endpoint.fault = None
    assert await sources(reranked) == PLAIN
    now = 200
    assert await sources(reranked) == RERANKED


async def test_a_slow_reranker_is_left_behind(reranked, endpoint, caplog, monkeypatch):
    assert await sources(reranked) == RERANKED
    monkeypatch.setattr(rerank, "DEADLINE_SECONDS", 0.05)
    endpoint.awake.clear()

    assert await sources(reranked) == PLAIN
    assert "took too long" in warnings(caplog)[0]


async def test_a_folder_without_a_model_is_named(with_ice, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(rerank, "DEADLINE_SECONDS", 60)

    assert await sources(await with_ice(RerankSettings(model=str(tmp_path)))) == PLAIN
    [sentence] = warnings(caplog)
    assert f"{tmp_path} cannot be loaded" in sentence


async def test_a_download_is_announced_and_holds_nothing_up(with_ice, caplog, monkeypatch):
    begun, over = threading.Event(), threading.Event()
    monkeypatch.setattr(rerank, "DEADLINE_SECONDS", 3600)
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda _: begun.set() or over.wait())
    library = await with_ice(RerankSettings(model="Xenova/ms-marco-MiniLM-L-6-v2"))

    assert await asyncio.wait_for(sources(library), 30) == PLAIN
    assert await asyncio.to_thread(begun.wait, 30)
    await library.close()
    over.set()
    [sentence] = warnings(caplog)
    assert sentence.startswith("Downloading the reranker Xenova/ms-marco-MiniLM-L-6-v2 (80 MB)")
