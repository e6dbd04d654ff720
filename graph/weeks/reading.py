"""The sections of the class's materials that a task sets to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.texts import Texts, shorten
from graph.weeks.coming import Slot
from graph.weeks.questions import alike
from knowledge import store, topics
from knowledge.types import Passage
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Task

MAX_SECTIONS = 3
# Characters that a student studies in a minute, taking notes.
PACE = {"zh": 120, "en": 350}


@dataclass(frozen=True, slots=True)
class Section:
    source: str
    # "" in a file with no headings.
    heading: str
    pages: tuple[int, ...]
    text: str


async def on_topic(turn: Turn, task: Task, class_ids: Sequence[str]) -> list[Section]:
    """In the order of their file. An exam paper is never one to read."""
    library, scopes = turn.services.library, [store.SHARED, *class_ids]
    read = turn.services.database.read
    if named := await read(_under_heading, scopes, task):
        return named
    papers = await read(_papers, scopes)
    hits = await library.search(task["title"], class_ids, MAX_SECTIONS * 2)
    hits = [hit for hit in hits if hit.source not in papers]
    # With no source from the plan, a passage that only mentions the topic is not enough.
    hits = [
        hit for hit in hits if hit.source == task["source"] or alike(hit.section, task["title"])
    ]
    found = (Section(h.source, h.section, (h.page,) if h.page else (), h.text) for h in hits)
    return list({(each.source, each.heading, each.pages): each for each in found}.values())[
        :MAX_SECTIONS
    ]


def _papers(sql: Connection, scopes: Sequence[str]) -> set[str]:
    asking = {each.name for each in store.list_documents(sql, scopes) if each.questions}
    return {
        PurePosixPath(name).name
        for name, outline in store.outlines(sql, scopes)
        if topics.is_paper(outline, has_questions=name in asking)
    }


def _under_heading(sql: Connection, scopes: Sequence[str], task: Task) -> list[Section]:
    title = task["title"].casefold().removesuffix("…")
    if not task["source"] or task["source"] in _papers(sql, scopes):
        return []
    passages = store.passages_named(sql, scopes, task["source"])

    def is_named(heading: str) -> bool:
        own = heading.casefold()
        return own.startswith(title) if task["title"].endswith("…") else own == title

    found = [each for each in passages if any(map(is_named, each.headings[-1:]))]
    found = found or [each for each in passages if any(map(is_named, each.headings))]
    if not found and is_named(PurePosixPath(task["source"]).stem):
        found = passages
    return [
        _joined(list(run)) for _, run in groupby(found, lambda each: (each.headings, each.page))
    ]


def _joined(run: list[Passage]) -> Section:
    first = run[0]
    pages = (first.page,) if first.page else ()
    return Section(
        first.source, "".join(first.headings[-1:]), pages, "\n".join(p.text for p in run)
    )


def for_task(plan: Plan, slot: Slot, sections: list[Section], language: str) -> list[Section]:
    """A lesson's share of its topic's sections. A short text is read whole each time."""
    task = slot.task
    if task["kind"] != "learn":
        return sections
    lessons = [
        (day["date"], each["minutes"])
        for day in plan["days"]
        for each in day["tasks"]
        if (each["kind"], each["subject"], each["title"])
        == ("learn", task["subject"], task["title"])
    ]
    length = sum(len(each.text) for each in sections)
    if length <= task["minutes"] * PACE[language] / 2:
        return sections
    whole = sum(minutes for _, minutes in lessons) or task["minutes"]
    before = sum(minutes for day, minutes in lessons if day < slot.date)
    start = min(len(sections) * before // whole, len(sections) - 1)
    share = sections[start : max(len(sections) * (before + task["minutes"]) // whole, start + 1)]
    while share[1:] and sum(len(each.text) for each in share) > task["minutes"] * PACE[language]:
        share.pop()
    return share


def place(texts: Texts, sections: Sequence[Section]) -> str:
    """Such as `“Limits” in Calculus.pdf, pages 2–3`. Only code writes one, so it is always real."""
    places = []
    for source in dict.fromkeys(each.source for each in sections):
        own = [each for each in sections if each.source == source]
        headings = [
            texts.plain("week_heading", heading=shorten(heading, 40))
            for heading in dict.fromkeys(each.heading for each in own if each.heading)
        ]
        if len(headings) > MAX_SECTIONS:
            headings = [texts.plain("week_headings", first=headings[0], last=headings[-1])]
        where = source
        if headings:
            where = texts.plain("week_in_file", headings=texts.series(headings), source=source)
        if pages := sorted({page for each in own for page in each.pages}):
            runs = [
                [p for _, p in run]
                for _, run in groupby(enumerate(pages), lambda at: at[1] - at[0])
            ]
            spans = (f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
            key = "week_pages" if pages[1:] else "week_page"
            where = texts.plain(key, place=where, pages=texts.series(spans))
        places.append(where)
    return texts.plain("clause_separator").join(places)
