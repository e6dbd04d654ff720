"""Learns which optional fields of a request one endpoint takes."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

from graph.models.endpoint import Endpoint
from graph.models.faults import Fault, mentions
from graph.models.job import Job
from graph.models.reply import Reply
from graph.models.thinking import NO_EFFORT, Thinking

log = logging.getLogger(__name__)

# Sends a job given the optional fields to include and further fields to add to the body.
Send = Callable[[Job, list[str], dict[str, Any]], Awaitable[Reply]]


class Fields:
    def __init__(self, endpoint: Endpoint, send: Send) -> None:
        self._setting = endpoint.setting
        self._send = send
        self._accepts: set[str] = set()
        self.refuses: set[str] = set()
        self.thinking = Thinking(endpoint.extra_body)
        # Some OpenAI models take tools only when they are told not to think.
        self.tools_need_no_effort = False

    async def negotiate(self, job: Job) -> Reply:
        """Leave out optional fields until the server takes the request."""
        extras = [extra for extra in job.extras() if extra not in self.refuses]
        switch = self.thinking.switch if job.short else None
        dropped, dropped_switch = None, None
        while True:
            added = dict([switch] if switch else [])
            if no_effort := "tools" in extras and self.tools_need_no_effort:
                added = dict([NO_EFFORT])
            try:
                reply = await self._send(job, extras, added)
                break
            except Fault as fault:
                if fault.refusal is None:
                    raise
                suspect = self._suspect(job, fault.refusal, extras, switch[0] if switch else None)
                if suspect is None:
                    raise
            if suspect == "tools":
                await self._try_tools(job)
                if self.tools_need_no_effort and not no_effort:
                    extras = [extra for extra in job.extras() if extra not in self.refuses]
                    dropped = None
                    continue
            if suspect in extras:
                extras.remove(dropped := suspect)
            else:
                dropped_switch, switch = switch, None
        self._accepts.update(extras)
        self.thinking.answered(switch, reply.thought)
        # Only the last field to go is known to have been the obstacle.
        if dropped:
            self._learn(job, dropped)
        elif dropped_switch:
            self.thinking.refused(dropped_switch)
        return reply

    def _suspect(self, job: Job, words: str, extras: list[str], switch: str | None) -> str | None:
        if "json_schema" in extras:
            # A refusal of the schema may name only `response_format`, which the server may still
            # accept as plain `json_object`.
            return "json_schema"
        sent = [*([switch] if switch else []), *extras]
        named = [field for field in sent if mentions(words, field)]
        proven = {*self._accepts, *(self.thinking.working or ())[:1]}
        unproven = [field for field in sent if field not in proven]
        # Another provider's tool calls may be refused by a server that takes its own.
        foreign = ["tools"] if job.toolbox.messages and "tools" in extras else []
        return next(iter(named or unproven or foreign), None)

    async def _try_tools(self, job: Job) -> None:
        """Ask something harmless with one plain tool, to tell refused tools from a bad request."""
        if "tools" in self._accepts:
            return
        for added in ({}, dict([NO_EFFORT])):
            try:
                await self._send(job.trial_of_tools(), ["tools"], added)
            except Fault as fault:
                if fault.refusal is not None:
                    continue
                if fault.cause != "empty":
                    raise
            self._accepts.add("tools")
            if added and not self.tools_need_no_effort:
                log.info("%s_MODEL takes tools only with reasoning_effort none.", self._setting)
                self.tools_need_no_effort = True
            return

    def _learn(self, job: Job, dropped: str) -> None:
        if job.toolbox.messages or dropped in self.refuses:
            return
        if dropped not in self._accepts:
            level = logging.WARNING if dropped == "tools" else logging.INFO
            log.log(level, "%s_MODEL takes no %s.", self._setting, dropped)
            self.refuses.add(dropped)
        elif dropped == "tools":
            log.warning("%s_MODEL refused the tools of one request.", self._setting)
