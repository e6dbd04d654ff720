"""Stores assignments and hand-ins directly, for tests of what comes after handing in."""

import io

from PIL import Image

from memory.messaging.uploads import Upload
from memory.people import roster
from schedules.assignments import assignment_store, file_store, hand_in_store, marks_store
from schedules.assignments.types import Assignment, HandIn

CLASS = "telegram:-100"
KEY = "1.B 2.C 3.x=4"


def question(key, stem, answer, points=5, **options):
    item = {"id": key, "stem": stem, "options": options, "answer": answer}
    return {"item": item | {"analysis": "", "topic": "Limits", "source": ""}, "points": points}


async def set_work(school, key="work", class_id=CLASS, hours=-1, **more):
    await school.say(school.tutor, "/help")
    await school.whisper(school.tutor, "/help")
    now = school.clock.now()
    more = {"title": "Page 45", "set_by": "telegram:3", "created_at": now - 9000} | more
    assignment = Assignment(id=key, class_id=class_id, due_at=now + hours * 3600, **more)
    await school.app.services.database.write(assignment_store.add, assignment)
    return assignment


async def hand_in(school, assignment, who, text="", given=None, photo=False, settles=True):
    """`who` is a user of the school, or the number of a student who is made up for it."""
    user = school.tg.user(who, f"Pupil {who}") if isinstance(who, int) else who
    person_id, now = f"telegram:{user.id}", school.clock.now()
    if not isinstance(who, int):
        await school.whisper(user, "/help")

    def store(sql):
        name = f"Pupil {who}" if isinstance(who, int) else f"Student {'AB'[user.id - 1]}"
        roster.add_person(sql, person_id, name)
        roster.join(sql, assignment.class_id, person_id, False)
        before = hand_in_store.get(sql, assignment.id, person_id)
        version = before.version + 1 if before else 1
        work = {"text": text, "given": given or {}, "version": version, "handed_at": now}
        assert hand_in_store.save(
            sql, HandIn(assignment_id=assignment.id, person_id=person_id, **work)
        )
        if photo:
            Image.new("RGB", (60, 80), "white").save(png := io.BytesIO(), "PNG")
            upload = Upload(f"photo{user.id}", "photo", "work.png", png.getvalue())
            file_store.add(sql, upload, "work", now, assignment.id, person_id)

    await school.app.services.database.write(store)
    if settles:
        await school.app.settle()


async def papers(school, assignment):
    return await school.app.services.database.read(marks_store.papers_of, assignment)


async def tap(school, message, label, user=None):
    """What each chat is sent because of the tutor's press: its last message, by the chat's id."""
    before = len(school.tg.sent)
    await school.press(user or school.tutor, message, label)
    return {each.chat_id: each for each in school.tg.sent[before:]}


async def types(school, text):
    sent = await school.after(lambda: school.tg.say(school.tutor, text))
    return {each.chat_id: each for each in sent}
