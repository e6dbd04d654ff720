"""What needs a tutor now, most urgent first."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response
from sqlalchemy import Connection

from adapters.messages import clean
from adapters.text import plain
from bot.app import Homeroom
from bot.web import decisions, today_brief, today_care, today_notices, today_undelivered
from bot.web.access import App, Signed, Viewer
from bot.web.rendering import go, language, page, wording
from graph.brief import gather
from graph.plans.approving.batch import MAX_AT_ONCE
from graph.state import DAY
from graph.texts import Texts
from memory.learner import alerts
from memory.messaging import interrupts
from memory.people import students

router = APIRouter()
Given = Annotated[str, Form()]


@router.get("/")
async def today(request: Request, app: App, viewer: Signed) -> Response:
    return await _page(request, app, viewer)


@router.post("/today/seen")
async def seen(request: Request, app: App, viewer: Signed, alert: Given = "") -> Response:
    database, now = app.services.database, app.services.clock.now()
    if await database.write(alerts.mark_seen, clean(alert), viewer.class_ids, viewer.id, now):
        return go("/?done=seen")
    gone = wording(request, "console_today_alert_closed")
    return await _page(request, app, viewer, HTTPException(404, gone))


@router.post("/today/reply")
async def reply(
    request: Request,
    app: App,
    viewer: Signed,
    prompt: Given = "",
    text: Given = "",
    keep: Given = "",
) -> Response:
    try:
        _, progress = await decisions.reply_and_follow(
            request, app, viewer, prompt, text, bool(keep)
        )
    except HTTPException as refusal:
        return await _page(request, app, viewer, refusal, prompt, clean(text))
    done = {"delivered": "replied", "waiting": "waiting"}.get(progress, "pending")
    return go(f"/?done={done}")


@router.post("/today/dismiss")
async def dismiss(
    request: Request, app: App, viewer: Signed, line: Given = "", up_to: Annotated[int, Form()] = 0
) -> Response:
    now = app.services.clock.now()
    if await app.services.database.write(today_undelivered.dismiss, viewer, line, up_to, now):
        return go("/#undelivered")
    gone = wording(request, "console_lost_gone")
    return await _page(request, app, viewer, HTTPException(404, gone))


async def _page(
    request: Request,
    app: Homeroom,
    viewer: Viewer,
    refusal: HTTPException | None = None,
    draft_for: str = "",
    draft: str = "",
) -> Response:
    services, now, texts = app.services, app.services.clock.now(), Texts(language(request))

    def load(sql: Connection) -> dict[str, object]:
        brief = gather.load(sql, viewer.classes, services.tutors, now)
        claimed = interrupts.claimed_in(sql, viewer.class_ids, now)
        quiet = [
            (group, student, int((now - (student.silent_since or now)) // DAY))
            for group in viewer.classes
            for student in brief.standings[group.id].students
            if student.verdict == "quiet"
        ]
        asking = [(card.class_id or "", card.owner_id) for card in brief.questions]
        asking += [(each.prompt["as_tutor_of"], each.owner_id) for each in claimed]
        return {
            "brief": today_brief.lines(texts, brief),
            "slipping": today_brief.slipping(texts, brief),
            "care": today_care.load(sql, brief),
            "notices": today_notices.load(sql, services, viewer),
            "undelivered": today_undelivered.load(sql, services, viewer),
            "questions": brief.questions,
            "claimed": claimed,
            "waiting": brief.plans,
            "quiet": sorted(quiet, key=lambda row: row[2]),
            "names": students.names_in(sql, asking, services.tutors),
        }

    return page(
        request,
        "today.html",
        refusal.status_code if refusal else 200,
        problem=refusal.detail if refusal else "",
        done=request.query_params.get("done"),
        draft_for=draft_for,
        draft=draft,
        max_text=decisions.MAX_TEXT,
        plain=plain,
        at_once=MAX_AT_ONCE,
        **await services.database.read(load),
    )
