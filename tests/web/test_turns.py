import asyncio
import html
import json
import re
import socket
import zlib

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from playwright.async_api import expect
from sqlalchemy import select

from bot.evals import faithfulness
from bot.settings import Settings
from graph.retrieval import sources
from memory.messaging import traces
from memory.privacy import ownership
from tests.support.coaching import JACKET, coach, script
from tests.support.console import TUTOR
from tests.support.school import PLAN

QUESTION = "What is the chain rule?"


async def stored(school):
    return await school.app.services.database.read(traces.recent, "", "", 100)


async def latest(school, node):
    return next(f"/turns/{r.event_key}" for r in await stored(school) if node in r.path.split())


async def every_table(school):
    def dump(sql):
        return {name: sql.execute(select(t)).all() for name, t in ownership.tables().items()}

    return await school.app.services.database.read(dump)


def sandbox(response):
    return html.unescape(re.search(r'(?s)id="sandbox".*?</section>', response.text)[0])


@pytest.mark.slow
async def test_the_operator_watches_a_turn_opens_it_and_forks_it(school, console):
    page = await console.page()
    await page.goto("/turns")
    await page.wait_for_selector("#live.ok")
    await school.say(school.student, QUESTION)
    await expect(page.locator('.lit[data-node="search"]')).to_be_in_viewport()
    await school.say(school.student, "/today")
    await expect(page.locator('.lit[data-node="today"]')).to_be_in_viewport()
    await page.get_by_role("link", name=QUESTION).click()
    await page.wait_for_selector("#flow")
    lit = await page.locator("#flow .node.lit").all_text_contents()
    assert lit == ["route", "ask", "search", "answer", "await_feedback"]
    sent = len(school.tg.sent)
    await page.get_by_role("link", name="search", exact=True).click()
    await page.wait_for_url("**step=2*")
    await page.get_by_role("textbox", name="Question").fill("What is Newton's second law?")
    await page.get_by_role("button", name="Run the fork").click()
    assert "force" in await page.locator("#sandbox .reply").inner_text()
    assert "force" not in await page.locator("#original .reply").inner_text()
    posts = []
    page.on("request", lambda request: posts.append(request) if request.method == "POST" else None)
    async with page.expect_navigation():
        await page.locator("[data-language]").click()
    await page.goto("/turns")
    await page.go_back()
    assert "force" in await page.locator("#sandbox .reply").inner_text() and not posts
    await school.app.settle()
    assert len(school.tg.sent) == sent


@pytest.mark.slow
async def test_no_fork_of_any_node_sends_or_stores_anything(school, model, console):
    await school.say(school.student, QUESTION)
    await school.approved_plan(PLAN)
    client, services = await console.client(), school.app.services
    before, sent = await every_table(school), len(school.tg.sent)
    with services.watchers.watch() as signs:
        for row in await stored(school):
            for step, node in enumerate(row.path.split()):
                forked = await client.post(f"/turns/{row.event_key}", data={"step": step})
                if "_week" in row.path:  # Nobody's message started it, so no event is kept.
                    assert forked.status_code == 422
                    continue
                shown = sandbox(forked)
                assert f"<code>{node}</code>" in shown
                assert "Failed" not in shown
        assert signs.empty()
    await school.app.settle()
    assert await every_table(school) == before
    assert len(school.tg.sent) == sent


async def test_a_fork_cannot_remove_a_document(school, console):
    card = await school.say(school.tutor, "/materials remove 1")
    await school.press(school.tutor, card, "Remove")
    await school.stock()
    client = await console.client()
    before = await every_table(school)
    assert "The sandbox stopped here" in sandbox(
        await client.post(await latest(school, "take_removal"))
    )
    assert await every_table(school) == before


async def test_a_wrong_state_is_named_and_kept_in_the_form(school, console):
    await school.say(school.student, QUESTION)
    client, url = await console.client(), await latest(school, "search")
    for state, cause in [
        ('{"text": ', "not valid JSON at line 1"),
        ("[1]", "must be a JSON object"),
        ('{"text": "\\ud800"}', "must be a JSON object"),
        ('{"flow": "take_forgetting"}', '"flow" is no key'),
        ('{"sources": [{"text": 1}]}', '"sources" has the wrong type'),
    ]:
        response = await client.post(url, data={"step": 3, "state": state})
        assert response.status_code == 422
        assert cause in html.unescape(response.text)
        assert state in html.unescape(response.text)
    passage = {"place": "p", "section": "s", "text": "<b>Mine</b>", "url": ""}
    state = json.dumps({"question": QUESTION, "sources": [passage]})
    response = await client.post(url, data={"step": 3, "state": state})
    assert "<b>Mine</b>" in sandbox(response)
    assert "<b>" not in response.text
    assert (await client.get("/turns/%00")).status_code == 404
    assert (await client.get(f"/turns?group=%00&before={'9' * 30}")).status_code == 200
    assert (await (await console.client(TUTOR)).get(url)).status_code == 403


async def test_a_failed_turn_shows_where_but_not_the_message(school, console, monkeypatch):
    await school.say(school.student, "/help")
    monkeypatch.setattr(sources, "find", lambda *_, **__: {}["sk-secret"])
    await school.say(school.student, QUESTION)
    client = await console.client()
    listed = (await client.get("/turns?only=failed")).text
    assert "route → ask → search" in listed
    assert "/help" not in listed
    shown = (await client.get(await latest(school, "search"))).text
    assert "KeyError" in shown
    assert "sk-secret" not in shown


async def test_badly_rated_turns_become_cases_that_a_suite_reads(school, console, tmp_path):
    await school.press(school.student, await school.say(school.student, QUESTION), "👎 Not helpful")
    await school.say(school.classmate, "What is Newton's second law?")
    (line,) = (await (await console.client()).get("/turns/cases.jsonl")).text.splitlines()
    case = json.loads(line)
    assert case["question"] == QUESTION
    assert "chain rule" in case["passages"][0].lower()
    (tmp_path / "cases.jsonl").write_text(json.dumps(case | {"faithful": True}))
    (result,) = await asyncio.to_thread(
        faithfulness.run, Settings(), tmp_path / "cases.jsonl", False
    )
    assert result.facts == {"answers": 1}


async def test_secrets_are_not_traced_and_forgetting_and_age_erase_the_rest(school):
    code = re.search(r"\w{4}-\w{4}-\w{4}", (await school.whisper(school.student, "/link")).text)[0]
    (row,) = await stored(school)
    assert row.path == "route link"
    assert not re.search(f"/link|{code[:4]}.?-", zlib.decompress(row.body).decode())
    await school.approved_plan()
    await school.say(school.classmate, QUESTION)
    card = await school.whisper(school.student, "/forget")
    await school.press(school.student, card, "Delete everything")
    assert [row.person_id for row in await stored(school)] == ["telegram:2"]
    await school.skip(days=8)
    assert not [row for row in await stored(school) if "search" in row.path]
    await school.start(trace_days=0)
    await school.say(school.classmate, QUESTION)
    assert await stored(school) == []


async def test_spans_reach_a_collector_with_text_only_if_asked(school, model):
    bodies = []

    async def collect(request):
        bodies.append(await request.read())
        return web.Response()

    collector = web.Application()
    collector.router.add_post("/v1/traces", collect)
    async with TestServer(collector) as server:
        for log_text in (False, True):
            bodies.clear()
            await school.start(otlp_url=str(server.make_url("")), log_text=log_text)
            await school.say(school.student, QUESTION)
            await school.stop()
            sent = ExportTraceServiceRequest.FromString(b"".join(bodies))
            spans = [s for each in sent.resource_spans for s in each.scope_spans[0].spans]
            names = {span.span_id: span.name for span in spans}
            tree = {(names.get(span.parent_span_id), span.name.split()[0]) for span in spans}
            assert {(None, "turn"), ("turn", "converse"), ("converse", "chat")} <= tree
            assert (b"chain rule" in b"".join(bodies)) == log_text


@pytest.mark.slow
async def test_a_collector_that_never_answers_holds_up_no_reply(school):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        await school.start(otlp_url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        for _ in range(2):
            assert "chain rule" in (await school.say(school.student, QUESTION)).text.lower()


async def test_a_specialists_working_is_in_its_trace(school, model, console):
    script(model, coach("What is a quarter of 80?", problem=JACKET))
    await school.say(school.student, JACKET)
    page = (await (await console.client()).get(await latest(school, "specialist"))).text
    assert "Private working" in page and "60 × 0.9 = 54" in page


async def test_a_private_turn_is_listed_under_each_of_its_students_classes(school, console):
    await school.say(school.student, "/help zqmaths")
    await school.say(school.student, "/help", chat=await school.another_class(-200, "Art"))
    await school.another_class(-300, "Music")
    await school.whisper(school.student, "/help zqprivate")
    operator, found = await console.client(), []
    for number in (100, 200, 300):
        listed = await operator.get("/turns", params={"group": f"telegram:-{number}"})
        found.append(re.findall(r"zq\w+", listed.text))
    assert found == [["zqprivate", "zqmaths"], ["zqprivate"], []]
