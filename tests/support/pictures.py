import io

import pytest
from PIL import Image, ImageDraw, ImageFont


def photo_of(text):
    picture = Image.new("RGB", (900, 140), "white")
    ImageDraw.Draw(picture).text((30, 40), text, "black", ImageFont.load_default(48))
    data = io.BytesIO()
    picture.save(data, "PNG")
    return "photo", "photo.png", data.getvalue()


@pytest.fixture
def ocr(monkeypatch):
    """Stands in for local recognition, which takes seconds. Set `text` to what it reads."""

    async def read(*_):
        read.calls += 1
        return read.text

    read.text, read.calls = "Some words", 0
    monkeypatch.setattr("knowledge.readers.pool.ReaderPool.photo_text", read)
    return read
