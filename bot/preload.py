"""Keeps the loading of libraries and data from holding the event loop while messages arrive."""

import asyncio
import gc
import sys

import locales
from graph.classifier import classify
from knowledge.index import tokenize

_LOOK_SECONDS = 0.5
_MODULES_OF_A_LIBRARY = 30


def preload() -> asyncio.Task[None]:
    """Load what a first message needs. Cancel the returned task at exit.

    The word splitter and the classifier each load in one call into C, which would hold the loop
    even from a worker thread.
    """
    tokenize.terms("分词")
    classify("hello")
    for language in locales.LANGUAGES:
        locales.catalogue(language)
    gc.freeze()
    return asyncio.create_task(_freeze_later_imports(len(sys.modules)))


async def _freeze_later_imports(modules: int) -> None:
    """A library lives until exit, and the garbage collector takes 0.2 s to scan the model's."""
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        if len(sys.modules) >= modules + _MODULES_OF_A_LIBRARY:
            modules = len(sys.modules)
            gc.collect(0)
            gc.freeze()
