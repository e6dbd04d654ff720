"""Whether Homeroom is alive, whether it is ready, and its figures."""

import asyncio
from collections.abc import Awaitable

import httpx
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from sqlalchemy import Connection, select

from adapters.web import WebAdapter
from bot.app import Homeroom
from bot.metrics import Metrics
from bot.settings import Settings
from bot.web.access import App, Bearer
from memory.tables import classes

router = APIRouter()

SECONDS = 2.0


@router.get("/healthz")
async def healthz(app: App) -> dict[str, object]:
    return {"status": "ok", "connected": _platforms(app)}


@router.get("/readyz")
async def readyz(request: Request, app: App) -> Response:
    """Anyone may ask, so requests that overlap share one look at the stores."""
    state = request.app.state
    if not hasattr(state, "probe") or state.probe.done():
        state.probe = asyncio.create_task(_stores(app, state.settings))
    stores, platforms = await asyncio.shield(state.probe), _platforms(app)
    ready = all(stores.values()) and all(platforms.values())
    body = {"status": "ready" if ready else "not ready", "stores": stores, "platforms": platforms}
    if app.services.library.keywords_only:
        body["search"] = "keywords only"
    return JSONResponse(body, 200 if ready else 503)


@router.get("/metrics")
async def metrics(app: App, viewer: Bearer) -> Response:
    if not viewer.operator:
        raise HTTPException(403, "This is for the operator only.")
    services = app.services
    assert isinstance(services.observe, Metrics)
    services.observe.look_at(services.library)
    text = await services.observe.scrape(services.database, app.adapters, services.clock.now())
    return Response(text, media_type="text/plain; version=0.0.4")


def _platforms(app: Homeroom) -> dict[str, bool]:
    return {
        name: adapter.connected
        for name, adapter in app.adapters.items()
        if not isinstance(adapter, WebAdapter)
    }


async def _stores(app: Homeroom, settings: Settings) -> dict[str, bool]:
    checks: dict[str, Awaitable[bool]] = {"database": app.services.database.read(_database)}
    if settings.redis_url:
        checks["redis"] = app.services.sessions.reachable()
    if settings.chroma_url:
        checks["chroma"] = _chroma(settings.chroma_url)
    bounded = (asyncio.wait_for(check, SECONDS) for check in checks.values())
    results = await asyncio.gather(*bounded, return_exceptions=True)
    return {name: result is True for name, result in zip(checks, results, strict=True)}


def _database(sql: Connection) -> bool:
    """Raises if it cannot be read."""
    sql.execute(select(classes.c.id).limit(1)).all()
    return True


async def _chroma(url: str) -> bool:
    async with httpx.AsyncClient() as client:
        return (await client.get(f"{url}/api/v2/heartbeat")).is_success
