"""Models that are slow to start, slow to write or queued for, at the default settings."""

import asyncio
import itertools

import pytest

from graph.models import MAX_REPLY, Endpoint, Models, metering
from tests.graph.models.rig import ASK, Verdict, outcomes
from tests.support.fakes.model import HANG, paced
from tests.support.fakes.providers import deltas


@pytest.mark.parametrize("silence", [12, 60, 280])
async def test_a_late_start_and_eight_tokens_a_second_are_waited_for(lone, silence):
    lone.main.reply = lambda _: paced(lone.clock, ["word " * 80] * 70, silence, gap=10)
    with metering() as calls:
        assert (await lone.ask()).startswith("word " * 3000)
    assert outcomes(calls) == ["ok"]
    assert calls[0].seconds > 700


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
async def test_thinking_keeps_a_short_job_alive_though_a_fallback_waits(rig, field):
    pieces = [*[{field: "hm " * 40}] * 30, '{"right": true}']
    rig.main.reply = lambda _: paced(rig.clock, pieces, gap=3)
    assert await rig.models.structured("fast", ASK, Verdict, seconds=6) == Verdict(right=True)
    assert not rig.spare.requests


async def test_a_class_queues_at_a_server_that_serves_one_at_a_time(lone):
    serving = asyncio.Lock()

    async def in_turn(request):
        await lone.main.asked("question 19")
        async with serving:
            async for piece in paced(lone.clock, ["Answer to ", request.last], 200, gap=20):
                yield piece

    lone.main.reply = in_turn
    answers = await asyncio.gather(*(lone.ask(f"question {n}") for n in range(20)))
    assert answers == [f"Answer to question {n}" for n in range(20)]


async def test_a_slow_model_is_asked_again_when_its_stand_in_fails(rig):
    rig.main.reply, rig.spare.reply = HANG, 500
    first = rig.ask()
    await rig.main.asked("Why?")
    rig.main.reply = lambda _: paced(rig.clock, ["Slowly."], 60)
    rig.clock.advance(10)
    assert [await first, await rig.ask()] == ["Slowly.", "Slowly."]


async def test_a_fast_model_is_not_hurried_for_the_main_one_on_its_own_server(lone):
    endpoints = {
        role: Endpoint(lone.main.url, lone.main.key, role, role) for role in ("main", "fast")
    }
    lone.models = Models(endpoints, clock=lone.clock)
    lone.main.reply = lambda request: paced(lone.clock, [request.body["model"]], 60)
    assert await lone.models.text("fast", ASK) == "fast"


async def test_one_lost_request_does_not_take_the_model_from_the_others(lone):
    lone.main.reply = lambda request: HANG if request.last == "lost" else "Here."
    lost = lone.ask("lost")
    await lone.main.asked("lost")
    for _ in range(2):
        lone.clock.advance(400)
        assert await lone.ask() == "Here."
    lone.clock.advance(400)
    assert await lone.ask() == "Here."
    lone.clock.advance(201)
    assert await lost is None
    assert await lone.ask() == "Here."


@pytest.mark.parametrize(
    ("piece", "length"),
    [
        ("again" * 200, MAX_REPLY),
        ({"reasoning_content": "again" * 200}, 0),
        (" " * 50, 0),
    ],
    ids=["text", "thinking", "white space"],
)
async def test_a_model_that_never_stops_is_stopped_by_size(lone, piece, length):
    lone.main.reply = lambda _: paced(lone.clock, itertools.repeat(piece))
    assert len(await lone.ask() or "") == length
    assert len(lone.main.requests) == 1


async def test_an_endless_tool_call_is_not_run(lone):
    def fragment(arguments):
        return {"tool_calls": [{"index": 0, "function": {"name": "echo", "arguments": arguments}}]}

    endless = itertools.chain([fragment('{"say": "')], itertools.repeat(fragment("a" * 1000)))
    lone.main.reply = lambda seen: deltas("Sorry.") if seen.results else paced(lone.clock, endless)
    assert await lone.ask(tools=lone.tools) == "Sorry."
    assert not lone.ran
