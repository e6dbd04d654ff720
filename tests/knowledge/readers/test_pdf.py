"""PDFs and pictures, set with Typst and scanned with Pillow."""

import io

import pypdfium2 as pdfium
import pytest
import typst
from PIL import Image

from knowledge.chunks import split
from knowledge.errors import BadFile
from knowledge.readers.pdf import read_pdf
from knowledge.readers.picture import read_image

LEFT = "Plants turn the light of the sun into sugar, and give off oxygen while they do so. " * 3
RIGHT = "Animals burn that sugar in their cells, and breathe out the carbon that is left. " * 3
COLUMNS = f"#columns(2)[{LEFT} #colbreak() {RIGHT}]"


def pdf(source):
    return typst.compile(source.encode())


def texts(blocks):
    return [block.text.strip() for block in blocks]


def scan(source):
    page = pdfium.PdfDocument(pdf(f"#set page(width: 14cm, height: 6cm, margin: 1cm)\n{source}"))[0]
    return page.render(scale=2.5).to_pil().convert("RGB")


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def chinese(source):
    content = pdf(
        f'#set text(font: ("Libertinus Serif", "Noto Serif CJK SC"), lang: "zh")\n{source}'
    )
    if b"NotoSerifCJK" not in content:
        pytest.skip("the font Noto Serif CJK is not installed")
    return content


@pytest.mark.parametrize("rotation", [0, 90])
def test_columns_between_full_width_parts_are_read_in_order(rotation):
    wide = "This sentence is long enough to run right across the gutter between the two columns."
    document = pdfium.PdfDocument(
        pdf(f"#set text(hyphenate: true)\n= Energy\n{wide}\n{COLUMNS}\n== Summary\n{wide}")
    )
    document[0].set_rotation(rotation)
    document.save(file := io.BytesIO())
    blocks = read_pdf(file.getvalue(), "a.pdf")
    assert texts(blocks) == ["Energy", wide, LEFT.strip(), RIGHT.strip(), "Summary", wide]
    assert [block.level for block in blocks if block.level] == [1, 2]


def test_a_line_that_overflows_its_column_does_not_cut_the_page_in_two():
    left = f"{LEFT} #box(width: 100%, box(width: 200%)[{'m' * 32}]) {LEFT}"
    text = " ".join(texts(read_pdf(pdf(f"#columns(2)[{left} #colbreak() {RIGHT * 2}]"), "a.pdf")))
    subjects = [word for word in text.split() if word in ("Plants", "Animals")]
    assert subjects == ["Plants"] * 6 + ["Animals"] * 6


def test_a_bracket_that_hangs_into_the_gutter_does_not_cut_the_page_in_two():
    left, right = (
        "植物把太阳光变成糖，同时放出氧气。" * 4,
        "动物在细胞里分解糖，同时呼出废气。" * 4,
    )
    source = f"#set text(9pt)\n#columns(2)[{left * 2} #colbreak() {right} \\ （甲） \\ {right}]"
    text = "".join(texts(read_pdf(chinese(source), "a.pdf")))
    assert text == f"{left * 2}{right}（甲）{right}"


def test_headers_and_page_numbers_are_dropped():
    source = '#set page(header: [Biology notes], numbering: "1")\nOne.#pagebreak()Two.'
    blocks = read_pdf(pdf(source), "a.pdf")
    assert [(block.page, block.text.strip()) for block in blocks] == [(1, "One."), (2, "Two.")]


def test_the_author_and_date_under_a_title_are_no_headings():
    top = "#text(20pt)[Biology notes]\n\n#text(16pt)[The science staff]\n\n#text(16pt)[May 6, 2024]"
    outline, _ = split(read_pdf(pdf(f"{top}\n== Plants\n{LEFT}"), "a.pdf"))
    assert [headings[-1] for headings in outline] == ["Biology notes", "Plants"]


def test_formulas_stay_readable():
    blocks = read_pdf(pdf("Solve $x^2 + a_1 = (n+1)/2$ now.\n$ y = sqrt(x+1) $"), "a.pdf")
    assert [text.replace(" ", "") for text in texts(blocks)] == [
        "Solvex^2+a_1=(n+1)/2now.",
        "y=√(x+1)",
    ]


def test_an_a3_exam_keeps_its_questions_and_options_on_their_own_lines():
    stem = "下列关于细胞结构和功能的叙述，哪一项符合课本中介绍的实验结果" * 2
    grid = "#grid(columns: (1fr, 1fr), gutter: 1em)[A．细胞膜][B．细胞核][C．叶绿体][D．线粒体]"
    questions = [f"{number}．{stem}\n{grid}\n" for number in range(1, 5)]
    source = '#set page("a3", flipped: true, columns: 2)\n一、选择题\n\n{}{}#colbreak()\n{}{}'
    blocks = read_pdf(chinese(source.format(*questions)), "a.pdf")
    options = ["A．细胞膜  B．细胞核", "C．叶绿体  D．线粒体"]
    assert (blocks[0].text, bool(blocks[0].level)) == ("一、选择题", True)
    assert texts(blocks[1:]) == [row for n in range(1, 5) for row in (f"{n}．{stem}", *options)]


def test_a_table_is_read_by_rows():
    cells = "".join(
        f"[The name of thing number {n}][What thing number {n} is for]" for n in range(4)
    )
    rows = texts(read_pdf(pdf(f"#table(columns: 2, inset: 8pt){cells}"), "a.pdf"))
    assert rows == [f"The name of thing number {n}  What thing number {n} is for" for n in range(4)]


def test_a_long_paragraph_is_split_and_nothing_is_lost():
    _, chunks = split(read_pdf(pdf(LEFT * 12), "a.pdf"))
    assert max(len(chunk.text.encode()) for chunk in chunks) <= 2000
    assert " ".join(chunk.text for chunk in chunks).split() == (LEFT * 12).split()


@pytest.mark.slow
def test_a_garbled_text_layer_is_read_by_eye():
    content = pdf('Plain words stay.\n\n#text(font: "DejaVu Sans Mono")[Hidden message]')
    # Without its map to Unicode, a font extracts as glyph numbers.
    before, _, after = content.rpartition(b"/ToUnicode")
    blocks = read_pdf(before + b"/NoUnicode" + after, "a.pdf")
    assert texts(blocks) == ["Plain words stay.", "Hidden message"]


@pytest.mark.slow
@pytest.mark.parametrize("angle", [3, 92])
def test_a_crooked_scan_in_two_columns(angle):
    picture = scan(COLUMNS).rotate(angle, Image.BICUBIC, expand=True, fillcolor="white")
    text = " ".join(texts(read_pdf(saved(picture, "PDF"), "a.pdf")))
    subjects = [word for word in text.split() if word in ("Plants", "Animals")]
    assert subjects == ["Plants"] * 3 + ["Animals"] * 3


@pytest.mark.slow
def test_every_page_of_a_tiff_is_read():
    content = saved(scan("First page"), "TIFF", save_all=True, append_images=[scan("Second page")])
    blocks = read_image(content, "a.tif")
    assert [(b.page, b.text.strip()) for b in blocks] == [(1, "First page"), (2, "Second page")]


@pytest.mark.slow
def test_a_photograph_is_turned_as_its_camera_says():
    (exif := Image.Exif())[0x0112] = 2
    mirrored = scan("Cell division").transpose(Image.FLIP_LEFT_RIGHT)
    assert texts(read_image(saved(mirrored, "JPEG", exif=exif), "a.jpg")) == ["Cell division"]


def test_bad_files_name_the_cause():
    good, dot = pdf("Hello"), Image.new("L", (9, 9))
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/Root" % (b"o" * 32, b"u" * 32)
    for content, cause in [
        (b"<html>", "not a PDF"),
        (good[:200], "damaged"),
        (good.replace(b"/Root", lock), "encrypted"),
        (pdf(""), "no writing"),
        (pdf("#for _ in range(1000) { pagebreak() }"), "1001 pages: the limit is 1000"),
        (saved(dot, "PDF", save_all=True, append_images=[dot] * 200), "201 scanned pages"),
    ]:
        with pytest.raises(BadFile, match=f"a.pdf .*{cause}"):
            read_pdf(content, "a.pdf")
    with pytest.raises(BadFile, match="not a picture"):
        read_image(good, "a.png")


def test_ligatures_and_a_minus_at_the_end_of_a_line_survive():
    [text] = texts(read_pdf(chinese("The office staff shuffle。——据《全集》等"), "a.pdf"))
    assert text == "The office staff shuffle。——据《全集》等"
    wrapped = f"#set par(justify: true)\n{LEFT}x-#linebreak(justify: true)y = 1"
    assert "x-y" in "".join(texts(read_pdf(pdf(wrapped), "a.pdf")))
