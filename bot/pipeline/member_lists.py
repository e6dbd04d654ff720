"""Brings a class's roster into line with the list of members that its platform gave."""

from collections.abc import Mapping

from sqlalchemy import Connection

from graph.context.services import Services
from graph.plans.running import class_members
from memory.people import enrolment, roster
from memory.people.roster import Class
from schedules.study_plans import plan_store
from schedules.timers import timer_store

# A larger group is no class of students who all get homework. Only its admins are read.
MAX_MEMBERS = 1000
# A list can be stale or partly loaded, and leaving stops a student's plans. So someone has left
# only when they are missing from two lists that are this far apart.
ABSENT_SECONDS = 300


class MemberLists:
    def __init__(self, services: Services) -> None:
        self._services = services
        # By class, since when each known member has been missing from its lists.
        self.absent: dict[str, dict[str, float]] = {}

    def store(self, sql: Connection, group: Class, cards: Mapping[str, str]) -> set[str]:
        """`cards` are everyone's, by id. Returns the chats written to."""
        services, listed = self._services, len(cards) <= MAX_MEMBERS
        if group.options.get("listed") != listed:
            roster.change_options(sql, group.id, {"listed": listed})
        if not listed:
            return set()
        now, before = services.clock.monotonic(), self.absent.get(group.id, {})
        missing = enrolment.ids(sql, group.id) - cards.keys()
        self.absent[group.id] = absent = {key: before.get(key, now) for key in missing}
        for person_id in [key for key in absent if now - absent[key] >= ABSENT_SECONDS]:
            roster.leave(sql, group.id, person_id)
            timer_store.cancel_in_chat(sql, person_id, group.id)
            plan_store.stop_in_chat(sql, person_id, group.id)
            del absent[person_id]
        wanted = {
            key: card for key, card in cards.items() if not enrolment.is_forgotten(group, key)
        }
        changed = enrolment.see(sql, group.id, wanted, services.tutors)
        return class_members.settle(sql, services, group.id) if changed else set()
