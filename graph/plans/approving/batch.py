"""Decides many waiting plans in one turn, which commits all of its decisions or none.

A plan is fitted around its student's other plans as they are stored. So a student's second plan,
and a plan that a tutor set, are left for a turn that follows this one.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection

from adapters.messages import Chat
from graph.context import background
from graph.context.turn import Run, Turn
from graph.documents import plan_summary
from graph.flow import Flow
from graph.interrupts.actions import answering
from graph.interrupts.options import may_answer
from graph.interrupts.resume import Overtaken
from graph.plans.approving import batch_news
from graph.plans.approving.batch_news import News
from graph.plans.running import activate
from graph.state import Answer, CommonState
from memory.messaging import interrupts, outbox
from memory.messaging.interrupts import StoredPrompt
from memory.people import roster
from schedules.study_plans import plan_store, versions
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.versions import Standing

MAX_AT_ONCE = 500

Verdict = Literal["approve", "reject"]
# Why a version cannot be decided. One that is `taken` has another tutor's answer under way.
Bar = Literal["changed", "withdrawn", "decided", "expired", "taken"]


class Pick(NamedTuple):
    """A decision on one exact version. In a flow's state it is a plain list."""

    plan_id: str
    version: int
    verdict: Verdict


class BatchState(CommonState, total=False):
    picks: list[list[Any]]
    # From the console, which has checked their rights: the tutor's id and name.
    decider: list[str]
    # For the receipt: by what became of them, the names of the students so far.
    fates: dict[str, list[str]]


@dataclass(frozen=True, slots=True)
class _Open:
    pick: Pick
    card: StoredPrompt
    name: str


def start(picks: Sequence[Pick]) -> BatchState:
    return BatchState(flow="decide_cards", picks=[list(pick) for pick in picks])


def is_set_by_tutor(card: StoredPrompt) -> bool:
    """Such a plan has news of its own for its students, so its own flow decides it."""
    return plan_summary.is_for_class(card.prompt) or bool(card.prompt.get("for_student"))


def bar_to(standing: Standing | None, card: StoredPrompt | None, now: float) -> Bar | None:
    if standing is None or standing.status == "stopped":
        return "withdrawn"
    if standing.status == "superseded":
        return "changed"
    if standing.status != "waiting":
        return "expired" if standing.status == "expired" else "decided"
    if not standing.live:
        return "withdrawn"
    if card is None or card.expires_at <= now:
        return "expired"
    return None if card.status == "open" else "taken"


async def decide_cards(state: BatchState, runtime: Run) -> None:
    turn, console = runtime.context, "decider" in state
    read = turn.services.database.read
    # The receipt names students, so it stays out of the tutor's history.
    turn.log.unlogged = True
    fates = {fate: list(names) for fate, names in state.get("fates", {}).items()}
    picks = [Pick(*each) for each in state["picks"]]
    found = await read(_still_open, turn, picks, fates, console=console)
    own = [each for each in found if not is_set_by_tutor(each.card)]
    if console or (own and (len(found) > 1 or fates)):
        now = list({each.card.owner_id: each for each in reversed(own)}.values())[::-1]
        by, by_name = state.get("decider") or [turn.student.id, turn.event.sender.name]
        news = await _decide(turn, now, fates, by, by_name, console=console)
        if not console and len(now) == len(own):
            batch_news.send_receipt(turn, fates)
            fates = {}
        await batch_news.tell_students(turn, news, by_name)
        # Last, so that the edits do not hold up the messages.
        turn.write(_close_buttons, turn, [each.card.id for each in news])
    else:
        batch_news.send_receipt(turn, fates)
        fates, now = {}, found[:1]
        turn.later += [answering(turn, each.card.id, each.pick.verdict, "") for each in now]
    done = {each.pick for each in now}
    if rest := [each.pick for each in (own if console else found) if each.pick not in done]:
        decider = {"decider": state["decider"]} if console else {}
        background.start(turn, {**start(rest), **decider, "fates": fates})


def _still_open(
    sql: Connection, turn: Turn, picks: list[Pick], fates: dict[str, list[str]], *, console: bool
) -> list[_Open]:
    """The picks that the sender can decide now. The rest are added to `fates`."""
    known = versions.standings(sql, {pick.plan_id for pick in picks})
    cards = interrupts.several(sql, [each.prompt_id for each in known.values() if each.prompt_id])
    people = roster.profiles(sql, {each.person_id for each in known.values()})
    found = []
    for pick in dict.fromkeys(picks):
        standing = known.get((pick.plan_id, pick.version))
        card = cards.get(standing.prompt_id or "") if standing else None
        name = people[standing.person_id].name if standing else ""
        if card and plan_summary.is_for_class(card.prompt):
            name = turn.texts.plain("whole_class")
        if card and not (console or may_answer(turn.services, turn.student, card)):
            fates.setdefault("not_yours", []).append("")
        elif bar := bar_to(standing, card, turn.now):
            fates.setdefault(bar, []).append(name)
        elif card:
            found.append(_Open(pick, card, name))
    return found


async def _decide(
    turn: Turn,
    chosen: list[_Open],
    fates: dict[str, list[str]],
    by: str,
    by_name: str,
    *,
    console: bool,
) -> list[News]:
    read = turn.services.database.read
    fitted = {each.pick: await _fitted(turn, each) for each in chosen}
    # Fitting hundreds of plans takes seconds, in which some may have been answered.
    chosen = await read(_still_open, turn, list(fitted), fates, console=console)
    news = []
    for each in chosen:
        if (ready := fitted[each.pick]) is None:
            fates.setdefault("taken", []).append(each.name)
            continue
        (theirs, saved, plan), (_, number, verdict) = ready, each.pick
        fate = "rejected" if verdict == "reject" else "approved" if plan else "expired"
        answer = Answer(value=verdict, text="", by=by, by_name=by_name)
        turn.write(_claim, each, saved, turn.event.key, answer)
        decider = None if fate == "expired" else by
        turn.write(versions.decide, saved.id, number, fate, decider, turn.now)
        first = await activate.activate_plan(theirs, saved, number, plan) if plan else 0
        fates.setdefault(fate, []).append(each.name)
        subjects = (plan or saved.plan)["subjects"]
        news.append(News(theirs, each.card, saved, fate, subjects, first))
    return news


async def _fitted(turn: Turn, chosen: _Open) -> tuple[Turn, SavedPlan, Plan | None] | None:
    """The student's side of the turn, their plan, and the version as it would start today."""
    card, plan_id = chosen.card, chosen.pick.plan_id
    student, saved, version = await turn.services.database.read(
        lambda sql: (
            roster.profile(sql, card.owner_id),
            plan_store.get(sql, plan_id),
            versions.on_card(sql, card.id),
        )
    )
    if saved is None or version is None:
        return None
    theirs = turn.on_behalf_of(student, Chat(**card.origin["chat"]), card.prompt["language"])
    if chosen.pick.verdict == "reject":
        return theirs, saved, None
    return theirs, saved, await activate.as_of_today(theirs, saved, version.plan)


def _claim(
    sql: Connection, chosen: _Open, saved: SavedPlan, event_key: str, answer: Answer
) -> None:
    won = interrupts.close(sql, chosen.card.id, event_key, "answered", answer)
    if not won or not versions.standings(sql, [saved.id])[saved.id, chosen.pick.version].live:
        raise Overtaken
    interrupts.drop_checkpoint(sql, chosen.card.id)


def _close_buttons(sql: Connection, turn: Turn, card_ids: Collection[str]) -> None:
    for card_id in card_ids:
        turn.replies.chats.update(outbox.close_buttons(sql, card_id, turn.now))


FLOW = Flow(nodes={"decide_cards": decide_cards}, state=BatchState)
