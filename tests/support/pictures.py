import io

from PIL import Image, ImageDraw, ImageFont


def photo_of(text):
    picture = Image.new("RGB", (900, 140), "white")
    ImageDraw.Draw(picture).text((30, 40), text, "black", ImageFont.load_default(48))
    data = io.BytesIO()
    picture.save(data, "PNG")
    return "photo", "photo.png", data.getvalue()
