"""Stores how a day went, by whatever road the student said it, and words what was stored."""

from dataclasses import replace

from graph.context.turn import Turn
from graph.daily import study_day, tally
from graph.daily.agenda import RunningPlan
from graph.documents import plan_summary
from graph.texts import Texts
from schedules.progress import evidence, plan_progress
from schedules.progress.evidence import How
from schedules.study_plans import catch_up, plan_store, take_back
from schedules.study_plans.types import Task


def store(
    turn: Turn, course: RunningPlan, outcome: str, tasks: list[Task] | None, how: How
) -> None:
    """`course` is as it was before. `tasks` is all that are done so far, if any are named."""
    plan_id, day, today = course.saved.id, course.today, study_day.today(turn)
    if day < today:
        turn.write(take_back.before_recording, plan_id, day, outcome, tasks, today)
    turn.write(plan_store.record, plan_id, day, outcome, turn.now, tasks)
    claimed = course.left if outcome == "done" else catch_up.without(tasks or [], course.done)
    # Reading can only be ticked, so that takes nothing from the day's questions as evidence.
    if how != "word" or any(task.get("questions") for task in claimed):
        turn.write(evidence.note, plan_id, day, how)
    tally.refresh(turn, day)


def record_day(turn: Turn, course: RunningPlan, outcome: str, how: How = "word") -> str:
    if course.done and course.left and outcome in ("partly", "skipped"):
        # Skipping the rest takes nothing away from the tasks that were done.
        store(turn, course, "partly", None, how)
        return done_and_left(turn.texts, [course])
    store(turn, course, outcome, None, how)
    if outcome != "done" and course.outcome != "done":
        return turn.texts(f"marked_{outcome}", day=course.today)
    return day_done(turn, course)


def record_tasks(
    turn: Turn, course: RunningPlan, tasks: list[Task], how: How, *, excused: bool = False
) -> RunningPlan:
    """`tasks` is all that are done. They decide whether the day is. Returns the plan afterwards."""
    after = replace(course, tasks_done={**course.tasks_done, course.today: tasks})
    store(turn, course, "done" if not after.left else "paused" if excused else "partly", tasks, how)
    return after


def day_done(turn: Turn, course: RunningPlan) -> str:
    texts, day, days = turn.texts, course.today, course.saved.plan["days"]
    outcomes = course.outcomes | {day: "done"}
    done = list(outcomes.values()).count("done")
    line = texts("marked_done", day=day, done=done, total=len(days))
    streak = plan_progress.streak(days, outcomes, study_day.today(turn))
    return f"{line} {texts('streak_line', count=streak)}" if streak > 1 else line


def done_and_left(texts: Texts, courses: list[RunningPlan]) -> str:
    day = courses[0].today
    done, left = (
        plan_summary.tasks(texts, {"date": day, "phase": "learn", "tasks": tasks})
        for tasks in (
            [task for each in courses for task in each.done],
            [task for each in courses for task in each.left],
        )
    )
    moved = any(each.saved.plan.get("caught_up", "") > day for each in courses)
    return texts("marked_tasks_late" if moved else "marked_tasks", day=day, done=done, left=left)
