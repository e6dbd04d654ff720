"""Templates to pages, in the reader's language. Everything is escaped unless it is `Markup`."""

from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote
from zoneinfo import ZoneInfo

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse

from graph.texts import LANGUAGES

if TYPE_CHECKING:
    from jinja2 import Environment


def language(request: Request) -> str:
    """What the reader chose, or else their browser's first language, or else the operator's."""
    accepted = request.headers.get("accept-language", "")[:2].lower()
    wanted = (request.cookies.get("language"), accepted, request.app.state.settings.language)
    return str(next(each for each in wanted if each in LANGUAGES))


def tr(request: Request, english: str, chinese: str) -> str:
    return chinese if language(request) == "zh" else english


def page(request: Request, template: str, /, status: int = 200, **values: object) -> HTMLResponse:
    """In a template, `t(english, chinese)` picks the reader's language."""
    spoken = language(request)
    common = {
        "request": request,
        "viewer": getattr(request.state, "viewer", None),
        "language": spoken,
        "status": status,
        "t": lambda english, chinese: chinese if spoken == "zh" else english,
    }
    return HTMLResponse(_templates().get_template(template).render(common | values), status)


def go(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


@cache
def _templates() -> "Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("bot.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["moment"] = lambda at, zone: (
        f"{datetime.fromtimestamp(at, ZoneInfo(zone)):%Y-%m-%d %H:%M}"
    )
    templates.filters["segment"] = lambda text: quote(text, safe=":")
    return templates
