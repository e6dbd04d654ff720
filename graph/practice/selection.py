"""Which questions a quiz asks: the bank's first, then new ones from the materials."""

import asyncio
import random
import re
from collections.abc import Callable, Sequence

from graph.context.turn import Turn
from graph.practice import generate
from knowledge import bank
from knowledge.index.tokenize import is_chinese
from knowledge.store import SHARED
from knowledge.types import Hit
from schedules.progress.mistake_book import Item

# How many passages a search returns, and the most that a model is given to write questions from.
PASSAGES = 8
# The bank holds no pictures, so a question that needs one is a last resort.
_FIGURE = re.compile(
    r"[如下右左上]图|图\s?\d|图中|\b(?:figure|diagram) (?:below|above|shows)", re.I
)

# Given a question's id, stem and topic; the lowest is asked first.
Rank = Callable[[str, str, str], tuple[float, ...]]


def item_of(entry: bank.Entry) -> Item:
    question = entry.question
    return Item(
        id=entry.identity,
        stem=question.stem,
        options=question.options,
        answer=question.answer,
        analysis=question.analysis,
        topic=next(iter(question.knowledge_points), question.subject),
        source=entry.source,
    )


async def pick(turn: Turn, topic: str, count: int, rank: Rank, single: bool = False) -> list[Item]:
    """With `single`, only choice questions that have one right option."""
    services, scopes = turn.services, [SHARED, *turn.classes.ids]
    sections = await services.library.topics(topic, turn.classes.ids) if topic else []
    headings = [section.title for section in sections]
    entries = await services.database.read(bank.listed, scopes)

    def best(items: Sequence[Item]) -> list[Item]:
        usable = {i["id"]: i for i in items if not single or i["answer"] in i["options"]}
        return sorted(
            random.sample(list(usable.values()), len(usable)),
            key=lambda i: (bool(_FIGURE.search(i["stem"])), rank(i["id"], i["stem"], i["topic"])),
        )

    def from_bank() -> list[Item]:
        fitting = bank.about(entries, topic, headings) if topic else entries
        items = best([item_of(entry) for entry in fitting if entry.gradable])
        # An English exercise for Chinese students is explained in Chinese.
        return [i for i in items if _suits(turn, i["stem"] + i["analysis"])] or items

    items = (await asyncio.to_thread(from_bank))[:count]
    if len(items) == count:
        return items
    notes = await services.database.read(bank.some_notes, scopes, 60)
    hits = await _passages(turn, topic, headings) if topic else notes
    hits = [hit for hit in hits if _suits(turn, hit.text)] or hits
    hits = sorted(hits, key=lambda hit: rank("", "", hit.section))
    if hits and turn.models.has("main"):
        items += best(await generate.by_model(turn, hits[:PASSAGES], count - len(items)))
    if len(items) < count:
        cut = best(await asyncio.to_thread(generate.cloze, turn.texts, hits, notes))
        items += cut[: count - len(items)]
    return items


async def has_any(turn: Turn, topic: str) -> bool:
    """Whether there is anything to ask, found with no call to a model."""
    services, scopes = turn.services, [SHARED, *turn.classes.ids]
    entries = await services.database.read(bank.listed, scopes)
    if not topic:
        return bool(entries or await services.database.read(bank.some_notes, scopes, 1))
    headings = [section.title for section in await services.library.topics(topic, turn.classes.ids)]
    fitting = await asyncio.to_thread(bank.about, entries, topic, headings)
    return bool(fitting or await _passages(turn, topic, headings))


async def _passages(turn: Turn, topic: str, headings: list[str]) -> list[Hit]:
    library = turn.services.library
    documents = await library.documents(turn.classes.ids)
    papers = {document.name.rpartition("/")[2] for document in documents if document.questions}
    hits: dict[str, Hit] = {}
    for query in [topic, *random.sample(headings, min(len(headings), 5))]:
        found = await library.search(query, turn.classes.ids, PASSAGES)
        hits |= {hit.text: hit for hit in found if hit.source not in papers}
    return [hit for hit in hits.values() if hit.section in headings] or list(hits.values())


def _suits(turn: Turn, text: str) -> bool:
    return is_chinese(text) == (turn.language == "zh")
