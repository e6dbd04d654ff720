"""A figure that the model draws, as the student receives it."""

import pytest

from adapters.discord import DiscordAdapter
from adapters.onebot import OneBotAdapter
from adapters.qqbot import QQBotAdapter
from graph.figures.render import render
from tests.support.fakes import discord, qqbot
from tests.support.fakes.model import Calls
from tests.support.figures import FIGURES
from tests.support.platforms.discord import DiscordStage
from tests.support.platforms.onebot import OneBotStage
from tests.support.platforms.qqbot import QQBotStage
from tests.support.platforms.serving import served
from tests.support.scripting import acts, look

TRIANGLE, JUMPS = FIGURES["three-four-five"], FIGURES["jumps"]
LIE = "point A 0 3; point B 4 0; point C 0 0; polygon A B C; right A B C"
ASKED, SAID = "can u show me what a hypotenuse is", "It is the side opposite the right angle."


def draw(figure, **more):
    return "draw", {"figure": figure, **more}


def pictures(messages):
    return [data for message in messages for kind, _, data in message.files if kind == "photo"]


def drawn(*figures):
    return [render(figure)[0] for figure in figures]


def in_turn(model, *replies):
    """The conversation's next rounds get these replies, and any other request an empty one."""
    left = list(replies)
    model.reply = lambda request: left.pop(0) if rounds([request]) else "No JSON."


def rounds(requests):
    return [request for request in requests if "draw" in offered(request)]


def offered(request):
    return [tool["function"]["name"] for tool in request.body.get("tools", [])]


async def ask(school, text=ASKED):
    return await school.after(lambda: school.post(school.student, text))


@pytest.mark.parametrize(
    "reply", [Calls(draw(TRIANGLE), text=SAID), Calls(draw(TRIANGLE.split(";"), reply=SAID))]
)
async def test_a_figure_goes_with_its_reply_in_one_call_and_is_remembered(school, model, reply):
    in_turn(model, reply)
    sent = await ask(school)
    assert pictures(sent) == drawn(TRIANGLE)
    assert SAID in "".join(message.text for message in sent)
    assert len(rounds(model.requests)) == 1
    assert "plot" not in offered(model.requests[0])
    assert "segment A C: 3 cm" in (await look(school, model)).everything
    assert not school.tg.sent[-1].files


async def test_the_judge_is_told_of_the_figure(school, model):
    said = "In the figure, the hypotenuse is AB because it lies opposite the right angle at C. " * 2
    in_turn(model, Calls(draw(TRIANGLE), text=f"{said}So AB² = AC² + BC²."))
    await ask(school, "What is a hypotenuse?")
    [judged] = model.judged
    assert "right A C B" in judged.everything


async def test_a_lie_goes_back_to_the_model_and_only_the_mended_figure_is_sent(school, model):
    in_turn(model, Calls(draw(LIE), text=SAID), Calls(draw(TRIANGLE)))
    sent = await ask(school)
    assert "36.9°" in model.requests[1].results[0]
    assert pictures(sent) == drawn(TRIANGLE)
    assert SAID in sent[-1].text and "Not done" not in sent[-1].text


async def test_a_figure_that_is_never_mended_is_owned_up_to_in_plain_words(school, model):
    acts(model, draw(LIE), text="请看图。", then="斜边是直角所对的边。")
    [told] = await ask(school, "斜边是啥 画个图呗")
    assert "斜边是直角所对的边" in told.text and "图没能画出来" in told.text
    assert not told.files and "36.9" not in told.text


async def test_a_reply_that_is_written_again_loses_its_figure(school, model):
    in_turn(model, Calls(draw(TRIANGLE), text="<sent>Done</sent>"), SAID)
    sent = await ask(school)
    assert (pictures(sent), sent[-1].text) == ([], SAID)
    assert "segment A C" not in (await look(school, model)).everything


async def test_two_figures_keep_their_order_and_a_third_is_refused(school, model):
    acts(model, draw(FIGURES["sine"]), draw(JUMPS), draw(TRIANGLE), then=SAID)
    assert pictures(await ask(school)) == drawn(FIGURES["sine"], JUMPS)
    assert "may have 2 figures" in model.requests[1].results[2]


async def test_the_text_arrives_where_pictures_are_refused(school, model):
    in_turn(model, Calls(draw(TRIANGLE), text=SAID))
    school.tg.fail_next("sendPhoto", 400, "Bad Request: not enough rights to send photos")
    school.tg.fail_next("sendDocument", 400, "Bad Request: not enough rights to send documents")
    [told] = await ask(school)
    assert SAID in told.text and "couldn't send figure-1.png" in told.text


@pytest.mark.slow
async def test_coaching_has_figures_and_buttons_but_no_figure_of_the_answer(school, model):
    problem = "Solve 2x + 3 > 9"
    coach, question = ("coach", {"problem": problem}), "What could you take from both sides?"
    hint = "axis -5 5 1; dot 0: try this"
    in_turn(
        model,
        Calls(coach, draw("axis -5 5 1; interval (3,inf)"), text=question),
        Calls(coach, draw(hint), text=question),
        Calls(draw(JUMPS), text="Taking away is a jump to the left."),
    )
    sent = await ask(school, problem)
    assert pictures(sent) == drawn(hint)
    assert question in sent[-1].text
    before = len(school.tg.sent)
    await school.press(school.student, sent[-1], "Hint")
    assert pictures(school.tg.sent[before:]) == drawn(JUMPS)


@pytest.mark.parametrize(("tool", "draws"), [("plot", True), ("materials", False)])
async def test_an_operators_specialist_decides_whether_the_model_may_draw(
    school, model, tmp_path, tool, draws
):
    folder = tmp_path / "prompts" / "specialists" / "shapes"
    folder.mkdir(parents=True)
    (folder / "specialist.toml").write_text(f'cues = ["hypotenuse"]\ntools = ["{tool}"]')
    (folder / "instructions.md").write_text("Teach shapes.")
    await school.start(prompts_dir=tmp_path / "prompts")
    acts(model, draw(TRIANGLE), text=SAID, then=SAID)
    assert bool(pictures(await ask(school))) == ("draw" in offered(model.requests[0])) == draws


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make_stage", "make_adapter"),
    [
        (DiscordStage, lambda stage: DiscordAdapter(discord.TOKEN, stage.server.url)),
        (OneBotStage, lambda stage: OneBotAdapter(stage.qq.token)),
        (QQBotStage, lambda stage: QQBotAdapter(qqbot.APP_ID, qqbot.SECRET, stage.server.url)),
    ],
    ids=["discord", "onebot", "qqbot"],
)
async def test_the_other_platforms_get_it_too(make_stage, make_adapter, model_server, tmp_path):
    in_turn(model_server, Calls(draw(TRIANGLE), text=SAID))
    async with (
        make_stage() as stage,
        served(tmp_path, stage, make_adapter(stage), **model_server.settings()),
    ):
        await stage.say("student", ASKED)
        await stage.wait_for(SAID)
        await stage.wait_for(lambda seen: seen.files)
        assert pictures(stage.seen) == drawn(TRIANGLE)
