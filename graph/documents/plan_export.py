"""Exports a plan as Markdown, Word or iCalendar, without its feedback and reviews."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from io import BytesIO
from itertools import groupby
from zoneinfo import ZoneInfo

from adapters.messages import escape
from graph.documents import plan_summary
from graph.documents.plan_calendar import calendar_png
from graph.texts import Texts, shorten
from schedules.study_plans.layout import Day, Topic
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import exams_by_date
from schedules.timers.recurrence import on_wall_clock

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plan_markdown(plan: Plan, texts: Texts, name: str) -> str:
    blocks = [f"# {escape(_title(plan, texts))}", _list(_facts(plan, texts, name))]
    for heading, topics in _sections(plan, texts):
        blocks += [f"## {escape(heading)}", _list([" · ".join(lines) for lines in topics])]
    for heading, days in _weeks(plan, texts):
        blocks.append(f"## {heading}")
        for day in days:
            blocks += [f"### {texts.day(day['date'])}", _list(_tasks(day, texts, plan["topics"]))]
    return "\n\n".join(blocks) + "\n"


def plan_docx(plan: Plan, texts: Texts, name: str) -> bytes:
    from docx.oxml.parser import OxmlElement
    from docx.shared import Mm, Pt, RGBColor

    from graph.documents.word_file import titled

    document = titled(_title(plan, texts), texts.language)
    styles = document.styles
    styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(10.5)
    spacing = styles["Normal"].paragraph_format
    spacing.space_before = spacing.space_after = Pt(2)
    for line in _facts(plan, texts, name):
        document.add_paragraph(line, "List Bullet")
    picture = document.add_picture(BytesIO(calendar_png(plan, texts)))
    scale = min(Mm(150) / picture.width, Mm(180) / picture.height)
    picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
    for heading, topics in _sections(plan, texts):
        document.add_heading(heading, 2)
        for title, *notes in topics:
            paragraph = document.add_paragraph()
            paragraph.paragraph_format.keep_together = True
            paragraph.add_run(title).bold = True
            more = paragraph.add_run("".join(f"\n{note}" for note in notes))
            more.font.color.rgb = RGBColor.from_string("4B5563")
    grid, week = styles["Table Grid"], styles["Heading 2"]
    for heading, days in _weeks(plan, texts):
        document.add_paragraph(heading, week)
        table = document.add_table(0, 2, grid)
        table.autofit = False
        table.columns[0].width, table.columns[1].width = Mm(36), Mm(128)
        for day in days:
            row = table.add_row()
            row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
            when, what = row.cells
            when.text = texts.day(day["date"])
            what.text = "\n".join(f"□ {line}" for line in _tasks(day, texts, plan["topics"]))
    out = BytesIO()
    document.save(out)
    return out.getvalue()


def plan_ics(plan: Plan, texts: Texts, plan_id: str, zone: str) -> bytes:
    """An event for each study day and exam. A day keeps its UID from version to version."""
    from icalendar import Calendar, Event

    calendar = Calendar()
    calendar.add("prodid", "-//Homeroom//Study plan//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", _title(plan, texts))
    now, clock = datetime.now(UTC), time.fromisoformat(plan["remind_at"])

    def add(key: str, summary: str, start: date, length: timedelta, lines: list[str]) -> None:
        event = Event()
        event.add("uid", f"{plan_id}-{key}@homeroom")
        event.add("dtstamp", now)
        event.add("dtstart", start)
        event.add("dtend", start + length)
        event.add("summary", shorten(_clean(summary), 120))
        if lines:
            # Calendar apps read a description as HTML.
            event.add("description", re.sub("<(?=[a-zA-Z/!])", "< ", "\n".join(lines)))
        calendar.add_component(event)

    for day in (day for day in plan["days"] if day["tasks"]):
        start = on_wall_clock(date.fromisoformat(day["date"]), clock, ZoneInfo(zone))
        length = timedelta(minutes=sum(task["minutes"] for task in day["tasks"]))
        titles = dict.fromkeys(task["title"] or task["subject"] for task in day["tasks"])
        add(day["date"], texts.series(titles), start.astimezone(UTC), length, _tasks(day, texts))
    exams = exams_by_date(plan["limits"], plan["subjects"])
    for when, subjects in exams.items():
        key = "exam" if when == max(exams) else f"exam-{when}"
        summary = _pair(texts, "paper_exam", texts.series(subjects))
        add(key, summary, date.fromisoformat(when), timedelta(1), [])
    for number, (when, name) in enumerate(_mock_exams(plan, texts)):
        summary = _pair(texts, "paper_mock_exam", name)
        add(f"mock-{number}", summary, date.fromisoformat(when), timedelta(1), [])
    return bytes(calendar.to_ical())


def _clean(text: str) -> str:
    """One line, without the characters that XML and iCalendar refuse."""
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _list(lines: list[str]) -> str:
    return "\n".join(f"- {escape(line)}" for line in lines)


def _pair(texts: Texts, key: str, value: str) -> str:
    return _clean(texts.plain("paper_pair", label=texts.plain(key), value=value))


def _title(plan: Plan, texts: Texts) -> str:
    return _pair(texts, "paper_plan", texts.series(plan["subjects"]))


def _facts(plan: Plan, texts: Texts, name: str) -> list[str]:
    limits, days = plan["limits"], [day for day in plan["days"] if day["tasks"]]
    exams = exams_by_date(limits, plan["subjects"])
    one_exam = list(exams) == [limits["end"]]
    span = "paper_to_exam" if one_exam else "paper_span"
    named = [] if one_exam else [(when, texts.series(own)) for when, own in exams.items()]
    off = sorted({*limits["blocked"], *limits.get("holidays", ())})
    hours = sum(task["minutes"] for day in days for task in day["tasks"]) / 60
    facts = {
        "paper_student": name,
        "paper_aim": plan_summary.aims(texts, plan),
        "paper_dates": texts.plain(span, first=limits["start"], last=limits["end"]),
        "paper_exam": _dated(texts, named),
        "paper_mock_exam": _dated(texts, _mock_exams(plan, texts)),
        "paper_load": texts.plain(
            "paper_week_totals" if "weekday_minutes" in limits else "paper_totals",
            minutes=plan_summary.minutes(texts, limits),
            days=len(days),
            hours=f"{round(hours, 1):g}",
        ),
        "paper_shares": plan_summary.shares(texts, plan),
        "paper_rest": texts.series([*map(texts.weekday, limits["rest_days"]), *off]),
        "paper_push": plan["remind_at"],
    }
    filled = [bool(task.get("work")) for day in days for task in day["tasks"]]
    later = [texts.plain("card_weekly")] if any(filled) and not filled[-1] else []
    return [*(_pair(texts, key, value) for key, value in facts.items() if value), *later]


def _mock_exams(plan: Plan, texts: Texts) -> list[tuple[str, str]]:
    """Each one's date, and its name with its subjects."""
    return sorted(
        (mock["date"], f"{mock['name']} {texts.series(mock['subjects'] or plan['subjects'])}")
        for mock in plan["limits"].get("mock_exams", ())
    )


def _dated(texts: Texts, named: list[tuple[str, str]]) -> str:
    return texts.plain("clause_separator").join(f"{when} {name}" for when, name in named)


def _sections(plan: Plan, texts: Texts) -> list[tuple[str, list[list[str]]]]:
    """The topics under their stages or subjects, then those that did not fit."""
    sections: dict[str, list[list[str]]] = {}
    for topic in plan["topics"]:
        if topic not in plan["left_out"]:
            notes = _notes(texts, topic.get("task", ""), topic.get("outcome", ""), topic["source"])
            heading = _clean(topic.get("stage") or topic["subject"])
            sections.setdefault(heading[:1].upper() + heading[1:], []).append(
                [_clean(topic["title"]), *notes]
            )
    if plan["left_out"]:
        sections[texts.plain("paper_left_out")] = [[_clean(t["title"])] for t in plan["left_out"]]
    return list(sections.items())


def _weeks(plan: Plan, texts: Texts) -> list[tuple[str, list[Day]]]:
    def week(day: str) -> int:
        return (date.fromisoformat(day).toordinal() - 1) // 7

    days = [day for day in plan["days"] if day["tasks"]]
    return [
        (texts.plain("paper_week", number=number - week(days[0]["date"]) + 1), list(run))
        for number, run in groupby(days, lambda day: week(day["date"]))
    ]


def _tasks(day: Day, texts: Texts, listed: Sequence[Topic] = ()) -> list[str]:
    """A line for each task, without what the topics `listed` above it have said already."""
    lines = []
    for task in day["tasks"]:
        title = task["title"] or task["subject"]
        head = texts.plain(f"task_{task['kind']}", title=title, minutes=task["minutes"])
        own = (topic for topic in listed if topic["title"] == title)
        said = {topic.get(key) for topic in own for key in ("task", "outcome", "source")}
        parts = task.get("detail", ""), task.get("outcome", ""), task["source"]
        notes = _notes(texts, *("" if part in said else part for part in parts))
        if count := task.get("questions"):
            notes.append(texts.plain("paper_questions", count=count))
        lines.append(" · ".join([_clean(head), *notes]))
    return lines


def _notes(texts: Texts, detail: str, outcome: str, source: str) -> list[str]:
    pairs = {"paper_outcome": outcome, "paper_source": source}
    labelled = (_pair(texts, key, value) for key, value in pairs.items() if value)
    return list(filter(None, [_clean(detail), *labelled]))
