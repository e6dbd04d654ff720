"""The alerts that have been seen, undoing that, and clearing a weak signal."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from sqlalchemy import Connection

from adapters.messages import clean
from bot.web import today_care
from bot.web.access import App, Signed
from bot.web.rendering import go, page, wording
from memory.learner import alerts, weak_signals

router = APIRouter()
Given = Annotated[str, Form()]
PAGE = 50


@router.get("/alerts")
async def history(
    request: Request, app: App, viewer: Signed, skip: Annotated[int, Query(ge=0, le=10**9)] = 0
) -> Response:
    def load(sql: Connection) -> tuple[today_care.Care, bool]:
        seen = alerts.seen_in(sql, viewer.class_ids, PAGE + 1, skip)
        return today_care.described(sql, [], seen[:PAGE], []), len(seen) > PAGE

    care, more = await app.services.database.read(load)
    return page(request, "alerts.html", care=care, older=skip + PAGE if more else 0)


@router.post("/alerts/reopen")
async def reopen(request: Request, app: App, viewer: Signed, alert: Given = "") -> Response:
    database, now, class_ids = app.services.database, app.services.clock.now(), viewer.class_ids
    await database.write(alerts.mark_unseen, clean(alert), class_ids, viewer.id, now)
    # A second tap, or another tutor's, finds it open already. That is no fault.
    if all(each.id != alert for each in await database.read(alerts.open_in, class_ids)):
        raise HTTPException(404, wording(request, "console_care_gone"))
    return go("/#alerts")


@router.post("/alerts/clear")
async def clear(
    app: App,
    viewer: Signed,
    class_id: Given = "",
    student: Given = "",
    until: Annotated[float, Form(allow_inf_nan=False)] = 0,
) -> Response:
    group, now = viewer.require(class_id), app.services.clock.now()
    await app.services.database.write(weak_signals.clear, group.id, clean(student), until, now)
    return go("/#weak")
