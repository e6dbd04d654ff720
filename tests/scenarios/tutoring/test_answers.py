import asyncio

import pytest
import redis

from tests.support.fakes.model import FakeModel


@pytest.mark.parametrize(
    ("question", "source"),
    [("What is the chain rule?", "Source: Calculus.md"), ("什么是牛顿第二定律？", "力学.md")],
)
async def test_without_a_model_the_best_passage_is_quoted_with_its_source(school, question, source):
    answer = await school.say(school.student, question)

    assert source in answer.text
    assert "\\" not in answer.text
    assert answer.reply_to


async def test_a_question_outside_the_materials_is_said_to_be(school):
    answer = await school.say(school.student, "Who painted the Mona Lisa?")

    assert "couldn't find that in the class's materials" in answer.text


async def test_a_source_is_named_only_if_it_was_retrieved(school, model):
    model.reply = "Multiply the derivatives. [S1] Newton said so. [S9]"

    answer = await school.say(school.student, "What is the chain rule?")

    assert answer.text.count("Source:") == 1
    assert "Calculus.md" in answer.text
    assert "[S" not in answer.text


async def test_an_answer_from_general_knowledge_names_no_source(school, model):
    model.reply = "Leonardo da Vinci."

    answer = await school.say(school.student, "Who painted the Mona Lisa?")

    assert answer.text == "Leonardo da Vinci."


async def test_a_follow_up_sees_its_own_conversation_and_no_classmate_does(school, model):
    await school.say(school.student, "What is the chain rule, marker-a?")
    await school.say(school.classmate, "What is momentum?")
    assert "marker-a" not in model.requests[-1].everything

    answer = await school.say(school.student, "Why?")

    assert "marker-a" in model.requests[-1].everything
    assert "Calculus.md" in answer.text


async def test_private_talk_and_a_fresh_start_stay_out_of_the_group(school, model):
    await school.say(school.student, "What is momentum, marker-old?")
    await school.say(school.student, "/new")
    await school.whisper(school.student, "What is momentum, marker-private?")

    await school.say(school.student, "What is momentum?")

    assert "marker-" not in model.requests[-1].everything


async def test_another_class_does_not_see_these_materials(school):
    other = await school.another_class(-200, "Other class")

    answer = await school.say(school.student, "What is the chain rule?", chat=other)

    assert "couldn't find" in answer.text


async def test_a_classmate_does_not_wait_for_a_slow_answer(school, model):
    release = asyncio.Event()

    async def reply(request):
        if "slow" in request.last:
            await release.wait()
        return f"Answer to {request.last}"

    model.reply = reply
    await school.start(llm_silence=60)
    school.post(school.student, "What is the slow one?")
    school.post(school.student, "What is my second one?")
    school.post(school.classmate, "What is the quick one?")
    await school.tg.wait_for("quick one")
    assert len(school.tg.sent) == 1

    school.clock.advance(21)
    await school.tg.wait_for("still working")
    release.set()
    slow = await school.tg.wait_for("slow one")
    await school.tg.wait_for("second one", after=slow)


async def test_talk_that_is_not_for_the_bot_gets_no_reply(school):
    for text in ("What is the chain rule?", "1"):
        assert not await school.after(lambda t=text: school.tg.say(school.student, t, school.group))


async def test_a_redelivered_update_is_answered_once(school):
    update = school.post(school.student, "What is the chain rule?")
    await school.after(lambda: None)
    await school.start()

    await school.after(lambda: school.tg.redeliver(update))

    assert len(school.tg.sent) == 1


@pytest.mark.parametrize("fault", [500, 429, "", "<think>never closed"])
async def test_a_failing_model_leaves_the_quoted_passage(school, model, fault):
    model.reply = fault

    answer = await school.say(school.student, "What is the chain rule?")

    assert "Calculus.md" in answer.text
    assert "not answering just now" in answer.text


async def test_the_fallback_model_answers_when_the_main_one_cannot(school, model):
    model.reply = 500
    async with FakeModel("From the fallback. [S1]") as fallback:
        await school.start(**fallback.settings("llm_fallback"))

        answer = await school.say(school.student, "What is the chain rule?")

    assert "From the fallback." in answer.text


async def test_a_wrong_key_is_named_in_the_log(school, model, caplog):
    await school.start(llm_api_key="wrong-secret")

    await school.say(school.student, "What is the chain rule?")

    assert "refuses HOMEROOM_LLM_API_KEY" in caplog.text
    assert "wrong-secret" not in caplog.text


async def test_feelings_and_small_talk_get_no_citation(school):
    assert "glad you said it" in (await school.say(school.student, "I feel so stressed")).text
    assert "/help" in (await school.say(school.student, "hello")).text
    assert "12356" in (await school.say(school.student, "我不想活了")).text


async def test_a_fault_in_a_turn_is_a_plain_notice_and_the_next_turn_works(school, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(school.app.services.library, "search", lambda *_, **__: 1 / 0)
        notice = await school.say(school.student, "What is the chain rule?")

    assert "Something went wrong" in notice.text
    assert "Calculus.md" in (await school.say(school.student, "What is the chain rule?")).text


async def test_the_window_is_kept_in_redis_and_outlives_it(school, model, redis_server):
    await school.start(redis_url=redis_server.url)
    await school.say(school.student, "What is momentum, marker-1?")
    with redis.Redis.from_url(redis_server.url) as client:
        [key] = client.keys("homeroom:session:*")
        assert b"marker-1" in client.get(key)
        assert client.ttl(key) > 0
        client.flushall()
    await school.say(school.student, "What is momentum, marker-2?")
    redis_server.stop()

    await school.say(school.student, "Why?")

    assert "marker-1" in model.answered[-1].everything
    assert "marker-2" in model.answered[-1].everything


async def test_loose_talk_gets_a_fitting_reply_with_no_model(school):
    for said, heard in [
        ("i dont get it", "Which question"),
        ("r u a bot", "not a person"),
        ("wats the chian rule", "If you meant “The chain rule”"),
        ("passive voice", "past participle"),
        ("yo can u explain newtons 2nd law pls", "Newton's second law"),
        ("???", "closest I have"),
        ("thats not what i asked", "closest I have"),
        ("哦哦懂了", "👍"),
        ("886", "再见"),
    ]:
        assert heard in (await school.say(school.student, said)).text, said
