from graph.daily.task_list import in_brief
from graph.texts import Texts


def test_two_parts_of_a_lesson_share_a_line_in_a_short_list():
    part = {"kind": "learn", "subject": "maths", "title": "Limits", "source": "", "minutes": 15}
    parts = [{**part, "work": f"{name}-30", "questions": 4} for name in "ab"]

    lesson, practice = in_brief(Texts("en"), [*parts, {**part, "kind": "practise"}]).splitlines()

    assert "30 min" in lesson and "4 questions" in lesson and "15 min" in practice
