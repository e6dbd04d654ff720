"""Which messages reach the model, and what is said when it is slow, down or has no tools."""

import asyncio

import pytest

from tests.support.fakes.model import Calls, paced
from tests.support.scripting import TONIGHT, acts, run, set_for


@pytest.mark.parametrize(
    "text", ["帮我讲讲线性规划", "remind me who stalin was", "plan an experiment to test osmosis"]
)
async def test_what_only_looks_like_a_request_gets_one_call_and_its_text(school, model, text):
    model.reply = "Here you go."
    assert (await school.say(school.student, text)).text == "Here you go."
    assert [request.last for request in model.requests] == [text]


async def test_words_after_a_command_go_to_the_model_unless_all_are_read(school, model):
    acts(model, ("set_reminder", {"text": "报名", "at": "2027-10-01 09:00"}))
    assert "19:00" in (await school.say(school.student, "/remind tomorrow 7pm limits")).text
    assert not model.requests
    assert "2027-10-01 09:00" in (await school.say(school.student, "/提醒 国庆节上午9点报名")).text


async def test_a_model_that_imitates_the_app_is_asked_again(school, model):
    replies = iter(["<sent>I'll remind you at 19:00.</sent>", Calls(("set_reminder", TONIGHT))])
    model.reply = lambda request: next(replies)
    assert "Asia/Shanghai" in (await school.say(school.student, "ping me at 7")).text
    assert len(await set_for(school)) == 1


async def test_a_slow_model_is_waited_for_with_signs_of_work(school, model):
    words = ["Slowly, "] * 40
    waiting = asyncio.Event()

    async def slowly(_request):
        await waiting.wait()
        async for piece in paced(school.clock, words, gap=1 / 8):
            yield piece

    model.reply = slowly
    school.post(school.student, "What is a limit?")
    await model.asked("limit")
    school.clock.advance(21)
    await school.tg.until(lambda: any("working" in sent.text for sent in school.tg.sent))
    typed = [name for name, _ in school.tg.calls].count("sendChatAction")
    school.clock.advance(40)
    await school.tg.until(lambda: [n for n, _ in school.tg.calls].count("sendChatAction") > typed)
    await school.after(waiting.set)
    assert school.tg.sent[-1].text == "".join(words).strip()


async def test_when_the_model_is_down_the_rules_still_act(school, model):
    model.reply = 500
    assert "19:00" in (await school.say(school.student, "remind me at 7pm to read")).text
    await school.say(school.student, "/plan calculus, 60 minutes a day")
    assert "Approve" in (await school.say(school.student, "7 June")).buttons


async def test_a_weak_sign_in_a_file_counts_when_the_model_is_down(school, model):
    model.reply = 500
    diary = ("file", "note.txt", b"I don't see the point in anything anymore")
    assert "988" in (await school.whisper(school.student, "", attach=diary)).text


async def test_a_model_with_no_tools_talks_and_the_rules_act(school, model):
    model.refuses, model.reply = {"tools"}, "Done, I have set it."
    assert "19:00" in (await school.say(school.student, "remind me at 7pm to read")).text
    model.reply = "A Soviet leader."
    assert (await school.say(school.student, "remind me who stalin was")).text == model.reply
    assert "You cannot set" in model.requests[-1].system


async def test_a_model_that_dies_after_its_call_is_owned_up_to(school, model):
    first = Calls(("set_reminder", TONIGHT), run("then_reply"))
    model.reply = lambda request: 500 if request.results else first
    sent = await school.after(lambda: school.post(school.student, "ping me at 7 & whats a limit"))
    assert ["send that again" in sent[0].text, "19:00" in sent[1].text] == [True, True]
