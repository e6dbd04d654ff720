"""A class whose members have all been seen, and work that is set in it as a tutor would."""

import json
from datetime import datetime

from memory.people import roster
from schedules.assignments import assignment_store, hand_in_store
from schedules.assignments.types import HandIn
from tests.support.school import ZONE

CLASS = "telegram:-100"
PAGE = "/homework page 45, due tomorrow 9pm"


async def enrol(school, *students, group=None, reachable=True):
    group = group or school.group

    def write(sql):
        key = f"telegram:{group.id}"
        roster.add_class(
            sql, roster.Class(key, "telegram", str(group.id), group.title, "en", ZONE.key)
        )
        for user in (school.tutor, *students):
            roster.add_person(sql, f"telegram:{user.id}", user.name)
            roster.change_own_options(sql, f"telegram:{user.id}", {"told": True})
            roster.join(sql, key, f"telegram:{user.id}", user is school.tutor)

    school.tutor.started = True
    for user in students:
        user.started = reachable
    await school.app.services.database.write(write)


async def more_classes(school, *titles):
    groups = [school.tg.group(-200 - n, t, admins=[school.tutor]) for n, t in enumerate(titles)]
    for group in groups:
        await enrol(school, group=group)
    return groups


async def confirm(school, asked, label=None):
    """Everything that is sent when the tutor presses the first button, or the one with `label`."""
    before = len(school.tg.sent)
    await school.press(school.tutor, asked, label or asked.buttons[0])
    return school.tg.sent[before:]


async def set_work(school, command=PAGE):
    return await confirm(school, await school.say(school.tutor, command))


async def stored(school):
    def read(sql):
        return assignment_store.of_classes(sql, [group.id for group in roster.all_classes(sql)])

    return await school.app.services.database.read(read)


def due(work):
    return f"{datetime.fromtimestamp(work.due_at, ZONE):%m-%d %H:%M}"


async def hand_in(school, user, work):
    done = HandIn(
        assignment_id=work.id,
        person_id=f"telegram:{user.id}",
        text="my work",
        handed_at=school.clock.now(),
    )
    await school.app.services.database.write(hand_in_store.save, done)


async def stock_bank(school, count, topic="导数", class_id=CLASS):
    rows = [
        {
            "question": f"函数 f(x) = {n}x 的导数是多少？",
            "options": {"A": "0", "B": f"{n}.0", "C": "x"},
            "answer": "B",
            "knowledge_points": [topic],
        }
        for n in range(2, 2 + count)
    ]
    content = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode()
    await school.app.services.library.add(content, "bank.jsonl", class_id)


def to(sent, chat):
    return [each for each in sent if each.chat_id == chat.id]
