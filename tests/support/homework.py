"""Sets work straight in the store, and reads back what students have handed in."""

from schedules.assignments import assignment_store, file_store, hand_in_store, marks_store
from schedules.assignments.types import Assignment

CLASS, STUDENT, TUTOR = "telegram:-100", "telegram:1", "telegram:3"
HOUR = 3600


def page(number):
    return "photo", "photo.jpg", f"page {number}".encode()


def question(key, stem, answer, *options):
    item = {"id": key, "stem": stem, "options": dict(zip("ABCD", options, strict=False))}
    rest = {"answer": answer, "analysis": f"Working of {key}.", "topic": "", "source": ""}
    return {"item": item | rest, "points": 2}


QUESTIONS = [
    question("q1", "Which is a noble gas?", "B", "Oxygen", "Neon", "Iron", "Sodium"),
    question("q2", "Which is a metal?", "C", "Oxygen", "Neon", "Iron", "Sulfur"),
    question("q3", "How many protons has uranium?", "92"),
]


async def assign(app, title="Page 45", hours=11, only=(), class_id=CLASS, **more):
    """Its id is its title."""
    now = app.services.clock.now()
    common = {"class_id": class_id, "set_by": TUTOR, "created_at": now, "for_everyone": not only}
    work = Assignment(id=title, title=title, due_at=now + hours * HOUR, **common, **more)
    await app.services.database.write(assignment_store.add, work, only)
    return work


async def held(app, work, person=STUDENT):
    """The hand-in, and the bytes of its files."""

    def read(sql):
        ids = [each.id for each in file_store.listed(sql, work.id, "work", person)]
        files = [each.data for each in file_store.read(sql, ids)]
        return hand_in_store.get(sql, work.id, person), files

    return await app.services.database.read(read)


async def give_back(app, work, change=None, person=STUDENT):
    def write(sql):
        stamps = {person: marks_store.stamp_of(hand_in_store.get(sql, work.id, person))}
        now = app.services.clock.now()
        assert marks_store.give_back(sql, work, stamps, TUTOR, now, change) == [person]

    await app.services.database.write(write)
    await app.settle()
