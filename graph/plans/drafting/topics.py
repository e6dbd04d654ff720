"""A plan's topics: from the materials' headings, or the valid part of a model's proposal."""

import asyncio
import math
import re
from itertools import takewhile

from pydantic import BaseModel, Field

from graph.context.turn import Turn
from graph.texts import shorten
from schedules.study_plans.types import MAX_TOPICS, Topic

MAX_SUBJECTS = 12
MAX_SUBJECT = 80
MAX_SENTENCE = 160
MAX_STAGE = 40
MAX_AFTER = 4

# "Solve ten problems" and "做10道题" promise questions, which only a filled-in week can give.
_COUNTS_QUESTIONS = re.compile(
    r"[\d一二两三四五六七八九十几]\s*(?:道|[个组套][^，。；]{0,8}(?:题|练习)|题)"
    r"|\b(?:\d+|two|three|four|five|six|eight|ten|twelve|fifteen|twenty) (?:[\w-]+ ){0,3}"
    r"(?:questions|problems|exercises)\b",
    re.I,
)


class Proposed(BaseModel):
    subject: str = ""
    title: str
    stage: str | None = None
    task: str | None = None
    outcome: str | None = None
    source: str | None = None
    after: list[str] | None = None
    weight: float | None = None


class Proposal(BaseModel):
    topics: list[Proposed] = Field(min_length=1)


async def from_headings(turn: Turn, subjects: list[str], class_id: str | None) -> list[Topic]:
    """Each subject's headings in the materials, or else the subject itself."""
    scope = turn.classes.material_ids(class_id)
    found = await asyncio.gather(*(turn.services.library.topics(s, scope) for s in subjects))
    topics: dict[tuple[str, str], Topic] = {}
    for subject, sections in zip(subjects, found, strict=True):
        places = [(shorten(section.title, MAX_SUBJECT), section.source) for section in sections]
        for title, source in [place for place in places if place not in topics] or [(subject, "")]:
            topics[title, source] = plain_topic(turn, subject, title, source)
    return by_turns(list(topics.values()))


def accepted(
    turn: Turn, proposal: Proposal, usual: list[Topic], sources: dict[str, Topic]
) -> list[Topic]:
    """The usable part of a proposal, if any. A subject that it forgot keeps its `usual` topics."""
    subjects = list(dict.fromkeys(topic["subject"] for topic in usual))
    places = {
        name.casefold(): heading["source"]
        for label, heading in sources.items()
        for name in (label, heading["title"], heading["source"])
    }
    sections = {label.casefold(): heading["title"] for label, heading in sources.items()}
    kept: dict[str, Topic] = {}
    for each in proposal.topics[:MAX_TOPICS]:
        subject, title = _subject(each.subject, subjects), one_line(each.title, MAX_SUBJECT)
        if title in kept and kept[title]["subject"] != subject:
            title = one_line(f"{subject}: {title}", MAX_SUBJECT)
        if not subject or not any(map(str.isalnum, title)) or title in kept:
            continue
        cited = (each.source or "").strip("[] ").casefold()
        topic = plain_topic(
            turn, subject, title, places.get(cited) or places.get(title.casefold(), "")
        )
        if sections.get(cited, title) != title:
            topic["section"] = sections[cited]
        topic["task"] = _without_promises(one_line(each.task, MAX_SENTENCE)) or topic["task"]
        topic["outcome"] = one_line(each.outcome, MAX_SENTENCE) or topic["outcome"]
        topic["stage"] = one_line(each.stage, MAX_STAGE)
        topic["after"] = [one_line(name, MAX_SUBJECT) for name in (each.after or [])[:MAX_AFTER]]
        if each.weight is not None and math.isfinite(each.weight):
            topic["weight"] = min(max(each.weight, 0.5), 3.0)
        kept[title] = topic
    if not kept:
        return []
    covered = {topic["subject"] for topic in kept.values()}
    forgotten = [topic for topic in usual if topic["subject"] not in covered]
    return without_cycles(by_turns([*kept.values(), *forgotten])[:MAX_TOPICS])


def without_cycles(topics: list[Topic]) -> list[Topic]:
    """The topics, less any prerequisite that is not in the plan or would form a cycle."""
    needs: dict[str, set[str]] = {topic["title"]: set() for topic in topics}
    result: list[Topic] = []
    for topic in topics:
        title = topic["title"]
        known = [name for name in dict.fromkeys(topic.get("after", [])) if name in needs]
        after = [name for name in known if name != title and title not in needs[name]]
        earlier = set(after).union(*(needs[name] for name in after))
        for name, needed in needs.items():
            if name == title or title in needed:
                needed |= earlier
        result.append({**topic, "after": after} if "after" in topic else topic)
    return result


def _without_promises(task: str) -> str:
    """The task as far as its first clause that counts questions."""
    clauses = re.split(r"(?<=[，。；])|(?<=[,.;] )", task)
    kept = "".join(takewhile(lambda clause: not _COUNTS_QUESTIONS.search(clause), clauses))
    return task if kept == task else kept.rstrip("，；,; ")


def plain_topic(turn: Turn, subject: str, title: str, source: str) -> Topic:
    return Topic(
        subject=subject,
        title=title,
        source=source,
        weight=1.0,
        task=turn.texts.plain("plain_task_read" if source else "plain_task"),
        outcome=turn.texts.plain("plain_outcome", title=title),
    )


def by_turns(topics: list[Topic]) -> list[Topic]:
    """Interleave the subjects, so that each keeps its first topics if the list is cut short."""
    seen: dict[str, int] = {}

    def rank(topic: Topic) -> int:
        seen[topic["subject"]] = seen.get(topic["subject"], 0) + 1
        return seen[topic["subject"]]

    return sorted(topics, key=rank)


def _subject(given: str, subjects: list[str]) -> str:
    word = given.strip().casefold()
    same = [subject for subject in subjects if subject.casefold() == word]
    near = [subject for subject in subjects if subject.casefold() in word or len(subjects) == 1]
    return next(iter(same or near), "")


def one_line(text: str | None, limit: int) -> str:
    """A model's text as one short, printable line."""
    return shorten("".join(c if c.isprintable() else " " for c in (text or "")[:1000]), limit)
