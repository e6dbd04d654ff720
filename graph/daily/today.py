"""What falls due, /today, and a student's answer to the day's tasks."""

import asyncio
import math
from typing import Literal

from langgraph.types import Command

from adapters.messages import ReminderDue
from graph.daily import agenda
from graph.daily import push as pushing
from graph.daily.agenda import Course
from graph.documents import plan_summary as cards
from graph.state import State
from graph.texts import Texts, moment
from graph.turn import Run, Turn
from schedules.progress import mistake_book as mistakes
from schedules.progress import plan_progress as standing
from schedules.study_plans import catch_up as catching_up
from schedules.study_plans import plan_store as plans
from schedules.timers import push_policy as pushes
from schedules.timers import timer_store as reminders

# Snoozes end on a quarter hour, so that a group's come back as one message.
SNOOZE_STEP = 900

Exit = Command[Literal["await_done", "__end__"]]


async def due(state: State, runtime: Run) -> Exit:
    turn, event = runtime.context, runtime.context.event
    assert isinstance(event, ReminderDue)
    reminder = await turn.services.database.read(reminders.get, event.reminder_id)
    if reminder and reminder.purpose == "replan":
        await _propose(turn, reminder.plan_id or "", pushes.local_day(turn.now, reminder.timezone))
    elif event.together or (reminder and reminder.plan_id):
        if update := await pushing.push(turn, event):
            return Command(goto="await_done", update=update)
    elif reminder and not reminder.cancelled:
        remind(turn, reminder, event.due_at)
    return Command(goto="__end__")


def remind(turn: Turn, reminder: reminders.Reminder, due_at: float) -> None:
    lines = [turn.texts("reminder" if reminder.text else "reminder_bare", text=reminder.text)]
    if turn.now - due_at > pushing.LATE_SECONDS:
        lines.append(turn.texts("late", due=moment(due_at, reminder.timezone)))
    turn.say("\n".join(lines))


async def today(state: State, runtime: Run) -> Exit:
    turn = runtime.context
    texts, date = turn.texts, str(turn.local_now.date())
    courses = await turn.services.database.read(
        lambda sql: agenda.caught_up(agenda.load(sql, turn.student.id, date))
    )
    here = [each for each in courses if turn.may_show(each.saved.chat_key)]
    agenda.keep(turn, here)
    undone = [
        each
        for each in here
        if each.saved.status == "active" and each.day and each.outcome != "done"
    ]
    until = {turn.student.id: mistakes.day_end(turn.now, turn.zone)}
    chat_key = "" if turn.chat.private else turn.chat.key
    (reviews,) = (await turn.services.database.read(mistakes.count_due, until, chat_key)).values()
    blocks = (
        [agenda.for_one(texts, agenda.with_reviews(undone, courses, reviews))] if undone else []
    )
    blocks += filter(None, (_at_rest(texts, each) for each in here if each not in undone))
    if undone:
        _, update = pushing.offer(turn, "\n\n".join(blocks), {turn.student.id: undone})
        return Command(goto="await_done", update=update)
    if reviews:
        turn.postscript.append(texts("book_due", count=reviews))
    turn.say("\n\n".join(blocks) or texts("today_no_plan"))
    return Command(goto="__end__")


def _at_rest(texts: Texts, course: Course) -> str:
    plan, status = course.saved.plan, course.saved.status
    subjects = texts.series(plan["subjects"])
    if status != "active":
        return texts(f"today_{status}", subjects=subjects)
    if course.day:
        return texts("today_done", subjects=subjects)
    if day := next((day for day in plan["days"] if day["date"] > course.today), None):
        tasks = cards.tasks(texts, day, sources=True)
        return texts("today_free", subjects=subjects, day=texts.day(day["date"]), tasks=tasks)
    return ""


async def take_done(state: State, runtime: Run) -> Command[Literal["__end__"]]:
    turn, outcome = runtime.context, state["answer"]["value"]
    turn.language = turn.student.language or turn.language
    if outcome == pushing.PROGRESS:
        turn.later.append(State(flow="progress"))
        return Command(goto="__end__")
    # A flow that paused before an upgrade has no `pushes`.
    shares = state.get("pushes") or {turn.student.id: state}
    day, plan_ids = shares[turn.student.id]["day"], shares[turn.student.id]["plan_ids"]
    live = await turn.services.database.read(agenda.load, turn.student.id, day)
    courses = [each for each in live if each.saved.id in plan_ids]
    if not courses:
        reply: str = turn.texts("push_plan_over")
    elif outcome == "snooze":
        reply = _snooze(turn, courses[0])
    else:
        reply = "\n".join(dict.fromkeys(record_day(turn, each, outcome) for each in courses))
    # The toast is enough for a press on a message that a whole class shares.
    if len(shares) == 1 or turn.event.kind != "press":
        turn.say(reply)
    return Command(goto="__end__")


def record_day(turn: Turn, course: Course, outcome: str) -> str:
    texts, day, days = turn.texts, course.today, course.saved.plan["days"]
    turn.write(plans.record, course.saved.id, day, outcome, turn.now)
    if outcome != "done" and course.outcome != "done":
        return texts(f"marked_{outcome}", day=day)
    outcomes = course.outcomes | {day: "done"}
    done = list(outcomes.values()).count("done")
    line = texts("marked_done", day=day, done=done, total=len(days))
    streak = standing.streak(days, outcomes, str(turn.local_now.date()))
    return f"{line} {texts('streak_line', count=streak)}" if streak > 1 else line


def _snooze(turn: Turn, course: Course) -> str:
    if course.push is None:
        return turn.texts("push_plan_over")
    zone = course.push.timezone
    at = math.ceil((turn.now + pushes.HOUR) / SNOOZE_STEP) * SNOOZE_STEP
    allowed = pushes.first_allowed(turn.student.options, zone, at)
    if pushes.local_day(allowed, zone) != pushes.local_day(turn.now, zone):
        return turn.texts("snooze_too_late")
    turn.write(reminders.add, pushes.once(course.push, "snooze", allowed, allowed))
    return turn.texts("snoozed", when=moment(allowed, zone))


async def _propose(turn: Turn, plan_id: str, date: str) -> None:
    """Ask the tutor, once for each approved version, for room for the lessons that have none."""
    live = await turn.services.database.read(agenda.load, turn.student.id, date)
    course = next((each for each in live if each.saved.id == plan_id), None)
    if course is None or not course.saved.plan.get("owed") or course.saved.plan.get("tutor_asked"):
        return
    plan, texts = course.saved.plan, turn.texts
    busy = plans.minutes_by_date([each.saved for each in live], but=plan_id)
    wider = await asyncio.to_thread(catching_up.stretch, plan, course.outcomes, date, busy)
    turn.write(plans.amend, plan_id, {"tutor_asked": True})
    titles = list(dict.fromkeys(task["title"] for task in plan["owed"]))
    if wider is None:
        # No bearable day would hold them, so the change to approve is to leave them out.
        wider = {**plan, "owed": []}
        wider.pop("tutor_asked", None)
        change = texts("behind_dropped", topics=texts.series(titles[:6]))
    elif wider["limits"]["end"] != plan["limits"]["end"]:
        change = texts("change_end", old=plan["limits"]["end"], new=wider["limits"]["end"])
    else:
        old, new = (cards.minutes(texts, each["limits"]) for each in (plan, wider))
        change = texts("change_minutes", old=old, new=new)
    changes: list[str] = [texts("behind_reason", count=len(titles)), change]
    turn.later.append(State(flow="submit", plan_id=plan_id, plan=wider, changes=changes))


NODES = (today, due)
PAUSES = {"await_done": take_done}
