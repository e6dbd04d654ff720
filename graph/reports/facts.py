"""A student's record as whole sentences. Every figure in a report comes from here."""

from collections import Counter
from statistics import fmean

from graph.texts import Texts, shorten
from memory.people.roster import Class
from schedules.assignments.marks import figure, fraction
from schedules.progress.mastery import WEAK
from schedules.progress.student_record import Exam, Record, Work
from schedules.timers.push_policy import local_day

STRONG = 0.8
MAX_LISTED = 3
MAX_EXAMS = 2
MAX_SUBJECTS = 12


def of(texts: Texts, group: Class, record: Record) -> dict[str, str]:
    """Plain text, by the name of its placeholder. What the record lacks is left out."""
    lately = [w for w in record.work if local_day(w.due_at, group.timezone) >= record.first]
    levels = record.mastery
    weak = [topic for topic in levels if levels[topic] < WEAK]
    strong = [topic for topic in reversed(levels) if levels[topic] >= STRONG]
    topics = [each.topic for each in record.asked if each.topic]
    found = {
        "plans": _plans(texts, record),
        "days": _days(texts, record),
        "work": _work(texts, lately),
        "missing": _listed(texts, "missing", [w.title for w in lately if w.status == "missing"]),
        "marks": _marks(texts, lately),
        "exams": "\n".join(_exam(texts, each) for each in record.exams[:MAX_EXAMS]),
        "strong": _listed(texts, "strong", strong),
        "weak": _listed(texts, "weak", weak),
        "asked": texts.plain("fact_asked", count=len(record.asked)) * bool(record.asked),
        "topics": _listed(texts, "topics", [topic for topic, _ in Counter(topics).most_common()]),
    }
    return {name: sentence for name, sentence in found.items() if sentence}


def _plans(texts: Texts, record: Record) -> str:
    running = [plan for plan in record.standing.plans if plan.status in ("active", "paused")]
    subjects = [each for plan in running for each in plan.subjects]
    return _listed(texts, "plans", list(dict.fromkeys(subjects)))


def _days(texts: Texts, record: Record) -> str:
    went = Counter(record.days.values())
    key = "fact_days_partly" if went["partly"] else "fact_days"
    counts = {"due": went.total(), "done": went["done"], "partly": went["partly"]}
    return texts.plain(key, **counts) if went else ""


def _work(texts: Texts, lately: list[Work]) -> str:
    count = Counter(each.status for each in lately)
    handed, key = (
        count["on_time"] + count["late"],
        "fact_work_late" if count["late"] else "fact_work",
    )
    due = handed + count["missing"]
    return texts.plain(key, handed=handed, due=due, late=count["late"]) if due else ""


def _marks(texts: Texts, lately: list[Work]) -> str:
    scored = [(each, each.score) for each in lately if each.score is not None]
    latest = texts.series(
        texts.plain("fact_scored", title=shorten(each.title, 30), mark=fraction(score, each.out_of))
        for each, score in scored[:MAX_LISTED]
    )
    shares = [score / each.out_of for each, score in scored if each.out_of]
    if len(shares) > MAX_LISTED:
        mean = f"{fmean(shares):.0%}"
        return texts.plain("fact_marks_mean", latest=latest, count=len(shares), mean=mean)
    return texts.plain("fact_marks", latest=latest) if scored else ""


def _exam(texts: Texts, exam: Exam) -> str:
    marks = []
    for mark in exam.marks[:MAX_SUBJECTS]:
        out_of = f"/{figure(mark.out_of)}" if mark.out_of and mark.text[:1].isdigit() else ""
        said = f"{mark.subject} {mark.text}{out_of}"
        if mark.average is not None:
            said = texts.plain("fact_beside_average", mark=said, average=figure(mark.average))
        marks.append(said)
    return texts.plain("fact_exam", exam=exam.name, marks=texts.series(marks))


def _listed(texts: Texts, name: str, items: list[str]) -> str:
    shown = texts.series(shorten(each, 40) for each in items[:MAX_LISTED])
    if len(items) > MAX_LISTED and name in ("missing", "plans"):
        shown = texts.plain("fact_and_more", items=shown, count=len(items) - MAX_LISTED)
    return texts.plain(f"fact_{name}", items=shown) if items else ""
