"""What a figure looks like, what it gives away, and when it is refused."""

import io
import random
import re
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageColor

from graph.documents import canvas
from graph.figures import sheet
from graph.figures.items import FigureError
from graph.figures.lettering import lettered
from graph.figures.render import render
from tests.support.figures import FIGURES

TRIANGLE = "point A 0 3; point B 4 0; point C 0 0; polygon A B C; "
LINE = "axis -5 5 1; "


def pixels(figure, colour=None):
    """Where the picture has this colour, or any dark one."""
    picture = np.array(Image.open(io.BytesIO(render(figure)[0])))
    return (picture == ImageColor.getrgb(colour)).all(2) if colour else picture.min(2) < 128


def size_of(mask):
    return np.ptp(mask.nonzero()[1]), np.ptp(mask.nonzero()[0])


@pytest.mark.parametrize("name", FIGURES)
def test_no_label_touches_a_line_or_another_label(name, monkeypatch):
    if re.search("[一-鿿]", FIGURES[name]) and not canvas.chinese_font():
        pytest.skip("no Chinese font")
    monkeypatch.setattr(sheet.Sheet, "png", lambda whole: whole)
    drawn, _ = render(FIGURES[name])
    lines, boxes = drawn._image.reduce(2).convert("L"), [box for _, box, _ in drawn._labels]
    assert len(boxes) >= 3
    assert [box for box in boxes if lines.crop(box).getextrema()[0] < 200] == []
    for a, b in combinations(boxes, 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


def test_shapes_keep_their_proportions():
    across, up = size_of(pixels("polygon (0,0) (400,0) (0,100)"))
    assert across / up == pytest.approx(4, rel=0.03)
    across, up = size_of(pixels("axis -9 9; axis -3 3; circle (0,0) 2 shaded", sheet.SHADE))
    assert across == pytest.approx(up, abs=3)


def test_a_sides_label_lies_outside_its_polygon():
    figure = "polygon (0,0) (4,0) (0,3); segment (0,0) (4,0): a; segment (0,3) (0,0): b"
    label_rows, label_columns = pixels(figure, sheet.BLUE).nonzero()
    rows, columns = pixels(figure, sheet.INK).nonzero()
    assert ((label_rows > rows.max()) | (label_columns < columns.min())).all()


def test_arrows_are_in_proportion_to_their_forces():
    figure = "body; force right 10; force up 5"
    across, up = size_of(pixels(figure, sheet.RED))
    assert across / up == pytest.approx(2, rel=0.1)


def test_an_open_end_is_hollow_and_a_ray_runs_to_its_own_side():
    closed, opened = (pixels(f"{LINE}interval {end}3,inf)", sheet.BLUE) for end in "[(")
    assert closed.sum() - opened.sum() > 300
    assert opened.nonzero()[1].min() > opened.shape[1] * 0.6
    left = pixels(f"{LINE}interval (-inf,-3)", sheet.BLUE)
    assert left.nonzero()[1].max() < left.shape[1] * 0.4


@pytest.mark.parametrize(
    ("untidy", "tidy"),
    [
        (f'{TRIANGLE}segment AB "5"'.replace("; ", "\r\n"), f"{TRIANGLE}segment A B: 5"),
        (f"{TRIANGLE}Segment A, B： 5 dashed；", f"{TRIANGLE}segment A B dashed: 5"),
        (f"{TRIANGLE}segment A B ticks=2", f"{TRIANGLE}segment A B ticks2"),
        (f"{TRIANGLE}angle ACB: $90^\\circ$", f"{TRIANGLE}right A C B: 90°"),
        (f"{TRIANGLE}angle A B C: $\\theta_{{1}}$", f"{TRIANGLE}angle A B C: θ₁"),
        ("triangle ABC; point A (0, 3); point B 8/2 0; point C 0 0", TRIANGLE),
        (f"{LINE}interval （−∞, 2]", f"{LINE}interval (-inf,2]"),
        (f"{LINE}dot ½", f"{LINE}dot 1/2"),
        (f"{LINE}interval x > 3", f"{LINE}interval (3,inf)"),
        (f"{LINE}interval -1<=x<2", f"{LINE}interval [-1,2)"),
        ("body; incline 30°; force normal", "body; slope 30; force 120 1"),
    ],
)
def test_untidy_writing_gives_the_same_picture(untidy, tidy):
    assert render(untidy)[0] == render(tidy)[0]


@pytest.mark.parametrize(
    ("figure", "captions"),
    [
        (FIGURES["three-four-five"], ["3 cm", "4 cm", "?"]),
        (f"{LINE}interval (-inf,-1]; interval (3,inf)", ["x ≤ -1", "x > 3", "x ≤ -1 or x > 3"]),
        (f"{LINE}interval [-2,inf); interval (-inf,3)", ["x ≥ -2", "x < 3", "-2 ≤ x < 3"]),
        (f"{LINE}jump -3 2: +5", ["+5", "x = 2"]),
        (f"{LINE}jump 2 -2", ["x = -2"]),
        (f"{LINE}dot 3/4: P", ["P", "x = 3/4"]),
        ("y=2x+1; point A 1 3", ["y = 2x + 1", "(1, 3)"]),
        ("body: 2 kg; force down 2: 19.6 N", ["19.6 N", "2 kg"]),
    ],
)
def test_captions_hold_what_could_be_an_answer_but_no_tick_or_name(figure, captions):
    assert render(figure)[1] == captions


@pytest.mark.parametrize(
    ("figure", "reason"),
    [
        (f"{TRIANGLE}right A B C", "middle point is 36.9°"),
        (f"{TRIANGLE}angle A B C: 30°", "is 36.9°"),
        (f"{TRIANGLE}angle A B C: ∠B = 45", "is 36.9°"),
        (f"{TRIANGLE}angle A B C: π/6", "is 36.9°"),
        (f"{TRIANGLE}segment A C ticks1; segment B C ticks1", "are 3 and 4 long"),
        (f"{TRIANGLE}segment A C: x; segment B C: x", "are 3 and 4 long"),
        (f"{TRIANGLE}angle A B C: α; angle B A C: α", "36.9° and 53.1°"),
        (f"{TRIANGLE}segment A B parallel1; line B C parallel1", "36.9° apart"),
        (f"{TRIANGLE}segment A C: 6 cm; segment A B: AB = 12 cm", "it is 10."),
        (f"{TRIANGLE}segment A C: 3; segment A B: 4√2", "it is 5."),
        (f"{TRIANGLE}arc C B A", "4 and 3 from its centre"),
        (FIGURES["cuboid"] + "; right B A C", "is 38.7°"),
        ("y=x; point P 1 1: (1, 2)", "it is at 1"),
        (f"{LINE}jump -3 2: +4", "it is 5"),
        (f"{LINE}dot 2: -2", "it is 2"),
        ("body; slope 30; force into 5: mg", "straight down"),
        ("body; slope 30; force up 5: F_N", "right angles to the surface"),
        ("body; slope 30: 45°", "slope is 30°"),
        ("body; force left 1: 5 N; force right 1: 20 N", "it is 5."),
    ],
)
def test_a_figure_that_lies_is_refused_with_the_truth(figure, reason):
    with pytest.raises(FigureError, match=re.escape(reason)):
        render(figure)


@pytest.mark.parametrize(
    "figure",
    [
        "point A 0 0; point B 2 0; point C 1 1.7; angle A B C: 60°; segment A B C A ticks1",
        f"{TRIANGLE}angle A B C: 1; angle B A C: 2; segment A B: 2x; segment B C: 3x",
        f"{TRIANGLE}angle A C B: 270°; segment A C: 30 cm; segment B C: 0.4 m",
        f"{LINE}dot -4: -4°; dot sqrt(2): 1.4; dot 4: e; jump 0 2: +20%",
        f"{TRIANGLE}segment A C: 2ab; segment B C: 7ab",
    ],
)
def test_rounding_and_labels_that_state_no_size_are_no_lies(figure):
    assert pixels(figure).any()


@pytest.mark.parametrize(
    ("figure", "reason"),
    [
        (" ; ", "1 to 80 items"),
        ("dot 1;" * 81, "1 to 80 items"),
        ("x" * 3001, "3,000 characters"),
        (f"{TRIANGLE}segment A B: {'a' * 31}", "30 characters"),
        *(
            (f"point A 0 0; point B {bad} 1", "finite number within 1,000,000")
            for bad in ("NaN", "inf", "∞", "1e999", "1/0", "9^9^9", "sqrt(-1)", "2000000", "x")
        ),
        ("point A 1 1", "two points or more"),
        ("point A 1 1; point A 2 2", "already used"),
        ("point A 1 1; point B 1 1; segment A B", "same place"),
        ("polygon (0,0) (1,1) (2,2)", "on one line"),
        ("circle (0,0) 0", "above 0"),
        ("segment (0,0) (1000,0); circle (0,0) 1", "too small to see"),
        (f"{TRIANGLE}segment A Z", "no point is called Z"),
        (f"{TRIANGLE}import os", "starts with one of: segment"),
        ("axis 5 -5", "from a lower number"),
        ("axis 0 1000 1", "1 to 100 parts"),
        (f"{LINE}dot 9", "off the axis"),
        (f"{LINE}interval (3,1)", "lower end comes first"),
        (f"{LINE}jump 1 1", "starts where it ends"),
        ("axis -3 -1; y=sqrt(x)", "no real values"),
        ("y=ax+b", "more than one variable"),
        ("body; force down 0", "above 0"),
        ("body; force sideways 1", "a direction is"),
        ("body; body", "1 body"),
        ("slope 90", "5 to 75 degrees"),
        (f"{TRIANGLE}segment A B: \U00013000", "No font here has"),
        (TRIANGLE + "text 1 1: a rather long label of words;" * 60, "no room"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_figure_is_refused_with_its_cause(figure, reason):
    with pytest.raises(FigureError, match=re.escape(reason)):
        render(figure)


def test_with_no_chinese_font_only_chinese_labels_are_refused(monkeypatch):
    monkeypatch.setattr(canvas, "chinese_font", lambda: None)
    assert render(f"{TRIANGLE}segment A B: αβΩ ∠△⊥∥ F₁ √2 x² 30° ≤ ①")[1]
    with pytest.raises(FigureError, match="No font here has “重”"):
        render("body; force down 1: 重力")


@pytest.mark.parametrize("label", ["\\input{a}", "$\\frac{$", '#read("a")', "<b>@all</b>", "{0}%s"])
def test_markup_in_a_label_is_drawn_as_its_characters(label):
    [caption] = render(f"{TRIANGLE}segment A B: {label}")[1]
    assert caption == label.strip("$")
    assert lettered(caption, 50).width > 12 * len(caption)


@pytest.mark.slow
def test_a_garbled_figure_is_drawn_or_refused_and_never_crashes():
    chance, outcomes = random.Random(1), set()
    odd = ["0", "-1", "1e-7", "999999", "A", "(0,0)", "(0,0,1)", ":", ";", "", "dashed", "_", "√"]
    for _ in range(40):
        words = chance.choice(list(FIGURES.values())).split(" ")
        words[chance.randrange(len(words))] = chance.choice([*odd, *words])
        try:
            outcomes.add(render(" ".join(words))[0][:4])
        except FigureError:
            outcomes.add("refused")
    assert outcomes == {b"\x89PNG", "refused"}


def test_shading_under_a_curve_does_not_squeeze_the_graph():
    curve = "axis -3 3; y=x^3-4x"
    shaded = f"{curve}; polygon (-2,0) (-1,3) (0,0) shaded"
    plain, area = (Image.open(io.BytesIO(render(each)[0])).size for each in (curve, shaded))
    assert area == plain
