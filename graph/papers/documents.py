"""A whole plan as Markdown, Word and iCalendar. Feedback and reviews are in none of them."""

import re
from datetime import UTC, date, datetime, time, timedelta
from io import BytesIO
from itertools import groupby
from zoneinfo import ZoneInfo

from adapters.messages import escape
from graph.papers.months import calendar_png
from graph.texts import Texts, shorten
from schedules.layout import Day, Task
from schedules.plans import Plan
from schedules.repeat import on_wall_clock

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plan_markdown(plan: Plan, texts: Texts, name: str) -> str:
    blocks = [f"# {escape(_title(plan, texts))}", _list(_facts(plan, texts, name))]
    for heading, lines in _sections(plan, texts):
        blocks += [f"## {escape(heading)}", _list(lines)]
    for heading, days in _weeks(plan, texts):
        blocks.append(f"## {heading}")
        for day in days:
            blocks += [f"### {texts.day(day['date'])}", _list(_tasks(day, texts))]
    return "\n\n".join(blocks) + "\n"


def plan_docx(plan: Plan, texts: Texts, name: str) -> bytes:
    from docx import Document
    from docx.oxml.ns import qn
    from docx.shared import Mm

    document = Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    # Left to the template, Word sets Chinese in a Japanese font.
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")
    for language in document.settings.element.iter(qn("w:themeFontLang")):
        language.set(qn("w:eastAsia"), "zh-CN")
    about = document.core_properties
    about.title, about.author, about.comments = shorten(_title(plan, texts), 200), "Homeroom", ""
    about.created = about.modified = datetime.now(UTC)

    document.add_heading(_title(plan, texts), 0)
    for line in _facts(plan, texts, name):
        document.add_paragraph(line, "List Bullet")
    picture = document.add_picture(BytesIO(calendar_png(plan, texts)))
    scale = min(Mm(140) / picture.width, Mm(180) / picture.height)
    picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
    for heading, lines in _sections(plan, texts):
        document.add_heading(heading, 2)
        for line in lines:
            document.add_paragraph(line, "List Bullet")
    grid, week = document.styles["Table Grid"], document.styles["Heading 2"]
    for heading, days in _weeks(plan, texts):
        document.add_paragraph(heading, week)
        table = document.add_table(0, 2, grid)
        table.autofit = False
        table.columns[0].width, table.columns[1].width = Mm(38), Mm(132)
        for day in days:
            when, what = table.add_row().cells
            when.text = texts.day(day["date"])
            what.text = "\n".join(f"□ {line}" for line in _tasks(day, texts))
    out = BytesIO()
    document.save(out)
    return out.getvalue()


def plan_ics(plan: Plan, texts: Texts, plan_id: str, zone: str) -> bytes:
    """An event for each study day and the exam. A day keeps its UID from version to version."""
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
    if plan["limits"]["exam"]:
        summary = _pair(texts, "paper_exam", texts.series(plan["subjects"]))
        add("exam", summary, date.fromisoformat(plan["limits"]["end"]), timedelta(1), [])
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
    span = "paper_to_exam" if limits["exam"] else "paper_span"
    hours = sum(task["minutes"] for day in days for task in day["tasks"]) / 60
    facts = {
        "paper_student": name,
        "paper_dates": texts.plain(span, first=limits["start"], last=limits["end"]),
        "paper_load": texts.plain(
            "paper_totals", minutes=limits["minutes"], days=len(days), hours=f"{round(hours, 1):g}"
        ),
        "paper_rest": texts.series([*map(texts.weekday, limits["rest_days"]), *limits["blocked"]]),
        "paper_push": plan["remind_at"],
    }
    return [_pair(texts, key, value) for key, value in facts.items() if value]


def _sections(plan: Plan, texts: Texts) -> list[tuple[str, list[str]]]:
    """The topics under their stages or subjects, then those that did not fit."""
    sections: dict[str, list[str]] = {}
    for topic in plan["topics"]:
        if topic not in plan["left_out"]:
            line = _joined(texts, topic["title"], "", topic.get("outcome", ""), topic["source"])
            sections.setdefault(_clean(topic.get("stage") or topic["subject"]), []).append(line)
    if plan["left_out"]:
        sections[texts.plain("paper_left_out")] = [_clean(t["title"]) for t in plan["left_out"]]
    return list(sections.items())


def _weeks(plan: Plan, texts: Texts) -> list[tuple[str, list[Day]]]:
    def week(day: str) -> int:
        return (date.fromisoformat(day).toordinal() - 1) // 7

    days = [day for day in plan["days"] if day["tasks"]]
    return [
        (texts.plain("paper_week", number=number - week(days[0]["date"]) + 1), list(run))
        for number, run in groupby(days, lambda day: week(day["date"]))
    ]


def _tasks(day: Day, texts: Texts) -> list[str]:
    return [_task(task, texts) for task in day["tasks"]]


def _task(task: Task, texts: Texts) -> str:
    title = task["title"] or task["subject"]
    line = texts.plain(f"task_{task['kind']}", title=title, minutes=task["minutes"])
    return _joined(texts, line, task.get("detail", ""), task.get("outcome", ""), task["source"])


def _joined(texts: Texts, head: str, detail: str, outcome: str, source: str) -> str:
    parts = [head, detail, outcome and _pair(texts, "paper_outcome", outcome), source]
    return _clean(" · ".join(filter(None, parts)))
