"""The two steps of background work that fill in a week: first by code, then by a model."""

from sqlalchemy import Connection

from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.state import DAY, CommonState
from graph.weeks import by_code, by_model, coming, schedule, vetting
from graph.weeks.coming import WEEK, Member
from memory.people import usage
from schedules.school_year.class_calendar import shifted
from schedules.study_plans import plan_store, work_store
from schedules.study_plans.work_store import Work

# How long until another try: if a plan changed meanwhile, if no model answered, and if the
# reply was of no use, which costs as much as a good one.
CHANGED_SECONDS, DOWN_SECONDS, USELESS_SECONDS = 60, 3 * 3600, 3 * DAY


class WeekState(CommonState, total=False):
    plan_id: str


async def fill_week(state: WeekState, runtime: Run) -> None:
    turn, plan_id = runtime.context, state["plan_id"]
    read, now = turn.services.database.read, turn.now
    turn.staged.afterwards.append(lambda: schedule.advance(turn.services))
    if not (everyone := await read(_members, plan_id, now)):
        return
    has_model = turn.services.models.has("main")
    to_write = has_model and await read(schedule.may_call, plan_id, now)
    starts = [
        coming.first_unfilled(everyone),
        coming.first_unwritten(everyone) if to_write else None,
    ]
    start = max(min(filter(None, starts), default=""), min(each.unsent for each in everyone))
    until = shifted(start, WEEK - 1) if any(starts) else ""
    wanted = {
        slot.work_id: slot
        for own in reversed(coming.slots(everyone, until).values())
        for slot in own
        if coming.lacks_work(slot.task)
    }
    stored = await read(work_store.get_all, wanted)
    missing = [slot for work_id, slot in wanted.items() if work_id not in stored]
    made = (
        await by_code.fill(turn, await by_code.survey(turn, everyone, missing)) if missing else []
    )

    def save(sql: Connection) -> None:
        everyone = _save(sql, plan_id, made, until, turn.now)
        schedule.look_again(sql, plan_id, schedule.next_look(plan_id, everyone, turn.now))
        if has_model and coming.first_unwritten(everyone):
            schedule.want_model(sql, plan_id, turn.now)

    turn.write(save)


async def write_week(state: WeekState, runtime: Run) -> None:
    turn, plan_id = runtime.context, state["plan_id"]
    turn.staged.afterwards.append(lambda: schedule.advance(turn.services))
    everyone = await turn.services.database.read(coming.members, plan_id, turn.now)
    start = coming.first_unwritten(everyone)
    until = shifted(start, WEEK - 1) if start else ""
    if not (slots := coming.unwritten(everyone, until)[: by_model.MAX_TASKS]):
        turn.write(schedule.call_again, plan_id, turn.now + CHANGED_SECONDS)
        return
    if not await may_spend(turn):
        return
    week = await by_code.survey(turn, everyone, slots)
    if written := await by_model.write(turn, week):
        made = await vetting.accepted(turn, week, written)
        turn.write(lambda sql: _save(sql, plan_id, made, shifted(until, WEEK), turn.now))
    else:
        wait = DOWN_SECONDS if written is None else USELESS_SECONDS
        turn.write(schedule.call_again, plan_id, turn.now + wait)


def _members(sql: Connection, plan_id: str, now: float) -> list[Member]:
    return [coming.caught_up(sql, each) for each in coming.members(sql, plan_id, now)]


def _save(sql: Connection, plan_id: str, made: list[Work], until: str, now: float) -> list[Member]:
    """Nothing is kept for a plan that has ended or been erased meanwhile."""
    if not plan_store.lock_with_copies(sql, plan_id):
        return []
    work_store.add(sql, plan_id, made)
    everyone = coming.attach(sql, plan_id, until, now)
    if coming.first_unfilled(everyone):
        schedule.look_again(sql, plan_id, now + CHANGED_SECONDS)
    return everyone


async def may_spend(turn: Turn) -> bool:
    """Half of each shared budget is left for students' questions."""
    quotas, is_guest = turn.services.quotas, turn.allowance.is_guest
    budgets = {usage.EVERYONE: quotas.total_tokens}
    if is_guest:
        budgets[usage.GUESTS] = quotas.guest_tokens
    elif turn.classes:
        budgets[f"class/{turn.classes.ids[0]}"] = quotas.class_tokens
    used = await turn.services.database.read(usage.on, list(budgets), turn.services.quota_day)
    spent = zip(budgets.values(), used, strict=True)
    return turn.models.has("main") and not any(0 < most <= 2 * each.tokens for most, each in spent)


FLOW = Flow(nodes={schedule.FILL: fill_week, schedule.WRITE: write_week}, state=WeekState)
