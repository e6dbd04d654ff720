import asyncio

import pytest

from adapters.base import SetupError
from bot.cli.doctor_checks import doctor
from bot.settings import Settings, load_settings
from schedules.app_clock import Clock
from tests.support.fakes.embeddings import FakeEmbeddings
from tests.support.fakes.model import HANG, FakeModel, Refusal, paced
from tests.support.fakes.providers import obliging, thinker, tools_only_without_effort
from tests.support.platforms.telegram import TelegramStage
from tests.support.services import free_port


@pytest.mark.slow
async def test_each_part_is_tried_and_a_wrong_one_is_named(
    tmp_path, model_server, redis_server, capsys
):
    async with TelegramStage() as stage:
        with FakeEmbeddings() as embeddings:
            good = stage.settings | model_server.settings() | model_server.settings("tts")
            good |= {"data_dir": tmp_path, "redis_url": redis_server.url, "embedding_model": "m"}
            good |= {"embedding_base_url": embeddings.url, "embedding_api_key": embeddings.api_key}
            good |= {"rerank_base_url": f"{embeddings.url}/rerank", "rerank_model": "m"}
            good |= {"rerank_api_key": embeddings.api_key}
            assert await doctor(Settings(**good))
            assert "FAIL" not in capsys.readouterr().out

            wrong = dict.fromkeys(("llm_api_key", "tts_api_key", "embedding_api_key"), "secret")
            wrong |= {"telegram_token": "1:secret", "chroma_url": f"http://127.0.0.1:{free_port()}"}
            wrong |= {"redis_url": f"redis://127.0.0.1:{free_port()}"}
            wrong |= {"rerank_api_key": "secret", "otlp_url": stage.tg.url}
            assert not await doctor(Settings(**good | wrong))

    report = capsys.readouterr().out
    assert [name for name in wrong if f"HOMEROOM_{name.upper()}" not in report] == []
    assert "secret" not in report


async def test_a_proxy_that_cannot_be_used_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks://127.0.0.1:9")
    with pytest.raises(SetupError, match="ALL_PROXY"):
        await doctor(Settings(data_dir=tmp_path))


@pytest.fixture
def examine(tmp_path, model_server, capsys):
    async def examine(clock=None, **more):
        well = await doctor(Settings(data_dir=tmp_path, **model_server.settings(), **more), clock)
        return well, capsys.readouterr().out

    return examine


async def test_a_good_model_is_asked_for_text_a_tool_call_and_json(examine, model_server):
    model_server.reply = obliging
    well, report = await examine(**model_server.settings("llm_vision"))
    assert well
    assert "It calls tools. It writes JSON." in report
    assert "note  Model" not in report
    assert all(request.body["stream"] for request in model_server.requests)
    assert "It sees pictures." in report.partition("Model (vision)")[2]
    assert "It is sent no photos" in report.partition("Model (vision)")[0]


@pytest.mark.parametrize(
    ("blind", "finding"),
    [
        (None, "It sees pictures."),
        (Refusal("unknown variant `image_url`"), "It refuses pictures. Set HOMEROOM_LLM_SEES=off"),
        ("drops", "It ignores pictures. Set HOMEROOM_LLM_SEES=off"),
    ],
)
async def test_the_main_model_is_shown_a_picture(examine, model_server, blind, finding):
    model_server.reply, model_server.blind = obliging, blind
    well, report = await examine()
    assert well
    assert finding in report


@pytest.mark.parametrize("has_fallback", [False, True])
async def test_a_slow_model_is_timed(examine, model_server, has_fallback):
    clock = Clock()
    model_server.reply = lambda request: (
        paced(clock, ["four" * 80] * 10, 62, gap=10)
        if "Count" in request.last
        else obliging(request)
    )
    async with FakeModel(obliging) as spare:
        well, report = await examine(
            clock, **spare.settings("llm_fallback") if has_fallback else {}
        )
    assert well
    assert "first token after 6" in report and "then 8 tokens a second" in report
    assert "Still trying it" in report
    assert ("HOMEROOM_LLM_SILENCE=130" in report) == has_fallback


async def test_a_silent_model_fails_after_the_wait_that_a_turn_allows(examine, model_server):
    model_server.reply, clock = HANG, Clock()
    examining = asyncio.create_task(examine(clock))
    await model_server.asked("Count")
    clock.advance(600)
    well, report = await examining
    assert not well
    assert "raise HOMEROOM_LLM_TIMEOUT" in report


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (tools_only_without_effort, """HOMEROOM_LLM_EXTRA_BODY='{"reasoning_effort": "none"}'"""),
        (
            thinker(("thinking", {"type": "disabled"}), refuses=["reasoning_effort"]),
            """HOMEROOM_LLM_EXTRA_BODY='{"thinking": {"type": "disabled"}}'""",
        ),
        (thinker(("enable_thinking", False)), """'{"enable_thinking": false}'"""),
        (thinker(None), "It thinks before it answers, which is waited for."),
        (thinker(None, refuses=["tools"]), "It takes no tools."),
        ("Just words.", "It did not call a tool"),
        ("Just words.", "no JSON that could be read"),
    ],
)
async def test_it_says_what_to_set(examine, model_server, reply, advice):
    model_server.reply = reply
    well, report = await examine()
    assert well
    assert advice in report


async def test_the_advised_setting_ends_the_advice(examine, model_server):
    model_server.reply = tools_only_without_effort
    _, report = await examine(llm_extra_body='{"reasoning_effort": "none"}')
    assert "It calls tools." in report
    assert "EXTRA_BODY" not in report


@pytest.mark.parametrize(("context", "warned"), [(4096, True), (32768, False), (None, False)])
async def test_ollamas_small_context_is_named(examine, model_server, context, warned):
    model_server.ollama_context = context
    _, report = await examine()
    assert ("4096 tokens" in report and "OLLAMA_CONTEXT_LENGTH" in report) == warned


@pytest.mark.parametrize("role", ["LLM", "LLM_FAST", "LLM_FALLBACK", "LLM_VISION"])
async def test_each_role_has_its_own_extra_fields(tmp_path, model_server, role):
    given = model_server.settings() | {"data_dir": tmp_path, f"{role}_model": "own"}
    given[f"{role}_extra_body"] = '{"top_k": 5}'
    assert await doctor(Settings(**{name.lower(): value for name, value in given.items()}))
    sent = {(seen.body["model"], seen.body.get("top_k")) for seen in model_server.requests}
    assert sent - {("m", None)} == {("own", 5)}


@pytest.mark.parametrize("text", ["{top_k: 5}", "[1]", '{"a": NaN}', '{"stream": false}'])
def test_bad_extra_fields_are_named_at_the_start(tmp_path, monkeypatch, text):
    monkeypatch.setenv("HOMEROOM_LLM_FAST_EXTRA_BODY", text)
    with pytest.raises(SetupError, match=r"HOMEROOM_LLM_FAST_EXTRA_BODY (must be a JSON|cannot)"):
        load_settings(tmp_path / ".env")
