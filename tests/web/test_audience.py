import pytest
from playwright.async_api import expect

from bot.cli import material_commands
from memory.tables.materials import documents, question_facts
from tests.support.console import TUTOR
from tests.support.crowd import CLASS
from tests.support.tables import saved

ROWS = [["Name", "Mock"], ["Tom Fielding", 71], ["Priya Raman", 88], ["Hannah Voss", 93]]
MARKS, NOTES = saved(ROWS, ".csv"), b"# Quokkas\n\nA quokka seems to smile because of its jaw."
URL, OURS = "/api/v1/materials", {"class_id": CLASS}


async def student_sees_a_mark(school):
    return "93" in (await school.say(school.student, "/ask Hannah Voss mock")).text


async def test_the_api_keeps_marks_for_tutors_until_that_is_confirmed(school, console):
    await school.say(school.tutor, "/help")
    tutor, file = await console.client(TUTOR), {"file": ("mock.csv", MARKS)}
    [added] = (await tutor.post(URL, params={**OURS, "audience": "class"}, files=file)).json()
    assert (added["audience"], added["holds"]) == ("tutors", "people")
    for audience, count in [("class", 0), ("tutors", 1)]:
        asked = {"q": "Hannah Voss mock", "audience": audience, **OURS}
        assert len((await tutor.get("/api/v1/search", params=asked)).json()["hits"]) == count
    refused = await tutor.patch(f"{URL}/{added['id']}", json={"audience": "class"})
    assert refused.status_code == 422 and "confirmed" in refused.text
    assert not await student_sees_a_mark(school)
    shown = await tutor.patch(f"{URL}/{added['id']}", json={"audience": "class", "confirmed": True})
    assert shown.json()["audience"] == "class"
    assert await student_sees_a_mark(school)


async def test_no_part_in_a_sandbox_reads_a_file_for_tutors(school, console):
    await school.say(school.tutor, "/help")
    tutor = await console.client(TUTOR)
    for owner in (CLASS, None):
        await school.app.services.library.add(NOTES, "zoo.md", owner, audience="tutors")

    async def answers():
        found = ""
        for part in ("a", "tutor"):
            seat = {"as": part, "private": "1", "class": CLASS}
            await tutor.post("/classroom/say", data={"text": "/ask quokka smile"}, params=seat)
            await school.app.settle()
            found += (await tutor.get("/classroom/log", params=seat)).text
        return found

    assert "its jaw" not in await answers()
    await school.app.services.library.set_audience("zoo.md", CLASS, "class")
    assert "its jaw" in await answers()


@pytest.mark.slow
async def test_marks_that_were_stored_earlier_are_held_back_and_pointed_out(school, console):
    await school.say(school.tutor, "/help")
    library = school.app.services.library
    await library.add(MARKS, "mock.csv", CLASS, audience="class", confirmed=True)
    await library.add(b"question,answer\nWhich animal smiles?,quokka\n", "zoo.csv", CLASS)
    assert await student_sees_a_mark(school)

    def as_migrated(sql):
        sql.execute(documents.update().values(holds=None))
        sql.execute(question_facts.delete())

    await school.app.services.database.write(as_migrated)
    await school.start()
    assert not await student_sees_a_mark(school)
    assert "Which animal smiles" in (await school.whisper(school.student, "/quiz zoo 1")).text
    assert "held back" in (await school.whisper(school.tutor, "/materials")).text


@pytest.mark.slow
async def test_a_tutor_finds_a_held_file_from_today_and_confirms_showing_it(school, console):
    await school.say(school.tutor, "/help")
    services = school.app.services
    await services.library.add(MARKS, "mock.csv", CLASS, audience="class", confirmed=True)
    await services.database.write(lambda sql: sql.execute(documents.update().values(holds=None)))
    await services.library.screen_earlier_files()
    [note] = await services.database.read(material_commands.advice)
    assert "held back from students (1): mock.csv" in note

    page = await console.page(TUTOR)
    await page.goto("/")
    await page.get_by_role("link", name="mock.csv").click()
    await page.get_by_role("button", name="Show to students").click()
    assert not await student_sees_a_mark(school)
    await page.get_by_label("I understand").check()
    await page.get_by_role("button", name="Show to students").click()
    await expect(page.get_by_role("status")).to_contain_text("for the class")
    assert await student_sees_a_mark(school)
    assert await services.database.read(material_commands.advice) == []

    await page.get_by_label("For tutors only").check()
    file = {"name": "zoo.md", "mimeType": "text/plain", "buffer": NOTES}
    await page.get_by_label("Choose files").set_input_files([file])
    await expect(page.locator("#results")).to_contain_text("Tutors only")
    assert "jaw" not in (await school.say(school.student, "/ask quokka smile")).text
