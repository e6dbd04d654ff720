"""A class's terms, holidays and make-up days. The Calendar page shows the same."""

import datetime as dt
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from adapters.messages import clean
from bot.web.access import App, Bearer
from bot.web.api.spec import problems
from graph.context.services import Services
from graph.school_year import changing
from graph.texts import Texts
from memory.people.roster import Class
from schedules.school_year import changes
from schedules.school_year.changes import Change, Edit, EditKind, Unfit
from schedules.school_year.class_calendar import entries_of, region_of, shifted
from schedules.school_year.class_refit import Outcome
from schedules.school_year.public_holidays import is_settled
from schedules.school_year.regions import find_region
from schedules.timers.push_policy import local_day

router = APIRouter(prefix="/classes", tags=["classes"])


class CalendarDays(BaseModel):
    kind: Literal["term", "holiday", "vacation", "makeup", "usual"]
    first: str
    last: str
    name: str
    weekday: int | None = Field(None, description="Whose lessons a make-up day has. Monday is 0.")


class SchoolYear(BaseModel):
    region: str = Field(description="Whose public holidays are proposed; empty for none.")
    entries: list[CalendarDays] = Field(description="From today, for two years.")
    unsettled_years: list[int] = Field(description="Their make-up days are not known yet.")


class CalendarEdit(BaseModel):
    """`usual` calls off a holiday or a make-up day. `remove` deletes a tutor's own entry."""

    model_config = ConfigDict(extra="forbid")

    kind: EditKind
    first: dt.date
    last: dt.date | None = None
    name: Annotated[str, Field(max_length=changes.MAX_NAME), AfterValidator(clean)] = ""
    weekday: int | None = Field(None, ge=0, le=6)

    def edit(self) -> Edit:
        first, last = str(self.first), str(self.last or self.first)
        edit = Edit(kind=self.kind, first=first, last=last, name=self.name)
        return edit if self.weekday is None else {**edit, "weekday": self.weekday}


class CalendarChange(BaseModel):
    """What is not named stays as it is."""

    model_config = ConfigDict(extra="forbid")

    edits: list[CalendarEdit] = Field([], max_length=changes.MAX_EDITS)
    region: str | None = Field(None, max_length=64, examples=["GB-SCT"], description="Or empty.")
    preview: bool = Field(False, description="Say what would happen, and change nothing.")

    def change(self) -> Change:
        change = Change(edits=[each.edit() for each in self.edits])
        if self.region is not None:
            if (region := self.region and find_region(self.region)) is None:
                raise Unfit("calendar_no_such_region", name=clean(self.region))
            change["region"] = region
        return change


class ChangedYear(SchoolYear):
    plans_moved: int
    short_of_room: list[str] = Field(description="The plans whose lessons no longer all fit.")


@router.get("/{class_id}/calendar", responses=problems(404))
async def read_calendar(class_id: str, viewer: Bearer, app: App) -> SchoolYear:
    group = viewer.require(class_id)
    return _year(group, local_day(app.services.clock.now(), group.timezone))


@router.patch("/{class_id}/calendar", responses=problems(400, 404))
async def change_calendar(
    class_id: str, given: CalendarChange, viewer: Bearer, app: App
) -> ChangedYear:
    """Moves the tasks of the class's plans and tells the group, as /calendar does."""
    group = viewer.require(class_id)
    try:
        outcome = await changing.work_out(app.services, group.id, given.change())
        if not given.preview:
            outcome = await save(app.services, outcome)
    except Unfit as why:
        raise HTTPException(422, Texts("en").plain(why.key, **why.values)) from None
    return ChangedYear(
        **_year(outcome.new, outcome.today).model_dump(),
        plans_moved=sum(each.moved for each in outcome.students_plans),
        short_of_room=[each.saved.id for each in outcome.students_plans if each.short],
    )


async def save(services: Services, outcome: Outcome) -> Outcome:
    done = await services.database.write(changing.save, outcome, services.clock.now())
    services.deliver({done.new.id})
    return done


def _year(group: Class, today: str) -> SchoolYear:
    region, last = region_of(group), shifted(today, changes.DAYS_AHEAD)
    years = range(int(today[:4]), int(last[:4]) + 1)
    return SchoolYear(
        region=region,
        entries=list(
            map(CalendarDays.model_validate, entries_of(group, today, last, group.language))
        ),
        unsettled_years=[year for year in years if not is_settled(region, year)],
    )
