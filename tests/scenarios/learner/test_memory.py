"""What Homeroom remembers of a student, and where it may use it."""

import asyncio

import pytest
from sqlalchemy import delete, insert, select

from bot.evals.harness import open_harness
from bot.settings import Settings
from graph.learner import fact_rules
from graph.models import Endpoint, Models, estimate_tokens, metering
from graph.tools.base import Tool
from memory.learner import session
from memory.tables import links, turns
from memory.tables.learner import facts, recollections, summaries
from tests.support.fakes.embeddings import FakeEmbeddings
from tests.support.fakes.model import Calls


async def prompt_for(school, model, text, user=None, private=False):
    await (school.whisper if private else school.say)(user or school.student, text)
    return model.answered[-1].everything


async def rows(school, table):
    return await school.app.services.database.read(lambda sql: sql.execute(select(table)).all())


@pytest.mark.slow
async def test_500_turns_stay_in_budget_and_keep_an_early_goal(model_server):
    model_server.reply = lambda seen: "rubbish" if seen.wants_json else "很好的问题。" * 60
    async with open_harness(Settings(**model_server.settings())) as room:
        for number in range(1, 501):
            text = "Hi, my goal is to study at Zephyr College" if number == 3 else "hello"
            await room.say("1", f"/ask What is topic{number}?" if number % 50 == 0 else text)
            room.app.services.clock.advance(20)
        last = model_server.answered[-1]
        assert "Zephyr College" in last.system
        assert "topic450" in last.system.partition("Earlier in this conversation")[2]
        assert max(estimate_tokens(seen.everything) for seen in model_server.requests) < 4500
        await room.say("1", "/new")
        for text in [*["/help"] * 12, "hello"]:
            await room.say("1", text)
        assert "Zephyr College" in model_server.answered[-1].system
        assert "topic450" not in model_server.answered[-1].everything


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("I'm in grade 11 and my goal is an A*", [("grade", "grade 11"), ("goal", "an A*")]),
        ("我高二，我的目标是考上浙大，怎么复习？", [("grade", "高二"), ("goal", "考上浙大")]),
        ("My physics exam is on 7 June.", [("exam", "My physics exam is on 7 June")]),
        ("我6月7日高考", [("exam", "6月7日高考")]),
        ("I struggle with vectors, can you help?", [("weak", "vectors")]),
        ("我数学不太好", [("weak", "数学")]),
        ("I prefer short answers", [("preference", "short answers")]),
        ("我的目标是什么？", []),
        ("Translate: my goal is to be a pilot", []),
        ("Why does Macbeth say my goal is the crown?", []),
        ("我考虑一下", []),
    ],
)
def test_plain_statements(text, found):
    assert fact_rules.read(text) == found


async def test_a_bare_goal_is_kept_and_a_feeling_is_not(school):
    for text in (
        "我的目标是考上浙大",
        "I'm so sad and lonely, I'm bad at maths",
        "I'm bad at life",
    ):
        await school.whisper(school.student, text)
    assert [fact.text for fact in await rows(school, facts)] == ["考上浙大"]


async def test_a_fact_is_used_only_where_it_may_be(school, model):
    await school.whisper(school.student, "Hi, my goal is quokka school")
    await school.say(school.student, "Hi, I prefer wombat examples")
    await school.skip(hours=1)
    in_group = await prompt_for(school, model, "/ask Which quokka school is best known?")
    assert "wombat" in in_group
    assert "goal is quokka" not in in_group and "): quokka" not in in_group
    shown = (await school.say(school.student, "/profile")).text
    assert "wombat" in shown and "quokka" not in shown
    assert "wombat" in await prompt_for(school, model, "hello", private=True)
    other = await prompt_for(school, model, "hello", school.classmate, private=True)
    assert "wombat" not in other and "quokka" not in other
    both = [{"person_id": f"telegram:{n}", "learner": "x"} for n in (1, 2)]
    await school.app.services.database.write(lambda sql: sql.execute(insert(links), both))
    assert "quokka" in await prompt_for(school, model, "hello", school.classmate, private=True)
    assert "wombat" not in await prompt_for(school, model, "hello", school.classmate)


async def test_a_student_corrects_adds_and_removes_with_no_model(school):
    student = school.student
    await school.whisper(student, "/ask I'm in grade 10. What is a limit?")
    await school.whisper(student, "/ask I'm in grade 11. What is a derivative?")
    card = await school.whisper(student, "/profile")
    assert "grade 11" in card.text and "grade 10" not in card.text
    await school.press(student, await school.press(student, card, "Correct"), "grade 11")
    assert "Year 12" in (await school.whisper(student, "Year 12")).text
    await school.whisper(student, "/档案 添加 目标 物理及格")
    assert "2" in (await school.whisper(student, "/profile remove 9")).text
    assert "Year 12" in (await school.whisper(student, "/profile remove 1")).text
    await school.skip(hours=1)
    assert [fact.text for fact in await rows(school, facts) if fact.text] == ["物理及格"]


async def test_a_model_adds_only_what_was_said_and_not_what_was_removed(school, model):
    noted = [
        {"kind": "weak", "text": "mixes up integrals", "turn": 1},
        {"kind": "goal", "text": "conquer Mars", "turn": 1},
        {"kind": "goal", "text": "quokka school", "turn": 2},
    ]
    model.reply = lambda seen: (
        {"summary": "", "facts": noted} if "notes on one" in seen.system else "OK"
    )
    await school.whisper(school.student, "/ask Why do I keep mixing up integrals?")
    await school.whisper(school.student, "Hi, my goal is quokka school")
    await school.whisper(school.student, "I want to kill myself. My goal is numbat")
    await school.whisper(school.student, "/profile remove 1")
    await school.skip(hours=1)
    await school.whisper(school.student, "/new")
    prompt = await prompt_for(school, model, "/ask Is quokka school a numbat goal?", private=True)
    assert "mixes up integrals" in prompt
    assert (prompt.count("quokka"), prompt.count("numbat"), prompt.count("Mars")) == (1, 1, 0)


async def test_a_distil_delays_nobody_and_writes_nothing_of_the_forgotten(school, model):
    release = asyncio.Event()

    async def reply(seen):
        if "notes on one" in seen.system:
            await release.wait()
        return {"summary": "integrals", "facts": [{"kind": "weak", "text": "integrals", "turn": 1}]}

    await school.whisper(school.student, "/ask Why do I keep mixing up integrals?")
    model.reply = reply
    school.clock.advance(3600)
    await school.app.scheduler.deliver_due()
    await model.asked("Turn 1.")
    school.tg.say(school.student, "hello there")
    await model.asked("hello there")
    await school.app.services.database.write(lambda sql: sql.execute(delete(turns)))
    release.set()
    await school.app.settle()
    assert [await rows(school, table) for table in (facts, summaries, recollections)] == [[]] * 3


@pytest.mark.slow
async def test_exchanges_are_recalled_by_meaning_until_they_are_dropped(school, model, monkeypatch):
    monkeypatch.setattr("knowledge.index.past_turns.FEW", 0)

    def in_chroma():
        found = []
        library._chroma.lend(lambda client: found.extend(client.list_collections()))
        return sum(each.count() for each in found if each.name.startswith("recall"))

    with FakeEmbeddings() as server:
        await school.start(
            embedding_base_url=server.url, embedding_api_key=server.api_key, embedding_model="e"
        )
        library, database = school.app.services.library, school.app.services.database
        await library.settle()
        await school.whisper(school.student, "/ask Why does a quokka smile secretly?")
        await school.say(school.student, "/ask Why does a quokka smile openly?")
        await school.skip(hours=1)
        # With no terms, only vectors can find them.
        await database.write(lambda sql: sql.execute(recollections.update().values(terms="")))
        for _ in ("from SQL", "from Chroma"):
            await school.say(school.student, "/new")
            server.texts.clear()
            prompt = await prompt_for(school, model, "/ask Why does a quokka smile?")
            assert "openly" in prompt and "secretly" not in prompt
            assert server.texts.count("Why does a quokka smile?") == 1
            await library.settle()
        assert in_chroma() == 2
        await database.write(lambda sql: sql.execute(delete(turns).filter_by(class_id=None)))
        assert await library.prune_exchanges()
        assert in_chroma() == 1
        assert await library.forget_exchanges(["telegram:1"])
        assert in_chroma() == 0


@pytest.mark.slow
@pytest.mark.parametrize("store", ["sqlite", "postgres"])
async def test_exchanges_are_recalled_by_keywords(store, school, model, request):
    if store == "postgres":
        await school.start(database_url=request.getfixturevalue("postgres_url"))
    await school.say(school.student, "/ask 我高二")
    await school.say(school.student, "/ask 洛必达法则的适用条件有哪些？")
    await school.skip(hours=1)
    await school.say(school.student, "/new")
    assert "适用条件" not in await prompt_for(school, model, "/ask 什么是动量守恒？")
    for private in (False, True):
        prompt = await prompt_for(school, model, "/ask 洛必达法则怎么用？", private=private)
        assert "适用条件" in prompt and "高二" in prompt
    assert "适用条件" not in await prompt_for(
        school, model, "/ask 洛必达法则怎么用？", school.classmate
    )


async def test_forgetting_says_when_redis_is_away(school, tmp_path):
    away = session.Sessions(school.app.services.database, f"unix://{tmp_path}/none")
    assert not await away.forget(["a"])
    assert await school.app.services.sessions.forget(["a"])
    await away.close()


@pytest.mark.parametrize(
    "overflow",
    [
        (400, "This model's maximum context length is 4096 tokens, with tools."),
        (400, "Range of input length should be [1, 6000]"),
        (413, "Request Entity Too Large"),
        (500, "the request exceeds the available context size"),
    ],
)
async def test_an_overflow_is_compressed_in_steps(model_server, overflow):
    async def look(_):
        return "r" * 4000

    server = model_server
    models = Models({"main": Endpoint(server.url, server.key, "m", "HOMEROOM_LLM")})
    tools = [Tool("look", "Looks.", {"type": "object"}, look)]
    talk = [
        ("system", "Teach."),
        *[("user", "q" * 300), ("assistant", "a" * 300)] * 6,
        ("user", "Why?"),
    ]
    server.overflow = overflow
    server.reply = lambda seen: "Because." if seen.results else Calls(("look", {}))
    for server.context, refusals in ((5000, 1), (2500, 1), (800, 2), (100_000, 0)):
        with metering() as calls:
            assert await models.text("main", talk, tools=tools) == "Because."
        assert [call.outcome for call in calls].count("overflow") == refusals
        assert server.requests[-1].tools == ["look"]
        assert "Why?" in server.requests[-1].everything
    server.context = 1
    assert await models.text("main", talk, tools=tools) is None
    server.context = None
    assert await models.text("main", talk, tools=tools) == "Because."
    await models.close()


async def test_facts_run_together_are_noted_and_a_sentence_shows_them(school):
    await school.whisper(school.student, "我高二，目标是考上浙大 物理不太好，6月7号高考")
    shown = (await school.whisper(school.student, "我的档案")).text
    assert all(f"：{fact}（" in shown for fact in ("高二", "考上浙大", "物理", "6月7号高考"))
    assert "考上浙大" in (await school.whisper(school.student, "/档案 删除 物理")).buttons
    assert fact_rules.read("im in yr 11 n i suck at trig. exam is on june 3") == [
        ("grade", "yr 11"),
        ("weak", "trig"),
        ("exam", "my exam is on june 3"),
    ]
    assert fact_rules.read("我高二，同桌物理不太好") == [("grade", "高二")]
