"""Changes a key that most of the class disagrees with to their answer."""

from sqlalchemy import Connection, update

from graph.homework.marking import answer_check, plain_key
from graph.texts import Texts
from memory.tables import assignments
from schedules.assignments import assignment_store, marks_store


def change(sql: Connection, texts: Texts, assignment_id: str, question: str, answer: str) -> None:
    """The work is then marked again."""
    if not (assignment := assignment_store.get(sql, assignment_id)):
        return
    rubric = assignment.rubric
    for item in (each["item"] for each in assignment.questions if each["item"]["id"] == question):
        item["answer"] = answer_check.form(item, answer) if item["options"] else answer
        item["analysis"] = ""
    if not assignment.questions:
        noted = texts.plain("marking_key_line", number=question, answer=answer)
        rubric = plain_key.with_answer(assignment, question, answer) or f"{rubric}\n{noted}".strip()
    changed = update(assignments).filter_by(id=assignment_id)
    sql.execute(changed.values(questions=assignment.questions, rubric=rubric))
    marks_store.mark_again(sql, assignment_id)
