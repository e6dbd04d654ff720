"""The model client against a local server that fails in each way that real ones do."""

import asyncio
import contextlib

import pytest

from graph.models import Models, estimate_tokens, metering
from graph.tools.base import Tool
from tests.graph.models.rig import ASK, LONG, Verdict, outcomes
from tests.support.fakes.model import HANG, Calls, Cut


@pytest.mark.parametrize(
    ("fault", "cause", "down"),
    [
        (429, "http 429", True),
        (500, "http 500", True),
        (402, "http 402", True),
        (400, "http 400", False),
        (Cut("Half an ans"), "cut", False),
        (Cut("Half an ans", tidily=True), "cut", False),
        ("", "empty", False),
        ("<think>never closed", "empty", False),
    ],
)
async def test_the_fallback_answers_and_only_a_dead_provider_is_skipped(rig, fault, cause, down):
    await rig.ask()
    rig.main.reply = fault
    with metering() as calls:
        assert await rig.ask() == "spare"
    assert outcomes(calls) == [cause, "ok"]
    rig.main.reply = "main"
    assert await rig.ask() == ("spare" if down else "main")


async def test_the_last_choice_gets_the_long_wait_and_a_hung_one_is_then_skipped(rig):
    rig.main.reply = rig.spare.reply = HANG
    with metering() as calls:
        turn = rig.ask()
        for fake, seconds in ((rig.main, 10), (rig.spare, 600)):
            await fake.asked("Why?")
            rig.clock.advance(seconds)
        assert await asyncio.wait_for(turn, 5) is None
        assert await rig.models.text("fallback", ASK) is None
    assert outcomes(calls) == ["silent", "silent", "skipped"]
    assert calls[1].seconds >= 600


@pytest.mark.parametrize(("gap", "answer"), [(7, LONG * 3), (10, "spare")])
async def test_slow_writing_is_told_from_silence(rig, gap, answer):
    shown = asyncio.Queue()

    async def slowly(_):
        for _ in range(3):
            yield LONG
            await shown.get()
            rig.clock.advance(gap)
            if gap == 10:
                await asyncio.Event().wait()

    rig.main.reply = slowly
    assert await rig.ask(preview=shown.put) == answer.strip()


async def test_a_lone_provider_gets_one_retry(rig):
    rig.models = rig.build(main=rig.main)
    rig.main.reply = lambda _: 500 if len(rig.main.requests) != 2 else "second try"
    assert await rig.ask() == "second try"
    assert await rig.ask() is None
    assert len(rig.main.requests) == 4


async def test_one_probe_goes_through_and_its_failure_doubles_the_pause(rig):
    rig.main.reply = 500
    await asyncio.gather(rig.ask(), rig.ask())
    rig.clock.advance(30)
    rig.main.reply = HANG
    probe = rig.ask("probe")
    await rig.main.asked("probe")
    assert await asyncio.wait_for(rig.ask(), 5) == "spare"
    rig.clock.advance(10)
    assert await probe == "spare"
    rig.main.reply = "main"
    rig.clock.advance(50)
    assert await rig.ask() == "spare"
    rig.clock.advance(10)
    assert [await rig.ask(), await rig.ask()] == ["main", "main"]


async def test_retry_after_is_honoured_and_a_cancelled_probe_frees_its_place(rig):
    rig.main.reply, rig.main.retry_after = 429, 120
    await rig.ask()
    rig.main.reply = HANG
    rig.clock.advance(110)
    assert await asyncio.wait_for(rig.ask(), 5) == "spare"
    rig.clock.advance(10)
    with metering() as outer, metering() as inner:
        probe = rig.ask("probe")
    await rig.main.asked("probe")
    probe.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await probe
    assert outcomes(outer) == outcomes(inner) == ["cancelled"]
    rig.main.reply = "main"
    assert await rig.ask() == "main"


async def test_a_structured_job_gives_way_to_the_fallback_after_silence(rig):
    rig.main.reply, rig.spare.reply = HANG, {"right": True}
    hurried = asyncio.create_task(rig.models.structured("fast", ASK, Verdict, seconds=6))
    await rig.main.asked("Why?")
    rig.clock.advance(10)
    assert await hurried == Verdict(right=True)


@pytest.mark.parametrize("streams", [True, False])
async def test_each_fault_of_a_tool_becomes_a_short_result(rig, streams):
    big = ("echo", {"say": "长" * 5000})
    calls = Calls(big, big, ("nope", {}), ("echo", "{oops"), ("echo", {}), text="Let me look.")
    rig.main.streams, rig.main.finish = streams, "length"
    rig.main.reply = lambda request: "Done" if request.results else calls
    with metering() as metered:
        assert await rig.ask(tools=rig.tools) == "Done"
    first, again, *errors = rig.main.requests[-1].results
    assert (len(first), again, len(rig.ran)) == (4000, first, 2)
    assert [error[:6] for error in errors] == ["Error:"] * 3
    causes = {"ok", "repeated", "unknown tool", "bad arguments", "error"}
    assert set(outcomes(metered, "tool")) == causes


async def test_tools_run_together_under_their_limit_and_reasoning_goes_back(rig):
    second = asyncio.Event()

    async def signal(_):
        second.set()
        return "here"

    calls = Calls(("echo", {"hang": True}), ("signal", {}), reasoning="I should look.")
    rig.main.reply = lambda request: "Done" if request.results else calls
    turn = rig.ask(tools=[*rig.tools, Tool("signal", "", {}, signal)])
    await asyncio.wait_for(second.wait(), 30)
    rig.clock.advance(8)
    assert await turn == "Done"
    assert rig.main.requests[-1].results == ["Error: no result within 8 seconds.", "here"]
    assert rig.main.requests[-1].body["messages"][1]["reasoning_content"] == "I should look."


@pytest.mark.parametrize(("each", "requests", "runs"), [(1, 5, 4), (5, 3, 8)])
async def test_an_endless_tool_loop_ends(rig, each, requests, runs):
    rig.main.reply = lambda request: Calls(
        *[("echo", {"say": f"{len(request.results)}.{n}"}) for n in range(each)], text="Wait."
    )
    assert await rig.ask(tools=rig.tools) == "spare"
    assert (len(rig.main.requests), len(rig.ran)) == (requests, runs)
    assert rig.main.requests[-1].tools == []
    assert "0.0" in rig.spare.requests[0].results


async def test_refused_fields_are_left_out_and_tokens_are_then_estimated(rig):
    with metering() as calls:
        await rig.models.text("fallback", [("user", "为什么要配方")])
    assert (calls[0].tokens_in, calls[0].tokens_out) == (2, 2)
    rig.main.refuses = {"tools", "stream_options"}
    for _ in range(3):
        with metering() as calls:
            assert await rig.ask("为什么要配方", tools=rig.tools) == "main"
    assert outcomes(calls) == ["ok"]
    assert calls[0].tokens_in == estimate_tokens("为什么要配方") == 6


@pytest.mark.parametrize("size", [1, 5, 999])
@pytest.mark.parametrize("after_tool", [False, True])
async def test_thinking_with_only_a_closing_tag_is_never_shown(rig, size, after_tool):
    text = f"the key is 12, only hint{LONG * after_tool}</thinking>{LONG}"
    shown = []

    async def pieces():
        for at in range(0, len(text), size):
            yield text[at : at + size]
            await asyncio.sleep(0)

    async def preview(so_far):
        shown.append(so_far)

    look = Calls(("echo", {"say": "x"}))
    rig.main.reply = lambda request: look if after_tool and not request.results else pieces()
    assert await rig.ask(preview=preview, tools=rig.tools) == LONG.strip()
    assert shown
    assert all(LONG.startswith(so_far) for so_far in shown)


def test_an_operators_prompt_is_used_and_a_bad_one_is_named_once(tmp_path, caplog):
    models = Models({}, prompts=tmp_path)
    (tmp_path / "photo.md").write_bytes("请用{language}抄写照片里的题目。".encode("gb18030"))
    (tmp_path / "mend.md").write_bytes(b"%PDF-1.7")
    assert models.instructions("photo", language="中文") == "请用中文抄写照片里的题目。"
    for name in ("mend", "mend", "json"):
        assert models.instructions(name) == Models({}).instructions(name)
    assert caplog.text.count("mend.md") == 1


@pytest.mark.parametrize("enforces", [True, False])
async def test_a_second_try_at_json_is_held_to_the_schema_where_the_server_can(rig, enforces):
    def forms():
        return [seen.body["response_format"]["type"] for seen in rig.main.requests]

    rig.main.enforces_schemas = enforces
    rig.main.reply = lambda seen: {"right": True} if len(forms()) == 2 else {"properties": {}}
    assert await rig.models.structured("main", ASK, Verdict) == Verdict(right=True)
    assert forms() == ["json_object", "json_schema" if enforces else "json_object"]
