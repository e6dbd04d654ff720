"""The brief at the top of Today, and questions that a tutor has claimed."""

import pytest
from playwright.async_api import expect

from tests.support import busy_class
from tests.support.console import PHONE, TUTOR


@pytest.mark.slow
async def test_each_line_of_the_brief_leads_to_its_work(school, console):
    await busy_class.fill(school, students=30, earlier=3)
    page, client = await console.page(TUTOR, viewport=PHONE), await console.client(TUTOR)
    await page.goto("/")
    await expect(page.locator("#brief li")).to_have_count(4)
    await expect(page.locator("#slipping")).to_contain_text("stopped 4 days ago")
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    brief = (await client.get("/api/v1/brief")).json()
    for line in brief["lines"]:
        await expect(page.get_by_role("link", name=line["button"])).to_have_attribute(
            "href", line["path"]
        )
        assert (await client.get(line["path"])).status_code == 200
    assert {each["name"]: each["why"] for each in brief["slipping"]}["Student 09"] == "stopped"
    async with page.expect_navigation():
        await page.get_by_role("link", name="Student 09").click()
    await expect(page.locator("h1")).to_contain_text("Student 09")


async def test_a_question_that_one_tutor_claims_is_shown_to_the_others_as_claimed(school, console):
    colleague = school.tg.user(4, "Second Tutor")
    school.group.admins.append(colleague)
    card = await school.say(school.student, "/tutor Why do quokkas seem to smile?")
    writing = await school.press(colleague, card, "I'll take it")
    client = await console.client(TUTOR)

    page = (await client.get("/")).text
    assert "quokkas" in page and "Second Tutor is answering" in page and "<textarea" not in page
    assert "Second Tutor is answering" in (await school.whisper(school.tutor, "/pending")).text
    await school.say(colleague, "It is the shape of their jaws.", reply_to=writing)
    assert "quokkas" not in (await client.get("/")).text
