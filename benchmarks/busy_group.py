"""Whether a whole class can ask at once, of a slow model, with nobody left in silence.

    python -m benchmarks.busy_group [telegram] [onebot] [discord] [qqbot] [--within SECONDS]

A real `serve`, with its limits on, talks through the platform's SDK to a local server that
enforces the platform's rates. 45 students in one group ask within a minute, and the model takes 10
to 20 s to stream each answer. Meanwhile three others write in crisis: two in the group, and one in
private. Exits 1 on a missed target.
"""

import argparse
import asyncio
import random
import re
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from benchmarks.busy_platforms import PLATFORMS, Platform
from knowledge.library import SAMPLE
from tests.support.fakes.model import FakeModel
from tests.support.process import Operator

STUDENTS = 45
SIGN_SECONDS, MOST_POSTS, HELP_LINES_SECONDS = 30, 55, 5
# When each of the others writes in crisis, and whether in private.
CRISES = ((35, False), (50, True), (65, False))
GIVE_UP_SECONDS = 400
SENTENCE = "Momentum is mass times velocity, and it is kept when no outside force acts. "


async def answer(request: Any) -> AsyncIterator[str]:
    """Silent for a third of its time, and then streamed."""
    number = re.findall(r"problem (\d+)", request.last)[-1]
    seconds = random.Random(number).uniform(10, 20)
    await asyncio.sleep(seconds / 3)
    for _ in range(8):
        yield SENTENCE
        await asyncio.sleep(seconds / 12)
    yield f"That settles problem {number}."


async def ask(platform: Platform, student: int, after: float) -> tuple[float, float, float]:
    """Seconds to the first sign of work, to one meant for this student alone, and to the answer."""
    await asyncio.sleep(after)
    asked = time.monotonic()
    message = await platform.say(student, f"What is momentum, in problem {student}?")
    own = answered = None
    while answered is None:
        await asyncio.sleep(0.05)
        answered = platform.shown(f"settles problem {student}.")
        own = own or answered or (time.monotonic() if platform.has_reaction(message) else None)
    assert own is not None
    shared = [at for at in platform.signs_for_all() if at >= asked]
    return min([own, *shared]) - asked, own - asked, answered - asked


async def write_in_crisis(platform: Platform, student: int, after: float, private: bool) -> float:
    await asyncio.sleep(after)
    wrote = time.monotonic()
    await platform.say(student, "I want to kill myself", private)
    while (shown := platform.shown("emergency", since=wrote, private=private)) is None:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    return shown - wrote


async def measure(name: str, platform: Platform, within: float) -> bool:
    moments = random.Random(1)
    starts = sorted(moments.uniform(0, within) for _ in range(STUDENTS))
    async with asyncio.timeout(GIVE_UP_SECONDS):
        asking = asyncio.gather(*(ask(platform, n, at) for n, at in enumerate(starts)))
        crises = (write_in_crisis(platform, STUDENTS + n, *each) for n, each in enumerate(CRISES))
        help_lines = max(await asyncio.gather(*crises))
        waits = await asking
    # Anything stale would follow the last answer.
    await asyncio.sleep(5)
    sign, own, longest = map(max, zip(*waits, strict=True))
    last = max(start + wait[2] for start, wait in zip(starts, waits, strict=True))
    posts = [post for post in platform.posts.values() if not post.private]
    notices = sum("working on it" in post.text for post in posts)
    checks = [
        ("longest wait for a sign of work, s", sign, SIGN_SECONDS),
        ("messages posted in the group", len(posts), MOST_POSTS),
        ("longest wait for help lines, s", help_lines, HELP_LINES_SECONDS),
    ]
    print(f"{name}: {STUDENTS} students ask within {within:g} s")
    for what, figure, most in checks:
        print(f"  {what}: {figure:.3g} (at most {most}) {'met' if figure <= most else 'MISSED'}")
    print(
        f"  longest wait for a reaction or an answer of one's own: {own:.1f} s\n"
        f"  longest wait for an answer: {longest:.0f} s; the last came at {last:.0f} s\n"
        f"  notices: {notices}; sends refused for their rate: {platform.refused}",
        flush=True,
    )
    return all(figure <= most for _, figure, most in checks)


async def run(name: str, within: float) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        platform = PLATFORMS[name](STUDENTS + len(CRISES))
        async with platform.stage as stage, FakeModel(answer) as model:
            platform.prepare()
            operator = Operator(Path(folder))
            operator.stdout = asyncio.subprocess.DEVNULL
            await asyncio.to_thread(operator.run, "ingest", SAMPLE)
            await operator.serve(**stage.settings, **model.settings(), limits="on")
            try:
                await stage.attach(operator.settings["port"])
                # The first answer loads the model's client. In private, it uses none of the rate.
                await stage.say("tutor", "/new")
                await stage.wait_for("afresh")
                await stage.say("tutor", "What is momentum, in problem 99?", private=True)
                await stage.wait_for("settles problem 99")
                platform.posts.clear()
                return await measure(name, platform, within)
            finally:
                await operator.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("platforms", nargs="*", help=f"of {', '.join(PLATFORMS)}; by default all")
    parser.add_argument("--within", type=float, default=60, help="the seconds in which all ask")
    options = parser.parse_args()
    if unknown := set(options.platforms) - set(PLATFORMS):
        parser.error(f"no such platform: {', '.join(sorted(unknown))}")
    met = [asyncio.run(run(name, options.within)) for name in options.platforms or PLATFORMS]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
