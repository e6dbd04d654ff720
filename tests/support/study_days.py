"""Gives a student a first study day with chosen tasks and questions, and reads how it went."""

from schedules.progress import evidence
from schedules.study_plans import plan_store, work_store
from tests.support.scripting import live

DAY = "2027-03-02"


def task(title, minutes=30, kind="learn", subject="calculus"):
    return {"kind": kind, "subject": subject, "title": title, "source": "", "minutes": minutes}


LIMITS, MOTION = task("Limits"), task("Motion", subject="mechanics")
READING = {**MOTION, "detail": "Read pages 4 to 6."}
SUMS = {**task("Sums", kind="practise"), "work": "sums-30", "questions": 4}
# The answer to each is A.
QUESTIONS = [
    {
        "id": f"sum{n}",
        "stem": f"What is {n} + {n}?",
        "options": {"A": str(2 * n), "B": "99"},
        "answer": "A",
        "analysis": "",
        "topic": "Sums",
        "source": "",
    }
    for n in (11, 12, 13, 14)
]


async def begin(school, *tasks, students=None):
    """Returns the day's push. Later days hold only a short review."""
    write = school.app.services.database.write
    for student in students or [school.student]:
        await school.approved_plan(student=student)
        [saved] = await live(school, f"telegram:{student.id}")
        first, *later = saved.plan["days"]
        filler = [{**task("Notes", 10, "review"), "edited": True}]
        own = [{**each, "edited": True} for each in tasks]
        days = [{**first, "tasks": own}, *({**day, "tasks": filler} for day in later)]
        await write(plan_store.amend, saved.id, {"days": days})
        work = work_store.Work(SUMS["work"], "", QUESTIONS, created_at=school.clock.now())
        await write(work_store.add, saved.id, [work])
    [push] = await school.next_day()
    return push


async def outcomes(school, person="telegram:1"):
    [saved] = await live(school, person)
    return await school.app.services.database.read(plan_store.outcomes, saved.id)


async def shown_by(school):
    [saved] = await live(school)
    found = await school.app.services.database.read(evidence.of_plans, [saved.id])
    return found[saved.id].get(DAY, evidence.Evidence())


async def in_group(school, text, user=None, **more):
    """Write in the group, adding no mention. Returns what the bot sent, and its reaction."""
    posted = []
    sent = await school.after(
        lambda: posted.append(
            school.tg.say(user or school.student, text, chat=school.group, **more)
        )
    )
    return sent, school.tg.reactions.get(posted[0]["message"]["message_id"])
