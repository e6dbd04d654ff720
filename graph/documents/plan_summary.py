"""Short summaries of a plan and of a day's tasks, to fit a phone screen."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from itertools import groupby, zip_longest

from graph.documents import plan_terms
from graph.state import Prompt
from graph.texts import Markdown, Texts, shorten
from schedules.study_plans.layout import Day, Task
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Limits, exam_of, week_of

MAX_NAMED = 6
MAX_HOLIDAYS = 3
# A sample day is one of this many coming study days.
SAMPLE_AMONG = 12
MAX_SAMPLE_TASKS = 4
MAX_SAMPLE_DETAIL = 140

# A card that 0.1.0 stored has no `for_class`, and can be told only by its last words.
_OLD_CLASS_CARD_ENDINGS = (
    "Approving gives this plan to every student who has spoken to me in the class.",
    "批准后，班里和我说过话的每位学生都会收到这份计划。",
)


def summary(texts: Texts, plan: Plan, zone: str, busy: Mapping[str, int] | None = None) -> Markdown:
    """The aim, any concern, the load and the content. `busy` is what other plans take, by date."""
    limits, days = plan["limits"], plan["days"]
    heading = "card_exams" if has_several_exams(plan) else "card_exam"
    subjects, aim = texts.series(plan["subjects"]), aims(texts, plan)
    goal = [
        texts(heading if limits["exam"] else "card_goal", subjects=subjects, end=limits["end"]),
        *([texts("card_aim", aim=aim)] if aim else []),
        *plan_terms.goal_lines(texts, plan),
        *plan_terms.calendar_lines(texts, limits),
    ]
    remarks = [
        *plan.get("concerns", []),
        *(texts("card_note", note=note) for note in plan["notes"]),
    ]
    if plan["left_out"]:
        titles = [topic["title"] for topic in plan["left_out"]]
        remarks.append(texts("card_left_out", topics=_some(texts, titles)))
    key, shared = "card_week" if "weekday_minutes" in limits else "card_load", shares(texts, plan)
    load = [
        texts(key, count=len(days), minutes=minutes(texts, limits), hours=f"{_weekly(days):.1f}"),
        *([texts("card_shares", shares=shared)] if shared else []),
    ]
    if together := with_others(texts, plan, busy or {}):
        load.append(texts("card_with_others", load=together))
    if limits["rest_days"]:
        load.append(texts("card_rest", days=texts.series(map(texts.weekday, limits["rest_days"]))))
    if limits["blocked"]:
        load.append(texts("card_blocked", days=dates(texts, limits["blocked"])))
    if holidays := limits.get("holidays"):
        load.append(texts("card_holidays", days=dates(texts, holidays, MAX_HOLIDAYS)))
    load.append(texts("card_time", time=plan["remind_at"], zone=zone))
    content = [texts("card_topics", topics=_some(texts, _topics(plan))), *_stages(texts, plan)]
    return Markdown("\n\n".join("\n".join(each) for each in (goal, remarks, load, content) if each))


def has_several_exams(plan: Plan) -> bool:
    return len({exam_of(plan["limits"], name) for name in plan["subjects"]}) > 1


def with_others(texts: Texts, plan: Plan, busy: Mapping[str, int]) -> str:
    """The fullest day and the daily limit, or "" if neither other plans nor that limit matter."""
    limits, own = plan["limits"], {day["date"]: _length(day) for day in plan["days"]}
    most = max((taken + own[day] for day, taken in busy.items() if day in own), default=0)
    limit = limits.get("daily_limit")
    parts = [texts.plain("load_with_others", minutes=most)] if most else []
    if limit and (most or limit < limits["minutes"]):
        parts.append(texts.plain("load_limit", minutes=limit))
    return " · ".join(parts)


def sample_day(plan: Plan, today: str) -> Day | None:
    """A usual day of the weeks ahead: of the commonest length, with a lesson and other work."""
    ahead = [day for day in plan["days"] if day["date"] > today and day["tasks"]][:SAMPLE_AMONG]
    lengths = Counter(map(_length, ahead))
    return max(
        ahead,
        key=lambda day: (
            lengths[_length(day)],
            day["tasks"][0]["kind"] == "learn",
            len({task["kind"] for task in day["tasks"]}),
        ),
        default=None,
    )


def sample(texts: Texts, day: Day) -> Markdown:
    """Its first tasks. One instruction is enough to show what they are like."""
    shown = day["tasks"][:MAX_SAMPLE_TASKS]
    lines = [texts("card_sample", day=texts.day(day["date"]), minutes=_length(day))]
    for place, task in enumerate(shown):
        line = _task(texts, task, sources=False)
        if (detail := task.get("detail")) and place == 0:
            line += f"\n  {texts('verbatim', text=shorten(detail, MAX_SAMPLE_DETAIL))}"
        lines.append(Markdown(f"- {line}"))
    if rest := len(day["tasks"]) - len(shown):
        lines.append(Markdown(f"- {texts('waiting_more', count=rest)}"))
    return Markdown("\n".join(lines))


def _length(day: Day) -> int:
    return sum(task["minutes"] for task in day["tasks"])


def _topics(plan: Plan) -> list[str]:
    """Each subject's first topic comes before any subject's second."""
    by_subject: dict[str, list[str]] = {}
    for topic in plan["topics"]:
        if topic not in plan["left_out"]:
            by_subject.setdefault(topic["subject"], []).append(topic["title"])
    return [title for row in zip_longest(*by_subject.values()) for title in row if title]


def _stages(texts: Texts, plan: Plan) -> list[Markdown]:
    """None where exams differ, since each subject then has stages of its own."""
    return [
        texts(
            "card_phase",
            phase=texts.plain(f"phase_{phase}"),
            span=_span(texts, [d["date"] for d in run]),
        )
        for phase, run in groupby(plan["days"], key=lambda day: day["phase"])
        if not has_several_exams(plan)
    ]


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
    sharing = {aim: [name for name in own if own[name] == aim] for aim in own.values()}
    if len(own) == len(plan["subjects"]) and len(sharing) == 1:
        return own[plan["subjects"][0]]
    return texts.plain("clause_separator").join(
        texts.plain("of_subject", subject=texts.series(names), value=aim)
        for aim, names in sharing.items()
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


def dates(texts: Texts, days: list[str], limit: int = MAX_NAMED) -> str:
    """Sorted dates, with three or more in a row as a span."""
    shown = []
    for _, run in groupby(
        enumerate(days), lambda at: date.fromisoformat(at[1]).toordinal() - at[0]
    ):
        own = [day for _, day in run]
        shown += own if len(own) < 3 else [_span(texts, own)]
    return _some(texts, shown, limit)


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


def _some(texts: Texts, names: list[str], limit: int = MAX_NAMED) -> str:
    shown = texts.series(names[:limit])
    if any(texts.plain("separator") in name for name in names[:limit]):
        shown = texts.plain("clause_separator").join(names[:limit])
    rest = len(names) - limit
    return texts.plain("and_more", some=shown, count=rest) if rest > 0 else shown
