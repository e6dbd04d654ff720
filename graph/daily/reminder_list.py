"""A person's reminders: their limits, which of them a chat may see, and how one is named."""

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.texts import Texts, moment, shorten
from schedules.timers import timer_store
from schedules.timers.recurrence import Repeat
from schedules.timers.timer_store import Reminder

MAX_REMINDERS = 100
MAX_TEXT = 1000


def visible(sql: Connection, turn: Turn) -> list[Reminder]:
    mine = timer_store.upcoming(sql, turn.student.id)
    return [item for item in mine if may_show(turn.chat, item.chat_key)]


def name_of(texts: Texts, item: Reminder) -> str:
    return shorten(item.text, 80) or texts.plain("untitled")


def describe(texts: Texts, at: float, repeat: Repeat | None, zone: str) -> str:
    if repeat is None:
        return moment(at, zone)
    days = texts.series(map(texts.weekday, repeat["weekdays"]))
    key = "repeat_daily" if len(repeat["weekdays"]) == 7 else "repeat_weekly"
    return texts.plain(key, first=moment(at, zone), days=days)
