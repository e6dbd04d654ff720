"""Threads for work that can take long or wait on a lock.

Such work must stay out of `asyncio.to_thread`. Its pool has as few as five threads, and every
reply needs one to be laid out and sent.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Threads:
    """A few threads for one kind of work, so that it can hold up only its own kind."""

    def __init__(self, count: int, name: str) -> None:
        self._pool = ThreadPoolExecutor(count, name)

    async def run(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Cancelling drops work that has not begun."""
        return await asyncio.wrap_future(self._pool.submit(partial(work, *args, **kwargs)))


# Loading a tutor's file from disk, and cutting it into passages.
MATERIALS = Threads(2, "materials")
# Loading the local embedding model, and making passages' vectors with it.
INDEXING = Threads(1, "indexing")
# The local reranker, which goes on working after a search has stopped waiting for it.
RERANKING = Threads(2, "reranking")
# Changes to Chroma, which all take one lock.
CHROMA_UPKEEP = Threads(1, "chroma-upkeep")
# Searches. One waits for some seconds if the keyword index is being updated.
SEARCHES = Threads(4, "search")
# Laying out study plans, which a whole class may ask for at once.
PLANNING = Threads(2, "planning")
# Writing the Word files, PDFs and charts that people ask for.
DOCUMENTS = Threads(2, "documents")
# Drawing the model's figures. With one thread, those of a reply keep their order.
FIGURES = Threads(1, "figures")


async def detached(work: Callable[[], T]) -> T:
    """Run in a new daemon thread, which Python does not wait for at exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
