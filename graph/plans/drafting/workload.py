"""The part of the well-being review that needs no model."""

from datetime import date

from graph.texts import Texts
from schedules.study_plans.plan_store import Plan

MARK = "⏱"
LONG_DAY = 120
TOO_LONG_DAY = 360
LONGEST_RUN = 13


def with_workload_check(texts: Texts, plan: Plan) -> Plan:
    """The plan with fresh workload warnings in its concerns, replacing any earlier ones."""
    busy = plan["limits"].get("busy", {})
    run = longest = heaviest = previous = 0
    for day in plan["days"]:
        minutes = sum(task["minutes"] for task in day["tasks"]) + busy.get(day["date"], 0)
        number = date.fromisoformat(day["date"]).toordinal()
        run = 0 if minutes < LONG_DAY else run + 1 if number == previous + 1 else 1
        longest, heaviest, previous = max(longest, run), max(heaviest, minutes), number
    lines = []
    if longest > LONGEST_RUN:
        lines.append(texts("load_no_rest", count=longest))
    if heaviest > TOO_LONG_DAY:
        lines.append(texts("load_long_day", minutes=heaviest))
    if not "05:00" <= plan["remind_at"] < "23:00":
        lines.append(texts("load_night", time=plan["remind_at"]))
    others = [line for line in plan.get("concerns", []) if not line.startswith(MARK)]
    return {**plan, "concerns": [*(f"{MARK} {line}" for line in lines), *others]}
