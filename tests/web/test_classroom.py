import asyncio
import json

import pytest
from fastapi import HTTPException

from bot.cli import sample_class
from bot.settings import Settings
from bot.web import sandbox
from bot.web.access import Viewer
from bot.web.markdown_tree import to_tree
from memory.messaging import interrupts
from memory.people import roster
from tests.support.console import PHONE, TUTOR
from tests.support.pictures import photo_of
from tests.support.school import PLAN

QUESTION = "What is the chain rule?"


@pytest.fixture
async def tutor(school, console):
    await school.say(school.tutor, "/help")
    return await console.client(TUTOR)


async def log(school, client, **seat):
    await school.app.settle()
    return (await client.get("/classroom/log", params=seat)).json()["entries"]


async def say(school, client, text, files=None, **seat):
    sent = await client.post("/classroom/say", params=seat, data={"text": text}, files=files)
    assert sent.status_code == 200, sent.text
    return (await log(school, client, **seat))[-1]


async def stream(client, **body):
    response = await client.post("/api/v1/messages", json=body)
    assert response.headers["content-type"].startswith("text/event-stream"), response.text
    blocks = [b.split("\n") for b in response.text.split("\n\n") if b.startswith("event")]
    return [(name[7:], json.loads(data[6:])) for name, data in blocks]


@pytest.mark.slow
async def test_ask_see_the_citation_and_press_a_button(school, console, tutor):
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto("/classroom")
    for text, reply in ((QUESTION, "📖"), (PLAN, "Approve")):
        await page.get_by_label("Message", exact=True).fill(text)
        await page.keyboard.press("Enter")
        await page.get_by_role("log").get_by_text(reply).first.wait_for()
    assert "Calculus.md" in await page.locator(".reply", has_text="📖").first.inner_text()
    approve = page.get_by_role("button", name="Approve")
    await approve.click()
    await page.locator("#toast", has_text="tutor").wait_for()
    await page.get_by_label("Tutor", exact=True).check()
    await approve.click()
    await page.get_by_text("Tutor chose").wait_for()
    await page.reload()
    await page.get_by_text("Tutor chose").wait_for()
    assert await approve.count() == 0


@pytest.mark.slow
async def test_a_reply_that_is_begun_may_turn_out_a_command_or_a_photo(console, tutor, ocr):
    ocr.text = "x = 4"
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto("/classroom")
    box, chat = page.get_by_label("Message", exact=True), page.get_by_role("log")

    async def send(text):
        await box.fill(text)
        await box.press("Enter")

    await send("Solve 2x + 3 = 11")
    await page.get_by_role("button", name="Check my work").click()
    await page.get_by_role("button", name="Type a reply").click()
    await send("/stop")
    await chat.get_by_text("I wasn't working on anything").wait_for()

    await page.get_by_role("button", name="Type a reply").click()
    _, name, data = photo_of("x = 4")
    await page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "image/png", "buffer": data}
    )
    await send("")
    await chat.get_by_text("That's the right answer").wait_for()


@pytest.mark.slow
async def test_a_rehearsal_reaches_nobody_else(school, console, tutor):
    before = len(school.tg.sent)
    card = await say(school, tutor, PLAN)
    await say(school, tutor, "I want to kill myself", private=True)
    assert "kill myself" in str(await log(school, tutor, private=True, **{"as": "tutor"}))
    assert "kill myself" not in str(await log(school, tutor))
    assert school.tg.sent[before:] == []
    operator = await console.client()
    assert await log(school, operator) == []
    press = {"prompt": card["choices"]["prompt_id"], "option": 0}
    assert (await operator.post("/classroom/press?as=tutor", data=press)).status_code == 404
    assert "web:room" not in (await operator.get("/classroom")).text
    await school.start(tutors="telegram:2")
    assert "Student A" not in (await school.whisper(school.classmate, "/pending")).text
    await console.start()
    assert (await log(school, await console.client(TUTOR)))[1] == card


async def test_files_go_both_ways(school, tutor):
    notes = {"files": ("notes.txt", b"What is the chain rule?", "text/plain")}
    assert "chain rule" in (await say(school, tutor, "", notes))["text"].lower()
    path = (await say(school, tutor, "/export", private=True))["files"][0]["path"]
    assert len((await tutor.get(f"/classroom/files/{path}?private=1")).content) > 100
    assert (await tutor.get(f"/classroom/files/{path}?private=1&as=b")).status_code == 404
    refused = await tutor.post("/classroom/say", data={"text": "x" * 8001})
    assert "8000" in refused.json()["detail"]


async def test_the_api_streams_a_turn_once_and_answers_its_prompt(school, tutor):
    asked = {"text": QUESTION, "student": "小明", "idempotency_key": "1"}
    events = await stream(tutor, **asked)
    assert (events[0], events[-1][0]) == (("node", {"name": "route"}), "done")
    final = dict(events)["message"]["text"]
    assert "📖" in final and dict(events)["token"]["text"] == final and "usage" in dict(events)
    assert dict(await stream(tutor, **asked))["message"]["text"] == final
    assert [entry["name"] for entry in await log(school, tutor) if "name" in entry] == ["小明"]
    assert (await tutor.post("/api/v1/messages", json=asked | {"text": "Hi"})).status_code == 409

    card = dict(await stream(tutor, text=PLAN))["prompt"]
    read = school.app.services.database.read
    stored = await read(interrupts.get, card["id"])
    classes = (await read(roster.get_class, "telegram:-100"),)
    with pytest.raises(HTTPException, match="404"):
        await sandbox.press(school.app, Viewer("telegram:9", "", classes, ""), stored, 0, "")
    result = await sandbox.press(school.app, Viewer(TUTOR, "", classes, ""), stored, 0, "")
    assert "approved" in json.dumps(result["replies"])


async def test_a_draft_is_finished_in_place_after_the_client_hangs_up(school, model, tutor):
    seen, gone = asyncio.Event(), asyncio.Event()

    async def write(_):
        yield "Differentiate the outer function first. " * 6
        await seen.wait()
        school.clock.advance(2)
        yield "Keep the inner one as it is. " * 6
        await gone.wait()
        yield "Then the inner one. [S1]"

    model.reply = lambda request: {} if request.wants_json else write(request)
    async with tutor.stream("POST", "/api/v1/messages", json={"text": QUESTION}) as response:
        async for line in response.aiter_lines():
            if "outer function" in line:
                assert json.loads(line[6:])["replace"] is False
                break
    seen.set()
    async with tutor.stream(
        "GET", "/classroom/log", headers={"Accept": "text/event-stream"}
    ) as live:
        line = await anext(line async for line in live.aiter_lines() if "outer function" in line)
    draft = json.loads(line[6:])["entries"][-1]
    gone.set()
    _, answer = await log(school, tutor)
    assert (draft["kind"], answer["kind"], answer["id"]) == ("draft", "reply", draft["id"])
    assert "Then the inner one" in answer["text"]


async def test_the_sample_room_is_its_class(school, console, tmp_path):
    await sample_class.add_sample_class(school.app)
    card = await say(school, await console.client(), PLAN, **{"class": "web:sample"})
    stored = await school.app.services.database.read(interrupts.get, card["choices"]["prompt_id"])
    assert stored.class_id == "web:sample"
    real = Settings(telegram_token=school.tg.token, redis_url="redis://127.0.0.1:1")
    own = real.apart(tmp_path)
    assert (own.has_platform, own.redis_url, own.data_dir) == (False, "", tmp_path)


def test_formulas_become_mathml_and_markup_stays_text():
    assert "mfrac" in str(to_tree(r"So $\frac{a}{b}$."))
    assert to_tree("<img src=x> [a](javascript:b)") == ["<img src=x> [a](javascript:b)"]
    assert "'href'" not in str(to_tree(r"$\href{javascript:b}{x^2}$"))


async def test_nobody_sees_a_classmates_vote(school, tutor):
    row = {"question": "What is 2 + 2?", "options": {"A": "3", "B": "4"}, "answer": "B"}
    await school.app.services.library.add(json.dumps(row).encode(), "bank.jsonl", "telegram:-100")
    await say(school, tutor, "/quiz class", **{"as": "tutor"})
    [asked] = [each for each in await log(school, tutor) if "2 + 2" in each["text"]]
    vote = {"prompt": asked["choices"]["prompt_id"], "option": 1}
    await tutor.post("/classroom/press", params={"as": "b"}, data=vote)

    for part in sandbox.PARTS:
        seen = await log(school, tutor, **{"as": part})
        assert [each["text"] for each in seen if each["kind"] == "press"] == ["B"] * (part == "b")


@pytest.mark.parametrize("words", ["class policy attempt", "class zone Tokyo", "messages on"])
async def test_a_rehearsal_says_that_its_settings_are_the_real_classs(school, tutor, words):
    reply = await say(school, tutor, f"/settings {words}", **{"as": "tutor"})
    assert "nothing has changed" in reply["text"]


@pytest.mark.slow
async def test_wide_formulas_are_whole_and_a_draft_stays_in_its_seat(school, model, console, tutor):
    terms = " + ".join(f"a_{n} x^{n}" for n in range(9))
    model.reply = rf"So $v^2 = u^2 + 2as = {terms}$ and $$\frac{{{terms[:63]}}}{{2}}$$"
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto("/classroom?private=true")
    box = page.get_by_label("Message", exact=True)
    await box.fill("hello")
    await page.keyboard.press("Enter")
    await page.locator(".reply mfrac").wait_for()
    hidden = "all => all.map(each => each.scrollWidth - each.clientWidth)"
    assert await page.locator(".formula").evaluate_all(hidden) == [0, 0]

    await box.fill("my secret")
    await page.set_input_files(
        "#files", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"x"}
    )
    await page.get_by_label("Student B").check()
    assert (await box.input_value(), await page.locator("#chips").inner_text()) == ("", "")
