import io
import json

import pypdfium2
import pytest
from PIL import Image

from adapters.messages import Chat, Choices, File, Outgoing, escape
from adapters.text import plain
from adapters.typeset import TypesetError, font_problem, fonts, illustrate, render, to_pdf
from tests.support.paths import PUBLIC_DATA

CHAT = Chat("telegram", "1")
ROOTS = r"$$x=\frac{-b\pm\sqrt{b^2-4ac}}{2a}$$"
EXAMS = PUBLIC_DATA / "gaokao/questions.jsonl"
needs_chinese = pytest.mark.skipif(bool(font_problem()), reason="no Chinese font is installed")


def printed(markdown):
    pages = pypdfium2.PdfDocument(to_pdf(markdown))
    return "".join("".join(page.get_textpage().get_text_range().split()) for page in pages)


def sizes(message):
    return [Image.open(io.BytesIO(file.data)).size for file in message.files]


@pytest.mark.parametrize(
    "text",
    [
        "Hello",
        "$5 and $10",
        r"So $x^2 + 1 \ge \frac{1}{2}$",
        f"`{ROOTS}`",
        f"```\n{ROOTS}\n```",
        escape(ROOTS + r" [\int x]"),
        r"$\nonsense{x}$",
        ROOTS + "a" * 20_000,
        f"{ROOTS}\n" * 250,
    ],
    ids=lambda text: text[:30],
)
async def test_what_needs_no_picture_or_is_too_long_stays_text(text):
    message = Outgoing(CHAT, text)
    assert await illustrate(message) == message


@pytest.mark.parametrize(
    "notes",
    [["📖 algebra.pdf, p. 3\n☑️ Checked"], ["No mark, and $x$", "Kept\nSeen"]],
)
async def test_real_maths_becomes_one_picture_and_a_quotable_line(notes):
    text = (
        f"Use **the** [formula](https://example.org/a).\n{ROOTS}\n{'More. ' * 40}\n✅ A last line"
    )
    sheet = File.of("file", "sheet.txt", b"x")
    message = Outgoing(CHAT, text, choices=Choices("p", ("Yes",)), files=(sheet,)).with_notes(notes)
    shown = await illustrate(message)
    assert [file.kind for file in shown.files] == ["photo", "file"]
    assert shown.text.startswith("Use the formula.") and shown.text.endswith("\n\n".join(notes))
    assert "A last line" not in shown.text
    assert "https://example.org/a" in plain(shown.text) and len(shown.text) < 170
    assert shown.choices == message.choices
    assert await illustrate(message) == shown
    assert await illustrate(shown) == shown


async def test_a_long_answer_becomes_a_few_pictures():
    found = sizes(await illustrate(Outgoing(CHAT, f"A step:\n{ROOTS}\n" * 30)))
    assert 1 < len(found) < 6
    assert all(width == 1000 and height <= 2560 for width, height in found)


@needs_chinese
def test_prose_lists_tables_and_code_keep_their_place():
    text = "# 解\n3. 第一步\n\n|甲|乙|\n|-|-|\n|$5|$10|\n\n> 注\n```py\nx = '$a$'\n```"
    assert printed(text).startswith("解3.第一步甲乙$5$10注x='$a$'")


def test_a_long_wide_table_loses_no_row():
    rows = "".join(f"|row{n}x" + "|some words" * 6 + "|\n" for n in range(120))
    text = printed("|a" * 7 + "|\n" + "|-" * 7 + "|\n" + rows)
    assert all(f"row{n}x" in text for n in range(120))


@pytest.mark.parametrize("bad", [r"\frac{1}", r"\nonsense", r"\left( x", "{" * 99 + "x" + "}" * 99])
def test_one_bad_formula_degrades_alone(bad):
    assert render.pictures(f"{ROOTS} and ${bad}$").degraded == [bad]


def test_a_formula_that_typst_refuses_degrades_alone(monkeypatch):
    convert = render.to_typst
    monkeypatch.setattr(render, "to_typst", lambda tex: "nosuch" if tex == "y" else convert(tex))
    assert render.pictures(f"{ROOTS} and $y$ and $z$").degraded == ["y"]


@pytest.mark.parametrize("code", ["#(6*7)", '"#(6*7)"', "]#(6*7)[", '\\"+str(6*7)+"', "//#(6*7)"])
@pytest.mark.parametrize(
    "place",
    [
        "@",
        "`@`",
        "```@\n@\n```",
        "|@|\n|-|",
        "$x@$",
        r"$\text{@}$",
        r"$\operatorname{@}$",
        r"$\ce{@}$",
        r"$\boxed{@}$",
    ],
)
def test_typst_code_is_shown_and_not_run(place, code):
    text = printed(place.replace("@", code))
    assert "42" not in text and "6" in text and "7" in text


@pytest.mark.parametrize(
    "latex",
    [
        r"\begin{cases}x & x>0\\0 & \text{else}\end{cases}",
        r"\left[\begin{array}{cc|c}1&2&3\\4&5&6\end{array}\right]",
        r"\begin{aligned}a&=\int_0^1 x\,dx\\&=\sum\limits_{i=1}^n \frac1i\end{aligned}",
        r"\left\{\begin{aligned}a&=1\\b&=2\end{aligned}\right.",
        r"\ce{2H2 + O2 ->[heat] 2H2O}",
        r"\overrightarrow{AB}\cdot\vec a \not\subset \sqrt[3]{x} \nleq \hookrightarrow \pmod 3",
        r"\underbrace{a+b}_{n} {}^{14}_6C {n \choose k} \cancel{x} \mathbb{R} \ddot x \tag{1}",
    ],
)
def test_school_maths_is_set(latex):
    assert render.pictures(f"${latex}$ and $${latex}$$").degraded == []


async def test_without_a_chinese_font_only_chinese_stays_text(monkeypatch):
    monkeypatch.setattr(fonts, "chinese", lambda: "")
    message = Outgoing(CHAT, f"求根公式：{ROOTS}")
    assert await illustrate(message) == message
    assert (await illustrate(Outgoing(CHAT, ROOTS))).files
    with pytest.raises(TypesetError, match="No Chinese font"):
        to_pdf(message.text)


@pytest.mark.slow
@needs_chinese
@pytest.mark.skipif(not EXAMS.exists(), reason="the exam questions are not present")
def test_exam_analyses_are_set_whole():
    rows = map(json.loads, EXAMS.read_text("utf-8").splitlines())
    texts = [row["analysis"] for row in rows if "$" in row["analysis"]][::10]
    assert sum(bool(render.pictures(text).degraded) for text in texts) <= 1
