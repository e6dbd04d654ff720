"""Running plans with given topics, and a model that writes their weeks."""

import json
from dataclasses import asdict
from datetime import date, datetime, timedelta

from sqlalchemy import insert

from adapters.messages import Chat, Person
from memory.tables import weeks
from schedules.study_plans import plan_store, versions, work_store
from schedules.study_plans.layout import lay_out
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.recurrence import Repeat, next_time
from tests.support.school import ZONE


def topic(subject, title, source="", **more):
    return {"subject": subject, "title": title, "source": source, "weight": 1.0, **more}


def plan_of(topics, minutes=45, start="2027-03-02", end="2027-04-30", goals=None, **limits):
    limits = {
        "start": start,
        "end": end,
        "minutes": minutes,
        "rest_days": [6],
        "blocked": [],
        "exam": True,
        "daily_limit": 240,
        **limits,
    }
    return {
        "subjects": list(dict.fromkeys(each["subject"] for each in topics)),
        "topics": topics,
        "limits": limits,
        "remind_at": "07:30",
        "notes": [],
        "goals": goals or {},
        **lay_out(topics, limits),
    }


def store(sql, plan, now, user_id=1, language="en", *, filled=True):
    """As if it had just been approved in the group. Returns its id."""
    person, chat = f"telegram:{user_id}", Chat("telegram", "-100")
    saved = plan_store.SavedPlan(f"plan{user_id}", person, chat.key, chat.key, "waiting", 1, plan)
    versions.propose(sql, saved, [], None, now)
    versions.decide(sql, saved.id, 1, "approved", "telegram:3", now)
    origin = {"chat": asdict(chat), "sender": asdict(Person(str(user_id)))}
    repeat = Repeat(time="07:30", weekdays=list(range(7)))
    push = timer_store.new(
        Purpose.REGULAR,
        timer_store.Addressee(person, chat.key, origin, ZONE.key),
        id=f"push{user_id}",
        due_at=next_time(repeat, ZONE.key, now),
        created_at=now,
        plan_id=saved.id,
        repeat=repeat,
    )
    timer_store.add(sql, push)
    if filled:
        sql.execute(
            insert(weeks).values(plan_id=saved.id, language=language, due_at=now, next_call_at=0)
        )
    return saved.id


async def run_plan(school, plan, language="en"):
    await school.say(school.student, "/today" if language == "en" else "/今天")
    plan_id = await school.app.services.database.write(store, plan, school.clock.now(), 1, language)
    await school.app.settle()
    return plan_id


async def coming_tasks(school, plan_id, days=7):
    """Each task of the days from tomorrow: its date, itself, and its questions."""
    read = school.app.services.database.read
    first = datetime.fromtimestamp(school.clock.now(), ZONE).date() + timedelta(1)
    found = [
        (day["date"], task)
        for day in (await read(plan_store.get, plan_id)).plan["days"]
        if 0 <= (date.fromisoformat(day["date"]) - first).days < days
        for task in day["tasks"]
    ]
    stored = await read(work_store.get_all, [task.get("work", "") for _, task in found])
    return [
        (day, task, stored[task["work"]].items if "work" in task else []) for day, task in found
    ]


def writes_week(request):
    """A reply that fills every task with a detail of its own and sums of five minutes each."""
    tasks = []
    for task in json.loads(request.last)["tasks"]:
        day = date.fromisoformat(task["date"])
        base = day.timetuple().tm_yday * 1000 + task["id"] * 20
        questions = [
            {"stem": f"What is {n} + 7?", "answer": str(n + 7), "check": f"{n}+7", "minutes": 5}
            for n in range(base, base + task["minutes"] // 5)
        ]
        detail = f"Add in columns, carrying the tens, as in sum {base}."
        tasks.append({"id": task["id"], "detail": detail, "minutes": 10, "questions": questions})
    return {"tasks": tasks}
