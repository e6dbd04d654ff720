"""The Materials page: files, what was read from them, search, the question bank and the log."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Request, Response

from adapters.text import plain
from bot.web.access import App, Signed, Viewer
from bot.web.api import materials
from bot.web.api.spec import Window
from bot.web.rendering import go, page
from knowledge import bank_index, store
from knowledge.errors import NeedsConfirming
from knowledge.library import QUERY_CHARACTERS
from knowledge.readers import MAX_MEGABYTES, SUFFIXES
from knowledge.types import Audience
from memory.people import roster

router = APIRouter(prefix="/materials")

PAGE = 20


async def _scope(viewer: Signed, class_id: str | None = None) -> str:
    """The class asked for, "" for the shared library, and otherwise the viewer's first."""
    if class_id is None:
        return next(iter(viewer.class_ids), store.SHARED)
    return materials.readable(viewer, class_id)


async def _window(page: str = "") -> Window:
    number = int(page) if page.isdecimal() and len(page) < 7 else 1
    return Window(max(number - 1, 0) * PAGE, PAGE)


Scope = Annotated[str, Depends(_scope)]
Paging = Annotated[Window, Depends(_window)]


def _show(request: Request, name: str, scope: str, **values: object) -> Response:
    viewer: Viewer = request.state.viewer
    return page(
        request,
        f"materials_{name}.html",
        status=200,
        tab=name,
        scope=scope,
        here=urlencode({"class_id": scope}),
        may_change=bool(scope) or viewer.operator,
        zone=viewer.require(scope).timezone if scope else request.app.state.settings.timezone,
        plain=plain,
        **values,
    )


async def _files(
    request: Request, app: App, scope: str, window: Window, results: list[materials.UploadResult]
) -> Response:
    shelves = [*store.both_shelves(scope), store.SHARED]
    found = await app.services.database.read(store.list_materials, shelves)
    own = [each for each in found if (each.class_id or "") == scope]
    own.sort(key=lambda material: not material.undecided)
    return _show(
        request,
        "files",
        scope,
        items=window.of(own),
        total=len(own),
        undecided=sum(material.undecided for material in own),
        shared=len(found) - len(own),
        window=window,
        results=results,
        suffixes=SUFFIXES,
        megabytes=MAX_MEGABYTES,
    )


@router.get("")
async def files(request: Request, app: App, scope: Scope, window: Paging) -> Response:
    return await _files(request, app, scope, window, [])


@router.post("")
async def upload(
    request: Request, viewer: Signed, app: App, scope: Scope, window: Paging
) -> Response:
    """Answers with the page, from which the script takes the results and the new list."""
    results = await materials.upload(request, viewer, app, scope)
    return await _files(request, app, scope, window, results)


@router.get("/search")
async def search(request: Request, app: App, scope: Scope, q: str = "") -> Response:
    library, q = app.services.library, q.strip()[:QUERY_CHARACTERS]
    hits = await library.search(q, [scope]) if q else []
    near = await library.search(q, [scope], 3, threshold=False) if q and not hits else []
    return _show(
        request, "search", scope, q=q, hits=hits, near=near, library=library, most=QUERY_CHARACTERS
    )


@router.get("/questions")
async def questions(
    request: Request, app: App, scope: Scope, window: Paging, q: str = ""
) -> Response:
    q = q.strip()[: materials.MAX_FILTER]
    shelves, read = store.both_shelves(scope, store.SHARED), app.services.database.read
    items, total = await read(bank_index.page, shelves, q, window.offset, window.limit)
    paged = {"items": items, "total": total, "window": window}
    return _show(request, "questions", scope, q=q, most=materials.MAX_FILTER, **paged)


@router.get("/log")
async def log(request: Request, app: App, scope: Scope, window: Paging) -> Response:
    read = app.services.database.read
    items, total = await read(store.log_page, scope, window.offset, window.limit)
    people = await read(roster.profiles, {each.person_id for each in items})
    return _show(request, "log", scope, items=items, total=total, window=window, people=people)


@router.get("/{material_id}")
async def passages(
    request: Request, material_id: str, viewer: Signed, app: App, window: Paging
) -> Response:
    material = await materials.find(viewer, app, material_id)
    read = app.services.database.read
    items = await read(store.passage_page, material.id, window.offset, window.limit)
    paged = {"items": items, "total": material.passages, "window": window}
    return _show(request, "passages", material.class_id or "", material=material, **paged)


@router.post("/{material_id}/remove")
async def remove(material_id: str, viewer: Signed, app: App) -> Response:
    material = await materials.remove(viewer, app, material_id)
    return go(f"/materials?{urlencode({'class_id': material.class_id or '', 'removed': 1})}")


@router.post("/{material_id}/audience")
async def set_audience(
    material_id: str,
    viewer: Signed,
    app: App,
    audience: Annotated[Audience, Form()],
    confirmed: Annotated[bool, Form()] = False,
) -> Response:
    """A table of people is shown only from its own page, which asks for a confirmation."""
    change = materials.AudienceChange(audience=audience, confirmed=confirmed)
    try:
        material = await materials.set_audience(viewer, app, material_id, change)
    except NeedsConfirming:
        return go(f"/materials/{material_id}")
    return go(f"/materials?{urlencode({'class_id': material.class_id or '', 'now': audience})}")
