"""The four messages that plans may put in a group in a day, and which of them have gone.

They are the pushes at the two times that most students share, one in the evening, and one extra
for whatever could not be said in private.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from adapters.messages import Outgoing
from memory.messaging import outbox
from memory.people import roster
from schedules.timers import push_policy, timer_store
from schedules.timers.recurrence import on_wall_clock
from schedules.timers.timer_store import Reminder

PUSH_TIMES = 2
EVENING, EXTRA = "evening", "extra"
# Starts the outbox key of one of these messages that has no prompt.
NOTICE = "group-day/"

# When a student's tasks are due today, after any quiet hours, and in which topic.
PushTime = tuple[float, str]


@dataclass(frozen=True, slots=True)
class GroupDay:
    chat_key: str
    date: str
    # By the id of each student whose tasks come here: their time, and the timer that sets it.
    times: dict[str, tuple[PushTime, Reminder]]
    # The times at which the group itself gets a push, the most shared first.
    shared: list[PushTime]
    # The slots that the messages of today and yesterday took, one list for each message.
    taken: list[list[str]]

    def slot(self, name: str) -> str:
        return f"{self.date}/{name}"

    def is_taken(self, slot: str) -> bool:
        return any(slot in slots for slots in self.taken)

    def free(self, name: str) -> list[str]:
        """The slot of that name, unless it is taken."""
        return [] if self.is_taken(self.slot(name)) else [self.slot(name)]

    def push_slots(self, times: Iterable[PushTime]) -> list[str]:
        """The free slots of those of these times that are the group's."""
        pushes = self.slot("push/")
        if sum(slots[0].startswith(pushes) for slots in self.taken) >= PUSH_TIMES:
            return []
        own = sorted(set(times).intersection(self.shared))
        return [slot for at, topic in own for slot in self.free(f"push/{at:.0f}/{topic}")]

    def times_of(self, person_ids: Iterable[str]) -> set[PushTime]:
        return {self.times[each][0] for each in person_ids if each in self.times}

    def main_push_is_after(self, now: float) -> bool:
        return any(at > now for at, _ in self.shared[:1])


def today_in(sql: Connection, chat_key: str, now: float) -> str:
    return push_policy.local_day(now, _zone(sql, chat_key))


def _zone(sql: Connection, chat_key: str) -> str:
    group = roster.get_class(sql, chat_key)
    return group.timezone if group else "UTC"


def _clock(at: float, zone: str) -> time:
    return datetime.fromtimestamp(at, ZoneInfo(zone)).time()


def load(sql: Connection, chat_key: str, now: float) -> GroupDay:
    pushes = timer_store.daily_in(sql, chat_key)
    options = roster.options_of(sql, {each.person_id for each in pushes})
    times: dict[str, tuple[PushTime, Reminder]] = {}
    for push in pushes:
        own = options.get(push.person_id, {})
        if push.repeat and not own.get("private"):
            day = date.fromisoformat(push_policy.local_day(now, push.timezone))
            set_for = time.fromisoformat(push.repeat["time"])
            at = on_wall_clock(day, set_for, ZoneInfo(push.timezone)).timestamp()
            when = push_policy.first_allowed(own, push.timezone, at), push.origin["chat"]["topic"]
            # A student's plans come together, at the earliest of their times.
            if push.person_id not in times or when < times[push.person_id][0]:
                times[push.person_id] = when, push
    counts, zone = Counter(when for when, _ in times.values()), _zone(sql, chat_key)
    shared = sorted(counts, key=lambda when: (-counts[when], _clock(when[0], zone), when))[
        :PUSH_TIMES
    ]
    today = push_policy.local_day(now, zone)
    prompts = outbox.of_timers(sql, chat_key, now - 48 * push_policy.HOUR)
    taken = [slots for _, prompt in prompts if (slots := prompt.get("terms", {}).get("slots"))]
    days = today, push_policy.day_before(today)
    slots = [f"{day}/{name}" for day in days for name in (EVENING, EXTRA)]
    notices = outbox.not_failed(sql, [notice_key(chat_key, slot) for slot in slots])
    taken += [[slot] for slot in slots if notice_key(chat_key, slot) in notices]
    return GroupDay(chat_key, today, times, shared, taken)


def notice_key(chat_key: str, slot: str) -> str:
    return f"{NOTICE}{chat_key}/{slot}"


def add_notice(sql: Connection, slot: str, notice: Outgoing, now: float) -> None:
    chat_key = notice.chat.key
    outbox.add(sql, notice_key(chat_key, slot), chat_key, asdict(notice), now, bulk=True)


def add_extra(sql: Connection, notice: Outgoing, now: float) -> list[str]:
    """Queue a notice as the day's extra message, if that is free. Returns the chats to wake."""
    slots = load(sql, notice.chat.key, now).free(EXTRA)
    for slot in slots:
        add_notice(sql, slot, notice, now)
    return [notice.chat.key] if slots else []
