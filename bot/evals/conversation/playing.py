"""Plays conversation cases, several at once, each on its own copy of the sample data."""

import asyncio
import contextlib
import shutil
import tempfile
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.evals.conversation import snapshot
from bot.evals.conversation.cases import Case, Step
from bot.evals.conversation.judging import Judge
from bot.evals.conversation.stage import NoSuchButton, Stage, isolated, stock, without_models
from bot.evals.rows import Row
from bot.settings import Settings
from graph.models import Call, metering


@dataclass(frozen=True, slots=True)
class Outcome:
    case: Case
    wrong: list[str]
    unwanted: list[str]
    # `calls` are the requests to a model; `turns` counts the messages written to the bot.
    calls: list[Call]
    turns: int
    transcript: str

    @property
    def right(self) -> bool:
        return not self.wrong and not self.unwanted


async def play_all(
    settings: Settings, cases: Sequence[tuple[Case, Row]], at_once: int
) -> list[Outcome]:
    """Play the cases. All set-ups run first, so that a broken one costs no tokens."""
    async with prepared(settings, cases) as stages:
        places = asyncio.Semaphore(at_once)

        async def play(stage: Stage, own: Settings) -> Outcome:
            async with places:
                return await _play(stage, own)

        return await asyncio.gather(*(play(stage, own) for stage, own in stages))


@contextlib.asynccontextmanager
async def prepared(
    settings: Settings, cases: Sequence[tuple[Case, Row]]
) -> AsyncIterator[list[tuple[Stage, Settings]]]:
    """Run each case's set-up with no model. Yields the stages, with settings to reopen them."""
    with tempfile.TemporaryDirectory(prefix="homeroom-", ignore_cleanup_errors=True) as folder:
        await stock(settings, stocked := Path(folder, "stocked"))
        stages = []
        for number, (case, row) in enumerate(cases):
            own = isolated(settings, Path(folder, str(number)), case.language)
            shutil.copytree(stocked, own.data_dir)
            stages.append((stage := Stage(case), own))
            if case.setup:
                async with stage.open(without_models(own)):
                    await _set_up(stage, row)
        yield stages


async def _set_up(stage: Stage, row: Row) -> None:
    for number, step in enumerate(stage.case.setup, 1):
        await _judge(stage, judge := Judge(), f"set-up step {number}", step, [])
        if judge.wrong:
            raise row.fault(judge.wrong[0])
    stage.transcript.append("(the set-up ends)")


async def _play(stage: Stage, settings: Settings) -> Outcome:
    judge, turns = Judge(), 0
    # Metering begins before Homeroom starts, so that calls made by its timers are counted too.
    with metering() as calls:
        async with stage.open(settings):
            for number, step in enumerate(stage.case.turns, 1):
                if not await _judge(stage, judge, f"turn {number}", step, calls):
                    break
                turns += bool(step.say)
    requests = [call for call in calls if call.kind == "model" and call.outcome != "skipped"]
    transcript = "\n".join(stage.transcript)
    return Outcome(stage.case, judge.wrong, judge.unwanted, requests, turns, transcript)


async def _judge(stage: Stage, judge: Judge, name: str, step: Step, calls: list[Call]) -> bool:
    """Play a step and judge it. False if the step could not be taken."""
    who, before, earlier = stage.case.speaker(step), await snapshot.take(stage), len(calls)
    try:
        sent = await stage.play(step)
    except NoSuchButton as missing:
        judge.wrong.append(f"{name}: {missing}")
        return False
    replied = any(call.kind == "model" and call.outcome == "ok" for call in calls[earlier:])
    judge.stored(name, step, who, before, await snapshot.take(stage))
    judge.sent(name, step, who, sent, replied)
    return True
