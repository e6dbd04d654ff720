"""Makes a change to a class's calendar, for chats, the console and the API alike."""

from dataclasses import asdict

from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing
from graph.context.ids import new_id
from graph.context.services import Services
from graph.school_year import wording
from graph.texts import Texts
from knowledge.threads import PLANNING
from memory.messaging import outbox
from schedules.school_year import class_refit
from schedules.school_year.changes import Change
from schedules.school_year.class_refit import Outcome


async def work_out(services: Services, class_id: str, change: Change) -> Outcome:
    """Raises `Unfit`. A class has hundreds of plans, so this takes a thread of the planners'."""
    read, now = services.database.read_blocking, services.clock.now()
    return await PLANNING.run(lambda: read(class_refit.work_out, class_id, change, now))


def is_news(outcome: Outcome) -> bool:
    """A second tap, or a second tutor, changes nothing, and the group is not told again."""
    same = outcome.old.options.get("calendar") == outcome.new.options["calendar"]
    return not same or any(each.moved for each in outcome.plans.values())


def save(sql: Connection, worked_out: Outcome, now: float, *, announce: bool = True) -> Outcome:
    done = class_refit.save(sql, worked_out, now)
    if announce and is_news(done):
        group = done.new
        room = Chat(group.platform, group.chat_id, title=group.title)
        news = Outgoing(room, wording.announcement(Texts(group.language), done))
        outbox.add(sql, f"calendar/{new_id()}", group.id, asdict(news), now)
    return done
