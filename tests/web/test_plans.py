import pytest
from playwright.async_api import expect

from tests.support.console import PHONE, TUTOR
from tests.support.school import PLAN

SCRIPT = "<script>alert(1)</script>"
RETITLED = {"day": "2027-03-03", "index": 0, "title": "Workbook page 12", "minutes": 20}


class Desk:
    """A tutor's API client, and the one plan that has been asked for."""

    def __init__(self, school, client):
        self.school, self.client = school, client

    async def ask(self, private=False, request=PLAN, user=None):
        school, user = self.school, user or self.school.student
        if private:
            await school.say(user, "/help")
        card = await (school.whisper if private else school.say)(user, request)
        self.id = (await self.client.get("/api/v1/plans?status=waiting")).json()["items"][0]["id"]
        self.url = f"/api/v1/plans/{self.id}"
        return card

    async def decide(self, action, version=1, **more):
        body = {"action": action, "version": version, **more}
        response = await self.client.post(f"{self.url}/decision", json=body)
        await self.school.app.settle()
        return response

    async def days(self):
        days = (await self.client.get(self.url)).json()["content"]["days"]
        return {day["date"]: day["tasks"] for day in days}

    def said(self, chat_id):
        return "\n".join(each.text for each in self.school.tg.sent if each.chat_id == chat_id)


@pytest.fixture
async def desk(school, console):
    await school.say(school.tutor, "/help")
    return Desk(school, await console.client(TUTOR))


@pytest.mark.slow
async def test_a_plan_from_telegram_is_edited_and_approved_in_the_browser(school, console):
    sent = await school.after(lambda: school.post(school.tg.user(7, SCRIPT), PLAN))
    [card] = [message for message in sent if message.buttons]
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto("/")
    await page.get_by_role("link", name="Review").click()
    await page.wait_for_load_state()
    assert await page.locator("h1").inner_text() == SCRIPT
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    weekdays = page.locator(".months thead th")
    assert await weekdays.evaluate_all(
        """all => all.length > 0 && all.every(cell => {
            const text = document.createRange();
            text.selectNodeContents(cell);
            return text.getClientRects().length === 1;
        })"""
    )
    task, stops = page.locator("#day-2027-03-02 .task").first, []
    for key in ("Tab", "Enter", *["Tab"] * 4):
        await page.keyboard.press(key)
        stops.append(await page.evaluate("document.activeElement.innerText"))
    # By keyboard: past the menu, then the topics, the rubric, the first week and its first task.
    assert stops[0] == "Skip to content"
    await expect(task.locator("summary")).to_be_focused()
    for key, typed in (("Enter", ""), ("Tab", "Workbook <b>12</b>"), ("Tab", "55")):
        await page.keyboard.press(key)
        await page.keyboard.type(typed)
    await page.get_by_role("button", name="Approve with edits").click()
    await page.get_by_role("alert").get_by_text("2027-03-02 takes 85 minutes, over 60").wait_for()
    await expect(task.locator("summary")).to_be_focused()
    await task.get_by_label("Minutes").fill("25")
    await page.get_by_role("button", name="Approve with edits").click()
    await page.get_by_role("status").get_by_text("Approved").wait_for()
    await school.app.settle()
    assert "Tutor approved your plan" in school.tg.sent[-1].text
    assert not card.buttons
    assert "Workbook <b>12</b> (25 min)" in (await school.next_day())[-1].text


async def test_the_first_answer_wins_and_a_stale_page_approves_nothing(school, desk):
    card = await desk.ask()
    await desk.decide("feedback", feedback="45 minutes a day")
    assert not card.buttons
    assert "Minutes a day: 60 → 45" in school.tg.sent[-1].text
    assert "<del>60</del> → <ins>45</ins>" in (await desk.client.get(f"/plans/{desk.id}")).text
    assert (await desk.decide("approve", version=1)).status_code == 409
    await school.press(school.tutor, school.tg.sent[-1], "Reject")
    assert (await desk.decide("approve", version=2)).status_code == 409
    history = (await desk.client.get(f"{desk.url}/versions")).json()["items"]
    assert [(each["status"], each["decided_by"]) for each in history] == [
        ("superseded", None),
        ("rejected", TUTOR),
    ]


async def test_edits_are_checked_and_survive_a_late_approval_in_the_chat(school, desk):
    await desk.ask()
    for edit, problem in [
        ({"day": "2027-03-03", "index": 0, "move_to": "2027-06-07"}, "2027-06-07 is not before"),
        ({"day": "2027-03-01", "title": "More", "minutes": 5}, "2027-03-01 has begun"),
        ({"day": "2027-03-03", "index": 9, "remove": True}, "2027-03-03 has no such task"),
    ]:
        assert problem in (await desk.decide("edit", edits=[edit])).json()["detail"]
    added = {"day": "2027-03-03", "title": "Flash cards", "minutes": 10}
    assert (await desk.decide("edit", edits=[RETITLED, added])).json()["plan"]["version"] == 2
    card = school.tg.sent[-1]
    assert "Tutor edited the tasks on: 2027-03-03" in card.text
    await school.skip(days=3)
    await school.press(school.tutor, card, "Approve")
    days = await desk.days()
    assert min(days) == "2027-03-05"
    assert {"Workbook page 12", "Flash cards"} <= {t["title"] for d in days.values() for t in d}
    assert max(sum(task["minutes"] for task in tasks) for tasks in days.values()) <= 60


async def test_a_private_plan_is_decided_and_stopped_in_private(school, console, desk):
    await school.whisper(school.tutor, "/help")
    await desk.ask(private=True)
    desk.client = await console.client()
    await desk.decide("approve")
    assert "The operator approved your plan" in desk.said(1)
    assert "The operator approved the plan for Student A in the console" in desk.said(3)
    assert (await desk.client.get(f"/plans/{desk.id}/download")).content.startswith(b"PK")
    assert (await desk.client.post(f"{desk.url}/stop")).json()["status"] == "stopped"
    await school.app.settle()
    assert "The operator stopped your plan" in desk.said(1)
    assert "The operator" not in desk.said(-100)
    assert await school.next_day() == []


async def test_a_plan_of_no_class_is_only_the_operators_to_see(school, console, desk):
    tutor, desk.client = desk.client, await console.client()
    await school.whisper(school.classmate, PLAN)
    plan_id = (await desk.client.get("/api/v1/plans")).json()["items"][0]["id"]
    assert (await tutor.get("/api/v1/plans")).json() == {"items": [], "total": 0}
    assert (await tutor.get(f"/plans/{plan_id}")).status_code == 404
    assert "the decision is their own" in (await desk.client.get(f"/plans/{plan_id}")).text


async def test_today_takes_a_reply_and_clears_an_alert(school, desk):
    client = desk.client
    card = await school.say(school.student, "/tutor Why is the sky blue?")
    await school.whisper(school.student, "I want to kill myself")
    today = (await client.get("/")).text
    assert today.index("I want to kill myself") < today.index("Why is the sky blue?")
    [prompt] = (await client.get("/api/v1/prompts")).json()["items"]
    form = {"prompt": prompt["id"], "text": "Rayleigh scattering.", "keep": "1"}
    assert (await client.post("/today/reply", data=form)).status_code == 303
    await school.app.settle()
    assert "Rayleigh scattering." in desk.said(-100)
    assert "Saved as" in desk.said(-100)
    assert not card.buttons
    late = await client.post(f"/api/v1/prompts/{prompt['id']}/answer", json={"text": "Again"})
    assert late.status_code == 409
    alert = today.split('name="alert" value="')[1].split('"')[0]
    await client.post("/today/seen", data={"alert": alert})
    assert "Nothing needs you" in (await client.get("/")).text
    await school.skip(days=8)
    assert "8 days" in (await client.get("/")).text


@pytest.mark.slow
async def test_the_page_and_the_api_show_the_aim_and_each_weekdays_minutes(school, model, console):
    week = [40, 40, 0, 40, 40, 120, 120]
    model.reply = {"minutes": week, "aims": {"calculus": SCRIPT}}
    await school.say(school.tutor, "/help")
    desk = Desk(school, await console.client(TUTOR))
    await desk.ask()

    await desk.decide("feedback", feedback="heavier weekends, since he has a club midweek")

    content = (await desk.client.get(desk.url)).json()["content"]
    assert (content["limits"]["weekday_minutes"], content["aims"]) == (week, {"calculus": SCRIPT})
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto(f"/plans/{desk.id}")
    await expect(page.locator("main")).to_contain_text("40–120")
    for shown in (SCRIPT, "40 min on Mon, Tue, Thu, Fri; 120 min on Sat, Sun"):
        await expect(page.locator("dl.facts").first).to_contain_text(shown)


@pytest.mark.slow
async def test_typed_feedback_is_not_lost_without_a_warning(school, console):
    desk = Desk(school, await console.client())
    await desk.ask()
    page, warnings = await console.page(TUTOR, viewport=PHONE), []
    page.on("dialog", lambda dialog: warnings.append(dialog.message) or dialog.dismiss())
    await page.goto(f"/plans/{desk.id}")
    await page.locator("#feedback").fill("Too much calculus")
    for label in ("Approve", "Reject"):
        await page.get_by_role("button", name=label).click()

    assert ["has not been sent" in each for each in warnings] == [True, True]
    await expect(page.locator("#feedback")).to_have_value("Too much calculus")
    assert (await desk.client.get(desk.url)).json()["status"] == "waiting"
