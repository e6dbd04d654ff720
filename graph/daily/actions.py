"""Today, checking in, reminders and progress, as actions."""

from datetime import date, datetime, timedelta
from typing import Annotated, Literal, cast

from pydantic import Field

from adapters.messages import MessageReceived
from graph.actions.arguments import Arguments, Refusal, tagged
from graph.actions.declaration import Action, Step, reads_no_words
from graph.context.turn import Turn
from graph.daily import study_day
from graph.daily.excuse_actions import own_excuse
from graph.daily.reminder_list import MAX_REMINDERS, MAX_TEXT, describe, name_of, visible
from graph.daily.state import DayState, Occasion, ReminderState
from graph.daily.task_names import NamedTask, meant_by, named_tasks, with_done
from graph.flow import Flow
from graph.state import CommonState
from graph.texts import moment, shorten
from schedules.notices.types import new_draft, schedule_of
from schedules.parsing.notice_request import is_for_the_class, read_notice
from schedules.parsing.reminder import read_reminder
from schedules.study_plans import plan_store
from schedules.study_plans.types import MAX_DAYS, Task
from schedules.timers import timer_store
from schedules.timers.recurrence import Repeat, next_time, on_wall_clock

Weekdays = list[Annotated[int, Field(ge=1, le=7)]]


class _Reminder(Arguments):
    text: str = ""
    at: str = Field("", description="Date and time")
    weekdays: Weekdays | None = Field(None, description="To repeat; 1 is Monday")
    id: str = Field("", description="To change or cancel one")
    cancel: bool = False


class _CheckIn(Arguments):
    status: Literal["done", "partly", "excused"]
    tasks: list[str] = Field([], description="Names of those done")
    day: date | None = None
    last_day: date | None = None
    id: str = ""


async def _set_reminder(turn: Turn, given: _Reminder) -> list[Step]:
    if given.id or given.cancel:
        return await _change_reminder(turn, given)
    if turn.taught and is_for_the_class(f"{turn.incoming.own_words}\n{given.text}"):
        return [_as_notice(turn, given)]
    if (
        len(await turn.services.database.read(timer_store.upcoming, turn.student.id))
        >= MAX_REMINDERS
    ):
        raise Refusal(turn.texts("too_many_reminders", limit=MAX_REMINDERS))
    return [_saving(turn, "", given.text, occasion_of(turn, given.at, given.weekdays or []))]


def _as_notice(turn: Turn, given: _Reminder) -> Step:
    """The class was to be reminded, and not its tutor. That flow asks for confirmation."""
    occasion = occasion_of(turn, given.at, given.weekdays or [])
    asked = read_notice(turn.incoming.own_words, turn.local_now)
    draft = new_draft(read_notice(given.text, turn.local_now).text, turn.zone)
    draft["at"], draft["schedule"] = occasion["at"], schedule_of(occasion["repeat"])
    draft["everyone"] = asked.everyone
    return Step(cast(CommonState, {"flow": "notice", "notice": draft, "text": asked.classes}))


async def _change_reminder(turn: Turn, given: _Reminder) -> list[Step]:
    mine = await turn.services.database.read(visible, turn)
    mine = [each for each in mine if not each.plan_id]
    # The model is shown the ids of only the next few reminders, so it names others by their text.
    named = [each for each in mine if tagged(given.id, each.id)]
    named = named or [
        each for each in mine if (given.id or given.text).casefold() in each.text.casefold()
    ]
    if len(named) != 1:
        raise Refusal(turn.texts("reminder_several" if named else "reminder_no_match"))
    [item] = named
    if given.cancel:
        change = turn.texts("will_cancel_reminder", text=name_of(turn.texts, item))
        return [
            Step(
                ReminderState(flow="cancel_reminder", reminder_id=item.id),
                change,
                targets=[item.id],
            )
        ]
    if not (given.at or given.text) and given.weekdays is None:
        raise Refusal(turn.texts("reminder_time_unread"))
    due = datetime.fromtimestamp(item.due_at or 0, turn.local_now.tzinfo)
    kept = [day + 1 for day in item.repeat["weekdays"]] if item.repeat else []
    weekdays = kept if given.weekdays is None else given.weekdays
    occasion = occasion_of(turn, given.at or f"{due:%Y-%m-%d %H:%M}", weekdays)
    return [_saving(turn, item.id, given.text or item.text, occasion)]


def _saving(turn: Turn, reminder_id: str, text: str, occasion: Occasion) -> Step:
    if len(text) > MAX_TEXT:
        raise Refusal(turn.texts("too_long", length=len(text), limit=MAX_TEXT))
    when = describe(turn.texts, occasion["at"], occasion["repeat"], turn.zone)
    state = ReminderState(
        flow="save_reminder", reminder_id=reminder_id, reminder_text=text, occasions=[occasion]
    )
    key = "will_move_reminder" if reminder_id else "will_set_reminder"
    return Step(
        state, turn.texts(key, when=when, text=text), targets=[reminder_id] if reminder_id else []
    )


def occasion_of(turn: Turn, written: str, weekdays: list[int]) -> Occasion:
    if weekdays and len(written) <= len("HH:MM"):
        written = f"{turn.local_now.date()} {written:0>5}"
    try:
        wall = datetime.fromisoformat(written)
    except ValueError:
        wall = None
    # A date alone would be midnight, which nobody asked for.
    if wall is None or ":" not in written:
        raise Refusal(turn.texts("remind_invalid" if ":" in written else "remind_when"))
    ahead, zone = (wall.date() - turn.local_now.date()).days, turn.local_now.tzinfo
    if ahead > MAX_DAYS:
        raise Refusal(turn.texts("remind_too_far"))
    past = Refusal(turn.texts("remind_past", now=moment(turn.now, turn.zone)))
    if ahead < -1:
        raise past
    wall = wall.astimezone(zone) if wall.tzinfo else wall
    at = on_wall_clock(wall.date(), wall.time(), zone).timestamp()
    if weekdays:
        repeat = Repeat(time=f"{wall:%H:%M}", weekdays=sorted({day - 1 for day in weekdays}))
        return Occasion(at=next_time(repeat, turn.zone, max(turn.now, at - 60)), repeat=repeat)
    if at <= turn.now:
        raise past
    return Occasion(at=at, repeat=None)


async def _check_in(turn: Turn, given: _CheckIn) -> list[Step]:
    day, last = given.day or turn.local_now.date(), given.last_day
    if given.status != "excused":
        if last not in (None, day):
            raise Refusal(turn.texts("check_in_when"), "`last_day` is only for `excused`.")
        return await _one_day(turn, given, day)
    live = await turn.services.database.read(plan_store.live, turn.student.id)
    if not given.tasks and (last or not given.id or len(live) < 2):
        return [own_excuse(turn, day, last)]
    # Some of the day's tasks were done, or only one of several plans is excused.
    later = [own_excuse(turn, day + timedelta(1), last)] if last and last > day else []
    return [*await _one_day(turn, given, day), *later]


async def _one_day(turn: Turn, given: _CheckIn, named: date) -> list[Step]:
    read, day = turn.services.database.read, str(named)
    if day not in (study_day.today(turn), study_day.yesterday(turn)):
        raise Refusal(turn.texts("check_in_when"))
    if day == study_day.today(turn) and given.status != "excused":
        day = await read(study_day.meant, turn, "today" if given.day else "")
    live = await read(study_day.running, turn, day, as_listed=bool(given.tasks))
    here = study_day.active_here(turn, live)
    courses = [course for course in here if not given.id or tagged(given.id, course.saved.id)]
    if not (plan_ids := [course.saved.id for course in courses if course.day]):
        key = "check_in_no_tasks" if courses else "check_in_no_plan"
        raise Refusal(turn.texts(key, day=turn.texts.day(day)))
    tasks = [each for each in named_tasks(here) if each.plan_id in plan_ids]
    done = _tasks_done(turn, given.tasks, tasks)
    state = DayState(
        flow="check_in", text=given.status, day=day, plan_ids=plan_ids, tasks_done=done
    )
    # A message has the photos of the one that it replies to as well, which are not their work.
    own = not (isinstance(turn.event, MessageReceived) and turn.event.replies_to_other)
    state["photo"] = turn.incoming.has_photos and own and given.status != "excused"
    return [Step(state, targets=[f"{plan_id}/{day}" for plan_id in done])]


def _tasks_done(turn: Turn, names: list[str], tasks: list[NamedTask]) -> dict[str, list[Task]]:
    """For each plan that has a task among `names`: those, and the ones that were done before."""
    meant = []
    for name in names:
        if len(found := meant_by(name, tasks)) != 1:
            fault = "fits several tasks" if found else "is no task of that day"
            choices = "; ".join(each.name for each in tasks)
            hint = f"“{shorten(name, 60)}” {fault}. The tasks: {choices}"
            raise Refusal(turn.texts("check_in_which"), hint)
        meant += found
    return with_done(tasks, meant)


def _reads_reminder(turn: Turn, text: str) -> bool:
    request = read_reminder(text, turn.local_now)
    return bool(request.times) and not request.unread


FLOW = Flow(
    actions=(
        Action(
            name="todays_tasks",
            node="today",
            description="",
            commands=("today", "今天", "今日"),
            reads=reads_no_words,
            intent="planning",
        ),
        Action(name="open_todays_questions", node="start_tasks", description="", intent="planning"),
        Action(
            name="check_in",
            node="check_in",
            description="Record how today's plan tasks went, or days off ill.",
            arguments=_CheckIn,
            prepare=_check_in,
            intent="planning",
        ),
        Action(
            name="progress_chart",
            node="progress",
            description="",
            commands=("progress", "进度"),
            takes_text=True,
            # A tutor's words are a student's name.
            reads=lambda turn, _words: bool(turn.taught),
            intent="planning",
        ),
        Action(
            name="set_reminder",
            node="remind",
            description="Remind the sender, here, at a time they gave.",
            arguments=_Reminder,
            prepare=_set_reminder,
            commands=("remind", "提醒"),
            takes_text=True,
            reads=_reads_reminder,
            confirm="after_reading",
            intent="planning",
        ),
        Action(
            name="list_reminders",
            node="reminders",
            description="",
            prepare=lambda _turn, _words: _listing(),
            commands=("reminders", "提醒列表", "我的提醒"),
            takes_text=True,
            keywords=True,
            reads=lambda _turn, text: text.isdecimal(),
            intent="planning",
        ),
    ),
)


async def _listing() -> list[Step]:
    """Passes no text, since text after /reminders can cancel a reminder."""
    return [Step(ReminderState(flow="reminders", text=""))]
