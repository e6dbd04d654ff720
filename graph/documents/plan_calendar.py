"""Draws a plan as month grids, each study day in the colour of its stage."""

from calendar import Calendar
from datetime import date

from graph.documents.canvas import FAINT, INK, MARGIN, WIDTH, Canvas
from graph.texts import Texts
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import exams_by_date

_PHASES = {"learn": "#93c5fd", "practise": "#86efac", "revise": "#fcd34d"}
_STAGES = ("#93c5fd", "#d8b4fe", "#fbcfe8", "#22b8cf", "#fb923c", "#c4b5a0")
_REST = "#eceef1"
_EXAM = "#c81e1e"
_MOCK_EXAM = "#6d28d9"
_GAP = 28

_Month = tuple[date, list[list[date]]]


def calendar_png(plan: Plan, texts: Texts) -> bytes:
    limits = plan["limits"]
    dates = [limits["start"], limits["end"], *(day["date"] for day in plan["days"])]
    first, last = date.fromisoformat(min(dates)), date.fromisoformat(max(dates))
    months = _months(first, last)
    columns = 1 if sum(len(weeks) for _, weeks in months) <= 7 else 2
    columns += (len(months) > 8) + (len(months) > 15)
    cell = ((WIDTH - 2 * MARGIN + _GAP) // columns - _GAP) // 7
    line = min(cell, 96)
    rows = [months[start : start + columns] for start in range(0, len(months), columns)]
    heights = [(max(len(weeks) for _, weeks in row) + 2) * line + _GAP // 2 for row in rows]

    canvas = Canvas(500 + sum(heights), texts)
    texts = canvas.texts
    one_exam = list(exams_by_date(limits, plan["subjects"])) == [limits["end"]]
    span = "paper_to_exam" if one_exam else "paper_span"
    top = canvas.heading(plan["subjects"], texts.plain(span, first=first, last=limits["end"]))
    colours, legend = _colours(plan, canvas)
    mocks = [mock["date"] for mock in limits.get("mock_exams", ())]
    mocks = [day for day in mocks if str(first) <= day <= str(last)]
    exams = [day for day in exams_by_date(limits, plan["subjects"]) if day >= str(first)]
    colours |= dict.fromkeys(mocks, _MOCK_EXAM) | dict.fromkeys(exams, _EXAM)
    if len(colours) <= (last - first).days:
        legend.append((texts.plain("paper_rest"), _REST))
    if mocks:
        legend.append((texts.plain("paper_mock_exam"), _MOCK_EXAM))
    if exams:
        legend.append((texts.plain("paper_exam"), _EXAM))
    top = canvas.legend(top, legend) + 10

    size = min(44, round(cell * 0.56))
    for row, height in zip(rows, heights, strict=True):
        for place, (month, weeks) in enumerate(row):
            left = MARGIN + place * (7 * cell + _GAP)
            name = texts.plain("paper_months").split()[month.month - 1]
            title = texts.plain("paper_month", month=name, year=month.year)
            canvas.write(left + 2, top + line * 0.6, title, max(size, 26))
            for weekday, letter in enumerate(texts.plain("paper_weekdays").split()):
                middle = left + (weekday + 0.5) * cell
                canvas.write(middle, top + line * 1.5, letter, size * 4 // 5, FAINT, "mm")
            for number, week in enumerate(weeks, 2):
                for day in (day for day in week if day.month == month.month):
                    x, y = left + day.weekday() * cell, top + number * line
                    ink = "#c4c9d1"
                    if first <= day <= last:
                        fill = colours.get(str(day), _REST)
                        ink = {_EXAM: "white", _MOCK_EXAM: "white", _REST: FAINT}.get(fill, INK)
                        box = (x + 1, y + 1, x + cell - 3, y + line - 3)
                        canvas.draw.rounded_rectangle(box, cell // 8, fill)
                    canvas.write(x + cell / 2 - 1, y + line / 2 - 2, str(day.day), size, ink, "mm")
        top += height
    return canvas.png(top + MARGIN // 2)


def _months(first: date, last: date) -> list[_Month]:
    """Each month with those of its weeks that the plan touches."""
    months = []
    for index in range(first.year * 12 + first.month - 1, last.year * 12 + last.month):
        month = date(index // 12, index % 12 + 1, 1)
        weeks = Calendar().monthdatescalendar(month.year, month.month)
        months.append((month, [week for week in weeks if week[-1] >= first and week[0] <= last]))
    return months


def _colours(plan: Plan, canvas: Canvas) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Each study day's colour, and the legend.

    Days in the "learn" phase are coloured by their topic's stage, if there are few enough stages.
    """
    stages = {(each["subject"], each["title"]): each.get("stage", "") for each in plan["topics"]}
    names = list(dict.fromkeys(stages.values()))
    if not all(names) or len(names) > len(_STAGES):
        stages = {}
    colours, labels, stage = {}, {}, ""
    for day in (day for day in plan["days"] if day["tasks"]):
        colour, label = _PHASES[day["phase"]], canvas.texts.plain(f"phase_{day['phase']}")
        if day["phase"] == "learn" and stages:
            main = max(day["tasks"], key=lambda task: (task["kind"] == "learn", task["minutes"]))
            stage = stages.get((main["subject"], main["title"])) or stage or names[0]
            number = names.index(stage)
            colour = _STAGES[number]
            label = canvas.legible(stage, canvas.texts.plain("paper_stage", number=number + 1))
        colours[day["date"]], labels[colour] = colour, label
    return colours, [(label, colour) for colour, label in labels.items()]
