"""Sorts the plans that wait for a tutor into routine ones and those that are worth a look."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from sqlalchemy import Connection

from graph.documents import plan_summary
from graph.plans.drafting import workload
from graph.texts import Texts
from memory.messaging.interrupts import StoredPrompt
from memory.people import class_list, roster
from schedules.progress import plan_progress
from schedules.study_plans import plan_store, versions
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.types import DAILY_LIMIT, LONG_PLAN, Goal
from schedules.study_plans.versions import Version

# Minutes, with the student's other plans.
HEAVY_DAY = DAILY_LIMIT
HEAVY_WEEK = 21 * 60
# A target is far off if more than this share of it is still to gain, or this many grades.
FAR_SHARE = 1 / 3
FAR_GRADES = 3
# Starts a line of a plan's concerns in which a reviewer objects.
OBJECTION = "⚠"
_LETTERS = ("u", "g", "f", "e", "d", "c", "b", "a", "a*")

Reason = Literal[
    "class",
    "by_tutor",
    "heavy",
    "no_rest",
    "workload",
    "left_out",
    "objection",
    "jump",
    "unapplied",
    "behind",
]


@dataclass(frozen=True, slots=True)
class WaitingPlan:
    card: StoredPrompt
    version: Version
    # Why it is worth a look. A routine plan has none.
    reasons: list[Reason]
    # The student's name on the class list, if they are on it.
    real_name: str = ""

    @property
    def for_class(self) -> bool:
        return plan_summary.is_for_class(self.card.prompt)


def sort(sql: Connection, cards: Sequence[StoredPrompt], now: float) -> list[WaitingPlan]:
    """Those of the cards that show a version which still waits, in the same order."""
    shown = versions.waiting_on(sql, [card.id for card in cards])
    cards = [card for card in cards if card.id in shown]
    theirs: dict[str, list[SavedPlan]] = defaultdict(list)
    for saved, _ in plan_store.live_with_outcomes(sql, {card.owner_id for card in cards}):
        theirs[saved.person_id].append(saved)
    found, real = [], class_list.real_names(sql, {card.class_id or "" for card in cards})
    for card in cards:
        version, reasons = shown[card.id], list[Reason]()
        if card.prompt.get("for_student"):
            reasons.append("by_tutor")
        if plan_summary.is_for_class(card.prompt):
            reasons += ["class", *reasons_of(version.plan, [])]
        else:
            own = theirs[card.owner_id]
            reasons += reasons_of(version.plan, [s.plan for s in own if s.id != version.plan_id])
            if _is_behind(sql, card, own, now):
                reasons.append("behind")
        name = real.get((card.class_id or "", card.owner_id), "")
        found.append(WaitingPlan(card, version, reasons, name))
    return found


def reasons_of(plan: Plan, others: Sequence[Plan]) -> list[Reason]:
    """What the plan itself gives a tutor to look at. `others` are the student's other plans."""
    limits, concerns = plan["limits"], plan.get("concerns", [])
    length = (date.fromisoformat(limits["end"]) - date.fromisoformat(limits["start"])).days
    heavy, restless = _is_heavy(plan, others), length > LONG_PLAN and not limits["rest_days"]
    warned = any(line.startswith(workload.MARK) for line in concerns)
    checks: dict[Reason, object] = {
        "heavy": heavy,
        "no_rest": restless,
        "workload": warned and not (heavy or restless),
        "left_out": plan["left_out"] or plan.get("owed"),
        "objection": any(line.startswith(OBJECTION) for line in concerns),
        "jump": any(map(is_far_off, plan.get("goals", {}).values())),
        "unapplied": plan.get("unapplied") or plan["notes"],
    }
    return [reason for reason, holds in checks.items() if holds]


def worded(texts: Texts, reasons: Sequence[Reason]) -> str:
    return texts.series(texts.plain(f"look_{each}") for each in reasons)


def is_far_off(goal: Goal) -> bool:
    """False unless both marks are numbers, or both are letters."""
    marks = [
        unicodedata.normalize("NFKC", mark).casefold()
        for mark in (goal.get("present", ""), goal.get("target", ""))
    ]
    numbers = [float(found[0]) for mark in marks if (found := re.search(r"\d+(\.\d+)?", mark))]
    if len(numbers) == 2:
        gain = numbers[1] - numbers[0]
        return gain >= FAR_GRADES if numbers[1] <= 9 else gain > numbers[1] * FAR_SHARE
    letters = [re.findall(r"(?<![a-z])[a-gu]\*?(?![a-z])", mark)[-1:] for mark in marks]
    grades = [_LETTERS.index(each[0]) for each in letters if each and each[0] in _LETTERS]
    return len(grades) == 2 and grades[1] - grades[0] >= FAR_GRADES


def _is_heavy(plan: Plan, others: Sequence[Plan]) -> bool:
    first, last = plan["limits"]["start"], plan["limits"]["end"]
    days: Counter[str] = Counter()
    for day in (day for each in (plan, *others) for day in each["days"]):
        if first <= day["date"] <= last:
            days[day["date"]] += sum(task["minutes"] for task in day["tasks"])
    weeks: Counter[tuple[int, int]] = Counter()
    for when, minutes in days.items():
        weeks[date.fromisoformat(when).isocalendar()[:2]] += minutes
    return max(days.values(), default=0) > HEAVY_DAY or max(weeks.values(), default=0) > HEAVY_WEEK


def _is_behind(sql: Connection, card: StoredPrompt, own: list[SavedPlan], now: float) -> bool:
    """In this card's class. How they do in another is none of its tutors' business."""
    running = {s.id for s in own if s.status == "active" and s.class_id == card.class_id}
    if not running or not (group := roster.get_class(sql, card.class_id or "")):
        return False
    standings = plan_progress.of_student(sql, card.owner_id, group.timezone, now)
    return any(each.behind for each in standings if each.id in running)
