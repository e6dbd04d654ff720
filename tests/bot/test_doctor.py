import pytest

from adapters.base import SetupError
from bot.doctor import doctor
from bot.settings import Settings
from tests.fakes.embeddings import FakeEmbeddings
from tests.services import free_port
from tests.stages.telegram import TelegramStage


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
