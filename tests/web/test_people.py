import pytest

from memory.people import class_list, students
from tests.support.console import PHONE, TUTOR

CLASS = "telegram:-100"
PAGE, API = f"/classes/{CLASS}/people", f"/api/v1/classes/{CLASS}/people"


@pytest.fixture
async def rows(school):
    """By name, the rows of a list that came before its students wrote."""
    await school.say(school.tutor, "/help")
    listed = [("Ann Lee", "1"), ("Student A", "2"), ("<b>Bo</b>", "3")]
    saved = await school.app.services.database.write(class_list.save, CLASS, listed, ())
    for user in (school.student, school.classmate, school.tg.user(9, "Ann's mum")):
        await school.say(user, "/help")
    return {each.name: each.listed_id for each in saved.no_account}


async def test_the_api_changes_all_or_nothing(school, console, rows):
    client = await console.client(TUTOR)
    await school.whisper(school.student, "/help")
    matches = {rows["Ann Lee"]: "telegram:2"}

    for bad in ({"roles": {TUTOR: "student"}}, {"roles": {"telegram:77": "student"}}):
        assert (await client.patch(API, json={"matches": matches, **bad})).status_code == 409
    for bad in ({rows["Ann Lee"]: "telegram:9"}, matches | {rows["Student A"]: "telegram:2"}):
        assert (await client.patch(API, json={"matches": bad})).status_code == 409
    assert (await client.get(API)).json()["class_list"][0]["account"] == ""
    wanted = {"matches": matches, "roles": {TUTOR: "tutor"}, "subjects": {TUTOR: "maths"}}
    found = (await client.patch(API, json=wanted)).json()

    matched = [(each["account"], each["confirmed"]) for each in found["class_list"]]
    assert matched == [("telegram:2", True), ("telegram:1", False), ("", False)]
    assert [(e["role"], e["assumed"], e["subject"], e["reach"]) for e in found["accounts"]] == [
        ("observer", True, "", "untried"),
        ("student", False, "", "reached"),
        ("student", False, "", "untried"),
        ("tutor", False, "maths", "untried"),
    ]


@pytest.mark.slow
async def test_a_tutor_settles_the_roster_on_a_phone_with_no_scripts(school, console, rows):
    page = await console.page(TUTOR, viewport=PHONE, java_script_enabled=False)

    async def click(role, name):
        async with page.expect_navigation():
            await page.get_by_role(role, name=name).first.click()

    await page.goto(PAGE)
    await click("button", "Accept the ticked ones")
    await click("link", "Change Ann Lee")
    await page.get_by_label("Which account is theirs?").select_option(label="Student B · 2")
    await click("button", "Save the match")
    await click("link", "Change Ann's mum")
    await page.get_by_label("Gets the class's plans").check()
    await click("button", "Save the role")
    await click("link", "Change <b>Bo</b>")
    await page.get_by_text("No longer in the class?").click()
    await click("button", "from the list")

    assert "To check" not in await page.inner_text("main")
    found = await school.app.services.database.read(students.of_class, CLASS, ())
    assert [(each.name, each.person_id, each.confirmed) for each in found] == [
        ("Ann Lee", "telegram:2", True),
        ("Student A", "telegram:1", True),
        ("Ann's mum", "telegram:9", False),
    ]
