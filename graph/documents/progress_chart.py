"""Draws the progress chart: minutes planned against minutes done."""

import math
from datetime import date, timedelta

from graph.documents.canvas import FAINT, INK, MARGIN, WIDTH, Canvas
from graph.texts import Texts
from schedules.progress.plan_progress import PlanStanding

_DAILY_UNTIL = 14
_WEEKS = 10
_PLANNED, _DONE, _AHEAD = "#bcc5d1", "#15803d", "#edf1f7"
_HEIGHT = 440


def bars(plan: PlanStanding) -> tuple[int, list[tuple[date, int, int, int]]]:
    """The days in a bar, and each bar's first date and minutes: done, planned so far, planned.

    A plan's first fortnight is shown by day, and after that its latest weeks.
    """
    first, last = (date.fromisoformat(plan.efforts[end].date) for end in (0, -1))
    today = min(max(date.fromisoformat(plan.today), first), last)
    if (today - first).days < _DAILY_UNTIL:
        step, last = 1, min(last, first + timedelta(_DAILY_UNTIL - 1))
    else:
        step, last = 7, min(last, today + timedelta(7))
        first = max(first, last - timedelta(weeks=_WEEKS - 1))
        first -= timedelta(first.weekday())
    found = []
    for offset in range(0, (last - first).days + 1, step):
        start = first + timedelta(offset)
        low, high = str(start), str(start + timedelta(step))
        days = [day for day in plan.efforts if low <= day.date < high]
        so_far = sum(day.planned for day in days if day.date < plan.today or day.done)
        found.append((start, sum(d.done for d in days), so_far, sum(d.planned for d in days)))
    return step, found


def progress_png(plan: PlanStanding, texts: Texts) -> bytes:
    """The chart of a plan that has at least one study day."""
    canvas = Canvas(_HEIGHT + 420, texts)
    texts, draw = canvas.texts, canvas.draw
    step, found = bars(plan)
    top = canvas.heading(plan.subjects, texts.plain("chart_days" if step == 1 else "chart_weeks"))
    colours = {"chart_done": _DONE, "chart_planned": _PLANNED, "chart_ahead": _AHEAD}
    top = canvas.legend(top, [(texts.plain(key), colour) for key, colour in colours.items()]) + 50
    left, bottom = MARGIN + 90, top + _HEIGHT
    most = max(1, *(planned for *_, planned in found))
    tick = next(each for each in (5, 10, 15, 30, 60, 120, 300, 600, 1200, most) if each * 5 >= most)
    ticks = math.ceil(most / tick)
    for line in range(ticks + 1):
        y = bottom - line * _HEIGHT / ticks
        draw.line((left, y, WIDTH - MARGIN, y), "#e5e7eb", 2)
        canvas.write(left - 14, y, str(line * tick), 30, FAINT, "rm")
    slot = (WIDTH - MARGIN - left) / len(found)
    half = min(slot * 0.38, 70)
    for place, (start, *minutes) in enumerate(found):
        middle = left + (place + 0.5) * slot
        for amount, colour in reversed(list(zip(minutes, colours.values(), strict=True))):
            if amount:
                y = bottom - amount * _HEIGHT / (ticks * tick)
                draw.rectangle((middle - half, y, middle + half, bottom), colour, _PLANNED)
        if len(found) <= _WEEKS or place % 2 == 0:
            canvas.write(middle, bottom + 34, f"{start.month}/{start.day}", 28, INK, "mm")
    return canvas.png(bottom + 80)
