"""In the background, condenses recent turns into a summary, facts and exchanges to recall."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel
from sqlalchemy import Connection

from adapters.messages import ReminderDue
from graph.care.signs import concern
from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.learner import fact_rules, remember
from graph.models import estimate_tokens
from graph.retrieval import recall
from graph.state import CommonState
from graph.texts import shorten
from knowledge.index import tokenize
from memory.learner import facts, long_term
from memory.learner.facts import Fact
from memory.learner.long_term import PastTurn, Summary
from memory.learner.session import FRESH_START
from memory.people import usage
from schedules.timers.purposes import DistilPayload, Purpose

MOST_TURNS = 30
SUMMARY_TOKENS = 400
EMBEDDING_SECONDS = 30
PUT_OFF_SECONDS = 30


class Noted(BaseModel):
    kind: str
    text: str
    turn: int
    replaces: int | None = None


class Distilled(BaseModel):
    summary: str
    facts: list[Noted] = []


async def summarise_turns(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    assert isinstance(turn.event, ReminderDue)
    conversation = DistilPayload.from_id(turn.event.reminder_id).conversation
    database = turn.services.database
    if not (waiting := await database.read(long_term.undistilled, conversation, MOST_TURNS)):
        return
    summary, batch = waiting
    who, place = summary.person_id, summary.place
    known = await database.read(facts.own, who, place)
    withdrawn = facts.withdrawn(known)
    standing = [each for each in batch if each.event_key not in withdrawn]
    kept = await asyncio.to_thread(
        lambda: [each for each in standing if remember.is_memorable(turn, each.intent, each.said)]
    )
    start = max((each.id for each in batch if each.intent == FRESH_START), default=0)
    if not (digest := await _digest(turn, summary, facts.current(known), kept, start)):
        later = remember.summary_timer(turn, conversation, "soon", turn.now + PUT_OFF_SECONDS)
        turn.write(remember.set_timer, replace(later, person_id=who))
        return
    text, noted = digest
    rows = await _recollections(turn, summary, kept)
    first = next((each.event_key for each in kept if rows and each.id == rows[0]["turn_id"]), "")
    done = replace(summary, text=text, through=batch[-1].id, first_key=summary.first_key or first)
    again = replace(remember.summary_timer(turn, conversation, "soon", turn.now + 1), person_id=who)

    def save(sql: Connection) -> None:
        saved = facts.withdrawn(facts.own(sql, who, place)) == withdrawn and long_term.advance(
            sql, done
        )
        if saved:
            for fact, replaces in noted:
                facts.learn(sql, fact, replaces)
            if rows:
                long_term.keep(sql, who, rows)
        if (not saved or len(batch) == MOST_TURNS) and long_term.undistilled(sql, conversation, 1):
            remember.set_timer(sql, again)

    turn.write(save)


async def _digest(
    turn: Turn, summary: Summary, known: Sequence[Fact], kept: Sequence[PastTurn], start: int
) -> tuple[str, list[tuple[Fact, str]]] | None:
    """The new summary, and each fact that a model found with the id of the one it replaces.

    None if the model is busy with other summaries.
    """
    before = "" if start else summary.text
    asked = [f"- {recall.gist(each.said, 80)}" for each in kept if each.id > start]
    extract = _last_lines([*before.splitlines(), *asked])
    fits = all(line in extract for line in [*before.splitlines(), *asked])
    personal = any(fact_rules.speaks_of_self(each.said) for each in kept)
    if (fits and not personal) or not await _may_spend(turn, summary.place):
        return extract, []
    lines = [f"Summary so far: {before}"]
    lines += [f"Fact {n} ({fact.kind}): {fact.text}" for n, fact in enumerate(known, 1)]
    for number, each in enumerate(kept, 1):
        lines.append(f"Turn {number}. Student: {recall.gist(each.said, 300)}")
        lines.append(f"Tutor: {recall.gist(each.replied, 120)}")
    messages = [("system", turn.instructions("distil")), ("user", recall.quoted(lines))]
    models = turn.models
    # Only a few timers' turns run at once, so waiting here would delay reminders and pushes.
    if models.background.locked():
        return None
    async with models.background:
        found = await models.structured("fast", messages, Distilled, 30)
    if not found:
        return extract, []
    noted = []
    for item in found.facts[:10]:
        source = kept[item.turn - 1] if 0 < item.turn <= len(kept) else None
        text = shorten(item.text, facts.MAX_TEXT)
        if source and item.kind in facts.KINDS and _rests_on(text, source.said):
            fact = Fact(
                id=new_id(),
                person_id=summary.person_id,
                place=summary.place,
                kind=item.kind,
                text=text,
                stated=False,
                event_key=source.event_key,
                said_at=source.created_at,
            )
            old = (each.id for n, each in enumerate(known, 1) if n == item.replaces)
            noted.append((fact, next(old, "")))
    written = " ".join(found.summary.split())
    # After /new, the model's summary would also tell of the turns before it.
    usable = not start and estimate_tokens(written) <= SUMMARY_TOKENS
    sound = usable and _rests_on(written, "\n".join(lines))
    return "\n".join(map(str.strip, tokenize.sentences(written))) if sound else extract, noted


async def _may_spend(turn: Turn, place: str) -> bool:
    if not turn.models.has("fast"):
        return False
    if not place or not (budget := turn.services.quotas.class_tokens):
        return True
    [used] = await turn.services.database.read(
        usage.on, [f"class/{place}"], turn.services.quota_day
    )
    return used.tokens < budget


def _rests_on(text: str, source: str) -> bool:
    """Whether at least a third of its words are in the source. Made-up text seldom passes."""
    claimed, held = tokenize.content_words(text), tokenize.Vocabulary(source)
    return 0 < len(claimed) <= 3 * sum(map(held.holds, claimed)) and not concern(text)


def _last_lines(lines: Sequence[str]) -> str:
    kept: list[str] = []
    room = SUMMARY_TOKENS
    for line in dict.fromkeys(reversed(lines)):
        if (room := room - estimate_tokens(f"{line}\n")) < 0:
            break
        kept.insert(0, line)
    return "\n".join(kept)


async def _recollections(
    turn: Turn, summary: Summary, kept: Sequence[PastTurn]
) -> list[dict[str, object]]:
    terms = await asyncio.to_thread(
        lambda: {each: tokenize.content_words(each.said[:500])[:40] for each in kept}
    )
    worthy = [each for each in kept if terms[each]]
    try:
        async with turn.services.clock.timeout(EMBEDDING_SECONDS):
            texts = [each.said[:500] for each in worthy]
            model, vectors = await turn.services.library.recollections.embed(texts)
    except TimeoutError:
        model, vectors = "", []
    return [
        {
            "turn_id": each.id,
            "person_id": summary.person_id,
            "place": summary.place,
            "terms": f" {' '.join(terms[each])} ",
            "model": model,
            "vector": vectors[number] if model else None,
        }
        for number, each in enumerate(worthy)
    ]


FLOW = Flow(nodes={"distil": summarise_turns}, timers={Purpose.DISTIL: "distil"})
