"""A `Review` in plain words, for the chat and the console alike."""

from collections.abc import Iterable, Sequence

from graph.class_sheets.matching import LEAVE_OUT, Doubt
from graph.class_sheets.review import NewExam, NewList, Part, Review
from graph.texts import Texts, shorten
from knowledge.class_sheets.types import SheetRow
from memory.learner.exam_marks import Exam
from memory.people.roster import Class
from memory.people.students import ClassStudent

_MARKS_SHOWN = 3

# A heading, and the lines under it.
Section = tuple[str, list[str]]


def question(texts: Texts, asked: Part | Doubt) -> str:
    if isinstance(asked, Part):
        key = "sheet_which_class_is" if asked.label else "sheet_which_class"
        return texts.plain(key, label=asked.label, count=asked.rows)
    marks = texts.series(f"{each.subject} {each.text}" for each in asked.row.marks[:_MARKS_SHOWN])
    return texts.plain("sheet_whose_row", row=_row(texts, asked.row), marks=marks)


def options(texts: Texts, asked: Part | Doubt, groups: Sequence[Class]) -> dict[str, str]:
    if isinstance(asked, Part):
        own = {group.id: title(group) for group in groups}
    else:
        own = asked.candidates
    return {**own, LEAVE_OUT: texts.plain("sheet_leave_out")}


def title(group: Class) -> str:
    return shorten(group.title or group.id, 40)


def sections(texts: Texts, found: Review, most: int) -> list[Section]:
    """No list in it is longer than `most`."""
    sheet, marks = found.sheet, found.wanted.kind == "marks"
    told = [_list(texts, each, most) for each in found.lists]
    told += [_exam(texts, each, most) for each in found.exams]
    others = (part.label or sheet.name for part in found.parts if part.answer == LEAVE_OUT)
    lines = _named(texts, "sheet_other_classes", others, most)
    lines += _named(texts, "sheet_other_rows", sheet.other_rows, most)
    lines += _named(texts, "sheet_other_columns", sheet.other_columns, most) if marks else []
    lines += [note.told(texts.language) for note in sheet.notes[: most // 4]]
    if (more := len(sheet.notes) - most // 4) > 0:
        lines.append(texts.plain("sheet_more_notes", count=more))
    return told + [(texts.plain("sheet_left_out"), lines)] * bool(lines)


def saved(texts: Texts, found: Review) -> list[str]:
    lines = [
        texts.plain("sheet_list_saved", title=title(each.group), count=len(each.rows))
        for each in found.lists
    ]
    for exam in found.exams:
        key = "sheet_exam_replaced" if exam.earlier else "sheet_exam_saved"
        if count := len(exam.marks):
            lines.append(texts.plain(key, title=title(exam.group), exam=exam.name, count=count))
    if doubtful := sum(len(each.outcome.doubtful) for each in found.lists):
        lines.append(texts.plain("sheet_match_the_rest", count=doubtful))
    return lines


def averages(texts: Texts, exam: Exam) -> str:
    means = exam.averages
    out_of = {mark.subject: mark.out_of for marks in exam.marks.values() for mark in marks}
    return texts.series(
        f"{subject} {round(means[subject], 1):g}"
        + (f"/{most:g}" if (most := out_of[subject]) else "")
        if subject in means
        else subject
        for subject in exam.subjects
    )


def _list(texts: Texts, new: NewList, most: int) -> Section:
    outcome = new.outcome
    renamed = [each for each in outcome.matched if each.account_name != each.name]
    lines = [texts.plain("sheet_list_matched", count=len(outcome.matched))]
    pairs = (f"{each.name} = {each.account_name}" for each in renamed)
    lines += _named(texts, "sheet_list_cards", pairs, most)
    for key, people in [
        ("sheet_list_doubtful", [each.listed for each in outcome.doubtful]),
        ("sheet_list_no_account", outcome.no_account),
        ("sheet_list_unlisted", outcome.unlisted),
        ("sheet_list_dropped", outcome.dropped),
    ]:
        lines += _named(texts, key, map(_student, people), most)
    return texts.plain("sheet_list", title=title(new.group), count=len(new.rows)), lines


def _exam(texts: Texts, new: NewExam, most: int) -> Section:
    exam = Exam(new.name, 0, {student.key: marks for student, marks in new.marks.items()})
    lines = [texts.plain("sheet_averages", averages=averages(texts, exam))] * bool(new.marks)
    if new.earlier and new.marks:
        stored = (mark for marks in new.earlier.marks.values() for mark in marks)
        parts = {mark.subject for mark in stored if not mark.is_total}
        stay = [each for each in new.earlier.subjects if each in parts - {*exam.subjects}]
        gone = [each for each in new.earlier.subjects if each not in stay]
        lines += _named(texts, "sheet_replaces", gone, most)
        lines += _named(texts, "sheet_stays", stay, most)
    lines += _named(texts, "sheet_unmatched", (_row(texts, row) for row in new.unmatched), most)
    if new.unmatched and not any(each.listed_id for each in [*new.marks, *new.absent]):
        lines.append(texts.plain("sheet_list_first"))
    lines += _named(texts, "sheet_without_marks", map(_student, new.absent), most)
    count = len(new.marks)
    return texts.plain("sheet_exam", title=title(new.group), exam=new.name, count=count), lines


def _named(texts: Texts, key: str, items: Iterable[str], most: int) -> list[str]:
    """A line that lists the items, if there are any."""
    found = list(items)
    names = texts.series(found[:most]) + "…" * (len(found) > most)
    return [texts.plain(key, names=names, count=len(found))] * bool(found)


def _student(student: ClassStudent) -> str:
    return shorten(f"{student.number} {student.name}", 50)


def _row(texts: Texts, row: SheetRow) -> str:
    who = f"{row.number} {row.name}".strip()
    return texts.plain("sheet_row", who=who, where=row.place.told(texts.language))
