"""A draft goes to the class's tutors, who approve it, reject it or send it back with changes."""

import json
from dataclasses import replace
from typing import Literal

from langgraph.types import Command
from sqlalchemy import Connection

from adapters.messages import Chat, File, Outgoing, ReminderDue
from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.documents import plan_calendar, plan_export, plan_summary
from graph.flow import Flow
from graph.interrupts import console_replies, send
from graph.interrupts.console_replies import EDIT, EDIT_AND_APPROVE, FEEDBACK, tell_sender
from graph.interrupts.options import choices, may_answer
from graph.interrupts.prompt import new_prompt
from graph.interrupts.resume import supersede
from graph.plans import activate
from graph.plans.revise import rework
from graph.plans.state import PlanState
from graph.state import DAY, EXPIRED, TYPED
from graph.texts import Markdown, Texts, moment
from knowledge.threads import DOCUMENTS
from memory.messaging import interrupts
from memory.people import roster
from schedules.study_plans import manual_edits, plan_store, versions
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.versions import Version
from schedules.timers import timer_store
from schedules.timers.purposes import CardPayload, Purpose
from schedules.timers.timer_store import Addressee

CARD_DAYS = 14
NUDGE_DAYS = 2
CHANGES_SECONDS = 3600
MAX_RESENT = 10

Card = Command[Literal["await_decision"]]


async def submit(
    state: PlanState, runtime: Run
) -> Command[Literal["await_decision", "await_consent", "__end__"]]:
    """Send a new version for approval, replacing any version that is still waiting."""
    turn, plan_id = runtime.context, state["plan_id"]
    saved, earlier = await turn.services.database.read(_load, plan_id)
    class_id = saved.class_id if saved else state["wishes"]["class_id"] or None
    group = await turn.services.database.read(roster.get_class, class_id or "")
    if group and group.guest and turn.chat.private:
        # A guest group's admins get nothing from a private chat.
        if saved and saved.chat_key == group.id:
            turn.say(turn.texts("guest_plan_in_group", group=group.title or group.id))
            return Command(goto="__end__")
        class_id = None
    if class_id and turn.chat.private and not turn.taught and not state.get("consented"):
        # A subject that the materials do not know may be a private remark, misread as a subject.
        known = {topic["subject"] for topic in state["plan"]["topics"] if topic["source"]}
        known.update(saved.plan["subjects"] if saved else ())
        if not known.issuperset(subjects := state["plan"]["subjects"]):
            question = turn.texts("tutors_will_see", subjects=turn.texts.series(subjects))
            prompt = new_prompt(
                turn, question, [turn.texts.option("send_it"), turn.texts.option("cancel")]
            )
            return Command(goto="await_consent", update=PlanState(prompt=prompt))
    number = max([saved.version if saved else 0, *(each.version for each in earlier)]) + 1
    chat_key = saved.chat_key if saved else turn.chat.key
    proposed = SavedPlan(
        plan_id, turn.student.id, class_id, chat_key, "waiting", number, state["plan"]
    )
    for old in earlier[-1:]:
        turn.write(supersede, turn, old.prompt_id or "")
    nudge = timer_store.new(
        Purpose.CARD,
        Addressee(turn.student.id, turn.chat.key, turn.origin, turn.zone),
        id=new_id(),
        due_at=turn.now + NUDGE_DAYS * DAY,
        created_at=turn.now,
        text=CardPayload(plan_id, number).text,
    )
    turn.write(timer_store.add, nudge)
    if turn.event.chat.key == turn.chat.key:
        turn.replies.preface += state.get("remarks", [])
    elif remarks := state.get("remarks"):
        tell_sender(turn, "\n".join(remarks))
    card = await _show(turn, state, proposed, state["changes"], is_new=True)
    return Command(goto=card.goto, update=card.update)


async def take_consent(state: PlanState, runtime: Run) -> Command[Literal["submit", "__end__"]]:
    if state["answer"]["value"] == "send_it":
        return Command(goto="submit", update=PlanState(consented=True))
    runtime.context.say(runtime.context.texts("plan_cancelled"))
    return Command(goto="__end__")


async def take_decision(
    state: PlanState, runtime: Run
) -> Command[Literal["await_changes", "submit", "__end__"]]:
    turn, answer, texts = runtime.context, state["answer"], runtime.context.texts
    value = answer["value"]
    saved, earlier = await turn.services.database.read(_load, state["plan_id"])
    latest = earlier[-1] if earlier else None
    if value == "full_plan":
        document = await DOCUMENTS.run(
            plan_export.plan_docx, state["plan"], texts, turn.student.name
        )
        reply = turn.replies.to_sender(texts("full_plan_is", version=state["version"]))
        turn.send(replace(reply, files=(File.of("file", "plan.docx", document),)))
    elif not saved or saved.status not in plan_store.LIVE:
        if value != EXPIRED:
            tell_sender(turn, texts("plan_withdrawn"))
    elif latest and (latest.version != state["version"] or latest.status != "waiting"):
        if value != EXPIRED:
            tell_sender(turn, texts("older_version"))
    elif value == "request_changes":
        question = texts("which_changes", name=turn.student.name)
        prompt = new_prompt(turn, question, [turn.texts.option("back")], "text", CHANGES_SECONDS)
        prompt["answerer"], prompt["resumes_on_expiry"] = answer["by"], True
        if saved.class_id and answer["by"] != turn.student.id:
            prompt["as_tutor_of"] = saved.class_id
        return Command(goto="await_changes", update=PlanState(prompt=prompt))
    elif value in (FEEDBACK, TYPED):
        return Command(goto="submit", update=await _revised(turn, state, saved))
    elif value == EDIT:
        return Command(goto="submit", update=_edited(turn, state))
    elif value == EDIT_AND_APPROVE:
        state = state | _edited(turn, state) | PlanState(version=state["version"] + 1)
        edited = replace(saved, status="waiting", version=state["version"], plan=state["plan"])
        turn.write(versions.propose, edited, state["changes"], None, turn.now)
        await _approve(turn, state, edited if saved.status == "waiting" else saved)
    elif value == "reject":
        turn.write(versions.decide, saved.id, state["version"], "rejected", answer["by"], turn.now)
        key = "plan_rejected" if saved.status == "waiting" else "change_rejected"
        verdict = texts(key, tutor=answer["by_name"], subjects=texts.series(saved.plan["subjects"]))
        own = answer["by"] == turn.student.id
        _announce(turn, texts("plan_cancelled") if own else verdict, "receipt_rejected")
        await console_replies.note_on_cards(turn, saved.class_id, "decided_rejected")
    elif value == EXPIRED:
        await _expire(turn, state, saved)
    else:
        await _approve(turn, state, saved)
    return Command(goto="__end__")


async def take_changes(
    state: PlanState, runtime: Run
) -> Command[Literal["submit", "await_decision", "__end__"]]:
    turn = runtime.context
    saved, earlier = await turn.services.database.read(_load, state["plan_id"])
    if not saved or (earlier and earlier[-1].version != state["version"]):
        if state["answer"]["value"] != EXPIRED:
            turn.send(
                turn.replies.to_sender(turn.texts("older_version" if saved else "plan_withdrawn"))
            )
        return Command(goto="__end__")
    if state["answer"]["value"] != TYPED:
        same = replace(saved, status="waiting", version=state["version"], plan=state["plan"])
        card = await _show(turn, state, same, state["changes"], is_new=False)
        return Command(goto=card.goto, update=card.update)
    return Command(goto="submit", update=await _revised(turn, state, saved))


async def _revised(turn: Turn, state: PlanState, saved: SavedPlan) -> PlanState:
    old = (
        state["plan"]
        if state.get("for_class")
        else await activate.up_to_date(turn, saved, state["plan"])
    )
    private = turn.event.chat.private and not turn.chat.private
    revision = await rework(turn, old, state["answer"]["text"], saved.class_id, private=private)
    changes = list(revision.lines)
    if console_replies.is_from_console(turn):
        changes.append(turn.texts("decided_feedback", tutor=state["answer"]["by_name"]))
    if revision.changed and saved.status == "waiting" and manual_edits.by_hand(state["plan"]):
        changes.append(turn.texts("decided_edits_lost"))
    plan = revision.plan
    if not revision.changed:
        plan = {**state["plan"], "notes": plan["notes"]}
    return PlanState(plan=plan, changes=changes, remarks=revision.remarks, consented=True)


def _edited(turn: Turn, state: PlanState) -> PlanState:
    answer = state["answer"]
    plan = manual_edits.applied(state["plan"], json.loads(answer["text"]))
    dates = [change.date for change in manual_edits.differences(state["plan"], plan)]
    days = turn.texts.series(dates[: plan_summary.MAX_NAMED])
    if (rest := len(dates) - plan_summary.MAX_NAMED) > 0:
        days = turn.texts.plain("and_more", some=days, count=rest)
    line = turn.texts("decided_edited", tutor=answer["by_name"], days=days)
    return PlanState(plan=plan, changes=[line], consented=True)


async def nudge_card(state: PlanState, runtime: Run) -> None:
    """Send an approval card again, if it is still the latest and nobody has answered it."""
    turn, database = runtime.context, runtime.context.services.database
    assert isinstance(turn.event, ReminderDue)
    nudge = await database.read(timer_store.get, turn.event.reminder_id)
    if nudge is None:
        return
    waiting = CardPayload.of(nudge)
    saved, earlier = await database.read(_load, waiting.plan_id)
    if not saved or saved.status not in plan_store.LIVE or earlier[-1].version != waiting.version:
        return
    card = await database.read(interrupts.get, earlier[-1].prompt_id or "")
    if card and card.status == "open" and card.expires_at > turn.now:
        turn.language = card.prompt["language"]
        until = turn.texts("card_still_waits", until=moment(card.expires_at, turn.zone))
        await send.send_prompt(
            turn, replace(card, prompt={**card.prompt, "text": f"{until}\n\n{card.prompt['text']}"})
        )


async def pending(state: PlanState, runtime: Run) -> None:
    turn, services = runtime.context, runtime.context.services
    known = await services.database.read(roster.all_classes)
    taught = [
        group.id
        for group in known
        if services.approves(turn.student, group.id)
        and (turn.chat.key == group.id if group.guest else may_show(turn.chat, group.id))
    ]
    if not taught:
        turn.say(turn.texts("pending_tutors_only"))
        return
    waiting = await services.database.read(interrupts.open_in_classes, taught)
    waiting = [card for card in waiting if may_answer(services, turn.student, card)]
    showable = [card for card in waiting if may_show(turn.chat, Chat(**card.origin["chat"]).key)]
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


def _load(sql: Connection, plan_id: str) -> tuple[SavedPlan | None, list[Version]]:
    return plan_store.get(sql, plan_id), versions.of(sql, plan_id)


async def _calendar(plan: Plan, texts: Texts) -> File:
    return File.of(
        "photo", "calendar.png", await DOCUMENTS.run(plan_calendar.calendar_png, plan, texts)
    )


async def _show(
    turn: Turn, state: PlanState, saved: SavedPlan, changes: list[str], *, is_new: bool
) -> Card:
    texts, for_class = turn.texts, state.get("for_class", False)
    name = texts.plain("whole_class") if for_class else turn.student.name
    title = texts(
        "card_title" if saved.version == 1 else "card_revised", name=name, version=saved.version
    )
    listed = Markdown("\n".join(f"- {line}" for line in changes))
    blocks = [f"{title}\n{plan_summary.summary(texts, saved.plan, turn.zone)}"]
    blocks += [texts("card_changes", changes=listed)] if changes else []
    closing = (
        "card_for_class" if for_class else "card_for_tutors" if saved.class_id else "card_for_self"
    )
    options = [
        turn.texts.option(value) for value in ("approve", "request_changes", "reject", "full_plan")
    ]
    prompt = new_prompt(
        turn, "\n\n".join([*blocks, texts(closing)]), options, lasts=CARD_DAYS * DAY
    )
    prompt |= {"id": new_id(), "resumes_on_expiry": True, "asides": ["full_plan"]}
    prompt["for_class"] = for_class
    calendar = await _calendar(saved.plan, texts)
    turn.replies.prompt_files[prompt["id"]] = (calendar,)
    turn.write(versions.propose, saved, changes, prompt["id"], turn.now)
    if saved.class_id:
        prompt["answerer"], prompt["class_id"] = "", saved.class_id
        if turn.chat.private and is_new and not turn.services.teaches(turn.student, saved.class_id):
            copy = turn.to_student("\n\n".join([*blocks, texts("plan_sent")]))
            turn.send(replace(copy, files=(calendar,)))
    return Command(
        goto="await_decision", update=PlanState(prompt=prompt, version=saved.version, remarks=[])
    )


async def _approve(turn: Turn, state: PlanState, saved: SavedPlan) -> None:
    answer, texts = state["answer"], turn.texts
    if state.get("for_class"):
        await activate.assign(turn, saved, state["version"], answer["by"])
        return
    plan = await activate.as_of_today(turn, saved, state["plan"])
    if plan is None:
        await _expire(turn, state, saved)
        return
    turn.write(versions.decide, saved.id, state["version"], "approved", answer["by"], turn.now)
    first = await activate.activate_plan(turn, saved, state["version"], plan)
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
    await console_replies.note_on_cards(turn, saved.class_id, "decided_approved")


async def _expire(turn: Turn, state: PlanState, saved: SavedPlan) -> None:
    turn.write(versions.decide, saved.id, state["version"], "expired", None, turn.now)
    subjects = turn.texts.series(saved.plan["subjects"])
    turn.say(
        turn.texts(
            "plan_expired" if saved.status == "waiting" else "change_expired", subjects=subjects
        )
    )
    if saved.class_id and not turn.services.approves(turn.student, saved.class_id):
        await send.tell_tutors(
            turn,
            saved.class_id,
            Outgoing(turn.chat, turn.texts("receipt_expired", name=turn.student.name)),
        )


def _announce(turn: Turn, news: str, receipt: str) -> None:
    """Tell the student, and the tutor too if they decided somewhere else."""
    turn.say(news)
    if turn.event.chat.key != turn.chat.key:
        turn.send(turn.replies.to_sender(turn.texts(receipt, name=turn.student.name)))


FLOW = Flow(
    nodes={
        "submit": submit,
        "pending": pending,
        "nudge_card": nudge_card,
        "take_consent": take_consent,
        "take_decision": take_decision,
        "take_changes": take_changes,
    },
    pauses={
        "await_consent": "take_consent",
        "await_decision": "take_decision",
        "await_changes": "take_changes",
    },
    timers={Purpose.CARD: "nudge_card"},
    state=PlanState,
)
