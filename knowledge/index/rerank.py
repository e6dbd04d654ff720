"""An optional reranker for the best candidates. Search goes on without it if it fails."""

import asyncio
import json
import logging
import math
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge.busy_servers import Answer, patiently, retry_after
from knowledge.embedders.files import Listing, ModelFiles, silence_libraries, weights_in
from knowledge.threads import RERANKING, SEARCHES, detached
from knowledge.types import Passage, RerankSettings

if TYPE_CHECKING:
    import httpx
    from fastembed.rerank.cross_encoder import TextCrossEncoder

log = logging.getLogger(__name__)

RERANKED = 10
DEADLINE_SECONDS = 3
RETRY_SECONDS = 60
# How much of the deadline may be spent in waiting for a busy endpoint.
PATIENCE_SECONDS = 2

_URL, _KEY, _MODEL = (f"HOMEROOM_RERANK_{name}" for name in ("BASE_URL", "API_KEY", "MODEL"))

Ranked = list[tuple[float, Passage]]


class _NoReranker(Exception):
    def __init__(self, problem: str, setting: str) -> None:
        super().__init__(f"The reranker {problem}, so search goes on without it: check {setting}.")


class Reranker:
    def __init__(self, settings: RerankSettings, models_folder: Path) -> None:
        self._scorer = (
            _Endpoint(settings)
            if settings.base_url.strip()
            else _CrossEncoder(settings.model.strip(), models_folder)
        )
        self._loading: asyncio.Task[bool] | None = None
        self._retry_at = 0.0
        self._said: set[str] = set()

    def wake(self) -> asyncio.Task[bool]:
        """Loads in the background. The task says whether that worked."""
        self._loading = self._loading or asyncio.create_task(self._load())
        return self._loading

    async def close(self) -> None:
        if loading := self._loading:
            loading.cancel()
            await asyncio.wait([loading])
        await self._scorer.close()

    async def reorder(self, query: str, ranked: Ranked) -> Ranked:
        """`ranked` with its top entries reranked, or unchanged if the reranker is unavailable."""
        if len(ranked) < 2 or time.monotonic() < self._retry_at:
            return ranked
        loading = self.wake()
        if not loading.done() and await SEARCHES.run(self._scorer.is_at_hand):
            await asyncio.wait([loading], timeout=DEADLINE_SECONDS)
        if not loading.done() or loading.cancelled() or not loading.result():
            return ranked
        head = [passage for _, passage in ranked[:RERANKED]]
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                scores = await self._scorer.score(query, [passage.searchable for passage in head])
        except TimeoutError:
            self._fail(_NoReranker("took too long", "HOMEROOM_RERANK_*"))
            return ranked
        except _NoReranker as error:
            self._fail(error)
            return ranked
        if self._said:
            self._said.clear()
            log.info("The reranker is working again.")
        best = sorted(zip(scores, head, strict=True), key=lambda pair: -pair[0])
        return best + [(min(score, *scores), passage) for score, passage in ranked[RERANKED:]]

    async def _load(self) -> bool:
        try:
            await self._scorer.load()
        except _NoReranker as error:
            self._loading = None
            self._fail(error)
            return False
        return True

    def _fail(self, error: _NoReranker) -> None:
        log.debug("The reranker is out of service.", exc_info=error)
        self._retry_at = time.monotonic() + RETRY_SECONDS
        if str(error) not in self._said:
            self._said.add(str(error))
            log.warning("%s", error)


class _Endpoint:
    """The `/rerank` call that Jina, Cohere, vLLM and SiliconFlow share."""

    def __init__(self, settings: RerankSettings) -> None:
        self._settings = settings
        self._url = settings.base_url.strip().rstrip("/").removesuffix("/rerank") + "/rerank"
        self._client: httpx.AsyncClient | None = None

    def is_at_hand(self) -> bool:
        return True

    async def load(self) -> None:
        import httpx

        key = self._settings.api_key.strip()
        if not key.isascii():
            raise _NoReranker("has a key with a character that no key has", _KEY)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            self._client = await SEARCHES.run(httpx.AsyncClient, headers=headers)
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise _NoReranker("cannot be reached", "the proxy and certificate settings") from error

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        import httpx

        client = self._client
        assert client
        model = self._settings.model.strip()
        body = {"model": model, "query": query, "documents": texts, "top_n": len(texts)}

        async def ask() -> Answer:
            response = await client.post(self._url, json=body)
            wait = retry_after(response.headers.get("Retry-After", ""))
            return Answer(response.status_code, response.content, wait)

        try:
            status, reply, _ = await patiently(ask, PATIENCE_SECONDS)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise _NoReranker("cannot be reached", _URL) from error
        if status in (401, 403):
            raise _NoReranker("refused the key", _KEY)
        if not 200 <= status < 300:
            suspects = f"{_URL} and {_MODEL}" if 400 <= status < 500 else _URL
            raise _NoReranker(f"answered {status}", suspects)
        try:
            rows = json.loads(reply)["results"]
            by_index = {row["index"]: row["relevance_score"] for row in rows}
            scores = [float(by_index[index]) for index in range(len(texts))]
            # Some servers give a model's raw output.
            return scores if all(0 <= s <= 1 for s in scores) else list(map(_chance, scores))
        except (ValueError, TypeError, KeyError, OverflowError) as error:
            raise _NoReranker("did not answer with a score for each passage", _URL) from error

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()


class _CrossEncoder:
    def __init__(self, name: str, models_folder: Path) -> None:
        self._name = name
        self._files = ModelFiles(name, models_folder, "reranker", "search goes on without it")
        self._model: TextCrossEncoder | None = None

    def is_at_hand(self) -> bool:
        """False if the model has yet to be downloaded. A search does not wait for that."""
        try:
            return self._files.find() is not None
        except (OSError, RuntimeError):
            return True

    async def load(self) -> None:
        problem = "cannot be loaded"
        try:
            folder = await RERANKING.run(self._files.find)
            listed = await RERANKING.run(self._listing)
            if folder is None:
                problem = "cannot be downloaded"
                folder = await detached(lambda: self._files.download(listed))
                problem = "cannot be loaded"
            self._model = await RERANKING.run(_open, folder, listed)
        except Exception as error:
            raise _NoReranker(f"{self._name} {problem}", _MODEL) from error

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        model = self._model
        assert model
        try:
            return await RERANKING.run(lambda: list(map(_chance, model.rerank(query, texts))))
        except Exception as error:
            raise _NoReranker(f"{self._name} does not run", _MODEL) from error

    async def close(self) -> None:
        pass

    def _listing(self) -> Listing | None:
        silence_libraries()
        from fastembed.rerank.cross_encoder import TextCrossEncoder

        return self._files.listing(TextCrossEncoder.list_supported_models())


def _open(folder: Path, listed: Listing | None) -> "TextCrossEncoder":
    from fastembed.common.model_description import ModelSource
    from fastembed.rerank.cross_encoder import TextCrossEncoder

    name = listed["model"] if listed else f"homeroom/{uuid.uuid4().hex}"
    if not listed:
        TextCrossEncoder.add_custom_model(name, ModelSource(hf=name), weights_in(folder))
    return TextCrossEncoder(
        name, cache_dir=str(folder), specific_model_path=str(folder), local_files_only=True
    )


def _chance(logit: float) -> float:
    if not math.isfinite(logit):
        raise ValueError("not a score")
    return (1 + math.tanh(logit / 2)) / 2
