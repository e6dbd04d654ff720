"""Words a tutor's pause, resumption, new time or stop for confirming, and then carries it out."""

from collections.abc import Sequence

from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing, Person
from graph.context.turn import Turn
from graph.interrupts.resume import supersede
from graph.plans.managing import for_student
from graph.plans.managing.tutor_orders import Order
from graph.plans.running import class_members
from graph.texts import Markdown, Texts
from graph.weeks.schedule import fill_soon
from memory.people import roster
from schedules.study_plans import catch_up, class_plans, plan_store, versions
from schedules.study_plans.plan_store import OPEN, Pause, Plan, SavedPlan
from schedules.timers import class_pushes, plan_push, push_policy, timer_store
from schedules.timers.push_policy import local_day
from schedules.timers.timer_store import Reminder


async def described(turn: Turn, order: Order, chosen: Sequence[SavedPlan]) -> Markdown:
    texts, read, lines = turn.texts, turn.services.database.read, []
    today = str(turn.local_now.date())
    for saved in chosen:
        if saved.is_class_plan:
            title = next(each.title or each.id for each in turn.taught if each.id == saved.class_id)
            count = len(await read(class_plans.copies, saved.id))
            whose = texts("whose_class", title=title, count=count)
        else:
            whose = texts("verbatim", text=(await read(roster.profile, saved.person_id)).name)
        lines.append(_sentence(texts, "will", order, [saved], whose=whose))
        dated = saved.is_class_plan and order["do"] == "pause" and order["words"] != OPEN
        if dated and (lost := _lost_by_pause(saved.plan, today, order["words"])):
            lines.append(texts("pause_costs_lessons", minutes=lost))
    if order["do"] == "retime" and push_policy.is_quiet({}, order["words"]):
        start, end = push_policy.QUIET
        lines.append(texts("class_time_is_quiet", start=start, end=end))
    return Markdown("\n".join(f"- {line}" for line in lines))


async def carry_out(turn: Turn, order: Order, chosen: Sequence[SavedPlan]) -> None:
    """Each chat that is affected gets one message."""
    read = turn.services.database.read
    for saved in chosen:
        if order["do"] == "stop":
            await _withdraw_card(turn, saved)
        elif order["do"] == "resume":
            fill_soon(turn, saved)
    told: set[str] = set()
    for group in turn.taught:
        if own := [each for each in chosen if each.is_class_plan and each.class_id == group.id]:
            for saved in own:
                turn.write(
                    _for_class, order, saved.id, local_day(turn.now, group.timezone), turn.now
                )
            room = turn.chat if turn.chat.key == group.id else class_members.room_of(group)
            texts = turn.texts if room is turn.chat else Texts(group.language)
            turn.send(
                Outgoing(room, _sentence(texts, "class", order, own, tutor=turn.student.name))
            )
            told.add(room.key)
    if own := [each for each in chosen if not each.is_class_plan]:
        student = await read(roster.profile, own[0].person_id)
        pushes = await read(timer_store.daily, [student.id])
        for saved in own:
            turn.write(_for_student, order, saved, pushes.get(saved.id), turn.now)
        homes = [Chat(**pushes[each.id].origin["chat"]) for each in own if each.id in pushes]
        shared = homes and all(home == homes[0] for home in homes)
        home = homes[0] if shared else for_student.chat_for(turn, student.id)
        texts = Texts(turn.services.language_for(student, home))
        mentions = () if home.private else (Person.from_key(student.id, student.name),)
        news = _sentence(texts, "student", order, own, tutor=turn.student.name)
        turn.send(Outgoing(home, news, mentions=mentions))
        told.add(home.key)
    if turn.chat.key not in told:
        turn.say(turn.texts("order_done"))


def _sentence(
    texts: Texts, start: str, order: Order, plans: Sequence[SavedPlan], **values: object
) -> Markdown:
    do, words = order["do"], order["words"]
    dated = do == "pause" and words != OPEN
    subjects = texts.series(name for saved in plans for name in saved.plan["subjects"])
    key = f"order_{start}_{do}{'_until' * dated}"
    return texts(key, subjects=subjects, when=texts.day(words) if dated else words, **values)


def _lost_by_pause(plan: Plan, today: str, until: str) -> int:
    """The minutes of lessons that would no longer fit."""
    plan = class_plans.as_of(plan, today)
    after = class_plans.as_of({**plan, "pause": Pause(since=today, until=until)}, until)
    return catch_up.minutes_of(after.get("owed", [])) - catch_up.minutes_of(plan.get("owed", []))


async def _withdraw_card(turn: Turn, saved: SavedPlan) -> None:
    for each in await turn.services.database.read(versions.of, saved.id):
        if each.status == "waiting":
            turn.write(
                versions.decide, saved.id, each.version, "stopped", turn.student.id, turn.now
            )
            turn.write(supersede, turn, each.prompt_id or "")


def _for_class(sql: Connection, order: Order, plan_id: str, today: str, now: float) -> None:
    match order["do"]:
        case "pause":
            class_pushes.pause(sql, plan_id, today, order["words"], now)
        case "resume":
            class_pushes.pause(sql, plan_id, today, today, now)
        case "retime":
            class_pushes.retime(sql, plan_id, order["words"], now)
        case "stop":
            class_plans.stop(sql, plan_id)


def _for_student(
    sql: Connection, order: Order, saved: SavedPlan, push: Reminder | None, now: float
) -> None:
    if order["do"] == "stop":
        plan_store.end(sql, saved.id, "stopped")
    if push is None:
        return
    match order["do"]:
        case "stop":
            timer_store.cancel(sql, push.id)
        case "retime":
            plan_push.move(sql, push, order["words"], now)
            plan_store.amend(sql, saved.id, {"remind_at": order["words"], "own_time": True})
        case "pause":
            class_pushes.pause_own(sql, push, saved.copy_of, order["words"], now)
        case "resume":
            class_pushes.pause_own(sql, push, saved.copy_of, "", now)
