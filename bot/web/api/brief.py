"""The daily brief of the token's owner."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from bot.web import today_brief
from bot.web.access import App, Bearer
from bot.web.rendering import language
from bot.web.today_brief import BriefLine, SlippingStudent
from graph.brief import gather
from graph.texts import Texts

router = APIRouter(tags=["classes"])


class DailyBrief(BaseModel):
    lines: list[BriefLine]
    slipping: list[SlippingStudent]


@router.get("/brief")
async def daily_brief(request: Request, app: App, viewer: Bearer) -> DailyBrief:
    """What needs you now in all your classes, the most pressing first, and who is slipping."""
    services, texts = app.services, Texts(language(request))
    now = services.clock.now()
    brief = await services.database.read(gather.load, viewer.classes, services.tutors, now)
    return DailyBrief(
        lines=today_brief.lines(texts, brief), slipping=today_brief.slipping(texts, brief)
    )
