"""The console's pages for assignments, used in Chromium on a phone and posted to directly."""

import asyncio
import html
import io
import json
import re

import pytest
from openpyxl import load_workbook
from playwright.async_api import expect

from knowledge.library import SAMPLE
from memory.messaging.uploads import Upload
from schedules.assignments import assignment_store, file_store, hand_in_store
from schedules.assignments.types import HandIn
from tests.support import busy_class, marking
from tests.support.console import PHONE, TUTOR
from tests.support.crowd import CLASS
from tests.web.test_story import follow

NEW = {"once": "k1", "class_id": CLASS, "title": "Page 45", "due": "2027-03-02T21:00"}


async def press(page, name):
    await follow(page, re.compile(name), "button")


async def stored(school, *class_ids):
    return await school.app.services.database.read(
        assignment_store.of_classes, class_ids or [CLASS]
    )


async def told(school, user):
    await school.skip(seconds=1)
    return "\n".join(each.text for each in school.tg.sent if each.chat_id == user.id)


def fields(page):
    """What a browser would send of a page's inputs, but for the boxes that are not ticked."""
    found = re.findall(r'<input[^>]* name="(.*?)"[^>]* value="(.*?)"', page.text)
    found += re.findall(r'<textarea name="(.*?)"[^>]*>(.*?)</textarea>', page.text, re.DOTALL)
    return {name: html.unescape(value) for name, value in found}


@pytest.mark.slow
async def test_work_is_set_collected_marked_returned_and_corrected(school, console, ocr):
    first, second, absent = school.student, school.classmate, school.tg.user(4, "Student C")
    for student in (first, second, absent):
        await school.say(student, "/help")
        await school.whisper(student, "/help")
    page = await console.page(TUTOR, viewport=PHONE)
    page.on("dialog", lambda dialog: dialog.accept())
    await page.goto("/work")
    await expect(page.get_by_text("No work has been set yet")).to_be_visible()

    await follow(page, "Set work")
    await page.get_by_label("Title").fill("Page 45")
    await page.get_by_label("Instructions").fill("Solve $x^2 = 4$.")
    sheet = {"name": "Sheet.txt", "mimeType": "text/plain", "buffer": b"Draw a parabola."}
    await page.get_by_label("Sheets").set_input_files(sheet)
    await page.get_by_text("Key and marks").click()
    await page.get_by_label("Key or rubric").fill("zqrubric: both roots")
    await page.get_by_label("Out of").fill("ten")
    await press(page, "Preview")
    await expect(page.get_by_role("alert")).to_have_text("“ten” is not a number.")
    await page.get_by_label("Out of").fill("10")
    await press(page, "Preview")
    await expect(page.locator("#preview")).to_contain_text("Sent to the students: Sheet.txt")
    await expect(page.locator("#preview msup")).to_have_text("x2")
    assert await stored(school) == []
    await press(page, "Set it")

    announced = await told(school, school.group)
    assert announced.count("Page 45") == 1
    assert "zqrubric" not in announced
    assert [file[1:] for each in school.tg.sent for file in each.files] == [
        ("Sheet.txt", b"Draw a parabola.")
    ]
    photo = ("photo", "photo.png", busy_class.page_of_working())
    await school.whisper(first, "/homework x = 2 <b>zqfirst</b>", attach=photo)
    await school.skip(minutes=20)
    await school.whisper(second, "/homework x = 2 or x = -2")
    await school.skip(minutes=20)
    await page.reload()
    await expect(page.locator("#missing li")).to_have_text(["Student C"])
    await press(page, "Remind them")
    assert "haven't handed this in" in await told(school, absent)

    await page.locator(".sections").get_by_text("Mark").click()
    await page.wait_for_url("**/mark")
    await expect(page.locator("#work")).to_contain_text("x = 2 <b>zqfirst</b>")
    assert await page.locator("#work img").evaluate("(img) => img.naturalWidth") > 0
    await page.get_by_label("Score").fill("12")
    await page.get_by_label("Comment for the student").fill("There is a negative root too.")
    await press(page, "next")
    await expect(page.get_by_role("alert")).to_have_text("12 is not between 0 and 10.")
    assert "negative root" not in await told(school, first)
    await page.get_by_label("Score").fill("6")
    await press(page, "next")
    assert re.search("6/10.*negative root", await told(school, first), re.DOTALL)

    await expect(page.locator("#paper h2")).to_have_text("Student B")
    await page.get_by_label("Score").fill("9")
    await press(page, "^Return$")
    await expect(page.get_by_text("Everything is returned")).to_be_visible()
    assert "9/10" in await told(school, second)
    await follow(page, "Correct it")
    await page.get_by_label("Score").fill("10")
    await press(page, "Send the correction")
    assert re.search("corrected.*10/10", await told(school, second), re.DOTALL)
    for other in (school.group, second, absent):
        assert not re.search("6/10|negative root|zqfirst", await told(school, other))


@pytest.mark.slow
async def test_a_test_is_picked_from_the_bank_for_some_students_with_no_scripts(school, console):
    await busy_class.fill(school, 3, earlier=0)
    await school.stock(SAMPLE / "Questions.csv")
    page = await console.page(TUTOR, viewport=PHONE, java_script_enabled=False)
    await page.goto("/work/new")
    await page.get_by_label("Title").fill("Short test")
    await press(page, "Choose students")
    await page.get_by_label("Student 02").check()
    await page.get_by_text("Questions from the bank").click()
    await page.get_by_label("Topic or words").fill("slope")
    await press(page, "Search")
    await page.locator("#bank [name=question]").first.check()
    await page.get_by_label("Topic or words").fill("limits")
    await page.get_by_label("How many").fill("1")
    await press(page, "Draw at random")
    await page.get_by_label("Marks", exact=True).first.fill("4")
    await press(page, "Preview")
    await press(page, "Go back")
    await press(page, "Preview")
    await expect(page.locator("#preview")).to_contain_text("Student 02")
    await press(page, "Set it")

    work = next(each for each in await stored(school) if each.title == "Short test")
    picked = [(each["item"]["topic"], each["points"]) for each in work.questions]
    assert picked == [("Derivatives", 4), ("Limits", 1)]
    await expect(page.locator("#missing li")).to_have_text(["Student 02"])


@pytest.mark.slow
async def test_doubtful_work_comes_first_and_the_rest_is_returned_in_one_tap(school, console):
    await busy_class.fill(school, 17, earlier=0)
    doubted, ready = school.tg.user(116, "Student 16"), school.tg.user(101, "Student 01")
    doubted.started = ready.started = True
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto("/work/sheet/mark")
    await expect(page.locator("#paper")).to_contain_text("Some of it cannot be read.")
    await page.get_by_label("Score for question 2").fill("5.5")
    await follow(page, "Return 9.5/10", "button")
    assert re.search("9.5/10.*You found one root", await told(school, doubted), re.DOTALL)
    assert await told(school, ready) == ""

    await press(page, "Return the 14 ready")
    await expect(page.get_by_role("status")).to_contain_text("Returned: 14.")
    await expect(page.locator("#paper h2")).to_have_text("Student 08")
    assert "7/10" in await told(school, ready)

    await page.goto("/work/test/results")
    await expect(page.locator("#teach a").first).to_contain_text("Question 3")
    for path in ("", "/new", "/test", "/test/mark", "/test/results", "/test/change", "/sheet/mark"):
        await page.goto(f"/work{path}")
        await page.evaluate("document.documentElement.style.fontSize = '200%'")
        assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path


async def test_a_form_sent_twice_sets_the_work_once_in_each_class(school, console):
    await school.say(
        school.tutor, "/help", chat=await school.another_class(-200, "Art", [school.tutor])
    )
    await school.say(school.tutor, "/help")
    client, both = await console.client(TUTOR), [CLASS, "telegram:-200"]
    form = NEW | {"class_id": both, "step": "set"}
    await asyncio.gather(*(client.post("/work/new", data=form) for _ in range(2)))
    assert (await client.post("/work/new", data=form)).status_code == 303
    await school.app.settle()

    assert sorted(each.chat_id for each in school.tg.sent if "Page 45" in each.text) == [-200, -100]
    # Going back to the form makes other work, and does not pass it off as the first.
    again = await client.post("/work/new", data=form | {"title": "Page 46", "step": "preview"})
    assert fields(again)["once"] != NEW["once"]

    path = f"/work/{(await stored(school))[0].id}/change"
    await client.post(path, data=fields(await client.get(path)) | {"title": "Page 54"})
    assert [each.title for each in await stored(school, *both)] == ["Page 54", "Page 54"]


async def test_a_refused_form_says_why_and_keeps_what_was_typed(school, console):
    await school.say(school.student, "/help")
    client, typed = await console.client(TUTOR), NEW | {"step": "set", "rubric": "zq <i>"}
    for wrong, files, why in (
        ({"due": "2027-02-01T09:00"}, None, "has passed"),
        ({"due": "0001-01-01T00:00"}, None, "has passed"),
        ({"due": "soon"}, None, "a date and a time"),
        ({"title": " "}, None, "needs a title"),
        ({"total": "nan"}, None, "not a number"),
        ({"total": "-1"}, None, "above 0"),
        ({"instructions": "x" * 4001}, None, "the limit is 4000"),
        ({"class_id": []}, None, "at least one class"),
        ({"student": "telegram:999"}, None, "None of the chosen students"),
        ({"question": "gone:1"}, None, "no longer in the bank"),
        ({"sheets": "console/other"}, None, "no longer held"),
        ({}, {"new_sheets": ("Empty.pdf", b"")}, "Empty.pdf was not added"),
        ({}, {"new_sheets": ("Quiz.csv", b"question,answer\n1+1?,2\n")}, "seems to hold answers"),
    ):
        page = await client.post("/work/new", data=typed | wrong, files=files)
        assert (page.status_code, why in page.text, fields(page)["rubric"]) == (422, True, "zq <i>")
    assert await stored(school) == []


async def test_two_tutors_change_different_parts_and_then_it_is_closed(school, console):
    await busy_class.fill(school, 3, earlier=0)
    client, path = await console.client(TUTOR), "/work/test/change"
    opened = fields(await client.get(path))
    await client.post(path, data=opened | {"title": "Monday's test", "instructions": "One. Two."})
    await client.post(path, data=fields(await client.get(path)) | {"instructions": "One.\r\nTwo."})
    assert "among its options" in (await client.post(path, data=opened | {"answer/q3": "E"})).text
    await client.post(path, data=opened | {"answer/q3": "b"})
    await client.post("/work/test", data={"order": "closed"})

    work = (await stored(school))[0]
    assert (work.title, work.instructions, work.status) == ("Monday's test", "One.\nTwo.", "closed")
    assert "".join(each["item"]["answer"] for each in work.questions) == "DDBDDDDDDD"
    assert (await client.post("/work/test", data={"order": "remind"})).status_code == 409
    await client.post("/work/test", data={"order": "cancelled"})
    assert "Monday" not in (await client.get("/work")).text


async def test_work_that_was_handed_in_again_is_not_returned_with_the_old_marks(school, console):
    await busy_class.fill(school, 3, earlier=0)
    client, path = await console.client(TUTOR), "/work/sheet/mark"
    form = fields(await client.get(path, params={"student": "telegram:101"}))
    ready = fields(await client.get("/work"))["ready"]
    newer = HandIn(
        assignment_id="sheet", person_id="telegram:101", version=2, handed_at=1, text="zq"
    )
    await school.app.services.database.write(hand_in_store.save, newer)

    page = await client.post(path, data=form | {"comment": "zq well done"})
    assert (page.status_code, "zq well done" in page.text) == (409, True)
    page = await client.get((await client.post("/work", data={"ready": ready})).headers["location"])
    assert re.search(r"Returned: 5\..*changed after you opened the page: 1", page.text, re.DOTALL)

    outsider = school.tg.user(9, "Outsider")
    await school.say(outsider, "/help", chat=await school.another_class(-200, "Art", [outsider]))
    other = await console.client("telegram:9")
    assert (await other.post("/work", data={"ready": json.dumps({"test": {}})})).status_code == 404


async def test_a_key_that_the_class_disagrees_with_is_changed_from_the_results(school, console):
    work = await marking.set_work(school, questions=[marking.question("q", "1 + 1?", "3")])
    for number in range(11, 16):
        await marking.hand_in(school, work, number, given={"q": "2"})
    client = await console.client(TUTOR)
    page = await client.get("/work/work/results")
    assert "Commonest wrong answer: 2 (5)" in page.text

    await client.post("/work/work/results", data=fields(page) | {"answer": "2"})
    await school.skip(seconds=1)
    assert "5 of 5 had full marks" in (await client.get("/work/work/results")).text


async def test_old_work_that_is_not_returned_is_counted_and_left_out_of_the_one_tap(
    school, console
):
    for key, days in (("old", 9), ("recent", 1)):
        work = await marking.set_work(
            school, key, hours=-24 * days, rubric="1.B 2.C", status="closed"
        )
        await marking.hand_in(school, work, 11, "1.B 2.C")
    page = await (await console.client(TUTOR)).get("/work")

    assert list(json.loads(fields(page)["ready"])) == ["recent"]
    assert re.search(r"not returned yet: 1\..*/work/old/mark", page.text, re.DOTALL)


async def test_a_file_is_a_picture_or_a_download_and_only_under_its_own_work(school, console):
    await busy_class.fill(school, 1, earlier=0)
    client, script = await console.client(TUTOR), b"<svg onload=alert(1)><script>x</script></svg>"
    for name, kind, saved in (
        ("a.svg", "photo", "a.svg.txt"),
        ("b.HTML", "file", "b.HTML.txt"),
        ("c.png", "photo", "c.png"),
        ('d"\r\n.pdf', "file", "d%22%0D%0A.pdf"),
    ):
        upload = Upload(f"telegram:1/{name[0]}", kind, name, script)
        await school.app.services.database.write(file_store.add, upload, "work", 1, "sheet")
        served = await client.get(f"/work/sheet/files/{upload.key}")
        assert served.content == script
        assert served.headers["content-type"] == "application/octet-stream"
        assert served.headers["content-disposition"] == f"attachment; filename*=UTF-8''{saved}"
    assert (await client.get("/work/sheet/files/photo1")).headers["content-type"] == "image/png"
    assert (await client.get("/work/test/files/photo1")).status_code == 404


async def test_the_api_sets_collects_marks_and_returns_work(school, console):
    await busy_class.fill(school, 25, earlier=0)
    client, api = await console.client(TUTOR), "/api/v1/assignments"
    key = (await client.post(f"{api}/uploads", files={"file": ("Key.txt", b"1. B")})).json()["id"]
    new = {"idempotency_key": "1", "class_ids": [CLASS], "title": "Page 45", "key_files": [key]}
    new["due_at"] = school.clock.now() + 86400
    made = (await client.post(api, json=new)).json()
    assert (await client.post(api, json=new)).json() == made
    assert (await client.post(api, json=new | {"title": "Other"})).status_code == 409
    work = f"{api}/{made['ids'][0]}"
    await client.patch(work, json={"total": 20})
    detail = (await client.get(work)).json()
    assert (detail["total"], detail["students"]["missing"]) == (20, 24)
    assert (await client.get(f"{work}/files/{detail['files'][0]['id']}")).content == b"1. B"
    assert (await client.get(api)).json()["total"] == 3

    students = (await client.get(f"{api}/test/students")).json()["items"]
    assert {each["number"]: each["state"] for each in students if each["state"] != "on_time"} == {
        **{"27009": "missing", "27018": "missing", "27025": "no_account"},
        **{"27011": "late", "27022": "late"},
    }
    first, *others = (await client.get(f"{api}/sheet/hand-ins")).json()["items"]
    assert first["doubts"] == ["unreadable"]
    path = f"{api}/sheet/hand-ins/{first['student_id']}/marks"
    marks = {"stamp": first["stamp"], "scores": {"2": 6}, "comment": "=1+1"}
    assert [(await client.post(path, json=marks)).status_code for _ in range(2)] == [204, 409]
    stamps = {each["student_id"]: each["stamp"] for each in (first, *others)}
    done = (await client.post(f"{api}/sheet/return", json={"stamps": stamps})).json()
    assert (len(done["returned"]), done["stale"]) == (21, [first["student_id"]])

    results = (await client.get(f"{api}/sheet/results")).json()
    assert (results["unconfirmed"], results["questions"][1]["wrong_answer"]) == (0, "x = 2")
    book = load_workbook(io.BytesIO((await client.get(f"{api}/sheet/results.xlsx")).content))
    row = next(row for row in book.active.values if row[1] == first["name"])
    assert row[5:8] == (10, 10, "=1+1")
