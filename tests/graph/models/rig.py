"""The model client, wired to a main server and a spare one."""

import asyncio

from pydantic import BaseModel

from graph.models import Endpoint, Models
from graph.tools.base import Tool
from schedules.app_clock import Clock

ASK = [("system", "Teach."), ("user", "Why?")]
LONG = "Factor the left side first. " * 8


class Verdict(BaseModel):
    right: bool


class Rig:
    def __init__(self, main, spare):
        self.main, self.spare, self.clock, self.ran = main, spare, Clock(), []
        self.models = self.build(main=main, fallback=spare)
        self.tools = [Tool("echo", "Says it back.", {"type": "object"}, self.echo)]

    def build(self, **fakes):
        endpoints = {role: Endpoint(f.url, f.key, "m", role) for role, f in fakes.items()}
        return Models(endpoints, clock=self.clock)

    async def echo(self, arguments):
        self.ran.append(arguments)
        if arguments.get("hang"):
            await asyncio.Event().wait()
        return arguments["say"]

    def ask(self, words="Why?", **options):
        return asyncio.create_task(self.models.text("main", [("user", words)], **options))


def outcomes(calls, kind="model"):
    return [call.outcome for call in calls if call.kind == kind]
