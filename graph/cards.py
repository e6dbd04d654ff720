"""Plans and days, written out to fit a phone screen."""

from datetime import date
from itertools import groupby

from graph.texts import Markdown, Texts
from schedules.layout import Day, Task
from schedules.plans import Plan

MAX_NAMED = 6


def summary(texts: Texts, plan: Plan, zone: str) -> Markdown:
    limits, days = plan["limits"], plan["days"]
    subjects = texts.series(plan["subjects"])
    lines = [
        texts("card_exam" if limits["exam"] else "card_goal", subjects=subjects, end=limits["end"]),
        texts(
            "card_load", count=len(days), minutes=limits["minutes"], hours=f"{_weekly(days):.1f}"
        ),
        texts(
            "card_topics",
            topics=_some(texts, [t["title"] for t in plan["topics"] if t not in plan["left_out"]]),
        ),
    ]
    if limits["rest_days"]:
        lines.append(texts("card_rest", days=texts.series(map(texts.weekday, limits["rest_days"]))))
    if limits["blocked"]:
        lines.append(texts("card_blocked", days=_some(texts, limits["blocked"])))
    lines.append(texts("card_time", time=plan["remind_at"], zone=zone))
    stages = []
    for phase, run in groupby(days, key=lambda day: day["phase"]):
        dates = [day["date"] for day in run]
        span = dates[0] if len(dates) == 1 else texts.plain("span", first=dates[0], last=dates[-1])
        stages.append(texts("card_phase", phase=texts.plain(f"phase_{phase}"), span=span))
    remarks = [
        *plan.get("concerns", []),
        *(texts("card_note", note=note) for note in plan["notes"]),
    ]
    if plan["left_out"]:
        titles = [topic["title"] for topic in plan["left_out"]]
        remarks.append(texts("card_left_out", topics=_some(texts, titles)))
    blocks = ["\n".join(lines), "\n".join(stages), "\n".join(remarks)]
    return Markdown("\n\n".join(filter(None, blocks)))


def tasks(texts: Texts, day: Day, *, sources: bool = False) -> Markdown:
    """With `sources`, each task has its source and instructions, unless one above it had them."""
    lines, told = [], set()
    for task in day["tasks"]:
        about = task["title"], task["source"], task.get("detail"), task.get("outcome")
        lines.append(f"- {_task(texts, task, sources and about not in told)}")
        told.add(about)
    return Markdown("\n".join(lines))


def _task(texts: Texts, task: Task, sources: bool) -> str:
    line = texts(
        f"task_{task['kind']}", title=task["title"] or task["subject"], minutes=task["minutes"]
    )
    if sources and task["source"]:
        line = texts("task_source", task=line, source=task["source"])
    details = [task.get("detail"), task.get("outcome")] if sources else []
    return "\n  ".join([line, *(texts("verbatim", text=text) for text in details if text)])


def _weekly(days: list[Day]) -> float:
    """Hours in an average week."""
    span = (date.fromisoformat(days[-1]["date"]) - date.fromisoformat(days[0]["date"])).days + 1
    return sum(task["minutes"] for day in days for task in day["tasks"]) / 60 / max(span / 7, 1)


def _some(texts: Texts, names: list[str]) -> str:
    shown = texts.series(names[:MAX_NAMED])
    rest = len(names) - MAX_NAMED
    return texts.plain("and_more", some=shown, count=rest) if rest > 0 else shown
