"""Moves a running plan's coming work into new limits, with no new layout."""

from schedules.study_plans.catch_up import Busy, Outcomes, first_open, lay_again
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Limits


def refit(plan: Plan, limits: Limits, outcomes: Outcomes, today: str, busy: Busy) -> Plan:
    """The same tasks, in the same order, on the days that `limits` leave.

    Days that are over or answered stay. Lessons that find no room are the result's `owed`.
    """
    return lay_again({**plan, "limits": limits}, [], first_open(outcomes, today), busy)
