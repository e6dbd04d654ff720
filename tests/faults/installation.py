"""A school's whole installation in one folder, and the faults that can befall it."""

import asyncio
import contextlib
import itertools
import signal
import time

from redis.asyncio import Redis
from sqlalchemy import select

from knowledge.library import SAMPLE
from memory.db.database import Database
from memory.people import roster
from memory.tables import assignments, hand_ins, outbox
from schedules.assignments import assignment_store, file_store
from schedules.assignments.types import Assignment
from tests.faults import qq_class
from tests.faults.qq_class import QQClass
from tests.faults.servers import Chroma, Disk, Node, Postgres, until
from tests.faults.traffic import ESSAY, FACT, TAG
from tests.support.fakes.embeddings import FakeEmbeddings
from tests.support.fakes.model import Cut, FakeModel
from tests.support.fakes.onebot import FakeNapCat
from tests.support.services import RedisServer

# How long an outage lasts, where no lease decides it.
OUTAGE = 2
# Longer than Homeroom's longest wait between two tries.
PATIENCE = 40
# How long the QQ client is frozen. The second is longer than Homeroom waits for a send.
FROZEN = (6, 35)
# How many sends in a row are broken before they arrive.
BROKEN = 16


class Installation:
    def __init__(self, traffic, random):
        self.traffic, self.tg, self._random = traffic, traffic.tg, random
        self.serves, self.workers = [], []
        self.postgres = None
        # The ids of messages that the platform had accepted, unrecorded, when a serve went down.
        self.window = set()
        self.undrained, self.held_up = [], []
        self._frozen_for = itertools.cycle(FROZEN)
        self._holds, self._failing = {}, False

    async def open(self, stack, folder, logs, cluster, megabytes):
        self.disk = Disk(folder / "disk", megabytes)
        stack.callback(self.disk.close)
        self.model = await stack.enter_async_context(FakeModel(self._reply))
        embeddings = stack.enter_context(FakeEmbeddings())
        self.qq = QQClass(await stack.enter_async_context(FakeNapCat()))
        settings = self.model.settings() | {
            "onebot_token": self.qq.client.token,
            "telegram_token": self.tg.token,
            "telegram_api_url": self.tg.url,
            "embedding_base_url": embeddings.url,
            "embedding_api_key": embeddings.api_key,
            "embedding_model": "m",
            "limits": "off",
        }
        if cluster:
            self.postgres = Postgres(self.disk.folder / "postgres", logs)
            self.redis, self.chroma = RedisServer(), Chroma(self.disk.folder / "chroma", logs)
            self.redis.start()
            stack.callback(self.redis.stop)
            stack.push_async_callback(self.postgres.stop)
            stack.push_async_callback(self.chroma.stop)
            await asyncio.gather(self.postgres.create(), self.chroma.start())
            urls = {"database": self.postgres, "redis": self.redis, "chroma": self.chroma}
            settings |= {f"{name}_url": server.url for name, server in urls.items()}
        for number, command in enumerate(["serve", "worker"] * 2 if cluster else ["serve"]):
            name = f"{command}-{number // 2}"
            node = Node(command, logs / name, settings | {"data_dir": self.disk.folder / name})
            (self.serves if command == "serve" else self.workers).append(node)
            stack.push_async_callback(node.close)
        stocked = await asyncio.to_thread(self.serves[0].run, "ingest", SAMPLE / "Mechanics.md")
        assert stocked.returncode == 0, stocked.stderr
        await self._sql(self._admit)
        for node in self.nodes:
            await node.start()
        await self.whole()

    def _admit(self, sql):
        chats = [("telegram", group.id) for group in self.traffic.groups]
        for platform, number in [*chats, ("qq", qq_class.GROUP)]:
            group = roster.Class(f"{platform}:{number}", platform, str(number), "", "en", "UTC")
            roster.add_class(sql, group)
            times = {"created_at": time.time(), "due_at": time.time() + 30 * 24 * 3600}
            essay = Assignment(id=str(number), class_id=group.id, title=ESSAY, set_by="", **times)
            assignment_store.add(sql, essay)
        # The run is on the real clock, so whether a brief came would depend on the time of day.
        tutors = [f"telegram:{each.id}" for own in self.traffic.tutors.values() for each in own]
        for tutor in (*tutors, f"qq:{qq_class.TUTOR}"):
            roster.add_person(sql, tutor, "")
            roster.change_own_options(sql, tutor, {"brief": ""})

    async def stored_wrongly(self):
        def read(sql):
            def files(row):
                listed = file_store.listed(sql, row.assignment_id, "work", row.person_id)
                return tuple(each.data for each in file_store.read(sql, [f.id for f in listed]))

            rows = sql.execute(select(hand_ins)).all()
            work = [(row.person_id, row.version, row.text, files(row)) for row in rows]
            return sql.scalars(select(assignments.c.title)).all(), work

        return self.traffic.stored_wrongly(*await self._sql(read))

    @property
    def nodes(self):
        return [*self.serves, *self.workers]

    @property
    def faults(self):
        faults = [self.fail_platform, self.kill_serve, self.fill_disk, self.stop_serve]
        if self.postgres:
            faults[1:1] = [self.lose_redis, self.crash_postgres, self.freeze_and_kill_workers]
            faults += [self.stop_workers, self.freeze_serve]
            faults.insert(1, self.stop_chroma)
        return [
            self.break_connections,
            self.freeze_qq,
            self.set_clock_back,
            *faults,
            self.fail_model,
        ]

    async def whole(self):
        for node in self.nodes:
            await until(node.state, f"{node.folder.name} to start")

    async def patiently(self, condition, seconds=PATIENCE):
        """Wait for replies, but give up when nothing has come for so many seconds."""
        seen, since = None, time.monotonic()
        while not condition() and time.monotonic() - since < seconds:
            await asyncio.sleep(0.1)
            if (sent := len(self.tg.sent) + len(self.qq.client.sent)) != seen:
                seen, since = sent, time.monotonic()

    async def _leader(self, among=None):
        async def find():
            return [node for node in among or self.serves if await node.state() == "leading"]

        return (await until(find, "a serve to lead"))[0]

    async def _sql(self, work):
        folder = self.serves[0].settings["data_dir"]
        database = Database(self.postgres.url) if self.postgres else Database.in_folder(folder)
        with contextlib.closing(database):
            return await database.write(work)

    async def break_outbox(self):
        """Some messages are marked as sent before they are."""
        some, mark = "NEW.id % 100 = 0", "UPDATE outbox SET status = 'sent' WHERE id = NEW.id"
        trigger = "CREATE TRIGGER sabotage AFTER INSERT ON outbox FOR EACH ROW"
        script = f"{trigger} WHEN {some} BEGIN {mark}; END"
        if self.postgres:
            script = (
                "CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS "
                f"$$ BEGIN {mark}; RETURN NULL; END $$; "
                f"{trigger} WHEN ({some.replace('%', '%%')}) EXECUTE FUNCTION sabotage()"
            )
        await self._sql(lambda sql: sql.exec_driver_sql(script))

    async def _reply(self, request):
        tag = "".join(TAG.findall(request.last)[-1:])
        if self._failing:
            return self._random.choice([500, 429, Cut(FACT[:12])])
        if request.wants_json:
            return {}
        if tag in self._holds:
            await self._holds[tag].wait()
        return f"{FACT} [S1] {tag}"

    def _times_asked(self, tag):
        return sum(tag in request.last for request in self.model.answered)

    @contextlib.asynccontextmanager
    async def _mid_turn(self, count=8):
        """Holds some new students' questions at the model, and gives their tags."""
        release, tags = asyncio.Event(), []

        async def held():
            # After an outage the model is left alone for a while, and the materials are quoted.
            tags[:] = [tag for tag in tags if (tag, "answer") in self.traffic.waiting]
            while len(tags) < count:
                tags.append(self.traffic.send("question", newcomer=True))
                self._holds[tags[-1]] = release
            await asyncio.sleep(0.2)
            return all(map(self._times_asked, tags))

        await until(held, "questions to reach the model")
        try:
            yield tags
        finally:
            release.set()

    async def _mid_send(self):
        before = len(self.tg.sent)
        self.traffic.send("reminder")
        await self.tg.until(lambda: len(self.tg.sent) > before, 120)

    async def _note_window(self):
        """A chat has one send under way at a time, so only its last can be in the window."""
        await asyncio.sleep(0.2)
        last = {message.chat_id: message.message_id for message in self.tg.sent}
        rows = await self._sql(lambda sql: sql.scalars(select(outbox.c.message_ids)).all())
        recorded = {each for row in rows for each in row}
        self.window |= {each for each in last.values() if str(each) not in recorded}

    async def kill_serve(self):
        leader = await self._leader()
        await self._mid_send()
        await leader.kill()
        await self._note_window()
        await leader.start()

    async def freeze_serve(self):
        leader = await self._leader()
        await self._mid_send()
        leader.process.send_signal(signal.SIGSTOP)
        await self._note_window()
        await self._leader([node for node in self.serves if node is not leader])
        await self._mid_send()
        leader.process.send_signal(signal.SIGCONT)

        async def stands_by():
            return await leader.state() == "standby"

        await until(stands_by, "the woken serve to stand by")

    async def freeze_and_kill_workers(self):
        frozen, killed = self._random.sample(self.workers, 2)
        async with self._mid_turn() as tags:
            frozen.process.send_signal(signal.SIGSTOP)
            await killed.kill()
        await killed.start()
        owed = {(tag, "answer") for tag in tags}
        await self.patiently(lambda: not owed & self.traffic.waiting, 45)
        frozen.process.send_signal(signal.SIGCONT)

    async def stop_serve(self):
        await self._drain([await self._leader()])

    async def stop_workers(self):
        await self._drain(self.workers)

    async def _drain(self, nodes):
        """After SIGTERM, a turn under way is finished by the process that began it."""
        async with self._mid_turn(2) as tags:
            for node in nodes:
                node.process.terminate()
            await asyncio.sleep(0.5)
        for node in nodes:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(node.process.wait(), 45)
            if (code := node.process.returncode) != 0:
                self.undrained.append(f"the exit status of {node.folder.name} was {code}")
                await node.close()
        await asyncio.sleep(0.1)
        for tag in tags:
            unsent = nodes is not self.workers and (tag, "answer") in self.traffic.waiting
            if unsent or self._times_asked(tag) > 1:
                self.undrained.append(tag)
        for node in nodes:
            await node.start()

    async def lose_redis(self):
        async with Redis.from_url(self.redis.url) as redis:
            await redis.flushall()
        await asyncio.sleep(0.5)
        self.redis.stop()
        await asyncio.sleep(OUTAGE)
        self.redis.start()

    async def crash_postgres(self):
        await self.postgres.stop()
        await asyncio.sleep(OUTAGE)
        await self.postgres.start()

    async def stop_chroma(self):
        await self.chroma.stop()
        await asyncio.sleep(OUTAGE)
        await self.chroma.start()

    async def fill_disk(self):
        # Again and again, since whatever is deleted meanwhile makes room.
        for _ in range(10 * OUTAGE):
            self.disk.fill()
            await asyncio.sleep(0.1)
        self.disk.free()
        if self.postgres:
            await self.postgres.start()  # It stops by itself if it cannot write its log.

    async def fail_platform(self):
        for _ in range(5):
            for method in ("sendMessage", "editMessageText", "editMessageReplyMarkup"):
                self.tg.fail_next(method, 502, "Bad Gateway")
                self.tg.drop_next(method)
        self.tg.fail_next("getUpdates", 502, "Bad Gateway")
        self.tg.drop_next("getUpdates")
        await asyncio.sleep(OUTAGE / 2)
        self.tg.flood = 1
        await asyncio.sleep(OUTAGE / 2)
        self.tg.flood = 0

    async def break_connections(self):
        """Every first try is lost for a while, and after that one of each main kind."""
        tg, before = self.tg, self.tg.broken.copy()
        kinds = {"answer", "card", "help lines", "alert", "due"}

        def breaks(kind):
            broken = tg.broken - before
            return broken.total() < BROKEN or kind in kinds - broken.keys()

        tg.breaks, tags = breaks, self._one_of_each()
        await until(lambda: kinds <= (tg.broken - before).keys(), "one of each kind to be sent")
        tg.breaks = lambda kind: False
        await self.patiently(lambda: not self._owed_for(tags))

    async def freeze_qq(self):
        """Its socket stays open and it does nothing, until it is restarted and forgets it all."""
        qq, port = self.qq, (await self._leader()).settings["port"]
        await qq.client.connect(port)
        await qq.set_reminders(4)
        await self.patiently(lambda: not qq.waiting("set"))
        qq.client.freeze()
        await qq.ask_for_the_rest()
        await asyncio.sleep(next(self._frozen_for))
        await qq.client.restart(port)
        await self.patiently(lambda: not qq.waiting())
        await qq.client.socket.close()

    async def set_clock_back(self):
        """By an hour, in every Homeroom process. It is put right once all that is due has come."""
        traffic = self.traffic
        await self._mid_send()
        for node in self.nodes:
            node.process.send_signal(signal.SIGUSR1)
        await asyncio.sleep(0.5)
        # A reminder is for a time of day, so one that was set before now is not due for an hour.
        not_due = {(tag, "due") for tag, kind in traffic.owed if kind == "set"}
        self._one_of_each()
        await asyncio.sleep(OUTAGE)
        await self.patiently(lambda: traffic.waiting <= not_due)
        self.held_up += sorted(traffic.waiting - not_due)
        for node in self.nodes:
            node.process.send_signal(signal.SIGUSR2)

    def _one_of_each(self):
        errands = ("question", "reminder", "plan", "crisis")
        return {self.traffic.send(errand, newcomer=True) for errand in errands}

    def _owed_for(self, tags):
        return [tag for tag, _ in self.traffic.waiting if tag.partition("/")[0] in tags]

    async def fail_model(self):
        self._failing, before = True, len(self.model.requests)
        self.traffic.send("question", newcomer=True)
        await until(lambda: len(self.model.requests) > before, "a request to the model")
        await asyncio.sleep(OUTAGE)
        self._failing = False
