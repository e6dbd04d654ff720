"""Released functions that load the whole question bank. `knowledge.bank_index` does not."""

from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from sqlalchemy import Connection

from knowledge import bank
from knowledge.bank import Entry, subject_named
from knowledge.index.tokenize import Vocabulary, content_words
from knowledge.store import Scopes, within


def listed(sql: Connection, scopes: Scopes) -> list[Entry]:
    return bank.entries(sql, within(scopes))


def matching(sql: Connection, scopes: Scopes, words: str) -> list[Entry]:
    """The questions that have every word in their text, file name, paper, subject or topics."""
    wanted = words.casefold().split()

    def holds(entry: Entry) -> bool:
        question = entry.question
        filed = [entry.source, question.paper, question.subject, *question.knowledge_points]
        text = " ".join([entry.text, str(question.year or ""), *filed]).casefold()
        return all(word in text for word in wanted)

    return list(filter(holds, listed(sql, scopes)))


def about(entries: Sequence[Entry], topic: str, headings: Collection[str]) -> list[Entry]:
    """The entries filed under a topic or one of its `headings`, or else those that mention it."""
    named = subject_named(topic)
    words = content_words(topic)

    def names(text: str) -> bool:
        if not words:
            return topic.casefold() in text.casefold()
        return min(map(Vocabulary(text).holds, words)) == 1

    filed = [
        entry
        for entry in entries
        if (named and entry.question.subject == named)
        or any(point in headings for point in entry.question.knowledge_points)
        or names(" ".join([*entry.question.knowledge_points, PurePosixPath(entry.source).stem]))
    ]
    return filed or [entry for entry in entries if names(entry.question.stem)]
