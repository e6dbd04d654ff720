"""The question on a goal that does not fit its time, and what a daily limit takes from a plan."""

from datetime import timedelta

from graph.context.turn import Turn
from graph.interrupts.prompt import new_prompt
from graph.state import Prompt
from graph.texts import Texts
from schedules.study_plans.daily_limit import study_days
from schedules.study_plans.feasibility import Shortfall
from schedules.study_plans.types import MAX_DAYS, MAX_MINUTES, Limits

FEWER = "fewer"


def ways_to_fit(turn: Turn, short: Shortfall, limits: Limits, subjects: list[str]) -> Prompt:
    texts = turn.texts
    options = []
    if (needed := max(_over_limit(limits), default=0)) and needed <= MAX_MINUTES:
        options.append((f"limit {needed}", texts.plain("fit_limit", minutes=needed)))
    if short.minutes:
        key = "fit_at_least" if "weekday_minutes" in limits else "fit_minutes"
        label = texts.plain(key, minutes=short.minutes)
        options.append((f"minutes {short.minutes}", label))
    furthest = str(turn.local_now.date() + timedelta(MAX_DAYS))
    if short.end and short.end <= furthest and not limits["exam"]:
        options.append((f"end {short.end}", texts.plain("fit_end", date=short.end)))
    if short.kept >= len(subjects):
        options.append((FEWER, texts.plain("fit_fewer")))
    elif short.kept:
        options.append(("subjects", texts.plain("fit_subjects")))
    lines = [texts("fit_short", needed=short.needed, available=short.available)]
    text = "\n".join([*lines, *limit_note(texts, limits), texts("fit_which")])
    return new_prompt(turn, text, [*options, texts.option("cancel")], "minutes")


def limit_note(texts: Texts, limits: Limits) -> list[str]:
    """A line on the days that the student's daily limit makes shorter than they asked for."""
    if not (over := _over_limit(limits)):
        return []
    key = "limit_shared" if any(limits.get("busy", {}).values()) else "limit_shortens"
    return [texts(key, limit=limits["daily_limit"], count=len(over), needed=max(over))]


def _over_limit(limits: Limits) -> list[int]:
    """For each study day that the daily limit cuts short, the limit that it would take."""
    totals = (own + limits.get("busy", {}).get(day, 0) for day, own in study_days(limits).items())
    return [total for total in totals if total > limits.get("daily_limit", total)]
