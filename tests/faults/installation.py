"""A school's whole installation in one folder, and the faults that can befall it."""

import asyncio
import contextlib
import signal

from redis.asyncio import Redis
from sqlalchemy import select

from knowledge.library import SAMPLE
from memory.db.database import Database
from memory.tables import outbox
from tests.faults.servers import Chroma, Disk, Node, Postgres, until
from tests.faults.traffic import FACT, TAG
from tests.support.fakes.embeddings import FakeEmbeddings
from tests.support.fakes.model import Cut, FakeModel
from tests.support.services import RedisServer

# How long an outage lasts, where no lease decides it.
OUTAGE = 2


class Installation:
    def __init__(self, traffic, random):
        self.traffic, self.tg, self._random = traffic, traffic.tg, random
        self.serves, self.workers = [], []
        self.postgres = None
        # The ids of messages that the platform had accepted, unrecorded, when a serve went down.
        self.window = set()
        self.undrained = []
        self._holds, self._failing = {}, False

    async def open(self, stack, folder, logs, cluster, megabytes):
        self.disk = Disk(folder / "disk", megabytes)
        stack.callback(self.disk.close)
        self.model = await stack.enter_async_context(FakeModel(self._reply))
        embeddings = stack.enter_context(FakeEmbeddings())
        settings = self.model.settings() | {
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
        for node in self.nodes:
            await node.start()
        await self.whole()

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
        return [*faults, self.fail_model]

    async def whole(self):
        for node in self.nodes:
            await until(node.state, f"{node.folder.name} to start")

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
        with contextlib.suppress(AssertionError):  # They are then counted as lost.
            await until(lambda: not owed & self.traffic.waiting, "the takeover", 45)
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

    async def fail_model(self):
        self._failing, before = True, len(self.model.requests)
        self.traffic.send("question", newcomer=True)
        await until(lambda: len(self.model.requests) > before, "a request to the model")
        await asyncio.sleep(OUTAGE)
        self._failing = False
