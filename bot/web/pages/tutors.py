"""A class's Tutors page: who they are, who can be reached, and adding or removing one."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from sqlalchemy import Connection

from adapters.messages import clean
from bot.app import Homeroom
from bot.web.access import App, Signed
from bot.web.rendering import go, page, wording
from graph.groups import naming
from memory.people import tutors
from memory.people.roster import Class

router = APIRouter()
Given = Annotated[str, Form()]


@router.get("/classes/{class_id}/tutors")
async def listing(request: Request, class_id: str, viewer: Signed, app: App) -> Response:
    group = viewer.require(class_id)
    await app.intake.membership.read_admins([group], within=0)
    return await _page(request, app, group)


@router.post("/classes/{class_id}/tutors")
async def change(
    request: Request, class_id: str, viewer: Signed, app: App, add: Given = "", remove: Given = ""
) -> Response:
    group, services = viewer.require(class_id), app.services
    person_id, adding = clean(remove or add), not remove
    by = "" if viewer.operator else viewer.name or viewer.id

    def write(sql: Connection) -> str:
        if why := naming.obstacle(sql, group.id, person_id, adding, services.tutors):
            return why
        naming.change(sql, group.id, person_id, adding, by, services.clock.now())
        return ""

    if why := await services.database.write(write):
        return await _page(request, app, group, wording(request, why))
    services.deliver([group.id])
    left = person_id == viewer.id and not adding
    return go("/" if left else f"/classes/{group.id}/tutors?saved=1")


async def _page(request: Request, app: Homeroom, group: Class, problem: str = "") -> Response:
    read, configured = app.services.database.read, app.services.tutors
    found = await read(tutors.of_class, group, configured)
    members = await read(tutors.everyone, group.id)
    return page(
        request,
        "class_tutors.html",
        400 if problem else 200,
        group=group,
        problem=problem,
        tutors=found,
        others={key: name for key, name in members.items() if all(key != t.id for t in found)},
    )
