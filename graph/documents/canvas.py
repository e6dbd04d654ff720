"""`Canvas`: draws a phone-width picture, leaving out characters that the font lacks."""

from functools import cache, lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

from graph.texts import Texts, shorten

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

WIDTH = 1080
MARGIN = 40
INK = "#1f2937"
FAINT = "#6b7280"
_LEGEND_SIZE = 32
_LEGEND_LINE = 54
# Best first. Linux, then macOS, then Windows.
_CHINESE = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Source Han Sans CN"),
    *("Noto Serif CJK SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
    *("PingFang SC", "Hiragino Sans GB", "Heiti SC", "Songti SC", "Arial Unicode MS"),
    *("Microsoft YaHei", "DengXian", "SimHei", "SimSun"),
)


@cache
def chinese_font() -> tuple[str, int] | None:
    """The file of the best Chinese font on this machine, and its place in that file."""
    import typst

    found = [
        (_CHINESE.index(face.family), abs(face.weight - 400), face.path, face.index)
        for face in typst.Fonts().fonts()
        if face.family in _CHINESE and face.path
    ]
    return min(found)[2:] if found else None


@cache
def font_of(face: tuple[str, int] | None, size: int) -> "FreeTypeFont":
    from PIL import ImageFont

    if face:
        return ImageFont.truetype(face[0], size, face[1], layout_engine=ImageFont.Layout.BASIC)
    font = ImageFont.load_default(size)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


@lru_cache(4096)
def has_glyph(face: tuple[str, int] | None, character: str) -> bool:
    font = font_of(face, 16)
    return character == " " or bytes(font.getmask(character)) != bytes(font.getmask("\U0010ffff"))


class Canvas:
    def __init__(self, height: int, texts: Texts) -> None:
        """`height` is the most that may be used. With no Chinese font, labels are in English."""
        from PIL import Image, ImageDraw

        self._face = chinese_font()
        self.texts = texts if self._face else Texts("en")
        self._image = Image.new("RGB", (WIDTH, height), "white")
        self.draw = ImageDraw.Draw(self._image)
        # A long calendar has the same few numbers hundreds of times.
        self._stamps: dict[tuple[str, int, str], tuple[Image.Image, int, int]] = {}

    def legible(self, text: str, otherwise: str) -> str:
        """The text without the symbols that the font lacks; `otherwise` if it lacks letters."""
        text = shorten(text, 80)
        missing = {character for character in text if not has_glyph(self._face, character)}
        kept = "".join(character for character in text if character not in missing).strip()
        return otherwise if not kept or any(map(str.isalnum, missing)) else kept

    def fit(self, text: str, size: int, width: int) -> str:
        while font_of(self._face, size).getlength(text) > width:
            text = f"{text[:-2]}…"
        return text

    def write(
        self, x: float, y: float, text: str, size: int, colour: str = INK, anchor: str = "lm"
    ) -> None:
        from PIL import Image, ImageDraw

        if (text, size, anchor) not in self._stamps:
            font = font_of(self._face, size)
            left, top, right, bottom = map(int, font.getbbox(text, anchor=anchor))
            mask = Image.new("L", (right - left, bottom - top))
            ImageDraw.Draw(mask).text((-left, -top), text, 255, font, anchor)
            self._stamps[text, size, anchor] = mask, left, top
        mask, left, top = self._stamps[text, size, anchor]
        self.draw.bitmap((round(x) + left, round(y) + top), mask, colour)

    def heading(self, subjects: list[str], below: str) -> int:
        """Write the title and a line under it, and return where they end."""
        names = [self.legible(subject, "") for subject in subjects]
        title = self.texts.series(names) if all(names) else self.texts.plain("paper_plan")
        room = WIDTH - 2 * MARGIN
        self.write(MARGIN, 62, self.fit(shorten(title[:1].upper() + title[1:], 80), 52, room), 52)
        self.write(MARGIN, 128, self.fit(below, 32, room), 32, FAINT)
        return 165

    def legend(self, top: int, colours: list[tuple[str, str]]) -> int:
        """Name each colour, on as many lines as it takes, and return where they end."""
        x = MARGIN
        for label, colour in colours:
            shown = self.fit(label, _LEGEND_SIZE, 420)
            width = 46 + int(font_of(self._face, _LEGEND_SIZE).getlength(shown))
            if x + width > WIDTH - MARGIN:
                x, top = MARGIN, top + _LEGEND_LINE
            self.draw.rounded_rectangle((x, top + 10, x + 34, top + 44), 6, colour, "#9ca3af")
            self.write(x + 46, top + 26, shown, _LEGEND_SIZE)
            x += width + 34
        return top + _LEGEND_LINE

    def png(self, height: int) -> bytes:
        out = BytesIO()
        self._image.crop((0, 0, WIDTH, height)).save(out, "PNG", compress_level=2)
        return out.getvalue()
