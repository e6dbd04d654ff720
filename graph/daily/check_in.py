"""Records a day that a student reported on in their own words."""

from dataclasses import replace

from graph.context.turn import Run, Turn
from graph.daily import agenda
from graph.daily.agenda import RunningPlan
from graph.daily.state import DayState
from graph.daily.today import done_and_left, record_day
from graph.flow import Flow
from schedules.study_plans import plan_store
from schedules.study_plans.types import Task


async def check_in(state: DayState, runtime: Run) -> None:
    turn, named = runtime.context, state.get("tasks_done")
    live = await plans_on(turn, state["day"], as_listed=bool(named))
    courses = [each for each in live if each.saved.id in state["plan_ids"]]
    # An excused day is stored as paused: it breaks no streak, and its work is rescheduled.
    outcome = "paused" if state["text"] == "excused" else state["text"]
    if named:
        agenda.save_caught_up(turn, courses)
        lines = _record_tasks(turn, courses, named, excused=outcome == "paused")
    else:
        lines = [record_day(turn, each, outcome) for each in courses]
    turn.say("\n".join(dict.fromkeys(lines)) or turn.texts("push_plan_over"))


async def plans_on(turn: Turn, day: str, *, as_listed: bool) -> list[RunningPlan]:
    """With `as_listed`, today has the missed work in it, even if no push has saved that yet."""
    catches_up = as_listed and day == str(turn.local_now.date())
    return await turn.services.database.read(
        lambda sql: (agenda.caught_up if catches_up else list)(
            agenda.load(sql, turn.student.id, day)
        )
    )


def _record_tasks(
    turn: Turn, courses: list[RunningPlan], named: dict[str, list[Task]], *, excused: bool
) -> list[str]:
    """The tasks decide whether a plan's day is done or partly done, whatever the model said."""
    after = []
    for course in courses:
        plan_id, day, tasks = course.saved.id, course.today, named.get(course.saved.id)
        if tasks:
            course = replace(course, tasks_done={**course.tasks_done, day: tasks})
        if tasks or excused:
            outcome = "done" if not course.left else "paused" if excused else "partly"
            turn.write(plan_store.record, plan_id, day, outcome, turn.now, tasks)
        after.append(course)
    if not any(each.left for each in after):
        return [record_day(turn, each, "done") for each in after]
    lines = [done_and_left(turn.texts, after)]
    return [*lines, turn.texts("rest_excused")] if excused else lines


FLOW = Flow(nodes={"check_in": check_in}, state=DayState)
