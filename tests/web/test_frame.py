"""What every page has: navigation that fits a phone, and forms that lose and repeat nothing."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.support.console import PHONE, TUTOR
from tests.web.test_story import follow

# The links that can be seen, but are cut off by the screen's edge or lie on another.
MISPLACED = """(selector) => {
  const shown = [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const boxes = shown.map((each) => each.getBoundingClientRect());
  const overlap = (a, b) => a !== b && a.left < b.right - 1 && b.left < a.right - 1
    && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  return shown.filter((each, at) => boxes[at].right > innerWidth || boxes[at].left < 0
    || each.scrollWidth > each.clientWidth + 1
    || boxes.some((other) => overlap(boxes[at], other))).map((each) => each.textContent);
}"""


def hidden_fields(html, action):
    form = re.search(rf'action="{action}".*?</form>', html, re.DOTALL)[0]
    return dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form))


@pytest.mark.slow
async def test_the_navigation_fits_a_phone_and_folds_away_when_text_is_large(school, console):
    await school.say(school.student, "/help")
    for who, locale in ((TUTOR, "zh-CN"), ("operator", "en")):
        page = await console.page(who, viewport=PHONE, locale=locale)
        await page.goto("/classes")
        assert await page.evaluate(MISPLACED, ".rail a, .rail button, .sections a") == []
        assert (await page.locator(".rail").bounding_box())["height"] < 100

        await page.evaluate("document.documentElement.style.fontSize = '200%'")
        tabs = await page.locator(".sections").bounding_box()
        assert tabs["y"] + tabs["height"] < PHONE["height"] / 3
        await page.locator(".menu summary").click()
        await expect(page.locator(".rail [href='/account']")).to_be_visible()
        assert await page.evaluate(MISPLACED, ".rail a, .rail button, .rail summary") == []
    await page.goto("/classroom")
    await page.evaluate("document.documentElement.style.fontSize = '200%'")
    assert await page.evaluate(MISPLACED, ".switch label") == []
    assert (await page.locator("#scroller").bounding_box())["y"] < PHONE["height"] / 4


async def test_a_form_that_arrives_twice_is_carried_out_once(school, console):
    client = await console.client()
    form = hidden_fields((await client.get("/account")).text, "/account/tokens") | {"label": "zq"}
    first, second = await asyncio.gather(*(client.post("/account/tokens", data=form) for _ in "12"))
    later = await client.post("/account/tokens", data=form)

    assert first.text == second.text == later.text
    assert later.headers["cache-control"] == "no-store"
    page = (await client.get("/account")).text
    assert page.count("/revoke") == 2  # With the client's own.
    stranger = await console.client(None)
    assert (await stranger.post("/account/tokens", data=form)).status_code == 401
    fresh = hidden_fields(page, "/account/tokens") | {"label": "zq"}
    assert (await client.post("/account/tokens", data=fresh)).text.count("/revoke") == 3
    huge = await client.post("/account/tokens", data=fresh | {"label": "z" * 2**20})
    assert huge.status_code == 413


@pytest.mark.slow
async def test_sending_one_reply_keeps_the_others_and_a_second_tap_sends_nothing(school, console):
    for student in (school.student, school.classmate, school.tg.user(4, "Student C")):
        await school.say(student, "/tutor Why is the sky blue?")
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto("/")
    boxes = page.locator("[action='/today/reply'] textarea")
    for at, words in enumerate(("Scattering.", "Look at page 4.", "Ask me on Monday.")):
        await boxes.nth(at).fill(words)
    # Another tutor answers the third in the meantime.
    third = await page.locator("[name=prompt]").last.input_value()
    await (await console.client()).post("/today/reply", data={"prompt": third, "text": "Done"})

    async with page.expect_navigation():
        stopped = await boxes.first.evaluate("""({form}) => {
          const stopped = [];
          addEventListener("submit", (event) => stopped.push(event.defaultPrevented));
          form.requestSubmit();
          form.requestSubmit();
          return stopped;
        }""")

    assert stopped == [False, True]
    await expect(boxes).to_have_value("Look at page 4.")
    await expect(page.get_by_text("its box is gone")).to_contain_text("Ask me on Monday.")
    await follow(page, "Plans")
    await follow(page, "Today")
    await expect(boxes).to_have_value("Look at page 4.")
    await expect(page.get_by_text("has not been sent")).to_be_visible()


async def test_a_double_tap_burns_no_link_and_loses_no_reply(school, console):
    await school.say(school.student, "/tutor Why is the sky blue?")
    phone = await console.client(None)
    link = await phone.get("/signin", params={"code": await console.secret("link", TUTOR)})
    form = hidden_fields(link.text, "/signin")
    taps = await asyncio.gather(*(phone.post("/signin", data=form) for _ in "12"))
    # By now the browser has its session, and so other cookies.
    taps.append(await phone.post("/signin", data=form))
    assert [tap.status_code for tap in taps] == [303] * 3

    form = hidden_fields((await phone.get("/")).text, "/today/reply") | {"text": "Scattering."}
    first, second = await asyncio.gather(*(phone.post("/today/reply", data=form) for _ in "12"))
    assert first.status_code == 303 and first.headers["location"] == second.headers["location"]
    await school.app.settle()
    assert sum("Scattering." in each.text for each in school.tg.sent) == 1
