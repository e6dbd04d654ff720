"""Signing in with a one-time link, and signing out."""

import contextlib
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response

from bot.web.access import COOKIE, App, Signed, out_of_date, recognise, same
from bot.web.rendering import go, page, wording
from bot.web.throttle import Throttle
from memory.people import credentials, roster
from memory.people.credentials import OPERATOR, SECONDS

router = APIRouter()

# Ties the form to the browser that opened the link, so that no other site can post it.
NONCE = "homeroom_signin"


@router.get("/signin")
async def offer(request: Request, app: App, code: str = "", out: str = "") -> Response:
    """Show the sign-in button without using up the code: chat apps open links to preview them."""
    if not code:
        return page(request, "signin.html", state="out" if out else "")
    read, now = app.services.database.read, app.services.clock.now()
    throttle: Throttle = request.app.state.throttle
    who = await throttle.attempt(request, now, lambda: read(credentials.holder, "link", code, now))
    if who is None:
        return await _spent(request)
    name = wording(request, "console_signin_as_operator")
    if who != OPERATOR:
        name = (await read(roster.profile, who)).name or who
    held = request.cookies.get(NONCE, "")
    nonce = held if held.isascii() and held.isalnum() else credentials.new_secret()
    days = SECONDS["session"] // 86400
    response = page(
        request, "signin.html", state="ready", name=name, code=code, nonce=nonce, days=days
    )
    return _with_cookie(request, response, NONCE, nonce, SECONDS["link"])


@router.post("/signin")
async def sign_in(
    request: Request,
    app: App,
    code: Annotated[str, Form()] = "",
    nonce: Annotated[str, Form()] = "",
) -> Response:
    # Another port or subdomain can plant a cookie, but cannot forge this header.
    foreign = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
    if foreign or not nonce or not same(nonce, request.cookies.get(NONCE, "")):
        raise out_of_date(request)
    database, now = app.services.database, app.services.clock.now()
    throttle: Throttle = request.app.state.throttle
    # Read first, so that a wrong code never holds up the one writer.
    live = await throttle.attempt(
        request, now, lambda: database.read(credentials.holder, "link", code, now)
    )
    session = await database.write(credentials.sign_in, code, now) if live else None
    if session is None:
        return await _spent(request)
    await database.write(credentials.spend, "session", request.cookies.get(COOKIE, ""), now)
    sample = await database.read(roster.get_class, "web:sample")
    return _with_cookie(
        request, go("/classroom" if sample else "/"), COOKIE, session, SECONDS["session"]
    )


@router.post("/signout")
async def sign_out(
    request: Request, app: App, viewer: Signed, everywhere: Annotated[bool, Form()] = False
) -> Response:
    write, now = app.services.database.write, app.services.clock.now()
    if everywhere:
        await write(credentials.sign_out_everywhere, viewer.id)
    else:
        await write(credentials.spend, "session", request.cookies[COOKIE], now)
    return _with_cookie(request, go("/signin?out=1"), COOKIE, "", 0)


async def _spent(request: Request) -> Response:
    """A tutor will tap the same link again, in a browser that it has signed in already."""
    with contextlib.suppress(HTTPException):
        await recognise(request)
        return go("/")
    return page(request, "signin.html", status=401, state="spent")


def _with_cookie(
    request: Request, response: Response, name: str, value: str, seconds: float
) -> Response:
    public = request.app.state.settings.public_url.lower()
    secure = request.url.scheme == "https" or public.startswith("https:")
    response.set_cookie(name, value, int(seconds), secure=secure, httponly=True, samesite="lax")
    return response
