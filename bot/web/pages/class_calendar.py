"""A class's Calendar page. Each form sends one change, which is shown before it is made."""

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError

from adapters.messages import clean
from bot.app import Homeroom
from bot.web.access import App, Signed
from bot.web.api.class_calendar import CalendarChange, save
from bot.web.rendering import go, language, page
from graph.school_year import changing, wording
from graph.texts import Texts
from memory.people.roster import Class
from schedules.school_year import changes, excuses, regions
from schedules.school_year.changes import Unfit
from schedules.school_year.class_calendar import entries_of, own_entries, region_of, shifted
from schedules.timers.push_policy import local_day

router = APIRouter()

_FIELDS = ("kind", "first", "last", "name", "weekday")


@router.get("/classes/{class_id}/calendar")
async def school_year(request: Request, class_id: str, viewer: Signed, app: App) -> Response:
    return await _page(request, app, viewer.require(class_id), {})


@router.post("/classes/{class_id}/calendar")
async def change(request: Request, class_id: str, viewer: Signed, app: App) -> Response:
    group, form, texts = viewer.require(class_id), await request.form(), Texts(language(request))
    given = {name: clean(str(form[name])) for name in (*_FIELDS, "region") if name in form}
    if "back" in form:
        return await _page(request, app, group, given)
    edit = {name: given[name] for name in _FIELDS if given.get(name)}
    try:
        asked = CalendarChange.model_validate(
            {"edits": [edit] * bool(edit), "region": given.get("region")}
        )
        outcome = await changing.work_out(app.services, group.id, asked.change())
        if "confirmed" in form:
            await save(app.services, outcome)
            return go(f"/classes/{group.id}/calendar?saved=1")
    except ValidationError:
        problem = texts.plain("console_calendar_unread", limit=changes.MAX_NAME)
        return await _page(request, app, group, given, problem)
    except Unfit as why:
        return await _page(request, app, group, given, texts.plain(why.key, **why.values))
    if not changing.is_news(outcome):
        return await _page(request, app, group, given, texts.plain("calendar_same"))
    return page(
        request,
        "class_calendar_confirm.html",
        group=group,
        given=given,
        lines=wording.change_lines(texts, outcome),
        notes=wording.meaning(texts, outcome) + wording.effect(texts, outcome, with_names=True),
    )


async def _page(
    request: Request, app: Homeroom, group: Class, given: dict[str, str], problem: str = ""
) -> Response:
    texts, today = Texts(language(request)), local_day(app.services.clock.now(), group.timezone)
    own, region = own_entries(group), region_of(group)
    # A year of what is proposed, and all that a tutor has entered.
    last = max([shifted(today, wording.SHOWN_DAYS), *(each["first"] for each in own)])
    away = await app.services.database.read(excuses.of_class, group.id, today)
    choices = [*regions.parts_of(region[:2])] if region else []
    choices += sorted(
        regions.countries(), key=lambda code: regions.region_name(code, texts.language)
    )
    return page(
        request,
        "class_calendar.html",
        400 if problem else 200,
        group=group,
        given=given,
        problem=problem,
        entries=[
            {
                "entry": each,
                "days": wording.days(texts, each["first"], each["last"]),
                "kind": wording.what(texts, {**each, "name": ""}),
                "own": each in own,
            }
            for each in entries_of(group, today, last, texts.language)
        ],
        excused=[(name, wording.days(texts, *span)) for name, span in away],
        source=wording.source(texts, group, today),
        region=region,
        regions={code: regions.region_name(code, texts.language) for code in choices},
        weekdays=[texts.weekday(number) for number in range(5)],
        max_name=changes.MAX_NAME,
    )
