"""A student's own page and its API."""

import pytest

from memory.people import usage
from tests.scenarios.daily.test_progress import CLASS, enrol
from tests.scenarios.reports.test_reports import LETTER
from tests.support import known_class
from tests.support.console import PHONE, TUTOR

HOME = f"/classes/{CLASS}"


async def test_the_page_and_the_api_show_this_classs_record_only(school, console):
    await known_class.meet(school)
    await school.app.services.database.write(enrol, 1, subject="mechanics", approved=0)
    client = await console.client(TUTOR)
    listing = (await client.get(HOME)).text
    assert f'href="{HOME}/students/telegram:1">王小明' in listing and ">2/3<" in listing
    found = (await client.get(HOME, params={"name": "05"})).text
    assert "赵敏" in found and "王小明" not in found

    page = (await client.get(f"{HOME}/students/telegram:1")).text
    for shown in (
        "calculus",
        "mechanics",
        "Behind",
        "7/10",
        "2月月考",
        "on Integrals",
        "0/0 not 1",
    ):
        assert shown in page
    record = await client.get(f"/api/v1{HOME}/students/telegram:1")
    assert [(each["status"], each["score"]) for each in record.json()["work"]] == [
        *(("on_time", None), ("missing", None), ("on_time", 7))
    ]
    assert "zqsecret" not in page + record.text and "3/10" not in page

    listed = (await client.get(f"{HOME}/students/row5")).text
    assert "not matched to an account" in listed and "<td>96" in listed
    for key in ("telegram:3", "nobody"):
        assert (await client.get(f"{HOME}/students/{key}")).status_code == 404


async def test_a_draft_counts_towards_the_budget_and_is_sent_to_nobody(school, model, console):
    await known_class.meet(school)
    model.reply, before = {"text": LETTER}, len(school.tg.sent)
    client, services = await console.client(TUTOR), school.app.services
    report = (await client.post(f"/api/v1{HOME}/students/telegram:1/report", json={})).json()
    assert report["by_model"] and "Assignments handed in: 2 of 3." in report["text"]
    [used] = await services.database.read(usage.on, [f"class/{CLASS}"], services.quota_day)
    assert used.tokens and len(school.tg.sent) == before


@pytest.mark.slow
async def test_a_tutor_finds_a_student_and_drafts_a_report_on_a_phone(school, console):
    await known_class.meet(school)
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto(HOME)
    async with page.expect_navigation():
        await page.get_by_role("link", name="王小明").click()
    async with page.expect_navigation():
        await page.get_by_role("button", name="Write in Chinese").click()
    assert (await page.input_value("#letter")).startswith("王小明家长，您好")
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
