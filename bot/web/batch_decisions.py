"""The plans that wait for a tutor, sorted, and one decision on many of them."""

import asyncio
from typing import Literal

from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from adapters.messages import clean
from bot.app import Homeroom
from bot.web import decisions
from bot.web.access import Viewer
from bot.web.decisions import Decision
from graph.plans.approving import batch, triage
from graph.plans.approving.batch import MAX_AT_ONCE, Bar, Pick, Verdict
from graph.plans.approving.triage import WaitingPlan
from graph.plans.running.class_members import room_of
from graph.texts import Texts
from memory.messaging import interrupts
from memory.messaging.interrupts import StoredPrompt
from schedules.study_plans import versions

Result = Literal["approved", "rejected", "pending", "not_found"] | Bar
_STATUSES: dict[Verdict, tuple[str, ...]] = {
    "approve": ("approved", "assigned"),
    "reject": ("rejected",),
}


class Seen(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str = Field(max_length=64)
    version: int = Field(ge=1, description="The version that was read.")


class Decisions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: Verdict
    plans: list[Seen] = Field(min_length=1, max_length=MAX_AT_ONCE)


class Decided(Seen):
    result: Result = Field(
        description="`approved` or `rejected`: by you, now or before. `pending`: accepted, and "
        "still being carried out. `changed`: a newer version replaced it. `decided`: otherwise, or "
        "by someone else. `taken`: another answer to it is under way."
    )


def waiting(sql: Connection, viewer: Viewer, now: float) -> list[WaitingPlan]:
    return triage.sort(sql, decisions.open_cards(sql, viewer.class_ids, now), now)


async def decide(
    request: Request, app: Homeroom, viewer: Viewer, given: Decisions
) -> list[Decided]:
    picks = list(dict.fromkeys(Pick(clean(p.id), p.version, given.action) for p in given.plans))

    async def look() -> tuple[dict[Pick, Result], dict[Pick, StoredPrompt]]:
        return await app.services.database.read(_look, viewer, picks, app.services.clock.now())

    _, cards = await look()
    if own := [pick for pick, card in cards.items() if not batch.is_set_by_tutor(card)]:
        group = viewer.require(cards[own[0]].class_id)
        room, name = room_of(group), decisions.name_of(viewer, Texts(group.language))
        state = {**batch.start(own), "decider": [viewer.id, name]}
        sender = decisions.person_in(room, viewer, name)
        work = await decisions.start_flow(app, room, sender, group.language, state)
        if await decisions.carried_out(request, app, work) == "done":
            # A student's second plan is decided by a turn that follows.
            for _ in range(decisions.PATIENCE_SECONDS * 10):
                if (await look())[1].keys().isdisjoint(own):
                    break
                await asyncio.sleep(0.1)
    for pick in (pick for pick in cards if pick not in own):
        decision = Decision(action=given.action, version=pick.version)
        try:
            await decisions.decide(request, app, viewer, pick.plan_id, decision)
        except HTTPException:
            # If it was overtaken, its result says by what.
            if pick in (await look())[1]:
                raise
    results, _ = await look()
    return [Decided(id=p.plan_id, version=p.version, result=results[p]) for p in picks]


def _look(
    sql: Connection, viewer: Viewer, picks: list[Pick], now: float
) -> tuple[dict[Pick, Result], dict[Pick, StoredPrompt]]:
    """Where each pick stands, and the cards of those that are still open."""
    known = versions.standings(sql, {pick.plan_id for pick in picks})
    cards = interrupts.several(sql, [each.prompt_id for each in known.values() if each.prompt_id])
    results: dict[Pick, Result] = {}
    still_open = {}
    for pick in picks:
        standing = known.get((pick.plan_id, pick.version))
        card = cards.get(standing.prompt_id or "") if standing else None
        if standing is None or standing.class_id not in viewer.class_ids:
            results[pick] = "not_found"
        elif standing.status in _STATUSES[pick.verdict] and standing.decided_by == viewer.id:
            results[pick] = "approved" if pick.verdict == "approve" else "rejected"
        else:
            results[pick] = batch.bar_to(standing, card, now) or "pending"
        if card and results[pick] == "pending":
            still_open[pick] = card
    return results, still_open
