import pytest

from tests.support.fakes.model import FakeModel
from tests.support.pictures import photo_of

VOICE = ("voice", "", b"OggSWhat is the chain rule?")


@pytest.mark.slow
async def test_without_a_vision_model_a_photo_is_read_locally_and_shown(school, monkeypatch):
    # The engine takes most of a gigabyte, so only a reader's process may load it.
    monkeypatch.delattr("knowledge.ocr._engine")
    answer = await school.whisper(school.student, None, attach=photo_of("What is momentum?"))

    assert "simple text recognition" in answer.text
    assert "What is momentum?" in answer.text


async def test_report_16_a_text_only_model_gets_the_words_and_not_the_photo(school, model):
    async with FakeModel("1. 求导数 2. 求极限") as vision:
        await school.start(**vision.settings("llm_vision"), llm_vision_answers="off")
        model.reply = "先求导。"
        first = await school.whisper(school.student, "这是什么意思", attach=photo_of("worksheet"))
        assert "求极限" in first.text

        await school.whisper(school.student, "那第二题呢？")

    assert "求极限" in model.answered[-1].everything
    assert not any(request.pictures for request in model.requests)
    assert "base64" not in str(model.requests) and school.tg.url not in str(model.requests)


async def test_a_voice_note_is_heard_and_answered_aloud(school, model):
    await school.start(**model.settings("stt"), **model.settings("tts"))
    model.reply = "**Outer** times inner."

    sent = await school.after(lambda: school.tg.say(school.student, None, attach=VOICE))

    assert any("I heard: What is the chain rule?" in message.text for message in sent)
    assert [data for m in sent for _, _, data in m.files] == [b"ID3Outer times inner."]


@pytest.mark.parametrize(
    ("attachment", "notice"),
    [
        (VOICE, "no speech service"),
        (("photo", "p.png", b"not a picture"), "not a picture that can be opened"),
        (("file", "game.exe", b"MZ"), "game.exe"),
        (("file", "SUM.PY", b""), "SUM.PY is empty"),
        (("file", "huge.txt", b"x" * (20 * 2**20 + 1)), "limit of 20 MB"),
    ],
    ids=["voice", "broken", "type", "empty", "size"],
)
async def test_what_cannot_be_read_gets_a_notice_that_says_why(school, attachment, notice):
    assert notice in (await school.whisper(school.student, None, attach=attachment)).text


async def test_a_program_is_read_as_it_was_written(school, model):
    program = ("file", "sum.py", b"# Add up\nfor n in range(3):\n    print(n)\n")
    await school.say(school.student, "/ask what does range do here?", attach=program)
    assert "# Add up\nfor n in range(3):\n    print(n)" in model.requests[0].last


async def test_the_reason_is_given_in_the_students_language(school):
    broken = ("photo", "p.png", b"not a picture")
    sent = await school.after(lambda: school.tg.say(school.student, "这题怎么做", attach=broken))
    assert "图片" in sent[0].text.partition("\n")[0]
    assert "picture" not in sent[0].text
