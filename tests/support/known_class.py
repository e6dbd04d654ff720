"""A small class with real names, in which 王小明 has a record of every kind, and some secrets."""

from dataclasses import replace

from sqlalchemy import insert

from memory.learner import exam_marks, session
from memory.learner.exam_marks import Mark
from memory.people import roster, students
from memory.tables import class_list
from schedules.assignments import assignment_store, hand_in_store
from schedules.assignments.types import Assignment, HandIn
from schedules.progress import mistake_book
from tests.scenarios.daily.test_progress import CLASS, DAY, NOW, asks, enrol

WANG, OTHER_CLASS = "telegram:1", "telegram:-200"
# By account. The last has none.
NAMES = {1: "王小明", 2: "李思雨", 4: "张伟", 5: "张伟", 0: "赵敏"}


def fill(sql):
    """Today is Monday 1 March. Whatever no tutor of this class may see has "zqsecret" in it."""
    enrol(sql, 1, "ddddd.hd.")
    enrol(sql, 2, "dddddddddd")
    enrol(sql, 4, "ddddddddd")
    enrol(sql, 5, approved=2)
    for place, (number, name) in enumerate(NAMES.items(), 1):
        row = {"id": f"row{place}", "class_id": CLASS, "name": name, "number": f"0{place}"}
        sql.execute(
            insert(class_list), row | {"person_id": f"telegram:{number}" if number else None}
        )
    everyone = students.of_class(sql, CLASS, ())
    marks = {each: [Mark("数学", f"{92 + n}", 92 + n, 150)] for n, each in enumerate(everyone)}
    exam_marks.save(sql, CLASS, "2月月考", marks, NOW)

    scored = {"questions": [], "score": 7, "out_of": 10, "comment": "", "doubt": ""}
    work = Assignment(
        id="", class_id=CLASS, title="", due_at=0, set_by="", created_at=NOW - 9 * DAY
    )
    for key, title, days, theirs in (
        ("limits", "Limits sheet", -5, {"status": "returned", "marks": scored}),
        ("fixes", "Corrections with 李思雨", -4, None),
        ("test", "Chain rule test", -1, {"status": "proposed", "proposal": scored | {"score": 3}}),
    ):
        assignment_store.add(sql, replace(work, id=key, title=title, due_at=NOW + days * DAY))
        handed = HandIn(assignment_id=key, person_id="telegram:2", handed_at=NOW - 6 * DAY)
        hand_in_store.save(sql, replace(handed, status="returned", marks=scored))
        if theirs:
            hand_in_store.save(sql, replace(handed, person_id=WANG, **theirs))

    roster.add_class(sql, roster.Class(OTHER_CLASS, "telegram", "-200", "Art", "en", "UTC"))
    roster.join(sql, OTHER_CLASS, WANG, False)
    assignment_store.add(
        sql, replace(work, id="art", class_id=OTHER_CLASS, title="zqsecret", due_at=NOW)
    )
    asks(sql, 1, "Limits", "Why is 0/0 not 1?")
    asks(sql, 1, "zqsecret", "zqsecret in private", class_id=None)
    asks(sql, 1, "zqsecret", "zqsecret elsewhere", class_id=OTHER_CLASS)
    upset = {"event_key": "e", "intent": "emotional", "said": "zqsecret", "replied": ""}
    session.record(sql, "c", WANG, upset, NOW, class_id=CLASS, detail={"question": "zqsecret"})
    for chat, topic in ((CLASS, "Integrals"), (WANG, "zqsecret"), (OTHER_CLASS, "zqsecret")):
        item = {"id": chat, "stem": f"A question on {topic}", "options": {}, "topic": topic}
        item |= {"answer": "1", "analysis": "", "source": ""}
        miss = {"correct": False, "given": "2", "cause": "concept", "now": NOW}
        mistake_book.note(sql, key=chat, person_id=WANG, chat_key=chat, item=item, **miss)


async def meet(school):
    await school.say(school.tutor, "/help")
    await school.whisper(school.tutor, "/help")
    await school.app.services.database.write(fill)
