"""Sets a label as a textbook would: italic letters, subscripts, roots and stacked fractions."""

import re
import unicodedata
from collections.abc import Iterator
from importlib.metadata import distribution

from PIL import Image, ImageDraw

from graph.documents import canvas
from graph.figures.items import FigureError

MAX_WIDTH = 560
# The fonts that matplotlib installs, found without loading it.
_FOLDER = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
_UPRIGHT, _ITALIC, _SYMBOLS = (
    (str(_FOLDER / f"{name}.ttf"), 0) for name in ("STIXGeneral", "STIXGeneralItalic", "DejaVuSans")
)
_SCRIPT = re.compile(
    r"([_^])(?:\{([^{}]+)\}|\(([^()]+)\)|(-?\d+|[A-Za-z]+|[^\W_]+))|([₀-ₜ]+)|([⁰¹²³⁴-⁻ⁿ]+)"
)
_RUN = re.compile(r"√(?:[\d.]+|[A-Za-z])|sin|cos|tan|(?:(?!sin|cos|tan)[A-Za-z])+|.")
_UNIT = re.compile(
    r"(?<=[\d?/] )[A-Za-z/]+|m/s|(?<=[)xy] )[cdkm]?m\b|(?<=\d)(?:[cdkm]?m|kg|N)\b(?:/s)?"
)
_FRACTION = re.compile(r"([-+]?)([\d√π]{1,5})/([\d√]{1,5})")


def lettered(label: str, size: int) -> Image.Image:
    """The label as a mask, cut close to its ink. A long one is set smaller."""
    fraction = _FRACTION.fullmatch(label)
    mask = _stacked(*fraction.groups(), size=size) if fraction else _line(label, size)
    if mask.width > MAX_WIDTH:
        mask = _line(label, max(size * MAX_WIDTH // mask.width, size * 2 // 3))
    return mask


def _stacked(sign: str, top: str, bottom: str, *, size: int) -> Image.Image:
    above, below = _line(top, size * 7 // 8), _line(bottom, size * 7 // 8)
    left, width, bar = size * 2 // 3 * len(sign), max(above.width, below.width) + 10, above.height
    mask = Image.new("L", (left + width, bar + below.height + 17))
    mask.paste(above, (left + (width - above.width) // 2, 0))
    mask.paste(below, (left + (width - below.width) // 2, bar + 17))
    mask.paste(255, (left, bar + 7, left + width, bar + 10))
    if sign:
        signed = _line(sign, size)
        mask.paste(signed, (0, bar + 9 - signed.height // 2))
    return mask


def _line(label: str, size: int) -> Image.Image:
    mask = Image.new("L", (size * (2 * len(label) + 2), size * 3))
    draw, x = ImageDraw.Draw(mask), float(size)
    for text, rise in _levels(label):
        points = size * 7 // 10 if rise else size
        base = size * (2 - rise)
        for run, italic in _runs(text, label):
            if run[0] == "√" and run[1:]:
                width = canvas.font_of(_UPRIGHT, points).getlength(run[1:]) / points
                hook = [(0.05, 0.3), (0.15, 0.38), (0.3, -0.04), (0.5, 0.82), (0.62 + width, 0.82)]
                draw.line([(x + dx * points, base - dy * points) for dx, dy in hook], 255, 3)
                x, run = x + 0.56 * points, run[1:]
            for character in run:
                face = _face(character, italic)
                # Chinese characters fill their square, and would look larger than the rest.
                font = canvas.font_of(
                    face, points if face in (_UPRIGHT, _ITALIC) else points * 5 // 6
                )
                draw.text((x, base), character, 255, font, "ls")
                x += font.getlength(character)
    return mask.crop(mask.getbbox() or (0, 0, 1, 1))


def _levels(label: str) -> Iterator[tuple[str, float]]:
    """Each stretch of the label, and how far it is raised, as a share of the size."""
    at = 0
    for found in _SCRIPT.finditer(label):
        yield label[at : found.start()], 0
        text = unicodedata.normalize("NFKC", next(filter(None, found.groups()[1:])))
        yield text, -0.2 if found[1] == "_" or found[5] else 0.38
        at = found.end()
    yield label[at:], 0


def _runs(text: str, label: str) -> Iterator[tuple[str, bool]]:
    """Each word or sign, and whether it is italic, as variables are and words and units are not."""
    prose = re.search("[a-z]{4}", re.sub("sin|cos|tan", " ", label))
    units = [range(*found.span()) for found in _UNIT.finditer(text)]
    text = re.sub("(?<![A-Za-z]{2})-|-(?![A-Za-z]{2})", "−", text)
    for found in _RUN.finditer(text if prose else text.replace("'", "′")):
        run = found[0]
        variable = len(run) == 1 or run.isupper() or run == "mg" or (len(run) == 2 and not prose)
        yield run, (variable or run[0] == "√") and not any(found.start() in unit for unit in units)


def _face(character: str, italic: bool) -> tuple[str, int]:
    slanted = italic and re.fullmatch("[A-Za-zα-ορ-ω]", character)
    for face in (_ITALIC if slanted else _UPRIGHT, _SYMBOLS):
        if canvas.has_glyph(face, character):
            return face
    if (chinese := canvas.chinese_font()) and canvas.has_glyph(chinese, character):
        return chinese
    raise FigureError(f"No font here has “{character}”. Label with letters, and explain in words.")
