"""Waits for what the app does in the background, with or without letting time pass."""

import asyncio


async def until(condition, clock=None, step=0.5):
    """With a clock, each look moves it by `step`. Returns the seconds that were skipped."""
    skipped = 0
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)
            if clock and not condition():
                clock.advance(step)
                skipped += step
    return skipped


async def settled(school, step=0.5):
    """Let time pass until everything has been handled and sent."""
    await school.tg.confirmed()
    settling = asyncio.create_task(school.app.settle())
    await until(settling.done, school.clock, step)
    await settling
