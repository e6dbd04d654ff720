"""A task's instructions: the sentences that code writes, and those of a model that may stay."""

import re
from collections.abc import Collection, Sequence

from graph.texts import Texts
from graph.weeks import reading
from graph.weeks.reading import Section
from graph.weeks.shown import kept_sentences
from schedules.study_plans.types import Task

# How many different sentences `locales` has for each way of working.
WAYS = 7
# A task is full once its questions take this share of the time that there is for them.
FULL = 0.75
MAX_NAMED = 4


def key(detail: str) -> str:
    """What two instructions share if they say the same."""
    return re.sub(r"[\W_]", "", detail.casefold())


def joined(texts: Texts, sentences: Sequence[str]) -> str:
    return texts.plain("week_space").join(filter(None, sentences))


def to_read(texts: Texts, task: Task, sections: Sequence[Section]) -> str:
    if not sections:
        return ""
    verb = "week_read" if task["kind"] == "learn" else "week_look_up"
    return texts.plain(verb, place=reading.place(texts, sections))


def by_code(
    texts: Texts,
    task: Task,
    *,
    sections: Sequence[Section],
    share: float,
    approved: str,
    covers: Sequence[str],
    taken: Collection[str],
) -> str:
    """An instruction that is not among the keys in `taken`.

    `share` is how much of the time for questions they fill, `approved` what the plan says to do
    in a topic's first lesson, and `covers` the topics of a practice test.
    """
    kind, title = task["kind"], task["title"]
    place = to_read(texts, task, sections)
    if kind == "mock":
        title = texts.series(covers[:MAX_NAMED]) or title
        if rest := covers[MAX_NAMED:]:
            title = texts.plain("and_more", some=title, count=len(rest))
    for number in range(len(taken), len(taken) + WAYS):
        way = number % WAYS + 1
        alone = texts.plain(f"week_{kind}_{way}", title=title) if kind != "mock" else ""
        if kind == "learn":
            opening = place or texts.plain("week_read_own", title=title)
            sentences = [opening, kept_sentences(approved) or alone]
            approved = ""
        elif kind == "mock":
            how = "full" if share >= FULL else "part" if share else "none"
            sentences = [
                texts.plain(f"week_mock_{how}", title=title, subject=task["subject"]),
                texts.plain(f"week_after_{way}"),
            ]
        elif kind == "practise" and share >= FULL:
            sentences = [
                texts.plain("week_answer", title=title),
                texts.plain(f"week_after_{way}"),
                place,
            ]
        elif kind == "practise" and share:
            sentences = [texts.plain("week_answer_first"), alone, place]
        else:
            sentences = [alone, place]
        if key(detail := joined(texts, sentences)) not in taken:
            return detail
    return joined(texts, [detail, texts.plain("week_go_on", number=len(taken))])


def rest_of_time(texts: Texts, task: Task, number: int) -> str:
    """For a task whose questions and other work would end early."""
    if task["kind"] == "mock":
        return texts.plain("week_mock_rest", subject=task["subject"])
    more = texts.plain(f"week_{task['kind']}_{number % WAYS + 1}", title=task["title"])
    return texts.plain("week_rest", more=more)
