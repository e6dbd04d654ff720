"""Approving many plans, and editing running ones, in the console and through the API."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.support.cards import HEAVY, ROUTINE, approved, ask, multiply, records
from tests.support.console import PHONE, TUTOR
from tests.support.scripting import live

pytestmark = pytest.mark.slow
WORDS = "Workbook page 12, questions 1 to 4"
EDIT = {"day": "2027-03-02", "index": 0, "detail": WORDS}


async def waiting(client):
    items = (await client.get("/api/v1/prompts")).json()["items"]
    return [{"id": each["plan_id"], "version": each["version"]} for each in items], items


async def decide(client, plan_id, action, version=1, **more):
    body = {"action": action, "version": version, **more}
    return await client.post(f"/api/v1/plans/{plan_id}/decision", json=body)


async def test_thirty_routine_plans_take_two_taps_and_one_that_changed_is_named(school, console):
    [ann], _ = await ask(school, ["Ann"])
    await multiply(school, 30)
    await ask(school, ["Cy"], HEAVY, first=200)
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto("/")
    await expect(page.locator("li", has_text="Cy")).to_contain_text("a heavy load")
    await school.say(ann, "/plan change 45 minutes a day")
    before = len(school.tg.sent)

    page.once("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Approve routine plans (31)").click()

    await expect(page.locator("#changed")).to_contain_text("Ann")
    await school.app.settle()
    found = await records(school)
    assert await approved(school) == found.keys() - {"Ann", "Cy"}
    assert found["Pupil 29"] == [(1, "approved", TUTOR)]
    [notice] = school.tg.sent[before:]
    assert len(notice.notified) == 30


async def test_the_api_decides_exact_versions_once_and_only_in_ones_own_class(school, console):
    await ask(school, ["Ann", "Bo"])
    await school.say(school.tutor, "/plan class mechanics, exam on 2027-03-22, 20 minutes a day")
    outsider = school.tg.user(9, "Outsider")
    await school.say(outsider, "/help", chat=await school.another_class(-200, "Art", [outsider]))
    client, other = await console.client(TUTOR), await console.client("telegram:9")
    seen, items = await waiting(client)
    assert [(each["routine"], each["reasons"]) for each in items[1:]] == [
        (True, []),
        (False, ["class"]),
    ]

    async def results(sender, plans):
        body = {"action": "approve", "plans": plans}
        answer = await sender.post("/api/v1/plans/decisions", json=body)
        return [each["result"] for each in answer.json()["results"]]

    assert await results(other, seen) == ["not_found"] * 3
    assert await approved(school) == set()
    before = len(school.tg.sent)
    twice = await asyncio.gather(results(client, seen[:2]), results(client, seen[:2]))
    await school.app.settle()
    assert twice == [["approved"] * 2] * 2 and len(school.tg.sent) == before + 1
    assert await results(await console.client(), seen) == ["decided", "decided", "approved"]


async def test_a_tutor_edits_a_running_plan_and_its_student_is_told(school, console):
    await school.approved_plan(ROUTINE)
    [saved], page = await live(school), await console.page(TUTOR, viewport=PHONE)
    await page.goto(f"/plans/{saved.id}")
    task = page.locator("#day-2027-03-02 .task").first
    await task.locator("summary").click()
    await task.get_by_label("Instruction").fill(WORDS)
    await page.get_by_role("button", name="Save").click()

    await expect(page.get_by_role("status")).to_contain_text("in force")
    told = await school.tg.wait_for("Tutor edited your plan")
    assert told.notified == [school.student.id] and "2027-03-02" in told.text
    assert (await records(school))["Student A"][-1] == (2, "approved", TUTOR)
    assert WORDS in "".join(message.text for message in await school.next_day())


async def test_an_edit_to_a_running_plan_is_refused_if_stale_past_or_too_long(school, console):
    await school.approved_plan(ROUTINE)
    [saved], client = await live(school), await console.client(TUTOR)
    for edit, version, status in [
        (EDIT, 2, 409),
        (EDIT | {"was": "Another task"}, 1, 409),
        (EDIT | {"day": "2027-03-01"}, 1, 422),
        (EDIT | {"minutes": 300}, 1, 422),
    ]:
        assert (await decide(client, saved.id, "edit", version, edits=[edit])).status_code == status
    assert await live(school) == [saved]
    await school.say(school.student, "/pause")
    paused = (await decide(client, saved.id, "edit", edits=[EDIT])).json()["plan"]
    assert (paused["status"], paused["version"], paused["delivery"]) == ("paused", 2, "delivered")


async def test_feedback_on_a_running_plan_waits_keeps_edits_or_says_nothing_changed(
    school, console
):
    await school.approved_plan(ROUTINE)
    [saved], client = await live(school), await console.client(TUTOR)
    await decide(client, saved.id, "edit", edits=[EDIT])

    same = (await decide(client, saved.id, "feedback", 2, feedback="30 minutes a day")).json()
    assert "Nothing changed" in same["unchanged"][0] and same["plan"]["latest_version"] == 2
    assert "No new version" in (await client.get(f"/plans/{saved.id}?done=feedback")).text
    more = (await decide(client, saved.id, "feedback", 2, feedback="45 minutes a day")).json()
    assert more["unchanged"] == [] and more["plan"]["awaits_decision"]
    same = (await decide(client, saved.id, "feedback", 3, feedback="45 minutes a day")).json()
    assert same["unchanged"] and same["plan"]["latest_version"] == 3

    content = (await decide(client, saved.id, "approve", 3)).json()["plan"]["content"]
    assert content["limits"]["minutes"] == 45
    assert WORDS in [task["detail"] for task in content["days"][0]["tasks"]]


@pytest.mark.parametrize("who", [TUTOR, "operator"])
async def test_a_class_plan_is_one_row_that_is_edited_changed_and_stopped(school, console, who):
    for student in (school.student, school.classmate):
        await school.say(student, "hello")
    await school.approved_plan(ROUTINE.replace("/plan", "/plan class"), school.tutor)
    client, plan_id = await console.client(who), (await live(school))[0].copy_of
    for tab in ("", "active"):
        listed = (await client.get(f"/plans?show={tab}")).text
        assert listed.count('href="/plans/') == 1 and plan_id in listed
    assert "Student B" in (await client.get(f"/plans/{plan_id}")).text
    before = len(school.tg.sent)

    assert (await decide(client, plan_id, "edit", edits=[EDIT])).status_code == 200
    assert len(school.tg.sent) == before + 1
    await decide(client, plan_id, "feedback", 2, feedback="45 minutes a day")
    await decide(client, plan_id, "approve", 3)
    for person in ("telegram:1", "telegram:2"):
        [copy] = await live(school, person)
        assert copy.plan["limits"]["minutes"] == 45
        assert WORDS in [task.get("detail") for task in copy.plan["days"][0]["tasks"]]

    await client.post(f"/plans/{plan_id}/stop")
    await school.tg.wait_for("stopped the class plan")
    assert await live(school) == [] and await school.next_day() == []
