"""The Chroma index: a server, or files that only the process holding their lock may open."""

import hashlib
import shutil
import threading
import uuid
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from knowledge import store
from knowledge.index.cosine import matrix
from knowledge.index.vector_sql import Stored, document_of
from memory.db.database import Database

_importing = threading.Lock()


class ChromaIndex:
    """The passages' vectors in Chroma. Every method blocks.

    Each class has a collection of its own: a filter on one large collection is many times slower.
    """

    def __init__(self, database: Database, folder: Path, url: str | None) -> None:
        self._database = database
        self._folder = folder / "chroma"
        self._url = url
        self._ownership = FileLock(folder / "chroma.lock", thread_local=False)
        self._busy = threading.Lock()
        self._closed = False
        self._client: Any = None
        self._library = ""
        self._model = ""
        self._collections: dict[str, Any] = {}
        # For each document, its collection's name and the passages that are in it.
        self._held: dict[str, tuple[str, list[str]]] = {}

    def catch_up(self, model: str, ready: Collection[Stored]) -> bool:
        """Adds these documents and drops removed ones. False if another process has the files."""
        with self._busy:
            if self._closed or not (self._url or self.own()):
                return False
            try:
                self._update(model, ready)
            except Exception:
                self.forget()
                if self._url:
                    raise
                self._disconnect()
                shutil.rmtree(self._folder, ignore_errors=True)
                self._update(model, ready)
            return True

    def nearest(self, vector: bytes, scopes: store.Scopes, limit: int) -> dict[str, float]:
        """The cosines of up to `limit` passages from each scope."""
        collections, query = self._collections, matrix([vector])
        names = collections.keys() if scopes is None else set(map(self._name, scopes))
        cosines: dict[str, float] = {}
        for name in names & collections.keys():
            found = collections[name].query(query, n_results=limit, include=["distances"])
            cosines.update(
                zip(found["ids"][0], (1 - d for d in found["distances"][0]), strict=True)
            )
        return cosines

    @property
    def remote(self) -> bool:
        return bool(self._url)

    @property
    def unused(self) -> bool:
        return not (self._url or self._client or self._busy.locked() or self._folder.exists())

    def lend(self, work: Callable[[Any], None]) -> bool:
        """Run `work` with sole use of the client. False if another process has the files."""
        with self._busy:
            if self._closed or not (self._url or self.own()):
                return False
            self._client = self._client or self._connect()
            work(self._client)
            return True

    def forget(self) -> None:
        """Makes the next `catch_up` look at what Chroma really holds."""
        self._model = ""

    def drop_other_models(self) -> None:
        with self._busy:
            if self._client and self._model:
                for found in self._client.list_collections():
                    current = found.name.startswith(f"{self._library}{self._model}-")
                    if found.name.startswith(self._library) and not current:
                        self._client.delete_collection(found.name)

    def close(self) -> None:
        self._closed = True
        if self._url:
            # A server that has stopped answering could keep `_busy` for ever.
            self._disconnect()
            self._ownership.release(force=True)
            return
        with self._busy:
            self._disconnect()
            self._ownership.release(force=True)

    def own(self) -> bool:
        """Try to take the lock on Chroma's files. False if another process holds it."""
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            if not self._ownership.is_locked:
                self._ownership.acquire(timeout=0)
        except Timeout:
            return False
        return True

    def _name(self, scope: str) -> str:
        return f"{self._library}{self._model}-{hashlib.sha256(scope.encode()).hexdigest()[:16]}"

    def _open(self, model: str) -> None:
        self._client = self._client or self._connect()
        self._library = f"homeroom-{self._database.read_blocking(store.library_id)}-"
        self._held, collections = {}, {}
        for collection in self._client.list_collections():
            if not collection.name.startswith(f"{self._library}{model}-"):
                continue
            collections[collection.name] = collection
            for offset in range(0, collection.count(), 10_000):
                for key in collection.get(include=[], limit=10_000, offset=offset)["ids"]:
                    self._held.setdefault(document_of(key), (collection.name, []))[1].append(key)
            # Only a query reads the HNSW files, so run one to find out if they are damaged.
            sample = collection.get(include=["embeddings"], limit=1)["embeddings"]
            if len(sample):
                collection.query(sample, n_results=1, include=[])
        self._model, self._collections = model, collections

    def _update(self, model: str, ready: Collection[Stored]) -> None:
        read = self._database.read_blocking
        if model != self._model:
            self._open(model)
        shelves = read(store.shelves)
        # A document whose audience has changed moves to another collection.
        placed = {
            key
            for key, (name, _) in self._held.items()
            if key in shelves and name == self._name(shelves[key])
        }
        for document_id in self._held.keys() - placed:
            name, ids = self._held.pop(document_id)
            for batch in store.batches(ids, 1000):
                self._collections[name].delete(batch)
        lacking: dict[str, list[str]] = {}
        for document in ready:
            held = len(self._held.get(document.id, ("", []))[1])
            if held < document.passages and shelves.get(document.id) == document.scope:
                lacking.setdefault(self._name(document.scope), []).append(document.id)
        for name, document_ids in lacking.items():
            for batch in store.batches(document_ids, 50):
                self._add(name, read(store.vectors_of, model, batch))

    def _add(self, name: str, vectors: dict[str, bytes]) -> None:
        if name not in self._collections:
            made = self._client.get_or_create_collection(
                name, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
            )
            # A new dict, as a search may be going through the old one.
            self._collections = {**self._collections, name: made}
        for ids in store.batches(vectors, 1000):
            if self._closed:
                return
            self._collections[name].upsert(ids, matrix([vectors[key] for key in ids]))
        added: dict[str, tuple[str, list[str]]] = {}
        for key in vectors:
            added.setdefault(document_of(key), (name, []))[1].append(key)
        self._held |= added

    def _connect(self) -> Any:
        chromadb = _import_chromadb()
        settings = chromadb.config.Settings(anonymized_telemetry=False)
        if not self._url:
            # Chroma remembers a path that failed to open, so a rebuilt index needs a new one.
            existing = (path.parent for path in self._folder.glob("*/chroma.sqlite3"))
            path = next(existing, self._folder / uuid.uuid4().hex[:8])
            return chromadb.PersistentClient(path, settings)
        return chromadb.HttpClient(
            self._url.rstrip("/"), ssl=urlsplit(self._url).scheme == "https", settings=settings
        )

    def _disconnect(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()


@cache
def _import_chromadb() -> Any:
    """Import Chroma without letting it read `./.env`.

    Chroma reads that file on import and fails if it is not UTF-8, though the file is Homeroom's.
    """
    from unittest.mock import patch

    from pydantic_settings import DotEnvSettingsSource

    with _importing, patch.object(DotEnvSettingsSource, "_read_env_files", lambda _: {}):
        import chromadb

        chromadb.config.Settings.model_config["env_file"] = None
    return chromadb
