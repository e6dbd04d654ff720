"""Who is asking, and which classes they may see. Every route takes one of these dependencies."""

import hmac
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Connection

from bot.app import Homeroom
from bot.web.rendering import wording
from bot.web.throttle import Throttle
from memory.people import credentials, roster
from memory.people.credentials import OPERATOR, Kind
from memory.people.roster import Class

COOKIE = "homeroom_session"
# A tutor's rights are read from the platform again for each change, and this often for reading.
RIGHTS_SECONDS = 5
_token = HTTPBearer(auto_error=False)


@dataclass(frozen=True, slots=True)
class Viewer:
    # A tutor's id, or `OPERATOR`.
    id: str
    name: str
    classes: tuple[Class, ...]
    csrf: str

    @property
    def operator(self) -> bool:
        return self.id == OPERATOR

    @property
    def class_ids(self) -> list[str]:
        return [group.id for group in self.classes]

    def require(self, class_id: str | None) -> Class:
        """Return the class, or raise 404. Another tutor's class gets the same 404."""
        for group in self.classes:
            if group.id == class_id:
                return group
        raise HTTPException(404, "There is no such class.")


async def _app(request: Request) -> Homeroom:
    homeroom: Homeroom = request.app.state.homeroom
    return homeroom


App = Annotated[Homeroom, Depends(_app)]


async def _viewer(request: Request, app: Homeroom, kind: Kind, secret: str) -> Viewer:
    services = app.services

    def find(sql: Connection) -> Viewer | None:
        person_id = credentials.holder(sql, kind, secret, services.clock.now())
        if person_id is None:
            return None
        person, known = roster.profile(sql, person_id), roster.real_classes(sql)
        taught = [
            group for group in known if person_id == OPERATOR or services.teaches(person, group.id)
        ]
        if not taught and person_id != OPERATOR:
            return None
        return Viewer(person_id, person.name, tuple(taught), credentials.digest(f"csrf/{secret}"))

    viewer = None
    if secret and kind == "token":
        throttle: Throttle = request.app.state.throttle
        now = services.clock.now()
        viewer = await throttle.attempt(request, now, lambda: services.database.read(find))
    elif secret:
        viewer = await services.database.read(find)
    if viewer and not viewer.operator and viewer.id not in services.tutors:
        within = RIGHTS_SECONDS if request.method in ("GET", "HEAD") else 0
        await app.intake.membership.read_admins(viewer.classes, within=within)
        viewer = await services.database.read(find)
    if viewer is None:
        raise HTTPException(
            401, "Sign in, or send a valid API token.", {"WWW-Authenticate": "Bearer"}
        )
    request.state.viewer = viewer
    return viewer


async def recognise(request: Request) -> Viewer:
    """Who sent this, from its headers alone: for deciding whether to read a large body."""
    app = await _app(request)
    if request.url.path.startswith("/api/"):
        return await _bearer(request, app, await _token(request))
    return await _viewer(request, app, "session", request.cookies.get(COOKIE, ""))


def same(given: object, expected: str) -> bool:
    return hmac.compare_digest(
        str(given).encode(errors="replace"), expected.encode(errors="replace")
    )


def out_of_date(request: Request) -> HTTPException:
    return HTTPException(403, wording(request, "console_error_page_out_of_date"))


async def _signed_in(request: Request, app: App) -> Viewer:
    viewer = await _viewer(request, app, "session", request.cookies.get(COOKIE, ""))
    if request.method not in ("GET", "HEAD"):
        given = request.headers.get("X-CSRF-Token") or (await request.form()).get("csrf")
        if not same(given, viewer.csrf):
            raise out_of_date(request)
    return viewer


Signed = Annotated[Viewer, Depends(_signed_in)]


async def _operator(request: Request, viewer: Signed) -> Viewer:
    if not viewer.operator:
        raise HTTPException(403, wording(request, "console_error_operator_only"))
    return viewer


async def _bearer(
    request: Request,
    app: App,
    token: Annotated[HTTPAuthorizationCredentials | None, Depends(_token)],
) -> Viewer:
    return await _viewer(request, app, "token", token.credentials if token else "")


Operator = Annotated[Viewer, Depends(_operator)]
Bearer = Annotated[Viewer, Depends(_bearer)]
