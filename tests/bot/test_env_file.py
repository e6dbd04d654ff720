import pytest

from adapters.base import SetupError
from bot.settings import load_settings


@pytest.mark.parametrize(
    ("line", "encoding", "value"),
    [
        ("HOMEROOM_TTS_VOICE=小云", "utf-16-le", "小云"),
        ("HOMEROOM_TTS_VOICE=小云", "utf-16-be", "小云"),
        ("HOMEROOM_TTS_VOICE＝“小云”", "gbk", "小云"),
        ("set HOMEROOM_TTS_VOICE=nova", "utf-8", "nova"),
        ('HOMEROOM_TTS_VOICE="C:\\new\\table"', "utf-8", "C:\\new\\table"),
    ],
)
def test_a_value_is_read_as_it_was_meant(tmp_path, line, encoding, value):
    (tmp_path / ".env").write_bytes(f"{line}\r\n".encode(encoding))

    assert load_settings(tmp_path / ".env").tts_voice == value


def test_a_setting_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / ".env").write_text('HOMEROOM_TTS_VOICE="nova\n')

    with pytest.raises(SetupError, match=r"HOMEROOM_TTS_VOICE .* quotes"):
        load_settings(tmp_path / ".env")
