"""An embeddings or rerank endpoint that is over its rate limit, or fails for a moment."""

import asyncio
from email.utils import formatdate

import pytest

from knowledge import busy_servers
from knowledge.index import vectors
from knowledge.types import RerankSettings


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits between tries, which take no time here."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr(busy_servers, "sleep", sleep)
    return asked


@pytest.fixture
async def library(open_library, endpoint, note):
    library = await open_library(endpoint.settings)
    await library.ingest(note("cars.md", "A car is a car."), None)
    await library.settle()
    return library


async def found(library, query):
    return [hit.source for hit in await library.search(query, [])]


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@pytest.mark.parametrize(
    ("statuses", "header", "expected"),
    [
        ([429], None, [0.25]),
        ([429], "2", [2]),
        ([429], "soon", [0.25]),
        ([429], "-5", [0.25]),
        ([429], "nan", [0.25]),
        ([429], formatdate(0, usegmt=True), [0.25]),
        ([429, 429, 429], None, [0.25, 0.5, 1]),
        ([502], None, [0.25]),
        ([503], "1", [1]),
    ],
)
async def test_a_refusal_costs_a_retry(
    library, endpoint, waits, caplog, statuses, header, expected
):
    endpoint.refusals, endpoint.retry_after = list(statuses), header

    assert await found(library, "automobile") == ["cars.md"]
    assert waits == expected
    assert (library.keywords_only, library.fallbacks, caplog.messages) == (None, 0, [])


@pytest.mark.parametrize("header", ["120", "inf", formatdate(4 * 10**9, usegmt=True)])
async def test_no_student_sits_out_a_long_wait_and_the_endpoint_is_left_alone(
    library, endpoint, waits, caplog, header
):
    endpoint.refusals, endpoint.retry_after, endpoint.requests = [429], header, 0

    assert await found(library, "car") == ["cars.md"]
    assert await found(library, "automobile") == []

    assert (waits, endpoint.requests, library.fallbacks) == ([], 1, 2)
    assert "429" in library.keywords_only
    assert caplog.messages == [library.keywords_only]


async def test_passages_wait_as_long_as_they_are_asked_to(library, endpoint, note, waits):
    endpoint.refusals, endpoint.retry_after = [429, 429], "30"

    await library.ingest(note("doctors.md", "A doctor."), None)
    await library.settle()

    assert waits == [30, 30]
    assert await found(library, "physician") == ["doctors.md"]


async def test_an_upload_over_the_rate_limit_leaves_questions_alone(
    library, endpoint, note, caplog
):
    endpoint.too_much = "stethoscope"
    await library.ingest(note("doctors.md", "A doctor has a stethoscope."), None)
    await library.settle()

    assert await found(library, "automobile") == ["cars.md"]
    assert await found(library, "doctor") == ["doctors.md"]
    assert library.keywords_only is None
    assert "new passages are found by keywords" in caplog.text


@pytest.mark.parametrize("status", [429, 500, 401])
async def test_missed_vectors_are_made_later_though_nobody_searches(
    library, endpoint, note, monkeypatch, caplog, status
):
    monkeypatch.setattr(vectors, "FIRST_PAUSE_SECONDS", 0.01)
    caplog.set_level("INFO", "knowledge")
    endpoint.fault = (status, {})
    await library.ingest(note("doctors.md", "A doctor."), None)
    await until(lambda: "keywords" in caplog.text)

    endpoint.fault = None
    await until(lambda: "working again" in caplog.text)

    assert await found(library, "physician") == ["doctors.md"]


async def test_the_reranker_is_asked_again_too(open_library, endpoint, note, waits):
    library = await open_library(reranker=RerankSettings(endpoint.url, endpoint.api_key, "why"))
    await library.ingest(note("fact.txt", "Ice floats."), None)
    await library.ingest(note("reason.txt", "Ice floats because it is less dense."), None)
    endpoint.refusals, endpoint.retry_after = [429], "1"

    assert await found(library, "why does ice float?") == ["reason.txt", "fact.txt"]
    assert waits == [1]
