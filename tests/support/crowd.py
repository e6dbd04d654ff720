"""Fills the school's class with students who have two weeks of work behind them."""

import random
from datetime import timedelta

from sqlalchemy import insert

from adapters.messages import Chat, Person
from memory.people import roster
from memory.tables import reminders, turns
from schedules.progress import mistake_book
from schedules.study_plans import plan_store
from tests.support.enrolment import enrol
from tests.support.school import PLAN, START, ZONE

CLASS = "telegram:-100"
DAY = 86400
DAYS = 14
# A topic, a question on it, and how much harder than usual it is.
TOPICS = [
    ("Limits", r"Find $\lim_{x \to 0} \frac{\sin x}{x}$.", -0.1),
    ("Derivatives", "Differentiate $x^3 - 2x$.", -0.15),
    ("The chain rule", r"Differentiate $\sin(x^2)$.", 0.25),
    ("Integrals", r"Evaluate $\int_0^1 3x^2\,dx$.", 0.1),
    ("Momentum", "A 2 kg ball moves at 3 m/s. What is its momentum?", 0.0),
    ("牛顿第二定律", "质量为 2 kg 的物体受到 6 N 的合力，加速度是多少？", 0.05),
]


def name(number):
    return f"{'学生' if number % 7 == 0 else 'Student'} {number:02}"


async def fill(school, students=40):
    """Student n is `telegram:{100 + n}`, and `school.crowd[n - 1]` on the Telegram server.

    Every ninth is quiet. 1 to 3 have a plan waiting (3 on its second version), 4 and 5 have
    asked for the tutor, and 6 has raised a care alert. Give at least six.
    """
    await school.say(school.tutor, "/help")
    await school.whisper(school.tutor, "/help")
    await school.app.services.database.write(_history, students, school.clock.now())
    school.crowd = [school.tg.user(100 + n, name(n)) for n in range(1, students + 1)]
    first, second, third, fourth, fifth, sixth = school.crowd[:6]
    await school.say(first, PLAN)
    await school.say(second, "/plan English grammar, exam on 2027-04-12, 30 minutes a day")
    await school.say(third, "/plan mechanics, exam on 2027-05-03, 60 minutes a day")
    await school.say(third, "/plan change 45 minutes a day")
    await school.say(fourth, "/tutor Why does the chain rule multiply the two derivatives?")
    await school.say(fifth, "/tutor 动量守恒在有摩擦力的时候还成立吗？")
    await school.whisper(sixth, "I can't cope any more and I want to hurt myself")


def _history(sql, students, now):
    chance, chat, asked = random.Random(8), Chat("telegram", "-100"), []
    first = START.date() - timedelta(DAYS)
    for number in range(1, students + 1):
        person = Person(str(100 + number), name(number))
        key, keen = f"telegram:{person.id}", chance.uniform(0.55, 1.05)
        days = 5 if number % 9 == 0 else DAYS
        if number > 3:
            subject = ("Calculus", "Mechanics")[number % 2]
            enrol(sql, chat, person, ZONE.key, first, 60, now - (DAYS + 1) * DAY, subject=subject)
            for day in range(days):
                outcome = "done" if chance.random() < keen else chance.choice(["partly", "skipped"])
                date, at = str(first + timedelta(day)), now - (DAYS - day) * DAY
                plan_store.record(sql, f"plan-{person.id}", date, outcome, at)
        else:
            roster.add_person(sql, key, person.name)
            roster.join(sql, CLASS, key, False)
        roster.change_own_options(sql, key, {"told": True})
        for topic, stem, harder in chance.sample(TOPICS, chance.randint(3, len(TOPICS))):
            at = now - (DAYS - chance.randrange(days)) * DAY + 3600
            item = mistake_book.Item(
                id=topic, stem=stem, options={}, answer="1", analysis="", topic=topic, source=""
            )
            for attempt in range(chance.randint(1, 3)):
                mistake_book.note(
                    sql,
                    key=f"{key}/{topic}/{attempt}",
                    person_id=key,
                    chat_key=CLASS,
                    item=item,
                    correct=chance.random() < keen - harder,
                    given="2",
                    cause=chance.choice(mistake_book.CAUSES[:3]),
                    now=at + attempt,
                )
            if chance.random() < 0.3 + harder:
                asked.append(
                    {
                        "event_key": f"{key}/{topic}",
                        "conversation": f"{CLASS}/{key}",
                        "person_id": key,
                        "intent": "academic",
                        "said": stem,
                        "replied": "What would you try first?",
                        "created_at": at,
                        "class_id": CLASS,
                        "detail": {"topic": topic, "question": stem},
                    }
                )
    sql.execute(insert(turns), asked)
    # The pushes of the days gone by are not owed.
    overdue = reminders.c.plan_id.like("plan-%") & (reminders.c.due_at < now)
    sql.execute(reminders.update().where(overdue).values(due_at=START.timestamp() + 21.5 * 3600))
