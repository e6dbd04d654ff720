"""Finds out whether a tutor's reply or decision has reached the student, to say so truthfully."""

import asyncio
from collections.abc import Awaitable, Callable

from sqlalchemy import Connection, select

from adapters.messages import Chat, clean
from bot.app import Homeroom
from bot.pipeline.refusals import STOPPED
from graph.plans.approving.batch_news import TOLD
from graph.plans.approving.running_edits import EDITED
from memory.messaging import interrupts, undelivered
from memory.messaging.undelivered import Progress
from memory.tables import outbox, prompts
from schedules.study_plans import plan_store, versions
from schedules.study_plans.plan_store import SavedPlan
from schedules.study_plans.versions import Version

# How long a request waits for the platform's answer. After that it says "not sent yet".
DELIVERY_SECONDS = 3
MEANING = (
    "Whether the student has been told. `sending`: not yet. `waiting`: their chat takes no "
    "messages for now, and it goes when someone writes there. `refused`: it will not arrive. "
    "`unconfirmed`: it was sent twice, and the platform answered neither time."
)


def news_of(sql: Connection, saved: SavedPlan, history: list[Version]) -> Progress | None:
    """How far the news of a plan's latest decision has got. None if there is no such message."""
    if saved.status == "stopped":
        key = f"{STOPPED}{saved.id}"
        chat_key = sql.scalar(select(outbox.c.chat_key).filter_by(key=key))
        return undelivered.progress(sql, chat_key, key) if chat_key else None
    if not history or history[-1].status not in ("approved", "rejected", "assigned"):
        return None
    edit = f"{EDITED}{saved.id}/{history[-1].version}"
    if chat_key := sql.scalar(select(outbox.c.chat_key).filter_by(key=edit)):
        return undelivered.progress(sql, chat_key, edit)
    # A version that was edited and approved in one step has no card of its own.
    card_id = next((each.prompt_id for each in reversed(history) if each.prompt_id), "")
    card = sql.execute(select(prompts.c.origin, prompts.c.closed_by_event).filter_by(id=card_id))
    row = card.first()
    if not row or not row.closed_by_event:
        return None
    own = f"{row.closed_by_event}/{TOLD}{saved.id}"
    if chat_key := sql.scalar(select(outbox.c.chat_key).filter_by(key=own)):
        return undelivered.progress(sql, chat_key, own)
    chat_key = saved.class_id if saved.status == "assigned" else Chat(**row.origin["chat"]).key
    return undelivered.progress(sql, chat_key or "", row.closed_by_event)


async def await_news(app: Homeroom, plan_id: str) -> None:
    def news(sql: Connection) -> Progress | None:
        saved = plan_store.get(sql, clean(plan_id))
        return news_of(sql, saved, versions.of(sql, saved.id)) if saved else None

    await settled(lambda: app.services.database.read(news))


async def settled(look: Callable[[], Awaitable[Progress | None]]) -> Progress | None:
    for _ in range(DELIVERY_SECONDS * 20):
        if (progress := await look()) != "sending":
            return progress
        await asyncio.sleep(0.05)
    return await look()


async def await_reopening(app: Homeroom, card_id: str) -> None:
    await app.scheduler.deliver_due()
    for _ in range(DELIVERY_SECONDS * 20):
        card = await app.services.database.read(interrupts.get, card_id)
        if card is None or card.status == "open":
            return
        await asyncio.sleep(0.05)
