"""Ends the plans that have run out, and words the news."""

from graph.context.turn import Turn
from graph.daily.agenda import MAX_NAMED, RunningPlan
from graph.daily.due_students import Student
from graph.texts import Texts
from schedules.school_year import excuses
from schedules.school_year.class_calendar import holidays_of
from schedules.study_plans import plan_store
from schedules.timers import timer_store


def finish(turn: Turn, students: list[Student]) -> list[Student]:
    """One entry for each plan that has ended, with only that plan in it."""
    ended = [
        Student(each.profile, course.push, each.due_at, [course], [course])
        for each in students
        for course in each.courses
        if course.push and course.today > course.saved.plan["days"][-1]["date"]
        if not _is_away(each, course)
    ]
    for each in ended:
        turn.write(plan_store.end, each.shown[0].saved.id, "finished")
        turn.write(timer_store.cancel, each.push.id)
    return ended


def _is_away(student: Student, course: RunningPlan) -> bool:
    """The news waits until a holiday or an excuse is over."""
    profile, today = student.profile, course.today
    group = next((each for each in profile.classes if each.id == course.saved.class_id), None)
    follows = "holidays" in course.saved.plan["limits"]
    excused = excuses.excused_days(profile.options, course.saved.class_id)
    return today in excused or bool(follows and group and holidays_of(group, today, today))


def to_student(texts: Texts, ended: Student) -> str:
    (course,) = ended.shown
    partly = list(course.outcomes.values()).count("partly")
    return texts(
        "plan_finished_partly" if partly else "plan_finished",
        partly=partly,
        subjects=texts.series(course.saved.plan["subjects"]),
        done=list(course.outcomes.values()).count("done"),
        total=len(course.saved.plan["days"]),
    )


def to_group(turn: Turn, ended: list[Student]) -> str:
    """It does not say how much anyone did."""
    subjects = [each.shown[0].saved.plan["subjects"] for each in ended]
    if len(ended) > MAX_NAMED:
        names = list(dict.fromkeys(name for own in subjects for name in own))
        count, some = len({each.profile.id for each in ended}), names[:MAX_NAMED]
        listed = turn.texts.series(some) + "…" * (some != names)
        return turn.texts("plans_finished", count=count, subjects=listed)
    lines = []
    for each, own in zip(ended, subjects, strict=True):
        texts = each.texts(turn)
        lines.append(texts("plan_finished_by", name=each.profile.name, subjects=texts.series(own)))
    return "\n".join(lines)
