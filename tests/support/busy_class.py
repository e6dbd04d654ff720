"""Fills the school's class with a class list, assignments and the work that was handed in."""

import io
import random
from dataclasses import asdict

from PIL import Image, ImageDraw, ImageFont
from sqlalchemy import insert

from memory.people import roster
from memory.tables import assignment_files, class_list, hand_ins
from schedules.assignments import assignment_store
from schedules.assignments.marks import added_up
from schedules.assignments.types import Assignment, HandIn
from tests.support.console import TUTOR
from tests.support.crowd import CLASS, DAY, TOPICS, name

OPTIONS = {"A": "$1$", "B": "$2x$", "C": r"$\frac{1}{2}$", "D": r"$2x\cos(x^2)$"}


async def fill(school, students=300, earlier=20):
    """Student n is `telegram:{100 + n}`, as in `crowd.fill`, which may be called first.

    Every 25th has not joined, and is only on the class list. Every 9th hands nothing in, and every
    11th is late. The assignments' ids are:

    - `test`: ten questions, due yesterday and marked by code. The third is missed most.
    - `sheet`: photos, due tomorrow and marked by a model. Every 8th is doubtful.
    - `old1` and on: one for each of the `earlier` days, closed and returned.
    """
    await school.say(school.tutor, "/help")
    await school.app.services.database.write(_fill, students, earlier, school.clock.now())


def _fill(sql, students, earlier, now):
    chance, listed = random.Random(8), []
    for number in range(1, students + 1):
        person_id = f"telegram:{100 + number}" if number % 25 else None
        if person_id:
            roster.add_person(sql, person_id, name(number))
            roster.join(sql, CLASS, person_id, False)
            roster.change_own_options(sql, person_id, {"told": True})
        row = {"id": f"listed{number}", "name": name(number), "number": f"27{number:03}"}
        listed.append(row | {"class_id": CLASS, "person_id": person_id})

    def add(key, title, days, **more):
        due = now + days * DAY + 11 * 3600
        common = {"class_id": CLASS, "set_by": TUTOR, "created_at": min(now, due - DAY)}
        assignment = Assignment(id=key, title=title, due_at=due, **common, **more)
        assignment_store.add(sql, assignment)
        return assignment

    questions = [_question(number) for number in range(1, 11)]
    made = [
        add("test", "Derivatives test", -1, questions=questions),
        add(
            "sheet",
            "练习册第45页",
            1,
            instructions="Solve $2x + 3 = 11$ and $x^2 - 5x + 6 = 0$. Show your working.",
            rubric="1. x = 4 (4 marks)\n2. x = 2 or x = 3 (6 marks)",
            total=10,
        ),
    ]
    for day in range(1, earlier + 1):
        made.append(
            add(f"old{day}", f"Sheet {day}", -1 - day, questions=questions, status="closed")
        )
    if not students:
        return
    sql.execute(insert(class_list), listed)
    working = [n for n in range(1, students + 1) if n % 25 and n % 9]
    rows = [asdict(_hand_in(each, n, chance, now)) for each in made for n in working]
    sql.execute(insert(hand_ins), rows)
    photo = page_of_working()
    file = {"assignment_id": "sheet", "role": "work", "kind": "photo", "name": "photo.png"}
    file |= {"size": len(photo), "data": photo, "created_at": now}
    owners = [{"id": f"photo{n}", "person_id": f"telegram:{100 + n}"} for n in working]
    sql.execute(insert(assignment_files), [file | each for each in owners])


def _question(number):
    topic, stem, _ = TOPICS[(number - 1) % len(TOPICS)]
    item = {"id": f"q{number}", "stem": stem, "options": OPTIONS, "answer": "D", "topic": topic}
    return {"item": item | {"analysis": "", "source": "Paper.pdf"}, "points": 5}


def _hand_in(assignment, number, chance, now):
    at = min(now, assignment.due_at + (3600 if number % 11 == 0 else -3600)) - number
    whose = {"assignment_id": assignment.id, "person_id": f"telegram:{100 + number}"}
    if not assignment.questions:
        return HandIn(**whose, handed_at=at, status="proposed", proposal=_by_model(number))
    given, marks = {}, []
    for key in (each["item"]["id"] for each in assignment.questions):
        right = chance.random() < (0.4 if key == "q3" else 0.8)
        given[key] = "D" if right else chance.choice("ABBC")
        mark = {"question": key, "given": given[key], "score": 5 * right, "out_of": 5}
        marks.append(mark | {"comment": "", "by": "code"})
    state = {"status": "proposed", "proposal": added_up(marks)}
    if assignment.status == "closed":
        state = {"status": "returned", "marks": added_up(marks), "marked_by": TUTOR}
        state["returned_at"] = at + DAY
    return HandIn(**whose, handed_at=at, given=given, **state)


def _by_model(number):
    first = {"question": "1", "given": "x = 4", "score": 4, "out_of": 4, "comment": ""}
    second = {"question": "2", "given": "x = 2", "score": 3, "out_of": 6}
    second["comment"] = "You found one root. What about $x - 3 = 0$?"
    if number % 8 == 0:
        second["doubt"] = "unreadable"
    marks = [each | {"by": "model"} for each in (first, second)]
    return added_up(marks, "Clear working. A quadratic can have two roots.")


def page_of_working():
    picture = Image.new("L", (1200, 1000), "white")
    working = "1.  2x + 3 = 11\n     2x = 8\n     x = 4\n\n2.  (x - 2)(x - 3) = 0\n     x = 2"
    ImageDraw.Draw(picture).text((90, 90), working, 40, ImageFont.load_default(72), spacing=50)
    data = io.BytesIO()
    picture.save(data, "PNG")
    return data.getvalue()
