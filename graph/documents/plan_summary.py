"""Short summaries of a plan and of a day's tasks, to fit a phone screen."""

from datetime import date
from itertools import groupby

from graph.state import Prompt
from graph.texts import Markdown, Texts
from schedules.study_plans.layout import Day, Task
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Limits, week_of

MAX_NAMED = 6

# A card that 0.1.0 stored has no `for_class`, and can be told only by its last words.
_OLD_CLASS_CARD_ENDINGS = (
    "Approving gives this plan to every student who has spoken to me in the class.",
    "批准后，班里和我说过话的每位学生都会收到这份计划。",
)


def summary(texts: Texts, plan: Plan, zone: str) -> Markdown:
    limits, days = plan["limits"], plan["days"]
    subjects = texts.series(plan["subjects"])
    load = "card_week" if "weekday_minutes" in limits else "card_load"
    aim, shared = aims(texts, plan), shares(texts, plan)
    lines = [
        texts("card_exam" if limits["exam"] else "card_goal", subjects=subjects, end=limits["end"]),
        *([texts("card_aim", aim=aim)] if aim else []),
        texts(load, count=len(days), minutes=minutes(texts, limits), hours=f"{_weekly(days):.1f}"),
        *([texts("card_shares", shares=shared)] if shared else []),
        texts(
            "card_topics",
            topics=_some(texts, [t["title"] for t in plan["topics"] if t not in plan["left_out"]]),
        ),
    ]
    if limits["rest_days"]:
        lines.append(texts("card_rest", days=texts.series(map(texts.weekday, limits["rest_days"]))))
    if limits["blocked"]:
        lines.append(texts("card_blocked", days=dates(texts, limits["blocked"])))
    lines.append(texts("card_time", time=plan["remind_at"], zone=zone))
    stages = []
    for phase, run in groupby(days, key=lambda day: day["phase"]):
        span = _span(texts, [day["date"] for day in run])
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


def minutes(texts: Texts, limits: Limits) -> str:
    """The daily minutes: one number or, if days differ, each length with its weekdays."""
    if "weekday_minutes" not in limits:
        return str(limits["minutes"])
    days: dict[int, list[str]] = {}
    for day, length in enumerate(week_of(limits)):
        days.setdefault(length, []).append(texts.weekday(day))
    return texts.plain("clause_separator").join(
        texts.plain("minutes_on_days", minutes=length, days=texts.series(names))
        for length, names in days.items()
        if length
    )


def aims(texts: Texts, plan: Plan) -> str:
    """Plain text, and "" for a plan with no aim."""
    own = {name: aim for name, aim in plan.get("aims", {}).items() if name in plan["subjects"]}
    if len(own) == len(plan["subjects"]) and len(set(own.values())) == 1:
        return own[plan["subjects"][0]]
    return texts.plain("clause_separator").join(
        texts.plain("of_subject", subject=name, value=aim) for name, aim in own.items()
    )


def shares(texts: Texts, plan: Plan) -> str:
    """Each subject's share of the scheduled time, or "" unless minutes were set by subject."""
    if not plan["limits"].get("subject_minutes") or len(plan["subjects"]) < 2:
        return ""
    spent = dict.fromkeys(plan["subjects"], 0)
    for task in (task for day in plan["days"] for task in day["tasks"]):
        spent[task["subject"]] = spent.get(task["subject"], 0) + task["minutes"]
    total = sum(spent.values()) or 1
    return texts.series(f"{name} {round(20 * own / total) * 5}%" for name, own in spent.items())


def dates(texts: Texts, days: list[str]) -> str:
    """Sorted dates, with three or more in a row as a span."""
    shown = []
    for _, run in groupby(
        enumerate(days), lambda at: date.fromisoformat(at[1]).toordinal() - at[0]
    ):
        own = [day for _, day in run]
        shown += own if len(own) < 3 else [_span(texts, own)]
    return _some(texts, shown)


def is_for_class(card: Prompt) -> bool:
    return card.get("for_class", card["text"].endswith(_OLD_CLASS_CARD_ENDINGS))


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


def _span(texts: Texts, days: list[str]) -> str:
    return days[0] if len(days) == 1 else texts.plain("span", first=days[0], last=days[-1])


def _weekly(days: list[Day]) -> float:
    """Hours in an average week."""
    span = (date.fromisoformat(days[-1]["date"]) - date.fromisoformat(days[0]["date"])).days + 1
    return sum(task["minutes"] for day in days for task in day["tasks"]) / 60 / max(span / 7, 1)


def _some(texts: Texts, names: list[str]) -> str:
    shown = texts.series(names[:MAX_NAMED])
    rest = len(names) - MAX_NAMED
    return texts.plain("and_more", some=shown, count=rest) if rest > 0 else shown
