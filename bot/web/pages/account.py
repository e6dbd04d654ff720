"""Who is signed in, and their API tokens."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response

from bot.app import Homeroom
from bot.web.access import App, Signed, Viewer
from bot.web.rendering import go, page, wording
from memory.people import credentials
from memory.people.credentials import MAX_LABEL, MAX_TOKENS

router = APIRouter()


@router.get("/account")
async def account(request: Request, app: App, viewer: Signed, revoked: str = "") -> Response:
    return await _show(request, app, viewer, revoked=bool(revoked))


@router.post("/account/tokens")
async def create(
    request: Request,
    app: App,
    viewer: Signed,
    label: Annotated[str, Form(max_length=MAX_LABEL)] = "",
) -> Response:
    """Answers with the page itself: a redirect would have to carry the secret."""
    now = app.services.clock.now()
    secret = await app.services.database.write(credentials.add_token, viewer.id, now, label)
    if secret is None:
        raise HTTPException(
            409, wording(request, "console_account_too_many_tokens", limit=MAX_TOKENS)
        )
    return await _show(request, app, viewer, secret=secret)


@router.post("/account/tokens/{token_id}/revoke")
async def revoke(request: Request, app: App, viewer: Signed, token_id: str) -> Response:
    now = app.services.clock.now()
    if not await app.services.database.write(credentials.revoke, viewer.id, token_id, now):
        raise HTTPException(404, wording(request, "console_account_no_such_token"))
    return go("/account?revoked=1")


async def _show(
    request: Request, app: Homeroom, viewer: Viewer, secret: str = "", revoked: bool = False
) -> Response:
    services = app.services
    return page(
        request,
        "account.html",
        tokens=await services.database.read(credentials.tokens, viewer.id, services.clock.now()),
        secret=secret,
        revoked=revoked,
        zone=services.timezone,
        max_label=MAX_LABEL,
    )
