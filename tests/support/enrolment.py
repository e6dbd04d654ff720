"""Gives a student an approved plan directly, for tests that need a whole class of them."""

from dataclasses import asdict
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import insert

from memory.people import roster
from memory.tables import plans
from schedules.study_plans import plan_store, work_store
from schedules.study_plans.layout import lay_out
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.timer_store import Addressee


def a_plan(first, days, subject="Maths", topics=12, **limits):
    names = [
        {"subject": subject, "title": f"{subject} {n}", "source": "", "weight": 1.0}
        for n in range(1, topics + 1)
    ]
    limits = {
        "start": str(first),
        "end": str(first + timedelta(days)),
        "minutes": 60,
        "rest_days": [],
        "blocked": [],
        "exam": True,
    } | limits
    more = {"subjects": [subject], "topics": names, "remind_at": "07:30", "notes": []}
    return {**lay_out(names, limits), "limits": limits, **more}


def filled_in(plan, days=14):
    """The plan as it is once its first days have instructions and questions, of the usual size."""
    first = [
        {**day, "tasks": [_filled(task, day["date"]) for task in day["tasks"]]}
        for day in plan["days"][:days]
    ]
    limits = {**plan["limits"], "daily_limit": 240}
    return {**plan, "limits": limits, "days": [*first, *plan["days"][days:]]}


def _filled(task, day):
    detail = (
        f"Read the worked examples on {task['title']} that were set for {day}, and redo each with "
        "the page covered. Then answer the questions, writing out every step, and mark the step "
        "at which you were least sure."
    )
    return {**task, "detail": detail, "work": work_store.new_id(task, day), "questions": 6}


def enrol(sql, chat, person, zone, first, days, now, plan_id="", **more):
    key, plan_id = f"{chat.platform}:{person.id}", plan_id or f"plan-{person.id}"
    roster.add_class(sql, roster.Class(chat.key, chat.platform, chat.id, "", "en", zone))
    roster.add_person(sql, key, person.name)
    roster.change_person(sql, key, timezone=zone)
    roster.join(sql, chat.key, key, False)
    plan = a_plan(first, days, **more)
    saved = plan_store.SavedPlan(plan_id, key, chat.key, chat.key, "active", 1, plan)
    sql.execute(insert(plans).values(**asdict(saved), created_at=now))
    push = timer_store.new(
        Purpose.REGULAR,
        Addressee(key, chat.key, {"chat": asdict(chat), "sender": asdict(person)}, zone),
        id=f"push-{plan_id}",
        due_at=datetime.combine(first, time(7, 30), ZoneInfo(zone)).timestamp(),
        created_at=now,
        text=plan["subjects"][0],
        plan_id=plan_id,
        repeat={"time": "07:30", "weekdays": list(range(7))},
    )
    timer_store.add(sql, push)
