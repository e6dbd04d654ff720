"""A class's People page: roles, the class list and its accounts, and who can be reached."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Request, Response

from adapters.messages import clean
from bot.app import Homeroom
from bot.web.access import App, Signed
from bot.web.api import people
from bot.web.rendering import go, page, wording
from graph.roster.student_names import folded
from memory.people import class_list, students
from memory.people.roles import SUBJECT_CHARACTERS, Role
from memory.people.roster import Class

router = APIRouter()
Given = Annotated[str, Form()]
Shown = Literal["all", "no_account", "unlisted", "unreached"]


@router.get("/classes/{class_id}/people")
async def listing(
    request: Request, class_id: str, viewer: Signed, app: App, show: Shown = "all", q: str = ""
) -> Response:
    return await _page(request, app, viewer.require(class_id), show, q[:100])


@router.get("/classes/{class_id}/people/one")
async def person(
    request: Request, class_id: str, viewer: Signed, app: App, who: str = ""
) -> Response:
    group = viewer.require(class_id)
    if not who:
        return go(f"/classes/{group.id}/people")
    roll, reach = await people.read(app.services, group)
    student = next((each for each in roll.students if who in (each.key, each.listed_id)), None)
    member = roll.members.get(student.person_id if student else who)
    if not (student or member):
        raise HTTPException(404)
    return page(
        request,
        "class_person.html",
        group=group,
        longest=SUBJECT_CHARACTERS,
        roll=roll,
        reach=reach,
        student=student,
        member=member,
    )


@router.post("/classes/{class_id}/people")
async def change(
    request: Request,
    class_id: str,
    viewer: Signed,
    app: App,
    member: Annotated[list[str], Form(default_factory=list)],
    pair: Annotated[list[str], Form(default_factory=list)],
    role: Annotated[Role, Form()] = "student",
    subject: Given = "",
    unlist: Given = "",
) -> Response:
    """Each `member` gets `role`. A `pair` is a row's id, a space, and an account's id or none."""
    group, roles = viewer.require(class_id), dict.fromkeys(map(clean, member), role)
    pairs = [(row, account) for row, _, account in (clean(each).partition(" ") for each in pair)]
    subjects = dict.fromkeys(roles, " ".join(clean(subject).split()))
    if why := await people.change(app.services, viewer, group, roles, subjects, pairs):
        return await _page(request, app, group, "all", "", wording(request, why))
    if unlist:
        await app.services.database.write(class_list.remove, group.id, [clean(unlist)])
    left = roles.get(viewer.id, "tutor") != "tutor"
    return go("/" if left else f"/classes/{group.id}/people?saved=1")


async def _page(
    request: Request, app: Homeroom, group: Class, show: Shown, q: str, problem: str = ""
) -> Response:
    roll, reach = await people.read(app.services, group)
    lists = {
        "all": roll.students,
        "no_account": roll.no_account,
        "unlisted": roll.unlisted,
        "unreached": [
            each for each in roll.students if reach.get(each.key, "reached") != "reached"
        ],
    }
    found = [e for e in lists[show] if folded(q) in folded(f"{e.number}|{e.name}|{e.account_name}")]
    return page(
        request,
        "class_people.html",
        400 if problem else 200,
        group=group,
        roll=roll,
        reach=reach,
        lists=lists,
        show=show,
        q=q,
        found=found,
        labels=students.labels(roll.students),
        problem=problem,
    )
