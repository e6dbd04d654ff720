"""Sends hard messages and model replies through a real `serve`, on each platform's local server.

The process is new, so what it loads on first use counts too.
"""

import asyncio
import contextlib
import json
import logging
import random
import sys
import tempfile
from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.fuzz.inputs import KINDS
from benchmarks.fuzz.pumps import Pump
from graph.intent.attachments import MAX_READ
from graph.intent.entry import MAX_MESSAGE
from graph.models.reply import MAX_REPLY
from knowledge.library import SAMPLE
from tests.support.fakes.model import Calls, FakeModel, Request
from tests.support.platforms.base import Seen, Stage
from tests.support.platforms.discord import DiscordStage
from tests.support.platforms.onebot import OneBotStage
from tests.support.platforms.qqbot import QQBotStage
from tests.support.platforms.telegram import TelegramStage
from tests.support.process import Operator

STAGES = {
    "Telegram": TelegramStage,
    "QQ": OneBotStage,
    "Discord": DiscordStage,
    "official QQ": QQBotStage,
}
# Every run has these, and some of `KINDS`.
_MESSAGES = [Pump("x", "?", "z"), Pump("x", " ", "z"), Pump("i ", "a\n"), Pump("x", "ﷺ")]
_REPLIES = [Pump("1+1=2 ", "-"), Pump("x=1", "\n", "z"), Pump("", "$x^2$ "), Pump("", "1+1=2. ")]
_REPLIES.append(Pump("", "$$\\int_0^1 \\frac{x}{2} dx$$\n"))
_UNSTORABLE = Pump("x\ud800", "\0\udfff\u202e", "=1")
_MORE = 3
_SETTINGS = {"limits": "off", "log_format": "json"}
_PROBLEM = "Solve 2x + 3 = 11"
# What is said to reach each state, and then what the hard text follows.
_STATES = {
    "idle": ("", ""),
    "coaching": (_PROBLEM, ""),
    "quiz": ("/quiz", ""),
    "planning": ("/plan", ""),
    **{name: ("", f"{name} ") for name in ("/plan", "/remind", "/mark", "/quiz", "/profile")},
}


class Turn(NamedTuple):
    seconds: float
    name: str
    pump: Pump
    # What went wrong, from the log.
    error: str


class _Class:
    """A running `serve` and the people who write to it."""

    def __init__(self, stage: Stage, operator: Operator) -> None:
        self.stage, self._operator, self._logged = stage, operator, 0

    async def measure(self) -> float:
        process = self._operator.process
        process.stdin.write(b"\n")
        return float(await process.stdout.readline())

    async def say(self, text: str, who: str = "student", **more: Any) -> float:
        """Write to the bot and wait until it has finished. Gives the longest stretch."""
        last = self.stage.seen[-1] if self.stage.seen else None
        await self.stage.say(who, text, **more)
        await self.stage.wait_for(lambda _: True, after=last)
        return await self.measure()

    async def turn(self, name: str, pump: Pump, text: str, **more: Any) -> Turn:
        seconds = await self.say(text, **more)
        log = self._operator.log
        new, self._logged = log[self._logged :], len(log)
        errors = [line for line in new.splitlines() if '"level": "error"' in line]
        return Turn(seconds, name, pump, " ".join(errors))

    async def asked_for_changes(self) -> Seen:
        exam = (datetime.now(UTC) + timedelta(30)).date()
        await self.say(f"/plan calculus, exam on {exam}, 60 minutes a day")
        card = [each for each in self.stage.seen if "Request changes" in each.options][-1]
        last = self.stage.seen[-1]
        await self.stage.choose("tutor", card, "Request changes")
        return await self.stage.wait_for("What should change", after=last)


@contextlib.asynccontextmanager
async def _served(platform: str, settings: dict[str, str]) -> AsyncIterator[_Class]:
    with tempfile.TemporaryDirectory() as folder:
        operator = Operator(Path(folder))
        operator.run("ingest", SAMPLE)
        async with STAGES[platform]() as stage:
            with (operator.folder / "log").open("ab") as log:
                operator.process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-m", "benchmarks.fuzz.served"),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=log,
                    **operator._options(stage.settings | settings | _SETTINGS),
                )
            try:
                await stage.attach(operator.settings["port"])
                room = _Class(stage, operator)
                await room.measure()  # Connecting comes before any message.
                yield room
            finally:
                await operator.kill()


async def _messages(room: _Class, states: list[str], pumps: list[Pump]) -> AsyncIterator[Turn]:
    for state in states:
        for pump in pumps:
            opening, command = _STATES[state]
            await room.say("/stop")
            if opening:
                yield await room.turn("an ordinary message", Pump("", opening), opening)
            yield await room.turn(state, pump, command + pump.text(MAX_MESSAGE - 20))


async def _files(room: _Class, pumps: list[Pump]) -> AsyncIterator[Turn]:
    for pump in pumps:
        await room.say(_PROBLEM)
        file = "file", "work.py", pump.text(MAX_READ).encode(errors="ignore")
        yield await room.turn("with a file", pump, pump.text(MAX_MESSAGE - 20), attach=file)


async def _feedback(room: _Class, pumps: list[Pump]) -> AsyncIterator[Turn]:
    for pump in pumps:
        await room.say("/stop")
        question = await room.asked_for_changes()
        text = pump.text(MAX_MESSAGE)
        yield await room.turn("feedback on a plan", pump, text, who="tutor", reply_to=question)


async def _pieces(text: str) -> AsyncIterator[str]:
    for at in range(0, len(text), 200):
        yield text[at : at + 200]
        await asyncio.sleep(0.001)


def _writing(text: str, form: str) -> Any:
    """A model that writes `text`: as words, in a tool's arguments, or in each field of its JSON."""

    def reply(request: Request) -> object:
        if request.wants_json:
            short = text[: MAX_REPLY // 4]
            return {"steps": [short], "hints": [short], "answer": short, "comment": short}
        if form == "tool call" and request.tools and not request.results:
            return Calls(("run", '{what: "quiz", "text": ' + json.dumps(text) + ",}"))
        return _pieces(text)

    return reply


async def _replies(
    room: _Class, model: FakeModel, forms: list[str], pumps: list[Pump]
) -> AsyncIterator[Turn]:
    for form in forms:
        for pump in pumps:
            await room.say("/new")
            model.reply = _writing(pump.text(MAX_REPLY - 100), form)
            question = _PROBLEM if form == "hint" else "What is momentum?"
            yield await room.turn(f"model's {form}", pump, question)


async def turns(platform: str, effort: int, chance: random.Random) -> AsyncIterator[Turn]:
    """Telegram goes through every state. The other platforms differ only at either end."""
    # The model's server complains when Homeroom hangs up on an endless reply.
    logging.getLogger("aiohttp.server").disabled = True
    every = platform == "Telegram"
    states = list(_STATES) if every else ["idle"]
    forms = ["answer", "hint", "tool call"] if every else ["answer"]

    def among(always: list[Pump]) -> list[Pump]:
        return [*always, _UNSTORABLE, *chance.sample(KINDS, min(_MORE * effort, len(KINDS)))]

    if every:
        async with _served(platform, {}) as room:
            for some in (
                _messages(room, states, among(_MESSAGES)),
                _files(room, among(_MESSAGES)),
                _feedback(room, among([])),
            ):
                async for turn in some:
                    yield turn._replace(name=f"{turn.name}, no model")
    async with FakeModel() as model, _served(platform, model.settings()) as room:
        yield await room.turn("first message", Pump("", "什么是动量？"), "什么是动量？")
        async for turn in _messages(room, states, among(_MESSAGES)):
            yield turn
        async for turn in _files(room, among(_MESSAGES) if every else []):
            yield turn
        async for turn in _replies(room, model, forms, among(_REPLIES)):
            yield turn
