"""Keeps the roster true: who is in which group, who runs it, and whether it is a class."""

import asyncio
import contextlib
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from adapters import keys
from adapters.base import Adapter
from adapters.messages import (
    ButtonPressed,
    Chat,
    Event,
    MemberLeft,
    Person,
    ReminderDue,
    clean,
)
from bot.pipeline.chat_id_map import ChatIdMap
from bot.pipeline.member_lists import ABSENT_SECONDS, MemberLists
from graph.context.services import Services
from graph.groups import admission
from graph.plans.running import class_members
from graph.texts import shorten
from memory.messaging import interrupts
from memory.people import enrolment, former_tutors, groups, roster
from memory.people.roster import Class
from schedules.study_plans import class_plans
from schedules.timers.purposes import Purpose

log = logging.getLogger(__name__)

# How long a list of a group's admins is trusted for a student's ordinary turn, and how long we wait
# for a new one. Before a tutor's right is used, it is read again whatever its age.
ADMINS_SECONDS = 60
ADMINS_PATIENCE = 2
# A class whose members nobody has had cause to read is read at start-up and then daily, and sooner
# if that failed. One class is read in each round.
MEMBERS_SECONDS, RETRY_SECONDS, ROUND_SECONDS = 24 * 3600, 3600, 30
MEMBERS_PATIENCE = 10
# The timers that send something to tutors, or in a tutor's name.
_FOR_TUTORS = (
    Purpose.NOTICE,
    Purpose.ALERT,
    Purpose.DIGEST,
    Purpose.BRIEF,
    Purpose.CARD,
    Purpose.REPLAN,
)


class Membership:
    def __init__(
        self, services: Services, adapters: Mapping[str, Adapter], addresses: ChatIdMap
    ) -> None:
        self._services = services
        self._adapters = adapters
        self._addresses = addresses
        self._lists = MemberLists(services)
        # By a group's id and whether it was a guest, since a class is read for more than that.
        self._read_at: dict[tuple[str, bool], float] = {}
        # When each class was last read in full, and after how long that is due again.
        self._counted: dict[str, tuple[float, float]] = {}
        self._reading: dict[str, asyncio.Task[None]] = {}

    def record(self, sql: Connection, event: Event) -> None:
        """Store what an event shows of its group and its sender."""
        chat, sender = event.chat, event.sender
        group = None if chat.private else self._record_group(sql, chat)
        if isinstance(event, MemberLeft):
            # Now, and not only in its turn, so that a tutor's rights end at once.
            roster.leave(sql, chat.key, event.person_key)
        elif not sender.anonymous:
            roster.add_person(sql, event.person_key, sender.name)
            if group:
                self._record_member(sql, group, event.person_key, sender)

    def _record_member(self, sql: Connection, group: Class, key: str, person: Person) -> None:
        roster.join(sql, group.id, key, person.admin)
        self._lists.absent.get(group.id, {}).pop(key, None)
        if enrolment.is_forgotten(group, key):
            enrolment.set_forgotten(sql, group.id, key, False)
        if self._admit_if_vouched_for(sql, group, [key] if person.admin else []) or not group.guest:
            enrolment.see(sql, group.id, {key: person.name}, self._services.tutors)

    async def welcome(self, event: Event, people: Iterable[Person]) -> None:
        """Record people who have appeared in a class's group, and give them its plans."""
        database = self._services.database
        group = await database.read(roster.get_class, event.chat.key)
        if group is None or group.guest:
            return
        named = [
            replace(each, name=short_name(each.name))
            for each in people
            if not (
                each.anonymous or enrolment.is_forgotten(group, keys.make(group.platform, each.id))
            )
        ]
        if not named:
            return
        for person in named:
            await database.write(self.record, replace(event, sender=person))
        await self.read_admins([group], within=ADMINS_SECONDS)
        for person in named:
            await self.keep_in_step(keys.make(group.platform, person.id))

    async def keep_in_step(self, person_id: str) -> None:
        """Give a student the class plans that they lack, and take a tutor's copies back."""
        services, database = self._services, self._services.database
        if person_id not in services.tutors:
            for class_id in await database.read(class_members.out_of_step, person_id):
                services.deliver(await database.write(class_members.settle, services, class_id))

    async def before_press(self, event: ButtonPressed) -> None:
        """Bring up to date who may answer the prompt that was pressed."""
        read = self._services.database.read
        stored = await read(interrupts.get, event.prompt_id)
        class_id = stored and (stored.class_id or stored.prompt.get("as_tutor_of"))
        if class_id and (group := await read(roster.get_class, class_id)):
            await self.read_admins(
                [group], within=0 if _role_is_unsaid(event, group) else ADMINS_SECONDS
            )

    async def before_turn(self, event: Event) -> None:
        """Bring up to date who runs the groups that an event's turn may concern."""
        if event.kind == "background":
            return
        if isinstance(event, ReminderDue) and event.purpose not in _FOR_TUTORS:
            return
        database, who = self._services.database, event.person_key
        known = {group.id: (group, runs) for group, runs in await database.read(groups.joined, who)}
        here = event.chat.key
        if not (event.chat.private or here in known):
            group = await database.read(roster.get_class, here)
            known |= {here: (group, False)} if group else {}
        stale = [
            group
            for group, runs in known.values()
            if group.id == here or not group.guest
            if isinstance(event, ReminderDue)
            or self._is_older(group, ADMINS_SECONDS)
            or (runs and (event.chat.private or group.id == here) and _role_is_unsaid(event, group))
        ]
        await self.read_admins(stale, within=0)
        if known and event.kind in ("message", "press"):
            await self.keep_in_step(who)
        if event.chat.private and await database.read(former_tutors.has_mail, who):
            await database.write(former_tutors.withdraw_mail, who, self._services.tutors)

    async def read_admins(
        self, wanted: Iterable[Class], *, within: float, patience: float = ADMINS_PATIENCE
    ) -> None:
        """Ask the platform who runs each group, unless it was asked `within` so many seconds.

        Where the answer is a list of all members, a class's roster follows it too. If the platform
        cannot say, what is known stands.
        """
        tasks = []
        for group in wanted:
            if group.id not in self._reading and self._is_older(group, within):
                self._reading[group.id] = asyncio.create_task(self._read(group, patience))
            if task := self._reading.get(group.id):
                # Others may be waiting for the same answer.
                tasks.append(asyncio.shield(task))
        if tasks:
            await asyncio.gather(*tasks)

    async def read_members(self, wanted: Iterable[Class]) -> None:
        """Read each class's members, or else count them, unless that was done a minute ago."""
        await asyncio.gather(
            *(self._count(each) for each in wanted if self._is_due(each, ADMINS_SECONDS))
        )

    async def keep_fresh(self) -> None:
        while True:
            await asyncio.sleep(ROUND_SECONDS)
            with contextlib.suppress(DBAPIError):
                await self.read_next()

    async def read_next(self) -> None:
        """Read one class that is due, if its platform is connected."""
        for group in await self._services.database.read(roster.real_classes):
            adapter = self._adapters.get(group.platform)
            soon = ABSENT_SECONDS if self._lists.absent.get(group.id) else MEMBERS_SECONDS
            if adapter and adapter.connected and self._is_due(group, soon):
                await self._count(group)
                break

    def _is_due(self, group: Class, seconds: float) -> bool:
        at, lasts = self._counted.get(group.id, (0, 0))
        return not lasts or self._services.clock.monotonic() - at >= min(lasts, seconds)

    async def _count(self, group: Class) -> None:
        database, now = self._services.database, self._services.clock.monotonic()
        self._counted[group.id] = now, RETRY_SECONDS
        await self.read_admins([group], within=0, patience=MEMBERS_PATIENCE)
        count = None
        if adapter := self._adapters.get(group.platform):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(ADMINS_PATIENCE):
                    count = await adapter.head_count(self._chat_of(group))
        if count is not None:
            await database.write(roster.change_options, group.id, {"head_count": count})
            self._counted[group.id] = now, MEMBERS_SECONDS

    def _is_older(self, group: Class, seconds: float) -> bool:
        read_at = self._read_at.get((group.id, group.guest))
        return read_at is None or self._services.clock.monotonic() - read_at >= seconds

    def _chat_of(self, group: Class) -> Chat:
        return self._addresses.outward(Chat(group.platform, group.chat_id))

    async def _read(self, group: Class, patience: float) -> None:
        services, admins, members = self._services, None, None
        try:
            if adapter := self._adapters.get(group.platform):
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(patience):
                        if (members := await adapter.members(self._chat_of(group))) is None:
                            admins = await adapter.admins(self._chat_of(group))
                        else:
                            admins = [each for each in members if each.admin]
            if admins is not None or group.standing == "guest":
                lists = _names(group, admins), _names(group, members)
                services.deliver(await services.database.write(self._store, group.id, *lists))
            self._read_at[group.id, group.guest] = now = services.clock.monotonic()
            if members is not None and not group.guest:
                self._counted[group.id] = now, MEMBERS_SECONDS
        finally:
            del self._reading[group.id]

    def _store(
        self,
        sql: Connection,
        class_id: str,
        admins: dict[str, str] | None,
        members: dict[str, str] | None,
    ) -> set[str]:
        services = self._services
        if admins is not None:
            roster.set_admins(sql, class_id, admins)
            class_plans.take_back(sql, class_id)
        if not (group := roster.get_class(sql, class_id)):
            return set()
        if not group.guest or self._admit_if_vouched_for(sql, group, admins or ()):
            return self._lists.store(sql, group, members) if members else set()
        if group.standing == "guest":
            admission.ask_about_new(sql, group, services.tutors, services.clock.now())
        return set()

    def _record_group(self, sql: Connection, chat: Chat) -> Class:
        services, group = self._services, roster.get_class(sql, chat.key)
        if group is None:
            standing = groups.standing_of_new(sql, chat.platform)
            group = Class(
                chat.key,
                chat.platform,
                chat.id,
                chat.title,
                services.language,
                services.timezone,
                standing=standing,
            )
            roster.add_class(sql, group)
            if group.guest:
                log.info(
                    "%s is a guest group. `homeroom groups admit %s` makes it a class.",
                    group.id,
                    group.id,
                )
        elif chat.title and chat.title != group.title:
            roster.add_class(sql, replace(group, title=chat.title))
        return group

    def _admit_if_vouched_for(self, sql: Connection, group: Class, admins: Iterable[str]) -> bool:
        """Admit a group that a configured tutor runs, unless the operator has turned it down."""
        if group.standing != "guest" or self._services.tutors.isdisjoint(admins):
            return False
        groups.set_standing(sql, group.id, "admitted")
        return True


def _role_is_unsaid(event: Event, group: Class) -> bool:
    """Some platforms give the sender's role with each event, but only for the event's own group."""
    return event.chat.key != group.id or event.sender.admin is None


def _names(group: Class, people: Iterable[Person] | None) -> dict[str, str] | None:
    if people is None:
        return None
    return {keys.make(group.platform, each.id): short_name(each.name) for each in people}


def short_name(name: str) -> str:
    return shorten(clean(name), 64)
