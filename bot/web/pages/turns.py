"""The operator's view of every turn: its path, what it cost, and a sandbox to run it again."""

import asyncio
import json
from collections.abc import AsyncIterator
from itertools import pairwise
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response
from sqlalchemy import Row

from adapters.messages import clean
from adapters.text import plain
from bot.app import Homeroom
from bot.web import sse
from bot.web.access import App, Operator
from bot.web.rendering import go, language, page, wording
from graph import diagram
from graph.context.ids import new_id
from graph.engine import replay
from graph.engine.runner import compiled
from graph.traces import spans
from graph.traces.spans import Record
from knowledge.errors import Reason
from memory.messaging import traces

router = APIRouter()

PAGE = 50
MAX_CASES = 2000
# In memory only.
FORKS_KEPT = 20
# The stream ends after this long. The page then reconnects, so its session is checked again.
LIVE_SECONDS = 60


@router.get("/turns")
async def recent(
    request: Request, app: App, _: Operator, only: str = "", group: str = "", before: str = ""
) -> Response:
    services, group = app.services, clean(group[:200])
    rows = await services.database.read(traces.recent, only, group, PAGE + 1, _number(before))
    return page(
        request,
        "turns.html",
        rows=[(row, spans.load(row.body)) for row in rows[:PAGE]],
        older=rows[PAGE - 1].id if rows[PAGE:] else 0,
        only=only,
        group=group,
        slow=traces.SLOW_SECONDS,
        stored=services.tracing.seconds > 0,
        zone=services.timezone,
        whole=diagram.whole(diagram.exits_of(compiled())),
    )


@router.get("/turns/live")
async def live(app: App, _: Operator) -> Response:
    async def events() -> AsyncIterator[str]:
        with app.services.watchers.watch() as signs:
            yield "retry: 500\n\n"
            until = asyncio.get_running_loop().time() + LIVE_SECONDS
            while True:
                try:
                    async with asyncio.timeout_at(until):
                        sign = await signs.get()
                except TimeoutError:
                    return
                if sign.kind in ("node", "done", "error"):
                    told = {"key": sign.event_key, "node": sign.data.get("name")}
                    yield sse.event("step", told)

    return sse.Stream(events())


@router.get("/turns/cases.jsonl")
async def cases(app: App, _: Operator, group: str = "") -> Response:
    read = app.services.database.read
    rows = await read(traces.recent, "unhelpful", clean(group[:200]), MAX_CASES)
    lines = await asyncio.to_thread(lambda: [_case(spans.load(row.body)) for row in rows])
    headers = {"Content-Disposition": 'attachment; filename="cases.jsonl"'}
    return Response("".join(lines), media_type="application/x-ndjson", headers=headers)


@router.get("/turns/{key:path}")
async def one(
    request: Request, app: App, _: Operator, key: str, step: str = "", run: str = ""
) -> Response:
    row, record = await _find(request, app, key)
    gone = {"problem": wording(request, "console_turns_fork_gone")} if run else {}
    shown = request.app.state.forks.get((row.event_key, run), gone)
    return await _show(request, app, row, record, _number(step), **shown)


@router.post("/turns/{key:path}")
async def fork(request: Request, app: App, _: Operator, key: str) -> Response:
    """A browser is sent on to the result, so that loading that again does not run it again."""
    row, record = await _find(request, app, key)
    form = await request.form()
    step, question, state = (str(form.get(name, "")) for name in ("step", "question", "state"))
    index = _number(step)
    shown: dict[str, Any] = {"question": clean(question), "state": clean(state)}
    shown = {name: value for name, value in shown.items() if value}
    try:
        shown["fork"] = await replay.fork(
            app.services, row.person_id, record, index, question, state
        )
    except replay.BadFork as problem:
        shown |= {"problem": Reason(*problem.args).told(language(request)), "status": 422}
    if "fork" in shown and "text/html" in request.headers.get("accept", ""):
        forks, run = request.app.state.forks, new_id()
        forks[row.event_key, run] = shown
        if len(forks) > FORKS_KEPT:
            del forks[next(iter(forks))]
        return go(f"/turns/{quote(row.event_key, safe=':')}?step={index}&run={run}")
    return await _show(request, app, row, record, index, **shown)


async def _find(request: Request, app: Homeroom, key: str) -> tuple[Row[Any], Record]:
    row = await app.services.database.read(traces.get, clean(key))
    if row is None:
        raise HTTPException(404, wording(request, "console_turns_no_such_trace"))
    return row, spans.load(row.body)


async def _show(
    request: Request, app: Homeroom, row: Row[Any], record: Record, index: int, **more: Any
) -> Response:
    exits = diagram.exits_of(compiled())
    path = diagram.taken(exits, record.steps)
    index = index if index < len(record.steps) else 0
    read = app.services.database.read
    later = [await read(traces.get, key) for key in record.background]
    values: dict[str, Any] = {
        "background": [(each, spans.load(each.body)) for each in later if each],
        "row": row,
        "record": record,
        "zone": app.services.timezone,
        "path": path,
        "lit": set(pairwise(path)),
        "flow": diagram.flow(exits, path) if path else None,
        "whole": diagram.whole(exits),
        "index": index,
        "question": replay.question_at(record, index) if record.steps else "",
        "state": json.dumps(record.state_at(index), ensure_ascii=False, indent=2),
        "max_question": replay.MAX_QUESTION,
        "max_state": replay.MAX_STATE,
        "plain": plain,
        "fork": None,
        "problem": "",
    }
    # A long reply takes a while to turn into plain text.
    return await asyncio.to_thread(page, request, "turn.html", **values | more)


def _case(record: Record) -> str:
    """A case for the faithfulness, retrieval and routing suites, with expected results blank."""
    question = record.detail.get("question") or record.said
    case = {
        "text": record.said,
        "question": question,
        "answer": record.answer or "\n\n".join(record.replies),
        "passages": [passage["text"] for passage in record.passages],
        "retrieved": [passage["place"] for passage in record.passages],
        "faithful": None,
        "relevant": [],
        "intent": None,
    }
    return json.dumps(case, ensure_ascii=False) + "\n" if record.event else ""


def _number(text: str) -> int:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 16 else 0
