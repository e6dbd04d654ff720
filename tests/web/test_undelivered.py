"""What the console and the API say of messages that the platform refused."""

import re

import pytest

from tests.support.console import PHONE, TUTOR
from tests.support.refusals import block, muting, refusing
from tests.support.school import PLAN

QUESTION = "Why do quokkas seem to smile?"
REPLY = "It is the shape of their jaws."


@pytest.fixture
async def tutor(school, console):
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "hello")
    return await console.client(TUTOR)


async def open_questions(client):
    return (await client.get("/api/v1/prompts")).json()["items"]


async def ask(school, client):
    await school.whisper(school.student, f"/tutor {QUESTION}")
    return (await open_questions(client))[0]["id"]


async def not_delivered(client):
    """That section of Today, or "" if there is none."""
    found = re.search(r'id="undelivered".*?</section>', (await client.get("/")).text, re.S)
    return found[0] if found else ""


async def dismiss(client, section):
    form = dict(re.findall(r'name="(line|up_to)" value="(.*?)"', section)[:2])
    return (await client.post("/today/dismiss", data=form)).status_code


@pytest.mark.slow
async def test_a_refused_reply_stays_in_its_box_until_it_is_reworded_and_arrives(
    school, console, tutor
):
    await ask(school, tutor)
    page = await console.page(TUTOR, viewport=PHONE)
    await page.goto("/")
    box = page.get_by_label("Your reply, sent in private")
    with refusing(school.tg, "jaws"):
        await box.fill(REPLY)
        await page.get_by_role("button", name="Send reply").click()
        await page.get_by_role("alert").get_by_text("the platform refused it").wait_for()
    await page.goto("/")
    assert await box.input_value() == REPLY
    assert "Student A" in await page.locator("#undelivered").inner_text()
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    await box.fill("It is the shape of their mouths.")
    await page.get_by_role("button", name="Send reply").click()
    await page.get_by_text("Your reply was delivered.").wait_for()
    await school.tg.wait_for("their mouths", chat=school.student)
    assert await page.locator("#questions, #undelivered").count() == 0


async def test_a_reply_to_a_student_who_blocked_the_bot_waits_with_its_question(school, tutor):
    prompt = await ask(school, tutor)
    with block(school.student):
        posted = await tutor.post("/today/reply", data={"prompt": prompt, "text": REPLY})
        page = (await tutor.get(posted.headers["location"])).text
        await school.app.settle()
    assert ("has not been delivered" in page, QUESTION in page) == (True, True)
    assert "send it a private message" in await not_delivered(tutor)
    [question] = await open_questions(tutor)
    assert (question["id"], question["undelivered_reply"]) == (prompt, REPLY)

    await school.whisper(school.student, "hello")
    await school.tg.wait_for(REPLY, chat=school.student)
    assert (await open_questions(tutor), await not_delivered(tutor)) == ([], "")


async def test_the_api_says_how_far_a_reply_has_got(school, tutor, monkeypatch):
    url = f"/api/v1/prompts/{await ask(school, tutor)}/answer"
    with refusing(school.tg, "jaws"):
        refused = await tutor.post(url, json={"text": REPLY})
    assert (refused.status_code, "still open" in refused.text) == (409, True)

    # The platform is slow, and refuses the reply only after the request has been answered.
    monkeypatch.setattr("bot.web.follow_delivery.DELIVERY_SECONDS", 0)
    await school.app.settle()
    school.app.delivery.may_send = lambda: False
    slow = (await tutor.post(url, json={"text": REPLY})).json()
    assert (slow["outcome"], slow["delivery"]) == ("pending", "sending")
    with refusing(school.tg, "jaws"):
        school.app.delivery.may_send = lambda: True
        sent = await school.skip(seconds=2)
    assert any("Your reply has not reached Student A" in message.text for message in sent)

    monkeypatch.undo()
    done = (await tutor.post(url, json={"text": REPLY})).json()
    assert (done["outcome"], done["delivery"]) == ("done", "delivered")
    assert await open_questions(tutor) == []


@pytest.mark.parametrize("action", ["approve", "reject"])
async def test_a_decision_is_called_announced_only_once_it_was(school, tutor, action):
    await school.say(school.student, PLAN)
    [plan] = (await tutor.get("/api/v1/plans")).json()["items"]
    url, page = f"/api/v1/plans/{plan['id']}", f"/plans/{plan['id']}?done={action}"
    with muting(school.tg, school.group):
        answer = await tutor.post(f"{url}/decision", json={"action": action, "version": 1})
        await school.app.settle()
    shown = (await tutor.get(page)).text
    assert "waiting" in re.findall(r'"delivery": ?"(\w+)"', answer.text)
    assert ("has not been told" in shown, "announced" in shown) == (True, False)
    assert "can't post in Maths" in school.tg.sent[-1].text
    assert "removed or muted" in await not_delivered(tutor)

    await school.say(school.student, "hello")
    assert "announced in the chat" in (await tutor.get(page)).text
    assert (await tutor.get(url)).json()["delivery"] == "delivered"


async def test_a_stop_that_the_platform_refuses_is_not_called_announced(school, tutor):
    await school.approved_plan()
    [plan] = (await tutor.get("/api/v1/plans")).json()["items"]
    with refusing(school.tg, "stopped your plan"):
        await tutor.post(f"/api/v1/plans/{plan['id']}/stop")
    shown = (await tutor.get(f"/plans/{plan['id']}?done=stop")).text
    assert ("tell them yourself" in shown, "announced" in shown) == (True, False)


async def test_tutors_see_their_own_classes_and_none_of_a_private_messages_words(
    school, console, tutor
):
    outsider = school.tg.user(9, "Outsider")
    art = await school.another_class(-200, "Art", [outsider])
    await school.say(outsider, "/help", chat=art)
    await school.whisper(school.student, "/remind in 1 hour zqsecret")
    school.tg.fail_next("sendMessage", 400, "Bad Request: zqsecret is not allowed")
    await school.skip(hours=1, seconds=1)
    section, other = await not_delivered(tutor), await console.client("telegram:9")
    assert ("Student A" in section, "Reminder" in section) == (True, True)
    assert "zqsecret" not in section + await not_delivered(await console.client())
    assert await not_delivered(other) == ""

    assert await dismiss(other, section) == 404
    assert "Student A" in await not_delivered(tutor)
    await dismiss(tutor, section)
    assert await not_delivered(tutor) == ""


async def test_a_whole_classs_refusals_are_one_line_and_a_later_one_is_not_dismissed(school, tutor):
    with muting(school.tg, school.group):
        # All are asked first: a message that comes after a refusal withdraws the repeated replies.
        school.app.delivery.may_send = lambda: False
        for number in range(12):
            school.post(school.tg.user(20 + number, f"Pupil {number}"), "/help")
        await school.tg.confirmed()
        await school.app.dispatcher.tasks.idle()
        school.app.delivery.may_send = lambda: True
        await school.skip(seconds=2)
        section = await not_delivered(tutor)
        await school.after(lambda: school.post(school.classmate, "/help"))
    assert (section.count("<li>"), "4 more" in section) == (1, True)
    await dismiss(tutor, section)
    left = await not_delivered(tutor)
    assert ("Student B" in left, "Pupil" in left) == (True, False)


async def test_an_alert_that_reached_no_tutor_is_shown_until_it_does(school, console):
    await school.say(school.student, "hello")
    await school.whisper(school.student, "I want to kill myself")
    tutor, operator = await console.client(TUTOR), await console.client()
    for client in (tutor, operator):
        section = await not_delivered(client)
        assert ("Care alert" in section, "kill" in section) == (True, False)
    await school.whisper(school.tutor, "hello")
    assert await not_delivered(operator) == ""


async def test_what_is_withdrawn_from_a_former_tutor_is_no_refusal(school, console):
    await school.say(school.student, "hello")
    await school.whisper(school.student, "I want to kill myself")
    school.group.admins[:] = [school.tg.user(4, "Other tutor")]
    await school.skip(minutes=2)
    sent = await school.after(lambda: school.tg.say(school.tutor, "hello"))
    assert not any("Student A" in message.text for message in sent)
    assert "Care alert" not in await not_delivered(await console.client())


async def test_help_lines_that_did_not_arrive_come_first(school, tutor):
    with block(school.student):
        await school.after(lambda: school.tg.say(school.student, "What is momentum?"))
        await school.after(lambda: school.tg.say(school.student, "I want to kill myself"))
    first, second = (await not_delivered(tutor)).split("<li>")[1:]
    assert ("reach them yourself now" in first, "Student A" in first) == (True, True)
    assert "answer" in second


async def test_the_operators_reply_that_waited_and_is_then_refused_is_shown(school, console, tutor):
    operator = await console.client()
    url = f"/api/v1/prompts/{await ask(school, tutor)}/answer"
    with block(school.student):
        assert (await operator.post(url, json={"text": REPLY})).json()["delivery"] == "waiting"
        await school.app.settle()
    with refusing(school.tg, "jaws"):
        await school.whisper(school.student, "hello")
    assert "Will not arrive" in await not_delivered(operator)
    assert "An earlier reply did not reach the student" in (await operator.get("/")).text
    assert any("No tutor has answered" in each.text for each in await school.skip(days=8))
