"""Checks what a model wrote for a week, and fills what it left out."""

import asyncio
import math
import re
from dataclasses import replace

from graph import maths
from graph.checks.sums import false_sums
from graph.context.turn import Turn
from graph.maths.answers import read_answer
from graph.maths.values import rounds, value
from graph.practice import generate
from graph.texts import shorten
from graph.weeks import bank_questions, by_code, wording
from graph.weeks.bank_questions import MAX_QUESTIONS, gist, minutes_for
from graph.weeks.by_code import Week
from graph.weeks.by_model import Question, Written
from graph.weeks.coming import Slot
from graph.weeks.shown import kept_sentences
from knowledge.bank_index import FIGURE
from schedules.progress.mistake_book import Item
from schedules.study_plans import work_store
from schedules.study_plans.work_store import Work

MIN_DETAIL, MAX_DETAIL = 12, 600
MAX_TEXT = 1500
# A task fits if its work takes between these shares of its minutes.
LEAST, MOST = 0.7, 1.15
# An instruction that has this many characters in a row of a missed question gives it away.
QUOTATION = 14
_EARLIER = r"last (?:week|time)|earlier|previous|上一?周|上次|之前"
_BADLY = r"wrong|missed|mistake|error|struggl|weak|trouble|错|薄弱|[丢失]分"
_ABOUT_THE_STUDENT = re.compile(
    rf"^(?=.*(?:{_EARLIER}))(?=.*(?:{_BADLY}))|\byou (?:struggled|scored|keep (?:mix|miss|forg))"
    r"|\byour (?:weak|score|accuracy)|正确率|你.{0,12}(?:薄弱|总是|[常老易]错)",
    re.IGNORECASE,
)


async def accepted(turn: Turn, week: Week, written: dict[int, Written]) -> list[Work]:
    """Work for every task up to the last one written. Any after it waits for another call."""
    earlier = week.results.recent.values()
    asked = {gist(item) for work in earlier for item in work.items}
    asked |= {gist(item) for missed in week.results.missed.values() for item, _ in missed}
    return [
        await _work(turn, week, slot, written.get(place) or Written(id=0), asked)
        for place, slot in enumerate(week.slots[: max(written) + 1])
    ]


async def _work(turn: Turn, week: Week, slot: Slot, written: Written, asked: set[str]) -> Work:
    task, texts, plain = slot.task, turn.texts, week.results.recent[slot.work_id]
    detail = _detail(week, written.detail)
    timed = [
        (item, minutes_for(item))
        for place, item in enumerate(plain.items, 1)
        if place not in written.drop
    ]
    for draft in written.questions[:MAX_QUESTIONS]:
        item = await _item(turn, draft, task["title"])
        if item and gist(item) not in asked:
            asked.add(gist(item))
            # A model's own estimate is believed only so far.
            usual = minutes_for(item)
            most = usual * (2 if item["options"] else 4)
            timed.append((item, _between(draft.minutes or usual, usual / 2, most)))
    spent = _between(written.minutes, 0, task["minutes"]) if detail else 0
    # Questions keep at least the time that code would give them.
    room = max(task["minutes"] * MOST - spent, task["minutes"] * 0.3)
    items: list[Item] = []
    for item, minutes in timed:
        if minutes <= room and len(items) < MAX_QUESTIONS:
            items.append(item)
            room, spent = room - minutes, spent + minutes
    is_read = task["kind"] == "learn" and not written.drop_reading
    reads = wording.to_read(texts, task, week.sections[slot.work_id] if is_read else [])
    if detail and wording.key(detail) not in week.said and (items or written.minutes):
        week.said.add(wording.key(detail))
        short = spent < task["minutes"] * LEAST
        more = wording.rest_of_time(texts, task, len(week.said)) if short else ""
        detail = wording.joined(texts, [reads, detail, more])
    else:
        detail = ""
    if not detail or (reads and wording.key(detail) in week.said):
        detail = by_code.instruction(turn, week, slot, items)
    week.said.add(wording.key(detail))
    banked = [item["id"] for item in items if item["id"] in plain.banked]
    work_id = work_store.written_id(plain.id)
    return replace(plain, id=work_id, detail=detail, items=items, banked=banked)


def _between(given: float, least: float, most: float) -> float:
    return min(max(given, least), most) if math.isfinite(given) else least


def _detail(week: Week, text: str) -> str:
    """The part of an instruction that the group may read, or "" if too little is left."""
    missed = [
        bank_questions.essence(item["stem"])
        for several in week.results.missed.values()
        for item, _ in several
    ]

    def is_private(sentence: str) -> bool:
        bare = bank_questions.essence(sentence)
        length = QUOTATION * (2 if bare.isascii() else 1)
        runs = (bare[at : at + length] for at in range(len(bare) - length + 1))
        quotes = any(run in stem for run in runs for stem in missed)
        return quotes or bool(_ABOUT_THE_STUDENT.search(sentence))

    line = " ".join("".join(c if c.isprintable() else " " for c in text[:MAX_TEXT]).split())
    kept = kept_sentences(line, is_private)
    return shorten(kept, MAX_DETAIL) if len(kept) >= MIN_DETAIL else ""


async def _item(turn: Turn, draft: Question, topic: str) -> Item | None:
    """None if it cannot be asked in a chat, or the maths engine finds its answer wrong."""
    stem, answer = draft.stem.strip(), draft.answer.strip()
    wrong = list(dict.fromkeys(filter(None, map(str.strip, draft.wrong))))[:4]
    texts = [stem, answer, draft.why, draft.check, *wrong]
    if not (stem and answer) or max(map(len, texts)) > MAX_TEXT or FIGURE.search(stem):
        return None
    if answer in wrong or (await asyncio.to_thread(false_sums, draft.why)).asserted:
        return None
    agrees = await _agrees(draft.check, answer)
    if agrees is False or (agrees and any([await maths.same(answer, each) for each in wrong])):
        return None
    source = turn.texts.plain("week_ai_checked" if agrees else "week_ai_unchecked")
    item = generate.item(stem, answer, wrong, draft.why.strip(), topic, source)
    return item if agrees else {**item, "unverified": True}


async def _agrees(check: str, answer: str) -> bool | None:
    """None if there is nothing to compute, or the check only repeats the answer."""
    if not check.strip() or bank_questions.essence(check) in bank_questions.essence(answer):
        return None
    result = await maths.calculate(check)
    computed, stated = read_answer(result), read_answer(answer)
    if not (computed and stated):
        return None
    if len(computed.values) == len(stated.values) == 1:
        exact = value(computed.values[0][1])
        if exact is not None and rounds(stated.values[0][1], exact):
            return True
    # The check of a percentage may give 25 or 0.25.
    return any(
        [await maths.reaches(result, each) for each in {answer, re.sub(r"\\?%", "", answer)}]
    )
