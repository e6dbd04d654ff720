"""Loads, before anything is served, what would hold the event loop if a message first needed it."""

import gc

from graph.classifier import classify
from knowledge.index import tokenize


def preload() -> None:
    """Each of these is one long call into C, so a worker thread would hold the loop as well."""
    tokenize.terms("分词")
    classify("hello")
    # Everything loaded so far lives until exit, so keep the garbage collector from scanning it.
    gc.freeze()
