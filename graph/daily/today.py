"""The node for due reminders and pushes, /today, and a student's answer to the day's tasks."""

import math
from functools import partial
from typing import Literal

from langgraph.types import Command

from adapters.messages import ReminderDue
from graph.context.acknowledge import acknowledge
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show, visible_scope
from graph.daily import agenda, push, push_options, task_list, work_due
from graph.daily.agenda import RunningPlan
from graph.daily.recording import record_day
from graph.daily.state import DayState, Share
from graph.documents import plan_summary
from graph.flow import Flow
from graph.plans.state import PlanState
from graph.school_year import days_off
from graph.texts import Texts, moment
from graph.weeks.shown import as_shown
from knowledge.threads import PLANNING
from schedules.progress import mistake_book
from schedules.study_plans import catch_up, plan_store, versions
from schedules.timers import class_pushes, push_policy, timer_store
from schedules.timers.purposes import Purpose

# Snoozes end on a quarter hour, so that classmates who snooze share the next message.
SNOOZE_STEP = 900

Exit = Command[Literal["await_done", "__end__"]]


async def due(state: DayState, runtime: Run) -> Exit:
    turn, event = runtime.context, runtime.context.event
    assert isinstance(event, ReminderDue)
    reminder = await turn.services.database.read(timer_store.get, event.reminder_id)
    if reminder and reminder.purpose == Purpose.REPLAN:
        await _propose(
            turn, reminder.plan_id or "", push_policy.local_day(turn.now, reminder.timezone)
        )
    elif event.together or (reminder and reminder.plan_id):
        if update := await push.push(turn, event):
            return Command(goto="await_done", update=update)
    elif reminder and not reminder.cancelled:
        remind(turn, reminder, event.due_at)
    return Command(goto="__end__")


def remind(turn: Turn, reminder: timer_store.Reminder, due_at: float) -> None:
    lines = [turn.texts("reminder" if reminder.text else "reminder_bare", text=reminder.text)]
    if turn.now - due_at > push.LATE_SECONDS:
        lines.append(turn.texts("late", due=moment(due_at, reminder.timezone)))
    turn.say("\n".join(lines))


async def today(state: DayState, runtime: Run) -> Exit:
    turn = runtime.context
    texts, date = turn.texts, str(turn.local_now.date())
    courses = await turn.services.database.read(
        lambda sql: agenda.caught_up(agenda.load(sql, turn.student.id, date))
    )
    here = [each for each in courses if may_show(turn.chat, each.saved.chat_key)]
    agenda.save_caught_up(turn, here)
    undone = [
        each
        for each in here
        if each.saved.status == "active" and each.day and each.outcome != "done"
    ]
    until = {turn.student.id: mistake_book.day_end(turn.now, turn.zone)}
    chat_key = visible_scope(turn.chat)
    (reviews,) = (
        await turn.services.database.read(mistake_book.count_due, until, chat_key)
    ).values()
    blocks = (
        [agenda.for_one(texts, agenda.with_reviews(undone, courses, reviews))] if undone else []
    )
    blocks += filter(None, (_at_rest(texts, each) for each in here if each not in undone))
    work = await turn.services.database.read(
        work_due.shown_in, turn.chat, turn.student.id, turn.now
    )
    blocks += filter(None, [work_due.listing(texts, work, turn.now, turn.zone)])
    turn.replies.preface += days_off.why_free(turn, [each.saved for each in here])
    if undone:
        _, update = push.offer(turn, "\n\n".join(blocks), {turn.student.id: undone})
        return Command(goto="await_done", update=update)
    if reviews:
        turn.replies.notes.append(texts("book_due", count=reviews))
    turn.say("\n\n".join(blocks) or texts("today_no_plan"))
    return Command(goto="__end__")


def _at_rest(texts: Texts, course: RunningPlan) -> str:
    plan, status = course.saved.plan, course.saved.status
    subjects = texts.series(plan["subjects"])
    if class_pushes.is_held(course.saved, course.today):
        return texts("today_class_paused", subjects=subjects)
    if status != "active":
        return texts(f"today_{status}", subjects=subjects)
    if course.day:
        return texts("today_done", subjects=subjects)
    if day := next((day for day in plan["days"] if day["date"] > course.today), None):
        tasks = task_list.in_full(texts, as_shown(texts, plan, day)["tasks"])
        return texts("today_free", subjects=subjects, day=texts.day(day["date"]), tasks=tasks)
    return ""


async def take_done(state: DayState, runtime: Run) -> Command[Literal["__end__"]]:
    turn, outcome = runtime.context, state["answer"]["value"]
    turn.language = turn.student.language or turn.language
    if outcome == push.PROGRESS:
        turn.later.append(DayState(flow="progress"))
        return Command(goto="__end__")
    if outcome == push_options.START:
        turn.later.append(DayState(flow="start_tasks", pressed=True))
        return Command(goto="__end__")
    # A flow that paused before an upgrade has no `pushes`.
    shares = state.get("pushes") or {
        turn.student.id: Share(day=state["day"], plan_ids=state["plan_ids"])
    }
    day, plan_ids = shares[turn.student.id]["day"], shares[turn.student.id]["plan_ids"]
    live = await turn.services.database.read(agenda.load, turn.student.id, day)
    courses = [each for each in live if each.saved.id in plan_ids]
    # A whole class may answer a push that they share in the same way.
    refuse = partial(acknowledge, turn, reacts=False) if len(shares) > 1 else turn.say
    if not courses:
        refuse(turn.texts("push_plan_over"))
    elif outcome == "snooze":
        if refusal := _snooze(turn, courses[0]):
            refuse(refusal)
    else:
        lines = dict.fromkeys(record_day(turn, each, outcome) for each in courses)
        # A student's own push from 0.1.0, which has no Start, is answered as it was then.
        if len(shares) == 1 and push_options.START not in dict(state["prompt"]["options"]):
            turn.say("\n".join(lines))
        else:
            acknowledge(turn, "\n".join(lines))
    return Command(goto="__end__")


def _snooze(turn: Turn, course: RunningPlan) -> str:
    """Returns why it cannot be done, or ""."""
    if course.push is None:
        return turn.texts("push_plan_over")
    zone = course.push.timezone
    at = math.ceil((turn.now + push_policy.HOUR) / SNOOZE_STEP) * SNOOZE_STEP
    allowed = push_policy.first_allowed(turn.student.options, zone, at)
    if push_policy.local_day(allowed, zone) != push_policy.local_day(turn.now, zone):
        return turn.texts("snooze_too_late")
    turn.write(timer_store.add, push_policy.once(course.push, Purpose.SNOOZE, allowed, allowed))
    acknowledge(turn, turn.texts("snoozed", when=moment(allowed, zone)))
    return ""


async def _propose(turn: Turn, plan_id: str, date: str) -> None:
    """Ask the tutor for more time for lessons that no longer fit, once per approved version."""
    live = await turn.services.database.read(agenda.load, turn.student.id, date)
    course = next((each for each in live if each.saved.id == plan_id), None)
    if course is None or not course.saved.plan.get("owed") or course.saved.plan.get("tutor_asked"):
        return
    history = await turn.services.database.read(versions.of, plan_id)
    if any(each.status == "waiting" for each in history):
        return  # A new version would replace that change. The next catching up asks again.
    plan, texts = course.saved.plan, turn.texts
    busy = plan_store.minutes_by_date([each.saved for each in live], but=plan_id)
    wider = await PLANNING.run(catch_up.stretch, plan, course.outcomes, date, busy)
    turn.write(plan_store.amend, plan_id, {"tutor_asked": True})
    titles = list(dict.fromkeys(task["title"] for task in plan["owed"]))
    if wider is None:
        # They would not fit even in longer days, so propose leaving them out.
        wider = {**plan, "owed": []}
        wider.pop("tutor_asked", None)
        change = texts("behind_dropped", topics=texts.series(titles[:6]))
    elif wider["limits"]["end"] != plan["limits"]["end"]:
        change = texts("change_end", old=plan["limits"]["end"], new=wider["limits"]["end"])
    else:
        old, new = (plan_summary.minutes(texts, each["limits"]) for each in (plan, wider))
        change = texts("change_minutes", old=old, new=new)
    changes: list[str] = [texts("behind_reason", count=len(titles)), change]
    turn.later.append(PlanState(flow="submit", plan_id=plan_id, plan=wider, changes=changes))


FLOW = Flow(
    nodes={"today": today, "due": due, "take_done": take_done},
    pauses={"await_done": "take_done"},
    timers=dict.fromkeys((*push_policy.SENT_TOGETHER, Purpose.REPLAN), "due"),
    state=DayState,
)
