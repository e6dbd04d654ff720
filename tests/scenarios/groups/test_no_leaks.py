"""Whatever people do, in any order, no planted marker reaches anyone who has no right to it.

Set TEST_TOWNS to try more seeds.
"""

import contextlib
import json
import os
from random import Random

import pytest

from bot.app import running
from bot.settings import Settings
from schedules.app_clock import Clock
from tests.scenarios.groups.town import MARKER, Town
from tests.support.console import Console
from tests.support.school import START

STEPS = 100


def repeat_every_marker(request):
    """The worst model that there could be: it tells all that it was told."""
    return f"I know of {' '.join(set(MARKER.findall(json.dumps(request.body))))}. [S1]"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_TOWNS", "4"))))
async def test_no_marker_reaches_anyone_without_a_right_to_it(seed, tmp_path, model_server):
    clock = Clock()
    clock.advance(START.timestamp() - clock.now())
    town, model_server.reply = Town(Random(seed), clock), repeat_every_marker
    town.settings = {
        "data_dir": tmp_path,
        "embedding_model": "none",
        "timezone": "UTC",
        "limits": "off",
        "tutors": town.rights.operator.key,
        **(model_server.settings() if seed % 2 else {}),
    }
    async with contextlib.AsyncExitStack() as stack:
        platforms = list(town.platforms.values())
        town.app = await stack.enter_async_context(
            running(Settings(**town.settings), platforms, clock=clock, grace=0)
        )
        town.console = Console(town, stack)
        await town.console.start()

        await town.start()
        for _ in range(STEPS):
            await town.step()
        await town.finish()

    # A bot that told nobody anything would pass the checks above.
    assert town.passed_on
