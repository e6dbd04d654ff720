"""The students of a due push, snooze or nudge, and which of their plans it shows."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from adapters.messages import Person, ReminderDue
from graph.context.turn import Turn
from graph.context.visibility import visible_scope
from graph.daily import agenda, group_day
from graph.daily.agenda import RunningPlan
from graph.daily.group_day import GroupDay
from graph.texts import Texts
from memory.messaging import inbox, outbox
from memory.people import roster
from memory.people.roster import Profile
from schedules.progress import mistake_book
from schedules.study_plans import plan_store
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import FollowUp, Purpose, PushPayload
from schedules.timers.push_policy import Recipient
from schedules.timers.timer_store import Reminder

# With more events than this waiting, as after an outage, pushes are in a hurry.
BACKLOG = 20


@dataclass(slots=True)
class Student:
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

    @property
    def recipient(self) -> Recipient:
        return Recipient(
            person_id=self.profile.id,
            reminder_id=self.push.id,
            zone=self.push.timezone,
            day=self.shown[0].today,
            plan_ids=[course.saved.id for course in self.shown],
            due_at=self.due_at,
        )

    def texts(self, turn: Turn) -> Texts:
        return Texts(turn.services.language_for(self.profile, turn.chat))


def load(sql: Connection, event: ReminderDue, now: float) -> tuple[list[Student], GroupDay | None]:
    """With them, for an event in a group, what that group has had today."""
    group = None if event.chat.private else group_day.load(sql, event.chat.key, now)
    if event.purpose == Purpose.ENDED:
        return _load_ended(sql, event, now), group
    times = dict(event.together) or {event.reminder_id: event.due_at}
    found = timer_store.get_all(sql, times)
    fallen = [found[key] for key in times if key in found and not found[key].cancelled]
    hurried = False
    if group and event.purpose == Purpose.REGULAR and not FollowUp.is_one(event.reminder_id):
        fallen = _with_the_unreachable(sql, group, fallen, now)
        times = {each.id: times.get(each.id, now) for each in fallen}
        hurried = _is_hurried(sql, group, {each.person_id for each in fallen})
    return (_load(sql, event, fallen, times, now, hurried) if fallen else []), group


def _is_hurried(sql: Connection, group: GroupDay, person_ids: set[str]) -> bool:
    """Whether a class's push goes without rescheduling those who are behind, as many are waiting.

    It would not list their tasks anyway. Start, /today and the nudge reschedule them.
    """
    to_class = len(person_ids) > agenda.MAX_NAMED and group.push_slots(group.times_of(person_ids))
    return bool(to_class) and inbox.has_backlog(sql, BACKLOG)


def _with_the_unreachable(
    sql: Connection, group: GroupDay, fallen: list[Reminder], now: float
) -> list[Reminder]:
    """A student with a time of their own, whom no private message reaches, joins the main push."""
    apart = {
        person_id: push
        for person_id, (when, push) in group.times.items()
        if when not in group.shared and outbox.last_was_refused(sql, push_policy.private_key(push))
    }
    if group.times_of(each.person_id for each in fallen).intersection(group.shared[:1]):
        return [*fallen, *apart.values()]
    waits = group.main_push_is_after(now)
    return [each for each in fallen if not (waits and each.person_id in apart)]


def _load_ended(sql: Connection, event: ReminderDue, now: float) -> list[Student]:
    students = []
    for fired in timer_store.get_all(sql, dict(event.together)).values():
        if not fired.cancelled and (saved := plan_store.get(sql, fired.plan_id or "")):
            today = push_policy.local_day(now, fired.timezone)
            course = RunningPlan(saved, plan_store.outcomes(sql, saved.id), fired, today)
            profile = roster.profile(sql, fired.person_id)
            students.append(Student(profile, fired, PushPayload.of(fired).first_due, [course]))
    return students


def _load(
    sql: Connection,
    event: ReminderDue,
    fallen: list[Reminder],
    times: dict[str, float],
    now: float,
    hurried: bool,
) -> list[Student]:
    students: dict[str, Student] = {}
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
        # On a day with no tasks, only rescheduling can tell whether some have come.
        can_wait = hurried and all(each.day for each in live[profile.id])
        current = (agenda.as_they_stand if can_wait else agenda.caught_up)(live[profile.id])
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
        student = Student(profile, own, due_at, courses)
        active = [each for each in courses if each.saved.status == "active" and each.day]
        # Drop a message from an earlier day, unless it is a push and no other is coming today.
        old = push_policy.local_day(due_at, zone) != today
        if old and (event.purpose != Purpose.REGULAR or _still_to_come(own, profile, today)):
            continue
        if FollowUp.is_for_the_tally(fired.id):
            student.shown = []
        elif event.purpose == Purpose.NUDGE:
            answered = any(map(_answered_for_the_day, courses))
            student.shown = [] if answered else [each for each in active if each.left]
        elif event.purpose == Purpose.SNOOZE:
            student.shown = [each for each in active if each.outcome in (None, "partly")]
        else:
            again = FollowUp.is_one(fired.id)
            unsent = (each for each in active if again or each.saved.id not in sent)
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
