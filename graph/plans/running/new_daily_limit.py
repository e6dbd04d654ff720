"""A student sets their daily limit, and their running plans share it from tomorrow."""

import re
from datetime import date, timedelta

from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing
from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.texts import Texts, shorten
from memory.people import roster
from schedules.parsing.short_answers import read_minutes
from schedules.study_plans import plan_store
from schedules.study_plans.catch_up import minutes_of
from schedules.study_plans.daily_limit import daily_limit, fair_shares
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.refit import refit
from schedules.study_plans.types import DAILY_LIMIT, MAX_MINUTES, MIN_MINUTES, Limits, free_on

_USUAL = re.compile(r"off|default|reset|none|关闭?|默认|恢复默认|取消", re.I)


async def set_daily_limit(turn: Turn, words: str) -> None:
    texts, today = turn.texts, turn.local_now.date()
    usual = _USUAL.fullmatch(words.strip())
    minutes = 0 if usual else read_minutes(words) or 0
    if not usual and not MIN_MINUTES <= minutes <= MAX_MINUTES:
        turn.say(texts("limit_how", low=MIN_MINUTES, high=MAX_MINUTES))
        return
    changed = await turn.services.database.read(_refitted, turn.student.id, minutes, today)
    turn.write(_store, turn.student.id, minutes, today)
    news = texts("limit_reset" if usual else "limit_set", minutes=minutes or DAILY_LIMIT)
    here: list[str] = []
    elsewhere: list[str] = []
    for saved, plan in changed:
        lines = here if may_show(turn.chat, saved.chat_key) else elsewhere
        lines += _effects(texts, saved.plan, plan, str(today))
    turn.say("\n".join([news, *here]))
    if elsewhere:
        private = Chat(turn.chat.platform, turn.event.sender.id, private=True)
        turn.send(Outgoing(private, "\n".join([news, *elsewhere])))


def _effects(texts: Texts, old: Plan, new: Plan, today: str) -> list[str]:
    before, after = (
        sum(minutes_of(day["tasks"]) for day in plan["days"] if day["date"] > today)
        for plan in (old, new)
    )
    lines: list[str] = []
    if before != after:
        key = "limit_plan_cut" if after < before else "limit_plan_grew"
        lines.append(
            texts(key, subjects=texts.series(new["subjects"]), minutes=abs(after - before))
        )
    if owed := dict.fromkeys(task["title"] for task in new.get("owed", [])):
        lines.append(texts("limit_plan_owes", topics=shorten(texts.series(owed), 120)))
    return lines


def _store(sql: Connection, person_id: str, minutes: int, today: date) -> None:
    """The plans are refitted again here, in case one has changed since they were read."""
    roster.change_own_options(sql, person_id, {"daily_limit": minutes})
    plan_store.lock_own(sql, person_id)
    for saved, plan in _refitted(sql, person_id, minutes, today):
        plan_store.amend(sql, saved.id, dict(plan))


def _refitted(
    sql: Connection, person_id: str, minutes: int, today: date
) -> list[tuple[SavedPlan, Plan]]:
    """Each running plan, and what it becomes. `minutes` is 0 for the usual limit."""
    running = [each for each in plan_store.live(sql, person_id) if each.status != "waiting"]
    if not running:
        return []
    tomorrow, terms = str(today + timedelta(1)), [each.plan["limits"] for each in running]
    most = daily_limit({"daily_limit": minutes}, terms[0], terms)
    shares = fair_shares(terms, most, tomorrow)
    result = []
    for saved, own in zip(running, shares, strict=True):
        busy = {day: sum(each.get(day, 0) for each in shares) - n for day, n in own.items()}
        limits: Limits = {**saved.plan["limits"], "daily_limit": most, "busy": busy}
        plan: Plan = {**saved.plan, "limits": limits}
        if any(free_on(limits, day) != free_on(saved.plan["limits"], day) for day in own):
            plan = refit(saved.plan, limits, plan_store.outcomes(sql, saved.id), tomorrow, busy)
        result.append((saved, plan))
    return result
