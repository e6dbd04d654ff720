from datetime import date, timedelta
from io import BytesIO
from zoneinfo import ZoneInfo

import pytest
from docx import Document
from icalendar import Calendar
from markdown_it import MarkdownIt
from PIL import Image, ImageColor

from graph.documents import canvas, plan_calendar, plan_export
from graph.texts import Texts
from schedules.study_plans.layout import lay_out

EN, ZH = Texts("en"), Texts("zh")
ODD = "<b>x</b> *y* [z](u) {name}; a,b\x00\r\nEND:VEVENT\n# 极限"
SHOWN = "<b>x</b> *y* [z](u) {name}; a,b END:VEVENT # 极限"


def plan(days=14, subject="calculus", title="Limits", **limits):
    topics = [{"subject": subject, "title": title, "source": "notes.md", "weight": 1}]
    limits = {
        "start": "2027-03-10",
        "end": str(date(2027, 3, 10) + timedelta(days)),
        "minutes": 60,
        "rest_days": [5],
        "blocked": [],
        "exam": True,
    } | limits
    fixed = {"remind_at": "07:30", "notes": ["secret"], "feedback": "secret"}
    layout = lay_out(topics, limits)
    return {"subjects": [subject], "topics": topics, "limits": limits, **fixed, **layout}


@pytest.mark.parametrize(("days", "exam"), [(2, True), (90, False), (730, True)])
def test_a_calendar_fits_a_phone_and_shows_each_phase_and_the_exam(days, exam):
    made = plan(days, exam=exam)
    image = Image.open(BytesIO(plan_calendar.calendar_png(made, EN)))
    assert image.width == 1080
    assert image.height <= 2200
    grids = {colour for _, colour in image.crop((0, 240, *image.size)).getcolors(1 << 20)}
    assert {ImageColor.getrgb(plan_calendar._PHASES[day["phase"]]) for day in made["days"]} <= grids
    assert (ImageColor.getrgb(plan_calendar._EXAM) in grids) == exam


def test_with_no_chinese_font_labels_are_english_and_never_boxes(monkeypatch):
    monkeypatch.setattr(canvas, "chinese_font", lambda: None)
    chinese = plan_calendar.calendar_png(plan(subject="微积分"), ZH)
    assert chinese == plan_calendar.calendar_png(plan(subject="Study plan 🎉"), EN)
    assert chinese != plan_calendar.calendar_png(plan(), EN)


def test_the_ics_keeps_the_students_hour_across_a_clock_change():
    made, zone = plan(title=ODD), ZoneInfo("America/New_York")
    *days, exam = Calendar.from_ical(plan_export.plan_ics(made, EN, "p1", zone.key)).walk("VEVENT")
    assert [f"{event.start.astimezone(zone):%F %R}" for event in days] == [
        f"{day['date']} 07:30" for day in made["days"]
    ]
    assert {event.start.hour for event in days} == {11, 12}
    assert days[0].duration == timedelta(minutes=60)
    assert days[0]["summary"] == SHOWN
    assert "<b>" not in days[0]["description"]
    assert (exam["summary"], exam.start) == ("Exam: calculus", date(2027, 3, 24))


def test_a_day_keeps_its_uid_when_the_plan_changes():
    def uids(made, plan_id):
        events = Calendar.from_ical(plan_export.plan_ics(made, ZH, plan_id, "UTC")).walk("VEVENT")
        return {str(event["uid"]) for event in events}

    first = uids(plan(), "p1")
    assert len(first) == len(plan()["days"]) + 1
    assert uids(plan(minutes=30, blocked=["2027-03-10"]), "p1") < first
    assert not first & uids(plan(), "p2")


def test_the_word_file_has_every_day_the_calendar_and_no_feedback():
    made = plan(subject=ODD, title=ODD)
    made["days"][0]["tasks"][0] |= {"detail": "做第 3 题", "outcome": "会求极限"}
    document = Document(BytesIO(plan_export.plan_docx(made, ZH, "学生甲")))
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    assert [when[:10] for when, _ in rows] == [day["date"] for day in made["days"]]
    assert "做第 3 题 · 目标：会求极限" in rows[0][1]
    assert [p.text for p in document.paragraphs[:2]] == [f"学习计划：{SHOWN}", "学生：学生甲"]
    assert len(document.inline_shapes) == 1
    assert document.element.xml.count("notes.md") == 1
    assert "secret" not in document.element.xml


def test_markdown_has_every_day_and_user_text_stays_text():
    made = plan(subject=ODD, title=ODD)
    text = plan_export.plan_markdown(made, EN, ODD)
    inline = [token.children for token in MarkdownIt().parse(text) if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    assert inline[0][0].content == f"Study plan: {SHOWN}"
    assert text.count("\n### ") == len(made["days"])
    assert "secret" not in text


def test_an_export_says_why_later_weeks_have_no_questions_yet():
    made = plan(40)
    assert "week by week" not in plan_export.plan_markdown(made, EN, "")
    made["days"][0]["tasks"][0]["work"] = "w1"
    assert "week by week" in plan_export.plan_markdown(made, EN, "")


def test_every_export_shows_each_subjects_exam_and_the_mocks_on_the_way():
    mock = {"date": "2027-03-22", "name": "Paper 1", "subjects": ["physics"]}
    made = plan(40, exams={"physics": "2027-04-12"}, mock_exams=[mock], holidays=["2027-04-05"])
    made["subjects"].append("physics")

    events = Calendar.from_ical(plan_export.plan_ics(made, EN, "p1", "UTC")).walk("VEVENT")
    text = plan_export.plan_markdown(made, EN, "").replace("\\", "")
    image = Image.open(BytesIO(plan_calendar.calendar_png(made, EN)))

    assert [(str(event["summary"]), str(event.start)) for event in events[-3:]] == [
        ("Exam: physics", "2027-04-12"),
        ("Exam: calculus", "2027-04-19"),
        ("Mock exam: Paper 1 physics", "2027-03-22"),
    ]
    assert "Exam: 2027-04-12 physics; 2027-04-19 calculus" in text
    assert "Rest: Sat, 2027-04-05" in text
    area = {colour: n for n, colour in image.crop((0, 300, *image.size)).getcolors(1 << 20)}
    exams, mocks = map(ImageColor.getrgb, (plan_calendar._EXAM, plan_calendar._MOCK_EXAM))
    assert round(area[exams] / area[mocks]) == 2
