"""`Sheet`: draws a figure's lines, then finds each label a place that touches nothing.

A position is a complex number in pixels, from the middle of the sheet, with the imaginary axis up.
"""

import cmath
import math
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import pairwise

from PIL import Image, ImageChops, ImageColor, ImageDraw

from graph.figures.items import FigureError
from graph.figures.lettering import lettered

INK, FAINT, GRID, SHADE = "#111827", "#6b7280", "#e5e7eb", "#dbeafe"
BLUE, RED = "#1d4ed8", "#c81e1e"
COLOURS = (BLUE, RED, "#047857", "#9333ea")
# A phone shows about 1,000 pixels in 6 cm, where these are as large as the chat's own text.
LABEL_SIZE, SMALL_SIZE = 58, 44
_SIDE, _MARGIN, _LEAST_WIDTH, _LEAST_HEIGHT = 1500, 50, 900, 420
# Pillow does not smooth lines, so they are drawn this many times too large, and then reduced.
_FINE = 2
_CLEARANCE = 7

# A place to try for a label: it goes just beyond the position, in the direction of the unit.
Spot = tuple[complex, complex]
Box = tuple[int, int, int, int]


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def heading(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))


def around(at: complex, best: complex, gaps: Iterable[float] = (14, 26, 40)) -> list[Spot]:
    """Spots on every side of a position, nearest to the direction `best` first."""
    turns = sorted(range(-165, 181, 15), key=abs)
    tries = sorted((gap + abs(turn) / 3, gap, turn) for gap in gaps for turn in turns)
    return [(at + best * heading(turn) * gap, best * heading(turn)) for _, gap, turn in tries]


class Sheet:
    def __init__(self) -> None:
        self._image = Image.new("RGB", (_SIDE * _FINE,) * 2, "white")
        self._draw = ImageDraw.Draw(self._image)
        # Where no label may go.
        self._taken = Image.new("L", (_SIDE, _SIDE))
        self._take = ImageDraw.Draw(self._taken)
        self._labels: list[tuple[Image.Image, Box, str]] = []
        # Whatever the figure says that could be an answer.
        self.captions: list[str] = []

    def line(
        self, path: Sequence[complex], colour: str = INK, width: float = 5, *, dashed: bool = False
    ) -> None:
        for piece in _dashes(path) if dashed else [path]:
            self._draw.line(_pixels(piece, _FINE), colour, round(width * _FINE), "curve")
            for end in (piece[0], piece[-1]):
                self._draw.circle(_pixels([end], _FINE)[0], width * _FINE / 2 - 0.5, colour)
        if colour != GRID:
            self._take.line(_pixels(path), 255, math.ceil(width))

    def fill(self, outline: Sequence[complex], colour: str, *, solid: bool = False) -> None:
        """Labels may lie on a fill, unless it is `solid`."""
        self._draw.polygon(_pixels(outline, _FINE), colour)
        if solid:
            self._take.polygon(_pixels(outline), 255)

    def dot(self, at: complex, colour: str = INK, radius: int = 8, *, hollow: bool = False) -> None:
        inside = "white" if hollow else colour
        self._draw.circle(_pixels([at], _FINE)[0], radius * _FINE, inside, colour, 5 * _FINE)
        self._take.circle(_pixels([at])[0], radius, 255)

    def arrow(
        self, path: Sequence[complex], colour: str = INK, width: float = 5, *, dashed: bool = False
    ) -> None:
        tip, length = path[-1], 16 + 3 * width
        shaft = [at for at in path[:-1] if abs(at - tip) > length] or [path[0]]
        way = unit(tip - shaft[-1])
        neck, wing = tip - way * length * 0.8, way * 0.36j * length
        self.line([*shaft, neck], colour, width, dashed=dashed)
        back = tip - way * length
        self.fill([tip, back + wing, neck, back - wing], colour, solid=True)

    def openest(self, at: complex, outward: complex) -> complex:
        """The direction from a position that is furthest from the lines that pass it."""
        ring = range(0, 360, 3)
        inked = [d for d in ring if self._taken.getpixel(_pixels([at + 36 * heading(d)])[0])]

        def room(degrees: int) -> float:
            gap = min((abs((degrees - d + 180) % 360 - 180) for d in inked), default=180)
            return gap + 12 * (heading(degrees) / unit(outward)).real

        return heading(max(ring, key=room))

    def try_label(
        self, text: str, spots: Iterable[Spot], colour: str = INK, size: int = LABEL_SIZE
    ) -> Box | None:
        """Put a label at the first spot that is free, if one is. It is not added to `captions`."""
        mask = lettered(text, size)
        for x, y in _pixels(_centres(spots, mask.width / 2, mask.height / 2)):
            left, top = round(x - mask.width / 2), round(y - mask.height / 2)
            box = left, top, left + mask.width, top + mask.height
            room = _grown(box, _CLEARANCE)
            if min(room) > _MARGIN and max(room) < _SIDE - _MARGIN and self._is_free(room):
                self._take.rectangle(_grown(box, 5), 255)
                self._clear_grid(room)
                self._labels.append((mask, box, colour))
                return box
        return None

    def label(
        self, text: str | None, spots: Sequence[Spot], colour: str = INK, *, caption: bool = True
    ) -> None:
        """With no room at any spot, the label goes further off, with a line to the first one."""
        if not text:
            return
        if caption:
            self.captions.append(text)
        if any(self.try_label(text, spots, colour, size) for size in (LABEL_SIZE, SMALL_SIZE)):
            return
        at, best = spots[0]
        for far, way in around(at, best, (70, 110, 160, 220)):
            leader = [at + (far - at) * step / 20 for step in range(21)]
            crosses = any(_holds(box, xy) for _, box, _ in self._labels for xy in _pixels(leader))
            if not crosses and self.try_label(text, [(far, way)], colour, SMALL_SIZE):
                self.line([at, far - way * 8], FAINT, 2)
                return
        raise FigureError(f"There is no room for the label “{text}”. Use fewer or shorter labels.")

    def png(self) -> bytes:
        image = self._image.reduce(_FINE)
        for mask, box, colour in self._labels:
            image.paste(colour, box, mask)
        left, top, right, bottom = _grown(ImageChops.invert(image).getbbox() or (0,) * 4, _MARGIN)
        wider, taller = _LEAST_WIDTH - right + left, _LEAST_HEIGHT - bottom + top
        x, y = max(wider, 0) // 2, max(taller, 0) // 2
        framed = Image.new("RGB", (right - left + 2 * x, bottom - top + 2 * y), "white")
        framed.paste(image, (x - left, y - top))
        out = BytesIO()
        framed.save(out, "PNG", compress_level=3)
        return out.getvalue()

    def _clear_grid(self, box: Box) -> None:
        left, top, right, bottom = (edge * _FINE for edge in box)
        patch = self._image.crop((left, top, right, bottom))
        colours = [colour for _, colour in patch.getcolors() or []]
        if ImageColor.getrgb(GRID) in colours:
            ground = SHADE if ImageColor.getrgb(SHADE) in colours else "white"
            self._image.paste(ground, (left, top, right, bottom))

    def _is_free(self, box: Box) -> bool:
        return self._taken.crop(box).getbbox() is None


def _pixels(path: Iterable[complex], scale: int = 1) -> list[tuple[int, int]]:
    middle = _SIDE / 2
    return [(round((middle + at.real) * scale), round((middle - at.imag) * scale)) for at in path]


def _centres(spots: Iterable[Spot], across: float, up: float) -> Iterator[complex]:
    """For each spot, where a label of this half size touches it, and then where it lies beyond."""
    for at, way in spots:
        shift = way * (abs(way.real) * across + abs(way.imag) * up)
        yield at + complex(min(max(shift.real, -across), across), min(max(shift.imag, -up), up))
        yield at + shift


def _grown(box: Box, by: int) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def _holds(box: Box, pixel: tuple[int, int]) -> bool:
    return box[0] <= pixel[0] <= box[2] and box[1] <= pixel[1] <= box[3]


def _dashes(path: Sequence[complex]) -> list[list[complex]]:
    """The path in dashes of even length, with one at each end."""
    total = sum(abs(b - a) for a, b in pairwise(path))
    period = total / (min(round(total / 32), 400) + 0.55) or 1
    dashes: dict[int, list[complex]] = {}
    gone = 0.0
    for a, b in pairwise(path):
        steps = min(math.ceil(abs(b - a)), 2000)
        for step in range(steps):
            number, part = divmod((gone + abs(b - a) * step / steps) / period, 1)
            if part <= 0.55:
                dashes.setdefault(int(number), []).append(a + (b - a) * step / steps)
        gone += abs(b - a)
    return [[*dash[::24], dash[-1]] for dash in dashes.values()]
