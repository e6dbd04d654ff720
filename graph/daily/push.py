"""The daily push, its snooze and its nudge: one message for all who are due together in a chat.

Of a group's, only the push at one of the group's own times goes straight there. The others go to
each student in private, and the group gets one message for all whom that did not reach.
"""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from typing import NotRequired, cast

from adapters.messages import Chat, Outgoing, ReminderDue
from graph.context.ids import new_id
from graph.context.turn import Turn
from graph.daily import agenda, due_students, group_day, plan_end, push_options, tally, work_due
from graph.daily.agenda import MAX_NAMED, Entry, RunningPlan
from graph.daily.due_students import Student
from graph.daily.group_day import EVENING, EXTRA, GroupDay
from graph.daily.state import DayState, Share
from graph.interrupts.options import choices_of
from graph.interrupts.prompt import new_prompt
from graph.state import DAY, Prompt
from graph.texts import Texts, moment
from memory.messaging import outbox
from schedules.assignments.types import Assignment
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import FollowUp, Purpose, when_delayed
from schedules.timers.push_policy import PushConditions
from schedules.timers.timer_store import Reminder

LATE_SECONDS = 300
# A push may wait this long in the outbox before it is stale. Rate limits often cost minutes.
QUEUE_SECONDS = 1800
ANSWERS = push_options.ANSWERS
PROGRESS = "progress"
# A message for more students than this is for the whole group, and mentions nobody.
MAX_MENTIONS = 50
# How many characters a group's list of tasks may have, and how many fewer for each mention. With
# the lines around it, it then fits in one message on every platform.
LIST_LENGTH, WITH_MENTIONS, MENTION_LENGTH = 900, 1550, 23
# Rescheduling a class's undone work is slow, so it has its own thread and delays no reply.
_LOADER = ThreadPoolExecutor(1, "pushes")


class Push(Prompt):
    terms: NotRequired[PushConditions]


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
    students, group = await asyncio.get_running_loop().run_in_executor(
        _LOADER, lambda: turn.services.database.read_blocking(due_students.load, event, turn.now)
    )
    if not (awake := [each for each in students if _is_awake(turn, event.purpose, each)]):
        return None
    ended = plan_end.finish(turn, awake)
    agenda.save_caught_up(turn, [course for each in awake for course in each.courses])
    readers = [each for each in awake if each.shown]
    languages = Counter(each.texts(turn).language for each in readers or ended or awake)
    turn.language = languages.most_common(1)[0][0]
    nudges = [
        push_policy.nudge_for(course.push, each.profile.options, turn.now)
        for each in (readers if event.purpose == Purpose.REGULAR else ())
        for course in each.shown
        if course.push
    ]
    if nudges:
        turn.write(timer_store.add_once, nudges)
    work = {}
    if readers and event.purpose == Purpose.REGULAR:
        ids = [each.profile.id for each in readers]
        work = await turn.services.database.read(work_due.for_push, turn.chat, ids, turn.now)
    due = _Due(turn, event, awake, readers, ended, nudges, work)
    return await due.in_group(group) if group else due.in_private()


def _is_awake(turn: Turn, purpose: str, student: Student) -> bool:
    """In quiet hours a push or a snooze waits for their end, and a nudge is dropped."""
    at = push_policy.first_allowed(student.profile.options, student.push.timezone, turn.now)
    if at > turn.now and purpose != Purpose.NUDGE:
        later = push_policy.once(student.push, when_delayed(purpose), at, student.due_at)
        turn.write(timer_store.add, later)
        return False
    return at <= turn.now


@dataclass(frozen=True, slots=True)
class _Due:
    turn: Turn
    event: ReminderDue
    awake: list[Student]
    # Those who have tasks to be shown, and those whose plan has just ended.
    readers: list[Student]
    ended: list[Student]
    nudges: list[Reminder]
    # The assignments to list, by a student's id or the group's key.
    work: dict[str, list[Assignment]]

    def in_private(self) -> DayState | None:
        if self.ended:
            lines = (plan_end.to_student(self.turn.texts, each) for each in self.ended)
            self._tell_ended("\n".join(lines), [])
        if not self.readers:
            return None
        (student,) = self.readers
        prompt, state = self._offer(self._text_for(student, self.turn.texts))
        if self.event.purpose == Purpose.REGULAR:
            prompt["terms"]["unreachable"] = self._unreachable(student)
        return state

    async def in_group(self, group: GroupDay) -> DayState | None:
        turn, purpose, read = self.turn, self.event.purpose, self.turn.services.database.read
        follows_up = FollowUp.is_one(self.event.reminder_id)
        if purpose == Purpose.REGULAR and not follows_up:
            times = group.times_of(each.profile.id for each in (*self.readers, *self.ended))
            if slots := group.push_slots(times):
                return self._say(group, slots, self._yesterday(group, times))
        if purpose == Purpose.ENDED and (slots := group.free(EXTRA)):
            return self._say(group, slots)
        for each in self.ended:
            news = plan_end.to_student(each.texts(turn), each)
            self._to(each, Outgoing(Chat.private_with(each.profile.id), news))
        if purpose == Purpose.ENDED or not (self.readers or purpose == Purpose.NUDGE):
            return None
        evening, expected = await read(timer_store.next_nudge_in, group.chat_key, turn.now)
        # Quiet hours bring a few nudges forward. The evening's message goes with the most.
        speaks = purpose != Purpose.NUDGE or follows_up or len(self.awake) > expected
        chats = {Chat.private_with(each.profile.id).key: each for each in self.readers}
        blocked = set(chats) if follows_up else await read(outbox.blocked_among, list(chats))
        if reachable := [each for key, each in chats.items() if key not in blocked]:
            return self._to_each(reachable, then_in_group=speaks)
        if purpose == Purpose.NUDGE:
            return await self._evening(group) if speaks else None
        if slots := group.free(EXTRA):
            return replace(self, ended=[])._say(group, slots)
        recipients = [each.recipient for each in self.readers]
        if purpose == Purpose.REGULAR and group.main_push_is_after(turn.now):
            turn.write(push_policy.forget_sent, recipients)
        elif evening:
            turn.write(push_policy.nudge_at, recipients, evening)
        return None

    async def _evening(self, group: GroupDay) -> DayState | None:
        turn, line = self.turn, ""
        if not (slots := group.free(EVENING)):
            return None
        if turn.chat.platform not in turn.services.streams:
            counted = await turn.services.database.read(tally.count, group.chat_key, group.date)
            line = counted.line(turn.texts)
        if self.readers:
            return replace(self, ended=[])._say(group, slots, line)
        if line:
            turn.write(group_day.add_notice, slots[0], Outgoing(turn.chat, line), turn.now)
            turn.replies.chats.add(turn.chat.key)
        return None

    def _yesterday(self, group: GroupDay, times: set[group_day.PushTime]) -> str:
        """Its tally, where none can be edited and tasks come too late for an evening's message."""
        turn, day = self.turn, push_policy.day_before(group.date)
        told = turn.chat.platform in turn.services.streams or group.is_taken(f"{day}/{EVENING}")
        if told or group.shared[0] not in times:
            return ""
        then = ([replace(course, today=day) for course in each.courses] for each in self.awake)
        return tally.of(then, group.chat_key).line(turn.texts, "tally_yesterday")

    def _say(self, group: GroupDay, slots: list[str], last_line: str = "") -> DayState | None:
        """One message in the group."""
        turn, readers, texts = self.turn, self.readers, self.turn.texts
        alone = len(group.times.keys() | {each.profile.id for each in self.awake}) == 1
        if alone:
            news = "\n".join(plan_end.to_student(texts, each) for each in self.ended)
        else:
            news = plan_end.to_group(turn, self.ended)
        if not readers:
            self._tell_ended(news, slots)
            return None
        mentioned = len(readers) * (len(readers) <= MAX_MENTIONS)
        work = self._work(texts, group.chat_key, readers[0], work_due.MAX_IN_GROUP)
        room = min(LIST_LENGTH, WITH_MENTIONS - MENTION_LENGTH * mentioned) - len(news + work)
        entries = [Entry(each.profile.name, each.texts(turn), each.shown) for each in readers]
        # What one student missed is said only where there is no classmate to read it.
        listing = agenda.for_one(texts, readers[0].shown) if alone else ""
        if self.event.purpose == Purpose.NUDGE and len(readers) > 1:
            listing = ""
        elif not 0 < len(listing) <= room:
            listing = agenda.for_many(texts, entries, room)
        parts = [self._framed(texts, listing, readers), work, news, last_line]
        prompt, state = self._offer("\n\n".join(filter(None, parts)))
        self._address(prompt, readers, MAX_MENTIONS)
        prompt["terms"]["slots"] = slots
        return state

    def _to_each(self, reachable: list[Student], *, then_in_group: bool) -> DayState:
        """One prompt, of which each student gets a copy with their own tasks."""
        turn = self.turn
        prompt, state = self._offer(self._framed(turn.texts, "", self.readers), apart=True)
        self._address(prompt, self.readers, 0)
        prompt["id"], prompt["sent_apart"] = new_id(), True
        prompt.pop("toasts", None)
        prompt["terms"]["then_in_group"] = then_in_group
        for each in reachable:
            chat, texts = Chat.private_with(each.profile.id), each.texts(turn)
            own = push_options.day_prompt(turn.on_behalf_of(each.profile, chat, texts.language), "")
            choices = choices_of(prompt["id"], own)
            self._to(each, Outgoing(chat, self._text_for(each, texts), choices=choices))
        return state

    def _to(self, student: Student, message: Outgoing) -> None:
        self.turn.replies.queue(message, student.profile.id, None, "", None)

    def _text_for(self, student: Student, texts: Texts) -> str:
        parts = agenda.for_one(texts, student.shown), self._work(texts, student.profile.id, student)
        return self._framed(texts, "\n\n".join(filter(None, parts)), [student])

    def _work(
        self, texts: Texts, key: str, student: Student, most: int = work_due.MAX_LISTED
    ) -> str:
        several = self.work.get(key, [])
        return work_due.listing(texts, several, self.turn.now, student.push.timezone, most)

    def _framed(self, texts: Texts, listing: str, readers: list[Student]) -> str:
        purpose, earliest = self.event.purpose, min(readers, key=lambda each: each.due_at)
        parts = [listing] if purpose == Purpose.REGULAR else [texts(f"push_{purpose}"), listing]
        if self._is_late(readers) and purpose != Purpose.NUDGE:
            parts.append(texts("late", due=moment(earliest.due_at, earliest.push.timezone)))
        return "\n\n".join(filter(None, parts))

    def _is_late(self, readers: list[Student]) -> bool:
        return self.turn.now - min(each.due_at for each in readers) > LATE_SECONDS

    def _offer(self, text: str, *, apart: bool = False) -> tuple[Push, DayState]:
        shown = {each.profile.id: each.shown for each in self.readers}
        prompt, state = offer(self.turn, text, shown)
        until: float | None = self.turn.now + QUEUE_SECONDS
        # Each student's own copy says that it is late only if theirs is.
        says_late = (all if apart else any)(self._is_late([each]) for each in self.readers)
        if says_late and self.event.purpose == Purpose.REGULAR:
            # It already says that it is late, so it goes stale only when its nudge gets too close.
            gaps = (each.due_at - push_policy.NUDGE_GAP for each in self.nudges if each.due_at)
            until = min(gaps, default=None)
        prompt["terms"] = PushConditions(
            purpose=self.event.purpose,
            readers=[each.recipient for each in self.readers],
            on_time_until=until,
            unreachable=None,
        )
        return prompt, state

    def _tell_ended(self, text: str, slots: list[str]) -> None:
        """Like a push, the message is held during quiet hours."""
        options = [(PROGRESS, self.turn.texts.plain("see_progress"))]
        prompt = cast(Push, new_prompt(self.turn, text, options, lasts=2 * DAY))
        prompt["optional"] = True
        self._address(prompt, self.ended, MAX_NAMED)
        prompt["terms"] = PushConditions(
            purpose=Purpose.ENDED.value,
            readers=[each.recipient for each in self.ended],
            on_time_until=None,
            unreachable=None,
            slots=slots,
        )
        self.turn.later.append(DayState(flow="await_done", prompt=prompt))

    def _address(self, prompt: Push, readers: list[Student], most_mentions: int) -> None:
        if not self.turn.chat.private:
            names = {each.profile.id: each.profile.name for each in readers}
            prompt["answerer"], prompt["each_of"] = "", list(names)
            if len(names) <= most_mentions:
                prompt["mentions"] = [list(pair) for pair in names.items()]

    def _unreachable(self, student: Student) -> dict[str, object] | None:
        """The message for a student's group, in case their private push cannot be delivered."""
        homes = (Chat(**course.push.origin["chat"]) for course in student.shown if course.push)
        if (group := next((chat for chat in homes if not chat.private), None)) is None:
            return None
        text = self.turn.texts("push_unreachable")
        return asdict(Outgoing(group, text, mentions=(student.person,)))
