"""The daily push: one message with the day's tasks for all who are due together in a chat."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import NotRequired, cast

from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing, Person, ReminderDue
from graph.context.turn import Turn
from graph.context.visibility import visible_scope
from graph.daily import agenda, push_options
from graph.daily.agenda import Entry, RunningPlan
from graph.daily.state import DayState, Share
from graph.interrupts.prompt import new_prompt
from graph.state import DAY, Prompt
from graph.texts import Texts, moment
from memory.people import roster
from memory.people.roster import Profile
from schedules.progress import mistake_book
from schedules.study_plans import plan_store
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import Purpose, PushPayload, when_delayed
from schedules.timers.push_policy import PushConditions, Recipient
from schedules.timers.timer_store import Reminder

LATE_SECONDS = 300
# A push may wait this long in the outbox before it is stale. Rate limits often cost minutes.
QUEUE_SECONDS = 1800
ANSWERS = push_options.ANSWERS
PROGRESS = "progress"
# Rescheduling a class's undone work is slow, so it has its own thread and delays no reply.
_LOADER = ThreadPoolExecutor(1, "pushes")


class Push(Prompt):
    terms: NotRequired[PushConditions]


@dataclass(slots=True)
class _Student:
    profile: Profile
    # The daily timer of the plan that this message is for.
    push: Reminder
    due_at: float
    # All of their approved plans that are pushed to this chat, and those to be shown now.
    courses: list[RunningPlan]
    shown: list[RunningPlan] = field(default_factory=list)

    @property
    def person(self) -> Person:
        return Person.from_key(self.profile.id, self.profile.name)


def offer(turn: Turn, text: str, courses: dict[str, list[RunningPlan]]) -> tuple[Push, DayState]:
    """The prompt for a day's tasks, and the state that its answer needs."""
    prompt = cast(Push, push_options.day_prompt(turn, text))
    shares = {
        person: Share(day=own[0].today, plan_ids=[course.saved.id for course in own])
        for person, own in courses.items()
    }
    return prompt, DayState(prompt=prompt, pushes=shares)


async def push(turn: Turn, event: ReminderDue) -> DayState | None:
    """Write the message for the students in this event. None if nobody has tasks to be shown."""
    is_daily = event.purpose == Purpose.REGULAR
    load = _load_ended if event.purpose == Purpose.ENDED else _load
    students = await asyncio.get_running_loop().run_in_executor(
        _LOADER, lambda: turn.services.database.read_blocking(load, event, turn.now)
    )
    awake = [each for each in students if _is_awake(turn, event.purpose, each)]
    _finish(turn, awake)
    agenda.save_caught_up(turn, [course for each in awake for course in each.courses])
    if not (readers := [each for each in awake if each.shown]):
        return None
    nudges = []
    if is_daily:
        nudges = [
            push_policy.nudge_for(course.push, each.profile.options, turn.now)
            for each in readers
            for course in each.shown
            if course.push
        ]
        turn.write(timer_store.add_once, nudges)
    entries = [Entry(each.profile.name, _texts(turn, each), each.shown) for each in readers]
    turn.language = Counter(entry.texts.language for entry in entries).most_common(1)[0][0]
    texts = turn.texts
    parts: list[str] = [] if is_daily else [texts(f"push_{event.purpose}")]
    alone = len(readers) == 1
    parts.append(
        agenda.for_one(texts, readers[0].shown) if alone else agenda.for_many(texts, entries)
    )
    earliest = min(readers, key=lambda each: each.due_at)
    late = turn.now - earliest.due_at > LATE_SECONDS
    if late and event.purpose != Purpose.NUDGE:
        parts.append(texts("late", due=moment(earliest.due_at, earliest.push.timezone)))
    shown = {each.profile.id: each.shown for each in readers}
    prompt, state = offer(turn, "\n\n".join(parts), shown)
    _address(turn, prompt, readers)
    until: float | None = turn.now + QUEUE_SECONDS
    if late and is_daily:
        # It already says that it is late, so it goes stale only when its nudge gets too close.
        until = min((n.due_at - push_policy.NUDGE_GAP for n in nudges if n.due_at), default=None)
    prompt["terms"] = PushConditions(
        purpose=event.purpose,
        readers=[_reader(each) for each in readers],
        on_time_until=until,
        unreachable=_in_the_group(turn, readers[0]) if is_daily else None,
    )
    return state


def _address(turn: Turn, prompt: Push, readers: list[_Student]) -> None:
    if not turn.chat.private:
        names = {each.profile.id: each.profile.name for each in readers}
        prompt["answerer"], prompt["each_of"] = "", list(names)
        prompt["mentions"] = [list(pair) for pair in names.items()]


def _load_ended(sql: Connection, event: ReminderDue, now: float) -> list[_Student]:
    students = []
    for fired in timer_store.get_all(sql, dict(event.together)).values():
        if not fired.cancelled and (saved := plan_store.get(sql, fired.plan_id or "")):
            today = push_policy.local_day(now, fired.timezone)
            course = RunningPlan(saved, plan_store.outcomes(sql, saved.id), fired, today)
            profile = roster.profile(sql, fired.person_id)
            students.append(_Student(profile, fired, PushPayload.of(fired).first_due, [course]))
    return students


def _load(sql: Connection, event: ReminderDue, now: float) -> list[_Student]:
    students: dict[str, _Student] = {}
    times = dict(event.together) or {event.reminder_id: event.due_at}
    found = timer_store.get_all(sql, times)
    fallen = [found[key] for key in times if key in found and not found[key].cancelled]
    todays = {each.person_id: push_policy.local_day(now, each.timezone) for each in fallen}
    profiles, live = roster.profiles(sql, todays), agenda.load_all(sql, todays)
    sent = push_policy.already_sent(
        sql, {c.saved.id: c.today for own in live.values() for c in own}
    )
    ends = {each.person_id: mistake_book.day_end(now, each.timezone) for each in fallen}
    reviews = mistake_book.count_due(sql, ends, visible_scope(event.chat))
    for fired in (each for each in fallen if each.person_id not in students):
        profile, zone, today = profiles[fired.person_id], fired.timezone, todays[fired.person_id]
        everything = event.chat.private and profile.options.get("private")
        current = agenda.caught_up(live[profile.id])
        courses = [
            course
            for course in current
            if course.push and (everything or course.saved.chat_key == fired.chat_key)
        ]
        daily = [course.push for course in courses if course.push]
        if not daily:
            continue
        own = next((each for each in daily if each.plan_id == fired.plan_id), daily[0])
        due_at = push_policy.first_allowed(profile.options, zone, times[fired.id])
        student = _Student(profile, own, due_at, courses)
        active = [each for each in courses if each.saved.status == "active" and each.day]
        # Drop a message from an earlier day, unless it is a push and no other is coming today.
        old = push_policy.local_day(due_at, zone) != today
        if old and (event.purpose != Purpose.REGULAR or _still_to_come(own, profile, today)):
            continue
        if event.purpose == Purpose.NUDGE:
            answered = any(map(_answered_for_the_day, courses))
            student.shown = [] if answered else [each for each in active if each.left]
        elif event.purpose == Purpose.SNOOZE:
            student.shown = [each for each in active if each.outcome in (None, "partly")]
        else:
            unsent = (each for each in active if each.saved.id not in sent)
            student.shown = [each for each in unsent if not each.outcome]
        student.shown = agenda.with_reviews(student.shown, current, reviews[profile.id])
        students[profile.id] = student
    return list(students.values())


def _answered_for_the_day(course: RunningPlan) -> bool:
    """A student who has only ticked off some tasks is still reminded of the others."""
    ticked = course.today in course.tasks_done and course.outcome != "paused"
    return bool(course.outcome) and not ticked


def _still_to_come(daily: Reminder, profile: Profile, today: str) -> bool:
    if daily.due_at is None:
        return False
    at = push_policy.first_allowed(profile.options, daily.timezone, daily.due_at)
    return push_policy.local_day(at, daily.timezone) == today


def _is_awake(turn: Turn, purpose: str, student: _Student) -> bool:
    """In quiet hours a push or a snooze waits for their end, and a nudge is dropped."""
    at = push_policy.first_allowed(student.profile.options, student.push.timezone, turn.now)
    if at > turn.now and purpose != Purpose.NUDGE:
        later = push_policy.once(student.push, when_delayed(purpose), at, student.due_at)
        turn.write(timer_store.add, later)
        return False
    return at <= turn.now


def _finish(turn: Turn, students: list[_Student]) -> None:
    """End the plans that have run out. Like a push, the message is held during quiet hours."""
    ended = [
        _Student(each.profile, course.push, each.due_at, [course], [course])
        for each in students
        for course in each.courses
        if course.push and course.today > course.saved.plan["days"][-1]["date"]
    ]
    if not ended:
        return
    alone, lines = len({each.profile.id for each in ended}) == 1, []
    for each in ended:
        texts, (course,) = _texts(turn, each), each.courses
        turn.write(plan_store.end, course.saved.id, "finished")
        turn.write(timer_store.cancel, each.push.id)
        line = texts(
            "plan_finished" if alone else "plan_finished_by",
            name=each.profile.name,
            subjects=texts.series(course.saved.plan["subjects"]),
            done=list(course.outcomes.values()).count("done"),
            total=len(course.saved.plan["days"]),
        )
        lines.append(line)
    options = [(PROGRESS, texts.plain("see_progress"))]
    prompt = cast(Push, new_prompt(turn, "\n".join(lines), options, lasts=2 * DAY))
    prompt["language"], prompt["optional"] = texts.language, True
    _address(turn, prompt, ended)
    readers = [_reader(each) for each in ended]
    prompt["terms"] = PushConditions(
        purpose=Purpose.ENDED.value, readers=readers, on_time_until=None, unreachable=None
    )
    turn.later.append(DayState(flow="await_done", prompt=prompt))


def _texts(turn: Turn, student: _Student) -> Texts:
    return Texts(turn.services.language_for(student.profile, turn.chat))


def _reader(student: _Student) -> Recipient:
    return Recipient(
        person_id=student.profile.id,
        reminder_id=student.push.id,
        zone=student.push.timezone,
        day=student.shown[0].today,
        plan_ids=[course.saved.id for course in student.shown],
        due_at=student.due_at,
    )


def _in_the_group(turn: Turn, student: _Student) -> dict[str, object] | None:
    """The message for a student's group, in case their private push cannot be delivered."""
    homes = (Chat(**course.push.origin["chat"]) for course in student.shown if course.push)
    group = next((chat for chat in homes if not chat.private), None)
    if not turn.chat.private or group is None:
        return None
    return asdict(Outgoing(group, turn.texts("push_unreachable"), mentions=(student.person,)))
