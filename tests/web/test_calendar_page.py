"""A class's Calendar page, and the same through the API."""

import pytest

from tests.scenarios.school_year.test_class_calendar import minutes, older_plan
from tests.support.console import PHONE, TUTOR

PAGE, API = "/classes/telegram:-100/calendar", "/api/v1/classes/telegram:-100/calendar"
SPORTS = {"kind": "holiday", "first": "2027-03-10", "name": "<b>Sports</b>"}

pytestmark = pytest.mark.slow


def news(school):
    return [each.text for each in school.tg.sent if "calendar has changed" in each.text]


async def test_a_tutor_on_a_phone_adds_a_holiday_and_calls_one_off(school, console):
    await older_plan(school, days=60)
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto(console.url + PAGE)
    await page.get_by_label("First day").fill("2027-03-10")
    await page.get_by_label("Name, if any").fill("<b>Sports</b>")
    await page.locator("#add").get_by_role("button").click()
    await page.get_by_role("button", name="Back").click()
    assert await page.get_by_label("Name, if any").input_value() == "<b>Sports</b>"
    assert "03-10" in await minutes(school)

    await page.locator("#add").get_by_role("button").click()
    await page.get_by_role("button", name="Save and tell the group").click()
    await page.get_by_text("<b>Sports</b>").wait_for()
    await page.get_by_role("button", name="Call off 2027-04-03").click()
    await page.get_by_role("button", name="Save and tell the group").click()
    await page.get_by_role("button", name="Restore 2027-04-03").wait_for()
    await school.app.settle()

    days = await minutes(school)
    assert "03-10" not in days and "04-05" in days
    assert len(news(school)) == 2 and "holiday (<b>Sports</b>)" in news(school)[0]
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert console.errors == []


async def test_two_tutors_changes_both_stay_and_a_second_tap_tells_nobody(school, console):
    await older_plan(school)
    one, other = await console.client(TUTOR), await console.client()
    await one.post(PAGE, data=SPORTS)
    await other.post(PAGE, data={"kind": "makeup", "first": "2027-03-13", "confirmed": 1})
    for _ in range(2):
        await one.post(PAGE, data={**SPORTS, "confirmed": 1})
    await school.app.settle()

    entries = (await one.get(API)).json()["entries"]
    assert [(each["kind"], each["first"]) for each in entries[:2]] == [
        ("holiday", "2027-03-10"),
        ("makeup", "2027-03-13"),
    ]
    assert len(news(school)) == 2


async def test_the_api_previews_changes_and_explains_refusals(school, console):
    await older_plan(school)
    client = await console.client(TUTOR)
    preview = await client.patch(API, json={"edits": [SPORTS], "preview": True})
    assert preview.json()["plans_moved"] == 1 and "03-10" in await minutes(school)
    changed = (await client.patch(API, json={"edits": [SPORTS], "region": "Scotland"})).json()
    assert changed["region"] == "GB-SCT" and not {"03-10", "03-26"} & set(await minutes(school))

    for body, why in [
        ({"region": "Atlantis"}, "no public holidays"),
        ({"edits": [{**SPORTS, "last": "2027-03-01"}]}, "before the first"),
        ({"edits": [{**SPORTS, "first": "0001-01-01", "last": "2027-03-10"}]}, "at once"),
        ({"edits": [{**SPORTS, "first": "9999-12-31"}]}, "too far"),
        ({"edits": [{"kind": "remove", "first": "2027-03-26"}]}, "No tutor's entry"),
    ]:
        refused = await client.patch(API, json=body)
        assert refused.status_code == 422 and why in refused.json()["detail"]
    assert (await client.post(PAGE, data={**SPORTS, "first": "soon"})).status_code == 400
