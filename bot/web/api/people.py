"""A class's people: their roles, and their rows of the class list. The People page uses it."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from adapters.messages import clean
from bot.web.access import App, Bearer, Viewer
from bot.web.api.spec import problems
from graph.context.services import Services
from graph.people import changes
from graph.texts import Texts
from memory.people import class_list, roll, roster, tutors
from memory.people.roles import SUBJECT_CHARACTERS, Role
from memory.people.roll import Roll
from memory.people.roster import Class
from memory.people.tutors import Reach

router = APIRouter(prefix="/classes", tags=["classes"])
Clean = Annotated[str, AfterValidator(clean)]


class Account(BaseModel):
    id: str
    name: str = Field(description="The name that they show in the group.")
    role: Role
    assumed: bool = Field(description="The role was read from the name, and no tutor has agreed.")
    subject: str
    reach: Reach = Field(description="Whether a private message reaches them.")


class ListRow(BaseModel):
    id: str
    name: str
    number: str
    account: str = Field(description="Empty if it is matched to none.")
    confirmed: bool = Field(description="Whether a tutor has accepted that match.")


class People(BaseModel):
    accounts: list[Account]
    class_list: list[ListRow]


class PeopleChanges(BaseModel):
    """All of it is done, or none."""

    model_config = ConfigDict(extra="forbid")

    roles: dict[Clean, Role] = Field({}, description="By account.")
    subjects: dict[str, Annotated[Clean, Field(max_length=SUBJECT_CHARACTERS)]] = Field(
        {}, description="By account, for those whom `roles` names as tutors."
    )
    matches: dict[Clean, Clean] = Field({}, description="By row, its account; empty for none.")


async def read(services: Services, group: Class) -> tuple[Roll, dict[str, Reach]]:
    await services.read_members([group])
    found = await services.database.read(roll.of_class, group, services.tutors)
    private = await services.database.read(roster.private_ids, group.id)
    reach = await services.database.read(tutors.reaches, [*found.members, *private.values()])
    return found, {key: reach[private.get(key, key)] for key in found.members}


async def change(
    services: Services,
    viewer: Viewer,
    group: Class,
    roles: Mapping[str, Role],
    subjects: Mapping[str, str],
    pairs: Sequence[tuple[str, str]],
) -> str:
    """Returns the locale key of the reason why nothing was changed, or ""."""
    by, chats = "" if viewer.operator else viewer.name or viewer.id, set[str]()

    def write(sql: Connection) -> str:
        if why := changes.obstacle(sql, services, group.id, roles, pairs):
            return why
        for listed_id, person_id in pairs:
            class_list.match(sql, group.id, listed_id, person_id or None)
        for key, role in roles.items():
            chats.update(
                changes.set_role(sql, services, group.id, key, role, subjects.get(key, ""), by)
            )
        return ""

    why = await services.database.write(write)
    services.deliver(chats)
    return why


@router.get("/{class_id}/people", responses=problems(404))
async def get_people(class_id: str, viewer: Bearer, app: App) -> People:
    """Everyone in the group, and the class list."""
    found, reach = await read(app.services, viewer.require(class_id))
    accounts = [
        Account(
            id=key,
            name=each.card,
            role=each.role,
            assumed=each.doubt == "assumed",
            subject=each.subject,
            reach=reach[key],
        )
        for key, each in found.members.items()
    ]
    rows = [
        ListRow(
            id=each.listed_id,
            name=each.name,
            number=each.number,
            account=each.person_id,
            confirmed=each.confirmed,
        )
        for each in found.students
        if each.listed_id
    ]
    return People(accounts=accounts, class_list=rows)


@router.patch("/{class_id}/people", responses=problems(400, 404, 409))
async def change_people(class_id: str, wanted: PeopleChanges, viewer: Bearer, app: App) -> People:
    """Change roles, and match rows of the class list to accounts. The group hears of new tutors."""
    group, pairs = viewer.require(class_id), list(wanted.matches.items())
    if why := await change(app.services, viewer, group, wanted.roles, wanted.subjects, pairs):
        raise HTTPException(409, Texts("en").plain(why))
    return await get_people(class_id, viewer, app)
