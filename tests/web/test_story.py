"""A first day with the console, in Chromium, against a real `homeroom serve`."""

import contextlib
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from tests.support.console import Console
from tests.support.fakes.telegram import FakeTelegram

NOTES = b"# Quokkas\n\nA quokka seems to smile because of the shape of its jaw."


@pytest.fixture
async def served(operator):
    async with FakeTelegram() as tg, contextlib.AsyncExitStack() as stack:
        console = Console(None, stack)
        console.url = f"http://127.0.0.1:{operator.settings['port']}"
        yield tg, console
    assert console.errors == []


async def follow(page, name, role="link"):
    """A click returns before the new page's scripts have run, and most pages need theirs."""
    async with page.expect_navigation():
        await page.get_by_role(role, name=name).click()


@pytest.mark.slow
async def test_from_the_first_link_to_a_fork(operator, served, capfd):
    tg, console = served
    student, tutor = tg.user(1, "Student A"), tg.user(3, "Tutor")
    group, exam = tg.group(-100, "Maths", admins=[tutor]), datetime.now(UTC) + timedelta(60)
    await operator.serve(telegram_token=tg.token, telegram_api_url=tg.url, limits="off")
    tg.say(student, f"/plan biology, exam on {exam:%Y-%m-%d}, 60 minutes a day", group)
    page = await console.page(None)
    card = await tg.wait_for(lambda message: "Approve" in message.buttons, timeout=150)

    await page.goto(re.search(r"http\S+/signin\S+", capfd.readouterr().out)[0])
    await follow(page, "Sign in", "button")

    await follow(page, "Materials")
    file = {"name": "Animals.md", "mimeType": "text/plain", "buffer": NOTES}
    await page.get_by_label("Choose files").set_input_files(file)
    await expect(page.locator("#results")).to_contain_text("Added", timeout=30_000)

    await follow(page, "Classroom")
    await page.get_by_label("Message", exact=True).fill("/ask Why does a quokka smile?")
    await page.keyboard.press("Enter")
    await page.get_by_role("log").get_by_text("Source: Animals.md · Quokkas").wait_for()

    await follow(page, "Today")
    await follow(page, "Review")
    task = page.locator("details.task").first
    await task.locator("summary").click()
    await task.get_by_label("Task").fill("Workbook page 12")
    await page.get_by_role("button", name="Approve with edits").click()
    await page.get_by_role("status").get_by_text("Approved").wait_for()
    await tg.wait_for("The operator approved your plan", chat=group)
    await tg.until(lambda: not card.buttons)
    tg.say(student, "/plan show", group)
    await tg.wait_for("Workbook page 12", chat=group)

    await follow(page, "Turns")
    await follow(page, "/plan biology")
    await expect(page.locator("#flow .node.lit").last).to_have_text("await_decision")
    sent = len(tg.sent)
    question = page.get_by_role("textbox", name="Question")
    await question.fill((await question.input_value()).replace("60 minutes", "25 minutes"))
    await page.get_by_role("button", name="Run the fork").click()
    await expect(page.locator("#sandbox")).to_contain_text("25 minutes a day", timeout=30_000)
    await expect(page.locator("#original")).not_to_contain_text("25 minutes a day")

    left_open = await page.context.new_page()
    await left_open.goto("/turns")
    await left_open.wait_for_selector("#live.ok")
    await follow(page, "Account")
    await page.get_by_role("button", name="Sign out", exact=True).click()
    await page.get_by_text("You are signed out").wait_for()
    assert (await page.goto("/turns")).status == 401

    assert await operator.stop() == 0
    assert len(tg.sent) == sent
    assert not re.search("error|failed", operator.log)
