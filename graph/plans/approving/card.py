"""A plan's card: what it says, how long it waits, and its nudge."""

from dataclasses import replace
from typing import Literal

from langgraph.types import Command
from sqlalchemy import Connection

from adapters.messages import File, Outgoing, ReminderDue
from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.documents import plan_calendar, plan_summary
from graph.flow import Flow
from graph.interrupts import send
from graph.interrupts.prompt import new_prompt
from graph.plans.approving import triage
from graph.plans.state import PlanState
from graph.state import DAY
from graph.texts import Markdown, Texts, moment
from graph.weeks.shown import as_shown, is_filled_in
from knowledge.threads import DOCUMENTS
from memory.messaging import interrupts
from memory.messaging.interrupts import StoredPrompt
from schedules.study_plans import class_plans, plan_store, versions
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.timers import timer_store
from schedules.timers.purposes import CardPayload, Purpose
from schedules.timers.push_policy import local_day
from schedules.timers.timer_store import Addressee

CARD_DAYS = 14
NUDGE_DAYS = 2
# If more of a day's cards than this still wait, one line is sent in place of them all.
MAX_NUDGED = 3

Card = Command[Literal["await_decision"]]


async def calendar(plan: Plan, texts: Texts) -> File:
    return File.of(
        "photo", "calendar.png", await DOCUMENTS.run(plan_calendar.calendar_png, plan, texts)
    )


async def show(
    turn: Turn, state: PlanState, saved: SavedPlan, changes: list[str], *, is_new: bool
) -> Card:
    texts, for_class = turn.texts, state.get("for_class", False)
    name = texts.plain("whole_class") if for_class else turn.student.name
    title = texts(
        "card_title" if saved.version == 1 else "card_revised", name=name, version=saved.version
    )
    listed = Markdown("\n".join(f"- {line}" for line in changes))
    live = [] if for_class else await turn.services.database.read(plan_store.live, saved.person_id)
    others = [each for each in live if may_show(turn.chat, each.chat_key)]
    busy = plan_store.minutes_by_date(others, saved.id)
    blocks = [f"{title}\n{plan_summary.summary(texts, saved.plan, turn.zone, busy)}"]
    if day := plan_summary.sample_day(saved.plan, str(turn.local_now.date())):
        blocks.append(plan_summary.sample(texts, as_shown(texts, saved.plan, day)))
    blocks += [texts("card_changes", changes=listed)] if changes else []
    closing = (
        "card_for_class" if for_class else "card_for_tutors" if saved.class_id else "card_for_self"
    )
    if for_class and len(await turn.services.database.read(class_plans.holders, saved.id)):
        closing = "card_for_class_change"
    notes = [texts("card_weekly")] if is_filled_in(saved.plan) else []
    beside = [each.plan for each in others if each.id != saved.id]
    if saved.class_id and (reasons := triage.reasons_of(saved.plan, beside)):
        notes.append(texts("card_look", why=triage.worded(texts, reasons)))
    options = [
        turn.texts.option(value) for value in ("approve", "request_changes", "reject", "full_plan")
    ]
    prompt = new_prompt(
        turn,
        "\n\n".join([*blocks, "\n".join([*notes, texts(closing)])]),
        options,
        lasts=CARD_DAYS * DAY,
    )
    card_id = await turn.services.database.read(_unused_id)
    prompt |= {"id": card_id, "resumes_on_expiry": True, "asides": ["full_plan"]}
    prompt["for_class"], prompt["for_student"] = for_class, bool(state.get("for_student"))
    picture = await calendar(saved.plan, texts)
    turn.replies.prompt_files[prompt["id"]] = (picture,)
    turn.write(versions.propose, saved, changes, prompt["id"], turn.now)
    if saved.class_id:
        prompt["answerer"], prompt["class_id"] = "", saved.class_id
        own = is_new and not state.get("for_student")
        if turn.chat.private and own and not turn.services.teaches(turn.student, saved.class_id):
            copy = turn.to_student("\n\n".join([*blocks, texts("plan_sent")]))
            turn.send(replace(copy, files=(picture,)))
    return Command(
        goto="await_decision", update=PlanState(prompt=prompt, version=saved.version, remarks=[])
    )


def _unused_id(sql: Connection) -> str:
    """One whose tag no waiting card has. Among 300 cards, two would share one in twenty times."""
    taken = {each[:4] for each in interrupts.open_cards(sql)}
    return next(each for each in iter(new_id, "") if each[:4] not in taken)


def nudge_later(turn: Turn, plan_id: str, number: int) -> None:
    nudge = timer_store.new(
        Purpose.CARD,
        Addressee(turn.student.id, turn.chat.key, turn.origin, turn.zone),
        id=new_id(),
        due_at=turn.now + NUDGE_DAYS * DAY,
        created_at=turn.now,
        text=CardPayload(plan_id, number).text,
    )
    turn.write(timer_store.add, nudge)


async def nudge_card(state: PlanState, runtime: Run) -> None:
    """Send an approval card again, if it is still the latest and nobody has answered it."""
    turn, database = runtime.context, runtime.context.services.database
    assert isinstance(turn.event, ReminderDue)
    nudge = await database.read(timer_store.get, turn.event.reminder_id)
    if nudge is None:
        return
    waiting = CardPayload.of(nudge)
    saved, earlier = await database.read(versions.with_plan, waiting.plan_id)
    if not saved or not saved.live or earlier[-1].version != waiting.version:
        return
    card = await database.read(interrupts.get, earlier[-1].prompt_id or "")
    if card and card.status == "open" and card.expires_at > turn.now:
        turn.language = card.prompt["language"]
        if len(alike := await database.read(_of_the_same_day, card, turn.zone)) > MAX_NUDGED:
            if alike[0] == card.id:
                line = Outgoing(turn.chat, turn.texts("cards_still_wait", count=len(alike)))
                await send.tell_tutors(turn, card.class_id or "", line)
            return
        until = turn.texts("card_still_waits", until=moment(card.expires_at, turn.zone))
        await send.send_prompt(
            turn, replace(card, prompt={**card.prompt, "text": f"{until}\n\n{card.prompt['text']}"})
        )


def _of_the_same_day(sql: Connection, card: StoredPrompt, zone: str) -> list[str]:
    """The ids of that day's open plan cards that went where this one did, oldest first."""

    def kind(each: StoredPrompt) -> tuple[bool, bool, str]:
        private = each.origin["chat"]["private"]
        return "about" in each.prompt, private, local_day(each.created_at, zone)

    cards = interrupts.open_in_classes(sql, [card.class_id or ""])
    return [each.id for each in cards if kind(each) == kind(card)]


FLOW = Flow(nodes={"nudge_card": nudge_card}, timers={Purpose.CARD: "nudge_card"}, state=PlanState)
