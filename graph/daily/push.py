"""The day's tasks going out: one message for all who fall due together in a chat."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import NotRequired, cast

from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing, Person, ReminderDue
from graph.daily import agenda
from graph.daily.agenda import Course, Entry
from graph.state import DAY, Prompt, State
from graph.texts import Texts, moment
from graph.turn import Turn
from memory.people import roster
from memory.people.roster import Profile
from schedules.progress import mistake_book as mistakes
from schedules.study_plans import plan_store as plans
from schedules.timers import push_policy as pushes
from schedules.timers import timer_store as reminders
from schedules.timers.push_policy import Reader, Terms
from schedules.timers.timer_store import Reminder

LATE_SECONDS = 300
# Pacing can hold a push for some minutes without anything being wrong.
QUEUE_SECONDS = 1800
ANSWERS = {"done": "done", "partly": "partly", "snooze": "snooze", "skipped": "skip_day"}
PROGRESS = "progress"
# Catching a class's plans up is slow, and must not take the threads that replies read with.
_LOADER = ThreadPoolExecutor(1, "pushes")


class Push(Prompt):
    terms: NotRequired[Terms]


@dataclass(slots=True)
class _Student:
    profile: Profile
    # The daily reminder on whose behalf this is sent.
    push: Reminder
    due_at: float
    # All of their approved plans that are pushed to this chat, and those to be shown now.
    courses: list[Course]
    shown: list[Course] = field(default_factory=list)

    @property
    def person(self) -> Person:
        return Person(self.profile.id.partition(":")[2], self.profile.name)


def offer(turn: Turn, text: str, courses: dict[str, list[Course]]) -> tuple[Push, State]:
    """The prompt for a day's tasks, and the state that its answer needs."""
    options = [(value, turn.texts.plain(label)) for value, label in ANSWERS.items()]
    prompt = cast(Push, turn.prompt(text, options, lasts=2 * DAY))
    shares = {
        person: {"day": own[0].today, "plan_ids": [course.saved.id for course in own]}
        for person, own in courses.items()
    }
    return prompt, State(prompt=prompt, pushes=shares)


async def push(turn: Turn, event: ReminderDue) -> State | None:
    """Decide who hears what now. None if nobody has tasks to be shown."""
    load = _load_ended if event.purpose == "ended" else _load
    students = await asyncio.get_running_loop().run_in_executor(
        _LOADER, lambda: turn.services.database.read_blocking(load, event, turn.now)
    )
    awake = [each for each in students if _is_awake(turn, event.purpose, each)]
    _finish(turn, awake)
    agenda.keep(turn, [course for each in awake for course in each.courses])
    if not (readers := [each for each in awake if each.shown]):
        return None
    nudges = []
    if not event.purpose:
        nudges = [
            pushes.nudge_for(course.push, each.profile.options, turn.now)
            for each in readers
            for course in each.shown
            if course.push
        ]
        turn.write(reminders.add_once, nudges)
    entries = [Entry(each.profile.name, _texts(turn, each), each.shown) for each in readers]
    turn.language = Counter(entry.texts.language for entry in entries).most_common(1)[0][0]
    texts = turn.texts
    parts: list[str] = [texts(f"push_{event.purpose}")] if event.purpose else []
    alone = len(readers) == 1
    parts.append(
        agenda.for_one(texts, readers[0].shown) if alone else agenda.for_many(texts, entries)
    )
    earliest = min(readers, key=lambda each: each.due_at)
    late = turn.now - earliest.due_at > LATE_SECONDS
    if late and event.purpose != "nudge":
        parts.append(texts("late", due=moment(earliest.due_at, earliest.push.timezone)))
    shown = {each.profile.id: each.shown for each in readers}
    prompt, state = offer(turn, "\n\n".join(parts), shown)
    _address(turn, prompt, readers)
    until: float | None = turn.now + QUEUE_SECONDS
    if late and not event.purpose:
        # It has apologised already, and a long queue must not withdraw it over and over.
        until = min((n.due_at - pushes.NUDGE_GAP for n in nudges if n.due_at), default=None)
    prompt["terms"] = Terms(
        purpose=event.purpose,
        readers=[_reader(each) for each in readers],
        on_time_until=until,
        unreachable=None if event.purpose else _in_the_group(turn, readers[0]),
    )
    return state


def _address(turn: Turn, prompt: Push, readers: list[_Student]) -> None:
    if not turn.chat.private:
        names = {each.profile.id: each.profile.name for each in readers}
        prompt["answerer"], prompt["each_of"] = "", list(names)
        prompt["mentions"] = [list(pair) for pair in names.items()]


def _load_ended(sql: Connection, event: ReminderDue, now: float) -> list[_Student]:
    students = []
    for fired in reminders.get_all(sql, dict(event.together)).values():
        if not fired.cancelled and (saved := plans.get(sql, fired.plan_id or "")):
            today = pushes.local_day(now, fired.timezone)
            course = Course(saved, plans.outcomes(sql, saved.id), fired, today)
            profile = roster.profile(sql, fired.person_id)
            students.append(_Student(profile, fired, fired.created_at, [course]))
    return students


def _load(sql: Connection, event: ReminderDue, now: float) -> list[_Student]:
    students: dict[str, _Student] = {}
    times = dict(event.together) or {event.reminder_id: event.due_at}
    found = reminders.get_all(sql, times)
    fallen = [found[key] for key in times if key in found and not found[key].cancelled]
    todays = {each.person_id: pushes.local_day(now, each.timezone) for each in fallen}
    profiles, live = roster.profiles(sql, todays), agenda.load_all(sql, todays)
    sent = pushes.already_sent(sql, {c.saved.id: c.today for own in live.values() for c in own})
    ends = {each.person_id: mistakes.day_end(now, each.timezone) for each in fallen}
    reviews = mistakes.count_due(sql, ends, "" if event.chat.private else event.chat.key)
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
        due_at = pushes.first_allowed(profile.options, zone, times[fired.id])
        student = _Student(profile, own, due_at, courses)
        active = [each for each in courses if each.saved.status == "active" and each.day]
        # What is a day late gives way to today's own push, if that is still to come.
        old = pushes.local_day(due_at, zone) != today
        if old and (event.purpose or _still_to_come(own, profile, today)):
            continue
        if event.purpose == "nudge":
            student.shown = [] if any(each.outcome for each in courses) else active
        elif event.purpose == "snooze":
            student.shown = [each for each in active if each.outcome in (None, "partly")]
        else:
            unsent = (each for each in active if each.saved.id not in sent)
            student.shown = [each for each in unsent if not each.outcome]
        student.shown = agenda.with_reviews(student.shown, current, reviews[profile.id])
        students[profile.id] = student
    return list(students.values())


def _still_to_come(daily: Reminder, profile: Profile, today: str) -> bool:
    if daily.due_at is None:
        return False
    at = pushes.first_allowed(profile.options, daily.timezone, daily.due_at)
    return pushes.local_day(at, daily.timezone) == today


def _is_awake(turn: Turn, purpose: str, student: _Student) -> bool:
    """In quiet hours a push or a snooze waits for their end, and a nudge is dropped."""
    at = pushes.first_allowed(student.profile.options, student.push.timezone, turn.now)
    if at > turn.now and purpose != "nudge":
        turn.write(reminders.add, pushes.once(student.push, purpose or "retry", at, student.due_at))
        return False
    return at <= turn.now


def _finish(turn: Turn, students: list[_Student]) -> None:
    """End the plans that have run out. The news has terms as a push has, for quiet hours' sake."""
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
        turn.write(plans.end, course.saved.id, "finished")
        turn.write(reminders.cancel, each.push.id)
        line = texts(
            "plan_finished" if alone else "plan_finished_by",
            name=each.profile.name,
            subjects=texts.series(course.saved.plan["subjects"]),
            done=list(course.outcomes.values()).count("done"),
            total=len(course.saved.plan["days"]),
        )
        lines.append(line)
    options = [(PROGRESS, texts.plain("see_progress"))]
    prompt = cast(Push, turn.prompt("\n".join(lines), options, lasts=2 * DAY))
    prompt["language"], prompt["optional"] = texts.language, True
    _address(turn, prompt, ended)
    readers = [_reader(each) for each in ended]
    prompt["terms"] = Terms(purpose="ended", readers=readers, on_time_until=None, unreachable=None)
    turn.later.append(State(flow="await_done", prompt=prompt))


def _texts(turn: Turn, student: _Student) -> Texts:
    return Texts(turn.services.language_for(student.profile, turn.chat))


def _reader(student: _Student) -> Reader:
    return Reader(
        person_id=student.profile.id,
        reminder_id=student.push.id,
        zone=student.push.timezone,
        day=student.shown[0].today,
        plan_ids=[course.saved.id for course in student.shown],
        due_at=student.due_at,
    )


def _in_the_group(turn: Turn, student: _Student) -> dict[str, object] | None:
    """What a student's group hears if the push that they take in private cannot reach them."""
    homes = (Chat(**course.push.origin["chat"]) for course in student.shown if course.push)
    group = next((chat for chat in homes if not chat.private), None)
    if not turn.chat.private or group is None:
        return None
    return asdict(Outgoing(group, turn.texts("push_unreachable"), mentions=(student.person,)))
