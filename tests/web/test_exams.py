"""Class lists and exam marks in the console and the API."""

import pytest

from tests.scenarios.class_sheets.conftest import MOCK, listed, stored
from tests.support.console import PHONE, TUTOR

HOME = "/classes/telegram:-100"
TWINS = "Mock <b>\nName,Maths\nStudent A,=1+1\nStudent B,64\nStudent B,65"


@pytest.fixture(autouse=True)
async def everyone(school):
    for user in (school.tutor, school.student, school.classmate):
        await school.say(user, "/help")


@pytest.mark.slow
async def test_a_tutor_imports_replaces_and_removes_an_exam_on_a_phone(school, console):
    page = await console.page(TUTOR, viewport=PHONE, java_script_enabled=False)

    async def press(label):
        async with page.expect_navigation():
            await page.get_by_role("button", name=label, exact=True).click()
        return await page.inner_text("main")

    async def upload(text, name="a.csv"):
        file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
        await page.set_input_files("#sheet", file)
        return await press("Preview")

    await page.goto(f"{HOME}/marks")
    assert "no column of students" in await upload("a,b\n1,2")
    assert "“=1+1” under Maths is not a mark" in await upload(TWINS)
    await page.get_by_label("Student B (Row 5)").select_option(label="Student B")
    await page.get_by_label("Student B (Row 4)").select_option(label="Leave out")
    await press("Update the preview")
    assert await stored(school) == {}
    assert "Mock <b>" in await press("Import")
    assert await stored(school) == {"Mock <b>": {"Student B": {"Maths": "65"}}}

    assert "Hannah Zqvoss" in await upload(MOCK)
    await page.get_by_label("Another name").fill("Mock <b>")
    assert "will be replaced" in await press("Import")
    shown = await press("Import")
    assert "in place of" in shown and "137.5" in shown and "absent" in shown

    await page.get_by_text("Remove this exam").click()
    assert "No exam marks" in await press("Remove")


async def test_a_program_previews_answers_imports_reads_and_removes(school, console):
    client, home = await console.client(TUTOR), f"/api/v1{HOME}"

    async def send(text, **params):
        files = {"file": ("a.csv", text.encode())}
        return (await client.post(f"{home}/sheets", params=params, files=files)).json()

    assert not (await send(MOCK, kind="list"))["saved"] and await listed(school) == []
    assert (await send(MOCK, kind="list", confirmed=True))["saved"]
    assert ("", "Hannah Zqvoss", "") in await listed(school)
    asked = await send(TWINS, confirmed=True)
    open_keys = [each["key"] for each in asked["questions"] if not each["answer"]]
    assert not asked["saved"] and len(open_keys) == 2
    answer = [f"{open_keys[0]}=telegram:2", f"{open_keys[1]}=none"]
    assert (await send(TWINS, confirmed=True, answer=answer, exam="One"))["saved"]

    (exam,) = (await client.get(f"{home}/exams")).json()["items"]
    assert (exam["name"], exam["averages"]) == ("One", {"Maths": 64})
    assert [each["key"] for each in exam["students"]] == ["telegram:2"]
    for status in (204, 404):
        assert (await client.delete(f"{home}/exams", params={"name": "One"})).status_code == status


async def test_no_answer_puts_marks_in_another_tutors_class(school, console):
    outsider = school.tg.user(9, "Outsider")
    await school.say(outsider, "/help", chat=await school.another_class(-200, "Art", [outsider]))
    client = await console.client("telegram:9")

    response = await client.post(
        "/api/v1/classes/telegram:-200/sheets",
        params={"confirmed": True, "answer": "class-0=telegram:-100"},
        files={"file": ("a.csv", MOCK.encode())},
    )

    assert not response.json()["saved"] and "telegram:-100" not in response.text
    assert await stored(school) == {}
