import pytest

from memory.learner import exam_marks
from memory.people import students

CLASS = "telegram:-100"
MOCK = """March mock
No,Name,Maths (150),Physics,Rank,Parent's phone
1,Student A,137.5,absent,1,13912345678
2,Student B,64,81,2,13887654321
3,Hannah Zqvoss,93,70,3,
Average,,98.2,75.5,,
"""


def sheet(text=MOCK, name="export.csv"):
    return "file", name, text.encode()


@pytest.fixture
async def tutor(school):
    for user in (school.tutor, school.student, school.classmate):
        await school.say(user, "/help")
    return school.tutor


async def stored(school, class_id=CLASS):
    """By exam and student, each subject's mark."""
    read = school.app.services.database.read
    everyone = await read(students.of_class, class_id, ())
    labels = students.labels(everyone)
    return {
        exam.name: {
            labels[each.key]: {mark.subject: mark.text for mark in marks}
            for each in everyone
            if (marks := exam_marks.marks_of(exam, each))
        }
        for exam in await read(exam_marks.of_class, class_id)
    }


async def listed(school, class_id=CLASS):
    everyone = await school.app.services.database.read(students.of_class, class_id, ())
    return [(each.number, each.name, each.person_id) for each in everyone if each.listed_id]


async def imported(school, text=MOCK, caption="/import"):
    await school.whisper(school.tutor, caption, attach=sheet(text))
    return await school.whisper(school.tutor, "Confirm")
