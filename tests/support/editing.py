"""Edits a running plan as the console does, and reads what is to come."""

from datetime import datetime

from graph.plans.approving import running_edits
from memory.people import roster
from schedules.study_plans import plan_store
from tests.support.school import ZONE
from tests.support.scripting import live

SHORT_PLAN = "/plan calculus, exam on 2027-03-26, 60 minutes a day"


def today(school):
    return str(datetime.fromtimestamp(school.clock.now(), ZONE).date())


def edit_in(sql, school, plan_id, *edits):
    saved = plan_store.get(sql, plan_id)
    group, who = roster.get_class(sql, saved.class_id), {"by": "telegram:3", "by_name": "Tutor"}
    running_edits.save(sql, school.app.services, group, saved, edits, today=today(school), **who)


async def edit(school, plan_id, day, **changes):
    """Change the first task of that day."""
    change = {"day": day, "index": 0, **changes}
    await school.app.services.database.write(edit_in, school, plan_id, change)


async def class_plan(school):
    """Returns its id. The student and the classmate each have a copy."""
    for student in (school.student, school.classmate):
        await school.say(student, "hello")
    await school.approved_plan(SHORT_PLAN.replace("/plan", "/plan class"), school.tutor)
    return (await live(school))[0].copy_of


async def coming(school, person="telegram:1"):
    """By date, the tasks from tomorrow on."""
    [saved] = await live(school, person)
    return {day["date"]: day["tasks"] for day in saved.plan["days"] if day["date"] > today(school)}


async def worded(school, person="telegram:1"):
    """The coming instructions that a tutor wrote."""
    days = await coming(school, person)
    return sorted({t["detail"] for tasks in days.values() for t in tasks if t.get("edited")})


async def minutes(school, person="telegram:1"):
    days = await coming(school, person)
    return {day: sum(task["minutes"] for task in tasks) for day, tasks in days.items()}
