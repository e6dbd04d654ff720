import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.messages import Choices, escape
from adapters.text import Run, numbered, parse, plain, split, text_of, units

PIECES = [*"\\`*_[]()<>#|~$&!-+=1.x中😀 \t\n{}^", "\n\n", "$$", "```", "&amp;", "\\frac", "    "]
markup = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.mark.slow
@settings(deadline=None)
@given(markup | st.text())
def test_escaped_text_is_shown_exactly(text):
    assert plain(escape(text)) == text


@settings(deadline=None, max_examples=300)
@given(markup)
def test_escaped_text_stays_text_among_markup(text):
    runs = parse(f"**Note** {escape(text)} end")
    assert runs[0] == Run("Note", bold=True)
    assert all(run == Run(run.text) for run in runs[1:])
    assert text_of(runs).split() == f"Note {text} end".split()


@settings(deadline=None)
@given(markup, st.integers(2, 12))
def test_splitting_any_markdown_keeps_the_words_and_the_limit(text, limit):
    runs = parse(text)
    pieces = [text_of(piece) for piece in split(runs, limit)]
    assert all(piece.strip() and units(piece) <= limit for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text_of(runs).split())


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"x=\frac{-b\pm\sqrt{b^2-4ac}}{2a}", "x = (−b ± √(b² − 4ac))/(2a)"),
        (r"\frac{1}{2}mv^2", "(1/2)mv²"),
        (r"\frac1{x+1}", "1/(x + 1)"),
        (r"a \div \frac{b}{c}", "a ÷ (b/c)"),
        (r"\frac{\frac{a}{b}}{c}", "(a/b)/c"),
        (r"\frac{(a)+(b)}{c}", "((a) + (b))/c"),
        (r"\frac{1}{|a|+|b|}", "1/(|a| + |b|)"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"\left(\frac{a}{b}\right)^n", "(a/b)ⁿ"),
        (r"2\frac{1}{2}", "2 1/2"),
        (r"2\frac{1}{2}x", "(2 1/2)x"),
        (r"\frac{dy}{dx}", "dy/dx"),
        (r"\sqrt{2}x + \sqrt{2x}", "√2·x + √(2x)"),
        (r"\sqrt[3]{8} + 2\sqrt[n]{x}", "∛8 + 2(ⁿ√x)"),
        (r"{x^2}^3", "(x²)³"),
        (r"e^{x^2} + e^{i\pi}", "e^(x²) + e^(iπ)"),
        (r"x^23", "x²3"),
        (r"a_{n+1} = a_b c", "aₙ₊₁ = a_b c"),
        (r"\sin\frac{x}{2} = \log_2 8", "sin(x/2) = log₂ 8"),
        (r"\lim_{x\to0}\frac{\sin x}{x}", "lim(x→0) (sin x)/x"),
        (r"\int_0^1 x^2\,dx", "∫₀¹ x² dx"),
        (r"\left. x+1 \right|_0^1", "(x + 1)|₀¹"),
        (r"\vec{F} = m\overrightarrow{AB}", "F⃗ = m vec(AB)"),
        (r"\{x \in \mathbb{R} \mid x \not= 0\}", "{x ∈ ℝ | x ≠ 0}"),
        (r"\theta = 30^\circ \text{ 或 } f'(x)", "θ = 30° 或 f′(x)"),
        (r"\begin{pmatrix}1&2\\3&4\end{pmatrix}", "(1, 2; 3, 4)"),
        (r"\begin{cases}x & x>0\\0 & \text{else}\end{cases}", "{x, x > 0; 0, else}"),
    ],
)
def test_formulas_keep_their_meaning(latex, shown):
    assert plain(f"${latex}$") == shown


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        (r"$x^2$, $$y^2$$, \(z^2\), \[\pi\], $ a^2 $", "x², y², z², π, a²"),
        ("For \\(x\\):\n\\[\nx^2\n\\]\nsee \\[1\\]", "For x:\nx²\nsee [1]"),
        ("So\n$$\na\n- b\n$$\nholds", "So\na − b\nholds"),
        (r"$\unknown{x}$, $\frac{1}$ and $x^2$", r"\unknown{x}, \frac{1} and x²"),
        ("`$x^2$` and\n```\n$y^2$\n```", "$x^2$ and\n$y^2$"),
        (r"\[0, 1) **or** (0, 1\]", "[0, 1) or (0, 1]"),
        (r"So \[x\] and \[a+b\], but " + escape("[x] [a+b]"), "So x and a + b, but [x] [a+b]"),
        ("\\begin{align}\na &= 1 \\\\\nb &= 2\n\\end{align}", "a = 1\nb = 2"),
        (r"\begin{tabular}{|c|c|}\hline a & $x^2$ \\ 1 & 2\end{tabular}", "a | x²\n1 | 2"),
        ("**注意：**这里", "注意：这里"),
        ("# Title\none\ntwo\n\n- a\n  - b\n\n3. c", "Title\none\ntwo\n\n• a\n   ◦ b\n\n3. c"),
        ("|f|g|\n|-|-|\n|$|x|$|2|", "f | g\n|x| | 2"),
        ("|Day|A|B|\n|-|-|-|\n|1|$5|$10|\n|2|x||", "Day: 1\nA: $5\nB: $10\n\nDay: 2\nA: x"),
        ("[notes](https://example.org/a)", "notes (https://example.org/a)"),
    ],
)
def test_markdown_reads_well_as_plain_text(markdown, shown):
    assert plain(markdown) == shown


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10",
        "5$ or 10$",
        "from $5-$10",
        "一本$5，两本$10",
        "2*3*4 and x**2 + y**2",
        "__init__ and __name__",
        "<b>bold</b> <script>",
        "[me](tg://user?id=1)",
        "[1]: https://example.org",
        ">" * 50 + " deep",
    ],
)
def test_what_only_looks_like_markup_is_left_alone(text):
    assert parse(text) == [Run(text)]


def test_a_cut_falls_between_sentences_and_outside_formulas():
    def pieces(markdown, limit):
        return [text_of(piece) for piece in split(parse(markdown), limit)]

    assert pieces("第一句话很长。第二句话也很长。", 10) == ["第一句话很长。", "第二句话也很长。"]
    assert pieces("We know that $a+b=c$ here", 20) == ["We know that", "a + b = c here"]


def test_choices_as_a_numbered_list():
    choices = Choices("p", ("Yes", "不"), hint="Answer with a number.")
    assert numbered(choices) == "1. Yes\n2. 不\nAnswer with a number."


def test_a_boxed_answer_needs_no_dollars():
    assert plain(r"答案是 \boxed{x=\frac{\sqrt{3}}{2}}。") == "答案是 x = √3/2。"
    assert plain(r"`\boxed{3}` draws a box") == r"\boxed{3} draws a box"
