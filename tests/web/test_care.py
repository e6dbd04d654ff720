"""Alerts and weak signals as a tutor sees them in the console."""

import pytest
from playwright.async_api import expect

from memory.learner import alerts
from tests.scenarios.care.test_care import CLASS, CRISIS, enrol
from tests.scenarios.care.test_every_path import WEAK
from tests.support.console import PHONE, TUTOR


@pytest.mark.slow
async def test_who_saw_an_alert_is_kept_and_can_be_undone(school, console):
    await enrol(school)
    twin = school.tg.user(8, "Student A")
    await school.say(twin, "What is momentum?")
    await school.whisper(twin, CRISIS)
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto("/")
    for words in ("telegram:8", "2 people in the class", "What is momentum?", CRISIS):
        await expect(page.locator("#alerts")).to_contain_text(words)
    await page.get_by_role("button", name="Mark as seen").click()
    await expect(page.locator("#seen")).to_contain_text("Seen by Tutor, 2027-03-01 10:00")
    await expect(page.locator("#alerts")).to_have_count(0)

    await school.skip(hours=1)
    other = await console.page()
    await other.goto("/alerts")
    await expect(other.locator("main")).to_contain_text(CRISIS)
    await other.get_by_role("button", name="Undo").click()
    for words in ("Seen by Tutor", "Opened again by the operator, 2027-03-01 11:00"):
        await expect(other.locator("#alerts")).to_contain_text(words)


@pytest.mark.slow
async def test_a_weak_signal_shows_a_name_and_no_words_until_it_is_cleared(school, console):
    await enrol(school)
    await school.say(school.tg.user(8, "Student A"), "/help")
    await school.say(school.student, WEAK)
    page = await console.page(TUTOR)
    await page.goto("/")
    await expect(page.locator("#weak")).to_contain_text("telegram:1")
    assert "worthless" not in await page.content()
    await school.skip(minutes=1)
    await school.whisper(school.student, WEAK)
    # The second came after the page was shown, so it stays.
    for left in (1, 0):
        await page.get_by_role("button", name="Clear").click()
        await expect(page.locator("#weak")).to_have_count(left)


async def test_a_weak_signal_goes_after_a_week(school, console):
    await enrol(school)
    await school.whisper(school.student, WEAK)
    assert 'id="weak"' in (await (await console.client()).get("/")).text
    await school.skip(days=7, minutes=1)
    assert 'id="weak"' not in (await (await console.client()).get("/")).text


async def test_a_tutor_who_is_erased_is_no_longer_named_on_an_alert(school, console):
    await enrol(school)
    await school.whisper(school.student, CRISIS)
    database, tutor = school.app.services.database, await console.client(TUTOR)
    [alert] = await database.read(alerts.open_in, [CLASS])
    await tutor.post("/today/seen", data={"alert": alert.id})
    await school.whisper(school.tutor, "/forget")
    await school.whisper(school.tutor, "Confirm")
    assert "Seen by a former tutor" in (await (await console.client()).get("/alerts")).text
