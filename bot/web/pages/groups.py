"""The operator's Groups page: admitting a group as a class, or dismissing one."""

from fastapi import APIRouter, HTTPException, Request, Response
from sqlalchemy import Connection

from bot.app import Homeroom
from bot.web.access import App, Operator
from bot.web.rendering import go, page, wording
from graph.groups import admission
from memory.people import groups, roster, tutors, usage

router = APIRouter()


@router.get("/groups")
async def listing(request: Request, app: App, viewer: Operator, done: str = "") -> Response:
    services = app.services

    def load(sql: Connection) -> dict[str, object]:
        unreachable = tutors.unreachable(sql, viewer.classes, services.tutors)
        guests, everyone = usage.on(sql, [usage.GUESTS, usage.EVERYONE], services.quota_day)
        return {
            "found": groups.summaries(sql),
            "unreachable": {group.id for group in unreachable},
            "guest_tokens": guests.tokens,
            "total_tokens": everyone.tokens,
        }

    return page(
        request,
        "groups.html",
        200,
        done=done,
        quotas=services.quotas,
        serves_guests=services.serves_guests,
        **await services.database.read(load),
    )


@router.post("/groups/checked")
async def keep_earlier(app: App, _: Operator) -> Response:
    await app.services.database.write(admission.keep_earlier)
    return go("/groups?done=checked")


@router.post("/groups/{class_id}/admit")
async def admit(request: Request, class_id: str, app: App, _: Operator) -> Response:
    services, group = app.services, await _group(request, app, class_id)
    # The group is told who its tutors are, so they must be up to date.
    await app.intake.membership.read_admins([group], within=0)
    now = services.clock.now()
    services.deliver(await services.database.write(admission.admit, group.id, services.tutors, now))
    return go("/groups?done=admitted")


@router.post("/groups/{class_id}/dismiss")
async def dismiss(request: Request, class_id: str, app: App, _: Operator) -> Response:
    services, group = app.services, await _group(request, app, class_id)
    services.deliver(
        await services.database.write(admission.dismiss, group.id, services.clock.now())
    )
    return go("/groups?done=dismissed")


async def _group(request: Request, app: Homeroom, class_id: str) -> roster.Class:
    for group in await app.services.database.read(roster.all_classes):
        if group.id == class_id and group.platform not in roster.OWN_PLATFORMS:
            return group
    raise HTTPException(404, wording(request, "console_groups_unknown"))
