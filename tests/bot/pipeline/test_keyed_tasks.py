import asyncio

from sqlalchemy.exc import OperationalError

from bot.pipeline.keyed_tasks import KeyedTasks
from schedules.app_clock import Clock


async def test_an_outage_is_one_line_in_the_log_and_all_work_is_done_after_it(caplog):
    clock, down, done = Clock(), True, set()

    async def step(key):
        if down:
            raise OperationalError("SELECT", None, ConnectionError())
        done.add(key)
        return False

    tasks, keys = KeyedTasks(step, clock), set(map(str, range(100)))
    for key in keys:
        tasks.wake(key)
    await asyncio.sleep(0)
    down = False
    clock.advance(1)
    await tasks.idle()

    assert done == keys
    assert len(caplog.records) == 1
