"""The Notices page and its API."""

import html
import re

import pytest

from tests.support.console import PHONE, TUTOR

PAGE = "/classes/telegram:-100/notices"
API = f"/api/v1{PAGE}"


def hidden(page):
    fields = {}
    for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text):
        fields.setdefault(name, []).append(html.unescape(value))
    return fields


@pytest.mark.slow
async def test_a_tutor_schedules_changes_and_follows_a_notice_on_a_phone(school, console):
    for user in (school.tutor, school.student, school.classmate):
        await school.say(user, "/help")
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto(PAGE)
    await page.get_by_label("New notice").fill("<b>Trip</b>\n@everyone")
    await page.get_by_label("Ask for").check()
    await page.get_by_text("Later, or repeating").click()
    await page.get_by_label("Time (").fill("09:00")
    await page.get_by_text("Files", exact=True).click()
    await page.set_input_files(
        "[name=files]", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"x"}
    )
    await page.get_by_role("button", name="Preview").click()
    await page.get_by_text("That time has passed").wait_for()
    await page.get_by_label("Time (").fill("12:00")
    await page.get_by_role("button", name="Preview").click()
    await page.get_by_text("Files: a.txt").wait_for()
    await page.get_by_role("button", name="Schedule it").click()
    await page.get_by_role("link", name="Change").click()
    await page.get_by_text("Change this notice").wait_for()
    await page.get_by_label("Time (").fill("11:00")
    await page.get_by_role("button", name="Preview").click()
    await page.get_by_role("button", name="Schedule it").click()
    await page.get_by_text("The notice is scheduled").wait_for()

    [posted] = await school.skip(hours=1)
    assert "<b>Trip</b>" in posted.text and posted.files == [("file", "a.txt", b"x")]
    assert not posted.notified and not await school.skip(hours=2)
    await school.press(school.student, posted, "Got it")
    await page.goto(PAGE)
    await page.get_by_text("1 of 2 have got it").click()
    assert await page.get_by_text("Not yet: Student B").is_visible()
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


async def test_a_double_tap_posts_once_and_only_to_the_tutors_own_classes(school, console):
    await school.say(school.tutor, "/help")
    await school.say(
        school.tutor, "/help", chat=await school.another_class(-200, "Art", [school.tutor])
    )
    await school.another_class(-300, "Theirs")
    tutor, before = await console.client(TUTOR), len(school.tg.sent)
    shown = await tutor.post(PAGE, data={"text": "Hi", "also": ["telegram:-200", "telegram:-300"]})
    assert "To: Maths, Art<" in shown.text and len(school.tg.sent) == before
    for _ in range(2):
        assert (await tutor.post(PAGE, data=hidden(shown) | {"confirmed": "1"})).status_code == 303
    await school.app.settle()
    assert sorted(each.chat_id for each in school.tg.sent[before:]) == [-200, -100]


async def test_a_program_sets_replaces_and_cancels_one(school, console):
    await school.say(school.tutor, "/help")
    operator = await console.client()
    nightly = {"text": "Hand in", "time": "21:00", "weekdays": [0, 1, 2]}
    for wrong in ({"text": " "}, {"time": None}, {"day": "9999-12-31"}, {"until": "2027-02-01"}):
        assert (await operator.post(API, json=nightly | wrong)).status_code == 422
    assert (await operator.post(API, json=nightly)).json() == {"outcome": "done"}
    [old] = (await operator.get(API)).json()["items"]
    await operator.put(f"{API}/{old['id']}", json=nightly | {"text": "Read"})
    assert [each.text for each in await school.skip(hours=11)] == ["📢 Read"]

    waiting, posted = (await operator.get(API)).json()["items"]
    assert waiting["due_at"] == posted["due_at"] + 24 * 3600
    for notice, status in ((old, 404), (posted, 404), (waiting, 204)):
        assert (await operator.delete(f"{API}/{notice['id']}")).status_code == status
    assert not await school.next_day("21:00")
