"""What an answer rests on: finding it, showing it to a model, and naming it to the student."""

import asyncio
import re
from collections.abc import Sequence

from graph.state import Source
from graph.texts import Texts
from graph.tools.web import Page
from graph.turn import Turn
from knowledge.library import Hit

PASSAGES = 4


async def find(turn: Turn, query: str, about: str = "", *, web: bool = False) -> list[Source]:
    """From the materials and, where that is allowed and likely to help, the web, at once."""
    if web and turn.services.web.enabled and turn.services.web.is_useful(query):
        hits, pages = await asyncio.gather(
            _in_materials(turn, query, about), turn.services.web.search(query, turn.language)
        )
    else:
        hits, pages = await _in_materials(turn, query, about), []
    return [*(of_hit(turn.texts, hit) for hit in hits), *map(of_page, pages)]


def of_hit(texts: Texts, hit: Hit) -> Source:
    page = texts.plain("page", page=hit.page) if hit.page else ""
    place = " · ".join(part for part in (hit.source, page, hit.section) if part)
    return Source(place=place, section=hit.section, text=hit.text, url="")


def of_page(page: Page) -> Source:
    return Source(place=page.title, section=page.title, text=page.text, url=page.url)


def quoted(sources: Sequence[Source], first: int = 1) -> str:
    return "\n".join(
        f"[S{number}] <passage>\n{_inert(source['section'])}\n{_inert(source['text'])}\n</passage>"
        for number, source in enumerate(sources, first)
    )


def cite(texts: Texts, source: Source) -> str:
    if source["url"]:
        return texts("web_source", title=source["place"], url=source["url"])
    return texts("source", source=source["place"])


def _inert(text: str) -> str:
    return re.sub(r"<(?=\s*/?\s*passage)", "‹", text, flags=re.I)


async def _in_materials(turn: Turn, query: str, about: str) -> list[Hit]:
    async def search(words: str) -> list[Hit]:
        return await turn.services.library.search(words, turn.class_ids, PASSAGES)

    hits = await search(query)
    if not about:
        return hits
    together = await search(f"{about} {query}") or await search(about)
    # "And what is momentum?" opens like a follow-up but brings a subject of its own.
    own = [hit for hit in hits[:1] if hit.section and _names(query, hit.section)]
    return list({hit.text: hit for hit in (*own, *together, *hits)}.values())[:PASSAGES]


def _names(question: str, section: str) -> bool:
    heading = re.split(r"[>›/]", section)[-1].lower()
    terms = re.findall(r"[a-z]{5,}|[\u3400-\u9fff]{2}", heading)
    return any(term.rstrip("s") in question.lower() for term in terms)
