"""A chat model on loopback that says what a suite tells it to, and calls no tools."""

import contextlib
import json
from collections.abc import AsyncIterator, Callable
from typing import Any

from aiohttp import web

from bot.settings import Settings

# Gives the reply to a request's messages, each a role and its text.
Script = Callable[[list[tuple[str, str]]], str]


@contextlib.asynccontextmanager
async def scripted_model(script: Script) -> AsyncIterator[Settings]:
    """Settings that name this model and no other service."""

    async def complete(request: web.Request) -> web.Response:
        body = await request.json()
        text = script([(each["role"], each.get("content") or "") for each in body["messages"]])
        message = {"role": "assistant", "content": text}
        if not body.get("stream"):
            return web.json_response(_completion(message=message))
        events = f"data: {json.dumps(_completion(delta=message))}\n\ndata: [DONE]\n\n"
        return web.Response(text=events, content_type="text/event-stream")

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        yield Settings(llm_base_url=url, llm_api_key="none", llm_model="scripted")
    finally:
        await runner.cleanup()


def _completion(**choice: Any) -> dict[str, Any]:
    choices = [{"index": 0, "finish_reason": "stop", **choice}]
    return {"id": "scripted", "model": "scripted", "choices": choices}
