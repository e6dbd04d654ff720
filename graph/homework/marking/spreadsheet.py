"""An assignment's results as the rows of a workbook."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from graph.documents.spreadsheet import Cell
from graph.texts import Texts
from memory.people.students import ClassStudent
from schedules.assignments import results
from schedules.assignments.types import Assignment, HandIn


def sheets(
    texts: Texts,
    assignment: Assignment,
    students: Sequence[ClassStudent],
    hand_ins: Sequence[HandIn],
    zone: str,
) -> dict[str, list[list[Cell]]]:
    """A row for each student, whether or not they handed in, and one for each question."""
    found, say = results.of(assignment, hand_ins), texts.plain
    handed = {each.person_id: each for each in hand_ins if each.status != "started"}
    numbers = [say("results_number", number=each.number) for each in found.questions]
    by_student: list[list[Cell]] = [[*say("results_student_columns").split("|"), *numbers]]
    for student in students:
        row: list[Cell] = [student.number, student.name, say("results_missing")]
        if hand_in := handed.get(student.person_id):
            at = datetime.fromtimestamp(hand_in.handed_at, ZoneInfo(zone))
            row[2:] = [say(f"results_{hand_in.status}"), f"{at:%Y-%m-%d %H:%M}"]
            row.append(say("marking_late") if hand_in.is_late(assignment) else None)
        if hand_in and (marks := results.current(hand_in)):
            scores = {each["question"]: each["score"] for each in marks["questions"]}
            row += [marks["score"], marks["out_of"], marks["comment"]]
            row += [scores.get(each.question) for each in found.questions]
        by_student.append(row)
    names = {each.person_id: each.name for each in students}
    by_question: list[list[Cell]] = [[*say("results_question_columns").split("|")]]
    for each in found.questions:
        who = texts.series(names[key] for key in each.chosen_by if key in names)
        about: list[Cell] = [each.number, each.stem, each.topic, each.key, each.marked, each.right]
        by_question.append([*about, round(100 * each.rate), each.wrong_answer, who])
    return {say("results_students"): by_student, say("results_questions"): by_question}
