"""A draft goes to the class's tutors, who approve it, reject it or send it back with changes."""

import asyncio
import json
from dataclasses import replace
from typing import Literal

from langgraph.types import Command
from sqlalchemy import Connection

from adapters.messages import File, Outgoing, ReminderDue
from graph.documents import plan_summary as cards
from graph.documents.plan_calendar import calendar_png
from graph.documents.plan_export import plan_docx
from graph.intent.match_reply import choices
from graph.interrupts import console_replies as from_console
from graph.interrupts import send as asking
from graph.interrupts.console_replies import EDIT, EDIT_AND_APPROVE, FEEDBACK, tell_sender
from graph.interrupts.resume import supersede
from graph.plans import activate as adopting
from graph.plans.revise import rework
from graph.state import DAY, EXPIRED, TYPED, State
from graph.texts import Markdown, Texts, moment
from graph.turn import Run, Turn, new_id
from memory.messaging import interrupts as prompts
from memory.people import roster
from schedules.study_plans import manual_edits as retouching
from schedules.study_plans import plan_store as plans
from schedules.study_plans import versions
from schedules.study_plans.plan_store import Plan, Saved
from schedules.study_plans.versions import Version
from schedules.timers import timer_store as reminders
from schedules.timers.timer_store import Reminder

CARD_DAYS = 14
NUDGE_DAYS = 2
CHANGES_SECONDS = 3600
MAX_RESENT = 10

Card = Command[Literal["await_decision"]]


async def submit(state: State, runtime: Run) -> Command[Literal["await_decision", "await_consent"]]:
    """Put a new version to those who decide, in place of any that waits."""
    turn, plan_id = runtime.context, state["plan_id"]
    saved, earlier = await turn.services.database.read(_load, plan_id)
    class_id = saved.class_id if saved else state["wishes"]["class_id"] or None
    if class_id and turn.chat.private and not turn.taught and not state.get("consented"):
        # A subject that the materials do not know may be a private remark, misread as a subject.
        known = {topic["subject"] for topic in state["plan"]["topics"] if topic["source"]}
        known.update(saved.plan["subjects"] if saved else ())
        if not known.issuperset(subjects := state["plan"]["subjects"]):
            question = turn.texts("tutors_will_see", subjects=turn.texts.series(subjects))
            prompt = turn.prompt(question, [turn.option("send_it"), turn.option("cancel")])
            return Command(goto="await_consent", update=State(prompt=prompt))
    number = max([saved.version if saved else 0, *(each.version for each in earlier)]) + 1
    chat_key = saved.chat_key if saved else turn.chat.key
    proposed = Saved(plan_id, turn.student.id, class_id, chat_key, "waiting", number, state["plan"])
    for old in earlier[-1:]:
        turn.write(supersede, turn, old.prompt_id or "")
    nudge = Reminder(
        id=new_id(),
        person_id=turn.student.id,
        chat_key=turn.chat.key,
        origin=turn.origin,
        text=f"{plan_id}/{number}",
        plan_id=None,
        repeat=None,
        timezone=turn.zone,
        due_at=turn.now + NUDGE_DAYS * DAY,
        cancelled=False,
        created_at=turn.now,
        purpose="card",
    )
    turn.write(reminders.add, nudge)
    if turn.event.chat.key == turn.chat.key:
        turn.preface += state.get("remarks", [])
    elif remarks := state.get("remarks"):
        tell_sender(turn, "\n".join(remarks))
    card = await _show(turn, state, proposed, state["changes"], is_new=True)
    return Command(goto=card.goto, update=card.update)


async def take_consent(state: State, runtime: Run) -> Command[Literal["submit", "__end__"]]:
    if state["answer"]["value"] == "send_it":
        return Command(goto="submit", update=State(consented=True))
    runtime.context.say(runtime.context.texts("plan_cancelled"))
    return Command(goto="__end__")


async def take_decision(
    state: State, runtime: Run
) -> Command[Literal["await_changes", "submit", "__end__"]]:
    turn, answer, texts = runtime.context, state["answer"], runtime.context.texts
    value = answer["value"]
    saved, earlier = await turn.services.database.read(_load, state["plan_id"])
    latest = earlier[-1] if earlier else None
    if value == "full_plan":
        document = await asyncio.to_thread(plan_docx, state["plan"], texts, turn.student.name)
        reply = turn.to_sender(texts("full_plan_is", version=state["version"]))
        turn.send(replace(reply, files=(File.of("file", "plan.docx", document),)))
    elif not saved or saved.status not in plans.LIVE:
        if value != EXPIRED:
            tell_sender(turn, texts("plan_withdrawn"))
    elif latest and (latest.version != state["version"] or latest.status != "waiting"):
        if value != EXPIRED:
            tell_sender(turn, texts("older_version"))
    elif value == "request_changes":
        question = texts("which_changes", name=turn.student.name)
        prompt = turn.prompt(question, [turn.option("back")], "text", CHANGES_SECONDS)
        prompt["answerer"], prompt["resumes_on_expiry"] = answer["by"], True
        return Command(goto="await_changes", update=State(prompt=prompt))
    elif value in (FEEDBACK, TYPED):
        return Command(goto="submit", update=await _revised(turn, state, saved))
    elif value == EDIT:
        return Command(goto="submit", update=_edited(turn, state))
    elif value == EDIT_AND_APPROVE:
        state = state | _edited(turn, state) | State(version=state["version"] + 1)
        edited = replace(saved, status="waiting", version=state["version"], plan=state["plan"])
        turn.write(versions.propose, edited, state["changes"], None, turn.now)
        await _approve(turn, state, edited if saved.status == "waiting" else saved)
    elif value == "reject":
        turn.write(versions.decide, saved.id, state["version"], "rejected", answer["by"], turn.now)
        key = "plan_rejected" if saved.status == "waiting" else "change_rejected"
        verdict = texts(key, tutor=answer["by_name"], subjects=texts.series(saved.plan["subjects"]))
        own = answer["by"] == turn.student.id
        _announce(turn, texts("plan_cancelled") if own else verdict, "receipt_rejected")
        await from_console.note_on_cards(turn, saved.class_id, "decided_rejected")
    elif value == EXPIRED:
        await _expire(turn, state, saved)
    else:
        await _approve(turn, state, saved)
    return Command(goto="__end__")


async def take_changes(
    state: State, runtime: Run
) -> Command[Literal["submit", "await_decision", "__end__"]]:
    turn = runtime.context
    saved, earlier = await turn.services.database.read(_load, state["plan_id"])
    if not saved or (earlier and earlier[-1].version != state["version"]):
        if state["answer"]["value"] != EXPIRED:
            turn.send(turn.to_sender(turn.texts("older_version" if saved else "plan_withdrawn")))
        return Command(goto="__end__")
    if state["answer"]["value"] != TYPED:
        same = replace(saved, status="waiting", version=state["version"], plan=state["plan"])
        card = await _show(turn, state, same, state["changes"], is_new=False)
        return Command(goto=card.goto, update=card.update)
    return Command(goto="submit", update=await _revised(turn, state, saved))


async def _revised(turn: Turn, state: State, saved: Saved) -> State:
    old = (
        state["plan"]
        if state.get("for_class")
        else await adopting.up_to_date(turn, saved, state["plan"])
    )
    private = turn.event.chat.private and not turn.chat.private
    revision = await rework(turn, old, state["answer"]["text"], saved.class_id, private=private)
    changes = list(revision.lines)
    if from_console.came(turn):
        changes.append(turn.texts("decided_feedback", tutor=state["answer"]["by_name"]))
    if revision.changed and saved.status == "waiting" and retouching.by_hand(state["plan"]):
        changes.append(turn.texts("decided_edits_lost"))
    plan = revision.plan
    if not revision.changed:
        plan = {**state["plan"], "notes": plan["notes"]}
    return State(plan=plan, changes=changes, remarks=revision.remarks, consented=True)


def _edited(turn: Turn, state: State) -> State:
    answer = state["answer"]
    plan = retouching.applied(state["plan"], json.loads(answer["text"]))
    dates = [change.date for change in retouching.differences(state["plan"], plan)]
    days = turn.texts.series(dates[: cards.MAX_NAMED])
    if (rest := len(dates) - cards.MAX_NAMED) > 0:
        days = turn.texts.plain("and_more", some=days, count=rest)
    line = turn.texts("decided_edited", tutor=answer["by_name"], days=days)
    return State(plan=plan, changes=[line], consented=True)


async def nudge_card(state: State, runtime: Run) -> None:
    turn, database = runtime.context, runtime.context.services.database
    assert isinstance(turn.event, ReminderDue)
    nudge = await database.read(reminders.get, turn.event.reminder_id)
    plan_id, _, number = (nudge.text if nudge else "").partition("/")
    saved, earlier = await database.read(_load, plan_id)
    if not saved or saved.status not in plans.LIVE or str(earlier[-1].version) != number:
        return
    card = await database.read(prompts.get, earlier[-1].prompt_id or "")
    if card and card.status == "open" and card.expires_at > turn.now:
        turn.language = card.prompt["language"]
        until = turn.texts("card_still_waits", until=moment(card.expires_at, turn.zone))
        await asking.put(
            turn, replace(card, prompt={**card.prompt, "text": f"{until}\n\n{card.prompt['text']}"})
        )


async def pending(state: State, runtime: Run) -> None:
    turn, services = runtime.context, runtime.context.services
    known = await services.database.read(roster.all_classes)
    taught = [
        group.id
        for group in known
        if services.teaches(turn.student, group.id)
        and (turn.chat.private or group.id == turn.chat.key)
    ]
    if not taught:
        turn.say(turn.texts("pending_tutors_only"))
        return
    waiting = await services.database.read(prompts.open_in_classes, taught)
    showable = [card for card in waiting if turn.chat.private or not card.origin["chat"]["private"]]
    lines = [turn.texts("pending_count" if waiting else "pending_none", count=len(waiting))]
    if len(showable) < len(waiting):
        lines.append(turn.texts("pending_private", count=len(waiting) - len(showable)))
    if len(showable) > MAX_RESENT:
        lines.append(turn.texts("pending_oldest", count=MAX_RESENT))
    turn.say("\n".join(lines))
    for card in showable[:MAX_RESENT]:
        shown = await services.database.read(versions.on_card, card.id)
        files = (await _calendar(shown.plan, Texts(card.prompt["language"])),) if shown else ()
        turn.send(Outgoing(turn.chat, card.prompt["text"], choices=choices(card), files=files))


def _load(sql: Connection, plan_id: str) -> tuple[Saved | None, list[Version]]:
    return plans.get(sql, plan_id), versions.of(sql, plan_id)


async def _calendar(plan: Plan, texts: Texts) -> File:
    return File.of("photo", "calendar.png", await asyncio.to_thread(calendar_png, plan, texts))


async def _show(
    turn: Turn, state: State, saved: Saved, changes: list[str], *, is_new: bool
) -> Card:
    texts, for_class = turn.texts, state.get("for_class", False)
    name = texts.plain("whole_class") if for_class else turn.student.name
    title = texts(
        "card_title" if saved.version == 1 else "card_revised", name=name, version=saved.version
    )
    listed = Markdown("\n".join(f"- {line}" for line in changes))
    blocks = [f"{title}\n{cards.summary(texts, saved.plan, turn.zone)}"]
    blocks += [texts("card_changes", changes=listed)] if changes else []
    closing = (
        "card_for_class" if for_class else "card_for_tutors" if saved.class_id else "card_for_self"
    )
    options = [
        turn.option(value) for value in ("approve", "request_changes", "reject", "full_plan")
    ]
    prompt = turn.prompt("\n\n".join([*blocks, texts(closing)]), options, lasts=CARD_DAYS * DAY)
    prompt |= {"id": new_id(), "resumes_on_expiry": True, "asides": ["full_plan"]}
    calendar = await _calendar(saved.plan, texts)
    turn.prompt_files[prompt["id"]] = (calendar,)
    turn.write(versions.propose, saved, changes, prompt["id"], turn.now)
    if saved.class_id:
        prompt["answerer"], prompt["class_id"] = "", saved.class_id
        if turn.chat.private and is_new and not turn.services.teaches(turn.student, saved.class_id):
            copy = turn.to_student("\n\n".join([*blocks, texts("plan_sent")]))
            turn.send(replace(copy, files=(calendar,)))
    return Command(
        goto="await_decision", update=State(prompt=prompt, version=saved.version, remarks=[])
    )


async def _approve(turn: Turn, state: State, saved: Saved) -> None:
    answer, texts = state["answer"], turn.texts
    if state.get("for_class"):
        await adopting.assign(turn, saved, state["version"], answer["by"])
        return
    plan = await adopting.as_of_today(turn, saved, state["plan"])
    if plan is None:
        await _expire(turn, state, saved)
        return
    turn.write(versions.decide, saved.id, state["version"], "approved", answer["by"], turn.now)
    first = await adopting.put_in_force(turn, saved, state["version"], plan)
    own = answer["by"] == turn.student.id
    news = texts(
        "change_approved"
        if saved.status != "waiting"
        else "plan_approved_self"
        if own
        else "plan_approved",
        tutor=answer["by_name"],
        subjects=texts.series(plan["subjects"]),
        first=moment(first, turn.zone),
    )
    edits = state["changes"] if answer["value"] == EDIT_AND_APPROVE else []
    _announce(turn, "\n".join([news, *edits]), "receipt_approved")
    await from_console.note_on_cards(turn, saved.class_id, "decided_approved")


async def _expire(turn: Turn, state: State, saved: Saved) -> None:
    turn.write(versions.decide, saved.id, state["version"], "expired", None, turn.now)
    subjects = turn.texts.series(saved.plan["subjects"])
    turn.say(
        turn.texts(
            "plan_expired" if saved.status == "waiting" else "change_expired", subjects=subjects
        )
    )
    if saved.class_id and not turn.services.teaches(turn.student, saved.class_id):
        await asking.tell_tutors(
            turn,
            saved.class_id,
            Outgoing(turn.chat, turn.texts("receipt_expired", name=turn.student.name)),
        )


def _announce(turn: Turn, news: str, receipt: str) -> None:
    """Tell the student, and the tutor too if they decided somewhere else."""
    turn.say(news)
    if turn.event.chat.key != turn.chat.key:
        turn.send(turn.to_sender(turn.texts(receipt, name=turn.student.name)))


NODES = (submit, pending, nudge_card)
PAUSES = {
    "await_consent": take_consent,
    "await_decision": take_decision,
    "await_changes": take_changes,
}
